#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "split/open_node.h"
#include "support/sort.h"

namespace coppice {

// The node's rows that lack the column being scanned.
struct MissingRows {
  const double* cell = nullptr;
  std::size_t count = 0;
};

// If `gain` beats `bar`, puts the bar just above it and returns all ones. Whether it does cannot be
// predicted, and compilers turn a choice between plain doubles into a branch.
inline Rank raise_if_beaten(double& bar, double gain, double tolerance) {
  using Pair = double __attribute__((vector_size(16)));
  const Pair rival{gain, gain};
  const Pair leader{bar, bar};
  const auto wins = rival > leader;
  const Pair raised = wins ? rival + tolerance : leader;
  bar = raised[0];
  return static_cast<Rank>(wins[0]);
}

template <class Sweep, class = void>
inline constexpr bool kHasExcess = false;
template <class Sweep>
inline constexpr bool kHasExcess<Sweep, std::void_t<decltype(&Sweep::excess)>> = true;

// One trip along a column's observed values, from low to high, with the missing ones in one place.
template <class Sweep>
struct CutPass {
  Sweep sweep;
  std::size_t n_left, least_left, most_left;
  double tolerance, gain_to_beat;
  Rank last_low = kMissingRank;
  int direction = 0;  // as in Division

  bool allows_cut() const {
    if constexpr (kHasExcess<Sweep>) {
      if (direction != 0 && direction * sweep.excess() > 0) return false;
    }
    return (n_left >= least_left) & (n_left <= most_left);
  }

  void add(const Groups& groups, std::size_t group) {
    sweep.add(groups.cell(group));
    n_left += groups.counts[group];
  }

  void offer(Rank rank, bool is_cut = true) {
    static constexpr double kHandicaps[] = {-HUGE_VAL, 0};
    const double gain = sweep.gain() + kHandicaps[is_cut & allows_cut()];
    last_low ^= (last_low ^ rank) & raise_if_beaten(gain_to_beat, gain, tolerance);
  }

  // Offers the cut after each group, each of which is one rank.
  void scan_table(const Groups& groups, Rank first_rank) {
    for (std::size_t group = 0; group < groups.size; ++group) {
      if (groups.counts[group] == 0) continue;
      if (n_left + groups.counts[group] > most_left) return;
      add(groups, group);
      offer(first_rank + group);
    }
  }

  // Offers the cut after each rank. `sorted` holds ranks and positions among the samples.
  void scan_sorted(Span<const Keyed> sorted, const Sample* samples) {
    const std::size_t n = std::min(sorted.size(), most_left - std::min(n_left, most_left));
    // In a large node, the samples are not in the cache.
    constexpr std::size_t kAhead = 24;
    const std::size_t n_to_fetch = n > 8 * kAhead ? n - kAhead : 0;
    for (std::size_t i = 0; i < n; ++i) {
      if (i < n_to_fetch) __builtin_prefetch(samples + position_of(sorted[i + kAhead]));
      sweep.add(samples[position_of(sorted[i])]);
      ++n_left;
      const Rank rank = key_of(sorted[i]);
      offer(rank, i + 1 == sorted.size() || key_of(sorted[i + 1]) != rank);
    }
    n_left += sorted.size() - n;
  }
};

// Runs walk(pass) for each place that the missing values may take, and keeps the best cut.
template <class Criterion, class Walk>
void run_passes(OpenNode<Criterion>& node, MissingRows missing, Division& best, Walk walk) {
  const std::size_t n_observed = node.samples.size() - missing.count;
  const bool places = missing.count > 0 && node.rules.places_missing;
  const std::size_t n_rows = places ? node.samples.size() : n_observed;
  if (n_observed == 0) return;
  const double* const left_out = places || missing.count == 0 ? nullptr : missing.cell;

  for (MissingSide side = places ? MissingSide::high : MissingSide::none;;
       side = MissingSide::low) {
    const SizeLimits::Sides fewest = node.limits.for_cut(side);
    const std::size_t min_low = std::max(fewest.low, best.min_low_rows);
    const std::size_t min_high = std::max(fewest.high, best.min_high_rows);
    if (n_rows < min_low + min_high) {
      if (side != MissingSide::high) return;
      continue;
    }
    CutPass<typename Criterion::Sweep> pass{node.criterion.sweep(left_out),
                                            0,
                                            min_low,
                                            n_rows - min_high,
                                            node.tolerance,
                                            best.gain_to_beat};
    // Missing against observed is tried once only, as the lowest cut with the missing ones low.
    if (side == MissingSide::high) pass.most_left = std::min(pass.most_left, n_observed - 1);
    if (side == MissingSide::low) {
      pass.sweep.add(missing.cell);
      pass.n_left = missing.count;
      pass.offer(kMissingRank);
    }
    pass.direction = best.direction;
    walk(pass);
    if (pass.gain_to_beat > best.gain_to_beat) {
      best.gain_to_beat = pass.gain_to_beat;
      best.gain = pass.gain_to_beat - pass.tolerance;
      best.last_low = pass.last_low;
      best.missing_side = side;
    }
    if (side != MissingSide::high) return;
  }
}

}  // namespace coppice
