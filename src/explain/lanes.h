#pragma once

#include <cstddef>

namespace coppice::ensemble {

// A number for each of a few rows, one row to each SIMD lane. They are held in pairs, because every
// processor can work on two doubles at once.
struct Lanes {
  using Pair = double __attribute__((vector_size(2 * sizeof(double))));
  static constexpr std::size_t kSize = 16;

  static Lanes all(double value) {
    Lanes lanes;
    for (Pair& pair : lanes.pairs) pair = Pair{value, value};
    return lanes;
  }

  template <class ValueOf>
  void fill(ValueOf value_of) {
    for (std::size_t i = 0; i < kSize; i += 2) pairs[i / 2] = Pair{value_of(i), value_of(i + 1)};
  }

  double operator[](std::size_t lane) const { return pairs[lane / 2][lane % 2]; }
  void set(std::size_t lane, double value) { pairs[lane / 2][lane % 2] = value; }

  Pair pairs[kSize / 2];
};

template <class Action>
void for_each_pair(Action action) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Lanes::kSize / 2; ++i) action(i);
}

}  // namespace coppice::ensemble
