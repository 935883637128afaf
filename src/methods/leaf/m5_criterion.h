// M5's criterion. See split/criterion.h for what it provides.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "split/number_criteria.h"

namespace coppice::leaf::m5 {

// The impurity is the standard deviation. Cells are those of SquaredError.
class StandardDeviation {
 public:
  using Tally = SquaredError::Tally;

  // Weight times standard deviation. The root magnifies rounding error, so a variance that could
  // be nothing else, being below `noise`, counts as none.
  static double impurity(double weight, double sum, double squares, double noise) {
    return std::sqrt(std::max(weight * (squares - noise) - sum * sum, 0.0));
  }

  class Sweep {
   public:
    Sweep(Tally tally, double weight, double sum, double squares)
        : tally_(tally),
          total_{weight, sum, squares},
          noise_(kNoiseShare * squares),
          unsplit_(impurity(weight, sum, squares, noise_)) {}

    void add(const Sample& sample) { tally_(left_, sample); }
    void add(const double* cell) {
      for (std::size_t i = 0; i < kWidth; ++i) left_[i] += cell[i];
    }
    double gain() const { return gain_with_left(left_[0], left_[1], left_[2]); }

    // Adding rows never lowers a side's impurity, so no cut beats leaving the cell's rows out.
    double bound(const double* cell, double /*before*/, double /*after*/) const {
      return gain_with_left(left_[0] - cell[0], left_[1] - cell[1], left_[2] - cell[2]);
    }

   private:
    double gain_with_left(double weight, double sum, double squares) const {
      return unsplit_ - impurity(std::max(weight, 0.0), sum, squares, noise_) -
             impurity(std::max(total_[0] - left_[0], 0.0), total_[1] - left_[1],
                      total_[2] - left_[2], noise_);
    }

    Tally tally_;
    double total_[3];
    double noise_, unsplit_;
    double left_[3] = {0, 0, 0};
  };

  NodeTotals open(Samples samples) {
    tally_ = {samples[0].value};
    std::fill_n(total_, kWidth, 0.0);
    for (const Sample& sample : samples) tally_(total_, sample);
    return {total_[0], total_[2] == 0, kTieShare * std::sqrt(total_[0] * total_[2])};
  }

  double deviation() const { return impurity(total_[0], total_[1], total_[2], 0) / total_[0]; }

  static constexpr std::size_t cell_width() { return kWidth; }
  const double* total_cell() const { return total_; }
  Tally tally() const { return tally_; }
  // Missing values have been filled in, so no rows are ever left out.
  Sweep sweep(const double* /*left_out*/) const {
    return {tally_, total_[0], total_[1], total_[2]};
  }

 private:
  static constexpr std::size_t kWidth = 3;
  static constexpr double kNoiseShare = 1e-13;
  Tally tally_{0};
  double total_[kWidth] = {};
};

}  // namespace coppice::leaf::m5
