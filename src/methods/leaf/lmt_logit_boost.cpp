#include "methods/leaf/lmt_logit_boost.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "split/criterion.h"

namespace coppice::leaf::lmt {
namespace {

// A working response is at most this large, which keeps every step finite on separable data.
constexpr double kLargestResponse = 3;
// A smaller probability counts as none, so that a row which is fitted has nothing left to say.
constexpr double kLeastProbability = 1e-100;
constexpr double kLeastLogProbability = -231;
// Beyond this the odds would overflow.
constexpr double kLargestLogOdds = 700;
// A term needs more variance than these shares of its mean square and of its squared offset.
constexpr double kLeastOwnShare = 1e-9;
constexpr double kLeastVariation = 1e-18;
constexpr std::size_t kBlock = 128;

double unless_negligible(double probability) {
  return probability < kLeastProbability ? 0 : probability;
}

// A bucket on a logarithmic scale, with eight buckets for each doubling of the weight.
std::int64_t weight_bucket(double weight) {
  std::int64_t bits = 0;
  std::memcpy(&bits, &weight, sizeof bits);
  return bits >> 49;
}

}  // namespace

LogitBoost::LogitBoost(const CodedTable& predictors, Samples samples, Counts counts,
                       const LeafModel& start, double trim, Worker& worker)
    : samples_(samples),
      counts_(counts),
      n_rows_(counts.total(samples)),
      n_classes_(start.intercepts.size()),
      trim_(trim),
      worker_(worker),
      outputs_(samples.size() * n_classes_),
      probabilities_(outputs_.size()) {
  for (Variable j = 0; j < predictors.table().columns.size(); ++j) add_predictor(predictors, j);
  panels_.resize(in_whole_quads(terms_.size()) * samples.size());
  means_.resize(terms_.size());
  std::vector<double> own(n_classes_);
  // A block's values are still in the cache when the model reads them.
  for (std::size_t first = 0; first < samples.size(); first += kBlock) {
    const std::size_t end = std::min(first + kBlock, samples.size());
    fill_panels(predictors.table(), first, end);
    for (std::size_t i = first; i < end; ++i) {
      start.evaluate(predictors.table(), predictors.codings(), samples[i].row, own.data());
      for (std::size_t k = 0; k < n_classes_; ++k) outputs_[cell(k, i)] = own[k];
    }
    worker.checkpoint((end - first) * (terms_.size() + start.terms.size()));
  }
  centre_panels();
  update_probabilities();
}

void LogitBoost::add_predictor(const CodedTable& predictors, Variable variable) {
  const Column& x = predictors.table().columns[variable];
  const double first = x[samples_[0].row];
  const auto differs = [&](const Sample& sample) { return x[sample.row] != first; };
  worker_.checkpoint(samples_.size());
  if (std::none_of(samples_.begin(), samples_.end(), differs)) return;
  if (x.n_levels() == 0) {
    terms_.push_back(Term::line(variable, predictors.codings()[variable].fill));
    return;
  }
  std::vector<std::uint32_t> slot_of_level(x.n_levels() + std::size_t{1});
  for (const Sample& sample : samples_) slot_of_level[static_cast<std::size_t>(x[sample.row])] = 1;
  Factor factor{variable, {}, {}};
  for (std::size_t level = 1; level < slot_of_level.size(); ++level) {
    if (std::exchange(slot_of_level[level], factor.levels.size()) != 0) {
      factor.levels.push_back(level);
    }
  }
  if (factor.levels.size() == 2) {
    terms_.push_back(Term::step(variable, factor.levels[1], factor.levels[1]));
    return;
  }
  factor.slots.reserve(samples_.size());
  for (const Sample& sample : samples_) {
    factor.slots.push_back(slot_of_level[static_cast<std::size_t>(x[sample.row])]);
  }
  factors_.push_back(std::move(factor));
}

// It leaves each term's sum so far in `means_`.
void LogitBoost::fill_panels(const Table& table, std::size_t first, std::size_t end) {
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    const Term term = terms_[t];
    const Column x = table.columns[term.variable];
    double* const values = column(t);
    double sum = means_[t];
    for (std::size_t i = first; i < end; ++i) {
      const Row row = samples_[i].row;
      values[i * kQuadSize] = term(x[row]);
      sum += counts_[row] * values[i * kQuadSize];
    }
    means_[t] = sum;
  }
}

void LogitBoost::centre_panels() {
  for (double& mean : means_) mean /= static_cast<double>(n_rows_);
  for (std::size_t first = 0; first < terms_.size(); first += kQuadSize) {
    double means[kQuadSize] = {};
    std::copy_n(&means_[first], std::min(kQuadSize, terms_.size() - first), means);
    double* const panel = column(first);
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      for (std::size_t j = 0; j < kQuadSize; ++j) panel[i * kQuadSize + j] -= means[j];
    }
  }
}

