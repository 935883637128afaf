#include "methods/optimal/fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "tree/binary_split.h"
#include "tree/summaries.h"

namespace coppice::optimal {
namespace {

// Numbers are moved and scaled to lie around 0, so that sums of their squares lose nothing.
std::vector<Sample> standardised(const Problem& problem, double mean) {
  std::vector<Sample> samples(problem.samples.begin(), problem.samples.end());
  if (problem.n_classes > 0) return samples;
  double farthest = 0;
  for (const Sample& sample : samples) farthest = std::max(farthest, std::abs(sample.value - mean));
  for (Sample& sample : samples) sample.value = farthest > 0 ? (sample.value - mean) / farthest : 0;
  return samples;
}

// The split that makes a cut. A row that it cannot place goes where the node's missing values went,
// or if there were none, to the heavier side.
struct Placed {
  Node node;
  bool has_missing = false;
};
Placed place_cut(const Problem& problem, Variable variable, Span<const Keyed> items,
                 std::size_t n_low) {
  const Column& x = problem.table.columns[variable];
  Placed placed;
  Split split{variable, {}, std::vector<Branch>(x.is_nominal() ? x.n_levels() : 0, kNoBranch)};
  std::array<double, 2> known{};
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Row row = position_of(items[i]);
    const Branch side = i < n_low ? 0 : 1;
    if (std::isnan(x[row])) {
      placed.node.default_branch = side;
      placed.has_missing = true;
      continue;
    }
    known[side] += problem.samples[row].weight;
    if (x.is_nominal()) split.branches[static_cast<std::size_t>(x[row]) - 1] = side;
  }
  if (!placed.has_missing) placed.node.default_branch = heavier_branch(known);

  if (known[0] == 0 || known[1] == 0) {
    // The cut parts the missing values from all the others.
    placed.node.default_branch = 1;
    std::fill(split.branches.begin(), split.branches.end(), 0);
    if (!x.is_nominal()) split = presence_split(variable);
  } else if (!x.is_nominal()) {
    split =
        midpoint_split(variable, x[position_of(items[n_low - 1])], x[position_of(items[n_low])]);
  }
  placed.node.splits.push_back(with_levels_for_codes(std::move(split), x));
  return placed;
}

// Turns a plan into a tree.
void follow(const Plan& plan, const Problem& problem, const Orders& orders, StumpSearch& stumps,
            double least_cases, Fit& fit) {
  std::vector<std::pair<NodeId, NodeRows>> waiting{{0, orders.root}};
  for (const std::optional<Cut>& planned : plan) {
    const auto [id, rows] = std::move(waiting.back());
    waiting.pop_back();
    const std::optional<Cut> cut = planned ? planned : stumps.best(rows, least_cases).cut;
    if (!cut) continue;
    const Span<const Keyed> items = rows.in_order(cut->order);
    const Placed placed = place_cut(problem, orders.variables[cut->order], items, cut->n_low);
    fit.tree[id] = placed.node;
    const NodeId first = fit.tree.add_children(id, 2);
    fit.takes_missing.resize(fit.tree.size());
    fit.takes_missing[first + placed.node.default_branch] = placed.has_missing;
    if (!planned) continue;
    const Branch low = placed.node.branch_for(problem.table, position_of(items[0]));
    waiting.emplace_back(first + 1 - low, rows.side(*cut, false, problem.table.n_rows));
    waiting.emplace_back(first + low, rows.side(*cut, true, problem.table.n_rows));
  }
}

}  // namespace

Fit fit(const Problem& problem, const Control& control, Worker& worker) {
  std::vector<double> class_weights(problem.n_classes);
  const std::vector<Sample> samples =
      standardised(problem, summarise(problem.samples, class_weights).value);
  const Problem scaled{problem.table, samples, problem.n_classes, problem.cases};
  const double root_loss = summarise(samples, class_weights).risk;
  const Orders orders = list_orders(scaled, worker.nested(control.threads));
  const double least_cases = std::ceil(control.min_bucket);
  Fit fit;
  if (!(root_loss > 0) || control.max_depth == 0 || orders.variables.empty() ||
      2 * least_cases > static_cast<double>(problem.cases.counts.total(samples))) {
    return fit;
  }

  const Costs costs{control.cp * root_loss, kTieShare * root_loss};
  Search search(scaled, costs, control.deadline, control.threads);
  // The limit is a little above the known tree's cost, so that its equal is found too.
  const double limit = (control.known_cost + 10 * kTieShare) * root_loss;
  const Solution best =
      search.solve(orders.root, {control.max_depth, least_cases, limit}, worker, true);
  follow(best.plan, scaled, orders, search.stumps(worker), least_cases, fit);
  fit.cost = std::max(best.cost / root_loss, 0.0);
  fit.bound = std::max(best.bound / root_loss, 0.0);
  fit.ordered_factors = orders.ordered_factors;
  return fit;
}

}  // namespace coppice::optimal
