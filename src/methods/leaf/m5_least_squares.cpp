#include "methods/leaf/m5_least_squares.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/quad.h"

namespace coppice::leaf {
namespace {

constexpr std::size_t kRowsInBlock = 256;

// A term is of no use if less than this share of its variance is its own, or if its variance is
// less than this share of its squared mean, when its slope would magnify rounding error.
constexpr double kLeastOwnShare = 1e-9;
constexpr double kLeastVariation = 1e-18;
constexpr double kLeastVariance = 1e-150;
// Errors below this share of the response's variance may be nothing but rounding.
constexpr double kLeastErrorShare = 1e-12;

// The inner products of all pairs of `size` columns, which lie in panels of four abreast.
std::vector<double> cross_products(const std::vector<Quad>& panels, std::size_t n_rows,
                                   std::size_t size) {
  std::vector<double> products(size * size);
  for (std::size_t j = 0; j < size; j += kQuadSize) {
    const Quad* const left = &panels[j / kQuadSize * n_rows];
    for (std::size_t k = 0; k <= j; k += kQuadSize) {
      const Quad* const right = &panels[k / kQuadSize * n_rows];
      std::array<Quad, kQuadSize> sums{};
      for (std::size_t i = 0; i < n_rows; ++i) {
        const auto add = [&](std::size_t a) { sums[a].add(left[i][a], right[i]); };
        add(0), add(1), add(2), add(3);
      }
      for (std::size_t a = j; a < std::min(j + kQuadSize, size); ++a) {
        for (std::size_t b = k; b < std::min(k + kQuadSize, size); ++b) {
          products[a * size + b] = products[b * size + a] = sums[a - j][b - k];
        }
      }
    }
  }
  return products;
}

Moments measure_block(const Table& table, Span<const Term> terms, Samples samples) {
  const std::size_t size = terms.size() + 1;
  const std::size_t n_rows = samples.size();
  Moments moments{n_rows, 0, std::vector<double>(size), {}};
  std::array<double, kRowsInBlock> roots;
  for (std::size_t i = 0; i < n_rows; ++i) {
    moments.weight += samples[i].weight;
    roots[i] = std::sqrt(samples[i].weight);
  }

  std::vector<Quad> panels(in_whole_quads(size) / kQuadSize * n_rows);
  const auto centre = [&](std::size_t j, auto value_of) {
    Quad* const panel = &panels[j / kQuadSize * n_rows];
    const std::size_t lane = j % kQuadSize;
    // Measured from the first row, a constant is exactly zero.
    const double origin = value_of(samples[0]);
    double sum = 0;
    for (std::size_t i = 0; i < n_rows; ++i) {
      panel[i][lane] = value_of(samples[i]);
      sum += samples[i].weight * (panel[i][lane] - origin);
    }
    const double mean = moments.means[j] = origin + sum / moments.weight;
    for (std::size_t i = 0; i < n_rows; ++i) panel[i][lane] = roots[i] * (panel[i][lane] - mean);
  };
  for (std::size_t j = 0; j < terms.size(); ++j) {
    centre(j, [term = terms[j], x = table.columns[terms[j].variable]](const Sample& sample) {
      return term(x[sample.row]);
    });
  }
  centre(terms.size(), [](const Sample& sample) { return sample.value; });
  moments.products = cross_products(panels, n_rows, size);
  return moments;
}

// Gauss-Jordan elimination on a matrix of correlations, which takes a term into the regression or
// out of it in time that does not depend on the rows. For a term that is in, the last column holds
// its coefficient and the diagonal minus its variance inflation.
class Regression {
 public:
  Regression(Span<const Term> terms, const Moments& moments)
      : last_(moments.means.size() - 1),
        stride_(in_whole_quads(last_ + 1)),
        matrix_(stride_ * (last_ + 1)),
        scales_(last_ + 1),
        column_(stride_) {
    for (std::size_t j = 0; j <= last_; ++j) {
      const double* const products = &moments.products[j * (last_ + 1)];
      const double variance = products[j] / moments.weight;
      const double mean = j < last_ && terms[j].is_line ? terms[j].lower + moments.means[j] : 0;
      const bool varies = variance > std::max(kLeastVariance, kLeastVariation * mean * mean);
      scales_[j] = varies ? 1 / std::sqrt(products[j]) : 0;
      for (std::size_t k = 0; k <= j; ++k) {
        matrix_[cell(k, j)] = products[k] * (scales_[k] * scales_[j]);
      }
    }
  }

