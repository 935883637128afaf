#pragma once

#include <cstdint>

#include "support/scratch.h"
#include "support/span.h"
#include "support/vector_math.h"

namespace coppice {

// A 32-bit key above a 32-bit position, so that comparing two items compares keys first.
using Keyed = std::uint64_t;

inline Keyed keyed(std::uint32_t key, std::size_t position) { return Keyed{key} << 32 | position; }
inline std::uint32_t key_of(Keyed item) { return static_cast<std::uint32_t>(item >> 32); }
inline std::uint32_t position_of(Keyed item) { return static_cast<std::uint32_t>(item); }

struct KeyRange {
  std::uint32_t least;
  std::uint32_t greatest;
  std::uint32_t width() const { return greatest - least; }
};

// The number of bits that `value` needs.
inline int bit_width(std::uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

// An integer that is ordered as the number is, with room to spare beyond either infinity.
inline std::uint64_t ordered_bits(double value) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  const auto bits = bit_cast<std::uint64_t>(value);
  const std::uint64_t magnitude = bits & ~kSign;
  return (bits & kSign) != 0 ? kSign - magnitude : kSign + magnitude;
}

// A stable sort by key that avoids comparison branches, which random keys make unpredictable.
class KeySorter {
 public:
  // The result lies in `items` or in the sorter, and lasts until the next call.
  Span<Keyed> sort(Span<Keyed> items, KeyRange range);

 private:
  Scratch<Keyed> spare_;
};

// The positions of some numbers, from the least to the greatest. Equal ones keep their order.
class ScoreOrderer {
 public:
  // Sets any NaN to 0. The result lasts until the next call.
  Span<const std::uint32_t> order(Span<double> scores);

 private:
  void order_roughly(Span<const double> scores, Span<std::uint32_t> order);

  Scratch<std::uint32_t> order_;
  Scratch<Keyed> items_;
  KeySorter sorter_;
};

}  // namespace coppice
