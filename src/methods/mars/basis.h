// The least-squares fit on the terms so far, kept as an orthonormal basis.
#pragma once

#include <cstddef>
#include <vector>

#include "support/quad.h"
#include "support/span.h"

namespace coppice::mars {

// A column counts as new if this share of its squared length lies outside the basis.
inline constexpr double kLeastUnexplainedShare = 1e-10;

// A panel holds four columns side by side. Sweeps visit the rows out of order, and one fetch then
// serves all four. Lanes not yet used hold zeros.
using Panel = std::vector<Quad>;

class Basis {
 public:
  // Rows of the responses, and of all columns given later, are scaled by their root weights.
  explicit Basis(const std::vector<std::vector<double>>& responses);

  // Adds the part of `column` that is new, if there is one.
  bool add(std::vector<double> column);

  std::size_t size() const { return inverse_.size(); }
  std::size_t n_responses() const { return n_responses_; }
  double rss() const { return rss_; }

  // The responses come first in the panels, and the orthonormal directions follow.
  const std::vector<Panel>& panels() const { return panels_; }
  std::size_t n_columns() const { return n_columns_; }

  // A direction's inner product with each response.
  const std::vector<double>& effects(std::size_t direction) const { return effects_[direction]; }
  // A direction as a combination of the columns that were added up to it.
  const std::vector<double>& recipe(std::size_t direction) const { return inverse_[direction]; }

 private:
  void append(const std::vector<double>& column);
  std::vector<Quad> inner_products(const std::vector<double>& column, std::size_t n_columns) const;
  void remove_projection(std::vector<double>& column, std::vector<double>& recipe) const;

  std::size_t n_responses_;
  std::size_t n_columns_ = 0;
  std::vector<Panel> panels_;
  std::vector<std::vector<double>> effects_;
  std::vector<std::vector<double>> inverse_;
  double rss_ = 0;
};

double squared_length(Span<const double> values);

}  // namespace coppice::mars
