#include <cmath>

#include "methods/cart/node_search.h"
#include "methods/cart/screen.h"
#include "methods/cart/user_method.h"

namespace coppice::cart {
namespace {

class SideMeans {
 public:
  explicit SideMeans(double origin) : origin_(origin) {}

  // Multiplying by shares is cheaper than a branch that cannot be predicted.
  void add(const Sample& sample, bool is_observed, bool is_high) {
    static constexpr Pair kShares[4] = {{0, 0}, {0, 0}, {1, 0}, {0, 1}};
    const Pair weights = kShares[2 * is_observed + is_high] * sample.weight;
    weights_ += weights;
    sums_ += weights * (sample.value - origin_);
    n_observed_ += is_observed;
  }

  bool low_side_is_lower() const {
    const double low = sums_[0] / weights_[0];
    const double high = sums_[1] / weights_[1];
    return low < high - kTieShare * (std::abs(low) + std::abs(high));
  }
  std::size_t n_observed() const { return n_observed_; }

 private:
  using Pair = double __attribute__((vector_size(16)));  // low and high

  double origin_;
  Pair weights_{};
  Pair sums_{};
  std::size_t n_observed_ = 0;
};

// The rows that have the column, given how many of the samples have it.
std::size_t count_observed(const RankedColumn& column, Samples samples, Counts counts,
                           std::size_t n_observed) {
  if (counts.are_unit()) return n_observed;
  double n_rows = 0;
  column.read([&](const auto* ranks) {
    for (const Sample& sample : samples) {
      if (ranks[sample.row] != kMissingRank) n_rows += counts[sample.row];
    }
  });
  return static_cast<std::size_t>(n_rows);
}

// rpart stores an ordered split by levels, in which a level on the cut is low.
double cut_between_levels(double below, double above) {
  return std::floor((below + above) / 2) + 0.5;
}

}  // namespace

Split cut_split(const Problem& problem, Variable variable, Samples samples, Rank last_low,
                bool low_goes_left) {
  const Neighbours rows = find_neighbours(problem.ranks[variable], samples, last_low);
  const Column& x = problem.table.columns[variable];
  const auto between = x.scale() == Scale::ordered ? cut_between_levels : cut_between;
  const double cut = between(x[rows.below], x[rows.above]);
  return {variable,
          {cut},
          {low_goes_left ? kLeft : kRight, low_goes_left ? kRight : kLeft},
          cut < x[rows.above] ? x[rows.above] - cut : 0};
}

PrimarySearch::PrimarySearch(const Problem& problem)
    : problem_(problem),
      splitter_(problem.user != nullptr ? make_user_splitter(problem)
                                        : make_splitter(problem.rules)),
      order_(problem.ranks.size()) {}

std::vector<ScoredSplit> PrimarySearch::best(Samples samples, const std::vector<double>& most,
                                             double least_gain, Worker& worker) {
  const std::size_t n_competitors = problem_.user != nullptr ? problem_.control.max_competitors : 0;
  return best_splits(samples, 1 + n_competitors, most, least_gain, worker);
}

std::vector<ScoredSplit> PrimarySearch::competitors(Samples samples, Variable primary,
                                                    double least_gain, Worker& worker) {
  if (problem_.control.max_competitors == 0) return {};
  std::vector<double> most = problem_.screen->most_scores(problem_.screen->of(samples));
  most.resize(problem_.ranks.size(), HUGE_VAL);
  most[primary] = -HUGE_VAL;
  return best_splits(samples, problem_.control.max_competitors, most, least_gain, worker);
}

std::vector<ScoredSplit> PrimarySearch::best_splits(Samples samples, std::size_t n_wanted,
                                                    const std::vector<double>& most,
                                                    double least_gain, Worker& worker) {
  if (!problem_.weights.are_unit()) {
    samples = filter_samples(
        samples, weighted_, [&](const Sample& sample) { return problem_.weights[sample.row] > 0; });
  }
  const double tolerance = splitter_->open(samples, problem_.counts).tolerance;
  best_.clear();
  for (const Variable variable : order_.by(most)) {
    const bool has_rival = best_.size() == n_wanted;
    if (!most.empty() && most[variable] < (has_rival ? best_.back().score : 0)) break;
    const double cost = problem_.variable_costs[variable];
    division_.gain_to_beat = std::max(least_gain, tolerance);
    if (has_rival) {
      const double lead = lead_needed(variable, best_.back().variable, tolerance);
      division_.gain_to_beat = std::max(division_.gain_to_beat, best_.back().score * cost + lead);
    }
    if (splitter_->improve(problem_.ranks[variable], division_)) {
      rank_among(best_, {variable, division_.gain / cost, division_}, n_wanted, tolerance / cost);
    }
    worker.checkpoint(samples.size());
  }
  std::vector<ScoredSplit> splits;
  splits.reserve(best_.size());
  for (const Candidate& candidate : best_) splits.push_back(describe(candidate, samples));
  return splits;
}

ScoredSplit PrimarySearch::describe(const Candidate& candidate, Samples samples) const {
  const RankedColumn& column = problem_.ranks[candidate.variable];
  const Division& division = candidate.division;
  const auto means_by = [&](auto is_low) {
    return column.read([&](const auto* ranks) {
      SideMeans means(samples[0].value);
      for_each_value(samples, ranks, [&](const Sample& sample, Rank rank) {
        means.add(sample, rank != kMissingRank, !is_low(rank));
      });
      return SideMeans(means);
    });
  };

  const auto low_goes_left = [&](const SideMeans& means) {
    return division.low_goes_left.value_or(means.low_side_is_lower());
  };

  if (!column.is_nominal) {
    const SideMeans means = means_by([&](Rank rank) { return rank <= division.last_low; });
    return {
        cut_split(problem_, candidate.variable, samples, division.last_low, low_goes_left(means)),
        candidate.score, 0, count_observed(column, samples, problem_.counts, means.n_observed()),
        division.last_low};
  }

  std::vector<std::uint8_t> is_low(column.n_ranks + std::size_t{1});
  for (std::size_t i = 0; i < division.n_low_levels; ++i) is_low[division.levels[i]] = 1;
  const SideMeans means = means_by([&](Rank level) { return is_low[level] != 0; });
  Split split{candidate.variable, {}, std::vector<Branch>(column.n_ranks, kNoBranch)};
  for (const Rank level : division.levels) {
    split.branches[level - 1] = (is_low[level] != 0) == low_goes_left(means) ? kLeft : kRight;
  }
  return {std::move(split), candidate.score, 0,
          count_observed(column, samples, problem_.counts, means.n_observed())};
}

}  // namespace coppice::cart
