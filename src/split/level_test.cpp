#include "split/level_test.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace coppice {
namespace {

// In standard deviations. A forest averages away the few splits that pass so low a bar by chance.
constexpr double kLeastEvidence = 1;
// Where most levels have one row, a few pairs that agree say little about all the others. So this
// share of the differences between the levels must be more than chance, too.
constexpr double kLeastRealShare = 0.08;

// The entries of a level's cell.
enum : std::uint8_t { kRows, kSquares, kSums };

double sum_of_squares(const double* values, std::size_t size) {
  return std::inner_product(values, values + size, values, 0.0);
}

}  // namespace

void LevelTest::make_cells(std::size_t n_samples, std::size_t n_sums) {
  cell_width_ = kSums + n_sums;
  const std::size_t most_levels = std::min(n_samples, slot_of_level_.size());
  cells_.resize(std::max(cells_.size(), most_levels * cell_width_));
}

double* LevelTest::cell_of(Rank level) {
  std::uint32_t& slot = slot_of_level_[level];
  if (slot == 0) {
    std::fill_n(&cells_[levels_.size() * cell_width_], cell_width_, 0.0);
    levels_.push_back(level);
    slot = levels_.size();
  }
  return &cells_[(slot - 1) * cell_width_];
}

template <class StoredRank>
LevelTest::Residuals LevelTest::tally_numbers(Samples samples, Counts counts,
                                              const StoredRank* codes) {
  const double origin = samples[0].value;
  double weight = 0;
  double sum = 0;
  for (const Sample& sample : samples) {
    weight += sample.weight;
    sum += sample.weight * (sample.value - origin);
  }
  const double mean = sum / weight;
  const double scale = 1 / weight;
  make_cells(samples.size(), 1);
  Residuals all;
  for_each_value(samples, codes, [&](const Sample& sample, Rank level) {
    const double residual = scale * sample.weight * (sample.value - origin - mean);
    const double square = residual * residual / counts[sample.row];
    double* const cell = cell_of(level);
    cell[kRows] += counts[sample.row];
    cell[kSquares] += square;
    cell[kSums] += residual;
    all.n_rows += counts[sample.row];
    all.squares += square;
  });
  return all;
}

template <class StoredRank>
LevelTest::Residuals LevelTest::tally_classes(Samples samples, Counts counts,
                                              const StoredRank* codes) {
  class_shares_.clear();
  double total = 0;
  for (const Sample& sample : samples) {
    std::uint32_t& slot = slot_of_label_[sample.label];
    if (slot == 0) {
      class_shares_.push_back(0);
      slot = class_shares_.size();
    }
    class_shares_[slot - 1] += sample.weight;
    total += sample.weight;
  }
  const std::size_t n_classes = class_shares_.size();
  for (double& share : class_shares_) share /= total;
  const double purity = sum_of_squares(class_shares_.data(), n_classes);

  make_cells(samples.size(), n_classes);
  class_squares_.assign(n_classes, 0);
  Residuals all;
  for_each_value(samples, codes, [&](const Sample& sample, Rank level) {
    const std::size_t k = slot_of_label_[sample.label] - 1;
    const double weight = sample.weight / total;
    const double squared_weight = weight * weight / counts[sample.row];
    const double square = squared_weight * (1 - 2 * class_shares_[k] + purity);
    double* const cell = cell_of(level);
    cell[kRows] += counts[sample.row];
    cell[kSquares] += square;
    cell[kSums + k] += weight;
    class_squares_[k] += squared_weight;
    all.n_rows += counts[sample.row];
    all.squares += square;
  });
  for (const Sample& sample : samples) slot_of_label_[sample.label] = 0;
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    double* const sums = &cells_[i * cell_width_ + kSums];
    const double weight = std::accumulate(sums, sums + n_classes, 0.0);
    for (std::size_t k = 0; k < n_classes; ++k) sums[k] -= weight * class_shares_[k];
  }

  // The residuals of classes j and k have the product a[j] + a[k], and 1 more if j is k, where a is
  // half the purity less the class's share. Its square is summed over all pairs in one pass.
  double sum = 0, sum_a = 0, sum_a_squared = 0, same_class = 0;
  for (std::size_t k = 0; k < n_classes; ++k) {
    const double square = class_squares_[k] / all.squares;
    const double a = purity / 2 - class_shares_[k];
    sum += square;
    sum_a += square * a;
    sum_a_squared += square * a * a;
    same_class += square * square * (1 + 4 * a);
  }
  all.concentration = 2 * sum * sum_a_squared + 2 * sum_a * sum_a + same_class;
  return all;
}

bool LevelTest::passes(Samples samples, Counts counts, const RankedColumn& column) {
  if (slot_of_level_.size() <= column.n_ranks)
    slot_of_level_.resize(column.n_ranks + std::size_t{1});
  levels_.clear();
  const Residuals all = column.read([&](const auto* codes) {
    return slot_of_label_.empty() ? tally_numbers(samples, counts, codes)
                                  : tally_classes(samples, counts, codes);
  });

  double between = 0;  // the sum of squares between the levels
  double own = 0;      // the part of it that each row adds by itself
  double freedom = 0;  // a level of one row has none, and a large level nearly 1
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    const double* const cell = &cells_[i * cell_width_];
    const double inverse = 1 / cell[kRows];
    between += sum_of_squares(cell + kSums, cell_width_ - kSums) * inverse;
    own += cell[kSquares] * inverse;
    freedom += 1 - inverse;
    slot_of_level_[levels_[i]] = 0;
  }
  if (levels_.size() < 2) return true;
  if (!(freedom > 0)) return false;

  // Residuals sum to zero, so by chance two of them disagree a little.
  const double variance = all.squares / all.n_rows;
  const auto n_levels = static_cast<double>(levels_.size());
  const double excess = between - own + variance * (all.n_rows - n_levels) / (all.n_rows - 1);
  const double spread = variance * std::sqrt(2 * freedom * all.concentration);
  return excess > kLeastEvidence * spread && excess > kLeastRealShare * between;
}

}  // namespace coppice
