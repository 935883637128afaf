// Writes a cut with few digits, but enough that it divides the training rows as the true cut does.
#pragma once

#include <string>

namespace coppice {

// Whether `shown` may be written in place of `cut`. See Split::margin.
bool is_within_margin(double shown, double cut, double margin);

// Reads a number as whoever is given the text will read it. Parsers differ in the last bit.
using ParseNumber = double (*)(const char* text);

// The cut, which must not be NaN, with `least_digits` significant digits or as many more as its
// margin calls for. A threshold is a cut that is shown as x <= t.
std::string write_cut(double cut, double margin, bool is_threshold, int least_digits,
                      ParseNumber parse);

}  // namespace coppice
