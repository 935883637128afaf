// Moves many rows down packed trees at once. Their steps are independent and free of branches that
// depend on the data, so the processor overlaps them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "forest/packed.h"
#include "forest/sampling.h"
#include "support/scratch.h"

namespace coppice::forest {

// Some rows of a table, each with its values side by side.
class RowBlock {
 public:
  void load(const Table& table, std::size_t first, std::size_t end);

  const double* row(std::size_t index) const { return values_ + index * n_columns_; }
  std::size_t n_columns() const { return n_columns_; }
  // Whether comparing with a cut is all that any node needs to do.
  bool is_plain() const { return is_plain_; }

 private:
  Scratch<double> store_;
  const double* values_ = nullptr;
  std::size_t n_columns_ = 0;
  bool is_plain_ = true;
};

// A row on its way down a tree.
struct Cursor {
  std::uint32_t node;        // among the whole forest's
  std::uint32_t first_leaf;  // of the node's subtree, and in the end the leaf reached
  std::uint32_t row;         // in the block
  std::uint32_t slot;        // where its result goes
};

inline Cursor start_of(const Forest& forest, std::size_t tree, std::size_t row, std::size_t slot) {
  return {static_cast<std::uint32_t>(forest.trees[tree].nodes.data() - forest.nodes.data()), 0,
          static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(slot)};
}

bool is_listed(const Forest& forest, const PackedNode& node, double level);

template <bool kIsPlain>
bool goes_right(const Forest& forest, const PackedNode& node, double value) {
  if constexpr (kIsPlain) return value >= node.cut();
  const bool is_missing = std::isnan(value);
  const bool missing_goes_right = node.has(PackedNode::kMissingGoesRight);
  if (node.has(PackedNode::kLevelList)) return is_listed(forest, node, value) != missing_goes_right;
  // Adding 2^52 leaves a level's code in the low bits, and is harmless for any other value.
  const std::uint64_t level = bit_cast<std::uint64_t>(value + 0x1p52) & 63U;
  const bool by_mask = ((node.operand() >> level) & 1U) != 0;
  const bool by_cut = value >= node.cut();
  const bool is_mask = node.has(PackedNode::kLevelMask);
  return (is_missing & missing_goes_right) |
         (!is_missing & ((is_mask & by_mask) | (!is_mask & by_cut)));
}

// Moves a cursor down one level, and says whether it has further to go. value_of(cursor, variable)
// gives the row's values. Checking each node here spares one row the cost of checking the model.
template <bool kIsPlain, class ValueOf>
bool step(const Forest& forest, std::size_t n_columns, Cursor& cursor, ValueOf value_of) {
  const PackedNode& node = forest.nodes[cursor.node];
  if (node.variable() >= n_columns) throw Damaged();
  const std::uint32_t right = goes_right<kIsPlain>(forest, node, value_of(cursor, node.variable()));
  const std::uint32_t n_passed = node.n_left_leaves & (0 - right);
  const std::size_t next = std::size_t{cursor.node} + n_passed + (1 - right);
  const bool goes_on = ((node.test >> right) & 1U) == 0;
  if (next + goes_on > forest.nodes.size() || node.n_left_leaves == 0) throw Damaged();
  cursor.node = static_cast<std::uint32_t>(next);
  cursor.first_leaf += n_passed;
  return goes_on;
}

// Takes every cursor to its leaf, which it writes to leaves[cursor.slot].
template <bool kIsPlain, class ValueOf>
void descend_as(const Forest& forest, std::size_t n_columns, Span<Cursor> cursors,
                std::uint32_t* leaves, ValueOf value_of) {
  for (std::size_t n_active = cursors.size(); n_active > 0;) {
    Cursor* kept = cursors.data();
    for (Cursor cursor : cursors.first(n_active)) {
      const bool goes_on = step<kIsPlain>(forest, n_columns, cursor, value_of);
      leaves[cursor.slot] = cursor.first_leaf;
      *kept = cursor;
      kept += goes_on;
    }
    n_active = kept - cursors.data();
  }
}

template <class ValueOf>
void descend(const Forest& forest, const RowBlock& block, Span<Cursor> cursors,
             std::uint32_t* leaves, ValueOf value_of) {
  if (block.is_plain()) {
    descend_as<true>(forest, block.n_columns(), cursors, leaves, value_of);
  } else {
    descend_as<false>(forest, block.n_columns(), cursors, leaves, value_of);
  }
}

// The leaves that some rows of a block reach in one tree.
struct Arrivals {
  std::size_t tree;
  Span<const std::uint32_t> rows;  // in the block
  const std::uint32_t* leaves;
};

// Walks blocks of rows down every tree in turn, so that a tree is fetched once for many rows.
class Walker {
 public:
  // With `out_of_bag`, each tree takes only the rows that it did not see.
  Walker(const Forest& forest, const Table& table, const OutOfBag* out_of_bag)
      : forest_(forest), table_(table), out_of_bag_(out_of_bag) {}

  // Calls visit(arrivals) with the trees in order. A tree may take several calls.
  void walk(std::size_t first, std::size_t end, Worker& worker,
            const std::function<void(const Arrivals&)>& visit);

  // A size of block that suits the table, and does not depend on the number of threads.
  static std::size_t block_size(const Table& table);

 private:
  void flush(const std::function<void(const Arrivals&)>& visit);

  const Forest& forest_;
  const Table& table_;
  const OutOfBag* out_of_bag_;
  RowBlock block_;
  std::vector<std::uint32_t> rows_, leaves_;
  std::vector<Arrivals> batch_;
  std::size_t n_waiting_ = 0;
  Scratch<Cursor> cursors_;
};

// Runs task(first row, end row, walker, worker) on each block of the table.
void walk_blocks(const Forest& forest, const Table& table, const OutOfBag* out_of_bag,
                 const Execution& execution,
                 const std::function<void(std::size_t, std::size_t, Walker&, Worker&)>& task);

// The leaf of each row in each tree, a tree at a time.
std::vector<std::uint32_t> find_leaves(const Forest& forest, const Table& table,
                                       const Execution& execution);

}  // namespace coppice::forest
