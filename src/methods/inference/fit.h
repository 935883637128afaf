// Conditional inference trees (Hothorn, Hornik and Zeileis, 2006). A test chooses each node's
// predictor, and says when to stop. Only then is that predictor searched for its best split.
#pragma once

#include <cstdint>
#include <vector>

#include "data/ranks.h"
#include "data/sample.h"
#include "tree/cases.h"
#include "tree/tree.h"

namespace coppice::inference {

struct Problem {
  const Table& table;
  const RankedTable& ranks;
  std::size_t n_classes;  // 0 if the samples' values are scores
  Cases cases;
};

struct Control {
  double alpha;
  double min_split;
  double min_bucket;
  std::size_t max_depth;
  // The chance that a chi-square with these degrees of freedom passes this statistic.
  double (*upper_tail)(double statistic, double degrees_of_freedom);
  std::size_t threads;
};

// Why a node is a leaf.
enum class Stop : std::uint8_t { none, pure, min_split, max_depth, not_significant, no_split };

struct NodeTest {
  Stop stop = Stop::none;
  // The least p-value of any predictor, adjusted for their number. It is NaN if none was tested.
  double p_value = NAN;
};

struct Fit {
  Tree tree;
  std::vector<NodeTest> tests = std::vector<NodeTest>(1);
};

Fit fit(const Problem& problem, Span<Sample> samples, const Control& control, Worker& worker);

}  // namespace coppice::inference
