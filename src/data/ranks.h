#pragma once

#include <cstdint>
#include <optional>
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
  // Whether so many values are missing that a scan is quicker if it first sets their rows aside.
  bool is_often_missing = false;

  // Only index_table() fills in the rest.
  // For a column with many ranks and no missing values: which of 256 ranges of rank each row is in.
  std::vector<std::uint8_t> ranges{};
  // A row that has each rank, by which a number is found again. It is empty for a factor, and
  // for a column with more ranks than `most_example_rows`.
  std::vector<Row> example_rows{};
  // The rank that most of the rows have, if any does.
  std::optional<Rank> commonest{};
  // If this is not null, `ranks` has those of its listed rows, and the others have the commonest.
  const SparseColumn* sparse = nullptr;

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

// The same with more about each column, which repays itself over many trees. A column that is
// nearly all zeros stays sparse, and must then be read through NodeRanks.
RankedTable index_table(const Table& table, Rank most_example_rows, const Execution& execution);

// The number or level that has a rank in a column of index_table(). Numbers need `example_rows`.
inline double value_of_rank(const Column& x, const RankedColumn& column, Rank rank) {
  return column.example_rows.empty() ? rank : x[column.example_rows[rank]];
}

}  // namespace coppice
