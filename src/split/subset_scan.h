#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "split/open_node.h"
#include "support/sort.h"

namespace coppice {

// Finds the best subset of a nominal column's levels in one node. Its time does not depend on how
// many levels the column has elsewhere.
template <class Criterion>
class SubsetScan {
 public:
  explicit SubsetScan(OpenNode<Criterion>& node) : node_(node) {}

  bool improve(const RankedColumn& column, Division& best) {
    column.read([&](const auto* codes) { tally_levels(codes, column); });
    best.was_constant = groups_.size < 2;
    if (best.was_constant) return false;
    level_rows_ = nullptr;
    if (node_.limits.needs_counts()) count_rows(column);

    const bool enumerates = groups_.size <= node_.rules.most_levels_to_enumerate;
    double gain = enumerates ? try_every_subset() : try_ordered_subsets();
    if (!enumerates && node_.rules.polishes_subsets) gain = polish(gain);
    if (!(gain > best.gain_to_beat)) return false;

    best.gain = gain;
    best.gain_to_beat = gain + node_.tolerance;
    best.levels.clear();
    for (const bool low : {true, false}) {
      for (std::size_t i = 0; i < groups_.size; ++i) {
        if ((is_low_[i] != 0) == low) best.levels.push_back(levels_[i]);
      }
      if (low) best.n_low_levels = best.levels.size();
    }
    return true;
  }

 private:
  using Sweep = typename Criterion::Sweep;
  static constexpr double kNoGain = -std::numeric_limits<double>::infinity();
  // So few cost less to clear than it would to find the levels that are present.
  static constexpr std::size_t kFewCells = 24;
  static constexpr int kMostPolishingRounds = 20;

  // Lists the levels that are present, in their declared order, and sums each one's rows.
  template <class StoredRank>
  void tally_levels(const StoredRank* codes, const RankedColumn& column) {
    const Rank n_levels = column.n_ranks;
    levels_ = level_store_.reserve(n_levels + std::size_t{2});
    if (n_levels * node_.criterion.cell_width() <= 2 * node_.samples.size() + kFewCells) {
      tally_every_level(codes, n_levels, node_.skips_missing(column));
    } else {
      tally_present_levels(codes, n_levels);
    }
    n_rows_ = node_.samples.size();
    left_out_ = nullptr;
    if (groups_.size > 0 && levels_[0] == kMissingRank && !node_.rules.places_missing) {
      left_out_ = groups_.cells;
      n_rows_ -= groups_.counts[0];
      groups_ = groups_.from(1);
      ++levels_;
    }
    is_low_ = is_low_store_.reserve(groups_.size);
  }

  template <class StoredRank>
  void tally_every_level(const StoredRank* codes, Rank n_levels, bool skips_missing) {
    const Groups all = store_.tally(
        node_, codes, n_levels + std::size_t{1}, [](std::size_t code) { return code; },
        skips_missing);
    std::size_t n_present = 0;
    for (Rank level = 0; level <= n_levels; ++level) {
      levels_[n_present] = level;
      n_present += all.counts[level] != 0;
    }
    for (std::size_t i = 0; i < n_present; ++i) {
      for (std::size_t k = 0; k < node_.criterion.cell_width(); ++k) {
        all.cell(i)[k] = all.cell(levels_[i])[k];
      }
      all.counts[i] = all.counts[levels_[i]];
    }
    groups_ = all;
    groups_.size = n_present;
  }

  template <class StoredRank>
  void tally_present_levels(const StoredRank* codes, Rank n_levels) {
    if (slots_.size() <= n_levels) slots_.resize(n_levels + std::size_t{1});
    std::uint32_t* const slots = slots_.data();  // all zero between calls
    Rank* const levels = levels_;
    std::size_t n_present = 0;
    if (n_levels <= 8 * node_.samples.size()) {
      for (const Sample& sample : node_.samples) slots[codes[sample.row]] = 1;
      for (Rank level = 0; level <= n_levels; ++level) {
        levels[n_present] = level;
        n_present += slots[level];
      }
    } else {
      for (const Sample& sample : node_.samples) {
        levels[n_present] = codes[sample.row];
        n_present += 1 - std::exchange(slots[codes[sample.row]], 1);
      }
      std::sort(levels, levels + n_present);
    }
    groups_.size = 0;
    if (n_present > 1) {
      for (std::size_t i = 0; i < n_present; ++i) slots[levels[i]] = i;
      groups_ = store_.tally(node_, codes, n_present, [slots](Rank code) { return slots[code]; });
    }
    for (std::size_t i = 0; i < n_present; ++i) slots[levels[i]] = 0;
  }

