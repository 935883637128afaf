#include "methods/inference/independence.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace coppice::inference {

TestResult IndependenceTest::run(const Column& x, const RankedColumn& ranks, Samples samples) {
  if (ranks.has_missing) {
    samples = filter_samples(samples, observed_,
                             [&](const Sample& sample) { return !std::isnan(x[sample.row]); });
  }
  if (samples.size() < 2) return {};
  if (n_classes_ == 0 && !read_scores(samples)) return {};
  if (!x.is_nominal() && !read_numbers(x, samples)) return {};

  TestResult result;
  if (x.is_nominal() && n_classes_ > 0) {
    result = contingency(x, samples);
  } else if (x.is_nominal()) {
    result = between_groups(scores_, x.n_levels() + 1, [&](std::size_t i) {
      return static_cast<std::size_t>(x[samples[i].row]);
    });
  } else if (n_classes_ > 0) {
    result = between_groups(numbers_, n_classes_, [&](std::size_t i) { return samples[i].label; });
  } else {
    result = correlation();
  }
  double weight = 0;
  for (const Sample& sample : samples) weight += sample.weight;
  result.statistic *= std::max(weight / cases_.weight_per_effective_case(samples) - 1, 0.0);
  return result;
}

bool IndependenceTest::read_numbers(const Column& x, Samples samples) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  numbers_.resize(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    numbers_[i] = {std::clamp(x[samples[i].row], -kLargest, kLargest), samples[i].weight};
  }
  return standardise(numbers_);
}

bool IndependenceTest::read_scores(Samples samples) {
  scores_.resize(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    scores_[i] = {samples[i].value, samples[i].weight};
  }
  return standardise(scores_);
}

// Fails if the values are all equal. They are first brought between 0 and 1, so that neither huge
// nor tiny ones lose anything when they are squared.
bool IndependenceTest::standardise(Span<Weighted> items) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const Weighted& item : items) {
    least = std::min(least, item.value);
    greatest = std::max(greatest, item.value);
  }
  if (!(least < greatest)) return false;
  const double shrink = std::isfinite(greatest - least) ? 1 : 0.5;
  const double range = shrink * greatest - shrink * least;
  double weight = 0;
  double sum = 0;
  for (Weighted& item : items) {
    item.value = (shrink * item.value - shrink * least) / range;
    weight += item.weight;
    sum += item.weight * item.value;
  }
  const double mean = sum / weight;
  double squares = 0;
  for (const Weighted& item : items)
    squares += item.weight * (item.value - mean) * (item.value - mean);
  if (!(squares > 0)) return false;
  const double scale = 1 / std::sqrt(squares);
  for (Weighted& item : items) item.value = (item.value - mean) * scale;
  return true;
}

TestResult IndependenceTest::correlation() const {
  double sum = 0;
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    sum += scores_[i].weight * scores_[i].value * numbers_[i].value;
  }
  return {sum * sum, 1};
}

// The share of the items' variance that lies between the groups.
template <class GroupOf>
TestResult IndependenceTest::between_groups(const std::vector<Weighted>& items,
                                            std::size_t n_groups, GroupOf group_of) {
  groups_.resize(std::max(groups_.size(), n_groups));
  for (std::size_t i = 0; i < items.size(); ++i) {
    Group& group = groups_[group_of(i)];
    group.weight += items[i].weight;
    group.sum += items[i].weight * items[i].value;
  }
  // Going by the items leaves the groups empty again, at a cost that does not depend on the levels.
  TestResult result{0, -1};
  for (std::size_t i = 0; i < items.size(); ++i) {
    Group& group = groups_[group_of(i)];
    if (group.weight == 0) continue;
    result.statistic += group.sum * group.sum / group.weight;
    ++result.degrees_of_freedom;
    group = {};
  }
  return result;
}

// Pearson's chi-square of levels against classes, over the total weight. The table is summed one
// level at a time, since it could be huge.
TestResult IndependenceTest::contingency(const Column& x, Samples samples) {
  std::vector<double> in_class(n_classes_);
  by_level_.resize(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    in_class[samples[i].label] += samples[i].weight;
    by_level_[i] = keyed(static_cast<std::uint32_t>(x[samples[i].row]), i);
  }
  const Span<Keyed> sorted = sorter_.sort(by_level_, {1, x.n_levels()});
  in_level_.resize(n_classes_);
  double sum = 0;
  double n_levels = 0;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end, ++n_levels) {
    double weight = 0;
    for (; end < sorted.size() && key_of(sorted[end]) == key_of(sorted[first]); ++end) {
      const Sample& sample = samples[position_of(sorted[end])];
      in_level_[sample.label] += sample.weight;
      weight += sample.weight;
    }
    for (std::size_t i = first; i < end; ++i) {
      const std::uint32_t label = samples[position_of(sorted[i])].label;
      sum += in_level_[label] / weight * (in_level_[label] / in_class[label]);
      in_level_[label] = 0;
    }
  }
  const auto n_present =
      std::count_if(in_class.begin(), in_class.end(), [](double weight) { return weight > 0; });
  return {std::max(sum - 1, 0.0), (n_levels - 1) * static_cast<double>(n_present - 1)};
}

}  // namespace coppice::inference
