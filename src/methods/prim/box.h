// A box is the rows that none of its faces excludes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/order.h"
#include "data/table.h"
#include "support/span.h"

namespace coppice::prim {

// What a face excludes. Only the `missing` face excludes a missing value.
enum class Side : std::uint8_t { low, high, levels, missing, observed };

struct Face {
  Variable variable = 0;
  Side side = Side::low;
  double cut = 0;     // `low` excludes the values below it, and `high` the others
  double margin = 0;  // as for a tree's split
  std::vector<bool> excluded_levels = {};

  bool excludes(double value) const {
    if (std::isnan(value)) return side == Side::missing;
    switch (side) {
      case Side::low:
        return value < cut;
      case Side::high:
        return value >= cut;
      case Side::levels:
        return excluded_levels[static_cast<std::size_t>(value) - 1];
      default:
        return side == Side::observed;
    }
  }
  bool is_on(Variable other_variable, Side other_side) const {
    return variable == other_variable && side == other_side;
  }
  bool has_cut() const { return side == Side::low || side == Side::high; }
  // Puts the cut between two adjacent values.
  void cut_between(double below, double above);
};

// At most one face for each variable and side.
using Box = std::vector<Face>;

// Adds a face to the box, in place of a looser one on the same side.
void narrow(Box& box, const Face& face);

// The rows that the face lets through keep their order at the front. Returns how many they are.
std::size_t filter_rows(const Table& table, const Face& face, Span<Row> rows);

// Writes the number of the first box that holds each row, from 1, or 0 if none does.
void find_boxes(const Table& table, const std::vector<Box>& boxes, Span<int> found,
                const Execution& execution);

// Weighted sums of the response over some rows.
struct WeightedSums {
  double weight = 0;
  double sum = 0;

  void operator+=(const WeightedSums& other) {
    weight += other.weight;
    sum += other.sum;
  }
  double mean() const { return sum / weight; }
};

// The same, with what a standard error needs.
struct Moments : WeightedSums {
  double squares = 0;
  double squared_weights = 0;

  // `row_weight` is that of all `count` repeats of the row.
  void add(double row_weight, double count, double y) {
    *this += {{row_weight, row_weight * y}, row_weight * y * y, row_weight * row_weight / count};
  }
  void operator+=(const Moments& other) {
    WeightedSums::operator+=(other);
    squares += other.squares;
    squared_weights += other.squared_weights;
  }
  double variance() const { return std::max(0.0, squares / weight - mean() * mean()); }
  // The number of equally weighted rows whose mean would be as precise.
  double effective_rows() const { return weight * weight / squared_weights; }
};

// The response is centred, and has its sign changed if low means are sought.
struct Problem {
  const Table& table;
  const std::vector<SortedColumn>& sorted;
  Span<const double> response;
  Weights weights;
  Counts counts;
  double peel_share;
  double paste_share;

  Moments moments(Span<const Row> rows) const;
};

}  // namespace coppice::prim
