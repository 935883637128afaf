#include "methods/mars/basis.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace coppice::mars {

double squared_length(Span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

Basis::Basis(const std::vector<std::vector<double>>& responses) : n_responses_(responses.size()) {
  for (const std::vector<double>& response : responses) {
    append(response);
    rss_ += squared_length(response);
  }
}

void Basis::append(const std::vector<double>& column) {
  const std::size_t lane = n_columns_++ % kQuadSize;
  if (lane == 0) panels_.emplace_back(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) panels_.back()[row][lane] = column[row];
}

std::vector<Quad> Basis::inner_products(const std::vector<double>& column,
                                        std::size_t n_columns) const {
  std::vector<Quad> products;
  for (std::size_t p = 0; p * kQuadSize < n_columns; ++p) {
    const Panel& panel = panels_[p];
    Quad sum{};
    for (std::size_t row = 0; row < column.size(); ++row) sum.add(column[row], panel[row]);
    products.push_back(sum);
  }
  return products;
}

// One round of Gram-Schmidt, which `recipe` records.
void Basis::remove_projection(std::vector<double>& column, std::vector<double>& recipe) const {
  std::vector<Quad> products = inner_products(column, n_columns_);
  for (std::size_t j = 0; j < n_columns_; ++j) {
    double& product = products[j / kQuadSize][j % kQuadSize];
    if (j < n_responses_) {
      product = 0;
      continue;
    }
    const std::vector<double>& earlier = inverse_[j - n_responses_];
    for (std::size_t m = 0; m < earlier.size(); ++m) recipe[m] -= product * earlier[m];
  }
  for (std::size_t p = n_responses_ / kQuadSize; p < panels_.size(); ++p) {
    const Panel& panel = panels_[p];
    const Quad shares = products[p];
    for (std::size_t row = 0; row < column.size(); ++row) column[row] -= shares.dot(panel[row]);
  }
}

bool Basis::add(std::vector<double> column) {
  const double whole = squared_length(column);
  std::vector<double> recipe(size() + 1);
  recipe.back() = 1;
  remove_projection(column, recipe);
  double unexplained = squared_length(column);
  if (!(unexplained > kLeastUnexplainedShare * whole)) return false;
  // After much cancellation, a second round restores orthogonality.
  if (unexplained < 0.01 * whole) {
    remove_projection(column, recipe);
    unexplained = squared_length(column);
  }
  const double scale = 1 / std::sqrt(unexplained);
  for (double& value : column) value *= scale;
  for (double& value : recipe) value *= scale;

  const std::vector<Quad> products = inner_products(column, n_responses_);
  std::vector<double> effects(n_responses_);
  for (std::size_t k = 0; k < n_responses_; ++k)
    effects[k] = products[k / kQuadSize][k % kQuadSize];
  rss_ -= squared_length(effects);
  effects_.push_back(std::move(effects));
  inverse_.push_back(std::move(recipe));
  append(column);
  return true;
}

}  // namespace coppice::mars
