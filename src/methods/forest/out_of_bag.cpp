#include "methods/forest/out_of_bag.h"

#include <algorithm>

#include "ensemble/leaf_sums.h"
#include "ensemble/walk.h"

namespace coppice::forest {

using namespace ensemble;

namespace {

struct ErrorSum {
  double loss = 0;
  double weight = 0;
};

}  // namespace

std::vector<double> predict_out_of_bag(const Ensemble& forest, const Table& table,
                                       const Response& response, const OutOfBag& out_of_bag,
                                       double* scores, int* n_votes, const Execution& execution) {
  const std::size_t n_trees = forest.trees.size();
  const std::size_t block_size = Walker::block_size(table);
  std::vector<std::vector<ErrorSum>> block_errors((table.n_rows + block_size - 1) / block_size);

  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    LeafSums votes(forest, end - first);
    int* const counts = n_votes + first;
    std::fill(counts, n_votes + end, 0);
    std::vector<double> losses(end - first);
    std::vector<std::uint32_t> leaders(end - first);
    std::vector<ErrorSum>& errors = block_errors[first / block_size];
    errors.resize(n_trees);
    ErrorSum running;

    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      ErrorSum change;
      for (const std::size_t row : assigned.rows) {
        change.weight += (counts[row]++ == 0) * response.total_weight(first + row);
      }
      votes.add(assigned, [&](std::size_t row, std::size_t output, const double* sums) {
        double loss = 0;
        if (response.n_classes == 0) {
          const double residual = sums[0] / counts[row] - response.values[first + row];
          loss = residual * residual;
        } else {
          const std::uint32_t leader = leaders[row];
          const bool leads =
              (sums[output] > sums[leader]) | ((sums[output] == sums[leader]) & (output < leader));
          leaders[row] = leads ? output : leader;
          loss = leaders[row] != response.values[first + row];
        }
        change.loss += response.total_weight(first + row) * (loss - losses[row]);
        losses[row] = loss;
      });
      running = {running.loss + change.loss, running.weight + change.weight};
      errors[assigned.tree] = running;
    });
    votes.write(scores + first, table.n_rows,
                [&](std::size_t row) { return Fraction(1, counts[row]); });
  };
  walk_blocks(forest, table, &out_of_bag, execution, task);

  std::vector<double> curve(n_trees);
  for (std::size_t tree = 0; tree < n_trees; ++tree) {
    ErrorSum total;
    for (const std::vector<ErrorSum>& errors : block_errors) {
      total = {total.loss + errors[tree].loss, total.weight + errors[tree].weight};
    }
    curve[tree] = std::max(total.loss, 0.0) / total.weight;
  }
  return curve;
}

}  // namespace coppice::forest
