// The criterion of alternating trees. See split/criterion.h for what it provides.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "split/criterion.h"

namespace coppice::adtree {

// Each class has this much more weight on each side, which keeps a pure side's value finite.
inline constexpr double kPriorWeight = 1;

// `weights` holds the weight of the negative class, then that of the positive.
inline double prediction_value(const double* weights) {
  return std::log((weights[1] + kPriorWeight) / (weights[0] + kPriorWeight)) / 2;
}

// What giving a side its value takes off Freund and Mason's Z, which starts as the total weight.
// Rows outside the node, and rows with a missing value, are on neither side and save nothing.
inline double saving(double negative, double positive) {
  const double a = std::max(negative, 0.0) + kPriorWeight;
  const double b = std::max(positive, 0.0) + kPriorWeight;
  return a + b - 2 * std::sqrt(a * b);
}

class ExponentialLoss {
 public:
  struct Tally {
    void operator()(double* cell, const Sample& sample) const {
      cell[sample.label] += sample.weight;
    }
  };

  class Sweep {
   public:
    Sweep(double negative, double positive) : total_{negative, positive} {}

    void add(const Sample& sample) { Tally()(left_, sample); }
    void add(const double* cell) {
      left_[0] += cell[0];
      left_[1] += cell[1];
    }
    double gain() const { return gain_at(left_[0], left_[1]); }
    double gain_at(double negative, double positive) const {
      return saving(negative, positive) + saving(total_[0] - negative, total_[1] - positive);
    }

    // The gain is convex in the two weights, so it peaks at a corner of the cell's box.
    double bound(const double* cell, double /*before*/, double after) const {
      const double negative = left_[0] - cell[0];
      const double positive = left_[1] - cell[1];
      return std::max({after, gain_at(negative, positive), gain_at(negative, left_[1]),
                       gain_at(left_[0], positive)});
    }

   private:
    double total_[2];
    double left_[2] = {0, 0};
  };

  NodeTotals open(Samples samples) {
    total_[0] = total_[1] = 0;
    for (const Sample& sample : samples) Tally()(total_, sample);
    const double weight = total_[0] + total_[1];
    return {weight, total_[0] == 0 || total_[1] == 0, kTieShare * (weight + kPriorWeight)};
  }

  // No split of the node gains more than one that parts the classes.
  double most_gain() const { return sweep(nullptr).gain_at(total_[0], 0); }

  static constexpr std::size_t cell_width() { return 2; }
  const double* total_cell() const { return total_; }
  static Tally tally() { return {}; }
  Sweep sweep(const double* left_out) const {
    if (left_out == nullptr) return {total_[0], total_[1]};
    return {total_[0] - left_out[0], total_[1] - left_out[1]};
  }

 private:
  double total_[2] = {0, 0};
};

}  // namespace coppice::adtree
