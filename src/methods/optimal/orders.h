// Every split that an optimal tree may make is a cut of some order of the rows. A number has one
// order or, if it has missing values, one with those first and one with those last. A factor has an
// order for each way to divide its levels in two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "data/order.h"
#include "data/sample.h"
#include "tree/cases.h"

namespace coppice::optimal {

// With more levels, counting "missing" as one, a factor has only the order of their mean responses.
inline constexpr std::size_t kMostLevelsToEnumerate = 8;

struct Problem {
  const Table& table;
  Samples samples;        // one for each row of the table
  std::size_t n_classes;  // 0 for numbers
  Cases cases;
};

// Puts the first `n_low` rows of an order on the low side.
struct Cut {
  std::uint32_t order;
  std::uint32_t n_low;
};

// The rows of a node, in each of the orders. An item's position is its row. Rows with equal keys
// cannot be parted.
class NodeRows {
 public:
  NodeRows(std::vector<Keyed> items, std::size_t n_rows)
      : items_(std::move(items)), n_rows_(n_rows) {}

  std::size_t size() const { return n_rows_; }
  std::uint32_t n_orders() const { return static_cast<std::uint32_t>(items_.size() / n_rows_); }
  Span<const Keyed> in_order(std::uint32_t order) const {
    return {items_.data() + order * n_rows_, n_rows_};
  }

  // The rows on one side of a cut. `n_table_rows` is above any row's number.
  NodeRows side(Cut cut, bool is_low, std::size_t n_table_rows) const;

 private:
  std::vector<Keyed> items_;
  std::size_t n_rows_;
};

struct Orders {
  NodeRows root;
  std::vector<Variable> variables;  // of each order
  // The factors with too many levels for every division of them to be tried.
  std::vector<Variable> ordered_factors;
};

Orders list_orders(const Problem& problem, const Execution& execution);

}  // namespace coppice::optimal
