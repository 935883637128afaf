#include "ensemble/flat_walk.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "support/sort.h"

namespace coppice::ensemble {
namespace {

// Two siblings share four words: their two operands, and then their two Routes. So the node at a
// place has its Route two words on, and a right child's place is one more than its sibling's.
//
// A row goes left if its key is below the operand. A leaf is a node too, whose left child is
// itself. It reads the key that is always zero, and its operand is its number from 1.
struct Route {
  std::uint32_t slot, left_child;
};
constexpr std::size_t kWordsInPair = 4;

std::uint64_t read_half(const char* first, std::uint64_t place) {
  std::uint32_t half = 0;
  std::memcpy(&half, first + place * sizeof(Route), sizeof half);
  return half;
}

void put_node(std::uint64_t* nodes, std::uint32_t place, std::uint64_t operand, Route route) {
  nodes[place] = operand;
  std::memcpy(nodes + place + 2, &route, sizeof route);
}

// The forests split a factor of two levels by a cut.
bool is_split_by_mask(const Column& x) { return x.is_nominal() && x.n_levels() > 2; }

bool has_missing(const Column& x, std::size_t first, std::size_t end) {
  bool found = false;
  const auto look = [&](std::size_t /*row*/, double value) { found |= std::isnan(value); };
  if (x.sparse() != nullptr) {
    x.sparse()->for_each_listed(first, end, look);
  } else {
    for (std::size_t row = first; row < end; ++row) look(row, x[row]);
  }
  return found;
}

// The rows' steps are independent, so the processor overlaps them. A row that has reached its leaf
// marks time there until the others have too. The parts of a node come as separate arguments, since
// a compiler that sees how they are related takes twice the instructions to find them.
template <bool kHasMasks>
[[gnu::noinline]] void walk_rows(const std::uint64_t* operands, const char* slots,
                                 const char* left_children, const std::uint64_t* all_keys,
                                 std::size_t row_size, Span<const std::uint32_t> rows,
                                 std::uint32_t* leaves) {
  constexpr std::size_t kRows = FlatWalker::kRowsInStep;
  for (std::size_t first = 0; first < rows.size(); first += kRows) {
    // These are read from memory at each step, which leaves the registers to the places.
    const std::uint64_t* volatile keys[kRows];
    std::array<std::uint64_t, kRows> places{};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kRows; ++i) keys[i] = all_keys + rows[first + i] * row_size;
    std::uint64_t any_slot = 0;
    do {
      any_slot = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kRows; ++i) {
        const std::uint64_t slot = read_half(slots, places[i]);
        const std::uint64_t operand = operands[places[i]];
        const std::uint64_t* const key = keys[i] + slot;
        const std::uint64_t sum = kHasMasks ? key[0] + (key[1] & operand) : key[0];
        places[i] = read_half(left_children, places[i]) + (sum >= operand);
        any_slot |= slot;
      }
    } while (any_slot != 0);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kRows; ++i) leaves[first + i] = operands[places[i]] - 1;
  }
}

}  // namespace

void FlatWalker::choose_slots(const Table& table, std::size_t first, std::size_t end) {
  has_masks_ = std::any_of(table.columns.begin(), table.columns.end(), is_split_by_mask);
  const std::size_t slot_size = has_masks_ ? 2 : 1;
  slots_.clear();
  row_size_ = slot_size;
  for (const Column& x : table.columns) {
    slots_.push_back(row_size_);
    if (!is_split_by_mask(x) && has_missing(x, first, end)) row_size_ += slot_size;
    slots_.push_back(row_size_);
    row_size_ += slot_size;
  }
}

// With masks, a row goes left if key + (word & operand) is below the operand. A number's word is
// zero. A factor's key is zero, and its word has every bit but its level's, so that the operand
// shrinks if it has that bit.
inline void FlatWalker::store_value(const Column& x, Variable variable, std::uint64_t* row,
                                    double value) const {
  const bool is_missing = std::isnan(value);
  if (is_split_by_mask(x)) {
    const auto code = static_cast<std::uint32_t>(is_missing ? 0 : value);
    row[slots_[2 * variable] + 1] = ~(std::uint64_t{1} << (code & 63U));
    return;
  }
  row[slots_[2 * variable]] = is_missing ? 0 : ordered_bits(value);
  row[slots_[2 * variable + 1]] = is_missing ? UINT64_MAX : ordered_bits(value);
}

