// A fitted tree keeps no scores. To show the user what a node had to choose from, they are computed
// again here from the training rows.
#pragma once

#include <functional>
#include <vector>

#include "tree/partition.h"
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

// Sends the samples down the tree, which reorders them, and calls visit(id, samples, worker) on the
// calling thread for each wanted node that gets some.
void visit_nodes(const Tree& tree, const std::vector<bool>& is_wanted, const Table& table,
                 Span<Sample> samples, const Spreading& spreading, const Execution& execution,
                 const std::function<void(NodeId, Samples, Worker&)>& visit);

}  // namespace coppice::multiway
