// Breaks text into lines, and joins pieces of text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/span.h"

namespace coppice {

// The line, from 1, on which each item falls when lines of the width `room` are filled in turn,
// with `gap` between items. An item that is wider than a line gets one to itself.
std::vector<int> line_numbers(Span<const double> widths, double room, double gap);

std::string join(Span<const std::string_view> pieces, std::string_view separator);

}  // namespace coppice
