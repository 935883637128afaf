#include "methods/mars/logistic.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "support/armadillo.h"
#include "support/quad.h"

namespace coppice::mars {
namespace {

// On each standardised term. The intercept has just enough to keep the Hessian invertible.
constexpr double kRidge = 0.01;
constexpr double kInterceptRidge = 1e-8;
// Beyond this much weight the ridge grows with it, or it would be lost in rounding beside the rows.
constexpr double kMostWeightForRidge = 1e6;
constexpr int kMostSteps = 200;
constexpr int kMostHalvings = 40;
// Classes less likely than this add nothing worth having to a row's curvature.
constexpr double kLeastProbability = 1e-7;
constexpr std::size_t kRowsInBlock = 2048;

[[noreturn]] void give_up() {
  throw std::runtime_error("The logistic fit on the terms did not converge.");
}

// Newton's method. Two classes have one column of coefficients. More have a column each, which sum
// to zero: no class is then special, and far fewer iterations are needed.
class Logistic {
 public:
  // `x` has a column for each row of the data.
  Logistic(const arma::mat& x, Span<const std::uint32_t> labels, std::size_t n_classes,
           Weights weights, const Execution& execution)
      : x_(x),
        labels_(labels),
        n_links_(n_classes == 2 ? 1 : n_classes),
        weights_(weights),
        execution_(execution.sized_for(static_cast<double>(x.n_elem * n_links_) / 8)),
        ridge_(x.n_rows, n_links_, arma::fill::value(kRidge)),
        probabilities_(n_links_, x.n_cols, arma::fill::zeros) {
    ridge_.row(0).fill(kInterceptRidge);
    double weight = 0;
    for (std::size_t row = 0; row < x.n_cols; ++row) weight += weights[row];
    ridge_ *= std::max(1.0, weight / kMostWeightForRidge);
  }

  arma::mat solve(const Worker& worker) {
    arma::mat beta(x_.n_rows, n_links_, arma::fill::zeros);
    evaluate(beta);
    for (int n_steps = 0; n_steps < kMostSteps; ++n_steps) {
      arma::mat step = newton_step(worker);
      double promise = arma::dot(slope_, step);
      if (promise < 1e-7 * (loss_ + 1e-3)) return beta + step;
      const double before = loss_;
      for (int i = 0; evaluate(beta + step) > before - 1e-4 * promise && i < kMostHalvings; ++i) {
        step /= 2;
        promise /= 2;
      }
      // With huge counts, rounding can hide whatever there is left to gain.
      if (loss_ >= before) return beta;
      beta += step;
    }
    give_up();
  }

 private:
  // The sum over rows of x times the factors that fill(row, factors) gives, one for each link.
  template <class Fill>
  arma::mat sum_rows(Fill fill) const {
    std::vector<arma::mat> sums((x_.n_cols + kRowsInBlock - 1) / kRowsInBlock);
    run_blocks(execution_, x_.n_cols, kRowsInBlock, [&](std::size_t row, std::size_t end, Worker&) {
      arma::mat& sum = sums[row / kRowsInBlock];
      sum.zeros(x_.n_rows, n_links_);
      std::vector<double> factors(n_links_);
      for (; row < end; ++row) {
        if (weights_[row] == 0) continue;
        fill(row, factors);
        for (std::size_t k = 0; k < n_links_; ++k) {
          if (factors[k] == 0) continue;
          add_scaled(sum.colptr(k), weights_[row] * factors[k], x_.colptr(row), x_.n_rows);
        }
      }
    });
    for (std::size_t block = 1; block < sums.size(); ++block) sums[0] += sums[block];
    return sums[0];
  }

  double link(const arma::mat& beta, std::size_t k, std::size_t row) const {
    return dot(beta.colptr(k), x_.colptr(row), x_.n_rows);
  }

  // Sets the probabilities and the slope of the log likelihood, and returns the loss.
  double evaluate(const arma::mat& beta) {
    arma::vec losses(x_.n_cols, arma::fill::zeros);
    slope_ = sum_rows([&](std::size_t row, std::vector<double>& residuals) {
      double* const p = probabilities_.colptr(row);
      for (std::size_t k = 0; k < n_links_; ++k) p[k] = link(beta, k, row);
      // The first of two classes has the link 0 and no column.
      const bool is_binary = n_links_ == 1;
      const std::size_t own = is_binary ? 1 - labels_[row] : labels_[row];
      const double own_link = own < n_links_ ? p[own] : 0;
      const double top = std::max(0.0, *std::max_element(p, p + n_links_));
      double total = is_binary ? std::exp(-top) : 0;
      for (std::size_t k = 0; k < n_links_; ++k) total += p[k] = std::exp(p[k] - top);
      losses[row] = weights_[row] * (top + std::log(total) - own_link);
      for (std::size_t k = 0; k < n_links_; ++k) {
        p[k] /= total;
        residuals[k] = (k == own) - p[k];
      }
    });
    slope_ -= ridge_ % beta;
    return loss_ = arma::accu(losses) + arma::accu(ridge_ % beta % beta) / 2;
  }

