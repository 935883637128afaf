#include "methods/boost/row_leaves.h"

#include <algorithm>
#include <array>

namespace coppice::boost {
namespace {

double sum_over(Span<const Row> rows, const double* values) {
  if (values == nullptr) return static_cast<double>(rows.size());
  double sum = 0;
  for (const Row row : rows) sum += values[row];
  return sum;
}

}  // namespace

RowLeaves::RowLeaves(std::size_t n_rows, std::size_t n_parts)
    : n_rows_(n_rows),
      leaves_(padded(n_rows)),
      listed_(padded(n_rows)),
      marks_(padded(n_rows)),
      lists_(n_parts) {
  std::fill_n(leaves_.data(), padded(n_rows), 0);
}

// Writes a listed column out as bytes: 1 for each row whose bin moves, and 0 for the others.
const std::uint8_t* RowLeaves::mark_listed(const BinnedColumn& column,
                                           const std::vector<std::uint8_t>& moves, Range rows) {
  std::fill(marks_.data() + rows.first, marks_.data() + rows.end, moves[column.usual_bin]);
  const std::vector<Row>& listed = column.listed_rows;
  std::size_t i = std::lower_bound(listed.begin(), listed.end(), rows.first) - listed.begin();
  for (; i < listed.size() && listed[i] < rows.end; ++i) {
    marks_[listed[i]] = moves[column.listed_bins[i]];
  }
  return marks_.data();
}

void RowLeaves::move(std::size_t part, const BinnedColumn& column,
                     const std::vector<std::uint8_t>& moves, LeafId from, LeafId to,
                     const Bag& bag) {
  const Range rows = rows_of(part);
  RowPass pass{rows, column.bytes.data(), moves.data(),     from,
               to,   leaves_.data(),      bag.words.data(), listed_.data() + rows.first};
  if (!column.is_dense()) {
    static constexpr std::array<std::uint8_t, kByteValues> kMovesIfMarked{0, 1};
    pass.bins = mark_listed(column, moves, rows);
    pass.moves = kMovesIfMarked.data();
  }
  record(part, run_pass(pass), bag);
}

void RowLeaves::list(std::size_t part, LeafId leaf, const Bag& bag) {
  const Range rows = rows_of(part);
  const RowPass pass{rows, nullptr,        nullptr,          leaf,
                     leaf, leaves_.data(), bag.words.data(), listed_.data() + rows.first};
  record(part, run_pass(pass), bag);
}

void RowLeaves::record(std::size_t part, std::size_t n_listed, const Bag& bag) {
  const Span<const Row> rows(listed_.data() + rows_of(part).first, n_listed);
  lists_[part] = {rows, sum_over(rows, bag.counts.data()), sum_over(rows, bag.weights.data())};
}

void RowLeaves::add_values(std::size_t part, const double* values, double* sums) {
  const Range rows = rows_of(part);
  LeafId* const leaves = leaves_.data();
#pragma GCC unroll 4
  for (std::size_t row = rows.first; row < rows.end; ++row) sums[row] += values[leaves[row]];
  std::fill(leaves + rows.first, leaves + rows.end, 0);
}

}  // namespace coppice::boost
