#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ensemble/ensemble.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// Writes link(base + scale * sum of leaves) to `scores`, which has a column for each output.
void predict(const Ensemble& ensemble, const Table& table, double* scores,
             const Execution& execution);

// The leaf of each row in each tree, a tree at a time. A row that would be spread over several
// leaves gets the own leaf of the node at which it is first divided.
void find_leaves(const Ensemble& ensemble, const Table& table, std::uint32_t* leaves,
                 const Execution& execution);
std::vector<std::uint32_t> find_leaves(const Ensemble& ensemble, const Table& table,
                                       const Execution& execution);

// What one tree predicts on its own, which is what the ensemble would predict if all of its trees
// were copies of that one.
class TreePredictor {
 public:
  TreePredictor(const Ensemble& ensemble, std::size_t tree, bool classifies);

  // The first output or, when classifying, the likeliest class from 0, the first among ties.
  double at(std::uint32_t leaf) {
    if (is_leaf_value_) return tree_.leaf_values[leaf];
    return is_leaf_class_ ? likeliest_in(leaf) : through_link(leaf);
  }

  // Half the squared distance of the leaf's probabilities from a class. For a leaf of one class,
  // that is 1 if the class is wrong.
  double brier_score(std::uint32_t leaf, std::size_t label) {
    const double only_class = tree_.leaf_values[leaf];
    if (is_leaf_class_ && only_class >= 0) return only_class == static_cast<double>(label) ? 0 : 1;
    return mixed_brier_score(leaf, label);
  }

 private:
  double mixed_brier_score(std::uint32_t leaf, std::size_t label);
  double likeliest_in(std::uint32_t leaf) const;
  double through_link(std::uint32_t leaf);

  const Ensemble& ensemble_;
  const PackedTree& tree_;
  Fraction scale_;
  bool classifies_;
  // The two cases in which the leaf alone gives the answer, as it does in any forest.
  bool is_leaf_value_ = false;
  bool is_leaf_class_ = false;
  std::vector<double> outputs_;
};

}  // namespace coppice::ensemble
