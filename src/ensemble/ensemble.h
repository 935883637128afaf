#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ensemble/link.h"
#include "ensemble/packed.h"

namespace coppice::ensemble {

// Packed trees that predict link(base + scale * sum of leaves). A forest of n trees has the scale
// 1 / n, and a single tree is an ensemble of one. It views trees that somebody else owns.
struct Ensemble {
  // Without trees yet, and with a base, scale and link that change nothing.
  explicit Ensemble(std::size_t n_outputs = 0, bool has_sparse_leaves = false)
      : width(n_outputs),
        is_sparse(has_sparse_leaves),
        base(n_outputs),
        link{LinkKind::identity, std::vector<double>(n_outputs, 1)} {}

  std::vector<PackedTree> trees;
  Span<const PackedNode> nodes;  // of all the trees, which lie end to end
  // The side table, in which a general node's record has the index that the node has in `nodes`. It
  // is empty if all nodes are plain.
  Span<const GeneralNode> general_nodes;

  std::size_t width;  // the number of outputs of a leaf, and of a prediction
  bool is_sparse;     // how leaves are stored: see TreeParts

  std::vector<double> base;  // for each output
  Fraction scale{1, 1};      // above zero
  Link link;

  bool has_base() const {
    return std::any_of(base.begin(), base.end(), [](double value) { return value != 0; });
  }
  // Whether the sum of the leaves is already the prediction.
  bool is_plain_sum() const {
    return link.kind == LinkKind::identity && scale.times(1) == 1 && !has_base();
  }

  // Calls visit(output, value) for the outputs of a leaf. Those that are zero may be left out.
  template <class Visit>
  void for_each_output(const PackedTree& tree, std::uint32_t leaf, Visit visit) const {
    if (is_sparse) return for_each_class(tree, leaf, width, visit);
    if (width == 1) return visit(0, tree.leaf_values[leaf]);
    if (tree.only_output != kAllOutputs) return visit(tree.only_output, tree.leaf_values[leaf]);
    const double* const values = &tree.leaf_values[leaf * width];
    for (std::size_t k = 0; k < width; ++k) {
      if (values[k] != 0) visit(k, values[k]);
    }
  }
};

}  // namespace coppice::ensemble
