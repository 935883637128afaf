#include "methods/cart/screen.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "split/criterion.h"
#include "support/vectors.h"

namespace coppice::cart {
namespace {

constexpr std::size_t kMostRanges = 40;
// A histogram must stay in the cache, and must cost less to read than its rows do.
constexpr std::size_t kMostNumbers = 1 << 16;
constexpr std::size_t kLeastSamplesForNumber = 3;
constexpr std::size_t kLeastSamples = 256;
constexpr std::size_t kLeastPredictors = 4;
// A row that is lighter than this share of all of them could be lost in a subtraction.
constexpr double kLeastRowShare = 1e-8;

enum Entry : std::uint8_t { kCount, kWeight, kSquares, kSum, kNumberWidth };

using Cells = Span<const std::uint16_t>;

}  // namespace

Screen::Screen(const Problem& problem, Samples samples, const Execution& execution)
    : problem_(problem),
      has_many_classes_(problem.rules.n_classes > 2),
      cell_width_(has_many_classes_ ? 1 + problem.rules.n_classes : std::size_t{kNumberWidth}) {
  for (const RankedColumn& column : problem.ranks) {
    const std::size_t size = std::min<std::size_t>(column.n_ranks, kMostRanges);
    ranges_.push_back({n_cells_, size, size == column.n_ranks});
    n_cells_ += 1 + size;
  }
  const std::size_t n_numbers = n_cells_ * cell_width_;
  if (ranges_.size() < kLeastPredictors || n_numbers > kMostNumbers) return;
  const std::size_t least =
      std::max(kLeastSamples, kLeastSamplesForNumber * n_numbers / ranges_.size());
  if (samples.size() < 4 * least || !suits(samples)) return;
  least_samples_ = least;
  place_rows(execution);
  whole_ = of(samples);
}

bool Screen::suits(Samples samples) {
  const CriterionKind criterion = problem_.rules.criterion;
  if (problem_.user != nullptr || problem_.rules.way != ScanWay::fastest ||
      (criterion != CriterionKind::squared_error && criterion != CriterionKind::gini)) {
    return false;
  }
  origin_ = samples[0].value;
  double weight = 0;
  double lightest = HUGE_VAL;
  double squares = 0;
  for (const Sample& sample : samples) {
    weight += sample.weight;
    lightest = std::min(lightest, sample.weight);
    squares += sample.weight * (sample.value - origin_) * (sample.value - origin_);
  }
  margin_ = 1e-9 * (has_many_classes_ ? weight : squares);
  // A fold may have only one of the rows that a sample stands for.
  const auto n_rows = static_cast<double>(problem_.counts.total(samples));
  return lightest * static_cast<double>(samples.size()) / n_rows > kLeastRowShare * weight;
}

void Screen::place_rows(const Execution& execution) {
  constexpr std::size_t kBlock = 2048;
  const std::size_t n_variables = ranges_.size();
  cells_of_rows_.resize(problem_.table.n_rows * n_variables);
  run_blocks(execution, problem_.table.n_rows, kBlock,
             [&](std::size_t first, std::size_t end, Worker& /*worker*/) {
               for (Variable j = 0; j < n_variables; ++j) {
                 // Rounding up takes the ranks from 1 to the ranges from 1, and leaves 0 missing.
                 const std::uint64_t scale = (std::uint64_t{ranges_[j].size} << 32) /
                                             std::max<Rank>(problem_.ranks[j].n_ranks, 1);
                 problem_.ranks[j].read([&, start = ranges_[j].first_cell](const auto* ranks) {
                   for (std::size_t row = first; row < end; ++row) {
                     cells_of_rows_[row * n_variables + j] = static_cast<std::uint16_t>(
                         start + ((ranks[row] * scale + UINT32_MAX) >> 32));
                   }
                 });
               }
             });
}

// Calls visit(sample, cells) with the cell of each predictor.
template <class Visit>
void Screen::for_each_row(Samples samples, Visit visit) const {
  constexpr std::size_t kAhead = 16;
  const std::size_t n_variables = ranges_.size();
  const std::uint16_t* const all_cells = cells_of_rows_.data();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    __builtin_prefetch(all_cells +
                       samples[std::min(i + kAhead, samples.size() - 1)].row * n_variables);
    visit(samples[i], Cells(all_cells + samples[i].row * n_variables, n_variables));
  }
}

