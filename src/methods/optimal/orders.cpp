#include "methods/optimal/orders.h"

#include <algorithm>

#include "split/principal_scores.h"

namespace coppice::optimal {
namespace {

// The items of a sorted column, in a piece for each key.
std::vector<Span<const Keyed>> runs_of(Span<const Keyed> items) {
  std::vector<Span<const Keyed>> runs;
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    while (end < items.size() && key_of(items[end]) == key_of(items[first])) ++end;
    runs.push_back(items.slice(first, end - first));
  }
  return runs;
}

void append(std::vector<Keyed>& all, Span<const Keyed> items, std::uint32_t key) {
  for (const Keyed item : items) all.push_back(keyed(key, position_of(item)));
}

void append_number(std::vector<Keyed>& all, const SortedColumn& column) {
  all.insert(all.end(), column.items.begin(), column.items.end());
  if (column.n_missing == 0) return;
  all.insert(all.end(), column.observed().begin(), column.observed().end());
  append(all, column.missing(), UINT32_MAX);
}

// The last level is always on the high side, since a division and its mirror image are the same.
void append_subsets(std::vector<Keyed>& all, const std::vector<Span<const Keyed>>& levels) {
  for (std::uint32_t subset = 1; subset < 1U << (levels.size() - 1); ++subset) {
    for (const std::uint32_t side : {0U, 1U}) {
      for (std::size_t i = 0; i < levels.size(); ++i) {
        if ((subset >> i & 1U) != side) append(all, levels[i], side);
      }
    }
  }
}

void append_by_response(std::vector<Keyed>& all, const std::vector<Span<const Keyed>>& levels,
                        const Problem& problem) {
  const std::size_t width = std::max<std::size_t>(problem.n_classes, 1);
  std::vector<double> sums(levels.size() * width);
  std::vector<double> weights(levels.size());
  std::vector<double> totals(width);
  double weight = 0;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    for (const Keyed item : levels[i]) {
      const Sample& sample = problem.samples[position_of(item)];
      const double amount = sample.weight * (problem.n_classes > 0 ? 1 : sample.value);
      sums[i * width + sample.label] += amount;
      totals[sample.label] += amount;
      weights[i] += sample.weight;
      weight += sample.weight;
    }
  }
  std::vector<double> scores(levels.size());
  PrincipalScores().score(sums.data(), width, weights, totals, weight, scores);
  ScoreOrderer orderer;
  std::uint32_t key = 0;
  for (const std::uint32_t i : orderer.order(scores)) append(all, levels[i], key++);
}

}  // namespace

NodeRows NodeRows::side(Cut cut, bool is_low, std::size_t n_table_rows) const {
  const Span<const Keyed> all = in_order(cut.order);
  const Span<const Keyed> own = is_low ? all.first(cut.n_low) : all.from(cut.n_low);
  std::vector<std::uint8_t> is_own(n_table_rows);
  for (const Keyed item : own) is_own[position_of(item)] = 1;
  // Every item is written, and kept only if it is wanted. That needs room for one more.
  std::vector<Keyed> kept(own.size() * n_orders() + 1);
  Keyed* next = kept.data();
  for (const Keyed item : items_) {
    *next = item;
    next += is_own[position_of(item)];
  }
  kept.pop_back();
  return {std::move(kept), own.size()};
}

Orders list_orders(const Problem& problem, const Execution& execution) {
  const std::size_t n_rows = problem.table.n_rows;
  const std::vector<SortedColumn> columns = sort_table(problem.table, Weights(), execution);
  std::vector<Keyed> all;
  std::vector<Variable> variables;
  std::vector<Variable> ordered_factors;
  for (Variable j = 0; j < columns.size(); ++j) {
    const std::vector<Keyed>& items = columns[j].items;
    if (key_of(items.front()) == key_of(items.back())) continue;
    if (!problem.table.columns[j].is_nominal()) {
      append_number(all, columns[j]);
    } else if (const auto levels = runs_of(items); levels.size() <= kMostLevelsToEnumerate) {
      append_subsets(all, levels);
    } else {
      append_by_response(all, levels, problem);
      ordered_factors.push_back(j);
    }
    variables.resize(all.size() / n_rows, j);
  }
  return {{std::move(all), n_rows}, std::move(variables), std::move(ordered_factors)};
}

}  // namespace coppice::optimal
