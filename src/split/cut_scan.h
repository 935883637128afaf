#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "split/cut_pass.h"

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

  // Settles what depends only on the node, once it is open.
  void plan() {
    node_.limits.open(node_.samples, node_.counts, node_.rules.min_rows);
    const std::size_t n_rows = node_.samples.size();
    const std::size_t width = node_.criterion.cell_width();
    most_table_ranks_ = std::min(kMostTableRanks, (6 * n_rows + 16) / (width + 4));
    n_ranges_ = std::min(kMostRanges, n_rows / (width + 3));
    if (n_rows <= kMostRowsToSort || n_ranges_ < kLeastRanges) n_ranges_ = 0;

    const ScanWay way = node_.rules.way;
    if (way != ScanWay::fastest) most_table_ranks_ = way == ScanWay::table ? UINT32_MAX : 0;
    if (way == ScanWay::sort) n_ranges_ = 0;
    if (way == ScanWay::bound) n_ranges_ = std::max<std::size_t>(n_ranges_, 2);
  }

  bool improve(const RankedColumn& column, Division& best) {
    const double gain_to_beat = best.gain_to_beat;
    best.was_constant = false;
    skips_missing_ = node_.skips_missing(column);
    if (node_.limits.needs_counts()) node_.limits.measure_ends(column);
    column.read([&](const auto* ranks) { scan(ranks, column, best); });
    return best.gain_to_beat > gain_to_beat;
  }

 private:
  using Pass = CutPass<typename Criterion::Sweep>;

  static constexpr std::size_t kMostRowsToSort = 32;
  static constexpr std::size_t kMostTableRanks = 1024;
  static constexpr std::size_t kLeastRanges = 8;
  static constexpr std::size_t kMostRanges = 512;
  // Larger nodes are not in the cache, so they are not read twice just to learn their range.
  static constexpr std::size_t kMostRowsToMeasure = 2048;

  // Ranges of 2^shift ranks, from `least` on, as the groups 1, 2 and so on. Missing is group 0.
  struct Ranges {
    std::size_t least;
    int shift;
    std::size_t group_of(std::size_t rank) const {
      return (std::max(rank, least - 1) + ((std::size_t{1} << shift) - least)) >> shift;
    }
  };

  template <class StoredRank>
  void scan(const StoredRank* ranks, const RankedColumn& column, Division& best) {
    if (column.n_ranks <= most_table_ranks_) {
      const Groups groups = tally(ranks, column.n_ranks, [](std::size_t rank) { return rank; });
      const Rank first = ranks[node_.samples[0].row];
      best.was_constant = first != kMissingRank && groups.counts[first - 1] == node_.samples.size();
      if (!best.was_constant) scan_table(groups, 1, best);
      return;
    }
    KeyRange range{1, column.n_ranks};
    Keyed* const items = n_ranges_ == 0 ? items_.reserve(node_.samples.size()) : nullptr;
    if (items != nullptr) {
      range = measure(ranks, [items](Rank rank, std::size_t i) { items[i] = keyed(rank, i); });
    } else if (node_.samples.size() <= kMostRowsToMeasure) {
      range = measure(ranks, [](Rank /*rank*/, std::size_t /*i*/) {});
    }
    best.was_constant =
        range.greatest == kMissingRank || (range.width() == 0 && !column.has_missing);
    if (best.was_constant) return;

    if (items != nullptr && range.width() >= most_table_ranks_) {
      sort_and_scan({items, node_.samples.size()}, range, column.has_missing, best);
    } else {
      scan_ranges(ranks, range, best);
    }
  }

  // The least and greatest observed rank. Calls visit(rank, position) on the way.
  template <class StoredRank, class Visit>
  KeyRange measure(const StoredRank* ranks, Visit visit) const {
    const Samples samples = node_.samples;
    Rank least_less_one = std::numeric_limits<Rank>::max();  // a missing rank wraps round to this
    Rank greatest = 0;
    std::size_t position = 0;
    for_each_value(samples, ranks, [&](const Sample& /*sample*/, Rank rank) {
      visit(rank, position++);
      least_less_one = std::min(least_less_one, rank - 1);
      greatest = std::max(greatest, rank);
    });
    return {least_less_one + 1, greatest};
  }

  // Sums the rows in the groups 1, ..., n_groups, which it returns, and the missing ones apart.
  template <class StoredRank, class GroupOf>
  Groups tally(const StoredRank* ranks, std::size_t n_groups, GroupOf group_of) {
    const Groups groups = store_.tally(node_, ranks, n_groups + 1, group_of, skips_missing_);
    missing_ = {groups.cells, groups.counts[0]};
    return groups.from(1);
  }

  void scan_table(const Groups& groups, Rank first_rank, Division& best) {
    table_scans_.add_one();
    run_passes(node_, missing_, best, [&](Pass& pass) { pass.scan_table(groups, first_rank); });
  }

  void sort_and_scan(Span<Keyed> items, KeyRange range, bool may_be_missing, Division& best) {
    sort_scans_.add_one();
    missing_ = {};
    const Span<const Keyed> sorted =
        sorter_.sort(may_be_missing ? set_missing_aside(items) : items, range);
    run_passes(node_, missing_, best,
               [&](Pass& pass) { pass.scan_sorted(sorted, node_.samples.data()); });
  }

  Span<Keyed> set_missing_aside(Span<Keyed> items) {
    double* const cell = store_.zeroed(1, node_.criterion.cell_width()).cells;
    const auto add = node_.criterion.tally();
    std::size_t n_observed = 0;
    for (const Keyed item : items) {
      if (key_of(item) == kMissingRank) {
        add(cell, node_.samples[position_of(item)]);
      } else {
        items[n_observed++] = item;
      }
    }
    missing_ = {cell, items.size() - n_observed};
    return items.first(n_observed);
  }

  template <class StoredRank>
  void scan_ranges(const StoredRank* ranks, KeyRange range, Division& best) {
    while (true) {
      const int shift =
          range.width() < most_table_ranks_ ? 0 : bit_width(range.width() / n_ranges_);
      const Ranges ranges{range.least, shift};
      const Groups groups = tally(ranks, ranges.group_of(range.greatest),
                                  [ranges](std::size_t rank) { return ranges.group_of(rank); });
      if (shift == 0) return scan_table(groups, range.least, best);

      // Splits higher up may have left the node so few of the ranges that they bound nothing.
      std::size_t first = 0;
      std::size_t end = groups.size;
      while (first < end && groups.counts[first] == 0) ++first;
      while (first < end && groups.counts[end - 1] == 0) --end;
      if (first == end) return;
      if (16 * (end - first) > groups.size) return scan_with_bound(ranks, ranges, groups, best);
      range = {static_cast<Rank>(ranges.least + (first << shift)),
               static_cast<Rank>(ranges.least + (end << shift) - 1)};
    }
  }

  template <class StoredRank>
  void scan_with_bound(const StoredRank* ranks, Ranges ranges, const Groups& groups,
                       Division& best) {
    bound_scans_.add_one();
    std::uint8_t* const is_open = is_open_.reserve(groups.size + 1);
    is_open[0] = 0;
    const std::size_t n_to_walk = open_ranges(groups, best, is_open + 1);
    if (n_to_walk == 0) return;

    const Samples samples = node_.samples;
    Keyed* const items = items_.reserve(samples.size());
    std::size_t n_items = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Rank rank = ranks[samples[i].row];
      items[n_items] = keyed(rank, i);
      n_items += is_open[ranges.group_of(rank)];
    }
    const std::size_t first_open = std::find(is_open, is_open + n_to_walk, 1) - is_open - 1;
    const Span<const Keyed> sorted = sorter_.sort(
        {items, n_items}, {static_cast<Rank>(ranges.least + (first_open << ranges.shift)),
                           static_cast<Rank>(ranges.least + (n_to_walk << ranges.shift) - 1)});

    run_passes(node_, missing_, best, [&](Pass& pass) {
      std::size_t n_scanned = 0;
      for (std::size_t group = 0; group < n_to_walk; ++group) {
        if (is_open[group + 1] != 0) {
          pass.scan_sorted(sorted.slice(n_scanned, groups.counts[group]), samples.data());
          n_scanned += groups.counts[group];
        } else {
          pass.add(groups, group);
        }
      }
    });
  }

  // The cuts between ranges give a floor for the best gain, and each range a ceiling for its own.
  // Marks those whose ceiling reaches the floor, and returns one past the last of them.
  std::size_t open_ranges(const Groups& groups, const Division& best, std::uint8_t* is_open) {
    double floor = best.gain_to_beat;
    double* const bounds = bounds_.reserve(groups.size);
    std::fill_n(bounds, groups.size, -std::numeric_limits<double>::infinity());
    Division unbeatable;
    unbeatable.min_low_rows = best.min_low_rows;
    unbeatable.min_high_rows = best.min_high_rows;
    unbeatable.direction = best.direction;
    unbeatable.gain_to_beat = std::numeric_limits<double>::infinity();
    run_passes(node_, missing_, unbeatable, [&](Pass& pass) {
      double before = pass.n_left == 0 ? 0 : pass.sweep.gain();
      double best_edge = floor;
      for (std::size_t group = 0; group < groups.size; ++group) {
        if (groups.counts[group] == 0) continue;
        pass.add(groups, group);
        const double after = pass.sweep.gain();
        bounds[group] =
            std::max(pass.sweep.bound(groups.cell(group), before, after), bounds[group]);
        if (pass.allows_cut()) best_edge = std::max(best_edge, after - 2 * pass.tolerance);
        before = after;
      }
      floor = best_edge;
    });

    std::size_t end = 0;
    for (std::size_t group = 0; group < groups.size; ++group) {
      // A bound is NaN where a range weighs nothing, and then rules nothing out.
      is_open[group] = !(bounds[group] < floor);
      end = is_open[group] != 0 ? group + 1 : end;
    }
    return end;
  }

  OpenNode<Criterion>& node_;
  std::size_t most_table_ranks_ = 0;
  std::size_t n_ranges_ = 0;  // 0 if sorting all the rows is cheaper
  bool skips_missing_ = false;
  MissingRows missing_;

  GroupStore store_;
  KeySorter sorter_;
  Scratch<Keyed> items_;
  Scratch<double> bounds_;
  Scratch<std::uint8_t> is_open_;

  LocalCounter table_scans_{n_table_scans};
  LocalCounter sort_scans_{n_sort_scans};
  LocalCounter bound_scans_{n_bound_scans};
};

}  // namespace coppice
