#include "models/leaf_linear.h"

#include <algorithm>

#include "models/armadillo.h"

namespace coppice {
namespace {

constexpr std::size_t kRowsInBlock = 256;

// A term is of no use if less than this share of its variance is its own, or if its variance is
// less than this share of its squared mean, when its slope would magnify rounding error.
constexpr double kLeastOwnShare = 1e-9;
constexpr double kLeastVariation = 1e-18;
constexpr double kLeastVariance = 1e-150;
// Errors below this share of the response's variance may be nothing but rounding.
constexpr double kLeastErrorShare = 1e-12;

Moments measure_block(const Table& table, Span<const Term> terms, Samples samples) {
  const std::size_t size = terms.size() + 1;
  arma::mat rows(size, samples.size(), arma::fill::none);
  for (std::size_t j = 0; j < terms.size(); ++j) {
    const Term term = terms[j];
    const Column x = table.columns[term.variable];
    for (std::size_t i = 0; i < samples.size(); ++i) rows.at(j, i) = term(x[samples[i].row]);
  }
  for (std::size_t i = 0; i < samples.size(); ++i) rows.at(size - 1, i) = samples[i].value;

  // Measured from the first row, a constant is exactly zero.
  Moments moments{samples.size(), 0, std::vector<double>(size), std::vector<double>(size * size)};
  double* const means = moments.means.data();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    moments.weight += samples[i].weight;
    for (std::size_t j = 0; j < size; ++j) {
      means[j] += samples[i].weight * (rows.at(j, i) - rows.at(j, 0));
    }
  }
  for (std::size_t j = 0; j < size; ++j) means[j] = rows.at(j, 0) + means[j] / moments.weight;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double root = std::sqrt(samples[i].weight);
    for (std::size_t j = 0; j < size; ++j) rows.at(j, i) = root * (rows.at(j, i) - means[j]);
  }
  arma::mat products(moments.products.data(), size, size, false, true);
  products = rows * rows.t();
  return moments;
}

// Gauss-Jordan elimination on a matrix of correlations, which takes a term into the regression or
// out of it in time that does not depend on the rows. For a term that is in, the last column holds
// its coefficient and the diagonal minus its variance inflation.
class Regression {
 public:
  Regression(Span<const Term> terms, const Moments& moments)
      : last_(moments.means.size() - 1),
        matrix_(moments.products.data(), last_ + 1, last_ + 1),
        scales_(last_ + 1) {
    for (std::size_t j = 0; j <= last_; ++j) {
      const double variance = matrix_.at(j, j) / moments.weight;
      const double mean = j < last_ && terms[j].is_line ? terms[j].lower + moments.means[j] : 0;
      const bool varies = variance > std::max(kLeastVariance, kLeastVariation * mean * mean);
      scales_[j] = varies ? 1 / std::sqrt(matrix_.at(j, j)) : 0;
    }
    for (std::size_t j = 0; j <= last_; ++j) matrix_.col(j) %= scales_ * scales_[j];
  }

  bool can_enter(std::size_t j) const { return matrix_.at(j, j) > kLeastOwnShare; }

  // The share of the response's variance that is unexplained, and its rise if a term leaves.
  double error() const { return std::max(matrix_.at(last_, last_), kLeastErrorShare); }
  double cost_of_leaving(std::size_t j) const {
    return -matrix_.at(j, last_) * matrix_.at(j, last_) / matrix_.at(j, j);
  }
  double slope(std::size_t j) const { return matrix_.at(j, last_) * scales_[j] / scales_[last_]; }

  void toggle(std::size_t j) {
    const double pivot = matrix_.at(j, j);
    const arma::vec column = matrix_.col(j);
    for (std::size_t k = 0; k <= last_; ++k) matrix_.col(k) -= column * (column[k] / pivot);
    for (std::size_t k = 0; k <= last_; ++k) {
      matrix_.at(j, k) = matrix_.at(k, j) = column[k] / std::abs(pivot);
    }
    matrix_.at(j, j) = -1 / pivot;
  }

 private:
  std::size_t last_;
  arma::mat matrix_;
  arma::vec scales_;
};

}  // namespace

void Moments::pool(const Moments& other) {
  if (n_rows == 0) {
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
  n_rows += other.n_rows;
}

Moments measure_moments(const Table& table, Span<const Term> terms, Samples samples,
                        Worker& worker) {
  const auto block_from = [&](std::size_t first) {
    const Samples block = samples.slice(first, std::min(kRowsInBlock, samples.size() - first));
    worker.checkpoint(block.size() * terms.size());
    return measure_block(table, terms, block);
  };
  Moments moments = block_from(0);
  while (moments.n_rows < samples.size()) moments.pool(block_from(moments.n_rows));
  return moments;
}

LinearFit fit_linear(Span<const Term> terms, const Moments& moments, double least_f,
                     Worker& worker) {
  Regression regression(terms, moments);
  std::vector<std::size_t> kept;
  // One degree of freedom is left for the intercept, and one to judge the error by.
  for (std::size_t j = 0; j < terms.size() && kept.size() + 2 < moments.n_rows; ++j) {
    if (!regression.can_enter(j)) continue;
    regression.toggle(j);
    kept.push_back(j);
  }
  worker.checkpoint(kept.size() * terms.size() * terms.size() / 8);
  while (!kept.empty()) {
    const auto weakest = std::min_element(kept.begin(), kept.end(), [&](auto a, auto b) {
      return regression.cost_of_leaving(a) < regression.cost_of_leaving(b);
    });
    const double variance = regression.error() / (moments.n_rows - kept.size() - 1);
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

}  // namespace coppice
