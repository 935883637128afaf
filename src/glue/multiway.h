#pragma once

#include <memory>

#include "glue/glue.h"
#include "tree/search/chooser.h"
#include "tree/search/score_chooser.h"

namespace coppice::glue {

// These read what multiway_settings() makes in R.
SearchRules read_search_rules(SEXP settings);
std::unique_ptr<Chooser> read_chooser(SEXP settings, const SearchProblem& problem, Samples samples,
                                      const Execution& execution);

}  // namespace coppice::glue
