#include "render/cut_digits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

namespace coppice {
namespace {

// This many digits identify any double.
constexpr int kMostDigits = 17;
// A margin is a difference of two doubles, and so has been rounded itself. Only this share of it is
// relied on.
constexpr double kSafeShare = 1 - 1e-6;

}  // namespace

bool is_within_margin(double shown, double cut, double margin) {
  return shown == cut || std::abs(shown - cut) < margin * kSafeShare;
}

std::string write_cut(double cut, double margin, bool is_threshold, int least_digits,
                      ParseNumber parse) {
  if (std::isinf(cut)) return cut > 0 ? "Inf" : "-Inf";
  std::array<char, 32> text{};
  for (int digits = std::min(least_digits, kMostDigits); digits <= kMostDigits; ++digits) {
    const auto write = [&](double value) {
      static_cast<void>(std::snprintf(text.data(), text.size(), "%.*g", digits, value));
      return parse(text.data());
    };
    double shown = write(cut);
    // A threshold may be a training value, so it is only ever rounded up.
    if (is_threshold && shown < cut) {
      shown = write(shown + std::pow(10, std::floor(std::log10(std::abs(cut))) + 1 - digits));
    }
    if (is_within_margin(shown, cut, margin) && (!is_threshold || shown >= cut)) break;
  }
  return text.data();
}

}  // namespace coppice
