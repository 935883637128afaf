#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/span.h"

namespace coppice {

// Scrambles the bits, so that a change to any one of them changes about half of the result's.
inline std::uint64_t mix_bits(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31);
}

// SplitMix64, with a stream for each tree or fold. The standard library's distributions are not
// used because they differ between compilers, and a seed must mean the same model everywhere.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix_bits(mix_bits(seed) + stream)) {}

  // Another stream, which depends on this one's state but does not advance it.
  Random branch(std::uint64_t stream) const { return {state_, stream}; }

  // Uniform on 0, ..., bound - 1, to within bound / 2^64.
  std::uint32_t below(std::uint32_t bound) {
    const std::uint64_t bits = next();
    const std::uint64_t carry = ((bits & 0xffffffffU) * bound) >> 32;
    return static_cast<std::uint32_t>(((bits >> 32) * bound + carry) >> 32);
  }

  // Uniform between 0 and 1, and never either.
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }

  // Moves a uniform pick among items[position], items[position + 1], ... to `position`.
  template <class T>
  T draw(Span<T> items, std::size_t position) {
    const std::size_t pick = position + below(static_cast<std::uint32_t>(items.size() - position));
    std::swap(items[position], items[pick]);
    return items[position];
  }

  template <class T>
  void shuffle(Span<T> items) {
    for (std::size_t i = 0; i + 1 < items.size(); ++i) draw(items, i);
  }

 private:
  std::uint64_t next() { return mix_bits(state_ += 0x9e3779b97f4a7c15U); }

  std::uint64_t state_;
};

}  // namespace coppice
