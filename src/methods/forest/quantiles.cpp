#include "methods/forest/quantiles.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "ensemble/predict.h"
#include "ensemble/walk.h"
#include "support/sort.h"

namespace coppice::forest {

using namespace ensemble;

namespace {

// The share at each end of a distribution that a straight line replaces.
constexpr double kTail = 0.05;
// The least slope of that line, as a share of the mean distance between the ends. Without it, a row
// whose neighbours all agree could never be given any room.
constexpr double kLeastSlopeShare = 0.25;
// Shares are floats, so a level that falls short of a sum of them by this much has reached it.
constexpr double kFloatSlack = 1e-6;

// One row's distribution of responses.
struct Distribution {
  std::vector<double> values;  // ascending
  std::vector<double> ends;    // the sum of the shares up to each value, and with it

  double quantile(double level) const {
    const double wanted = level * ends.back() * (1 - kFloatSlack);
    return values[std::lower_bound(ends.begin(), ends.end() - 1, wanted) - ends.begin()];
  }
  double share_below(double value) const {
    return share_before(std::lower_bound(values.begin(), values.end(), value));
  }
  double share_up_to(double value) const {
    return share_before(std::upper_bound(values.begin(), values.end(), value));
  }
  double share_before(std::vector<double>::const_iterator place) const {
    return place == values.begin() ? 0 : ends[place - values.begin() - 1] / ends.back();
  }
};

// The quantiles at which a distribution's straight tails start.
struct Tails {
  double low = 0, high = 0;

  static Tails of(const Distribution& distribution) {
    return {distribution.quantile(kTail), distribution.quantile(1 - kTail)};
  }
  double slope(double least_slope) const { return high - low + least_slope; }
};

double quantile_with_tails(const Distribution& distribution, double level, double least_slope) {
  const double inner_level = std::clamp(level, kTail, 1 - kTail);
  const double inner = distribution.quantile(inner_level);
  if (std::abs(level - inner_level) < kFloatSlack) return inner;
  return inner + (level - inner_level) * Tails::of(distribution).slope(least_slope);
}

// Where a training response lies in its out-of-bag distribution. If other responses are tied with
// it, its weight is spread evenly over the levels from `first` to `last`.
struct Placement {
  double weight = 0;
  double first = 0, last = 0;
  double excess = 0;  // how far it lies out in a tail; negative in the lower one
  Tails tails;

  double weight_up_to(double level) const {
    if (level >= last) return weight;
    return level <= first ? 0 : weight * (level - first) / (last - first);
  }
};

// The least level up to which the placements have this much weight, by bisection.
double level_reaching(const std::vector<Placement>& placements, double weight) {
  constexpr double kPrecision = 1e-9;
  double low = 0;
  double high = 1;
  for (const Placement& placement : placements) {
    low = std::min(low, placement.first);
    high = std::max(high, placement.last);
  }
  while (high - low > kPrecision * std::max({1.0, -low, high})) {
    const double middle = (low + high) / 2;
    double reached = 0;
    for (const Placement& placement : placements) reached += placement.weight_up_to(middle);
    (reached >= weight ? high : low) = middle;
  }
  return high;
}

}  // namespace

QuantileForest::QuantileForest(const Ensemble& forest, const Table& training,
                               const Response& response, const SamplingPlan& plan,
                               Span<const TreeSeed> seeds, const Execution& execution)
    : forest_(forest),
      training_(training),
      response_(response),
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
          // No share may vanish, because a total of zero marks a rank that has not been met.
          const auto share = static_cast<float>(weight_of(row) / totals[leaf_of[row]]);
          return Member{rank_of_row_[row], std::max(FLT_MIN, share)};
        });
  });
}

