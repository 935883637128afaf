#include "methods/forest/quantiles.h"

#include <algorithm>
#include <cmath>

namespace coppice::forest {

using namespace ensemble;

namespace {

// The share at each end of a distribution that a straight line replaces.
constexpr double kTail = 0.05;
// The least slope of that line, as a share of the mean distance between the ends. Without it, a row
// whose neighbours all agree could never be given any room.
constexpr double kLeastSlopeShare = 0.25;
// Shares are floats, so a level that falls short of a sum of them by this much has reached it.
constexpr double kFloatSlack = 1e-6;

// One row's distribution of responses.
struct Distribution {
  std::vector<double> values;  // ascending
  std::vector<double> ends;    // the sum of the shares up to each value, and with it

  double quantile(double level) const {
    const double wanted = level * ends.back() * (1 - kFloatSlack);
    return values[std::lower_bound(ends.begin(), ends.end() - 1, wanted) - ends.begin()];
  }
  double share_below(double value) const {
    return share_before(std::lower_bound(values.begin(), values.end(), value));
  }
  double share_up_to(double value) const {
    return share_before(std::upper_bound(values.begin(), values.end(), value));
  }
  double share_before(std::vector<double>::const_iterator place) const {
    return place == values.begin() ? 0 : ends[place - values.begin() - 1] / ends.back();
  }
};

// The quantiles at which a distribution's straight tails start.
struct Tails {
  double low = 0, high = 0;

  static Tails of(const Distribution& distribution) {
    return {distribution.quantile(kTail), distribution.quantile(1 - kTail)};
  }
  double slope(double least_slope) const { return high - low + least_slope; }
};

double quantile_with_tails(const Distribution& distribution, double level, double least_slope) {
  const double inner_level = std::clamp(level, kTail, 1 - kTail);
  const double inner = distribution.quantile(inner_level);
  if (std::abs(level - inner_level) < kFloatSlack) return inner;
  return inner + (level - inner_level) * Tails::of(distribution).slope(least_slope);
}

// Where a training response lies in its out-of-bag distribution. If other responses are tied with
// it, its weight is spread evenly over the levels from `first` to `last`.
struct Placement {
  double weight = 0;
  double first = 0, last = 0;
  double excess = 0;  // how far it lies out in a tail; negative in the lower one
  Tails tails;

  double weight_up_to(double level) const {
    if (level >= last) return weight;
    return level <= first ? 0 : weight * (level - first) / (last - first);
  }
};

// The least level up to which the placements have this much weight, by bisection.
double level_reaching(const std::vector<Placement>& placements, double weight) {
  constexpr double kPrecision = 1e-9;
  double low = 0;
  double high = 1;
  for (const Placement& placement : placements) {
    low = std::min(low, placement.first);
    high = std::max(high, placement.last);
  }
  while (high - low > kPrecision * std::max({1.0, -low, high})) {
    const double middle = (low + high) / 2;
    double reached = 0;
    for (const Placement& placement : placements) reached += placement.weight_up_to(middle);
    (reached >= weight ? high : low) = middle;
  }
  return high;
}

std::vector<double> distinct_values(Span<const double> values) {
  std::vector<double> distinct(values.begin(), values.end());
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return distinct;
}

std::vector<Rank> places_among(Span<const double> values, const std::vector<double>& distinct) {
  std::vector<Rank> places;
  for (const double value : values) {
    places.push_back(std::lower_bound(distinct.begin(), distinct.end(), value) - distinct.begin());
  }
  return places;
}

}  // namespace

QuantileForest::QuantileForest(const Ensemble& forest, const Table& training,
                               const Response& response, const SamplingPlan& plan,
                               Span<const TreeSeed> seeds, const Execution& execution)
    : training_(training),
      response_(response),
      values_(distinct_values(response.values)),
      neighbourhoods_(forest, training, response, plan, seeds,
                      places_among(response.values, values_), execution) {}

template <class Visit>
void QuantileForest::for_each_distribution(const Table& table, bool is_out_of_bag,
                                           const Execution& execution, Visit visit) const {
  PerWorker<Distribution> distributions(execution);
  const auto visit_row = [&](std::size_t row, RankShares& shares, Worker& worker) {
    Distribution& own = distributions.of(worker);
    own.values.clear();
    own.ends.clear();
    double total = 0;
    shares.drain([&](Rank rank, double share) {
      own.values.push_back(values_[rank]);
      own.ends.push_back(total += share);
    });
    visit(row, own);
  };
  neighbourhoods_.for_each(table, is_out_of_bag, execution, visit_row);
}

QuantileLevels QuantileForest::calibrate(Span<const double> probabilities,
                                         const Execution& execution) const {
  std::vector<Placement> placements(training_.n_rows);
  for_each_distribution(training_, true, execution, [&](std::size_t row, const Distribution& own) {
    const double value = response_.values[row];
    const Tails tails = Tails::of(own);
    if (response_.total_weight(row) == 0) return;
    placements[row] = {response_.total_weight(row),
                       std::clamp(own.share_below(value), kTail, 1 - kTail),
                       std::clamp(own.share_up_to(value), kTail, 1 - kTail),
                       value - std::clamp(value, tails.low, tails.high), tails};
  });

  double weight = 0;
  for (const Placement& placement : placements) weight += placement.weight;
  if (weight == 0) return {{probabilities.begin(), probabilities.end()}, {}};
  double least_slope = 0;
  double inverse_size = 0;  // of Kish's effective number of rows
  for (std::size_t row = 0; row < placements.size(); ++row) {
    const Placement& placement = placements[row];
    const double share = placement.weight / weight;
    least_slope +=
        kLeastSlopeShare * share * (placement.tails.slope(0) + std::abs(placement.excess));
    inverse_size += share * response_.weights[row] / weight;
  }
  for (Placement& placement : placements) {
    if (placement.excess == 0) continue;
    placement.first = placement.last = (placement.excess < 0 ? kTail : 1 - kTail) +
                                       placement.excess / placement.tails.slope(least_slope);
  }

  // A new response falls below the i-th of n with the probability i / (n + 1), so the level wanted
  // is that of the row whose place is nearest to (n + 1) times the probability.
  QuantileLevels result{{}, least_slope};
  for (const double probability : probabilities) {
    const double share = probability + (probability - 0.5) * inverse_size;
    result.levels.push_back(level_reaching(placements, share * weight));
  }
  return result;
}

void QuantileForest::predict(const Table& table, bool is_out_of_bag, const QuantileLevels& levels,
                             double* quantiles, const Execution& execution) const {
  std::fill_n(quantiles, table.n_rows * levels.levels.size(), NAN);
  for_each_distribution(
      table, is_out_of_bag, execution, [&](std::size_t row, const Distribution& own) {
        for (std::size_t k = 0; k < levels.levels.size(); ++k) {
          const double level = levels.levels[k];
          quantiles[k * table.n_rows + row] =
              levels.least_slope ? quantile_with_tails(own, level, *levels.least_slope)
                                 : own.quantile(level);
        }
      });
}

}  // namespace coppice::forest
