// A fitted tree keeps no scores. To show the user what a node had to choose from, they are computed
// again here from the training rows.
#pragma once

#include <cstddef>
#include <vector>

#include "tree/search/branch_table.h"
#include "tree/search/candidates.h"
#include "tree/search/chooser.h"

namespace coppice::multiway {

struct ScoredCandidate {
  CandidateNode candidate;
  bool is_chosen;
  BranchTable table;
  SplitScores scores;
};

// The splits that `given` has, of which the first was chosen, and those that `chooser` finds, if
// there is one. They are in the order of their variables.
std::vector<ScoredCandidate> score_candidates(const SearchProblem& problem,
                                              const SearchRules& rules, const Node& given,
                                              Chooser* chooser, Samples samples, Worker& worker);

}  // namespace coppice::multiway
