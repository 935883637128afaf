#include "tree/search/branch_table.h"

#include <algorithm>
#include <numeric>

#include "split/class_criteria.h"

namespace coppice {

void BranchTable::reset(std::size_t n_branches, double origin) {
  cells_.assign((n_branches + 1) * cell_size_, 0);
  origin_ = origin;
}

std::size_t BranchTable::add_branch() {
  cells_.resize(cells_.size() + cell_size_);
  return n_branches() - 1;
}

void BranchTable::fill(const Node& node, const Table& table, Samples samples) {
  reset(node.n_children, samples[0].value);
  for (const Sample& sample : samples) add(node.branch_for(table, sample.row), sample);
}

double BranchTable::weight(const double* cell) const {
  return is_classes_ ? std::accumulate(cell, cell + width_, 0.0) : cell[0];
}

void BranchTable::add_cell(std::ptrdiff_t branch, const double* other, double factor) {
  double* const sums = cell(branch);
  for (std::size_t k = 0; k < cell_size_; ++k) sums[k] += factor * other[k];
}

void BranchTable::scale_to_effective_sizes(double design_effect) {
  if (!is_weighted()) return;
  for (std::size_t i = 0; i < n_branches(); ++i) {
    double* const sums = cell(i);
    const double squares = sums[width_ + 1];
    const double factor = squares > 0 ? weight(sums) / squares / design_effect : 0;
    for (std::size_t k = 0; k < width_; ++k) sums[k] *= factor;
  }
}

std::size_t BranchTable::count_branches(double least_cases) const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < n_branches(); ++i) {
    const double own = n_cases(cell(i));
    count += own > 0 && reaches(own, least_cases);
  }
  return count;
}

double BranchTable::impurity(const double* cell, CriterionKind criterion) const {
  const double own = weight(cell);
  if (own <= 0) return 0;
  double sum = 0;
  switch (criterion) {
    case CriterionKind::entropy:
      for (std::size_t k = 0; k < width_; ++k) sum += XLogX::of(cell[k]);
      return XLogX::of(own) - sum;
    case CriterionKind::gini:
      return own - std::inner_product(cell, cell + width_, cell, 0.0) / own;
    case CriterionKind::misclassification:
      return own - *std::max_element(cell, cell + width_);
    case CriterionKind::chi_square: {
      // Minus the cell's part of the statistic, which is 0 for the total.
      const double share = own / weight(total_.data());
      for (std::size_t k = 0; k < width_; ++k) {
        const double expected = share * total_[k];
        if (expected > 0) sum += (cell[k] - expected) * (cell[k] - expected) / expected;
      }
      return -sum;
    }
    default:
      return cell[2] - cell[1] * cell[1] / own;
  }
}

void BranchTable::spread_missing() {
  double known_weight = 0;
  for (std::size_t i = 0; i < n_branches(); ++i) known_weight += weight(cell(i));
  if (known_weight <= 0) return;
  for (std::size_t i = 0; i < n_branches(); ++i) {
    add_cell(i, cell(kNoBranch), weight(cell(i)) / known_weight);
  }
  std::fill_n(cell(kNoBranch), cell_size_, 0.0);
}

SplitScores BranchTable::score(CriterionKind criterion, MissingScoring rule) {
  const double* const missing = cell(kNoBranch);
  if (rule == MissingScoring::spread && weight(missing) > 0) spread_missing();
  const std::ptrdiff_t first = rule == MissingScoring::branch ? kNoBranch : 0;
  const auto end = static_cast<std::ptrdiff_t>(n_branches());
  total_.assign(width_, 0);
  for (std::ptrdiff_t i = first; i < end; ++i) {
    for (std::size_t k = 0; k < width_; ++k) total_[k] += cell(i)[k];
  }

  SplitScores scores{weight(total_.data()), impurity(total_.data(), criterion)};
  scores.gain = scores.before;
  for (std::ptrdiff_t i = first; i < end; ++i) scores.gain -= impurity(cell(i), criterion);
  double all = 0;
  for (std::ptrdiff_t i = kNoBranch; i < end; ++i) {
    const double own = weight(cell(i));
    all += own;
    scores.split_info -= XLogX::of(own);
  }
  scores.split_info += XLogX::of(all);
  return scores;
}

}  // namespace coppice
