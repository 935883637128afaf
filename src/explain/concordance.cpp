#include "explain/concordance.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace coppice {
namespace {

// A Fenwick tree: it adds a weight at a rank, and sums the weights below a rank, in time log n.
class RankSums {
 public:
  explicit RankSums(std::size_t n_ranks) : sums_(n_ranks + 1) {}

  void add(std::size_t rank, double weight) {
    for (std::size_t i = rank + 1; i < sums_.size(); i += i & (0 - i)) sums_[i] += weight;
  }
  double below(std::size_t rank) const {
    double sum = 0;
    for (std::size_t i = rank; i > 0; i &= i - 1) sum += sums_[i];
    return sum;
  }

 private:
  std::vector<double> sums_;
};

std::vector<std::size_t> descending_order(Span<const double> values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return values[a] > values[b]; });
  return order;
}

// Equal values share a rank: the number of values that are lower.
std::vector<std::size_t> ranks_of(Span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::size_t> ranks;
  ranks.reserve(values.size());
  for (const double value : values) {
    ranks.push_back(std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
  }
  return ranks;
}

}  // namespace

// Time runs backwards here, so that a row joins those at risk at its time and leaves at its start.
SurvivalPairs count_survival_pairs(const SurvivalRows& rows) {
  const std::size_t n_rows = rows.time.size();
  const std::vector<std::size_t> ranks = ranks_of(rows.risk);
  const std::vector<std::size_t> by_time = descending_order(rows.time);
  const std::vector<std::size_t> by_start = descending_order(rows.start);
  SurvivalPairs pairs{std::vector<double>(n_rows), std::vector<double>(n_rows)};
  RankSums at_risk(n_rows);
  RankSums events(n_rows);
  const auto below = [&](const RankSums& sums, std::size_t row) {
    return (sums.below(ranks[row]) + sums.below(ranks[row] + 1)) / 2;
  };
  // A row outlasts the events that come between its joining and its leaving.
  const auto join_or_leave = [&](std::size_t row, double sign) {
    at_risk.add(ranks[row], sign * rows.weights[row]);
    pairs.all[row] -= sign * events.below(n_rows);
    pairs.concordant[row] -= sign * (events.below(n_rows) - below(events, row));
  };
  std::size_t n_left = 0;
  for (std::size_t first = 0, end = 0; first < n_rows; first = end) {
    const double now = rows.time[by_time[first]];
    while (end < n_rows && rows.time[by_time[end]] == now) ++end;
    const Span<const std::size_t> tied(&by_time[first], end - first);
    for (; n_left < n_rows && rows.start[by_start[n_left]] >= now; ++n_left) {
      join_or_leave(by_start[n_left], -1);
    }
    for (const std::size_t row : tied) {
      if (rows.status[row] == 0) join_or_leave(row, 1);
    }
    for (const std::size_t row : tied) {
      if (rows.status[row] == 0) continue;
      pairs.all[row] += at_risk.below(n_rows);
      pairs.concordant[row] += below(at_risk, row);
      events.add(ranks[row], rows.weights[row]);
    }
    for (const std::size_t row : tied) {
      if (rows.status[row] != 0) join_or_leave(row, 1);
    }
  }
  for (; n_left < n_rows; ++n_left) join_or_leave(by_start[n_left], -1);
  return pairs;
}

}  // namespace coppice
