#include "methods/forest/neighbours.h"

#include <algorithm>
#include <cfloat>

#include "ensemble/predict.h"
#include "ensemble/walk.h"

namespace coppice::forest {

using namespace ensemble;

void for_each_row(const Ensemble& forest, const Table& table, const OutOfBag* out_of_bag,
                  const Execution& execution,
                  const std::function<void(std::size_t, Span<const TreeLeaf>, Worker&)>& visit) {
  const std::size_t n_trees = forest.trees.size();
  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    std::vector<TreeLeaf> leaves((end - first) * n_trees);
    std::vector<std::size_t> n_leaves(end - first);
    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      const auto tree = static_cast<std::uint32_t>(assigned.tree);
      for (std::size_t i = 0; i < assigned.rows.size(); ++i) {
        const std::size_t row = assigned.rows[i];
        leaves[row * n_trees + n_leaves[row]++] = {tree, assigned.leaves[i]};
      }
    });
    for (std::size_t row = 0; row < end - first; ++row) {
      if (n_leaves[row] > 0) visit(first + row, {&leaves[row * n_trees], n_leaves[row]}, worker);
      worker.checkpoint(10 * n_trees);
    }
  };
  walk_blocks(forest, table, out_of_bag, n_trees, execution, task);
}

Neighbourhoods::Neighbourhoods(const Ensemble& forest, const Table& training,
                               const Response& response, const SamplingPlan& plan,
                               Span<const TreeSeed> seeds, Span<const Rank> ranks,
                               const Execution& execution)
    : forest_(forest),
      n_ranks_(*std::max_element(ranks.begin(), ranks.end()) + std::size_t{1}),
      leaves_(seeds.size()),
      out_of_bag_(seeds.size(), training.n_rows) {
  const std::size_t n_rows = training.n_rows;
  const std::vector<std::uint32_t> all_leaves = find_leaves(forest, training, execution);
  run_tasks(execution, seeds.size(), [&](std::size_t tree, Worker& /*worker*/) {
    Bag bag;
    Random random = seeds[tree].random();
    bag.draw(plan, random);
    out_of_bag_.record(tree, bag);
    const std::uint32_t* const leaf_of = &all_leaves[tree * n_rows];
    const auto weight_of = [&](std::size_t row) {
      const double exposure = response.exposures.empty() ? 1 : response.exposures[row];
      return bag[row] * response.weights[row] * exposure;
    };

    std::vector<double> totals(forest.trees[tree].n_leaves());
    for (std::size_t row = 0; row < n_rows; ++row) totals[leaf_of[row]] += weight_of(row);
    leaves_[tree] = Grouping<Member>(
        {leaf_of, n_rows}, totals.size(), [&](std::size_t row) { return weight_of(row) > 0; },
        [&](std::size_t row) {
          const auto share = static_cast<float>(weight_of(row) / totals[leaf_of[row]]);
          return Member{ranks[row], std::max(FLT_MIN, share)};
        });
  });
}

void Neighbourhoods::for_each(
    const Table& table, bool is_out_of_bag, const Execution& execution,
    const std::function<void(std::size_t, RankShares&, Worker&)>& visit) const {
  PerWorker<RankShares> all_shares(execution);
  PerWorker<std::vector<Span<const Member>>> all_reached(execution);
  const auto visit_row = [&](std::size_t row, Span<const TreeLeaf> leaves, Worker& worker) {
    // Each tree's members lie far from the last one's, so all are fetched before any is read.
    std::vector<Span<const Member>>& reached = all_reached.of(worker);
    reached.clear();
    for (const TreeLeaf own : leaves) {
      __builtin_prefetch(reached.emplace_back(leaves_[own.tree].of(own.leaf)).data());
    }
    RankShares& shares = all_shares.of(worker, n_ranks_);
    for (const Span<const Member> members : reached) {
      if (members.empty()) throw Damaged();
      for (const Member& member : members) shares.add(member.rank, member.share);
      worker.checkpoint(members.size());
    }
    visit(row, shares, worker);
  };
  for_each_row(forest_, table, is_out_of_bag ? &out_of_bag_ : nullptr, execution, visit_row);
}

}  // namespace coppice::forest
