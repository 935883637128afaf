#include "methods/optimal/search.h"

#include <algorithm>
#include <cmath>
#include <utility>

// The bounds of CutRanges hold only where a leaf may be of any size, since otherwise more rows can
// allow a better tree. So with a limit on size, a cut is first tried without it, which gives the
// bounds, and then with it if it could still win.
namespace coppice::optimal {
namespace {

constexpr std::size_t kRootCutsAtOnce = 16;

Solution join(Cut cut, const Solution& low, const Solution& high, double penalty) {
  Plan plan{cut};
  plan.insert(plan.end(), low.plan.begin(), low.plan.end());
  plan.insert(plan.end(), high.plan.begin(), high.plan.end());
  return {std::move(plan), penalty + low.cost + high.cost, penalty + low.bound + high.bound};
}

}  // namespace

StumpSearch& Search::stumps(const Worker& worker) {
  std::unique_ptr<StumpSearch>& own = stumps_[worker.index()];
  if (!own) own = make_stump_search(problem_, costs_);
  return *own;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than the tree
Solution Search::solve(const NodeRows& rows, Goal goal, Worker& worker, bool is_root) {
  if (goal.depth == 1) {
    const double cost = stumps(worker).best(rows, goal.least_cases).cost;
    return {{std::nullopt}, cost, cost};
  }
  Solution best = solve(rows, {goal.depth - 1, goal.least_cases, HUGE_VAL}, worker, is_root);
  // A tree that is deeper pays for a split at each level.
  const double floor = costs_.penalty * static_cast<double>(goal.depth);
  if (std::min(best.cost, goal.limit) <= floor + costs_.tolerance) {
    best.bound = std::min(best.bound, floor);
    return best;
  }

  CutRanges ranges(problem_, rows, goal.least_cases, goal.least_cases > 1 ? 0 : best.bound);
  const bool is_above_stumps = goal.depth == 2;
  const std::size_t n_at_once = is_above_stumps ? stumps(worker).most_cuts()
                                : is_root       ? kRootCutsAtOnce
                                                : 1;
  double least_bound = best.bound;
  while (!deadline_.has_passed()) {
    worker.check();
    goal.limit = std::min(goal.limit, best.cost);
    std::vector<Trial> trials =
        ranges.take(n_at_once, goal.limit - costs_.penalty - costs_.tolerance, is_above_stumps);
    if (trials.empty()) break;
    for (Solution& found : is_above_stumps ? try_above_stumps(rows, trials, goal, worker)
                                           : try_each(rows, trials, goal, worker, is_root)) {
      least_bound = std::min(least_bound, found.bound);
      if (found.cost < best.cost - costs_.tolerance) best = std::move(found);
    }
    ranges.put_back(trials);
  }
  best.bound = std::min({goal.limit, least_bound, costs_.penalty + ranges.bound()});
  return best;
}

std::vector<Solution> Search::try_above_stumps(const NodeRows& rows, std::vector<Trial>& trials,
                                               Goal goal, Worker& worker) {
  std::vector<Cut> cuts(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) cuts[i] = trials[i].cut;
  std::vector<SideCosts> sides = stumps(worker).below(rows, cuts, 1);
  for (std::size_t i = 0; i < trials.size(); ++i) trials[i].bounds = sides[i];

  const auto is_cheaper = [](SideCosts a, SideCosts b) { return a.low + a.high < b.low + b.high; };
  const auto cheapest = [&] {
    const auto found = std::min_element(sides.begin(), sides.end(), is_cheaper);
    const double cost = costs_.penalty + found->low + found->high;
    return Solution{{cuts[found - sides.begin()], std::nullopt, std::nullopt}, cost, cost};
  };
  if (goal.least_cases > 1) {
    if (cheapest().cost >= goal.limit) return {};
    sides = stumps(worker).below(rows, cuts, goal.least_cases);
  }
  return {cheapest()};
}

std::vector<Solution> Search::try_each(const NodeRows& rows, std::vector<Trial>& trials, Goal goal,
                                       Worker& worker, bool is_root) {
  if (!is_root) return {try_cut(rows, trials[0], goal, worker)};
  std::vector<Solution> found(trials.size());
  run_tasks(worker.nested(stumps_.size()), trials.size(),
            [&](std::size_t i, Worker& own) { found[i] = try_cut(rows, trials[i], goal, own); });
  return found;
}

Solution Search::try_cut(const NodeRows& rows, Trial& trial, Goal goal, Worker& worker) {
  SideCosts& bounds = trial.bounds;
  const auto untried = [&] {
    return Solution{{}, HUGE_VAL, costs_.penalty + bounds.low + bounds.high};
  };
  if (deadline_.has_passed()) return untried();
  const NodeRows low_rows = rows.side(trial.cut, true, problem_.table.n_rows);
  const NodeRows high_rows = rows.side(trial.cut, false, problem_.table.n_rows);
  const auto solve_sides = [&](double least_cases, double limit) {
    const double rest = limit - costs_.penalty;
    Solution low =
        solve(low_rows, {goal.depth - 1, least_cases, rest - bounds.high}, worker, false);
    low.bound = std::max(low.bound, bounds.low);
    Solution high =
        solve(high_rows, {goal.depth - 1, least_cases, rest - low.bound}, worker, false);
    high.bound = std::max(high.bound, bounds.high);
    if (least_cases <= 1) bounds = {low.bound, high.bound};
    return join(trial.cut, low, high, costs_.penalty);
  };
  // The limit is widened, because a cut that is known to lose by more rules out more neighbours.
  Solution found = solve_sides(1, goal.limit + trial.reach);
  if (goal.least_cases <= 1) return found;
  return found.bound < goal.limit ? solve_sides(goal.least_cases, goal.limit) : untried();
}
// NOLINTEND(misc-no-recursion)

}  // namespace coppice::optimal
