// The criterion for several numeric responses. See criterion.h for what it provides.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "split/criterion.h"
#include "split/principal_scores.h"

namespace coppice {

// The sum of the responses' squared errors. They are looked up by a sample's row, and measured from
// those of the node's first, so that a large offset loses no digits.
class SquaredErrors {
  // The entries of a cell. The last is the first of a weighted sum for each response.
  enum : std::size_t { kWeight, kSquares, kSums };

 public:
  struct Tally {
    const double* responses;
    std::size_t n_responses;
    const double* origin;

    double deviation(const Sample& sample, std::size_t k) const {
      return responses[sample.row * n_responses + k] - origin[k];
    }
    void operator()(double* cell, const Sample& sample) const {
      double squares = 0;
      for (std::size_t k = 0; k < n_responses; ++k) {
        squares += deviation(sample, k) * deviation(sample, k);
        cell[kSums + k] += sample.weight * deviation(sample, k);
      }
      cell[kWeight] += sample.weight;
      cell[kSquares] += sample.weight * squares;
    }
  };

  class Sweep {
   public:
    Sweep(Tally tally, double weight, const double* means, double* left_sums)
        : tally_(tally), weight_(weight), means_(means), left_sums_(left_sums) {}

    void add(const Sample& sample) {
      left_weight_ += sample.weight;
      for (std::size_t k = 0; k < tally_.n_responses; ++k) {
        left_sums_[k] += sample.weight * (tally_.deviation(sample, k) - means_[k]);
      }
    }
    void add(const double* cell) { move(cell, 1); }
    void remove(const double* cell) { move(cell, -1); }
    double gain() const {
      const double product = left_weight_ * (weight_ - left_weight_);
      return sum_of_squares(left_sums_, tally_.n_responses) * weight_ /
             std::max(kLeastWeightShare * weight_ * weight_, product);
    }
    double bound(const double* cell, double before, double after) const {
      return sum_of_squares_bound(std::max(before, after), spread(cell, tally_.n_responses),
                                  left_weight_ - cell[kWeight], cell[kWeight],
                                  weight_ - left_weight_);
    }

   private:
    void move(const double* cell, double sign) {
      left_weight_ += sign * cell[kWeight];
      for (std::size_t k = 0; k < tally_.n_responses; ++k) {
        left_sums_[k] += sign * (cell[kSums + k] - cell[kWeight] * means_[k]);
      }
    }

    Tally tally_;
    double weight_;
    const double* means_;
    double* left_sums_;  // of the deviations from the means
    double left_weight_ = 0;
  };

  SquaredErrors(const double* responses, std::size_t n_responses)
      : tally_{responses, n_responses, responses}, means_(n_responses), left_sums_(n_responses) {}

  NodeTotals open(Samples samples) {
    tally_.origin = tally_.responses + samples[0].row * tally_.n_responses;
    total_.assign(cell_width(), 0);
    for (const Sample& sample : samples) tally_(total_.data(), sample);
    const double squares =
        std::max(spread(total_.data(), tally_.n_responses), 1e-4 * total_[kSquares]);
    return {total_[kWeight], total_[kSquares] == 0, kTieShare * squares, squares};
  }

  std::size_t cell_width() const { return kSums + tally_.n_responses; }
  const double* total_cell() const { return total_.data(); }
  Tally tally() const { return tally_; }
  Sweep sweep(const double* left_out) {
    const auto remaining = [&](std::size_t i) {
      return total_[i] - (left_out == nullptr ? 0 : left_out[i]);
    };
    for (std::size_t k = 0; k < means_.size(); ++k) {
      means_[k] = remaining(kSums + k) / remaining(kWeight);
      left_sums_[k] = 0;
    }
    return {tally_, remaining(kWeight), means_.data(), left_sums_.data()};
  }
  void score_levels(Span<const double> cells, Span<double> scores) {
    level_weights_.resize(scores.size());
    for (std::size_t i = 0; i < scores.size(); ++i) level_weights_[i] = cells[i * cell_width()];
    principal_.score(cells.data() + kSums, cell_width(), level_weights_,
                     Span<const double>(total_).from(kSums), total_[kWeight], scores);
  }

 private:
  static double sum_of_squares(const double* values, std::size_t size) {
    return std::inner_product(values, values + size, values, 0.0);
  }
  // The squared error of a cell's rows about their own means.
  static double spread(const double* cell, std::size_t n_responses) {
    return cell[kSquares] - sum_of_squares(cell + kSums, n_responses) / cell[kWeight];
  }

  Tally tally_;
  std::vector<double> total_, means_, left_sums_, level_weights_;
  PrincipalScores principal_;
};

}  // namespace coppice
