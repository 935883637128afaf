#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

namespace coppice::ensemble {

struct QuadraturePoint {
  double place;
  double weight;
};

// Gauss and Legendre's rule on (0, 1), which is exact for polynomials of degree below 2 * n_points.
inline std::vector<QuadraturePoint> gauss_legendre(std::size_t n_points) {
  constexpr int kNewtonSteps = 6;
  const auto n = static_cast<double>(n_points);
  std::vector<QuadraturePoint> points;
  for (std::size_t i = 0; i < n_points; ++i) {
    double root = std::cos(std::acos(-1.0) * (static_cast<double>(i) + 0.75) / (n + 0.5));
    double slope = 0;
    for (int step = 0; step < kNewtonSteps; ++step) {
      double value = 1;
      double lower = 0;
      for (std::size_t degree = 0; degree < n_points; ++degree) {
        const auto k = static_cast<double>(degree);
        const double higher = ((2 * k + 1) * root * value - k * lower) / (k + 1);
        lower = value;
        value = higher;
      }
      slope = n * (root * value - lower) / (root * root - 1);
      root -= value / slope;
    }
    points.push_back({(1 - root) / 2, 1 / ((1 - root * root) * slope * slope)});
  }
  return points;
}

}  // namespace coppice::ensemble
