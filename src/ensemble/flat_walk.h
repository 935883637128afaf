// Sends many rows down large trees of plain nodes. A packed node is small, but takes many
// instructions to read. So each tree is first laid out flat, in a form that needs only a comparison
// and an addition for each step. That repays itself once there is a row for every few leaves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ensemble/ensemble.h"
#include "support/scratch.h"

namespace coppice::ensemble {

class FlatWalker {
 public:
  // It walks this many rows at once, and may read and write up to a whole multiple of them.
  static constexpr std::size_t kRowsInStep = 8;

  // Copies a block of the table's rows.
  void load_rows(const Table& table, std::size_t first, std::size_t end);

  // For trees that have no level lists. The rows must have been loaded.
  void load_trees(Span<const PackedTree> trees);

  // Writes the leaf that each of these rows of the block reaches in one of those trees.
  void walk(std::size_t tree, Span<const std::uint32_t> rows, std::uint32_t* leaves) const;

  std::size_t bytes_in_row() const { return row_size_ * sizeof(std::uint64_t); }

 private:
  void choose_slots(const Table& table, std::size_t first, std::size_t end);
  void store_value(const Column& x, Variable variable, std::uint64_t* row, double value) const;
  void lay_out(const PackedTree& tree, std::uint64_t* nodes);

  // A row is an array of keys, which are whole numbers that are ordered as its values are. The
  // first is always zero. A variable has a second key if it has missing values, which are the least
  // of all in one and the greatest in the other. For each variable, this has the places of those
  // two keys in a row.
  std::vector<std::uint32_t> slots_;
  // If any node tests a mask of levels, each key is followed by a word that flat_walk.cpp explains.
  bool has_masks_ = false;
  std::size_t row_size_ = 0;
  Scratch<std::uint64_t> key_store_;
  const std::uint64_t* keys_ = nullptr;

  Scratch<std::uint64_t> node_store_, pending_store_;
  std::vector<const std::uint64_t*> trees_;
};

}  // namespace coppice::ensemble
