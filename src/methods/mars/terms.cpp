#include "methods/mars/terms.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace coppice::mars {
namespace {

constexpr std::size_t kRowsInBlock = 1024;

// max(0, x). Compilers turn std::max() into a branch, which a knot makes unpredictable.
double positive_part(double x) { return (x + std::abs(x)) / 2; }

}  // namespace

void FilledTable::multiply(const Piece& piece, std::size_t first_row, Span<double> values) const {
  const Column column = table.columns[piece.variable];
  const double knot = piece.knot;
  const auto apply = [&](double fill, auto function) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double x = column[first_row + i];
      values[i] *= function(std::isnan(x) ? fill : x);
    }
  };
  const double fill = fills[piece.variable];
  switch (piece.shape) {
    case Shape::above:
      return apply(fill, [knot](double x) { return positive_part(x - knot); });
    case Shape::below:
      return apply(fill, [knot](double x) { return positive_part(knot - x); });
    case Shape::linear:
      return apply(fill, [knot](double x) { return x - knot; });
    case Shape::level:
      return apply(fill, [knot](double x) { return static_cast<double>(x == knot); });
    case Shape::missing:
      return apply(NAN, [](double x) { return static_cast<double>(std::isnan(x)); });
  }
}

void FilledTable::multiply(const Term& term, std::size_t first_row, Span<double> values) const {
  for (const Piece& piece : term) multiply(piece, first_row, values);
}

void evaluate_basis(const FilledTable& data, const std::vector<Term>& terms, double* basis) {
  const std::size_t n_rows = data.table.n_rows;
  std::fill_n(basis, n_rows * terms.size(), 1.0);
  for (std::size_t m = 0; m < terms.size(); ++m) {
    data.multiply(terms[m], 0, {basis + m * n_rows, n_rows});
  }
}

void add_scores(const FilledTable& data, const std::vector<Term>& terms,
                Span<const double> coefficients, double* scores, const Execution& execution) {
  const std::size_t n_rows = data.table.n_rows;
  const std::size_t n_responses = coefficients.size() / terms.size();
  const auto score_block = [&](std::size_t first, std::size_t end, Worker&) {
    std::array<double, kRowsInBlock> block;
    const Span<double> values(block.data(), end - first);
    for (std::size_t m = 0; m < terms.size(); ++m) {
      std::fill(values.begin(), values.end(), 1.0);
      data.multiply(terms[m], first, values);
      for (std::size_t k = 0; k < n_responses; ++k) {
        const double coefficient = coefficients[k * terms.size() + m];
        double* const sums = scores + k * n_rows + first;
        for (std::size_t i = 0; i < values.size(); ++i) sums[i] += coefficient * values[i];
      }
    }
  };
  const auto work = static_cast<double>(n_rows * terms.size());
  run_blocks(execution.sized_for(work), n_rows, kRowsInBlock, score_block);
}

}  // namespace coppice::mars
