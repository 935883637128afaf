// Picks the variable whose merged categories differ most significantly (Kass, 1980).
#pragma once

#include <cstddef>
#include <vector>

#include "methods/multiway/chaid_merging.h"
#include "tree/search/chooser.h"
#include "tree/search/problem.h"

namespace coppice::multiway {

struct ChaidRules {
  MergeRules merging;
  double log_alpha;
  std::size_t n_bins;
};

class ChaidChooser final : public Chooser {
 public:
  // Numbers are put in bins of about equal weight among `samples`.
  ChaidChooser(const SearchProblem& problem, ChaidRules rules, Samples samples);

  std::optional<Node> choose(Samples samples, Worker& worker,
                             std::vector<Rating>& ratings) override;
  // The merit is minus the logarithm of the adjusted p-value, and the penalty is the logarithm of
  // Bonferroni's multiplier.
  std::vector<CandidateNode> list_candidates(Samples samples, Worker& worker) override;

 private:
  // A column's categories, from 0. Each level of a factor is one.
  struct Bins {
    std::vector<Branch> of_rank;
    std::size_t size = 0;
    // For numbers, the greatest value of each bin but the last, and the gap to the next value.
    std::vector<double> tops, gaps;
    // Whether it is a factor with so many levels that it may be an identifier.
    bool pools_rare = false;
  };

  Bins make_bins(Variable variable, Samples samples) const;
  void tally(Variable variable, Samples samples);
  void pool_rare_categories();
  std::optional<CandidateNode> candidate_for(Variable variable, Samples samples,
                                             double design_effect, Worker& worker);
  Node make_node(Variable variable, const Merged& merged) const;

  const SearchProblem& problem_;
  ChaidRules rules_;
  std::vector<Bins> bins_;
  // The categories of the variable last tallied: a branch for each, with any for missing values
  // last.
  BranchTable categories_;
  // The bins that have rows, ascending but for kNoBranch at the end, and the category of each.
  std::vector<Branch> present_bins_;
  std::vector<std::size_t> category_of_;
  BranchTable scratch_;
};

}  // namespace coppice::multiway
