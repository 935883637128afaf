#include "methods/boost/cuts.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "split/splitter.h"
#include "support/random.h"
#include "support/sort.h"
#include "support/vector_math.h"

namespace coppice::boost {
namespace {

// About a hundred rows for each bin.
constexpr std::size_t kSampleSize = 25000;

struct CountedValue {
  double value, count;
};
using CountedValues = std::vector<CountedValue>;

// The high bits of a number, as a key in the same order.
std::uint32_t rough_key(double value) {
  const auto high = static_cast<std::uint32_t>(bit_cast<std::uint64_t>(value + 0.0) >> 32);
  return value < 0 ? ~high : high | 1U << 31;
}

// Sorts the values, and merges those that are equal.
CountedValues distinct(const CountedValues& values) {
  std::vector<Keyed> items(values.size());
  KeyRange range{UINT32_MAX, 0};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint32_t key = rough_key(values[i].value);
    items[i] = keyed(key, i);
    range = {std::min(range.least, key), std::max(range.greatest, key)};
  }
  KeySorter sorter;
  const Span<Keyed> sorted = sorter.sort(items, range);
  const auto is_less = [&](Keyed a, Keyed b) {
    return values[position_of(a)].value < values[position_of(b)].value;
  };
  for (Keyed *first = sorted.begin(), *end = first; first != sorted.end(); first = end) {
    while (end != sorted.end() && key_of(*end) == key_of(*first)) ++end;
    if (!std::is_sorted(first, end, is_less)) std::sort(first, end, is_less);
  }
  CountedValues merged;
  merged.reserve(values.size());
  for (const Keyed item : sorted) {
    const CountedValue& next = values[position_of(item)];
    if (!merged.empty() && merged.back().value == next.value) {
      merged.back().count += next.count;
    } else {
      merged.push_back(next);
    }
  }
  return merged;
}

// A column's distinct values, unless it has more than `most`. It reads every row, because a sample
// would miss the rare values.
std::optional<CountedValues> few_values(const Column x, std::size_t n_rows, Counts counts,
                                        std::size_t most) {
  constexpr int kSlotBits = 12;
  constexpr std::uint64_t kEmpty = ~std::uint64_t{0};
  std::vector<std::uint64_t> slots(std::size_t{1} << kSlotBits, kEmpty);
  CountedValues values;
  for (std::size_t row = 0; row < n_rows; ++row) {
    const double value = x[row];
    if (std::isnan(value) || counts[row] == 0) continue;
    const auto bits = bit_cast<std::uint64_t>(value + 0.0);
    std::size_t slot = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> (64 - kSlotBits);
    while (slots[slot] != bits && slots[slot] != kEmpty) slot = (slot + 1) % slots.size();
    if (slots[slot] == bits) continue;
    if (values.size() == most) return std::nullopt;
    slots[slot] = bits;
    values.push_back({value, 1});
  }
  return values;
}

// A value with more than a bin's share of the rows gets a bin to itself, and the other values share
// the other bins evenly.
std::vector<double> even_cuts(const CountedValues& values, std::size_t n_bins) {
  std::vector<double> cuts{-HUGE_VAL};
  double total = 0;
  for (const CountedValue& value : values) total += value.count;
  const auto is_common = [&](std::size_t i) { return values[i].count * n_bins >= total; };
  double n_rows_left = total;
  double n_bins_left = n_bins;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_common(i)) continue;
    n_rows_left -= values[i].count;
    --n_bins_left;
  }
  double in_bin = 0;
  for (std::size_t i = 0; i + 1 < values.size() && cuts.size() < n_bins; ++i) {
    if (!is_common(i)) in_bin += values[i].count;
    const bool rest_fit = values.size() - i - 1 <= n_bins - cuts.size();
    if (rest_fit || is_common(i) || is_common(i + 1) || in_bin * n_bins_left >= n_rows_left) {
      cuts.push_back(cut_between(values[i].value, values[i + 1].value));
      n_rows_left -= in_bin;
      n_bins_left -= in_bin > 0;
      in_bin = 0;
    }
  }
  return cuts;
}

}  // namespace

CutFinder::CutFinder(std::size_t n_rows, Counts counts, std::size_t n_bins)
    : n_rows_(n_rows), counts_(counts), n_bins_(n_bins) {
  for (std::size_t row = 0; row < n_rows; ++row) n_cases_ += counts[row];
  if (n_cases_ <= kSampleSize || n_rows <= kSampleSize) return;
  // One row from each of many equal stretches. Its place there varies, lest the table be periodic.
  constexpr std::uint32_t kPlaces = 1U << 20;
  Random random(0, 0);
  Row row = 0;
  double end_of_row = counts[0];
  for (std::size_t i = 0; i < kSampleSize; ++i) {
    const double place = (i + random.below(kPlaces) / double{kPlaces}) * n_cases_ / kSampleSize;
    while (end_of_row <= place && row + 1 < n_rows) end_of_row += counts[++row];
    sample_.push_back(row);
  }
}

std::vector<double> CutFinder::cuts_of(const Column& x) const {
  if (const auto few = few_values(x, n_rows_, counts_, n_bins_)) {
    return even_cuts(distinct(*few), n_bins_);
  }
  CountedValues values;
  values.reserve(sample_.empty() ? n_rows_ : sample_.size());
  const auto add = [&](std::size_t row, double count) {
    if (!std::isnan(x[row]) && count > 0) values.push_back({x[row], count});
  };
  for (const Row row : sample_) add(row, 1);
  // The sample is too small for a column that is nearly all missing.
  if (values.size() < kSampleSize / 10) {
    values.clear();
    for (std::size_t row = 0; row < n_rows_; ++row) add(row, counts_[row]);
  }
  return even_cuts(distinct(values), n_bins_);
}

std::vector<double> CutFinder::cuts_of(const SparseColumn& x) const {
  CountedValues values;
  double n_zeros = n_cases_;
  for (std::size_t i = 0; i < x.rows.size(); ++i) {
    const double count = counts_[x.rows[i]];
    n_zeros -= count;
    if (!std::isnan(x.values[i]) && count > 0) values.push_back({x.values[i], count});
  }
  if (n_zeros > 0) values.push_back({0, n_zeros});
  return even_cuts(distinct(values), n_bins_);
}

std::vector<std::uint32_t> levels_with_bins(const Column& x, std::size_t n_rows, Counts counts) {
  std::vector<double> sizes(x.n_levels() + 1);
  for (std::size_t row = 0; row < n_rows; ++row) {
    const double level = x[row];
    if (!std::isnan(level)) sizes[static_cast<std::size_t>(level)] += counts[row];
  }
  // Among many levels, one with a single row is a name for that row and says nothing of any other.
  constexpr std::ptrdiff_t kFewLevels = 32;
  const auto is_used = [](double size) { return size > 0; };
  const double least = std::count_if(sizes.begin(), sizes.end(), is_used) > kFewLevels ? 2 : 1;
  std::vector<std::uint32_t> levels;
  for (std::uint32_t level = 1; level < sizes.size(); ++level) {
    if (sizes[level] >= least) levels.push_back(level);
  }
  return levels;
}

}  // namespace coppice::boost
