#include "ensemble/walk.h"

#include <algorithm>

namespace coppice::ensemble {
namespace {

constexpr std::size_t kMostValuesInBlock = std::size_t{1} << 16;
constexpr std::size_t kLeastBlocks = 8;

}  // namespace

void RowBlock::load(const Table& table, std::size_t first, std::size_t end) {
  n_columns_ = table.columns.size();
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

std::size_t Walker::block_size(const Table& table) {
  const std::size_t n_rows =
      std::min(kMostValuesInBlock / (table.columns.size() + 1), table.n_rows / kLeastBlocks);
  return (n_rows / OutOfBag::kRowsInWord + 1) * OutOfBag::kRowsInWord;
}

void Walker::walk(std::size_t first, std::size_t end, Worker& worker,
                  const std::function<void(const LeafAssignments&)>& visit) {
  block_.load(table_, first, end);
  rows_.resize(2 * kCursorsInStep);
  leaves_.resize(2 * kCursorsInStep);
  for (std::size_t tree = 0; tree < ensemble_.trees.size(); ++tree) {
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

void Walker::flush(const std::function<void(const LeafAssignments&)>& visit) {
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

  for (const LeafAssignments& part : batch_) {
    std::uint32_t last_leaf = 0;
    for (std::size_t i = 0; i < part.rows.size(); ++i)
      last_leaf = std::max(last_leaf, part.leaves[i]);
    if (last_leaf >= ensemble_.trees[part.tree].n_leaves()) throw Damaged();
    visit(part);
  }
  batch_.clear();
  n_waiting_ = 0;
}

void walk_blocks(const Ensemble& ensemble, const Table& table, const OutOfBag* out_of_bag,
                 const Execution& execution,
                 const std::function<void(std::size_t, std::size_t, Walker&, Worker&)>& task) {
  const Execution sized =
      execution.sized_for(10.0 * static_cast<double>(table.n_rows * ensemble.trees.size()));
  PerWorker<Walker> walkers(sized);
  run_blocks(sized, table.n_rows, Walker::block_size(table),
             [&](std::size_t first, std::size_t end, Worker& worker) {
               task(first, end, walkers.of(worker, ensemble, table, out_of_bag), worker);
             });
}

}  // namespace coppice::ensemble
