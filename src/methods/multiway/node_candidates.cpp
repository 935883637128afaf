#include "methods/multiway/node_candidates.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace coppice::multiway {
namespace {

Variable variable_of(const WorkedSplit& split) { return split.contender.node.splits[0].variable; }

bool divide_alike(const Node& a, const Node& b, const Table& table, Samples samples) {
  return a.splits[0].variable == b.splits[0].variable &&
         std::all_of(samples.begin(), samples.end(), [&](const Sample& sample) {
           return a.branch_for(table, sample.row) == b.branch_for(table, sample.row);
         });
}

}  // namespace

std::vector<WorkedSplit> work_out(const SearchProblem& problem, const SearchRules& rules,
                                  const Node& given, Chooser* chooser, Samples samples,
                                  Worker& worker) {
  std::vector<WorkedSplit> worked;
  const auto add = [&](Contender contender) {
    worked.push_back({std::move(contender), false, BranchTable(problem.n_classes), {}});
    return worked.end() - 1;
  };
  if (chooser != nullptr) {
    for (Contender& contender : chooser->explain(samples, worker)) add(std::move(contender));
  }
  for (std::size_t i = 0; i < given.splits.size(); ++i) {
    const Node node{0, given.n_children, {given.splits[i]}, given.default_branch};
    auto same = std::find_if(worked.begin(), worked.end(), [&](const WorkedSplit& other) {
      return divide_alike(node, other.contender.node, problem.table, samples);
    });
    if (same == worked.end()) same = add({{}, NAN, true});
    same->contender.node = node;
    same->is_chosen = i == 0;
  }
  std::stable_sort(worked.begin(), worked.end(), [](const WorkedSplit& a, const WorkedSplit& b) {
    return variable_of(a) < variable_of(b);
  });
  for (WorkedSplit& split : worked) {
    split.table.fill(split.contender.node, problem.table, samples);
    split.scores = split.table.score(rules.criterion, rules.missing);
    worker.checkpoint(samples.size());
  }
  return worked;
}

}  // namespace coppice::multiway
