// Finds the split that each variable offers a node: a branch for each level, or the best cut.
#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "split/splitter.h"
#include "tree/search/allowed_cuts.h"
#include "tree/search/branch_table.h"
#include "tree/search/problem.h"
#include "tree/tree.h"

namespace coppice {

struct SearchRules {
  CriterionKind criterion = CriterionKind::entropy;
  MissingScoring missing = MissingScoring::spread;
  // Two branches at least must have this many cases that have the variable.
  double min_weight = 1;
  // Whether a factor sets one level against the rest.
  bool is_binary = false;
  // C4.5's rules for numbers (Quinlan, 1996): the sides of a cut grow with the node, the choice
  // among many cuts is charged for, and a threshold is a value in the data.
  bool has_c45_cuts = false;
  ScanWay way = ScanWay::fastest;
};

struct CandidateSplit {
  Variable variable = 0;
  bool is_possible = false;
  // The last rank on the low side, or the level that stands alone. With kMissingRank, a factor has
  // a branch for each level, and anything else is split only by whether it is missing.
  Rank rank = kMissingRank;
  SplitScores scores;
  double penalty = 0;

  double net_gain() const { return scores.gain - penalty; }
};

class CandidateSearch {
 public:
  static constexpr double kAnyGain = -std::numeric_limits<double>::infinity();

  CandidateSearch(const SearchProblem& problem, const SearchRules& rules);

  // Starts on a node. Its samples, of which there is one at least, must stay put while it lasts.
  NodeTotals open(Samples samples);

  // A cut whose net gain is no more than `least_gain` may be reported as not possible.
  CandidateSplit find(Variable variable, double least_gain);

  // A node with the candidate's split, and a count of children that are yet to be added.
  Node make_node(const CandidateSplit& candidate);

 private:
  void find_levels(const RankedColumn& column, CandidateSplit& candidate);
  void find_one_against_rest(CandidateSplit& candidate);
  void find_cut(const RankedColumn& column, double least_gain, CandidateSplit& candidate);
  bool scan_cuts(double least_gain, CandidateSplit& candidate);
  AllowedCuts allowed_cuts(Variable variable);
  AllowedCuts count_cuts(const RankedColumn& column);
  double least_side_cases(double n_cases) const;
  void score(BranchTable& table, CandidateSplit& candidate) const;
  Split make_cut(const CandidateSplit& candidate);

  const SearchProblem& problem_;
  SearchRules rules_;
  std::unique_ptr<Splitter> splitter_;
  Samples samples_;
  // The fewest and the most cases of any one of the samples.
  double least_cases_ = 0, most_cases_ = 0;
  double weight_per_effective_case_ = 1;

  BranchTable table_, pair_;
  CutCounter cut_counter_;
  Division division_;
  std::vector<Rank> levels_;  // of each of table_'s branches
  std::vector<Branch> branch_of_level_;
};

}  // namespace coppice