  bool can_enter(std::size_t j) const { return at(j, j) > kLeastOwnShare; }

  // The share of the response's variance that is unexplained, and its rise if a term leaves.
  double error() const { return std::max(at(last_, last_), kLeastErrorShare); }
  double cost_of_leaving(std::size_t j) const { return -at(j, last_) * at(j, last_) / at(j, j); }
  double slope(std::size_t j) const { return at(j, last_) * scales_[j] / scales_[last_]; }

  void toggle(std::size_t j) {
    const double pivot = at(j, j);
    for (std::size_t k = 0; k <= last_; ++k) column_[k] = at(j, k);
    for (std::size_t k = 0; k <= last_; ++k) {
      add_scaled(&matrix_[cell(0, k)], -column_[k] / pivot, column_.data(), k + 1);
    }
    for (std::size_t k = 0; k <= last_; ++k) matrix_[cell(j, k)] = column_[k] / std::abs(pivot);
    matrix_[cell(j, j)] = -1 / pivot;
  }

 private:
  // The matrix is symmetric, so only its upper triangle is kept.
  std::size_t cell(std::size_t j, std::size_t k) const {
    return std::max(j, k) * stride_ + std::min(j, k);
  }
  double at(std::size_t j, std::size_t k) const { return matrix_[cell(j, k)]; }

  std::size_t last_, stride_;
  std::vector<double> matrix_, scales_, column_;
};

}  // namespace

void Moments::pool(const Moments& other) {
  if (n_samples == 0) {
    *this = other;
    return;
  }
  const std::size_t size = means.size();
  const double share = other.weight / (weight + other.weight);
  for (std::size_t j = 0; j < size; ++j) {
    const double between = weight * share * (other.means[j] - means[j]);
    for (std::size_t k = 0; k < size; ++k) {
      products[j * size + k] +=
          other.products[j * size + k] + between * (other.means[k] - means[k]);
    }
  }
  for (std::size_t j = 0; j < size; ++j) means[j] += share * (other.means[j] - means[j]);
  weight += other.weight;
  n_samples += other.n_samples;
}

Moments measure_moments(const Table& table, Span<const Term> terms, Samples samples,
                        Worker& worker) {
  const auto block_from = [&](std::size_t first) {
    const Samples block = samples.slice(first, std::min(kRowsInBlock, samples.size() - first));
    worker.checkpoint(block.size() * terms.size());
    return measure_block(table, terms, block);
  };
  Moments moments = block_from(0);
  while (moments.n_samples < samples.size()) moments.pool(block_from(moments.n_samples));
  return moments;
}

LinearFit fit_linear(Span<const Term> terms, const Moments& moments, std::size_t n_rows,
                     double least_f, Worker& worker) {
  Regression regression(terms, moments);
  std::vector<std::size_t> kept;
  // One degree of freedom is left for the intercept, and one to judge the error by.
  for (std::size_t j = 0; j < terms.size() && kept.size() + 2 < n_rows; ++j) {
    if (!regression.can_enter(j)) continue;
    regression.toggle(j);
    kept.push_back(j);
  }
  worker.checkpoint(kept.size() * terms.size() * terms.size() / 8);
  while (!kept.empty()) {
    const auto weakest = std::min_element(kept.begin(), kept.end(), [&](auto a, auto b) {
      return regression.cost_of_leaving(a) < regression.cost_of_leaving(b);
    });
    const double variance = regression.error() / (n_rows - kept.size() - 1);
    const double cost = regression.cost_of_leaving(*weakest);
    if (cost > kLeastErrorShare && cost >= least_f * variance) break;
    regression.toggle(*weakest);
    kept.erase(weakest);
  }

  LinearFit fit{{{moments.means.back()}, {}, {}},
                regression.error() * moments.products.back(),
                regression.error() <= kLeastErrorShare};
  for (const std::size_t j : kept) {
    fit.model.terms.push_back(terms[j]);
    fit.model.coefficients.push_back(regression.slope(j));
    fit.model.intercepts[0] -= regression.slope(j) * moments.means[j];
  }
  return fit;
}

}  // namespace coppice::leaf
