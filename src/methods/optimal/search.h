// Branch and bound over the cuts of a node. Trying a cut means finding the best subtree for each of
// its sides: by this same search, or one level above the leaves by a StumpSearch.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "methods/optimal/ranges.h"

namespace coppice::optimal {

// A tree's cuts, each before those of its low side and then those of its high side. In place of a
// cut, no value stands for the best stump of the rows that get there, which may be a leaf.
using Plan = std::vector<std::optional<Cut>>;

struct Solution {
  Plan plan;
  double cost;
  // No tree costs less. This is `cost`, unless the search was stopped or was given a lower limit.
  double bound;
};

// What a search is asked for.
struct Goal {
  std::size_t depth;  // 1 at least
  double least_cases;
  // A tree that costs this much is of no use, so it need not be found.
  double limit;
};

// When a search must give the best tree that it has so far.
struct Deadline {
  std::chrono::steady_clock::time_point start;
  double seconds;
  const std::atomic<bool>& is_interrupted;

  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  bool has_passed() const { return is_interrupted || elapsed() >= seconds; }
};

class Search {
 public:
  Search(const Problem& problem, Costs costs, Deadline deadline, std::size_t threads)
      : problem_(problem), costs_(costs), deadline_(deadline), stumps_(threads) {}

  // Only the root shares its cuts among the threads, and how many those are changes nothing.
  Solution solve(const NodeRows& rows, Goal goal, Worker& worker, bool is_root);

  StumpSearch& stumps(const Worker& worker);

 private:
  // Each of these raises the trials' bounds, and gives the best tree that it found for each.
  std::vector<Solution> try_above_stumps(const NodeRows& rows, std::vector<Trial>& trials,
                                         Goal goal, Worker& worker);
  std::vector<Solution> try_each(const NodeRows& rows, std::vector<Trial>& trials, Goal goal,
                                 Worker& worker, bool is_root);
  Solution try_cut(const NodeRows& rows, Trial& trial, Goal goal, Worker& worker);

  const Problem& problem_;
  Costs costs_;
  Deadline deadline_;
  std::vector<std::unique_ptr<StumpSearch>> stumps_;  // for each thread
};

}  // namespace coppice::optimal
