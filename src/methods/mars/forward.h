// The forward pass, which adds terms until the fit stops improving.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "data/counts.h"
#include "methods/mars/basis.h"
#include "methods/mars/inputs.h"
#include "methods/mars/terms.h"
#include "support/counter.h"
#include "support/tasks.h"

namespace coppice::mars {

// How many searches for a knot have carried on from their cache, and how many have started afresh.
inline Counter n_cached_searches{0};
inline Counter n_fresh_searches{0};

struct Control {
  std::size_t degree = 1;
  std::size_t most_terms = 0;  // 0 lets the data decide, here and for the spans
  std::size_t minspan = 0;
  std::size_t endspan = 0;
  double penalty = 2;
  double thresh = 0.001;
  std::size_t cache_bytes = 0;  // searches beyond this start afresh at each step
};

struct Problem {
  FilledTable data;
  const Inputs& inputs;
  Span<const double> responses;  // rows x responses
  Control control;

  std::size_t n_rows() const { return data.table.n_rows; }
  std::size_t n_responses() const { return responses.size() / n_rows(); }
  std::size_t most_terms() const;
};

enum class Stop : std::uint8_t { most_terms, small_gain, good_fit, no_gain, overfit };

// The model at the end of the forward pass, before any term is dropped.
struct ForwardModel {
  std::vector<Term> terms;
  std::vector<double> scales;   // by which each term was multiplied on entering the basis
  std::vector<double> centres;  // which were taken from the responses
  Basis basis;
  std::size_t n_rows = 0;  // that the rows of positive weight stand for
  double total = 0;        // the sum of squares about the mean
  Stop stop = Stop::most_terms;
};

// `weights` include the `counts`. Calls on_term() as each term is added.
ForwardModel grow_terms(const Problem& problem, const std::vector<double>& weights, Counts counts,
                        const Execution& execution, const std::function<void()>& on_term);

// Generalised cross-validation, which charges `penalty` parameters for each knot.
double gcv(double rss, std::size_t n_terms, std::size_t n_rows, double penalty);

}  // namespace coppice::mars
