// Arithmetic without branches or calls, so that a loop around it can be vectorised.
#pragma once

#include <cstdint>
#include <cstring>

namespace coppice {

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// As `condition ? a : b`, which compilers would often turn into a branch.
inline double choose(bool condition, double a, double b) {
  const std::uint64_t mask = 0 - std::uint64_t{condition};
  return bit_cast<double>((bit_cast<std::uint64_t>(a) & mask) |
                          (bit_cast<std::uint64_t>(b) & ~mask));
}
inline double at_least(double x, double least) { return choose(x < least, least, x); }
inline double at_most(double x, double most) { return choose(x > most, most, x); }

// Adding this to a number rounds it, and leaves the whole number in the low bits of the sum.
inline constexpr double kRounder = 0x1.8p52;
inline constexpr double kLogOfTwo = 0.693147180559945309;

// exp(x) to 12 digits. Beyond 700 either way, x counts as 700.
inline double vector_exp(double x) {
  x = at_most(at_least(x, -700), 700);
  // x = k log(2) + r, where k is whole and r is small enough for a short Taylor series.
  const double rounded = x * (1 / kLogOfTwo) + kRounder;
  const double r = x - (rounded - kRounder) * kLogOfTwo;
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
  const double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
  const double high = (1.0 / 40320 + r * (1.0 / 362880)) + r2 * (1.0 / 3628800);
  const double series = low + r4 * (middle + r4 * high);
  return series * bit_cast<double>((bit_cast<std::uint64_t>(rounded) + 1023) << 52);
}

// log(x) to 12 places, for x above 1e-300.
inline double vector_log(double x) {
  // x = 2^k m, where m is within a factor of sqrt(2) of 1.
  const std::uint64_t shift = bit_cast<std::uint64_t>(1.0) - bit_cast<std::uint64_t>(0.70710678);
  const std::uint64_t exponent = (bit_cast<std::uint64_t>(x) + shift) >> 52;
  const double m = bit_cast<double>(bit_cast<std::uint64_t>(x) - ((exponent - 1023) << 52));
  const double k = bit_cast<double>(bit_cast<std::uint64_t>(kRounder) + exponent) - kRounder - 1023;
  const double z = (m - 1) / (m + 1);
  const double z2 = z * z;
  const double z4 = z2 * z2;
  const double high = (2.0 / 9 + z2 * (2.0 / 11)) + z4 * (2.0 / 13);
  const double series = (2 + z2 * (2.0 / 3)) + z4 * ((2.0 / 5 + z2 * (2.0 / 7)) + z4 * high);
  return k * kLogOfTwo + z * series;
}

}  // namespace coppice
