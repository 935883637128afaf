// The model in a leaf. Linear, logistic and naive Bayes models are all sums of terms, so one type
// holds and evaluates them, and a method supplies only the fitting.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <tuple>
#include <vector>

#include "data/table.h"
#include "support/span.h"

namespace coppice::leaf {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// How a predictor's values become the numbers that terms read.
struct Coding {
  double fill = kMissing;         // stands for a missing value, and is itself coded
  std::vector<double> positions;  // of a factor's levels, if they are reordered

  double operator()(double value) const {
    if (!positions.empty() && !std::isnan(value)) {
      value = positions[static_cast<std::size_t>(value) - 1];
    }
    return std::isnan(value) ? fill : value;
  }
};

// A line is x - lower, and a step is 1 where lower <= x <= upper. Both are 0 where x is missing.
struct Term {
  Variable variable = 0;
  bool is_line = false;
  double lower = 0;
  double upper = 0;

  static Term line(Variable variable, double origin) { return {variable, true, origin, origin}; }
  static Term step(Variable variable, double lower, double upper) {
    return {variable, false, lower, upper};
  }

  double operator()(double x) const {
    if (is_line) return std::isnan(x) ? 0 : x - lower;
    return static_cast<double>((lower <= x) & (x <= upper));
  }

  auto key() const { return std::tie(variable, is_line, lower, upper); }
  bool operator<(const Term& other) const { return key() < other.key(); }
  bool operator==(const Term& other) const { return key() == other.key(); }
};

// It has one output for a number, and one for each class: the logarithm of its probability, up to
// a constant.
struct LeafModel {
  std::vector<double> intercepts;    // one for each output
  std::vector<Term> terms;           // ascending
  std::vector<double> coefficients;  // for each term, one for each output

  // The term is added, with zeros, if it is new.
  double* coefficients_of(const Term& term);

  // Adds `scale` times another model with as many outputs.
  void add(const LeafModel& other, double scale);

  void evaluate(const Table& table, Span<const Coding> codings, std::size_t row,
                double* outputs) const;
};

// The class that a model's outputs favour, or the first of them.
inline std::size_t best_output(Span<const double> outputs) {
  return std::max_element(outputs.begin(), outputs.end()) - outputs.begin();
}

// Turns a model's outputs into probabilities.
void softmax(Span<double> outputs);

}  // namespace coppice::leaf
