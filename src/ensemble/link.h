// The last step of a prediction, from the sum of a row's leaves to what the user is given.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "support/span.h"

namespace coppice::ensemble {

// A factor that is kept as a ratio, because dividing by n can be exact where multiplying by 1 / n
// is not. Three votes out of ten then give the same double as 0.3.
class Fraction {
 public:
  Fraction(double numerator, double denominator)
      : numerator_(numerator), denominator_(denominator) {}

  // Recognises the reciprocal of a whole number.
  static Fraction of(double factor) {
    const double whole = std::round(1 / factor);
    return 1 / whole == factor ? Fraction(1, whole) : Fraction(factor, 1);
  }

  double times(double value) const { return value * numerator_ / denominator_; }

 private:
  double numerator_, denominator_;
};

// A link for classes must not change which of a row's weighted outputs is the greatest, because the
// likeliest class is found without it.
enum class LinkKind : std::uint8_t {
  identity,
  normalise,  // divides the outputs by their total
  exp,
  softmax,    // takes their exponentials, and divides those by their total
  sort,       // puts them in ascending order, so that quantiles cannot cross
  rate,       // changes nothing here. R multiplies it by an exposure.
  calibrate,  // normalises, adds `floor` to each, raises them to `power`, and normalises again
};

// The names by which R knows the kinds, in the same order.
inline constexpr std::array<std::string_view, 7> kLinkNames{
    "identity", "normalise", "exp", "softmax", "sort", "rate", "calibrate"};

// Multiplies each output by its weight, and then applies a function of the given kind.
struct Link {
  LinkKind kind = LinkKind::identity;
  // One for each output, such as the ratios that give classes the user's priors. They are all 1
  // unless the link normalises.
  std::vector<double> weights;
  double floor = 0, power = 1;

  bool normalises() const { return kind == LinkKind::normalise || kind == LinkKind::calibrate; }

  // Turns one row's sums, which lie `stride` apart, into link(base + scale * sum of leaves). The
  // caller has multiplied each leaf by the weights while adding it up. The SQL does so too, and so
  // rounds alike when two classes all but tie.
  void apply(Span<const double> base, Fraction scale, double* sums, std::size_t stride) const {
    const std::size_t width = weights.size();
    const auto at = [=](std::size_t k) -> double& { return sums[k * stride]; };
    for (std::size_t k = 0; k < width; ++k) {
      if (!normalises()) {
        at(k) = base[k] + scale.times(at(k));
      } else if (base[k] != 0) {
        // A common factor cancels, so the base is divided by the scale and the sums stay exact.
        at(k) += weights[k] * base[k] / scale.times(1);
      }
    }
    switch (kind) {
      case LinkKind::identity:
      case LinkKind::rate:
        return;
      case LinkKind::normalise:
        return normalise(at);
      case LinkKind::calibrate:
        normalise(at);
        for (std::size_t k = 0; k < width; ++k) {
          at(k) = weights[k] > 0 ? std::pow(at(k) + floor, power) : 0;
        }
        return normalise(at);
      case LinkKind::exp:
        for (std::size_t k = 0; k < width; ++k) at(k) = std::exp(at(k));
        return;
      case LinkKind::softmax: {
        double greatest = at(0);
        for (std::size_t k = 1; k < width; ++k) greatest = std::max(greatest, at(k));
        for (std::size_t k = 0; k < width; ++k) at(k) = std::exp(at(k) - greatest);
        return normalise(at);
      }
      case LinkKind::sort:
        // By insertion, since few are out of order.
        for (std::size_t k = 1; k < width; ++k) {
          for (std::size_t i = k; i > 0 && at(i) < at(i - 1); --i) std::swap(at(i), at(i - 1));
        }
        return;
    }
  }

  template <class At>
  void normalise(At at) const {
    double total = 0;
    for (std::size_t k = 0; k < weights.size(); ++k) total += at(k);
    for (std::size_t k = 0; k < weights.size(); ++k) at(k) /= total;
  }
};

}  // namespace coppice::ensemble
