#include "methods/forest/quantiles.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ensemble/predict.h"
#include "ensemble/walk.h"
#include "support/sort.h"

namespace coppice::forest {

using namespace ensemble;

QuantileForest::QuantileForest(const Ensemble& forest, const Table& training,
                               const Response& response, const SamplingPlan& plan,
                               Span<const TreeSeed> seeds, const Execution& execution)
    : forest_(forest),
      training_(training),
      rank_of_row_(training.n_rows),
      leaves_(seeds.size()),
      out_of_bag_(seeds.size(), training.n_rows) {
  const std::size_t n_rows = training.n_rows;
  const RankedColumn ranked = rank_table({n_rows, {Column(response.values.data())}}, execution)[0];
  ranked.read([&](const auto* ranks) { std::copy_n(ranks, n_rows, rank_of_row_.begin()); });
  value_of_rank_.resize(ranked.n_ranks + std::size_t{1});
  for (std::size_t row = 0; row < n_rows; ++row) {
    value_of_rank_[rank_of_row_[row]] = response.values[row];
  }

  const std::vector<std::uint32_t> all_leaves = find_leaves(forest, training, execution);
  run_tasks(execution, seeds.size(), [&](std::size_t tree, Worker& /*worker*/) {
    Bag bag;
    Random random = seeds[tree].random();
    bag.draw(plan, random);
    out_of_bag_.record(tree, bag);
    const std::uint32_t* const leaf_of = &all_leaves[tree * n_rows];
    const auto weight_of = [&](std::size_t row) { return bag[row] * response.weights[row]; };

    std::vector<double> totals(forest.trees[tree].n_leaves());
    for (std::size_t row = 0; row < n_rows; ++row) totals[leaf_of[row]] += weight_of(row);
    leaves_[tree] = Grouping<Member>(
        {leaf_of, n_rows}, totals.size(), [&](std::size_t row) { return weight_of(row) > 0; },
        [&](std::size_t row) {
          return Member{rank_of_row_[row],
                        static_cast<float>(weight_of(row) / totals[leaf_of[row]])};
        });
  });
}

std::vector<double> QuantileForest::out_of_bag_levels(const Execution& execution) const {
  std::vector<double> levels(training_.n_rows);
  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    struct Shares {
      double below = 0, tied = 0, all = 0;
    };
    std::vector<Shares> shares(end - first);
    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      for (std::size_t i = 0; i < assigned.rows.size(); ++i) {
        const Rank own = rank_of_row_[first + assigned.rows[i]];
        Shares& sums = shares[assigned.rows[i]];
        const Span<const Member> members = leaves_[assigned.tree].of(assigned.leaves[i]);
        for (const Member& member : members) {
          sums = {sums.below + (member.rank < own) * member.share,
                  sums.tied + (member.rank == own) * member.share, sums.all + member.share};
        }
        worker.checkpoint(members.size());
      }
    });
    // A tied response takes a place among its ties that is uniform, and fixed by its row.
    constexpr std::uint32_t kPlaces = 1U << 30;
    for (std::size_t row = first; row < end; ++row) {
      const Shares& sums = shares[row - first];
      levels[row] = (sums.below + sums.tied * Random(0, row).below(kPlaces) / kPlaces) / sums.all;
    }
  };
  walk_blocks(forest_, training_, &out_of_bag_, execution, task);
  return levels;
}

void QuantileForest::calibrate(Span<double> probabilities, Weights weights,
                               const Execution& execution) const {
  std::vector<std::pair<double, double>> levels;  // and their weights
  double total = 0;
  const std::vector<double> all_levels = out_of_bag_levels(execution);
  for (std::size_t row = 0; row < all_levels.size(); ++row) {
    if (std::isnan(all_levels[row]) || !(weights[row] > 0)) continue;
    levels.emplace_back(all_levels[row], weights[row]);
    total += weights[row];
  }
  if (levels.empty()) return;
  std::sort(levels.begin(), levels.end());
  std::size_t place = 0;
  double reached = levels[0].second;
  for (double& probability : probabilities) {
    while (reached < probability * total && place + 1 < levels.size()) {
      reached += levels[++place].second;
    }
    if (probability > 0 && probability < 1) probability = levels[place].first;
  }
}

void QuantileForest::predict(const Table& table, Span<const double> probabilities,
                             double* quantiles, const Execution& execution) const {
  const std::size_t n_trees = leaves_.size();
  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    std::vector<std::uint32_t> leaves((end - first) * n_trees);
    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      for (std::size_t i = 0; i < assigned.rows.size(); ++i) {
        leaves[assigned.rows[i] * n_trees + assigned.tree] = assigned.leaves[i];
      }
    });

    std::vector<double> shares(value_of_rank_.size());  // all zero between rows
    std::vector<Keyed> ranks;
    KeySorter sorter;
    for (std::size_t row = first; row < end; ++row) {
      ranks.clear();
      double total = 0;
      for (std::size_t tree = 0; tree < n_trees; ++tree) {
        const Span<const Member> members = leaves_[tree].of(leaves[(row - first) * n_trees + tree]);
        for (const Member& member : members) {
          if (shares[member.rank] == 0) ranks.push_back(keyed(member.rank, 0));
          shares[member.rank] += member.share;
          total += member.share;
        }
        worker.checkpoint(members.size());
      }
      if (ranks.empty()) throw Damaged();
      const Span<const Keyed> sorted =
          sorter.sort(ranks, {0, static_cast<Rank>(value_of_rank_.size())});

      constexpr double kFloatSlack = 1 - 1e-6;
      std::size_t place = 0;
      double reached = shares[key_of(sorted[0])];
      for (std::size_t k = 0; k < probabilities.size(); ++k) {
        while (reached < probabilities[k] * total * kFloatSlack && place + 1 < sorted.size()) {
          reached += shares[key_of(sorted[++place])];
        }
        quantiles[k * table.n_rows + row] = value_of_rank_[key_of(sorted[place])];
      }
      for (const Keyed item : sorted) shares[key_of(item)] = 0;
    }
  };
  walk_blocks(forest_, table, nullptr, execution, task);
}

}  // namespace coppice::forest
