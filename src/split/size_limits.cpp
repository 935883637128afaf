#include "split/size_limits.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace coppice {

bool SizeLimits::open_counted(Samples samples, Counts counts) {
  if (min_size_ <= 1) return false;
  samples_ = samples;
  counts_ = counts;
  double least = HUGE_VAL;
  double most = 1;
  for (const Sample& sample : samples) {
    least = std::min(least, counts[sample.row]);
    most = std::max(most, counts[sample.row]);
  }
  const auto samples_needed = [&](double count) {
    return static_cast<std::size_t>(std::ceil(static_cast<double>(min_size_) / count));
  };
  most_needed_ = samples_needed(std::max(least, 1.0));
  if (most_needed_ > samples_needed(most)) return true;
  min_size_ = most_needed_;
  return false;
}

void SizeLimits::measure_ends(const RankedColumn& column) {
  Keyed* const items = items_.reserve(samples_.size());
  std::size_t n_observed = 0;
  double missing_rows = 0;
  column.read([&](const auto* ranks) {
    for_each_value(samples_, ranks, [&](const Sample& sample, Rank rank) {
      if (rank == kMissingRank) {
        missing_rows += counts_[sample.row];
      } else {
        items[n_observed++] = keyed(rank, sample.row);
      }
    });
  });

  // The order among equal values does not matter, because no cut falls between them.
  const Span<Keyed> end(items, std::min(most_needed_, n_observed));
  const std::size_t n_missing = samples_.size() - n_observed;
  const auto min_rows = static_cast<double>(min_size_);
  std::partial_sort(end.begin(), end.end(), items + n_observed);
  without_missing_.low = fewest_to_reach(end, min_rows);
  with_missing_.low = n_missing + fewest_to_reach(end, min_rows - missing_rows);
  std::partial_sort(end.begin(), end.end(), items + n_observed, std::greater<>());
  without_missing_.high = fewest_to_reach(end, min_rows);
  with_missing_.high = n_missing + fewest_to_reach(end, min_rows - missing_rows);
}

// How many of the first items stand for `n_rows`, or more than the node has if all are too few.
std::size_t SizeLimits::fewest_to_reach(Span<const Keyed> items, double n_rows) const {
  std::size_t n_taken = 0;
  while (n_rows > 0 && n_taken < items.size()) n_rows -= counts_[position_of(items[n_taken++])];
  return n_rows > 0 ? samples_.size() + 1 : n_taken;
}

const std::size_t* SizeLimits::count_levels(const RankedColumn& column) {
  std::size_t* const rows = level_rows_.reserve(column.n_ranks + std::size_t{1});
  column.read([&](const auto* codes) {
    for (const Sample& sample : samples_) rows[codes[sample.row]] = 0;
    for (const Sample& sample : samples_) {
      rows[codes[sample.row]] += static_cast<std::size_t>(counts_[sample.row]);
    }
  });
  return rows;
}

}  // namespace coppice
