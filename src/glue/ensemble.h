// Reads an ensemble as R/ensemble.R describes it.
#pragma once

#include <cstddef>
#include <vector>

#include "ensemble/pack.h"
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

}  // namespace coppice::glue
