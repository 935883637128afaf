#include "explain/dependence.h"

#include <algorithm>

#include "explain/batches.h"

namespace coppice::ensemble {
namespace {

// Adds a value to the points of a box. `points` has `n_across` for each place on the second axis.
void add_to_points(const Box& box, double value, double* points, std::size_t n_across) {
  for (const std::uint32_t second : box[1]) {
    double* const line = points + second * n_across;
    for (const std::uint32_t first : box[0]) line[first] += value;
  }
}

}  // namespace

std::vector<double> mean_dependence(const Ensemble& ensemble, const Table& table, Weights weights,
                                    const Grid& grid, const Execution& execution) {
  const std::size_t n_points = grid.n_points();
  const std::size_t n_across = grid.size_of(0);
  PerWorker<BoxWalker> walkers(execution);
  std::vector<double> means(n_points * ensemble.width);
  const auto sum_tree = [&](std::size_t tree, Span<double> sums, Worker& worker) {
    const auto reach = [&](const Box& box, std::uint32_t leaf, double share) {
      double weight = weights.are_unit() ? static_cast<double>(box[kRowSide].size()) : 0;
      if (!weights.are_unit()) {
        for (const std::uint32_t row : box[kRowSide]) weight += weights[row];
      }
      ensemble.for_each_output(ensemble.trees[tree], leaf, [&](std::size_t k, double value) {
        add_to_points(box, value * (share * weight), &sums[k * n_points], n_across);
      });
    };
    walkers.of(worker, ensemble, table, grid).walk(tree, 0, table.n_rows, worker, reach);
  };
  for_each_tree(execution, ensemble.trees.size(), means.size(), sum_tree,
                [&](std::size_t cell, double sum) { means[cell] += sum; });
  double total = 0;
  for (std::size_t row = 0; row < table.n_rows; ++row) total += weights[row];
  for (std::size_t cell = 0; cell < means.size(); ++cell) {
    means[cell] = ensemble.base[cell / n_points] + ensemble.scale.times(means[cell] / total);
  }
  return means;
}

void individual_dependence(const Ensemble& ensemble, const Table& table, const Grid& grid,
                           double* curves, const Execution& execution) {
  constexpr std::size_t kMostRowsInBlock = 2048;
  const std::size_t n_points = grid.n_points();
  const std::size_t n_across = grid.size_of(0);
  const std::size_t row_size = n_points * ensemble.width;
  PerWorker<BoxWalker> walkers(execution);
  const auto task = [&](std::size_t first, std::size_t end, Worker& worker) {
    BoxWalker& walker = walkers.of(worker, ensemble, table, grid);
    for (std::size_t tree = 0; tree < ensemble.trees.size(); ++tree) {
      walker.walk(tree, first, end, worker, [&](const Box& box, std::uint32_t leaf, double share) {
        ensemble.for_each_output(ensemble.trees[tree], leaf, [&](std::size_t k, double value) {
          const double term = share * value * ensemble.link.weights[k];
          for (const std::uint32_t row : box[kRowSide]) {
            add_to_points(box, term, curves + row * row_size + k * n_points, n_across);
          }
          worker.checkpoint(box[0].size() * box[1].size());
        });
      });
    }
    for (std::size_t row = first; row < end; ++row) {
      for (std::size_t point = 0; point < n_points; ++point) {
        ensemble.link.apply(ensemble.base, ensemble.scale, curves + row * row_size + point,
                            n_points);
      }
    }
  };
  // Each row has sums of its own, so the size of a block changes nothing.
  const std::size_t block_size = std::min(kMostRowsInBlock, table.n_rows / execution.threads + 1);
  run_blocks(execution, table.n_rows, block_size, task);
}

}  // namespace coppice::ensemble