// softmax() of every row, a class at a time, so that no row waits for its own sum.
void LogitBoost::update_probabilities() {
  const std::size_t n = samples_.size();
  const double* const outputs = outputs_.data();
  double* const probabilities = probabilities_.data();
  if (n_classes_ == 2) {
    // The first output is zero, so there is no need to seek the greater.
    double* const odds = probabilities + n;
    for (std::size_t i = 0; i < n; ++i)
      odds[i] = std::exp(std::min(outputs[n + i], kLargestLogOdds));
    for (std::size_t i = 0; i < n; ++i) {
      probabilities[i] = 1 / (1 + odds[i]);
      odds[i] = unless_negligible(odds[i] * probabilities[i]);
    }
    return;
  }
  greatest_.assign(n, -HUGE_VAL);
  for (std::size_t first = 0; first < outputs_.size(); first += n) {
    for (std::size_t i = 0; i < n; ++i) greatest_[i] = std::max(greatest_[i], outputs[first + i]);
  }
  scales_.assign(n, 0);
  for (std::size_t first = 0; first < outputs_.size(); first += n) {
    for (std::size_t i = 0; i < n; ++i) {
      const double gap = outputs[first + i] - greatest_[i];
      scales_[i] += probabilities[first + i] = gap < kLeastLogProbability ? 0 : std::exp(gap);
    }
  }
  for (double& scale : scales_) scale = 1 / scale;
  for (std::size_t first = 0; first < outputs_.size(); first += n) {
    for (std::size_t i = 0; i < n; ++i) {
      probabilities[first + i] = unless_negligible(probabilities[first + i] * scales_[i]);
    }
  }
}

double LogitBoost::deviance() const {
  double sum = 0;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    const double probability = probabilities_[cell(samples_[i].label, i)];
    sum -= samples_[i].weight * std::log(std::max(probability, kLeastProbability));
  }
  return 2 * sum;
}

double LogitBoost::error() const {
  std::vector<double> own(n_classes_);
  double sum = 0;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    for (std::size_t k = 0; k < n_classes_; ++k) own[k] = outputs_[cell(k, i)];
    if (best_output(own) != samples_[i].label) sum += samples_[i].weight;
  }
  return sum;
}

LeafModel LogitBoost::step() {
  LeafModel change{std::vector<double>(n_classes_), {}, {}};
  // With two classes the first's regression would mirror the second's, so it stays at zero.
  for (std::size_t k = n_classes_ <= 2 ? 1 : 0; k < n_classes_; ++k) {
    if (counts_.are_unit()) {
      choose_rows(k, [](std::size_t /*i*/) { return 1.0; });
    } else {
      choose_rows(k, [this](std::size_t i) { return counts_[samples_[i].row]; });
    }
    if (weight_ > 0) add_line(best_line(), k, change);
    worker_.checkpoint(samples_.size() * (1 + (terms_.size() + factors_.size()) / 8));
  }
  update_probabilities();
  return change;
}

// Newton's weights and working responses for one class, less the rows that are trimmed. A sample is
// trimmed by the weight of one of its rows, and count_of(i) says how many rows sample i has.
template <class CountOf>
void LogitBoost::choose_rows(std::size_t k, CountOf count_of) {
  const Span<WorkingRow> all(row_store_.reserve(samples_.size()), samples_.size());
  const double* const probabilities = &probabilities_[cell(k, 0)];
  // Looked up, because a branch on the class cannot be predicted.
  static constexpr double kTargets[] = {0, 1};
  double total = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double residual = kTargets[samples_[i].label == k] - probabilities[i];
    const double size = std::abs(residual);
    const double weight =
        samples_[i].weight / count_of(i) * size * std::max(1 - size, 1 / kLargestResponse);
    all[i] = {i, weight, samples_[i].weight * residual};
    total += weight * count_of(i);
  }
  weight_ = total;
  if (total == 0) return;

  const std::int64_t least_bucket = trim_ > 0 ? first_bucket_kept(all, trim_ * total, count_of) : 0;
  std::size_t n_kept = 0;
  for (const WorkingRow row : all) {
    all[n_kept] = {row.position, row.weight * count_of(row.position), row.weighted_response};
    n_kept += weight_bucket(row.weight) >= least_bucket;
  }
  rows_ = all.first(n_kept);
  double weight = 0;
  double weighted_response = 0;
  for (const WorkingRow& row : rows_) {
    weight += row.weight;
    weighted_response += row.weighted_response;
  }
  weight_ = weight;
  weighted_response_ = weighted_response;
}

