#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "split/open_node.h"
#include "support/sort.h"

namespace coppice {

// Finds a column's best cut in one node, by the cheapest of three exact ways:
//   table   few ranks: sum the rows of each rank, and try a cut after each
//   sort    few rows: sort them, and try a cut after each
//   bound   otherwise: sum the rows in ranges of rank, and sort only the ranges in which a cut
//           could be the best
template <class Criterion>
class CutScan {
 public:
  explicit CutScan(OpenNode<Criterion>& node) : node_(node) {}

  bool improve(const RankedColumn& column, Division& best) {
    const double gain_to_beat = best.gain_to_beat;
    if (suits_table(column.n_ranks, node_.samples.size())) {
      column.read([&](const auto* ranks) { scan_every_rank(ranks, column.n_ranks, best); });
    } else {
      column.read([&](const auto* ranks) { gather(ranks, column.has_missing); });
      if (range_.least < range_.greatest || (missing_.count > 0 && !observed_.empty())) {
        scan_gathered(best);
      }
    }
    return best.gain_to_beat > gain_to_beat;
  }

 private:
  using Sweep = typename Criterion::Sweep;

  static constexpr std::size_t kMostRowsToSort = 32;
  static constexpr std::size_t kMostRanges = 512;

  struct Missing {
    const double* cell;
    std::size_t count;
  };

  // One trip along the observed values, with the missing ones in one place. It holds the best cut
  // in plain values, which keeps the inner loops free of writes to memory.
  struct Pass {
    Sweep sweep;
    std::size_t n_left, least_left, most_left;
    double tolerance, gain_to_beat;
    Rank last_low = 0;

    bool allows_cut() const { return n_left >= least_left && n_left <= most_left; }
    void offer(Rank rank) {
      if (!allows_cut()) return;
      const double gain = sweep.gain();
      if (gain > gain_to_beat) {
        gain_to_beat = gain + tolerance;
        last_low = rank;
      }
    }
  };

  bool suits_table(std::size_t n_ranks, std::size_t n_rows) const {
    if (node_.rules.way != ScanWay::fastest) return node_.rules.way == ScanWay::table;
    const std::size_t cost_of_rank = node_.criterion.cell_width() + 4;
    return n_ranks * cost_of_rank <= 6 * n_rows + 16 && n_ranks <= 4 * kMostRanges;
  }

  // The number of ranges that suits the bound, or 0 if sorting everything is cheaper.
  std::size_t count_ranges(std::size_t n_rows) const {
    const std::size_t n_ranges = std::min(kMostRanges, n_rows / (node_.criterion.cell_width() + 3));
    if (node_.rules.way == ScanWay::bound) return std::max<std::size_t>(n_ranges, 2);
    const bool sorts = node_.rules.way == ScanWay::sort || n_rows <= kMostRowsToSort;
    return sorts || n_ranges < 8 ? 0 : n_ranges;
  }

  // Runs walk(pass) for each place that the missing values may take.
  template <class Walk>
  void run_passes(Division& best, Walk walk) {
    const std::size_t n_observed = node_.samples.size() - missing_.count;
    const bool places = missing_.count > 0 && node_.rules.places_missing;
    const std::size_t n_rows = places ? node_.samples.size() : n_observed;
    const std::size_t min_low = std::max(node_.rules.min_rows, best.min_low_rows);
    const std::size_t min_high = std::max(node_.rules.min_rows, best.min_high_rows);
    if (n_observed == 0 || n_rows < min_low + min_high) return;

    for (MissingSide side = places ? MissingSide::high : MissingSide::none;;) {
      Pass pass{node_.criterion.sweep(places || missing_.count == 0 ? nullptr : missing_.cell),
                0,
                min_low,
                n_rows - min_high,
                node_.tolerance,
                best.gain_to_beat};
      if (side == MissingSide::high) pass.most_left = std::min(pass.most_left, n_observed - 1);
      if (side == MissingSide::low) {
        pass.sweep.add(missing_.cell);
        pass.n_left = missing_.count;
        pass.offer(kMissingRank);
      }
      walk(pass);
      if (pass.gain_to_beat > best.gain_to_beat) {
        best.gain_to_beat = pass.gain_to_beat;
        best.gain = pass.gain_to_beat - pass.tolerance;
        best.last_low = pass.last_low;
        best.missing_side = side;
      }
      if (side != MissingSide::high) return;
      side = MissingSide::low;
    }
  }

