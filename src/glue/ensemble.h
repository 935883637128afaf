// Reads an ensemble as R/ensemble.R describes it.
#pragma once

#include <cstdint>
#include <vector>

#include "ensemble/pack.h"
#include "ensemble/sampling.h"
#include "glue/glue.h"

namespace coppice::glue {

// Views a model's packed `trees`, with no base, scale or link. It reads no more than a few numbers
// for each tree, so that one row is scored without touching the rest.
ensemble::Ensemble view_trees(SEXP trees, std::size_t width, bool is_sparse);

// The `trees` that view_trees() reads. It empties the grown trees as it goes.
Rcpp::List write_trees(std::vector<ensemble::GrownTree>& trees);

// What as_ensemble() gives in R. Packed trees are viewed in place. A single tree's node table is
// packed here, and kept for as long as this object lives.
class EnsembleFromR : public ensemble::Ensemble {
 public:
  EnsembleFromR(SEXP model, const Table& table);
  EnsembleFromR(const EnsembleFromR&) = delete;
  EnsembleFromR& operator=(const EnsembleFromR&) = delete;

 private:
  ensemble::GeneralTree single_;
};

// The seeds of trees that were grown on bags, and how those were drawn from `n_rows` rows.
std::vector<ensemble::TreeSeed> read_seeds(SEXP trees, std::size_t n_trees = kAnySize);
ensemble::SamplingPlan read_plan(SEXP sampling, std::size_t n_rows);

// The rows that the bags were drawn from, as training_set() makes them in R.
struct BaggedRows {
  Table table;
  Span<const double> values;  // numbers, or classes from 0
  Weights weights;
  ensemble::SamplingPlan plan;
};
// No classes means numbers, of which each row may have several.
BaggedRows read_bagged_rows(SEXP training, std::size_t n_classes, std::size_t n_responses = 1);

// Its cells are not initialised.
Rcpp::NumericVector new_matrix(std::size_t n_rows, std::size_t n_columns);

}  // namespace coppice::glue