// With a `sign` of -1, it takes the samples out.
void Screen::add(Histogram& histogram, Samples samples, double sign) const {
  double* const sums = histogram.data()->data();
  if (has_many_classes_) {
    return for_each_row(samples, [=, width = cell_width_](Sample sample, Cells cells) {
      for (const std::uint16_t cell : cells) {
        sums[cell * width] += sign;
        sums[cell * width + 1 + sample.label] += sign * sample.weight;
      }
    });
  }
  vectorised([&] {
    for_each_row(samples, [=, origin = origin_](Sample sample, Cells cells) {
      using Cell [[gnu::vector_size(kNumberWidth * sizeof(double))]] = double;
      const double weight = sign * sample.weight;
      const double deviation = sample.value - origin;
      const Cell own{sign, weight, weight * deviation * deviation, weight * deviation};
      for (const std::size_t cell : cells) {
        Cell sum;
        std::memcpy(&sum, sums + cell * kNumberWidth, sizeof sum);
        sum += own;
        std::memcpy(sums + cell * kNumberWidth, &sum, sizeof sum);
      }
    });
  });
}

Histogram Screen::of(Samples samples) const {
  if (samples.size() < least_samples_) return {};
  Histogram histogram(in_whole_quads(n_cells_ * cell_width_) / kQuadSize);
  add(histogram, samples, 1);
  return histogram;
}

Histogram Screen::of_all_but(Samples samples) const {
  Histogram rest = whole_;
  if (!rest.empty()) add(rest, samples, -1);
  return rest;
}

std::pair<Histogram, Histogram> Screen::of_children(Histogram parent, Samples left, Samples right,
                                                    Samples stopped) const {
  if (parent.empty() || std::max(left.size(), right.size()) < least_samples_) return {};
  const bool is_left_smaller = left.size() < right.size();
  const Samples smaller = is_left_smaller ? left : right;
  Histogram own = of(smaller);
  if (own.empty()) add(parent, smaller, -1);
  for (std::size_t i = 0; i < own.size(); ++i) parent[i].add(-1, own[i]);
  add(parent, stopped, -1);
  if (is_left_smaller) return {std::move(own), std::move(parent)};
  return {std::move(parent), std::move(own)};
}

