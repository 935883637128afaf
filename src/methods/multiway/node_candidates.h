// Works out again, for a grown tree, what each node had to choose from.
#pragma once

#include <cstddef>
#include <vector>

#include "tree/search/branch_table.h"
#include "tree/search/candidates.h"
#include "tree/search/chooser.h"

namespace coppice::multiway {

struct WorkedSplit {
  Contender contender;
  bool is_chosen;
  BranchTable table;
  SplitScores scores;
};

// The splits that `given` has, of which the first was chosen, and those that `chooser` finds, if
// there is one. They are in the order of their variables.
std::vector<WorkedSplit> work_out(const SearchProblem& problem, const SearchRules& rules,
                                  const Node& given, Chooser* chooser, Samples samples,
                                  Worker& worker);

}  // namespace coppice::multiway
