// The packed form of a tree, which is the form that predicts. Models of many trees store it in R's
// own vectors, and it is read there in place.
//
// A tree is its inner nodes in preorder, and its leaves from left to right. Leaves are not nodes,
// which halves both the model and the memory that a prediction touches. There are two kinds of
// inner node:
//
// - A plain node has one split and two children, and sends every row to one of them. It fits in
//   one PackedNode.
// - A general node may have surrogates and any number of children, and a row that it cannot place
//   may stop there or be spread over the children. It takes one PackedNode for each child, and has
//   a GeneralNode in a side table. The first leaf of its subtree is the node's own, and holds what
//   a row that stops there is given.
//
// With either kind, a subtree has one PackedNode fewer than it has leaves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "data/table.h"
#include "support/span.h"
#include "support/vector_math.h"
#include "tree/tree.h"

namespace coppice::ensemble {

struct Damaged : std::runtime_error {
  Damaged() : std::runtime_error("The model is damaged: its trees are not valid.") {}
};

// Four 32-bit words, so that R can hold and save it as integers on any platform.
struct PackedNode {
  enum Flags : std::uint32_t {
    kLeftIsLeaf = 1,
    kRightIsLeaf = 2,
    kMissingGoesRight = 4,
    // The operand has a bit for each level that goes right; bit 0 is missing.
    kLevelMask = 8,
    // The operand's words are the start and length of a piece of `level_lists`, with the levels
    // that do not go where missing values do: in ascending order or, with kLevelMask, as bits.
    kLevelList = 16,
  };
  static constexpr int kFlagBits = 5;
  // The greatest number that fits above the flags is no variable, but marks a general node.
  static constexpr Variable kGeneral = UINT32_MAX >> kFlagBits;
  static constexpr std::size_t kMostVariables = kGeneral;
  static constexpr std::uint32_t kMostMaskLevels = 63;

  // Without a flag for levels, the operand is a cut. Values at or above it go right.
  std::uint32_t operand_low, operand_high;
  std::uint32_t test;  // the variable, above the flags
  std::uint32_t n_left_leaves;

  Variable variable() const { return test >> kFlagBits; }
  bool has(Flags flag) const { return (test & flag) != 0; }
  std::uint64_t operand() const { return std::uint64_t{operand_high} << 32 | operand_low; }
  double cut() const { return bit_cast<double>(operand()); }
  void set_operand(std::uint64_t bits) {
    operand_low = static_cast<std::uint32_t>(bits);
    operand_high = static_cast<std::uint32_t>(bits >> 32);
  }
};

// The side table's record of a general node. The PackedNode for each of its children holds that
// child's training weight as the operand, the number of the subtree's leaves that come before the
// child's as `n_left_leaves`, and kLeftIsLeaf if the child is a leaf.
struct GeneralNode {
  // The primary split, then its surrogates.
  std::vector<Split> splits;
  // For a row that no split can place. With kNoBranch, the row stops or is spread.
  Branch default_branch = kNoBranch;
  std::uint32_t n_children = 0;
  double weight = 0;
  // The sum of the children's weights if unplaced rows are spread over them, and else 0.
  double spread_weight = 0;
};

inline constexpr std::uint32_t kAllOutputs = UINT32_MAX;

// One tree's parts, owned while it grows and viewed afterwards.
template <template <class> class Array>
struct TreeParts {
  Array<PackedNode> nodes;
  // Dense leaves have a number here for each output, side by side. Sparse leaves hold class shares
  // that sum to 1, and have one entry each: the leaf's only class, from 0, or for a leaf of several
  // classes -1 - its offset in `mixtures`.
  Array<double> leaf_values;
  // The bits of floats, in units of the mean weight of a row. Only explanations use them.
  Array<std::uint32_t> leaf_weights;
  Array<std::uint32_t> level_lists;
  // Each mixture is its number of classes, then a class and its share for each. A survival forest
  // keeps its curves here instead, as methods/forest/survival.h describes.
  Array<double> mixtures;
  // A tree may add to one output alone, as in boosting. Each leaf then has just one number.
  std::uint32_t only_output = kAllOutputs;

  std::size_t n_leaves() const { return nodes.size() + 1; }
};

template <class T>
using Owned = std::vector<T>;
template <class T>
using Viewed = Span<const T>;
using GrownTree = TreeParts<Owned>;
using PackedTree = TreeParts<Viewed>;

// The whole part of a stored number, which must be an index below `end`.
inline std::size_t index_below(double value, std::size_t end) {
  if (!(value >= 0 && value < static_cast<double>(end))) throw Damaged();
  return static_cast<std::size_t>(static_cast<std::int64_t>(value));
}

// Calls visit(class, share) for each class in a sparse leaf.
template <class Visit>
void for_each_class(const PackedTree& tree, std::uint32_t leaf, std::size_t n_classes,
                    Visit visit) {
  const double value = tree.leaf_values[leaf];
  if (value >= 0) return visit(index_below(value, n_classes), 1.0);
  const Span<const double> mixture =
      tree.mixtures.from(index_below(-1 - value, tree.mixtures.size()));
  const std::size_t n_mixed = index_below(mixture[0], (mixture.size() + 1) / 2);
  for (std::size_t i = 0; i < n_mixed; ++i) {
    visit(index_below(mixture[1 + 2 * i], n_classes), mixture[2 + 2 * i]);
  }
}

}  // namespace coppice::ensemble
