#include "ensemble/walk.h"

#include <algorithm>

namespace coppice::forest {
namespace {

constexpr std::size_t kMostValuesInBlock = std::size_t{1} << 16;
constexpr std::size_t kLeastBlocks = 8;

// The last item that passes a test which only the first few do, or else the first. Unlike the
// standard library's binary search, it has no branch that depends on the items.
template <class Item, class Test>
const Item& last_that(Span<const Item> items, Test passes) {
  const Item* last = items.data();
  for (std::size_t n = items.size(); n > 1; n -= n / 2) last += passes(last[n / 2]) * (n / 2);
  return *last;
}

}  // namespace

void RowBlock::load(const Table& table, std::size_t first, std::size_t end) {
  n_columns_ = table.columns.size();
  double* const values = store_.reserve((end - first) * n_columns_);
  values_ = values;
  bool is_plain = true;
  constexpr std::size_t kRowsAtOnce = 64;
  for (std::size_t start = first; start < end; start += kRowsAtOnce) {
    for (std::size_t j = 0; j < n_columns_; ++j) {
      const Column x = table.columns[j];
      is_plain &= !x.is_nominal() || x.n_levels() <= 2;
      for (std::size_t row = start; row < std::min(end, start + kRowsAtOnce); ++row) {
        const double value = values[(row - first) * n_columns_ + j] = x[row];
        is_plain &= !std::isnan(value);
      }
    }
  }
  is_plain_ = is_plain;
}

bool is_listed(const Forest& forest, const PackedNode& node, double level) {
  const Span<const std::uint32_t> lists =
      last_that(Span<const PackedTree>(forest.trees), [&](const PackedTree& tree) {
        return tree.nodes.data() <= &node;
      }).level_lists;
  const std::size_t length = node.operand_high;
  if (length == 0 || std::uint64_t{node.operand_low} + length > lists.size()) throw Damaged();
  const Span<const std::uint32_t> list = lists.slice(node.operand_low, length);
  if (!(level >= 1 && level <= INT32_MAX)) return false;
  const auto code = static_cast<std::uint32_t>(level);
  if (node.has(PackedNode::kLevelMask)) {
    return code / 32 < length && ((list[code / 32] >> code % 32) & 1U) != 0;
  }
  return last_that(list, [code](std::uint32_t listed) { return listed <= code; }) == code;
}

std::size_t Walker::block_size(const Table& table) {
  const std::size_t n_rows =
      std::min(kMostValuesInBlock / (table.columns.size() + 1), table.n_rows / kLeastBlocks);
  return (n_rows / OutOfBag::kRowsInWord + 1) * OutOfBag::kRowsInWord;
}

void Walker::walk(std::size_t first, std::size_t end, Worker& worker,
                  const std::function<void(const Arrivals&)>& visit) {
  block_.load(table_, first, end);
  rows_.resize(2 * kCursorsInStep);
  leaves_.resize(2 * kCursorsInStep);
  for (std::size_t tree = 0; tree < forest_.trees.size(); ++tree) {
    // A batch fills up with further trees if the rows are few.
    for (std::size_t start = first; start < end; start += kCursorsInStep) {
      const std::size_t stop = std::min(end, start + kCursorsInStep);
      std::uint32_t* const rows = &rows_[n_waiting_];
      std::size_t n_rows = 0;
      const auto add = [&](std::size_t row) { rows[n_rows++] = row - first; };
      if (out_of_bag_ != nullptr) {
        out_of_bag_->for_each(tree, start, stop, add);
      } else {
        for (std::size_t row = start; row < stop; ++row) add(row);
      }
      batch_.push_back({tree, {rows, n_rows}, &leaves_[n_waiting_]});
      n_waiting_ += n_rows;
      if (n_waiting_ >= kCursorsInStep) flush(visit);
    }
    worker.checkpoint(end - first);
  }
  flush(visit);
}

void Walker::flush(const std::function<void(const Arrivals&)>& visit) {
  Cursor* const cursors = cursors_.reserve(rows_.size());
  std::size_t n_cursors = 0;
  std::size_t slot = 0;
  for (const Arrivals& part : batch_) {
    if (forest_.trees[part.tree].nodes.empty()) {
      std::fill_n(&leaves_[slot], part.rows.size(), 0);
      slot += part.rows.size();
      continue;
    }
    const std::uint64_t root = start_of(forest_, part.tree, 0, 0).place;
    for (const std::uint32_t row : part.rows) {
      cursors[n_cursors++] = {root, row, static_cast<std::uint32_t>(slot++)};
    }
  }
  const double* const values = block_.row(0);
  const std::size_t n_columns = block_.n_columns();
  descend(forest_, block_, {cursors, n_cursors}, leaves_.data(),
          [=](const Cursor& cursor, Variable j) { return values[cursor.row * n_columns + j]; });

  for (const Arrivals& part : batch_) {
    std::uint32_t last_leaf = 0;
    for (std::size_t i = 0; i < part.rows.size(); ++i)
      last_leaf = std::max(last_leaf, part.leaves[i]);
    if (last_leaf >= forest_.trees[part.tree].leaf_values.size()) throw Damaged();
    visit(part);
  }
  batch_.clear();
  n_waiting_ = 0;
}

void walk_blocks(const Forest& forest, const Table& table, const OutOfBag* out_of_bag,
                 const Execution& execution,
                 const std::function<void(std::size_t, std::size_t, Walker&, Worker&)>& task) {
  const Execution sized =
      execution.sized_for(10.0 * static_cast<double>(table.n_rows * forest.trees.size()));
  PerWorker<Walker> walkers(sized);
  run_blocks(sized, table.n_rows, Walker::block_size(table),
             [&](std::size_t first, std::size_t end, Worker& worker) {
               task(first, end, walkers.of(worker, forest, table, out_of_bag), worker);
             });
}

std::vector<std::uint32_t> find_leaves(const Forest& forest, const Table& table,
                                       const Execution& execution) {
  std::vector<std::uint32_t> leaves(forest.trees.size() * table.n_rows);
  walk_blocks(forest, table, nullptr, execution,
              [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
                walker.walk(first, end, worker, [&](const Arrivals& arrivals) {
                  std::uint32_t* const of_block = &leaves[arrivals.tree * table.n_rows + first];
                  for (std::size_t i = 0; i < arrivals.rows.size(); ++i) {
                    of_block[arrivals.rows[i]] = arrivals.leaves[i];
                  }
                });
              });
  return leaves;
}

}  // namespace coppice::forest
