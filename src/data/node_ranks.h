#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/ranks.h"
#include "data/sample.h"

namespace coppice {

// Reads the ranks of one node's rows from the columns of index_table(), sparse ones too.
class NodeRanks {
 public:
  explicit NodeRanks(std::size_t n_table_rows) : n_table_rows_(n_table_rows) {}

  // Starts on a node, whose rows must stay the same set for as long as it lasts.
  void open(Rows rows) {
    rows_ = rows;
    is_marked_ = false;
  }
  Rows rows() const { return rows_; }

  // Writes the rows that do not have the column's commonest rank, and their ranks, and returns how
  // many they are. Both arrays need room for one more than all of the node's rows.
  std::size_t list_uncommon(const RankedColumn& column, Row* listed, Rank* listed_ranks) {
    if (column.sparse != nullptr) return list_sparse(column, listed, listed_ranks);
    return column.read([&, commonest = column.commonest.value_or(0)](const auto* ranks) {
      std::size_t n_listed = 0;
#pragma GCC unroll 2
      for (const Row row : Rows(rows_)) {
        const Rank rank = ranks[row];
        listed[n_listed] = row;
        listed_ranks[n_listed] = rank;
        n_listed += rank != commonest;
      }
      return n_listed;
    });
  }

  // A column whose ranks can be read by row, at least for the node's rows. It lasts until the next
  // call.
  const RankedColumn& by_row(const RankedColumn& column) {
    return column.sparse == nullptr ? column : spread_out(column);
  }

 private:
  [[gnu::noinline]] std::size_t list_sparse(const RankedColumn& column, Row* listed,
                                            Rank* listed_ranks);
  const RankedColumn& spread_out(const RankedColumn& column);

  std::size_t n_table_rows_;
  Rows rows_;
  // If `is_marked_`, the node's rows are those whose mark is the latest.
  bool is_marked_ = false;
  std::uint64_t latest_mark_ = 0;
  std::vector<std::uint64_t> marks_;
  RankedColumn spread_;
  Scratch<Row> listed_;
  Scratch<Rank> listed_ranks_;
};

}  // namespace coppice
