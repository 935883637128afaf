// The terms of a MARS model, and their values on any rows.
#pragma once

#include <cstdint>
#include <vector>

#include "data/table.h"
#include "support/span.h"
#include "support/tasks.h"

namespace coppice::mars {

enum class Shape : std::uint8_t {
  above,    // max(0, x - knot)
  below,    // max(0, knot - x)
  linear,   // x - knot
  level,    // x == knot
  missing,  // is.na(x)
};

// A function of one predictor.
struct Piece {
  Variable variable = 0;
  Shape shape = Shape::linear;
  double knot = 0;
};

// A product of pieces. The intercept has none.
using Term = std::vector<Piece>;

// Predictors, each with the value that stands in where it is missing.
struct FilledTable {
  const Table& table;
  Span<const double> fills;

  // Multiplies values[i] by the piece or the term at the row first_row + i.
  void multiply(const Piece& piece, std::size_t first_row, Span<double> values) const;
  void multiply(const Term& term, std::size_t first_row, Span<double> values) const;
};

// Writes rows x terms values, column by column.
void evaluate_basis(const FilledTable& data, const std::vector<Term>& terms, double* basis);

// Adds the basis times `coefficients` (terms x responses) to `scores` (rows x responses).
void add_scores(const FilledTable& data, const std::vector<Term>& terms,
                Span<const double> coefficients, double* scores, const Execution& execution);

}  // namespace coppice::mars
