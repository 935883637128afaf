// Moves many rows in step down trees of plain nodes. Their steps are independent and free of
// branches that depend on the data, so the processor overlaps them. Trees with general nodes are
// walked as box_walk.h describes, and very many rows as flat_walk.h does.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "ensemble/flat_walk.h"
#include "ensemble/node.h"
#include "ensemble/sampling.h"
#include "support/counter.h"
#include "support/scratch.h"

namespace coppice::ensemble {

// Some rows of a table, each with its values side by side.
class RowBlock {
 public:
  void load(const Table& table, std::size_t first, std::size_t end);

  const double* row(std::size_t index) const { return values_ + index * n_columns_; }
  std::size_t n_columns() const { return n_columns_; }
  // Whether comparing with a cut is all that any node needs to do.
  bool needs_only_cuts() const { return needs_only_cuts_; }

 private:
  void load_sparse(const SparseColumns& columns, std::size_t first, std::size_t end);

  Scratch<double> store_;
  // For a sparse table, how many values have been set to zero, and which of them no longer are.
  std::size_t n_zeroed_ = 0;
  std::vector<std::size_t> filled_;
  const double* values_ = nullptr;
  std::size_t n_columns_ = 0;
  bool needs_only_cuts_ = true;
};

// A row on its way down a tree.
struct Cursor {
  // The high half is the first leaf of the node's subtree, and the low half is the node's index in
  // the ensemble. Going right passes as many nodes as leaves, so one addition moves both.
  std::uint64_t place;
  std::uint32_t row;   // in the block
  std::uint32_t slot;  // where its result goes

  std::uint32_t node() const { return static_cast<std::uint32_t>(place); }
  // In the end, the leaf reached.
  std::uint32_t first_leaf() const { return static_cast<std::uint32_t>(place >> 32); }
};

inline Cursor start_of(const Ensemble& ensemble, std::size_t tree, std::size_t row,
                       std::size_t slot) {
  return {root_of(ensemble, tree).node, static_cast<std::uint32_t>(row),
          static_cast<std::uint32_t>(slot)};
}

// Moves a cursor down one level, and says whether it has further to go. value_of(cursor, variable)
// gives the row's values. Checking each node here spares one row the cost of checking the model.
template <bool kOnlyCuts, class ValueOf>
[[gnu::always_inline]] inline bool step(const Ensemble& ensemble, Span<const PackedNode> nodes,
                                        std::size_t n_columns, Cursor& cursor, ValueOf value_of) {
  if (cursor.node() >= nodes.size()) throw Damaged();
  const PackedNode& node = nodes[cursor.node()];
  const std::uint64_t n_passed = node.n_left_leaves;
  if (node.variable() >= n_columns || n_passed - 1 >= nodes.size()) throw Damaged();
  const std::uint64_t right =
      goes_right<kOnlyCuts>(ensemble, node, value_of(cursor, node.variable()));
  const bool goes_on = ((node.test >> right) & 1U) == 0;
  cursor.place += 1 + (((n_passed << 32) + n_passed - 1) & (0 - right));
  // A large ensemble is not in the cache, and the other cursors move while this node arrives.
  __builtin_prefetch(nodes.data() + cursor.node());
  return goes_on;
}

// Enough to hide the wait for memory, and few enough that their rows stay in the cache.
inline constexpr std::size_t kCursorsInStep = 128;

// Takes every cursor to its leaf, which it writes to leaves[cursor.slot].
template <bool kOnlyCuts, class ValueOf>
void descend_as(const Ensemble& ensemble, std::size_t n_columns, Span<Cursor> cursors,
                std::uint32_t* leaves, ValueOf value_of) {
  const Span<const PackedNode> nodes = ensemble.nodes;
  // Two lists take turns, because a processor waits before it reads where it may have just written.
  std::array<std::array<Cursor*, 2 * kCursorsInStep>, 2> lists;
  for (std::size_t first = 0; first < cursors.size(); first += lists[0].size()) {
    Cursor** active = lists[0].data();
    Cursor** next = lists[1].data();
    std::size_t n_active = std::min(lists[0].size(), cursors.size() - first);
    std::iota(active, active + n_active, &cursors[first]);
    while (n_active > 0) {
      Cursor** kept = next;
      for (Cursor* const cursor : Span<Cursor*>(active, n_active)) {
        *kept = cursor;
        kept += step<kOnlyCuts>(ensemble, nodes, n_columns, *cursor, value_of);
      }
      n_active = kept - next;
      std::swap(active, next);
    }
  }
  for (const Cursor& cursor : cursors) leaves[cursor.slot] = cursor.first_leaf();
}

template <class ValueOf>
void descend(const Ensemble& ensemble, const RowBlock& block, Span<Cursor> cursors,
             std::uint32_t* leaves, ValueOf value_of) {
  if (block.needs_only_cuts()) {
    descend_as<true>(ensemble, block.n_columns(), cursors, leaves, value_of);
  } else {
    descend_as<false>(ensemble, block.n_columns(), cursors, leaves, value_of);
  }
}

// The leaves that some rows of a block reach in one tree.
struct LeafAssignments {
  std::size_t tree;
  Span<const std::uint32_t> rows;  // in the block
  const std::uint32_t* leaves;
};

// How many blocks of rows have been walked down flat trees.
inline Counter n_flat_walks{0};

// Walks blocks of rows down every tree in turn, so that a tree is fetched once for many rows.
class Walker {
 public:
  using Visit = std::function<void(const LeafAssignments&)>;

  // With `out_of_bag`, each tree takes only the rows that it did not see.
  Walker(const Ensemble& ensemble, const Table& table, const OutOfBag* out_of_bag, bool is_flat)
      : ensemble_(ensemble), table_(table), out_of_bag_(out_of_bag), is_flat_(is_flat) {}

  // Calls visit() with the leaves that some of the rows reach in a tree, until each row has had all
  // of its trees in order. With `out_of_bag`, a tree is also done with before the next starts.
  void walk(std::size_t first, std::size_t end, Worker& worker, const Visit& visit);

 private:
  void walk_flat(std::size_t first, std::size_t end, Worker& worker, const Visit& visit);
  void walk_packed(std::size_t first, std::size_t end, Worker& worker, const Visit& visit);
  std::size_t list_rows(std::size_t tree, std::size_t first, std::size_t start, std::size_t stop,
                        std::uint32_t* rows) const;
  void flush(const Visit& visit);
  void check_and_visit(const LeafAssignments& part, const Visit& visit) const;

  const Ensemble& ensemble_;
  const Table& table_;
  const OutOfBag* out_of_bag_;
  bool is_flat_;
  FlatWalker flat_;
  RowBlock block_;
  std::vector<std::uint32_t> rows_, leaves_;
  std::vector<LeafAssignments> batch_;
  std::size_t n_waiting_ = 0;
  Scratch<Cursor> cursors_;
};

// Runs task(first row, end row, walker, worker) on each block of the table. The task keeps about
// `numbers_per_row` for its block, whose size allows for that and depends on the threads too.
void walk_blocks(const Ensemble& ensemble, const Table& table, const OutOfBag* out_of_bag,
                 std::size_t numbers_per_row, const Execution& execution,
                 const std::function<void(std::size_t, std::size_t, Walker&, Worker&)>& task);

}  // namespace coppice::ensemble
