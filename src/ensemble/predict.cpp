#include "ensemble/predict.h"

#include <algorithm>

#include "ensemble/box_walk.h"
#include "ensemble/leaf_sums.h"
#include "ensemble/sweep.h"
#include "ensemble/walk.h"

namespace coppice::ensemble {
namespace {

// Enough rows that each node divides many at once, and few enough that they stay in the cache.
constexpr std::size_t kRowsInBox = 8192;

// Runs task(first row, end row, walker, worker) on each block of the table.
template <class Task>
void walk_boxes(const Ensemble& ensemble, const Table& table, bool spreads,
                const Execution& execution, Task task) {
  const Grid no_grid;
  PerWorker<BoxWalker> walkers(execution);
  run_blocks(execution, table.n_rows, kRowsInBox,
             [&](std::size_t first, std::size_t end, Worker& worker) {
               task(first, end, walkers.of(worker, ensemble, table, no_grid, spreads), worker);
             });
}

// Walking in step starts by copying whole rows, which one tree alone would not repay. It also
// handles only plain nodes.
bool walks_in_step(const Ensemble& ensemble) {
  return ensemble.general_nodes.empty() && ensemble.trees.size() > 1;
}

// The rows of a box share a leaf, so the sums are kept in the columns of `scores` themselves.
void predict_by_boxes(const Ensemble& ensemble, const Table& table, double* scores,
                      const Execution& execution) {
  const std::size_t stride = table.n_rows;
  const auto task = [&](std::size_t first, std::size_t end, BoxWalker& walker, Worker& worker) {
    for (std::size_t k = 0; k < ensemble.width; ++k) {
      std::fill_n(scores + k * stride + first, end - first, 0.0);
    }
    for (std::size_t tree = 0; tree < ensemble.trees.size(); ++tree) {
      walker.walk(tree, first, end, worker, [&](const Box& box, std::uint32_t leaf, double share) {
        ensemble.for_each_output(ensemble.trees[tree], leaf, [&](std::size_t k, double value) {
          const double term = share * value * ensemble.link.weights[k];
          double* const column = scores + k * stride;
          for (const std::uint32_t row : box[kRowSide]) column[row] += term;
        });
      });
    }
    if (ensemble.is_plain_sum()) return;
    for (std::size_t row = first; row < end; ++row) {
      ensemble.link.apply(ensemble.base, ensemble.scale, scores + row, stride);
    }
  };
  walk_boxes(ensemble, table, true, execution, task);
}

}  // namespace

void predict(const Ensemble& ensemble, const Table& table, double* scores,
             const Execution& execution) {
  if (suits_sweep(ensemble, table)) return predict_by_sweep(ensemble, table, scores, execution);
  if (!walks_in_step(ensemble)) return predict_by_boxes(ensemble, table, scores, execution);
  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    LeafSums sums(ensemble, end - first);
    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      sums.add(assigned, [](std::size_t, std::size_t, const double*) {});
    });
    sums.write(scores + first, table.n_rows, [&](std::size_t /*row*/) { return ensemble.scale; });
  };
  walk_blocks(ensemble, table, nullptr, ensemble.width, execution, task);
}

void find_leaves(const Ensemble& ensemble, const Table& table, std::uint32_t* leaves,
                 const Execution& execution) {
  const auto in_step = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      std::uint32_t* const of_block = leaves + assigned.tree * table.n_rows + first;
      for (std::size_t i = 0; i < assigned.rows.size(); ++i) {
        of_block[assigned.rows[i]] = assigned.leaves[i];
      }
    });
  };
  const auto by_boxes = [&](std::size_t first, std::size_t end, BoxWalker& walker, Worker& worker) {
    for (std::size_t tree = 0; tree < ensemble.trees.size(); ++tree) {
      std::uint32_t* const of_tree = leaves + tree * table.n_rows;
      walker.walk(tree, first, end, worker,
                  [=](const Box& box, std::uint32_t leaf, double /*share*/) {
                    for (const std::uint32_t row : box[kRowSide]) of_tree[row] = leaf;
                  });
    }
  };
  if (walks_in_step(ensemble)) {
    walk_blocks(ensemble, table, nullptr, 0, execution, in_step);
  } else {
    walk_boxes(ensemble, table, false, execution, by_boxes);
  }
}

std::vector<std::uint32_t> find_leaves(const Ensemble& ensemble, const Table& table,
                                       const Execution& execution) {
  std::vector<std::uint32_t> leaves(ensemble.trees.size() * table.n_rows);
  find_leaves(ensemble, table, leaves.data(), execution);
  return leaves;
}

TreePredictor::TreePredictor(const Ensemble& ensemble, std::size_t tree, bool classifies)
    : ensemble_(ensemble),
      tree_(ensemble.trees[tree]),
      scale_(ensemble.scale.times(static_cast<double>(ensemble.trees.size())), 1),
      classifies_(classifies) {
  if (ensemble.has_base()) return;
  is_leaf_class_ = classifies && ensemble.is_sparse;
  is_leaf_value_ = !classifies && !ensemble.is_sparse && ensemble.width == 1 &&
                   ensemble.link.kind == LinkKind::identity && scale_.times(1) == 1;
}

double TreePredictor::likeliest_in(std::uint32_t leaf) const {
  std::size_t leader = 0;
  double lead = -1;
  for_each_class(tree_, leaf, ensemble_.width, [&](std::size_t label, double share) {
    const double vote = share * ensemble_.link.weights[label];
    if (vote > lead || (vote == lead && label < leader)) {
      leader = label;
      lead = vote;
    }
  });
  return static_cast<double>(leader);
}

double TreePredictor::mixed_brier_score(std::uint32_t leaf, std::size_t label) {
  double total = 0;
  double squares = 0;
  double own = 0;
  const auto add = [&](std::size_t k, double vote) {
    total += vote;
    squares += vote * vote;
    own += k == label ? vote : 0;
  };
  if (is_leaf_class_) {
    for_each_class(tree_, leaf, ensemble_.width,
                   [&](std::size_t k, double share) { add(k, share * ensemble_.link.weights[k]); });
  } else {
    through_link(leaf);
    for (std::size_t k = 0; k < outputs_.size(); ++k) add(k, outputs_[k]);
  }
  return (1 + squares / (total * total)) / 2 - own / total;
}

double TreePredictor::through_link(std::uint32_t leaf) {
  const std::vector<double>& weights = ensemble_.link.weights;
  outputs_.assign(ensemble_.width, 0);
  ensemble_.for_each_output(tree_, leaf,
                            [&](std::size_t k, double value) { outputs_[k] = value * weights[k]; });
  ensemble_.link.apply(ensemble_.base, scale_, outputs_.data(), 1);
  if (!classifies_) return outputs_[0];
  return static_cast<double>(std::max_element(outputs_.begin(), outputs_.end()) - outputs_.begin());
}

}  // namespace coppice::ensemble