// Rows are put in buckets by weight, which is faster than sorting them. The lightest buckets are
// trimmed, for as long as their total weight stays below `allowance`.
template <class CountOf>
std::int64_t LogitBoost::first_bucket_kept(Span<const WorkingRow> rows, double allowance,
                                           CountOf count_of) const {
  constexpr std::int64_t kBuckets = 128;
  // Rows below the lowest bucket cannot add up to the allowance.
  const std::int64_t lowest = weight_bucket(allowance / n_rows_);
  // Nor can any from the allowance's own bucket up be dropped, so a small node needs few buckets.
  const std::int64_t highest = std::min(weight_bucket(allowance) - lowest + 1, kBuckets - 1);
  // Neighbours often share a bucket, so each has a lane of its own and need not wait for the last.
  constexpr std::size_t kLanes = 4;
  std::array<std::array<double, kLanes>, kBuckets> weights;
  std::fill_n(weights.begin(), highest + 1, std::array<double, kLanes>{});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::int64_t bucket = std::max<std::int64_t>(weight_bucket(rows[i].weight) - lowest, 0);
    weights[std::min(bucket, highest)][i % kLanes] += rows[i].weight * count_of(i);
  }
  std::int64_t bucket = 0;
  for (double dropped = 0; bucket < highest; ++bucket) {
    dropped += std::accumulate(weights[bucket].begin(), weights[bucket].end(), 0.0);
    if (dropped >= allowance) break;
  }
  return bucket == 0 ? 0 : lowest + bucket;
}

LogitBoost::Line LogitBoost::best_line() {
  Line best;
  const auto offer = [&](Line line, double sum, double squares, double products, double offset) {
    line.mean = sum / weight_;
    const double spread = squares - sum * line.mean;
    const double covariance = products - weighted_response_ * line.mean;
    if (spread <= std::max(kLeastOwnShare * squares, kLeastVariation * weight_ * offset * offset)) {
      return;
    }
    line.slope = covariance / spread;
    line.gain = covariance * line.slope;
    if (line.gain > best.gain * (1 + kTieShare) && std::isfinite(line.gain)) best = line;
  };

  for (std::size_t first = 0; first < terms_.size(); first += kQuadSize) {
    const double* const panel = column(first);
    double sums[kQuadSize] = {};
    double squares[kQuadSize] = {};
    double products[kQuadSize] = {};
    for (const WorkingRow& row : rows_) {
      const double* const x = panel + row.position * kQuadSize;
      const auto add = [&](std::size_t j) {
        sums[j] += row.weight * x[j];
        squares[j] += row.weight * x[j] * x[j];
        products[j] += row.weighted_response * x[j];
      };
      add(0), add(1), add(2), add(3);
    }
    for (std::size_t t = first; t < std::min(first + kQuadSize, terms_.size()); ++t) {
      offer({0, 0, 0, nullptr, t}, sums[t - first], squares[t - first], products[t - first],
            means_[t]);
    }
  }

  for (const Factor& factor : factors_) {
    level_sums_.assign(2 * factor.levels.size(), 0);
    for (const WorkingRow& row : rows_) {
      double* const sums = &level_sums_[2 * std::size_t{factor.slots[row.position]}];
      sums[0] += row.weight;
      sums[1] += row.weighted_response;
    }
    for (std::size_t slot = 0; slot < factor.levels.size(); ++slot) {
      const double* const sums = &level_sums_[2 * slot];
      offer({0, 0, 0, &factor, slot}, sums[0], sums[0], sums[1], 0);
    }
  }
  return best;
}

void LogitBoost::add_line(const Line& line, std::size_t k, LeafModel& change) {
  const double shrinkage = n_classes_ == 2 ? 1 : (n_classes_ - 1.0) / n_classes_;
  const double slope = shrinkage * line.slope;
  const double intercept = shrinkage * weighted_response_ / weight_ - slope * line.mean;
  const auto raise = [&](auto value) {
    double* const outputs = &outputs_[cell(k, 0)];
    for (std::size_t i = 0; i < samples_.size(); ++i) outputs[i] += intercept + slope * value(i);
  };
  change.intercepts[k] = intercept;
  if (slope == 0) {
    raise([](std::size_t) { return 0.0; });
  } else if (const Factor* factor = line.factor) {
    raise([&](std::size_t i) { return static_cast<double>(factor->slots[i] == line.index); });
    const double level = factor->levels[line.index];
    change.coefficients_of(Term::step(factor->variable, level, level))[k] = slope;
  } else {
    const double* const values = column(line.index);
    raise([&](std::size_t i) { return values[i * kQuadSize]; });
    change.coefficients_of(terms_[line.index])[k] = slope;
    change.intercepts[k] -= slope * means_[line.index];
  }
}

}  // namespace coppice::leaf::lmt
