#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tree/partition.h"
#include "tree/search/chooser.h"
#include "tree/search/problem.h"
#include "tree/tree.h"

namespace coppice::multiway {

// Why a node is a leaf, or with `raised` that pruning moved it. `multiway_stops` in R has this
// order.
enum class Stop : std::uint8_t {
  none,
  empty,
  pure,
  too_light,
  too_deep,
  no_split,
  too_even,
  pruned,
  raised,
  collapsed
};

struct Limits {
  double min_split_cases = 2;
  std::size_t max_depth = SIZE_MAX;
  // For numbers: a node whose variance is below this share of the root's is not split.
  double min_variance_share = 0;
};

struct GrownTree {
  Tree tree;
  // By node.
  std::vector<Stop> stops{Stop::none};
  std::vector<std::vector<Rating>> ratings = std::vector<std::vector<Rating>>(1);
};

// Reorders the samples.
GrownTree grow_tree(const SearchProblem& problem, Span<Sample> samples, const Limits& limits,
                    const Spreading& spreading, Chooser& chooser, std::size_t threads,
                    Worker& worker);

}  // namespace coppice::multiway
