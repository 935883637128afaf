#include "methods/boost/bins.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "support/team.h"

namespace coppice::boost {
namespace {

// Finds the bins of numbers by a binary search without branches.
class BinFinder {
 public:
  explicit BinFinder(const std::vector<double>& cuts) {
    // No number is at or above NaN, and NaN is at or above no cut, which puts it in bin 0.
    cuts_.fill(NAN);
    std::copy(cuts.begin(), cuts.end(), cuts_.begin() + 1);
    while (2 * first_step_ <= cuts.size()) first_step_ *= 2;
  }

  // Several searches go in step, so that each need not wait for its last comparison.
  template <std::size_t kSize>
  std::array<std::size_t, kSize> find(const std::array<double, kSize>& values) const {
    std::array<std::size_t, kSize> bins{};
    for (std::size_t step = first_step_; step > 0; step /= 2) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kSize; ++i) {
        bins[i] += step & (0 - std::size_t{values[i] >= cuts_[bins[i] + step]});
      }
    }
    return bins;
  }
  Bin find(double value) const { return find<1>({value})[0]; }

 private:
  std::array<double, kByteValues> cuts_;
  std::size_t first_step_ = 1;
};

void make_dense(BinnedColumn& column, std::size_t n_rows, Bin fill) {
  column.bytes = AlignedArray<std::uint8_t>(padded(n_rows));
  std::fill_n(column.bytes.data(), padded(n_rows), fill);
}

void note_missing(BinnedColumn& column, std::size_t n_rows) {
  column.has_missing =
      !column.is_dense() || std::memchr(column.bytes.data(), kMissingBin, n_rows) != nullptr;
}

BinnedColumn bin_numbers(const Column x, std::size_t n_rows, const CutFinder& cuts) {
  BinnedColumn column;
  column.cuts = cuts.cuts_of(x);
  make_dense(column, n_rows, kMissingBin);
  const BinFinder finder(column.cuts);
  column.usual_bin = finder.find(0);
  std::uint8_t* const bytes = column.bytes.data();
  constexpr std::size_t kInStep = 8;
  std::size_t row = 0;
  for (; row + kInStep <= n_rows; row += kInStep) {
    std::array<double, kInStep> values;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kInStep; ++i) values[i] = x[row + i];
    const std::array<std::size_t, kInStep> bins = finder.find(values);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kInStep; ++i) bytes[row + i] = bins[i];
  }
  for (; row < n_rows; ++row) bytes[row] = finder.find(x[row]);
  return column;
}

void set_bin(BinnedColumn& column, Row row, Bin bin) {
  if (column.is_dense()) {
    column.bytes[row] = bin;
  } else if (bin != column.usual_bin) {
    column.listed_rows.push_back(row);
    column.listed_bins.push_back(bin);
  }
}

BinnedColumn bin_levels(const Column x, std::size_t n_rows, Counts counts) {
  BinnedColumn column;
  column.levels = levels_with_bins(x, n_rows, counts);
  column.n_declared_levels = x.n_levels();
  std::vector<Bin> bins(x.n_levels() + 1, kMissingBin);
  for (Bin bin = 1; bin < column.n_bins(); ++bin) bins[column.levels[bin - 1]] = bin;
  if (column.n_bins() <= kByteValues) make_dense(column, n_rows, kMissingBin);
  for (Row row = 0; row < n_rows; ++row) {
    const double level = x[row];
    if (!std::isnan(level)) set_bin(column, row, bins[static_cast<std::size_t>(level)]);
  }
  return column;
}

BinnedColumn bin_sparse(const SparseColumn& x, std::size_t n_rows, const CutFinder& cuts) {
  BinnedColumn column;
  column.cuts = cuts.cuts_of(x);
  const BinFinder finder(column.cuts);
  column.usual_bin = finder.find(0);
  // A listed column takes twelve bytes for each row that it lists, and a dense one two for every
  // row.
  if (6 * x.rows.size() > n_rows) make_dense(column, n_rows, column.usual_bin);
  for (std::size_t i = 0; i < x.rows.size(); ++i) {
    set_bin(column, x.rows[i], finder.find(x.values[i]));
  }
  return column;
}