  // From here on, sizes are in the rows that the samples stand for.
  void count_rows(const RankedColumn& column) {
    level_rows_ = node_.limits.count_levels(column);
    n_rows_ = 0;
    for (std::size_t i = 0; i < groups_.size; ++i) n_rows_ += size_of(i);
  }

  std::size_t size_of(std::size_t level) const {
    return level_rows_ == nullptr ? groups_.counts[level] : level_rows_[levels_[level]];
  }

  bool allows(std::size_t n_low) const {
    return n_low >= node_.limits.min_size() && n_low + node_.limits.min_size() <= n_rows_;
  }

  void flip(std::size_t level, Sweep& sweep, std::size_t& n_low) {
    is_low_[level] ^= 1;
    if (is_low_[level] != 0) {
      sweep.add(groups_.cell(level));
      n_low += size_of(level);
    } else {
      sweep.remove(groups_.cell(level));
      n_low -= size_of(level);
    }
  }

  // In Gray-code order, so that each subset is one flip from the last. The last level stays high.
  double try_every_subset() {
    std::fill_n(is_low_, groups_.size, 0);
    Sweep sweep = node_.criterion.sweep(left_out_);
    std::size_t n_low = 0;
    double best_gain = kNoGain;
    std::uint32_t best_subset = 0;
    for (std::uint32_t step = 1; step < 1U << (groups_.size - 1); ++step) {
      flip(__builtin_ctz(step), sweep, n_low);
      if (!allows(n_low)) continue;
      if (const double gain = sweep.gain(); gain > best_gain + node_.tolerance) {
        best_gain = gain;
        best_subset = step ^ (step >> 1);
      }
    }
    for (std::size_t i = 0; i < groups_.size; ++i) is_low_[i] = (best_subset >> i) & 1U;
    return best_gain;
  }

  double try_ordered_subsets() {
    const std::size_t n_levels = groups_.size;
    const Span<double> scores(scores_.reserve(n_levels), n_levels);
    node_.criterion.score_levels({groups_.cells, n_levels * groups_.cell_width}, scores);
    const Span<const std::uint32_t> order = orderer_.order(scores);

    Sweep sweep = node_.criterion.sweep(left_out_);
    std::size_t n_low = 0;
    double best_gain = kNoGain;
    std::size_t best_size = 0;
    for (std::size_t i = 0; i + 1 < n_levels; ++i) {
      sweep.add(groups_.cell(order[i]));
      n_low += size_of(order[i]);
      const double gain = sweep.gain();
      const bool wins = allows(n_low) & (gain > best_gain + node_.tolerance);
      best_gain = wins ? gain : best_gain;
      best_size = wins ? i + 1 : best_size;
    }
    for (std::size_t i = 0; i < n_levels; ++i) is_low_[order[i]] = i < best_size;
    return best_gain;
  }

  // Moves single levels across for as long as that gains.
  double polish(double best_gain) {
    Sweep sweep = node_.criterion.sweep(left_out_);
    std::size_t n_low = 0;
    for (std::size_t i = 0; i < groups_.size; ++i) {
      if (std::exchange(is_low_[i], 0) != 0) flip(i, sweep, n_low);
    }
    for (int round = 0; round < kMostPolishingRounds; ++round) {
      const double gain_at_start = best_gain;
      for (std::size_t i = 0; i < groups_.size; ++i) {
        flip(i, sweep, n_low);
        if (allows(n_low) && sweep.gain() > best_gain + node_.tolerance) {
          best_gain = sweep.gain();
        } else {
          flip(i, sweep, n_low);
        }
      }
      if (best_gain == gain_at_start) break;
    }
    return best_gain;
  }

  OpenNode<Criterion>& node_;
  Groups groups_{};
  Rank* levels_ = nullptr;
  std::uint8_t* is_low_ = nullptr;
  const double* left_out_ = nullptr;
  const std::size_t* level_rows_ = nullptr;  // by code, and null unless the limits need counts
  std::size_t n_rows_ = 0;

  GroupStore store_;
  std::vector<std::uint32_t> slots_;
  Scratch<Rank> level_store_;
  Scratch<std::uint8_t> is_low_store_;
  Scratch<double> scores_;
  ScoreOrderer orderer_;
};

}  // namespace coppice