  // With so few ranks there is no need to learn first which of them the node has.
  template <class StoredRank>
  void scan_every_rank(const StoredRank* ranks, Rank n_ranks, Division& best) {
    const Groups groups = store_.zeroed(n_ranks + std::size_t{1}, node_.criterion.cell_width());
    const auto tally = node_.criterion.tally();
    for (const Sample& sample : node_.samples) {
      const std::size_t rank = ranks[sample.row];
      ++groups.counts[rank];
      tally(groups.cell(rank), sample);
    }
    missing_ = {groups.cell(kMissingRank), groups.counts[kMissingRank]};
    scan_table({groups.cell(1), groups.counts + 1, n_ranks, groups.cell_width}, 1, best);
  }

  void scan_table(const Groups& groups, Rank first_rank, Division& best) {
    run_passes(best, [&](Pass& pass) {
      for (std::size_t group = 0; group < groups.size; ++group) {
        if (groups.counts[group] == 0) continue;
        pass.n_left += groups.counts[group];
        if (pass.n_left > pass.most_left) return;
        pass.sweep.add(groups.cell(group));
        pass.offer(first_rank + group);
      }
    });
  }

  // Reads the node's ranks into observed_, and sums its missing rows into missing_.
  template <class StoredRank>
  void gather(const StoredRank* ranks, bool may_be_missing) {
    const Samples samples = node_.samples;
    Keyed* const items = items_.reserve(samples.size());
    Rank least_less_one = std::numeric_limits<Rank>::max();  // a missing rank wraps round to this
    Rank greatest = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Rank rank = ranks[samples[i].row];
      items[i] = keyed(rank, i);
      least_less_one = std::min(least_less_one, rank - 1);
      greatest = std::max(greatest, rank);
    }
    range_ = {least_less_one + 1, greatest};
    observed_ = {items, samples.size()};
    missing_ = {nullptr, 0};
    if (may_be_missing) set_missing_aside();
  }

  void set_missing_aside() {
    std::uint32_t* const positions = missing_positions_.reserve(observed_.size());
    std::size_t n_observed = 0;
    std::size_t n_missing = 0;
    for (const Keyed item : observed_) {
      const bool is_missing = key_of(item) == kMissingRank;
      observed_[n_observed] = item;
      positions[n_missing] = position_of(item);
      n_observed += !is_missing;
      n_missing += is_missing;
    }
    observed_ = observed_.first(n_observed);
    double* const cell = missing_store_.zeroed(1, node_.criterion.cell_width()).cells;
    const auto tally = node_.criterion.tally();
    for (std::size_t i = 0; i < n_missing; ++i) tally(cell, node_.samples[positions[i]]);
    missing_ = {cell, n_missing};
  }

  void scan_gathered(Division& best) {
    if (suits_table(range_.width() + std::size_t{1}, observed_.size())) {
      scan_table(tally_ranges(0), range_.least, best);
    } else if (const std::size_t n_ranges = count_ranges(observed_.size()); n_ranges > 0) {
      scan_with_bound(bit_width(range_.width() / n_ranges), best);
    } else {
      const Span<const Keyed> sorted = sorter_.sort(observed_, range_);
      run_passes(best, [&](Pass& pass) { scan_sorted(sorted, pass); });
    }
  }

  // Sums the observed rows in ranges of 2^shift ranks.
  Groups tally_ranges(int shift) {
    const Rank least = range_.least;
    const Groups groups =
        store_.zeroed((range_.width() >> shift) + std::size_t{1}, node_.criterion.cell_width());
    const auto tally = node_.criterion.tally();
    const Sample* const samples = node_.samples.data();
    for (const Keyed item : observed_) {
      const std::size_t group = (key_of(item) - least) >> shift;
      ++groups.counts[group];
      tally(groups.cell(group), samples[position_of(item)]);
    }
    return groups;
  }