// A column with one bin of values can still part those from its missing values.
bool can_be_split(const BinnedColumn& column, std::size_t n_rows, Counts counts) {
  if (column.n_bins() != 2) return column.n_bins() > 2;
  std::array<bool, 2> is_used{};
  if (column.is_dense()) {
    for (std::size_t row = 0; row < n_rows; ++row) is_used[column.bytes[row]] |= counts[row] > 0;
  }
  return (is_used[0] && is_used[1]) || !column.listed_rows.empty();
}

std::vector<BinnedColumn> bin_columns(const Predictors& predictors, Counts counts,
                                      std::size_t n_bins, const Execution& execution) {
  const Table& table = predictors.table;
  const CutFinder cuts(table.n_rows, counts, n_bins);
  std::vector<BinnedColumn> columns(predictors.size());
  run_tasks(execution, columns.size(), [&](std::size_t j, Worker& /*worker*/) {
    BinnedColumn column;
    if (j >= table.columns.size()) {
      column = bin_sparse(predictors.sparse[j - table.columns.size()], table.n_rows, cuts);
    } else if (table.columns[j].is_nominal() && table.columns[j].n_levels() > 2) {
      column = bin_levels(table.columns[j], table.n_rows, counts);
    } else {
      column = bin_numbers(table.columns[j], table.n_rows, cuts);
    }
    column.variable = j;
    note_missing(column, table.n_rows);
    if (can_be_split(column, table.n_rows, counts)) columns[j] = std::move(column);
  });
  const auto is_left_out = [](const BinnedColumn& column) { return column.n_bins() == 1; };
  columns.erase(std::remove_if(columns.begin(), columns.end(), is_left_out), columns.end());
  return columns;
}

// Each bundle starts with the dense column that has the most bins of those that are left, and takes
// those with the fewest while they fit. Its tallies must be taken apart again at every node, which
// in a short table would cost more than it saves.
void bundle_dense_columns(BinnedTable& table) {
  const std::size_t most_codes = std::min(kByteValues, table.n_rows / 32);
  const auto n_bins = [&](std::uint32_t j) { return table.columns[j].n_used_bins(); };
  std::vector<std::uint32_t> order;
  for (std::uint32_t j = 0; j < table.columns.size(); ++j) {
    if (table.columns[j].is_dense()) order.push_back(j);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return n_bins(a) > n_bins(b); });
  for (std::size_t first = 0, end = order.size(); first < end; ++first) {
    Bundle bundle{{order[first]}, n_bins(order[first]), table.n_tallies};
    while (first + 1 < end && bundle.n_codes * n_bins(order[end - 1]) <= most_codes) {
      bundle.columns.push_back(order[--end]);
      bundle.n_codes *= n_bins(order[end]);
    }
    table.bundles.push_back(std::move(bundle));
    table.n_tallies += BundleGroup::kStride;
  }
}

void bundle_listed_columns(BinnedTable& table) {
  for (std::uint32_t j = 0; j < table.columns.size(); ++j) {
    if (table.columns[j].is_dense()) continue;
    table.bundles.push_back({{j}, table.columns[j].n_bins(), table.n_tallies});
    table.n_tallies += table.columns[j].n_bins();
  }
}

// Threads that share out the rows must add up their tallies afterwards, which repays only if each
// has many rows. Threads that share out the groups must each read all of the rows.
void plan_parts(BinnedTable& table, std::size_t threads) {
  constexpr std::size_t kLeastWorkInPart = 25000;
  constexpr std::size_t kLeastRowsInPart = 20000;
  const std::size_t work = table.n_rows * (table.bundles.size() + 4) / 4 + 10 * table.n_cells;
  table.n_parts = Team::size_for(std::min(threads, work / kLeastWorkInPart));
  const bool is_wide = table.bundles.size() >= BundleGroup::kMostDense * table.n_parts;
  table.shares_rows = !is_wide && table.n_rows >= kLeastRowsInPart * table.n_parts;
}

