// The contingency table of a split: the responses of a node's rows, summed for each branch. Every
// score of a split with any number of branches is computed from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/sample.h"
#include "split/splitter.h"
#include "tree/tree.h"

namespace coppice {

// How rows that lack the split's variable count towards its score.
enum class MissingScoring : std::uint8_t {
  discount,  // they gain nothing (C4.5)
  spread,    // each branch gets its share of them (ID3)
  branch     // they are a branch of their own
};

// In the scan's units: impurities are multiplied by weight, and entropies are in nats.
struct SplitScores {
  double weight = 0;  // of the rows that were scored
  double before = 0;
  double gain = 0;
  double split_info = 0;
};

// A cell holds the weight of each class or, for numbers, the weight, sum and sum of squares.
class BranchTable {
 public:
  static constexpr std::size_t kNumberWidth = 3;

  // No classes means numbers.
  explicit BranchTable(std::size_t n_classes)
      : is_classes_(n_classes > 0), width_(is_classes_ ? n_classes : kNumberWidth) {}

  // Numbers are measured from `origin`, so that a large offset loses no digits.
  void reset(std::size_t n_branches, double origin);
  std::size_t add_branch();
  void fill(const Node& node, const Table& table, Samples samples);

  bool is_classes() const { return is_classes_; }
  std::size_t width() const { return width_; }
  std::size_t n_branches() const { return cells_.size() / width_ - 1; }
  double origin() const { return origin_; }

  // The cell of kNoBranch is for the rows that lack the variable.
  double* cell(std::ptrdiff_t branch) { return cells_.data() + (branch + 1) * width_; }
  const double* cell(std::ptrdiff_t branch) const { return cells_.data() + (branch + 1) * width_; }
  double weight(const double* cell) const;

  void add(std::ptrdiff_t branch, const Sample& sample) {
    double* const sums = cell(branch);
    if (is_classes_) {
      sums[sample.label] += sample.weight;
      return;
    }
    const double deviation = sample.value - origin_;
    sums[0] += sample.weight;
    sums[1] += sample.weight * deviation;
    sums[2] += sample.weight * deviation * deviation;
  }
  void add_cell(std::ptrdiff_t branch, const double* other, double factor = 1);

  // The number of branches that weigh something, and at least `least_weight`.
  std::size_t count_branches(double least_weight) const;

  // For chi-square, the gain is Pearson's statistic. Spreading changes the cells.
  SplitScores score(CriterionKind criterion, MissingScoring rule);

  // Multiplied by weight. For chi-square, call score() first.
  double impurity(const double* cell, CriterionKind criterion) const;

 private:
  void spread_missing();

  bool is_classes_;
  std::size_t width_;
  double origin_ = 0;
  std::vector<double> cells_, total_;
};

// Sums of fractional rows may fall short of a whole number by rounding.
inline constexpr double kWeightSlack = 1e-6;

inline bool reaches(double weight, double least_weight) {
  return weight > least_weight - kWeightSlack;
}

// The fewest whole rows that reach a weight, and one at least.
inline std::size_t rows_to_reach(double weight) {
  return weight <= 1 ? 1 : static_cast<std::size_t>(weight - kWeightSlack) + 1;
}

}  // namespace coppice