  // The last of `sorted` must be the last of its rank.
  void scan_sorted(Span<const Keyed> sorted, Pass& pass) const {
    const Sample* const samples = node_.samples.data();
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      pass.sweep.add(samples[position_of(sorted[i])]);
      ++pass.n_left;
      const Rank rank = key_of(sorted[i]);
      if (i + 1 == sorted.size() || key_of(sorted[i + 1]) != rank) pass.offer(rank);
    }
  }

  void scan_with_bound(int shift, Division& best) {
    const Groups ranges = tally_ranges(shift);
    double* const bounds = bounds_.reserve(ranges.size);
    std::fill_n(bounds, ranges.size, -std::numeric_limits<double>::infinity());

    // The cuts between ranges give a floor for the best gain, and each range a ceiling for its own.
    double floor = best.gain_to_beat;
    Division unchanged;
    unchanged.min_low_rows = best.min_low_rows;
    unchanged.min_high_rows = best.min_high_rows;
    unchanged.gain_to_beat = std::numeric_limits<double>::infinity();
    run_passes(unchanged, [&](Pass& pass) {
      double before = pass.n_left == 0 ? 0 : pass.sweep.gain();
      for (std::size_t range = 0; range < ranges.size; ++range) {
        if (ranges.counts[range] == 0) continue;
        pass.sweep.add(ranges.cell(range));
        pass.n_left += ranges.counts[range];
        const double after = pass.sweep.gain();
        bounds[range] =
            std::max(pass.sweep.bound(ranges.cell(range), before, after), bounds[range]);
        if (pass.allows_cut()) floor = std::max(floor, after - 2 * pass.tolerance);
        before = after;
      }
    });

    // A bound is NaN where a range weighs nothing, and then rules nothing out.
    std::uint8_t* const is_open = is_open_.reserve(ranges.size);
    std::size_t n_to_walk = 0;
    for (std::size_t range = 0; range < ranges.size; ++range) {
      is_open[range] = !(bounds[range] < floor);
      if (is_open[range] != 0) n_to_walk = range + 1;
    }
    if (n_to_walk == 0) return;

    const Span<const Keyed> sorted = sort_open_ranges(is_open, shift);
    run_passes(best, [&](Pass& pass) {
      std::size_t n_scanned = 0;
      for (std::size_t range = 0; range < n_to_walk; ++range) {
        if (is_open[range] != 0) {
          scan_sorted(sorted.slice(n_scanned, ranges.counts[range]), pass);
          n_scanned += ranges.counts[range];
        } else if (ranges.counts[range] > 0) {
          pass.sweep.add(ranges.cell(range));
          pass.n_left += ranges.counts[range];
        }
      }
    });
  }

  Span<const Keyed> sort_open_ranges(const std::uint8_t* is_open, int shift) {
    const Rank least = range_.least;
    Keyed* const kept = observed_.data();
    std::size_t n_kept = 0;
    for (const Keyed item : observed_) {
      kept[n_kept] = item;
      n_kept += is_open[(key_of(item) - least) >> shift];
    }
    KeyRange range{range_.greatest, least};
    for (const Keyed item : observed_.first(n_kept)) {
      range = {std::min(range.least, key_of(item)), std::max(range.greatest, key_of(item))};
    }
    return sorter_.sort(observed_.first(n_kept), range);
  }

  OpenNode<Criterion>& node_;
  Span<Keyed> observed_;  // rank, and position among the node's samples
  KeyRange range_{0, 0};
  Missing missing_{nullptr, 0};

  GroupStore store_, missing_store_;
  KeySorter sorter_;
  Scratch<Keyed> items_;
  Scratch<std::uint32_t> missing_positions_;
  Scratch<double> bounds_;
  Scratch<std::uint8_t> is_open_;
};

}  // namespace coppice
