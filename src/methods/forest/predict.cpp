#include "methods/forest/predict.h"

#include <algorithm>

#include "ensemble/walk.h"

namespace coppice::forest {
namespace {

// The sums of the trees' votes for a block of rows.
class Votes {
 public:
  Votes(const Forest& forest, std::size_t n_rows)
      : forest_(forest), n_rows_(n_rows), sums_(n_rows * forest.n_outputs()) {}

  // Calls changed(row, output, the row's sums) after each change.
  template <class Changed>
  void add(const Arrivals& arrivals, Changed changed) {
    const PackedTree& tree = forest_.trees[arrivals.tree];
    const std::size_t n_classes = forest_.n_classes;
    for (std::size_t i = 0; i < arrivals.rows.size(); ++i) {
      const std::size_t row = arrivals.rows[i];
      if (n_classes == 0) {
        sums_[row] += tree.leaf_values[arrivals.leaves[i]];
        changed(row, 0, &sums_[row]);
        continue;
      }
      double* const sums = &sums_[row * n_classes];
      for_each_class(tree, arrivals.leaves[i], n_classes, [&](std::size_t label, double share) {
        sums[label] += share * forest_.class_ratios[label];
        changed(row, label, sums);
      });
    }
  }

  // `scores` is the block's place in a matrix with `stride` rows.
  template <class CountOf>
  void write(double* scores, std::size_t stride, CountOf n_votes_of) const {
    const std::size_t n_outputs = forest_.n_outputs();
    for (std::size_t row = 0; row < n_rows_; ++row) {
      const double* const sums = &sums_[row * n_outputs];
      double total = forest_.n_classes == 0 ? n_votes_of(row) : 0;
      for (std::size_t k = 0; k < forest_.n_classes; ++k) total += sums[k];
      for (std::size_t k = 0; k < n_outputs; ++k) scores[k * stride + row] = sums[k] / total;
    }
  }

 private:
  const Forest& forest_;
  std::size_t n_rows_;
  std::vector<double> sums_;
};

struct ErrorSum {
  double loss = 0;
  double weight = 0;
};

}  // namespace

void predict(const Forest& forest, const Table& table, double* scores, const Execution& execution) {
  walk_blocks(forest, table, nullptr, execution,
              [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
                Votes votes(forest, end - first);
                walker.walk(first, end, worker, [&](const Arrivals& arrivals) {
                  votes.add(arrivals, [](std::size_t, std::size_t, const double*) {});
                });
                votes.write(scores + first, table.n_rows,
                            [&](std::size_t /*row*/) { return forest.trees.size(); });
              });
}

std::vector<double> predict_out_of_bag(const Forest& forest, const Table& table,
                                       const Response& response, const OutOfBag& out_of_bag,
                                       double* scores, int* n_votes, const Execution& execution) {
  const std::size_t n_trees = forest.trees.size();
  const std::size_t block_size = Walker::block_size(table);
  std::vector<std::vector<ErrorSum>> block_errors((table.n_rows + block_size - 1) / block_size);

  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    Votes votes(forest, end - first);
    int* const counts = n_votes + first;
    std::fill(counts, n_votes + end, 0);
    std::vector<double> losses(end - first);
    std::vector<std::uint32_t> leaders(end - first);
    std::vector<ErrorSum>& errors = block_errors[first / block_size];
    errors.resize(n_trees);
    ErrorSum running;

    walker.walk(first, end, worker, [&](const Arrivals& arrivals) {
      ErrorSum change;
      for (const std::size_t row : arrivals.rows) {
        change.weight += (counts[row]++ == 0) * response.weights[first + row];
      }
      votes.add(arrivals, [&](std::size_t row, std::size_t output, const double* sums) {
        double loss = 0;
        if (forest.n_classes == 0) {
          const double residual = sums[0] / counts[row] - response.values[first + row];
          loss = residual * residual;
        } else {
          const std::uint32_t leader = leaders[row];
          const bool leads =
              (sums[output] > sums[leader]) | ((sums[output] == sums[leader]) & (output < leader));
          leaders[row] = leads ? output : leader;
          loss = leaders[row] != response.values[first + row];
        }
        change.loss += response.weights[first + row] * (loss - losses[row]);
        losses[row] = loss;
      });
      running = {running.loss + change.loss, running.weight + change.weight};
      errors[arrivals.tree] = running;
    });
    votes.write(scores + first, table.n_rows, [&](std::size_t row) { return counts[row]; });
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

double leaf_prediction(const Forest& forest, const PackedTree& tree, std::uint32_t leaf) {
  if (forest.n_classes == 0) return tree.leaf_values[leaf];
  std::size_t leader = 0;
  double lead = -1;
  for_each_class(tree, leaf, forest.n_classes, [&](std::size_t label, double share) {
    const double vote = share * forest.class_ratios[label];
    if (vote > lead || (vote == lead && label < leader)) {
      leader = label;
      lead = vote;
    }
  });
  return static_cast<double>(leader);
}

}  // namespace coppice::forest
