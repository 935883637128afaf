// Sums of gradients and Hessians, as histograms hold them.
#pragma once

#include <cstdint>

namespace coppice::boost {

// Two whole numbers in one word: the negative gradient in the high half, and the Hessian in the low
// half. One addition thus serves both. Sums of whole numbers are exact in any order, so a node's
// histogram is its parent's minus its sibling's, and the number of threads changes nothing.
//
// A row that takes part has a Hessian of at least 1, so a sum is zero only if it has no rows.
using Cell = std::uint64_t;

inline std::int32_t gradient_of(Cell cell) { return static_cast<std::int32_t>(cell >> 32); }
inline std::int32_t hessian_of(Cell cell) { return static_cast<std::int32_t>(cell); }

// What gradients and Hessians are multiplied by before they are rounded. They are the largest
// powers of two with which no sum over a tree's rows can overflow.
struct CellScale {
  double gradient = 0, hessian = 0;
};

}  // namespace coppice::boost
