// Finds the best tree of one split at most, a stump, for many sets of rows in one pass. Nearly all
// of an optimal tree's time is spent here.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "methods/optimal/orders.h"

namespace coppice::optimal {

// A tree's cost is its loss, and `penalty` for each split.
struct Costs {
  double penalty;
  // Costs that differ by no more than this are equal.
  double tolerance;
};

struct SideCosts {
  double low;
  double high;
};

struct Stump {
  double cost;
  std::optional<Cut> cut;  // none if a leaf is as good
};

// In both searches, each leaf of a split must have `least_cases`.
class StumpSearch {
 public:
  virtual ~StumpSearch() = default;

  // So many cuts take no longer than one.
  virtual std::size_t most_cuts() const = 0;
  // For each of the cuts, the costs of the best stumps on its two sides.
  virtual std::vector<SideCosts> below(const NodeRows& rows, Span<const Cut> cuts,
                                       double least_cases) = 0;
  // Among ties the earliest order and the lowest cut win.
  virtual Stump best(const NodeRows& rows, double least_cases) = 0;
};

std::unique_ptr<StumpSearch> make_stump_search(const Problem& problem, Costs costs);

}  // namespace coppice::optimal
