#include "ensemble/walk.h"

#include <algorithm>

namespace coppice::ensemble {
namespace {

std::size_t divide_up(std::size_t size, std::size_t divisor) {
  return (size + divisor - 1) / divisor;
}

// A size of about `most_rows` at most, which shares the blocks evenly among the threads.
std::size_t block_size(std::size_t n_rows, std::size_t most_rows, std::size_t n_threads) {
  const std::size_t n_blocks = divide_up(n_rows + 1, (most_rows + 1) * n_threads) * n_threads;
  return divide_up(n_rows + 1, n_blocks * OutOfBag::kRowsInWord) * OutOfBag::kRowsInWord;
}

// Whether a block of this many rows repays laying out each tree, and copying each row as keys.
bool repays_flat_trees(const Ensemble& ensemble, const Table& table, std::size_t n_rows) {
  const auto has_lists = [](const PackedTree& tree) { return !tree.level_lists.empty(); };
  return 6 * n_rows * ensemble.trees.size() > ensemble.nodes.size() &&
         n_rows >= FlatWalker::kRowsInStep && table.columns.size() < 16 * ensemble.trees.size() &&
         std::none_of(ensemble.trees.begin(), ensemble.trees.end(), has_lists);
}

}  // namespace

void RowBlock::load(const Table& table, std::size_t first, std::size_t end) {
  n_columns_ = table.columns.size();
  if (table.sparse) return load_sparse(*table.sparse, first, end);
  double* const values = store_.reserve((end - first) * n_columns_);
  values_ = values;
  bool needs_only_cuts = true;
  constexpr std::size_t kRowsAtOnce = 64;
  for (std::size_t start = first; start < end; start += kRowsAtOnce) {
    for (std::size_t j = 0; j < n_columns_; ++j) {
      const Column x = table.columns[j];
      needs_only_cuts &= !x.is_nominal() || x.n_levels() <= 2;
      for (std::size_t row = start; row < std::min(end, start + kRowsAtOnce); ++row) {
        const double value = values[(row - first) * n_columns_ + j] = x[row];
        needs_only_cuts &= !std::isnan(value);
      }
    }
  }
  needs_only_cuts_ = needs_only_cuts;
}

// It takes time only for the values that are listed, here and in the block before.
void RowBlock::load_sparse(const SparseColumns& columns, std::size_t first, std::size_t end) {
  const std::size_t size = (end - first) * n_columns_;
  double* const values = store_.reserve(size);
  values_ = values;
  if (size > n_zeroed_) std::fill_n(values, n_zeroed_ = size, 0.0);
  for (const std::size_t place : filled_) values[place] = 0;
  filled_.clear();
  needs_only_cuts_ = true;
  for (std::size_t j = 0; j < n_columns_; ++j) {
    columns[j].for_each_listed(first, end, [&](std::size_t row, double value) {
      values[filled_.emplace_back((row - first) * n_columns_ + j)] = value;
      needs_only_cuts_ &= !std::isnan(value);
    });
  }
}

void Walker::walk(std::size_t first, std::size_t end, Worker& worker, const Visit& visit) {
  is_flat_ ? walk_flat(first, end, worker, visit) : walk_packed(first, end, worker, visit);
}

// Lists those of the rows from `start` to `stop` that the tree takes, counted from `first`.
std::size_t Walker::list_rows(std::size_t tree, std::size_t first, std::size_t start,
                              std::size_t stop, std::uint32_t* rows) const {
  if (out_of_bag_ == nullptr) {
    std::iota(rows, rows + (stop - start), start - first);
    return stop - start;
  }
  std::size_t n_rows = 0;
  out_of_bag_->for_each(tree, start, stop, [&](std::size_t row) { rows[n_rows++] = row - first; });
  return n_rows;
}

void Walker::walk_flat(std::size_t first, std::size_t end, Worker& worker, const Visit& visit) {
  ++n_flat_walks;
  flat_.load_rows(table_, first, end);
  // A few small trees and a few of the rows fit in the cache together.
  constexpr std::size_t kLeavesAtOnce = 8192;
  constexpr std::size_t kBytesAtOnce = 32768;
  const Span<const PackedTree> trees(ensemble_.trees);
  const std::size_t mean_leaves = ensemble_.nodes.size() / trees.size() + 1;
  const bool takes_all = out_of_bag_ == nullptr;
  const std::size_t n_trees = takes_all ? divide_up(kLeavesAtOnce, mean_leaves) : 1;
  const std::size_t n_rows =
      takes_all ? 64 * divide_up(kBytesAtOnce / 64, flat_.bytes_in_row()) : 1024;
  // What lies beyond a list is left from an earlier one, and so is a row of this block too.
  rows_.assign(n_rows, 0);
  leaves_.resize(n_rows);
  for (std::size_t tree = 0; tree < trees.size(); tree += n_trees) {
    const std::size_t n_loaded = std::min(n_trees, trees.size() - tree);
    flat_.load_trees(trees.slice(tree, n_loaded));
    for (std::size_t start = first; start < end; start += n_rows) {
      const std::size_t n_listed =
          list_rows(tree, first, start, std::min(end, start + n_rows), rows_.data());
      const Span<const std::uint32_t> rows(rows_.data(), n_listed);
      for (std::size_t i = 0; i < n_loaded; ++i) {
        flat_.walk(i, rows, leaves_.data());
        check_and_visit({tree + i, rows, leaves_.data()}, visit);
      }
      worker.checkpoint(n_listed * n_loaded);
    }
  }
}

void Walker::walk_packed(std::size_t first, std::size_t end, Worker& worker, const Visit& visit) {
  block_.load(table_, first, end);
  rows_.resize(2 * kCursorsInStep);
  leaves_.resize(2 * kCursorsInStep);
  for (std::size_t tree = 0; tree < ensemble_.trees.size(); ++tree) {
    // A batch fills up with further trees if the rows are few.
    for (std::size_t start = first; start < end; start += kCursorsInStep) {
      std::uint32_t* const rows = &rows_[n_waiting_];
      const std::size_t n_rows =
          list_rows(tree, first, start, std::min(end, start + kCursorsInStep), rows);
      batch_.push_back({tree, {rows, n_rows}, &leaves_[n_waiting_]});
      n_waiting_ += n_rows;
      if (n_waiting_ >= kCursorsInStep) flush(visit);
    }
    worker.checkpoint(end - first);
  }
  flush(visit);
}

void Walker::flush(const Visit& visit) {
  Cursor* const cursors = cursors_.reserve(rows_.size());
  std::size_t n_cursors = 0;
  std::size_t slot = 0;
  for (const LeafAssignments& part : batch_) {
    if (ensemble_.trees[part.tree].nodes.empty()) {
      std::fill_n(&leaves_[slot], part.rows.size(), 0);
      slot += part.rows.size();
      continue;
    }
    const std::uint64_t root = start_of(ensemble_, part.tree, 0, 0).place;
    for (const std::uint32_t row : part.rows) {
      cursors[n_cursors++] = {root, row, static_cast<std::uint32_t>(slot++)};
    }
  }
  const double* const values = block_.row(0);
  const std::size_t n_columns = block_.n_columns();
  descend(ensemble_, block_, {cursors, n_cursors}, leaves_.data(),
          [=](const Cursor& cursor, Variable j) { return values[cursor.row * n_columns + j]; });

  for (const LeafAssignments& part : batch_) check_and_visit(part, visit);
  batch_.clear();
  n_waiting_ = 0;
}

void Walker::check_and_visit(const LeafAssignments& part, const Visit& visit) const {
  const std::size_t n_leaves = ensemble_.trees[part.tree].n_leaves();
  const auto is_no_leaf = [=](std::uint32_t leaf) { return leaf >= n_leaves; };
  if (std::any_of(part.leaves, part.leaves + part.rows.size(), is_no_leaf)) throw Damaged();
  visit(part);
}

void walk_blocks(const Ensemble& ensemble, const Table& table, const OutOfBag* out_of_bag,
                 std::size_t numbers_per_row, const Execution& execution,
                 const std::function<void(std::size_t, std::size_t, Walker&, Worker&)>& task) {
  const std::size_t n_trees = ensemble.trees.size();
  const Execution sized = execution.sized_for(10.0 * static_cast<double>(table.n_rows * n_trees));
  // A block should stay in the cache, unless it must be larger to repay the layout of flat trees.
  const std::size_t row_size = table.columns.size() + numbers_per_row + 1;
  const std::size_t cached_rows = (std::size_t{1} << 15) / row_size;
  const std::size_t flat_rows = std::clamp(8 * ensemble.nodes.size() / n_trees, cached_rows,
                                           (std::size_t{1} << 22) / row_size);
  const std::size_t flat_size = block_size(table.n_rows, flat_rows, sized.threads);
  const std::size_t n_walked = std::min(flat_size, table.n_rows) / (out_of_bag != nullptr ? 3 : 1);
  const bool is_flat = repays_flat_trees(ensemble, table, n_walked);

  PerWorker<Walker> walkers(sized);
  run_blocks(sized, table.n_rows,
             is_flat ? flat_size : block_size(table.n_rows, 2 * cached_rows, sized.threads),
             [&](std::size_t first, std::size_t end, Worker& worker) {
               task(first, end, walkers.of(worker, ensemble, table, out_of_bag, is_flat), worker);
             });
}

}  // namespace coppice::ensemble
