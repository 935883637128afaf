#include "support/sort.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace coppice {
namespace {

constexpr int kFewBits = 5;
constexpr std::size_t kFew = std::size_t{1} << kFewBits;
constexpr int kMostDigitBits = 11;
constexpr std::size_t kMostDigits = std::size_t{1} << kMostDigitBits;
constexpr std::uint32_t kMostToInsert = 24;
constexpr std::size_t kMostScoresToCount = 6;
constexpr std::uint32_t kGreatestRoughKey = (1U << 26) - 1;

using Lanes = std::int32_t __attribute__((vector_size(16)));

// An item's place is the number of smaller items, counted for 4 * kVectors items at a time. Each
// key gets its position as low bits, so that none are equal.
template <std::size_t kVectors>
void sort_few(Span<const Keyed> items, std::uint32_t least, Keyed* sorted) {
  std::array<std::int32_t, 4 * kVectors> keys{};
  for (std::size_t i = 0; i < items.size(); ++i) {
    keys[i] = static_cast<std::int32_t>((key_of(items[i]) - least) << kFewBits | i);
  }
  std::array<Lanes, kVectors> lanes;
  std::array<Lanes, kVectors> places{};
  std::memcpy(lanes.data(), keys.data(), sizeof keys);
  for (std::size_t i = 0; i < items.size(); ++i) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) places[v] -= lanes[v] > keys[i];
  }
  std::memcpy(keys.data(), places.data(), sizeof keys);
  for (std::size_t i = 0; i < items.size(); ++i) sorted[keys[i]] = items[i];
}

class Digit {
 public:
  Digit(std::uint32_t least, int shift, int n_bits)
      : least_(least), shift_(shift), n_values_(std::size_t{1} << n_bits) {}

  // Returns the size of the largest group.
  std::uint32_t count(Span<const Keyed> items) {
    std::fill_n(starts_.begin(), n_values_, 0);
    for (const Keyed item : items) ++starts_[of(item)];
    std::uint32_t largest = 0;
    std::uint32_t start = 0;
    for (std::size_t value = 0; value < n_values_; ++value) {
      largest = std::max(largest, starts_[value]);
      start += std::exchange(starts_[value], start);
    }
    return largest;
  }

  void distribute(Span<const Keyed> items, Keyed* target) {
    for (const Keyed item : items) target[starts_[of(item)]++] = item;
  }

 private:
  std::size_t of(Keyed item) const { return ((key_of(item) - least_) >> shift_) & (n_values_ - 1); }

  const std::size_t least_;
  const std::size_t shift_;
  const std::size_t n_values_;
  std::array<std::uint32_t, kMostDigits> starts_;
};

void insertion_sort(Span<Keyed> items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Keyed item = items[i];
    std::size_t place = i;
    for (; place > 0 && key_of(items[place - 1]) > key_of(item); --place) {
      items[place] = items[place - 1];
    }
    items[place] = item;
  }
}

Span<Keyed> radix_sort(Span<Keyed> items, Span<Keyed> spare, KeyRange range, int most_digit_bits) {
  const int n_bits = bit_width(range.width());
  const int n_passes = (n_bits + most_digit_bits - 1) / most_digit_bits;
  const int digit_bits = (n_bits + n_passes - 1) / n_passes;
  for (int shift = 0; shift < n_bits; shift += digit_bits) {
    Digit digit(range.least, shift, digit_bits);
    if (digit.count(items) == items.size()) continue;
    digit.distribute(items, spare.data());
    std::swap(items, spare);
  }
  return items;
}

}  // namespace

Span<Keyed> KeySorter::sort(Span<Keyed> items, KeyRange range) {
  const std::size_t n = items.size();
  const int n_bits = bit_width(range.width());
  if (n < 2 || n_bits == 0) return items;
  const Span<Keyed> spare(spare_.reserve(n), n);

  if (n <= kFew && n_bits + kFewBits < 32) {
    const auto sort = n <= 8 ? sort_few<2> : n <= 16 ? sort_few<4> : sort_few<8>;
    sort(items, range.least, spare.data());
    return spare;
  }

  // With about a group for each item, one pass leaves little to do, unless the keys are clustered.
  const int digit_bits = std::min(bit_width(n), kMostDigitBits);
  if (n <= kMostDigits && n_bits > 2 * digit_bits) {
    Digit high(range.least, n_bits - digit_bits, digit_bits);
    if (high.count(items) <= kMostToInsert) {
      high.distribute(items, spare.data());
      insertion_sort(spare);
      return spare;
    }
  }
  return radix_sort(items, spare, range, digit_bits);
}

Span<const std::uint32_t> ScoreOrderer::order(Span<double> scores) {
  const Span<std::uint32_t> order(order_.reserve(scores.size()), scores.size());
  for (double& score : scores) score = std::isnan(score) ? 0 : score;
  const auto precedes = [scores](std::size_t a, std::size_t b) {
    const bool is_less = scores[a] < scores[b];
    const bool is_tied = scores[a] == scores[b];
    return is_less | (is_tied & (a < b));
  };
  if (scores.size() <= kMostScoresToCount) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      std::size_t place = 0;
      for (std::size_t j = 0; j < scores.size(); ++j) place += precedes(j, i);
      order[place] = i;
    }
    return order;
  }
  order_roughly(scores, order);
  if (!std::is_sorted(order.begin(), order.end(), precedes)) {
    std::sort(order.begin(), order.end(), precedes);
  }
  return order;
}

// By whole numbers in proportion to the scores, which seldom tie where the scores do not.
void ScoreOrderer::order_roughly(Span<const double> scores, Span<std::uint32_t> order) {
  double least = scores[0];
  double greatest = least;
  for (const double score : scores) {
    least = std::min(least, score);
    greatest = std::max(greatest, score);
  }
  const double scale = kGreatestRoughKey / (greatest - least);
  const Span<Keyed> items(items_.reserve(scores.size()), scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    // In this order of arguments, min() also replaces a NaN.
    const double key = std::min<double>(kGreatestRoughKey, (scores[i] - least) * scale);
    items[i] = keyed(static_cast<std::uint32_t>(key), i);
  }
  const Span<const Keyed> sorted = sorter_.sort(items, {0, kGreatestRoughKey});
  std::transform(sorted.begin(), sorted.end(), order.begin(), position_of);
}

}  // namespace coppice