template <class Visit>
void QuantileForest::for_each_distribution(const Table& table, bool is_out_of_bag,
                                           const Execution& execution, Visit visit) const {
  constexpr std::uint32_t kNoLeaf = UINT32_MAX;
  const std::size_t n_trees = leaves_.size();
  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    std::vector<std::uint32_t> leaves((end - first) * n_trees, kNoLeaf);
    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      for (std::size_t i = 0; i < assigned.rows.size(); ++i) {
        leaves[assigned.rows[i] * n_trees + assigned.tree] = assigned.leaves[i];
      }
    });

    std::vector<double> shares(value_of_rank_.size());  // all zero between rows
    std::vector<Keyed> ranks(value_of_rank_.size() + 1);
    std::vector<Span<const Member>> reached;
    KeySorter sorter;
    Distribution distribution;
    for (std::size_t row = first; row < end; ++row) {
      // Each tree's members lie far from the last one's, so all are fetched before any is read.
      reached.clear();
      for (std::size_t tree = 0; tree < n_trees; ++tree) {
        const std::uint32_t leaf = leaves[(row - first) * n_trees + tree];
        if (leaf == kNoLeaf) continue;
        reached.push_back(leaves_[tree].of(leaf));
        __builtin_prefetch(reached.back().data());
      }
      if (reached.empty()) continue;
      std::size_t n_ranks = 0;
      for (const Span<const Member> members : reached) {
        if (members.empty()) throw Damaged();
        for (const Member& member : members) {
          ranks[n_ranks] = keyed(member.rank, 0);
          n_ranks += shares[member.rank] == 0;
          shares[member.rank] += member.share;
        }
        worker.checkpoint(members.size());
      }
      const Span<const Keyed> sorted =
          sorter.sort({ranks.data(), n_ranks}, {0, static_cast<Rank>(value_of_rank_.size())});
      distribution.values.resize(n_ranks);
      distribution.ends.resize(n_ranks);
      double total = 0;
      for (std::size_t i = 0; i < n_ranks; ++i) {
        total += std::exchange(shares[key_of(sorted[i])], 0);
        distribution.values[i] = value_of_rank_[key_of(sorted[i])];
        distribution.ends[i] = total;
      }
      visit(row, distribution);
    }
  };
  walk_blocks(forest_, table, is_out_of_bag ? &out_of_bag_ : nullptr, execution, task);
}

QuantileLevels QuantileForest::calibrate(Span<const double> probabilities,
                                         const Execution& execution) const {
  std::vector<Placement> placements(training_.n_rows);
  for_each_distribution(training_, true, execution, [&](std::size_t row, const Distribution& own) {
    const double value = response_.values[row];
    const Tails tails = Tails::of(own);
    if (response_.total_weight(row) == 0) return;
    placements[row] = {response_.total_weight(row),
                       std::clamp(own.share_below(value), kTail, 1 - kTail),
                       std::clamp(own.share_up_to(value), kTail, 1 - kTail),
                       value - std::clamp(value, tails.low, tails.high), tails};
  });

  double weight = 0;
  for (const Placement& placement : placements) weight += placement.weight;
  if (weight == 0) return {{probabilities.begin(), probabilities.end()}, {}};
  double least_slope = 0;
  double inverse_size = 0;  // of Kish's effective number of rows
  for (std::size_t row = 0; row < placements.size(); ++row) {
    const Placement& placement = placements[row];
    const double share = placement.weight / weight;
    least_slope +=
        kLeastSlopeShare * share * (placement.tails.slope(0) + std::abs(placement.excess));
    inverse_size += share * response_.weights[row] / weight;
  }
  for (Placement& placement : placements) {
    if (placement.excess == 0) continue;
    placement.first = placement.last = (placement.excess < 0 ? kTail : 1 - kTail) +
                                       placement.excess / placement.tails.slope(least_slope);
  }

  // A new response falls below the i-th of n with the probability i / (n + 1), so the level wanted
  // is that of the row whose place is nearest to (n + 1) times the probability.
  QuantileLevels result{{}, least_slope};
  for (const double probability : probabilities) {
    const double share = probability + (probability - 0.5) * inverse_size;
    result.levels.push_back(level_reaching(placements, share * weight));
  }
  return result;
}

void QuantileForest::predict(const Table& table, bool is_out_of_bag, const QuantileLevels& levels,
                             double* quantiles, const Execution& execution) const {
  std::fill_n(quantiles, table.n_rows * levels.levels.size(), NAN);
  for_each_distribution(
      table, is_out_of_bag, execution, [&](std::size_t row, const Distribution& own) {
        for (std::size_t k = 0; k < levels.levels.size(); ++k) {
          const double level = levels.levels[k];
          quantiles[k * table.n_rows + row] =
              levels.least_slope ? quantile_with_tails(own, level, *levels.least_slope)
                                 : own.quantile(level);
        }
      });
}

}  // namespace coppice::forest
