// Logistic and multinomial regression on a model's terms.
#pragma once

#include <cstdint>
#include <vector>

#include "methods/mars/terms.h"

namespace coppice::mars {

// Terms x classes log odds against the first class. There are at least two classes, and each has
// some weight. A weak ridge keeps the result finite when the terms separate the classes.
std::vector<double> fit_logistic(const FilledTable& data, const std::vector<Term>& terms,
                                 Span<const std::uint32_t> labels, std::size_t n_classes,
                                 Weights weights, const Execution& execution);

}  // namespace coppice::mars
