#include "methods/cart/screen.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "split/criterion.h"
#include "support/sort.h"
#include "support/vectors.h"

namespace coppice::cart {
namespace {

constexpr std::size_t kMostRanges = 40;
// A histogram must stay in the cache, and must cost less to read than its rows do.
constexpr std::size_t kMostNumbers = 1 << 16;
constexpr double kLeastSamplesForSum = 1.5;
constexpr std::size_t kLeastSamples = 48;
constexpr std::size_t kLeastTableRows = 1024;
constexpr std::size_t kLeastPredictors = 4;
// A row that is lighter than this share of all of them could be lost in a subtraction.
constexpr double kLeastRowShare = 1e-8;

enum Entry : std::uint8_t { kSum, kSquares, kWeight };

// The ranks of a long column are taken a few at a time, so that a table of them stays in the cache.
class RankGroups {
 public:
  explicit RankGroups(Rank n_ranks) : shift_(std::max(bit_width(n_ranks) - kMostBits, 0)) {}

  bool are_single() const { return shift_ == 0; }
  // From 1, with 0 for missing.
  std::size_t of(std::size_t rank) const {
    return (rank + (std::size_t{1} << shift_) - 1) >> shift_;
  }

 private:
  static constexpr int kMostBits = 16;
  int shift_;
};

}  // namespace

Screen::Screen(const Problem& problem, Samples samples, const Execution& execution)
    : problem_(problem),
      has_classes_(problem.rules.n_classes > 0),
      cell_width_(has_classes_ ? problem.rules.n_classes : kQuadSize) {
  for (const RankedColumn& column : problem.ranks) {
    const std::size_t size = std::min<std::size_t>(column.n_ranks, kMostRanges);
    ranges_.push_back({n_cells_, size});
    n_cells_ += 1 + size;
  }
  if (ranges_.size() < kLeastPredictors || n_cells_ * cell_width_ > kMostNumbers) return;
  const double n_sums = static_cast<double>(n_cells_ * (has_classes_ ? cell_width_ : 1));
  const std::size_t least = std::max(
      kLeastSamples, static_cast<std::size_t>(kLeastSamplesForSum * n_sums) / ranges_.size());
  if (samples.size() < std::max(kLeastTableRows, 4 * least) || !suits(samples)) return;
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
    // A fold may have only one of the rows that a sample stands for.
    lightest = std::min(lightest, sample.weight / problem_.counts[sample.row]);
    squares += sample.weight * (sample.value - origin_) * (sample.value - origin_);
  }
  margin_ = 1e-9 * (has_classes_ ? weight : squares);
  least_weight_ = lightest / 2;
  return lightest > kLeastRowShare * weight;
}

// The range of each group of ranks, from 1, with 0 for missing. A bound is loosest where one side
// of the cut has few rows, so the ranges narrow towards both ends, by the rule that makes all
// equally tight.
std::vector<std::uint8_t> Screen::choose_ranges(Variable variable) {
  const RankedColumn& column = problem_.ranks[variable];
  const auto [first_cell, size] = ranges_[variable];
  const RankGroups groups(column.n_ranks);
  std::vector<std::uint8_t> range_of(groups.of(column.n_ranks) + 1);
  if (size == column.n_ranks) {
    std::iota(range_of.begin(), range_of.end(), 0);
    return range_of;
  }
  std::vector<Row> counts(range_of.size());
  column.read([&](const auto* ranks) {
    for (Row row = 0; row < problem_.table.n_rows; ++row) ++counts[groups.of(ranks[row])];
  });
  const auto n_observed = static_cast<double>(problem_.table.n_rows - counts[0]);
  std::uint8_t range = 0;
  double n_before = 0;
  double range_end = 0;
  for (std::size_t group = 1; group < counts.size(); n_before += counts[group++]) {
    const std::uint8_t last_range = range;
    while (range < size && range_end <= n_before + counts[group] / 2.0) {
      range_end = n_observed * (1 - std::cos(M_PI * ++range / static_cast<double>(size))) / 2;
    }
    range_of[group] = range;
    is_one_rank_[first_cell + range] = range != last_range && groups.are_single();
  }
  return range_of;
}

void Screen::place_rows(const Execution& execution) {
  constexpr std::size_t kBlock = 2048;
  const std::size_t n_variables = ranges_.size();
  is_one_rank_.assign(n_cells_, 1);
  std::vector<std::vector<std::uint8_t>> range_of(n_variables);
  run_tasks(execution, n_variables,
            [&](std::size_t j, Worker& /*worker*/) { range_of[j] = choose_ranges(j); });
  ranges_of_rows_.resize(problem_.table.n_rows * n_variables);
  const auto place = [&](std::size_t first, std::size_t end, Worker& /*worker*/) {
    for (Variable j = 0; j < n_variables; ++j) {
      const RankedColumn& column = problem_.ranks[j];
      column.read([=, groups = RankGroups(column.n_ranks), range = range_of[j].data(),
                   placed = &ranges_of_rows_[j]](const auto* ranks) {
        for (std::size_t row = first; row < end; ++row) {
          placed[row * n_variables] = range[groups.of(ranks[row])];
        }
      });
    }
  };
  run_blocks(execution, problem_.table.n_rows, kBlock, place);
}

