// The contingency table of a split: the responses of a node's rows, summed for each branch. Every
// score of a split with any number of branches is computed from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/sample.h"
#include "split/splitter.h"
#include "tree/cases.h"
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

// A cell holds the weight of each class or, for numbers, the weight, sum and sum of squares. With
// relative weights, the number of cases and the sum of their squared weights come after those.
class BranchTable {
 public:
  static constexpr std::size_t kNumberWidth = 3;

  // No classes means numbers.
  explicit BranchTable(std::size_t n_classes, Cases cases = {})
      : is_classes_(n_classes > 0),
        width_(is_classes_ ? n_classes : kNumberWidth),
        cell_size_(width_ + (cases.is_weighted() ? 2 : 0)),
        cases_(cases) {}

  // Numbers are measured from `origin`, so that a large offset loses no digits.
  void reset(std::size_t n_branches, double origin);
  std::size_t add_branch();
  void fill(const Node& node, const Table& table, Samples samples);

  bool is_classes() const { return is_classes_; }
  bool is_weighted() const { return cases_.is_weighted(); }
  // How many of a cell's numbers are sums of the response, and how many it has in all.
  std::size_t width() const { return width_; }
  std::size_t cell_size() const { return cell_size_; }
  std::size_t n_branches() const { return cells_.size() / cell_size_ - 1; }
  double origin() const { return origin_; }

  // The cell of kNoBranch is for the rows that lack the variable.
  double* cell(std::ptrdiff_t branch) { return cells_.data() + (branch + 1) * cell_size_; }
  const double* cell(std::ptrdiff_t branch) const {
    return cells_.data() + (branch + 1) * cell_size_;
  }
  double weight(const double* cell) const;
  double n_cases(const double* cell) const { return is_weighted() ? cell[width_] : weight(cell); }

  void add(std::ptrdiff_t branch, const Sample& sample) {
    double* const sums = cell(branch);
    if (is_weighted()) {
      sums[width_] += cases_.of(sample);
      sums[width_ + 1] += cases_.squared_weight(sample);
    }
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

  // Scales each branch to weigh its effective sample size divided by `design_effect`, so that a
  // test can take weights for rows. Without relative weights it does nothing.
  void scale_to_effective_sizes(double design_effect);

  // The number of branches that weigh something, and have at least `least_cases`.
  std::size_t count_branches(double least_cases) const;

  // For chi-square, the gain is Pearson's statistic. Spreading changes the cells.
  SplitScores score(CriterionKind criterion, MissingScoring rule);

  // Multiplied by weight. For chi-square, call score() first.
  double impurity(const double* cell, CriterionKind criterion) const;

 private:
  void spread_missing();

  bool is_classes_;
  std::size_t width_, cell_size_;
  Cases cases_;
  double origin_ = 0;
  std::vector<double> cells_, total_;
};

// Sums of fractional rows may fall short of a whole number by rounding.
inline constexpr double kWeightSlack = 1e-6;

inline bool reaches(double size, double least_size) { return size > least_size - kWeightSlack; }

// The fewest whole rows that reach a weight, and one at least.
inline std::size_t rows_to_reach(double weight) {
  return weight <= 1 ? 1 : static_cast<std::size_t>(weight - kWeightSlack) + 1;
}

}  // namespace coppice
