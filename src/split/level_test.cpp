#include "split/level_test.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace coppice {
namespace {

// In standard deviations. A forest averages away the few splits that pass so low a bar by chance.
constexpr double kLeastEvidence = 1;
// Where most levels have one row, a few pairs that agree say little about all the others. So this
// share of the differences between the levels must be more than chance, too.
constexpr double kLeastRealShare = 0.08;

}  // namespace

void LevelTest::open(Samples samples, Counts counts) {
  samples_ = samples;
  counts_ = counts;
  const double origin = origin_ = samples[0].value;
  double weight = 0;
  double sum = 0;
  for (const Sample& sample : samples) {
    weight += sample.weight;
    sum += sample.weight * (sample.value - origin);
  }
  weight_ = weight;
  mean_ = sum / weight;
  if (!slot_of_label_.empty()) open_classes();
}

void LevelTest::open_classes() {
  for (const std::uint32_t label : labels_) slot_of_label_[label] = 0;
  labels_.clear();
  class_shares_.clear();
  std::vector<double>& squares = class_weights_;
  squares.clear();
  for (const Sample& sample : samples_) {
    std::uint32_t& slot = slot_of_label_[sample.label];
    if (slot == 0) {
      labels_.push_back(sample.label);
      class_shares_.push_back(0);
      squares.push_back(0);
      slot = labels_.size();
    }
    const double share = sample.weight / weight_;
    class_shares_[slot - 1] += share;
    squares[slot - 1] += share * share / counts_[sample.row];
  }
  purity_ =
      std::inner_product(class_shares_.begin(), class_shares_.end(), class_shares_.begin(), 0.0);

  // The residuals of classes j and k have the product a[j] + a[k], and 1 more if j is k, where a is
  // half the purity less the class's share. Its square is summed over all pairs in one pass.
  double sum = 0, sum_a = 0, sum_a_squared = 0, same_class = 0;
  for (std::size_t k = 0; k < labels_.size(); ++k) {
    const double a = purity_ / 2 - class_shares_[k];
    sum += squares[k];
    sum_a += squares[k] * a;
    sum_a_squared += squares[k] * a * a;
    same_class += squares[k] * squares[k] * (1 + 4 * a);
  }
  const double all_squares = sum + 2 * sum_a;
  concentration_ =
      (2 * sum * sum_a_squared + 2 * sum_a * sum_a + same_class) / (all_squares * all_squares);
}

template <class StoredRank>
void LevelTest::tally_numbers(const StoredRank* codes) {
  const auto tally = [&, levels = levels_.data(), origin = origin_, mean = mean_,
                      scale = 1 / weight_](auto count_of, auto note) {
    for (const Sample& sample : samples_) {
      const Rank code = codes[sample.row];
      const double residual = scale * sample.weight * (sample.value - origin - mean);
      const double count = count_of(sample.row);
      Level& level = levels[code];
      note(code);
      level.n_rows += count;
      level.squares += residual * residual / count;
      level.sum += residual;
    }
  };
  Rank* const present = present_.data();
  std::size_t n_present = 0;
  const auto note = [&](Rank code) {
    present[n_present] = code;
    n_present += levels_[code].n_rows == 0;
  };
  // The commonest case gets a loop of its own, which needs no counts and lists no levels.
  if (counts_.are_unit() && levels_.size() < samples_.size()) {
    tally([](Row /*row*/) { return 1.0; }, [](Rank /*code*/) {});
    for (Rank code = 0; code < levels_.size(); ++code) {
      present[n_present] = code;
      n_present += levels_[code].n_rows > 0;
    }
  } else {
    tally([counts = counts_](Row row) { return counts[row]; }, note);
  }
  n_present_ = n_present;
}

template <class StoredRank>
void LevelTest::tally_classes(const StoredRank* codes) {
  const std::size_t n_classes = labels_.size();
  slot_of_level_.resize(levels_.size());
  class_weights_.clear();
  n_present_ = 0;
  for (const Sample& sample : samples_) {
    const Rank code = codes[sample.row];
    Level& level = levels_[code];
    if (level.n_rows == 0) {
      present_[n_present_] = code;
      slot_of_level_[code] = ++n_present_;
      class_weights_.resize(n_present_ * n_classes);
    }
    const std::size_t k = slot_of_label_[sample.label] - 1;
    const double weight = sample.weight / weight_;
    level.n_rows += counts_[sample.row];
    level.squares += weight * weight / counts_[sample.row] * (1 - 2 * class_shares_[k] + purity_);
    class_weights_[(slot_of_level_[code] - 1) * n_classes + k] += weight;
  }
  for (std::size_t i = 0; i < n_present_; ++i) {
    const double* const weights = &class_weights_[i * n_classes];
    const double total = std::accumulate(weights, weights + n_classes, 0.0);
    double squares = 0;
    for (std::size_t k = 0; k < n_classes; ++k) {
      const double sum = weights[k] - total * class_shares_[k];
      squares += sum * sum;
    }
    levels_[present_[i]].sum = std::sqrt(squares);
  }
}

double LevelTest::real_share(const RankedColumn& column) {
  if (levels_.size() <= column.n_ranks) {
    levels_.resize(column.n_ranks + std::size_t{1});
    present_.resize(levels_.size() + 1);
  }
  column.read([&](const auto* codes) {
    slot_of_label_.empty() ? tally_numbers(codes) : tally_classes(codes);
  });

  double n_rows = 0;
  double squares = 0;
  double between = 0;  // the sum of squares between the levels
  double own = 0;      // the part of it that each row adds by itself
  double freedom = 0;  // a level of one row has none, and a large level nearly 1
  for (std::size_t i = 0; i < n_present_; ++i) {
    const Level level = std::exchange(levels_[present_[i]], {});
    const double inverse = 1 / level.n_rows;
    n_rows += level.n_rows;
    squares += level.squares;
    between += level.sum * level.sum * inverse;
    own += level.squares * inverse;
    freedom += 1 - inverse;
  }
  if (n_present_ < 2) return 1;
  if (!(freedom > 0)) return 0;

  // Residuals sum to zero, so by chance two of them disagree a little.
  const double variance = squares / n_rows;
  const auto n_levels = static_cast<double>(n_present_);
  const double excess = between - own + variance * (n_rows - n_levels) / (n_rows - 1);
  const double spread = variance * std::sqrt(2 * freedom * concentration_);
  const bool passes = excess > kLeastEvidence * spread && excess > kLeastRealShare * between;
  return passes ? std::min(excess / between, 1.0) : 0;
}

}  // namespace coppice