void add_groups(BinnedTable& table, Range bundles, std::size_t most_in_group) {
  const std::size_t size = bundles.end - bundles.first;
  const std::size_t n_takers = table.shares_rows ? 1 : table.n_parts;
  const std::size_t in_turn = n_takers * most_in_group;
  const std::size_t n_groups = std::min(size, (size + in_turn - 1) / in_turn * n_takers);
  for (std::size_t i = 0; i < n_groups; ++i) {
    const Range part = part_of(size, i, n_groups);
    table.groups.emplace_back().bundles = {bundles.first + part.first, bundles.first + part.end};
  }
}

void add_digits(const std::uint8_t* __restrict bins, std::uint8_t first_bin, std::uint8_t place,
                std::uint8_t* __restrict codes) {
  for (std::size_t i = 0; i < kBlockSize; ++i) codes[i] += (bins[i] - first_bin) * place;
}

void write_codes(const BinnedTable& table, const BundleGroup& group, Range rows) {
  const std::size_t width = group.bundles.end - group.bundles.first;
  for (std::size_t first = rows.first; first < rows.end; first += kBlockSize) {
    for (std::size_t b = 0; b < width; ++b) {
      std::array<std::uint8_t, kBlockSize> codes{};
      std::size_t place = 1;
      for (const std::uint32_t j : table.bundles[group.bundles.first + b].columns) {
        const BinnedColumn& column = table.columns[j];
        add_digits(&column.bytes[first], column.first_used_bin(), place, codes.data());
        place *= column.n_used_bins();
      }
      std::uint8_t* const out = &group.codes[first * width + b];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kBlockSize; ++i) out[i * width] = codes[i];
    }
  }
}

void write_places(const BinnedTable& table, BundleGroup& group) {
  const auto for_each_listed = [&](auto visit) {
    for (std::size_t b = group.bundles.first; b < group.bundles.end; ++b) {
      const BinnedColumn& column = table.columns[table.bundles[b].columns[0]];
      for (std::size_t i = 0; i < column.listed_rows.size(); ++i) {
        visit(column.listed_rows[i], table.bundles[b].first_tally + column.listed_bins[i]);
      }
    }
  };
  // Each row's run is filled from its end, which leaves its start in `starts`.
  std::vector<std::size_t>& starts = group.row_starts;
  starts.resize(table.n_rows + 1);
  for_each_listed([&](Row row, std::size_t /*place*/) { ++starts[row]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  group.places.resize(starts.back());
  for_each_listed([&](Row row, std::size_t place) { group.places[--starts[row]] = place; });
}

}  // namespace

BinnedTable bin_table(const Predictors& predictors, Counts counts, std::size_t n_bins,
                      std::size_t threads_per_tree, const Execution& execution) {
  BinnedTable table;
  table.n_rows = predictors.table.n_rows;
  const Execution sized =
      execution.sized_for(static_cast<double>(table.n_rows * predictors.size()));
  table.columns = bin_columns(predictors, counts, n_bins, sized);
  for (BinnedColumn& column : table.columns) {
    // A long column starts on a cache line, where its scan reads fastest.
    if (column.n_bins() > 32) table.n_cells = (table.n_cells + 7) / 8 * 8;
    column.first_cell = table.n_cells;
    table.n_cells += column.n_bins();
  }
  bundle_dense_columns(table);
  const std::size_t n_dense = table.bundles.size();
  bundle_listed_columns(table);
  plan_parts(table, threads_per_tree);

  add_groups(table, {0, n_dense}, BundleGroup::kMostDense);
  for (BundleGroup& group : table.groups) {
    const std::size_t width = group.bundles.end - group.bundles.first;
    group.codes = AlignedArray<std::uint8_t>(padded(table.n_rows) * width);
  }
  run_blocks(sized, table.n_rows, 8 * kBlockSize,
             [&](std::size_t first, std::size_t end, Worker& /*worker*/) {
               for (const BundleGroup& group : table.groups)
                 write_codes(table, group, {first, end});
             });
  const std::size_t n_dense_groups = table.groups.size();
  add_groups(table, {n_dense, table.bundles.size()}, table.bundles.size() + 1);
  run_tasks(sized, table.groups.size() - n_dense_groups, [&](std::size_t i, Worker& /*worker*/) {
    write_places(table, table.groups[n_dense_groups + i]);
  });
  return table;
}

}  // namespace coppice::boost
