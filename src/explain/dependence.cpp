#include "explain/dependence.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "ensemble/walk.h"
#include "explain/waves.h"

namespace coppice::forest {
namespace {

using Indices = Span<std::uint32_t>;

// Rows, and places on each axis of the grid. It stands for all their combinations.
using Box = std::array<Indices, 3>;
constexpr std::size_t kRowSide = 2;

// Sends every combination of a row and a point down a tree at once. A split divides only one side
// of a box, so its cost is that side's length and not the box's volume.
class BoxWalker {
 public:
  BoxWalker(const Forest& forest, const Table& table, const Grid& grid)
      : forest_(forest), table_(table), grid_(grid) {
    sides_[1].resize(1);
    for (std::size_t i = 0; i < grid.axes.size(); ++i) sides_[i].resize(grid.axes[i].values.size());
  }

  // Calls add(box, output, value) for what each leaf gives to the box that reaches it.
  template <class Add>
  void walk(const PackedTree& tree, std::size_t first_row, std::size_t end_row, Worker& worker,
            Add add) {
    sides_[kRowSide].resize(end_row - first_row);
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      std::iota(sides_[side].begin(), sides_[side].end(), side == kRowSide ? first_row : 0);
    }
    pending_.assign(1, {{sides_[0], sides_[1], sides_[2]}, 0, 0, tree.nodes.empty()});
    while (!pending_.empty()) {
      const Visit at = pending_.back();
      pending_.pop_back();
      worker.checkpoint(at.box[kRowSide].size());
      if (!at.is_leaf) {
        divide(tree, at);
      } else if (at.first_leaf >= tree.leaf_values.size()) {
        throw Damaged();
      } else if (forest_.n_classes == 0) {
        add(at.box, 0, tree.leaf_values[at.first_leaf]);
      } else {
        for_each_class(tree, at.first_leaf, forest_.n_classes,
                       [&](std::size_t label, double share) { add(at.box, label, share); });
      }
    }
  }

  void add_to_points(const Box& box, double value, double* points) const {
    for (const std::uint32_t second : box[1]) {
      double* const line = points + second * sides_[0].size();
      for (const std::uint32_t first : box[0]) line[first] += value;
    }
  }

 private:
  struct Visit {
    Box box;
    std::size_t node, first_leaf;
    bool is_leaf;
  };

  // Reordering a side in place leaves it the same set for the boxes that still wait.
  std::size_t move_left_first(Indices indices, const PackedNode& node, const Column values) const {
    const bool is_cut = !node.has(PackedNode::kLevelMask) && !node.has(PackedNode::kLevelList);
    const double cut = node.cut();
    std::size_t n_left = 0;
    for (std::uint32_t& index : indices) {
      const double value = values[index];
      const bool is_right = is_cut && !std::isnan(value)
                                ? value >= cut
                                : goes_right<false>(forest_, node, value) != 0;
      std::swap(index, indices[n_left]);
      n_left += !is_right;
    }
    return n_left;
  }

  void divide(const PackedTree& tree, const Visit& at) {
    if (at.node >= tree.nodes.size()) throw Damaged();
    const PackedNode& node = tree.nodes[at.node];
    if (node.variable() >= table_.columns.size() || node.n_left_leaves == 0) throw Damaged();
    std::size_t side = kRowSide;
    for (std::size_t i = 0; i < grid_.axes.size(); ++i) {
      if (grid_.axes[i].variable == node.variable()) side = i;
    }
    const Indices indices = at.box[side];
    const std::size_t n_left =
        move_left_first(indices, node,
                        side == kRowSide ? table_.columns[node.variable()]
                                         : Column(grid_.axes[side].values.data()));
    if (n_left < indices.size()) {
      pending_.push_back({at.box, at.node + node.n_left_leaves, at.first_leaf + node.n_left_leaves,
                          node.has(PackedNode::kRightIsLeaf)});
      pending_.back().box[side] = indices.from(n_left);
    }
    if (n_left > 0) {
      pending_.push_back({at.box, at.node + 1, at.first_leaf, node.has(PackedNode::kLeftIsLeaf)});
      pending_.back().box[side] = indices.first(n_left);
    }
  }

  const Forest& forest_;
  const Table& table_;
  const Grid& grid_;
  std::array<std::vector<std::uint32_t>, 3> sides_;
  std::vector<Visit> pending_;
};

}  // namespace

std::vector<double> mean_dependence(const Forest& forest, const Table& table, const Grid& grid,
                                    const Execution& execution) {
  const std::size_t n_points = grid.n_points();
  const auto n_votes = static_cast<double>(table.n_rows * forest.trees.size());
  PerWorker<BoxWalker> walkers(execution);
  std::vector<double> means(n_points * forest.n_outputs());
  for_each_tree(
      execution, forest.trees.size(), means.size(),
      [&](std::size_t tree, Span<double> sums, Worker& worker) {
        BoxWalker& walker = walkers.of(worker, forest, table, grid);
        walker.walk(forest.trees[tree], 0, table.n_rows, worker,
                    [&](const Box& box, std::size_t output, double value) {
                      walker.add_to_points(box, value * static_cast<double>(box[kRowSide].size()),
                                           &sums[output * n_points]);
                    });
      },
      [&](std::size_t cell, double sum) { means[cell] += sum; });
  for (double& mean : means) mean /= n_votes;
  return means;
}

void add_individual_dependence(const Forest& forest, const Table& table, const Grid& grid,
                               double* curves, const Execution& execution) {
  constexpr std::size_t kMostRowsInBlock = 2048;
  const std::size_t n_points = grid.n_points();
  const std::size_t row_size = n_points * forest.n_outputs();
  const auto n_trees = static_cast<double>(forest.trees.size());
  PerWorker<BoxWalker> walkers(execution);
  // Each row has sums of its own, so the size of a block changes nothing.
  const std::size_t block_size = std::min(kMostRowsInBlock, table.n_rows / execution.threads + 1);
  run_blocks(
      execution, table.n_rows, block_size, [&](std::size_t first, std::size_t end, Worker& worker) {
        BoxWalker& walker = walkers.of(worker, forest, table, grid);
        for (const PackedTree& tree : forest.trees) {
          walker.walk(
              tree, first, end, worker, [&](const Box& box, std::size_t output, double value) {
                for (const std::uint32_t row : box[kRowSide]) {
                  walker.add_to_points(box, value, curves + row * row_size + output * n_points);
                }
                worker.checkpoint(box[0].size() * box[1].size());
              });
        }
        for (std::size_t i = first * row_size; i < end * row_size; ++i) curves[i] /= n_trees;
      });
}

}  // namespace coppice::forest
