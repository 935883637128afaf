#include "support/variates.h"

#include <algorithm>
#include <cmath>

namespace coppice {
namespace {

constexpr double kMostMeanToInvert = 20;
constexpr double kMostDrawsToFollow = 32;

// log(a! / b!), by Stirling's series. The difference of two logarithms of huge factorials would
// have no correct digit.
double log_factorial_ratio(double a, double b) {
  constexpr double kLeastForSeries = 8;
  double x = a + 1;
  double y = b + 1;
  double shifted = 1;
  while (x < kLeastForSeries) shifted /= x++;
  while (y < kLeastForSeries) shifted *= y++;
  const auto series = [](double z) { return (1 - 1 / (30 * z * z)) / (12 * z); };
  return (x - 0.5) * std::log1p((x - y) / y) + (x - y) * (std::log(y) - 1) + series(x) - series(y) +
         std::log(shifted);
}

// Stadlober's ratio of uniforms, for a binomial or hypergeometric variate from 0 to `most`.
// log_ratio(k) is the logarithm of the probability of k over that of the mode.
template <class LogRatio>
double draw_by_ratio(Random& random, double mean, double variance, double most,
                     LogRatio log_ratio) {
  constexpr double kWidthSlope = 1.7155277699214135;      // sqrt(8 / e)
  constexpr double kWidthIntercept = 0.8989161620588988;  // 3 - sqrt(12 / e)
  const double width = kWidthSlope * std::sqrt(variance + 0.5) + kWidthIntercept;
  // The whole part is added last, so that a huge mean costs the fraction no digits.
  const double whole = std::floor(mean);
  while (true) {
    const double u = random.uniform();
    const double k = whole + std::floor(mean - whole + 0.5 + width * (random.uniform() - 0.5) / u);
    if (k >= 0 && k <= most && 2 * std::log(u) <= log_ratio(k)) return k;
  }
}

// Box and Muller's method.
double draw_normal(Random& random) {
  constexpr double kTwoPi = 6.283185307179586;
  const double radius = std::sqrt(-2 * std::log(random.uniform()));
  return radius * std::cos(kTwoPi * random.uniform());
}

}  // namespace

double draw_binomial(Random& random, double n, double probability) {
  if (n <= 0 || probability <= 0) return 0;
  if (probability > 0.5) return n - draw_binomial(random, n, 1 - probability);
  const double mean = n * probability;
  const double odds = probability / (1 - probability);
  if (mean <= kMostMeanToInvert) {
    double k = 0;
    double mass = std::exp(n * std::log1p(-probability));
    double left = random.uniform();
    while (left > mass && mass > 0 && k < n) {
      left -= mass;
      mass *= odds * (n - k) / (k + 1);
      ++k;
    }
    // Only rounding can use up all of the mass.
    return mass > 0 ? k : std::floor(mean);
  }
  const double mode = std::floor((n + 1) * probability);
  return draw_by_ratio(random, mean, mean * (1 - probability), n, [&](double k) {
    return log_factorial_ratio(mode, k) + log_factorial_ratio(n - mode, n - k) +
           (k - mode) * std::log(odds);
  });
}

double draw_hypergeometric(Random& random, double n, double marked, double total) {
  if (n <= 0 || marked <= 0) return 0;
  if (2 * n > total) return marked - draw_hypergeometric(random, total - n, marked, total);
  if (2 * marked > total) return n - draw_hypergeometric(random, n, total - marked, total);
  const double mean = n * (marked / total);
  const double variance = mean * (1 - marked / total) * (total - n) / (total - 1);
  const double mode = std::floor((n + 1) * ((marked + 1) / (total + 2)));
  const double neither = total - marked - n;
  return draw_by_ratio(random, mean, variance, std::min(n, marked), [&](double k) {
    return log_factorial_ratio(mode, k) + log_factorial_ratio(n - mode, n - k) +
           log_factorial_ratio(marked - mode, marked - k) +
           log_factorial_ratio(neither + mode, neither + k);
  });
}

double draw_distinct(Random& random, double n, double total) {
  if (n <= 1 || total <= 1) return std::min(n, total);
  if (n <= kMostDrawsToFollow) {
    double n_distinct = 1;
    for (int i = 1; i < n; ++i) n_distinct += random.uniform() * total > n_distinct ? 1 : 0;
    return n_distinct;
  }
  // One item is missed with the probability `missed`, and two with its square times 1 + `coupling`.
  const double log_missed = n * std::log1p(-1 / total);
  const double missed = std::exp(log_missed);
  const double coupling = std::expm1(n * std::log1p(-1 / ((total - 1) * (total - 1))));
  const double mean = -total * std::expm1(log_missed);
  const double variance = missed * (mean + total * (total - 1) * missed * coupling);
  const double drawn = mean + std::sqrt(std::max(variance, 0.0)) * draw_normal(random);
  // Rounding at random keeps the mean.
  return std::clamp(std::floor(drawn + random.uniform()), 1.0, std::min(n, total));
}

}  // namespace coppice
