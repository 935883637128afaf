#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ensemble/walk.h"

namespace coppice::ensemble {

// For each row of a block, the sum of the leaves that it has reached, times the link's weights.
class LeafSums {
 public:
  LeafSums(const Ensemble& ensemble, std::size_t n_rows)
      : ensemble_(ensemble), n_rows_(n_rows), sums_(n_rows * ensemble.width) {}

  // Adds each row's leaf, and calls changed(row, output, the row's sums) after each change.
  template <class Changed>
  void add(const LeafAssignments& assigned, Changed changed) {
    const PackedTree& tree = ensemble_.trees[assigned.tree];
    const std::size_t width = ensemble_.width;
    const double* const weights = ensemble_.link.weights.data();
    const auto add_each = [&](auto for_each_output) {
      for (std::size_t i = 0; i < assigned.rows.size(); ++i) {
        const std::size_t row = assigned.rows[i];
        double* const sums = &sums_[row * width];
        for_each_output(assigned.leaves[i], [&](std::size_t k, double value) {
          sums[k] += value * weights[k];
          changed(row, k, sums);
        });
      }
    };
    // The two common kinds of leaf get loops of their own, which need not ask for the kind.
    if (ensemble_.is_sparse) {
      add_each([&](std::uint32_t leaf, auto visit) { for_each_class(tree, leaf, width, visit); });
    } else if (width == 1) {
      add_each([&](std::uint32_t leaf, auto visit) { visit(0, tree.leaf_values[leaf]); });
    } else {
      add_each(
          [&](std::uint32_t leaf, auto visit) { ensemble_.for_each_output(tree, leaf, visit); });
    }
  }

  // Writes the predictions, which uses up the sums. `scores` is the block's place in a matrix with
  // `stride` rows, and scale_of(row) gives the Fraction by which a row's sum is scaled.
  template <class ScaleOf>
  void write(double* scores, std::size_t stride, ScaleOf scale_of) {
    const std::size_t width = ensemble_.width;
    for (std::size_t row = 0; row < n_rows_; ++row) {
      double* const sums = &sums_[row * width];
      ensemble_.link.apply(ensemble_.base, scale_of(row), sums, 1);
      for (std::size_t k = 0; k < width; ++k) scores[k * stride + row] = sums[k];
    }
  }

 private:
  const Ensemble& ensemble_;
  std::size_t n_rows_;
  std::vector<double> sums_;
};

}  // namespace coppice::ensemble
