#include "methods/boost/tallies.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "support/vectors.h"

namespace coppice::boost {
namespace {

// With the width known, the loop over a row's codes is written out in full.
template <std::size_t kWidth>
void add_dense_rows(const std::uint8_t* __restrict codes, Span<const Row> rows,
                    const Cell* __restrict cells, Cell* __restrict tallies) {
  const auto add = [&](std::size_t row) {
    const std::uint8_t* const own = codes + row * kWidth;
    const Cell cell = cells[row];
#pragma GCC unroll 32
    for (std::size_t b = 0; b < kWidth; ++b) tallies[b * BundleGroup::kStride + own[b]] += cell;
  };
  // A small node's rows lie far apart, where the processor would not foresee them.
  constexpr std::size_t kRowsAhead = 24;
  std::size_t i = 0;
  for (; i + kRowsAhead < rows.size(); ++i) {
    const std::size_t ahead = rows[i + kRowsAhead];
    __builtin_prefetch(codes + ahead * kWidth);
    __builtin_prefetch(codes + ahead * kWidth + kWidth - 1);
    __builtin_prefetch(cells + ahead);
    add(rows[i]);
  }
  for (; i < rows.size(); ++i) add(rows[i]);
}

template <std::size_t... kWidths>
constexpr auto list_dense_adders(std::index_sequence<kWidths...> /*widths*/) {
  return std::array{add_dense_rows<kWidths + 1>...};
}
constexpr auto kDenseAdders =
    list_dense_adders(std::make_index_sequence<BundleGroup::kMostDense>());

template <class Combine>
void combine_cells(const Cell* __restrict from, std::size_t size, Cell* __restrict into,
                   Combine combine) {
  constexpr std::size_t kAtOnce = 8;
  std::size_t i = 0;
  for (; i + kAtOnce <= size; i += kAtOnce) {
    for (std::size_t k = 0; k < kAtOnce; ++k) into[i + k] = combine(into[i + k], from[i + k]);
  }
  for (; i < size; ++i) into[i] = combine(into[i], from[i]);
}

void accumulate_bins(const Cell* __restrict bins, std::size_t size, Cell* __restrict sums) {
  Cell sum = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < size; ++i) sums[i] = sum += bins[i];
}

}  // namespace

Histogram::Histogram(const BinnedTable& table) : cells_(table.n_cells + kScanWidth) {}

void Histogram::subtract(const Histogram& other, const BinnedColumn& column) const {
  vectorised([&] { combine_cells(other.of(column), column.n_bins(), of(column), std::minus()); });
}

void Tallies::clear(const BundleGroup& group) {
  for (std::size_t b = group.bundles.first; b < group.bundles.end; ++b) {
    std::fill_n(of(table_.bundles[b]), table_.bundles[b].n_codes, 0);
  }
}

void Tallies::add_rows(const BundleGroup& group, Span<const Row> rows, const Cell* cells) {
  if (group.is_dense()) {
    kDenseAdders[group.bundles.end - group.bundles.first - 1](
        group.codes.data(), rows, cells, of(table_.bundles[group.bundles.first]));
    return;
  }
  Cell* const tallies = cells_.data();
  for (const Row row : rows) {
    const Cell cell = cells[row];
    const std::size_t end = group.row_starts[row + 1];
    for (std::size_t i = group.row_starts[row]; i < end; ++i) tallies[group.places[i]] += cell;
  }
}

void Tallies::add(const Tallies& other, const Bundle& bundle) {
  vectorised([&] { combine_cells(other.of(bundle), bundle.n_codes, of(bundle), std::plus()); });
}

void Tallies::write(const Bundle& bundle, Cell total, const Histogram& histogram) {
  Cell* const tallies = of(bundle);
  std::size_t n_codes = bundle.n_codes;
  // Takes off the highest digit of the codes, one column at a time.
  for (std::size_t i = bundle.columns.size(); i-- > 0;) {
    const BinnedColumn& column = table_.columns[bundle.columns[i]];
    Cell* const sums = histogram.of(column) + column.first_used_bin();
    histogram.of(column)[kMissingBin] = 0;
    if (!column.is_dense()) {
      tallies[column.usual_bin] = total - std::accumulate(tallies, tallies + n_codes, Cell{0});
    }
    if (i == 0) return accumulate_bins(tallies, n_codes, sums);
    n_codes /= column.n_used_bins();
    Cell sum = sums[0] = std::accumulate(tallies, tallies + n_codes, Cell{0});
    for (std::size_t digit = 1; digit < column.n_used_bins(); ++digit) {
      const Cell* const own = tallies + digit * n_codes;
      for (std::size_t code = 0; code < n_codes; ++code) {
        sum += own[code];
        tallies[code] += own[code];
      }
      sums[digit] = sum;
    }
  }
}

}  // namespace coppice::boost
