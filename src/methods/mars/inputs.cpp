#include "methods/mars/inputs.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/order.h"

namespace coppice::mars {
namespace {

// These two give a position in `observed`.
std::size_t find_median(Span<const Keyed> observed, Weights weights) {
  double total = 0;
  for (const Keyed item : observed) total += weights[position_of(item)];
  std::size_t i = 0;
  for (double below = 0; i + 1 < observed.size(); ++i) {
    below += weights[position_of(observed[i])];
    if (below >= total / 2) break;
  }
  return i;
}

std::size_t find_mode(Span<const Keyed> observed, Weights weights) {
  std::size_t mode = 0;
  double heaviest = 0;
  double run = 0;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (i > 0 && key_of(observed[i]) != key_of(observed[i - 1])) run = 0;
    run += weights[position_of(observed[i])];
    if (run > heaviest) {
      heaviest = run;
      mode = i;
    }
  }
  return mode;
}

// The missing rows go in beside the observed row at `typical`, whose value they take.
Axis value_axis(Variable variable, const Column& x, const SortedColumn& sorted,
                std::size_t typical) {
  Axis axis{variable, x.is_nominal() ? Shape::level : Shape::linear, {}, {}, 1};
  axis.rows.reserve(sorted.items.size());
  axis.values.reserve(sorted.items.size());
  for (std::size_t i = sorted.observed().size(); i-- > 0;) {
    axis.rows.push_back(position_of(sorted.observed()[i]));
    axis.values.push_back(x[axis.rows.back()]);
    if (i != typical) continue;
    for (const Keyed item : sorted.missing()) axis.rows.push_back(position_of(item));
    axis.values.resize(axis.rows.size(), x[position_of(sorted.observed()[i])]);
  }
  if (!x.is_nominal()) {
    const double range = axis.values.front() - axis.values.back();
    axis.scale = std::ldexp(1.0, -std::clamp(std::ilogb(range), -1000, 1000));
  }
  return axis;
}

Axis missing_axis(Variable variable, const SortedColumn& sorted) {
  Axis axis{variable, Shape::missing, {}, std::vector<double>(sorted.n_missing), 1};
  for (const Keyed item : sorted.missing()) axis.rows.push_back(position_of(item));
  return axis;
}

std::size_t count_columns(const Axis& axis) {
  if (axis.shape != Shape::level) return 1;
  std::size_t n_changes = 0;
  for (std::size_t i = 1; i < axis.values.size(); ++i) {
    n_changes += axis.values[i] != axis.values[i - 1];
  }
  return n_changes;
}

}  // namespace

Inputs prepare_inputs(const Table& table, Weights weights, const Execution& execution) {
  std::vector<SortedColumn> all_sorted = sort_table(table, weights, execution);
  const std::vector<double> zeros(all_sorted.size());
  Inputs inputs{std::vector<Axis>(2 * zeros.size()), zeros, zeros, zeros, 0};
  const auto work = static_cast<double>(table.n_rows * zeros.size());
  run_tasks(execution.sized_for(work), zeros.size(), [&](std::size_t j, Worker&) {
    const SortedColumn sorted = std::move(all_sorted[j]);
    const Span<const Keyed> observed = sorted.observed();
    if (observed.empty()) return;
    const Column& x = table.columns[j];
    const std::size_t typical = (x.is_nominal() ? find_mode : find_median)(observed, weights);
    inputs.fills[j] = x[position_of(observed[typical])];
    inputs.lows[j] = x[position_of(observed[0])];
    inputs.highs[j] = x[position_of(observed[observed.size() - 1])];
    if (inputs.lows[j] < inputs.highs[j]) inputs.axes[2 * j] = value_axis(j, x, sorted, typical);
    inputs.axes[2 * j + 1] = missing_axis(j, sorted);
  });
  std::vector<Axis>& axes = inputs.axes;
  const auto is_empty = [](const Axis& axis) { return axis.rows.empty(); };
  axes.erase(std::remove_if(axes.begin(), axes.end(), is_empty), axes.end());
  for (const Axis& axis : axes) inputs.n_columns += count_columns(axis);
  return inputs;
}

}  // namespace coppice::mars