  arma::mat times_hessian(const arma::mat& direction) const {
    return ridge_ % direction + sum_rows([&](std::size_t row, std::vector<double>& changes) {
             const double* const p = probabilities_.colptr(row);
             double mean = 0;
             for (std::size_t k = 0; k < n_links_; ++k) {
               changes[k] = p[k] < kLeastProbability ? 0 : p[k] * link(direction, k, row);
               mean += changes[k];
             }
             for (std::size_t k = 0; k < n_links_; ++k) {
               if (p[k] >= kLeastProbability) changes[k] -= p[k] * mean;
             }
           });
  }

  // Nearly the inverse of one link's block of the Hessian: rows that are all but certain are left
  // out.
  arma::mat block_inverse(std::size_t k, Worker& worker) const {
    arma::vec curvatures(x_.n_cols, arma::fill::zeros);
    for (std::size_t row = 0; row < x_.n_cols; ++row) {
      const double p = probabilities_.at(k, row);
      curvatures[row] = weights_[row] * p * (1 - p);
    }
    const double least = 0.1 * arma::mean(curvatures);
    arma::mat block = arma::diagmat(ridge_.col(k));
    for (std::size_t row = 0; row < x_.n_cols; ++row) {
      if (curvatures[row] <= least) continue;
      const double* const x = x_.colptr(row);
      for (std::size_t m = 0; m < x_.n_rows; ++m) {
        add_scaled(block.colptr(m), curvatures[row] * x[m], x, m + 1);
      }
      worker.checkpoint(x_.n_rows);
    }
    arma::mat inverse;
    if (!block.is_finite() || !arma::inv_sympd(inverse, arma::symmatu(block))) give_up();
    return inverse;
  }

  // By conjugate gradients, since the whole Hessian grows with the square of the classes.
  arma::mat newton_step(const Worker& worker) const {
    std::vector<arma::mat> inverses(n_links_);
    run_tasks(execution_, n_links_,
              [&](std::size_t k, Worker& inner) { inverses[k] = block_inverse(k, inner); });
    const auto precondition = [&](arma::mat v) {
      for (std::size_t k = 0; k < n_links_; ++k) v.col(k) = inverses[k] * v.col(k);
      if (n_links_ > 1) v.each_col() -= arma::vec(arma::mean(v, 1));
      return v;
    };
    arma::mat step(arma::size(slope_), arma::fill::zeros);
    arma::mat residual = slope_;
    arma::mat direction = precondition(residual);
    double size = arma::dot(residual, direction);
    const double enough = std::max(0.0, 0.01 * size);
    for (std::size_t i = 0; i < step.n_elem && size > enough; ++i) {
      const arma::mat bent = times_hessian(direction);
      const double reach = size / arma::dot(direction, bent);
      step += reach * direction;
      residual -= reach * bent;
      const arma::mat fresh = precondition(residual);
      const double last_size = std::exchange(size, arma::dot(residual, fresh));
      direction = fresh + size / last_size * direction;
      worker.check();
    }
    return step;
  }

  const arma::mat& x_;
  Span<const std::uint32_t> labels_;
  std::size_t n_links_;
  Weights weights_;
  Execution execution_;
  arma::mat ridge_;
  arma::mat probabilities_;
  arma::mat slope_;
  double loss_ = 0;
};

}  // namespace

std::vector<double> fit_logistic(const FilledTable& data, const std::vector<Term>& terms,
                                 Span<const std::uint32_t> labels, std::size_t n_classes,
                                 Weights weights, const Execution& execution) {
  const std::size_t n_rows = data.table.n_rows;
  arma::vec shares(n_rows);
  for (std::size_t row = 0; row < n_rows; ++row) shares[row] = weights[row];
  shares /= arma::accu(shares);
  // The terms are standardised, and padded with zeros to fill whole quads.
  arma::mat x(in_whole_quads(terms.size()), n_rows, arma::fill::zeros);
  x.row(0).ones();
  arma::vec centres(terms.size(), arma::fill::zeros);
  arma::vec spreads(terms.size(), arma::fill::ones);
  for (std::size_t m = 1; m < terms.size(); ++m) {
    arma::vec values(n_rows, arma::fill::ones);
    data.multiply(terms[m], 0, {values.memptr(), n_rows});
    centres[m] = arma::dot(shares, values);
    values -= centres[m];
    spreads[m] = arma::norm(arma::sqrt(shares) % values);
    x.row(m) = values.t() / spreads[m];
  }

  arma::mat beta;
  run_tasks(execution, 1, [&](std::size_t, Worker& worker) {
    beta = Logistic(x, labels, n_classes, weights, worker.nested(execution.threads)).solve(worker);
  });
  arma::mat odds(terms.size(), n_classes, arma::fill::zeros);
  odds.tail_cols(beta.n_cols) = beta.head_rows(terms.size());
  odds.each_col() -= arma::vec(odds.col(0));
  odds.each_col() /= spreads;
  odds.row(0) -= centres.t() * odds;
  return {odds.begin(), odds.end()};
}

}  // namespace coppice::mars
