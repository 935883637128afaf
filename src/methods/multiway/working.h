// Works out again, for a grown tree, what each node had to choose from.
#pragma once

#include <cstddef>
#include <vector>

#include "methods/multiway/branch_table.h"
#include "methods/multiway/chooser.h"
#include "methods/multiway/search.h"

namespace coppice::multiway {

struct WorkedSplit {
  Contender contender;
  bool is_chosen;
  BranchTable table;
  Scores scores;
};

// The splits that `given` has, of which the first was chosen, and those that `chooser` finds, if
// there is one. They are in the order of their variables.
std::vector<WorkedSplit> work_out(const Problem& problem, const SearchRules& rules,
                                  const Node& given, Chooser* chooser, Samples samples,
                                  Worker& worker);

}  // namespace coppice::multiway
