#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "data/table.h"
#include "support/tasks.h"

namespace coppice {

// The place of a value among a column's distinct values, from 1. A factor's ranks are its codes.
using Rank = std::uint32_t;
inline constexpr Rank kMissingRank = 0;

// A column's ranks, in the narrowest integer that holds them. Splits are searched on ranks alone,
// which is exact and reads a fraction of the memory.
struct RankedColumn {
  std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<std::uint32_t>>
      ranks;
  Rank n_ranks = 0;
  bool has_missing = false;
  bool is_nominal = false;

  // Calls action(pointer to the ranks), whatever their width.
  template <class Action>
  decltype(auto) read(Action action) const {
    if (const auto* narrow = std::get_if<0>(&ranks)) return action(narrow->data());
    if (const auto* medium = std::get_if<1>(&ranks)) return action(medium->data());
    return action(std::get<2>(ranks).data());
  }
};

using RankedTable = std::vector<RankedColumn>;

RankedTable rank_table(const Table& table, const Execution& execution);

}  // namespace coppice