// Gini impurity is the squared error of the classes' indicators, so one formula serves both.
Screen::Gains Screen::gains_of(const Histogram& histogram, Variable variable) const {
  const Ranges& ranges = ranges_[variable];
  const bool is_nominal = problem_.ranks[variable].is_nominal;
  if (is_nominal && !ranges.are_single_ranks) return {0, HUGE_VAL};
  const std::size_t first_sum = has_many_classes_ ? 1 : std::size_t{kSum};
  const auto cell = [&](std::size_t i) {
    return histogram.data()->data() + (ranges.first_cell + 1 + i) * cell_width_;
  };
  const auto weight_of = [&](const double* own) {
    return has_many_classes_ ? std::accumulate(own + 1, own + cell_width_, 0.0) : own[kWeight];
  };
  // The squared error that some rows' own means save.
  const auto saved_by = [&](const double* own, double weight) {
    return std::inner_product(own + first_sum, own + cell_width_, own + first_sum, 0.0) / weight;
  };
  const auto add_to = [&](std::vector<double>& sums, const double* own, double sign) {
    for (std::size_t k = 0; k < cell_width_; ++k) sums[k] += sign * own[k];
  };

  std::vector<double> low(cell_width_);
  std::vector<double> high(cell_width_);
  for (std::size_t i = 0; i < ranges.size; ++i) add_to(high, cell(i), 1);
  if (high[kCount] == 0) return {};
  const double weight = weight_of(high.data());
  const double unsplit = saved_by(high.data(), weight);
  const auto least_rows = static_cast<double>(problem_.rules.min_rows);
  Gains gains;
  double by_level = -unsplit;
  double low_weight = 0;
  double before = 0;
  for (std::size_t i = 0; i < ranges.size; ++i) {
    if (cell(i)[kCount] == 0) continue;
    const double own_weight = weight_of(cell(i));
    add_to(low, cell(i), 1);
    add_to(high, cell(i), -1);
    const double high_weight = high[kCount] == 0 ? 0 : weight - low_weight - own_weight;
    const double after = high[kCount] == 0 ? 0
                                           : saved_by(low.data(), low_weight + own_weight) +
                                                 saved_by(high.data(), high_weight) - unsplit;
    const double saved = saved_by(cell(i), own_weight);
    const double spread = (has_many_classes_ ? own_weight : cell(i)[kSquares]) - saved;
    gains.most =
        std::max(gains.most, ranges.are_single_ranks
                                 ? after
                                 : sum_of_squares_bound(std::max(before, after), spread, low_weight,
                                                        own_weight, high_weight));
    if (std::min(low[kCount], high[kCount]) >= least_rows) gains.sure = std::max(gains.sure, after);
    by_level += saved;
    low_weight += own_weight;
    before = after;
  }
  // No subset of the levels gains more than all of them apart do. With a least size, the scan need
  // not try the subsets that were tried here, so none of them is sure.
  return is_nominal ? Gains{0, by_level} : gains;
}

std::vector<bool> Screen::contenders(const Histogram& histogram) const {
  constexpr double kSlack = 1e-5;
  if (histogram.empty()) return {};
  std::vector<double> most(ranges_.size());
  double sure = 0;
  for (Variable j = 0; j < ranges_.size(); ++j) {
    const Gains gains = gains_of(histogram, j);
    sure = std::max(sure, (gains.sure * (1 - kSlack) - margin_) / problem_.variable_costs[j]);
    most[j] = (gains.most * (1 + kSlack) + margin_) / problem_.variable_costs[j];
  }
  std::vector<bool> could_win(most.size());
  for (Variable j = 0; j < most.size(); ++j) could_win[j] = !(most[j] < sure);
  return could_win;
}

std::vector<double> Screen::most_agreements(Samples labelled) const {
  if (labelled.size() < least_samples_) return {};
  std::vector<std::array<double, 2>> weights(n_cells_);
  for_each_row(labelled, [sums = weights.data()](Sample sample, Cells cells) {
    for (const std::uint16_t cell : cells) sums[cell][sample.label] += sample.weight;
  });

  std::vector<double> most(ranges_.size());
  for (Variable j = 0; j < most.size(); ++j) {
    const Ranges& ranges = ranges_[j];
    // The most that agree among the ranges so far: with all sent to one side, with a cut after
    // which the rest go to that side, and with each range divided in the best way for it.
    double uncut[2] = {0, 0};
    double cut[2] = {0, 0};
    double each_at_best = 0;
    for (std::size_t i = 1; i <= ranges.size; ++i) {
      const std::array<double, 2>& own = weights[ranges.first_cell + i];
      const double own_best = ranges.are_single_ranks ? std::max(own[0], own[1]) : own[0] + own[1];
      for (const int side : {0, 1}) {
        cut[side] = std::max(cut[side] + own[side], uncut[1 - side] + own_best);
      }
      for (const int side : {0, 1}) uncut[side] += own[side];
      each_at_best += own_best;
    }
    most[j] = problem_.ranks[j].is_nominal ? each_at_best : std::max(cut[0], cut[1]);
  }
  return most;
}

}  // namespace coppice::cart
