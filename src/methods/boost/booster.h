// One run of boosting: a sequence of rounds, each of which adds a tree for each output.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "methods/boost/grower.h"

namespace coppice::boost {

// The threads and the memory with which rounds are run. Runs that take turns share one.
class Workspace {
 public:
  Workspace(const BinnedTable& table, std::size_t width, std::size_t n_threads);

  Team& team() { return team_; }

  // Calls grow(output, grower) for each output: side by side, or one after another with the whole
  // team behind each tree.
  template <class Grow>
  void for_each_output(const Worker& worker, Grow grow) {
    const auto run = [&](std::size_t output, std::size_t part) {
      grow(output, *growers_[part]);
      if (part == 0) worker.check();
    };
    if (growers_.size() > 1) return team_.run_each(width_, run);
    for (std::size_t output = 0; output < width_; ++output) run(output, 0);
  }

  // Whether threads do better to take a whole tree each than to share every tree.
  static bool shares_outputs(std::size_t n_rows, std::size_t width, std::size_t n_threads);

 private:
  std::size_t width_;
  Team team_;
  Team alone_{1};
  std::vector<std::unique_ptr<Grower>> growers_;
};

// All of a round's randomness comes from this and the round's number.
struct RunSeed {
  std::uint32_t seed, run;
};

class Booster {
 public:
  // A run may go on from `first_round`, counted from 0. `sums` then has a column for each output,
  // with the sum of the leaves that each row has reached so far.
  Booster(const Objective& objective, const Settings& settings, RowRoles roles, RunSeed seed,
          std::size_t first_round = 0, const double* sums = nullptr);

  void add_round(Workspace& workspace, const Worker& worker);

  // After each round that this run has added.
  const std::vector<MeanLosses>& losses() const { return losses_; }
  std::vector<ensemble::GrownTree>& trees() { return trees_; }
  // Ends the run, and gives its sums: a padded column for each output.
  AlignedArray<double> take_sums() { return std::move(sums_); }

 private:
  Random random_for(std::size_t purpose) const;
  MeanLosses update_gradients(Team& team);
  ensemble::GrownTree add_tree(std::size_t output, Grower& grower);
  void refit_leaves(Nodes& nodes, const RowLeaves& rows, std::size_t output) const;
  double* sums_of(std::size_t output) const {
    return &sums_[output * padded(objective_.response.n_rows)];
  }

  const Objective& objective_;
  const Settings& settings_;
  RunSeed seed_;
  std::size_t round_;
  AlignedArray<double> sums_;
  Gradients gradients_;
  std::vector<MeanLosses> losses_;
  std::vector<ensemble::GrownTree> trees_;
};

}  // namespace coppice::boost
