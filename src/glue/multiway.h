#pragma once

#include <memory>

#include "glue/glue.h"
#include "methods/multiway/chooser.h"
#include "methods/multiway/score_chooser.h"

namespace coppice::glue {

// These read what multiway_settings() makes in R.
multiway::SearchRules read_search_rules(SEXP settings);
std::unique_ptr<multiway::Chooser> read_chooser(SEXP settings, const multiway::Problem& problem,
                                                Samples samples, const Execution& execution);

}  // namespace coppice::glue
