#include "methods/optimal/ranges.h"

#include <algorithm>

namespace coppice::optimal {

CutRanges::CutRanges(const Problem& problem, const NodeRows& rows, double least_cases, double whole)
    : has_classes_(problem.n_classes > 0) {
  const Counts counts = problem.cases.counts;
  double n_cases = 0;
  for (const Keyed item : rows.in_order(0)) n_cases += counts[position_of(item)];
  places_.reserve(rows.size() * rows.n_orders());
  for (std::uint32_t order = 0; order < rows.n_orders(); ++order) {
    const Span<const Keyed> items = rows.in_order(order);
    const std::size_t first = places_.size();
    double weight = 0;
    double n_low_cases = 0;
    for (std::uint32_t i = 0; i < items.size(); ++i) {
      if (i > 0 && key_of(items[i]) != key_of(items[i - 1]) && n_low_cases >= least_cases &&
          n_cases - n_low_cases >= least_cases) {
        places_.push_back({{order, i}, weight});
      }
      weight += problem.samples[position_of(items[i])].weight;
      n_low_cases += counts[position_of(items[i])];
    }
    add({first, places_.size(), {0, {0, whole}}, {weight, {whole, 0}}});
  }
}

std::vector<Trial> CutRanges::take(std::size_t most, double target, bool fills) {
  taken_.clear();
  while (taken_.size() < most && bound() < target) {
    Range range = open_.top();
    open_.pop();
    trim(range, target);
    if (range.first < range.end) taken_.push_back(range);
  }
  tried_.clear();
  std::vector<Trial> trials;
  for (const Range& range : taken_) {
    const std::size_t size = range.end - range.first;
    const std::size_t n_trials = fills ? std::min(most / taken_.size(), size) : 1;
    const double reach = (places_[range.end - 1].low_weight - places_[range.first].low_weight) / 2;
    for (std::size_t i = 1; i <= n_trials; ++i) {
      const std::size_t place = range.first + (size + 1) * i / (n_trials + 1) - 1;
      tried_.push_back(place);
      trials.push_back(
          {places_[place].cut, bounds_at(range, place), has_classes_ ? reach : HUGE_VAL});
    }
  }
  return trials;
}

void CutRanges::put_back(const std::vector<Trial>& trials) {
  std::size_t i = 0;
  for (Range rest : taken_) {
    for (; i < trials.size() && tried_[i] >= rest.first && tried_[i] < rest.end; ++i) {
      const End tried{places_[tried_[i]].low_weight, trials[i].bounds};
      add({rest.first, tried_[i], rest.below, tried});
      rest.first = tried_[i] + 1;
      rest.below = tried;
    }
    add(rest);
  }
}

SideCosts CutRanges::bounds_at(const Range& range, std::size_t place) const {
  const auto& [first, end, below, above] = range;
  if (!has_classes_) return {below.bounds.low, above.bounds.high};
  const double weight = places_[place].low_weight;
  return {std::max(below.bounds.low, above.bounds.low - (above.low_weight - weight)),
          std::max(above.bounds.high, below.bounds.high - (weight - below.low_weight))};
}

void CutRanges::trim(Range& range, double target) const {
  const auto is_hopeless = [&](std::size_t place) {
    const SideCosts bounds = bounds_at(range, place);
    return bounds.low + bounds.high >= target;
  };
  while (range.first < range.end && is_hopeless(range.first)) ++range.first;
  while (range.first < range.end && is_hopeless(range.end - 1)) --range.end;
}

void CutRanges::add(const Range& range) {
  if (range.first < range.end) open_.push(range);
}

}  // namespace coppice::optimal
