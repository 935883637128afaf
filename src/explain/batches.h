#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "support/span.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// Takes the trees a batch at a time, which bounds the memory for their results and lets those be
// summed in order. Calls run(first tree, number of trees, execution) for each batch. Jobs that use
// that execution report their progress as a part of the progress through all of the trees.
template <class Run>
void run_batches(const Execution& execution, std::size_t n_trees, std::size_t batch_size, Run run) {
  for (std::size_t first = 0; first < n_trees; first += batch_size) {
    const std::size_t size = std::min(batch_size, n_trees - first);
    const Execution batch{execution.threads, [&](std::size_t n_done, std::size_t n_tasks) {
                            constexpr std::size_t kSteps = 1000;
                            const std::size_t done =
                                first * kSteps + size * kSteps * n_done / n_tasks;
                            if (execution.watch) execution.watch(done / n_trees, kSteps);
                          }};
    // A batch may be too short for its own jobs to look for an interrupt.
    if (first > 0) batch.watch(0, 1);
    run(first, size, batch);
  }
}

// Runs compute(tree, cells, worker) on threads, with `n_cells` zeros for each tree to fill. Then
// calls take(cell, value) with the trees in order, so that the threads cannot change a sum.
template <class Compute, class Take>
void for_each_tree(const Execution& execution, std::size_t n_trees, std::size_t n_cells,
                   Compute compute, Take take) {
  constexpr std::size_t kCellsAtOnce = std::size_t{1} << 20;
  std::vector<std::vector<double>> cells;
  run_batches(execution, n_trees, std::max(kCellsAtOnce / (n_cells + 1), execution.threads),
              [&](std::size_t first, std::size_t size, const Execution& batch) {
                cells.resize(size);
                run_tasks(batch, size, [&](std::size_t i, Worker& worker) {
                  cells[i].assign(n_cells, 0);
                  compute(first + i, Span<double>(cells[i]), worker);
                });
                for (const std::vector<double>& own : cells) {
                  for (std::size_t cell = 0; cell < n_cells; ++cell) take(cell, own[cell]);
                }
              });
}

}  // namespace coppice::ensemble