// For each sample, calls visit_of(sample), and then its result with the cell of each predictor.
template <class VisitOf>
void Screen::for_each_cell(Samples samples, VisitOf visit_of) const {
  constexpr std::size_t kAhead = 16;
  const Ranges* const ranges = ranges_.data();
  const std::size_t n_variables = ranges_.size();
  const std::uint8_t* const all = ranges_of_rows_.data();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    __builtin_prefetch(all + samples[std::min(i + kAhead, samples.size() - 1)].row * n_variables);
    const std::uint8_t* const own = all + samples[i].row * n_variables;
    const auto visit = visit_of(samples[i]);
#pragma GCC unroll 2
    for (std::size_t j = 0; j < n_variables; ++j) visit(ranges[j].first_cell + own[j]);
  }
}

// With a `sign` of -1, it takes the samples out.
void Screen::add(Histogram& histogram, Samples samples, double sign) const {
  double* const sums = histogram.data()->data();
  if (has_classes_) {
    return for_each_cell(samples, [=, width = cell_width_](Sample sample) {
      return [=](std::size_t cell) { sums[cell * width + sample.label] += sign * sample.weight; };
    });
  }
  vectorised([&] {
    for_each_cell(samples, [=, origin = origin_](Sample sample) {
      using Cell [[gnu::vector_size(kQuadSize * sizeof(double))]] = double;
      const double weight = sign * sample.weight;
      const double deviation = sample.value - origin;
      return [=](std::size_t cell) {
        Cell sum;
        std::memcpy(&sum, sums + cell * kQuadSize, sizeof sum);
        sum += Cell{weight * deviation, weight * deviation * deviation, weight, 0};
        std::memcpy(sums + cell * kQuadSize, &sum, sizeof sum);
      };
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
// `spare` has room for two cells.
template <bool kHasClasses>
double Screen::most_gain(const Histogram& histogram, Variable variable, double* spare) const {
  const std::size_t first_cell = ranges_[variable].first_cell;
  const std::size_t size = ranges_[variable].size;
  const RankedColumn& column = problem_.ranks[variable];
  if (column.is_nominal && size < column.n_ranks) return HUGE_VAL;
  const std::size_t n_sums = kHasClasses ? cell_width_ : 1;
  const auto cell = [&](std::size_t i) {
    return histogram.data()->data() + (first_cell + i) * cell_width_;
  };
  const auto weight_of = [&](const double* own) {
    return kHasClasses ? std::accumulate(own, own + n_sums, 0.0) : own[kWeight];
  };

  // For numbers there are only two sums, which as locals can stay in registers.
  double number_sums[2];
  double* const total = kHasClasses ? spare : number_sums;
  double* const low = total + n_sums;
  std::fill_n(total, 2 * n_sums, 0.0);
  double weight = 0;
  for (std::size_t i = 1; i <= size; ++i) {
    weight += weight_of(cell(i));
    for (std::size_t k = 0; k < n_sums; ++k) total[k] += cell(i)[k];
  }
  if (weight < least_weight_) return 0;
  // What some rows' own means save of their squares is their squared sums over their weight.
  const double unsplit = std::inner_product(total, total + n_sums, total, 0.0) / weight;
  double most = 0;
  double by_level = -unsplit;
  double low_weight = 0;
  double before = 0;
  for (std::size_t i = 1; i <= size; ++i) {
    const double* const own = cell(i);
    const double own_weight = weight_of(own);
    if (own_weight < least_weight_) continue;
    double own_squared = 0;
    double low_squared = 0;
    double high_squared = 0;
    for (std::size_t k = 0; k < n_sums; ++k) {
      low[k] += own[k];
      own_squared += own[k] * own[k];
      low_squared += low[k] * low[k];
      high_squared += (total[k] - low[k]) * (total[k] - low[k]);
    }
    const double saved = own_squared / own_weight;
    by_level += saved;
    if (column.is_nominal) continue;
    const double weight_before = std::exchange(low_weight, low_weight + own_weight);
    const double high_weight = std::max(weight - low_weight, 0.0);
    const double after = high_weight < least_weight_
                             ? 0
                             : low_squared / low_weight + high_squared / high_weight - unsplit;
    const double spread = (kHasClasses ? own_weight : own[kSquares]) - saved;
    most = std::max(most, is_one_rank_[first_cell + i] != 0
                              ? after
                              : sum_of_squares_bound(std::max(before, after), spread, weight_before,
                                                     own_weight, high_weight));
    before = after;
  }
  // No subset of the levels gains more than all of them apart do.
  return column.is_nominal ? by_level : most;
}

std::vector<double> Screen::most_scores(const Histogram& histogram) const {
  constexpr double kSlack = 1e-5;
  if (histogram.empty()) return {};
  std::vector<double> most(ranges_.size());
  std::vector<double> spare(2 * cell_width_);
  for (Variable j = 0; j < most.size(); ++j) {
    const double gain = has_classes_ ? most_gain<true>(histogram, j, spare.data())
                                     : most_gain<false>(histogram, j, spare.data());
    most[j] = (gain * (1 + kSlack) + margin_) / problem_.variable_costs[j];
    // Squares can overflow, and a bound that is no number rules nothing out.
    if (std::isnan(most[j])) most[j] = HUGE_VAL;
  }
  return most;
}

std::vector<double> Screen::most_agreements(Samples labelled) const {
  if (whole_.empty() || labelled.size() < kLeastSamples) return {};
  std::vector<std::array<double, 2>> weights(n_cells_);
  for_each_cell(labelled, [sums = weights.data()](Sample sample) {
    return [=](std::size_t cell) { sums[cell][sample.label] += sample.weight; };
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
      const double own_best =
          is_one_rank_[ranges.first_cell + i] != 0 ? std::max(own[0], own[1]) : own[0] + own[1];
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
