// Arithmetic on four numbers at a time, written out so that compilers use vector instructions.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace coppice {

inline constexpr std::size_t kQuadSize = 4;

struct alignas(32) Quad : std::array<double, kQuadSize> {
  void add(double scale, const Quad& other) {
    (*this)[0] += scale * other[0];
    (*this)[1] += scale * other[1];
    (*this)[2] += scale * other[2];
    (*this)[3] += scale * other[3];
  }
  double dot(const Quad& other) const {
    return ((*this)[0] * other[0] + (*this)[2] * other[2]) +
           ((*this)[1] * other[1] + (*this)[3] * other[3]);
  }
};

inline std::size_t in_whole_quads(std::size_t n) {
  return (n + kQuadSize - 1) / kQuadSize * kQuadSize;
}

// These two work on the first in_whole_quads(n) numbers.
inline void add_scaled(double* sum, double scale, const double* x, std::size_t n) {
  for (std::size_t i = 0; i < n; i += kQuadSize) {
    Quad quad{{sum[i], sum[i + 1], sum[i + 2], sum[i + 3]}};
    quad.add(scale, {{x[i], x[i + 1], x[i + 2], x[i + 3]}});
    std::copy(quad.begin(), quad.end(), sum + i);
  }
}

inline double dot(const double* a, const double* b, std::size_t n) {
  Quad sum{};
  for (std::size_t i = 0; i < n; i += kQuadSize) {
    sum.add(1, {{a[i] * b[i], a[i + 1] * b[i + 1], a[i + 2] * b[i + 2], a[i + 3] * b[i + 3]}});
  }
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

}  // namespace coppice
