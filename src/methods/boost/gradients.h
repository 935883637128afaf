// Turns the rows' scores into what the next round's trees are fitted to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "methods/boost/cell.h"
#include "methods/boost/loss.h"
#include "methods/boost/risk_sets.h"
#include "support/aligned.h"
#include "support/team.h"

namespace coppice::boost {

// A response and its loss. A row's score is its offset, plus the start, plus the sum of its leaves.
struct Objective {
  Objective(const Response& rows, const Loss& their_loss);

  double residual(std::size_t row, std::size_t output, double sum) const {
    return response.values[row] - centre - (sum + start[output] + response.offset(row));
  }

  const Response& response;
  const Loss& loss;
  double centre = 0;  // taken off the response: see Loss::is_of_residuals()
  std::vector<double> start;
  std::optional<RiskSets> risk_sets;  // for survival times
};

// How often each row is fitted, and how often it is held out to judge the fit.
struct RowRoles {
  Counts fitted;
  const double* held_out = nullptr;  // null if no row is
};

// The rows that are drawn for one round.
struct Bag {
  AlignedArray<std::uint64_t> words;  // with a bit for each row
  bool has_all_rows = true;
  // How often each row was drawn, and that times its weight. Either is empty if it is 1 for every
  // row in the bag. The weights are rounded so that their sums are exact in any order.
  AlignedArray<double> counts, weights;

  bool has(std::size_t row) const {
    return ((words[row / kRowsInWord] >> (row % kRowsInWord)) & 1U) != 0;
  }
};

// What one tree is fitted to.
struct Target {
  AlignedArray<Cell> cells;  // for each row
  Cell total = 0;
  CellScale scale;
  // The gain that a split is expected to have by chance, for each degree of freedom.
  double chance_gain = 0;
};

struct MeanLosses {
  double fitted = 0;
  double held_out_sum = 0, held_out_weight = 0;
};

class Gradients {
 public:
  Gradients(const Objective& objective, RowRoles roles, double subsample);

  // Draws a bag by `key`, and fills the targets. `sums` has a padded column for each output.
  MeanLosses update(const double* sums, std::uint64_t key, Team& team);

  const Bag& bag() const { return bag_; }
  const Target& target(std::size_t output) const { return targets_[output]; }

 private:
  class Pass;

  // The sums over a stretch of rows: first those of the losses, and then those of each output.
  enum LossSum : std::uint8_t { kFittedLoss, kHeldOutLoss, kLossSums };
  enum OutputSum : std::uint8_t { kAbsoluteGradient, kSquaredGradient, kHessian, kOutputSums };
  std::size_t n_sums() const { return kLossSums + kOutputSums * targets_.size(); }

  std::vector<double> run_pass(const double* sums, std::uint64_t key, Team& team);
  MeanLosses update_exposures(const double* sums);

  const Objective& objective_;
  RowRoles roles_;
  double subsample_;
  double fitted_weight_ = 0, held_out_weight_ = 0;
  bool has_repeats_ = false;
  // Whether a row's gradient is rounded before it is multiplied by the row's count, which gives the
  // same sums as repeating the row. With huge counts that would leave too few digits.
  bool rounds_before_repeating_ = false;
  // For survival times: the rows' scores, their risks, and their offsets with their log exposures.
  std::vector<double> scores_, risks_, exposure_offsets_;
  Bag bag_;
  std::vector<Target> targets_;
  std::vector<std::vector<Block>> scratch_;  // for each part of the team
};

}  // namespace coppice::boost
