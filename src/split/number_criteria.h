// Criteria for numbers and for event rates. See criterion.h for what they provide.
#pragma once

#include <cstddef>
#include <cstring>
#include <limits>

#include "split/criterion.h"

namespace coppice {

// Every cell of these criteria starts with the weight and the weighted sum of the values.
inline void score_levels_by_mean(Span<const double> cells, std::size_t width, Span<double> scores,
                                 double sign) {
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = sign * cells[i * width + 1] / cells[i * width];
  }
}

// Values are measured from the node's first, which is exact, so a large offset loses no digits.
class SquaredError {
 public:
  struct Tally {
    double origin;
    void operator()(double* cell, const Sample& sample) const {
      const double deviation = sample.value - origin;
      const double weighted = sample.weight * deviation;
      // Left to itself the compiler stores these two as one but loads them apart, which stalls.
      using Pair = double __attribute__((vector_size(16)));
      Pair sums;
      std::memcpy(&sums, cell, sizeof sums);
      sums += Pair{sample.weight, weighted};
      std::memcpy(cell, &sums, sizeof sums);
      cell[2] += weighted * deviation;
    }
  };

  class Sweep {
   public:
    Sweep(double origin, double weight, double sum)
        : origin_(origin),
          weight_(weight),
          mean_(sum / weight),
          least_product_(kLeastWeightShare * weight * weight) {}

    void add(const Sample& sample) {
      left_weight_ += sample.weight;
      left_sum_ += sample.weight * (sample.value - origin_ - mean_);
    }
    void add(const double* cell) {
      left_weight_ += cell[0];
      left_sum_ += cell[1] - cell[0] * mean_;
    }
    void remove(const double* cell) {
      left_weight_ -= cell[0];
      left_sum_ -= cell[1] - cell[0] * mean_;
    }
    double gain() const {
      const double product = left_weight_ * (weight_ - left_weight_);
      return left_sum_ * left_sum_ * weight_ / std::max(least_product_, product);
    }
    double excess() const { return left_sum_; }
    double bound(const double* cell, double before, double after) const {
      return sum_of_squares_bound(std::max(before, after), cell[2] - cell[1] * cell[1] / cell[0],
                                  left_weight_ - cell[0], cell[0], weight_ - left_weight_);
    }

   private:
    double origin_, weight_, mean_, least_product_;
    double left_weight_ = 0;
    double left_sum_ = 0;
  };

  NodeTotals open(Samples samples) {
    tally_ = {samples[0].value};
    double total[kWidth] = {};
    for (const Sample& sample : samples) tally_(total, sample);
    std::copy_n(total, kWidth, total_);
    const double squares = std::max(total[2] - total[1] * total[1] / total[0], 1e-4 * total[2]);
    return {total[0], total[2] == 0, kTieShare * squares, squares};
  }

  static constexpr std::size_t cell_width() { return kWidth; }
  const double* total_cell() const { return total_; }
  Tally tally() const { return tally_; }
  Sweep sweep(const double* left_out) const {
    if (left_out == nullptr) return {tally_.origin, total_[0], total_[1]};
    return {tally_.origin, total_[0] - left_out[0], total_[1] - left_out[1]};
  }
  static void score_levels(Span<const double> cells, Span<double> scores) {
    score_levels_by_mean(cells, kWidth, scores, 1);
  }

 private:
  static constexpr std::size_t kWidth = 3;
  Tally tally_{0};
  double total_[kWidth] = {};
};

// A sample's weight is its weighted exposure, and its value its events for a unit of exposure.
class PoissonDeviance {
 public:
  struct Tally {
    void operator()(double* cell, const Sample& sample) const {
      cell[0] += sample.weight;
      cell[1] += sample.weight * sample.value;
    }
  };

  class Sweep {
   public:
    Sweep(double exposure, double events) : exposure_(exposure), events_(events) {}

    void add(const Sample& sample) { Tally()(left_, sample); }
    void add(const double* cell) {
      left_[0] += cell[0];
      left_[1] += cell[1];
    }
    void remove(const double* cell) {
      left_[0] -= cell[0];
      left_[1] -= cell[1];
    }
    double gain() const { return gain_at(left_[0], left_[1]); }
    double excess() const { return left_[1] * exposure_ - events_ * left_[0]; }

    // The gain is convex in exposure and events, so it peaks at a corner of the cell's box.
    double bound(const double* cell, double before, double after) const {
      const double start = left_[0] - cell[0];
      if (std::min(start, exposure_ - left_[0]) <= kLeastWeightShare * exposure_) {
        return std::numeric_limits<double>::infinity();
      }
      return std::max(
          {before, after, gain_at(start, left_[1]), gain_at(left_[0], left_[1] - cell[1])});
    }

   private:
    double gain_at(double exposure, double events) const {
      return 2 * (log_ratio(exposure, events) + log_ratio(exposure_ - exposure, events_ - events));
    }
    // A side's log likelihood at its own rate, over that at the node's.
    double log_ratio(double exposure, double events) const {
      if (events <= 0 || events_ <= 0 || exposure <= 0) return 0;
      return events * std::log(events * exposure_ / (exposure * events_));
    }

    double exposure_, events_;
    double left_[2] = {0, 0};
  };

  NodeTotals open(Samples samples) {
    total_[0] = total_[1] = 0;
    for (const Sample& sample : samples) Tally()(total_, sample);
    return {total_[0], total_[1] == 0, kTieShare * total_[1]};
  }

  static constexpr std::size_t cell_width() { return 2; }
  const double* total_cell() const { return total_; }
  static Tally tally() { return {}; }
  Sweep sweep(const double* left_out) const {
    if (left_out == nullptr) return {total_[0], total_[1]};
    return {total_[0] - left_out[0], total_[1] - left_out[1]};
  }
  static void score_levels(Span<const double> cells, Span<double> scores) {
    score_levels_by_mean(cells, cell_width(), scores, -1);
  }

 private:
  double total_[2] = {0, 0};
};

}  // namespace coppice