void FlatWalker::load_rows(const Table& table, std::size_t first, std::size_t end) {
  choose_slots(table, first, end);
  std::uint64_t* const keys = key_store_.reserve((end - first) * row_size_);
  keys_ = keys;
  constexpr std::size_t kRowsAtOnce = 64;
  for (std::size_t start = first; start < end; start += kRowsAtOnce) {
    const std::size_t stop = std::min(end, start + kRowsAtOnce);
    std::fill_n(keys + (start - first) * row_size_, (stop - start) * row_size_, 0);
    for (Variable j = 0; j < table.columns.size(); ++j) {
      const Column x = table.columns[j];
      const auto store = [&](std::size_t row, double value) {
        store_value(x, j, keys + (row - first) * row_size_, value);
      };
      const SparseColumn* const sparse = x.sparse();
      for (std::size_t row = start; row < stop; ++row) store(row, sparse == nullptr ? x[row] : 0);
      if (sparse != nullptr) sparse->for_each_listed(start, stop, store);
    }
  }
}

void FlatWalker::load_trees(Span<const PackedTree> trees) {
  std::size_t n_leaves = 0;
  for (const PackedTree& tree : trees) n_leaves += tree.n_leaves();
  std::uint64_t* nodes = node_store_.reserve(kWordsInPair * n_leaves);
  trees_.clear();
  for (const PackedTree& tree : trees) {
    lay_out(tree, nodes);
    trees_.push_back(nodes);
    nodes += kWordsInPair * tree.n_leaves();
  }
}

// The children of inner node i are pair i + 1. They are written as leaves, and one that is not is
// written again when its own turn comes.
void FlatWalker::lay_out(const PackedTree& tree, std::uint64_t* nodes) {
  const std::size_t n_inner = tree.nodes.size();
  if (n_inner >= UINT32_MAX / kWordsInPair) throw Damaged();
  put_node(nodes, 0, 1, {0, 0});
  // For each inner node, its first leaf and its place. The last entry takes what is not needed.
  Keyed* const pending = pending_store_.reserve(n_inner + 1);
  std::fill_n(pending, n_inner + 1, keyed(0, 0));
  const std::uint32_t* const slots = slots_.data();
  const std::size_t n_variables = slots_.size() / 2;

  for (std::size_t i = 0; i < n_inner; ++i) {
    const PackedNode node = tree.nodes[i];
    const std::size_t n_left = node.n_left_leaves;
    if (node.variable() >= n_variables || n_left - 1 >= n_inner - i) throw Damaged();
    const std::uint32_t left_leaf = key_of(pending[i]);
    const std::uint32_t right_leaf = left_leaf + n_left;
    const std::uint32_t left = kWordsInPair * (i + 1);
    put_node(nodes, position_of(pending[i]),
             node.has(PackedNode::kLevelMask) ? ~node.operand() : ordered_bits(node.cut()),
             {slots[2 * node.variable() + node.has(PackedNode::kMissingGoesRight)], left});
    put_node(nodes, left, left_leaf + std::uint64_t{1}, {0, left});
    put_node(nodes, left + 1, right_leaf + std::uint64_t{1}, {0, left + 1});
    const auto unless = [&](PackedNode::Flags is_leaf, std::size_t index) {
      return index + (n_inner - index) * node.has(is_leaf);
    };
    pending[unless(PackedNode::kLeftIsLeaf, i + 1)] = keyed(left_leaf, left);
    pending[unless(PackedNode::kRightIsLeaf, i + n_left)] = keyed(right_leaf, left + 1);
  }
}

void FlatWalker::walk(std::size_t tree, Span<const std::uint32_t> rows,
                      std::uint32_t* leaves) const {
  const char* const routes = reinterpret_cast<const char*>(trees_[tree] + 2);
  const auto walk_tree = has_masks_ ? walk_rows<true> : walk_rows<false>;
  walk_tree(trees_[tree], routes + offsetof(Route, slot), routes + offsetof(Route, left_child),
            keys_, row_size_, rows, leaves);
}

}  // namespace coppice::ensemble
