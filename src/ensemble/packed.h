// The form in which a forest is stored and predicts. It is read in place from R's vectors.
//
// A tree is its inner nodes in preorder, and its leaves from left to right. Leaves are not nodes,
// which halves both the model and the memory that a prediction touches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "data/table.h"
#include "support/span.h"

namespace coppice::forest {

struct Damaged : std::runtime_error {
  Damaged() : std::runtime_error("The model is damaged: its trees are not valid.") {}
};

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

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
  static constexpr std::size_t kMostVariables = std::size_t{1} << (32 - kFlagBits);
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

// One tree's parts, owned while it grows and viewed afterwards.
template <template <class> class Array>
struct TreeParts {
  Array<PackedNode> nodes;
  // A number or a class from 0. A leaf of several classes has -1 - its offset in `mixtures`.
  Array<double> leaf_values;
  // The bits of floats, in units of the mean weight of a row. Only explanations use them.
  Array<std::uint32_t> leaf_weights;
  Array<std::uint32_t> level_lists;
  // Each mixture is its number of classes, then a class and its share for each.
  Array<double> mixtures;
};

template <class T>
using Owned = std::vector<T>;
template <class T>
using Viewed = Span<const T>;
using GrownTree = TreeParts<Owned>;
using PackedTree = TreeParts<Viewed>;

struct Forest {
  std::vector<PackedTree> trees;
  Span<const PackedNode> nodes;  // of all the trees, which lie end to end
  std::size_t n_classes = 0;     // 0 for numbers
  // What the mean of the trees' class shares is multiplied by, to follow the user's priors.
  Span<const double> class_ratios;

  std::size_t n_outputs() const { return n_classes == 0 ? 1 : n_classes; }
};

// Calls visit(class, share) for each class in a leaf.
template <class Visit>
void for_each_class(const PackedTree& tree, std::uint32_t leaf, std::size_t n_classes,
                    Visit visit) {
  const auto index_below = [](double value, std::size_t end) {
    if (!(value >= 0 && value < static_cast<double>(end))) throw Damaged();
    return static_cast<std::size_t>(static_cast<std::int64_t>(value));
  };
  const double value = tree.leaf_values[leaf];
  if (value >= 0) return visit(index_below(value, n_classes), 1.0);
  const Span<const double> mixture =
      tree.mixtures.from(index_below(-1 - value, tree.mixtures.size()));
  const std::size_t n_mixed = index_below(mixture[0], (mixture.size() + 1) / 2);
  for (std::size_t i = 0; i < n_mixed; ++i) {
    visit(index_below(mixture[1 + 2 * i], n_classes), mixture[2 + 2 * i]);
  }
}

}  // namespace coppice::forest
