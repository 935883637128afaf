#include "methods/multiway/node_candidates.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tree/partition.h"

namespace coppice::multiway {
namespace {

Variable variable_of(const ScoredCandidate& split) {
  return split.candidate.node.splits[0].variable;
}

bool divide_alike(const Node& a, const Node& b, const Table& table, Samples samples) {
  return a.splits[0].variable == b.splits[0].variable &&
         std::all_of(samples.begin(), samples.end(), [&](const Sample& sample) {
           return a.branch_for(table, sample.row) == b.branch_for(table, sample.row);
         });
}

}  // namespace

std::vector<ScoredCandidate> score_candidates(const SearchProblem& problem,
                                              const SearchRules& rules, const Node& given,
                                              Chooser* chooser, Samples samples, Worker& worker) {
  std::vector<ScoredCandidate> scored;
  const auto add = [&](CandidateNode candidate) {
    scored.push_back({std::move(candidate), false, BranchTable(problem.n_classes), {}});
    return scored.end() - 1;
  };
  if (chooser != nullptr) {
    for (CandidateNode& candidate : chooser->list_candidates(samples, worker))
      add(std::move(candidate));
  }
  for (std::size_t i = 0; i < given.splits.size(); ++i) {
    const Node node{0, given.n_children, {given.splits[i]}, given.default_branch};
    auto same = std::find_if(scored.begin(), scored.end(), [&](const ScoredCandidate& other) {
      return divide_alike(node, other.candidate.node, problem.table, samples);
    });
    if (same == scored.end()) same = add({{}, NAN, true});
    same->candidate.node = node;
    same->is_chosen = i == 0;
  }
  std::stable_sort(scored.begin(), scored.end(),
                   [](const ScoredCandidate& a, const ScoredCandidate& b) {
                     return variable_of(a) < variable_of(b);
                   });
  for (ScoredCandidate& split : scored) {
    split.table.fill(split.candidate.node, problem.table, samples);
    split.scores = split.table.score(rules.criterion, rules.missing);
    worker.checkpoint(samples.size());
  }
  return scored;
}

void visit_nodes(const Tree& tree, const std::vector<bool>& is_wanted, const Table& table,
                 Span<Sample> samples, const Spreading& spreading, const Execution& execution,
                 const std::function<void(NodeId, Samples, Worker&)>& visit) {
  PartitionScratch scratch;
  run_tasks(execution, 1, [&](std::size_t /*task*/, Worker& worker) {
    const auto visit_if_wanted = [&](NodeId id, Samples own) {
      if (is_wanted[id] && !own.empty()) visit(id, own, worker);
      worker.checkpoint(own.size());
      return true;
    };
    send_down(tree, 0, table, samples, scratch, visit_if_wanted, spreading);
  });
}

}  // namespace coppice::multiway
