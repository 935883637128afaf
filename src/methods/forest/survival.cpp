#include "methods/forest/survival.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ensemble/walk.h"
#include "methods/forest/neighbours.h"

namespace coppice::forest {

using namespace ensemble;

namespace {

// A node's rows are always in the order of their times.
class SurvivalRule final : public Rule {
 public:
  explicit SurvivalRule(const Response& response)
      : status_(response.values.data()),
        n_reached_(response.n_times_reached.data()),
        risk_weights_(response.risk_weights) {}

  // Rows that were censored before the node's first event say nothing.
  bool varies(Rows rows) const override {
    const Row* const event =
        std::find_if(rows.begin(), rows.end(), [&](Row row) { return status_[row] != 0; });
    if (event == rows.end()) return false;
    const int first = n_reached_[*event];
    return n_reached_[rows[rows.size() - 1]] > first ||
           std::any_of(rows.begin(), rows.end(),
                       [&](Row row) { return n_reached_[row] == first && status_[row] == 0; });
  }

  // The log-rank statistic compares one side's events with those expected from the node's hazard.
  // With the Poisson approximation of its variance (LeBlanc and Crowley, 1993), it is the gain in
  // squared error of events over expected events, with the latter as weights.
  void relabel(WeightedRows node, Sample* samples) override {
    double expected = 0;
    for_each_time(node, [&](Rows tied, double hazard) {
      expected += hazard;
      for (const Row row : tied) {
        const double ratio = expected > 0 ? status_[row] / expected : 0;
        *samples++ = {row, 0, node.weights[row] * expected, ratio};
      }
    });
  }

  double add_leaf(WeightedRows node, Bounds /*bounds*/, GrownTree& tree) override {
    const std::size_t start = tree.mixtures.size();
    tree.mixtures.push_back(0);
    double risk = 0;
    double survival = 1;
    const double weight = for_each_time(node, [&](Rows tied, double hazard) {
      if (hazard == 0) return;
      const int time = n_reached_[tied[0]] - 1;
      risk += hazard * risk_weights_[time];
      tree.mixtures.push_back(time + survival * hazard / 2);
      survival *= 1 - hazard;
      ++tree.mixtures[start];
    });
    tree.leaf_values.push_back(risk);
    return weight;
  }

 private:
  // Calls visit(rows, hazard) for the rows that share each time, with the share of those at risk
  // that have their event then. Returns the weight of all the rows.
  template <class Visit>
  double for_each_time(WeightedRows node, Visit visit) {
    const Rows rows = node.rows;
    double* const at_risk = at_risk_.reserve(rows.size());
    double weight = 0;
    for (std::size_t i = rows.size(); i-- > 0;) at_risk[i] = weight += node.weights[rows[i]];
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
      double events = 0;
      for (; end < rows.size() && n_reached_[rows[end]] == n_reached_[rows[first]]; ++end) {
        events += node.weights[rows[end]] * status_[rows[end]];
      }
      visit(rows.slice(first, end - first), std::min(events / at_risk[first], 1.0));
    }
    return weight;
  }

  const double* status_;
  const int* n_reached_;
  Span<const double> risk_weights_;
  Scratch<double> at_risk_;
};

// Finds the events of any leaf.
class LeafEvents {
 public:
  LeafEvents(const CurveRows& rows, const Execution& execution)
      : rows_(rows), starts_(rows.forest.trees.size()) {
    run_tasks(execution, starts_.size(), [&](std::size_t tree, Worker& /*worker*/) {
      const PackedTree& packed = rows.forest.trees[tree];
      std::size_t start = 0;
      for (std::size_t leaf = 0; leaf < packed.n_leaves(); ++leaf) {
        starts_[tree].push_back(start);
        if (start >= packed.mixtures.size()) throw Damaged();
        start += 1 + index_below(packed.mixtures[start], packed.mixtures.size() - start);
      }
    });
  }

  // Calls visit(place of the time, share) for each.
  template <class Visit>
  void for_each(std::size_t tree, std::uint32_t leaf, Visit visit) const {
    const double* const list = &rows_.forest.trees[tree].mixtures[starts_[tree][leaf]];
    for (const double event : Span<const double>(list + 1, static_cast<std::size_t>(list[0]))) {
      const std::size_t time = index_below(event, rows_.n_event_times);
      visit(time, 2 * (event - static_cast<double>(time)));
    }
  }

 private:
  const CurveRows& rows_;
  std::vector<std::vector<std::uint32_t>> starts_;
};

}  // namespace

std::unique_ptr<Rule> make_survival_rule(const Response& response) {
  return std::make_unique<SurvivalRule>(response);
}

void predict_survival(const CurveRows& rows, Span<const int> n_times_reached, double* survival,
                      const Execution& execution) {
  const LeafEvents events(rows, execution);
  // Each event time counts from the first column that has reached it. A last one takes the rest.
  const std::size_t width = n_times_reached.size() + 1;
  std::vector<std::uint32_t> first_column(rows.n_event_times);
  for (std::size_t time = 0; time < first_column.size(); ++time) {
    first_column[time] =
        std::upper_bound(n_times_reached.begin(), n_times_reached.end(), static_cast<int>(time)) -
        n_times_reached.begin();
  }
  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    std::vector<double> falls((end - first) * width), n_trees(end - first);
    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      for (std::size_t i = 0; i < assigned.rows.size(); ++i) {
        double* const own = &falls[assigned.rows[i] * width];
        ++n_trees[assigned.rows[i]];
        events.for_each(assigned.tree, assigned.leaves[i],
                        [&](std::size_t time, double share) { own[first_column[time]] += share; });
      }
    });
    for (std::size_t row = 0; row < end - first; ++row) {
      double fallen = 0;
      for (std::size_t k = 0; k + 1 < width; ++k) {
        fallen += falls[row * width + k];
        survival[k * rows.table.n_rows + first + row] = 1 - std::min(fallen / n_trees[row], 1.0);
      }
    }
  };
  walk_blocks(rows.forest, rows.table, rows.out_of_bag, width, execution, task);
}

void find_crossings(const CurveRows& rows, Span<const double> levels, double* places,
                    const Execution& execution) {
  const LeafEvents events(rows, execution);
  const std::size_t n_rows = rows.table.n_rows;
  std::fill_n(places, n_rows * levels.size(), NAN);
  PerWorker<RankShares> all_shares(execution);
  const auto visit = [&](std::size_t row, Span<const TreeLeaf> leaves, Worker& worker) {
    RankShares& shares = all_shares.of(worker, rows.n_event_times);
    for (const TreeLeaf reached : leaves) {
      events.for_each(reached.tree, reached.leaf,
                      [&](std::size_t time, double share) { shares.add(time, share); });
    }
    double fallen = 0;
    shares.drain([&](std::uint32_t time, double share) {
      fallen += share;
      for (std::size_t k = 0; k < levels.size(); ++k) {
        double& place = places[k * n_rows + row];
        if (std::isnan(place) && 1 - fallen / leaves.size() <= levels[k]) place = time + 1.0;
      }
    });
  };
  for_each_row(rows.forest, rows.table, rows.out_of_bag, execution, visit);
}

}  // namespace coppice::forest
