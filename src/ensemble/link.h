// The last step of a prediction, from the sum of a row's leaves to what the user is given.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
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

// A link must not change which of a row's weighted outputs is the greatest, because the likeliest
// class is found without it.
enum class LinkKind : std::uint8_t {
  identity,
  normalise,  // divides the outputs by their total
};

// The names by which R knows the kinds, in the same order.
inline constexpr std::array<std::string_view, 2> kLinkNames{"identity", "normalise"};

// Multiplies each output by its weight, and then applies a function of the given kind.
struct Link {
  LinkKind kind = LinkKind::identity;
  // One for each output, such as the ratios that give classes the user's priors. The identity's
  // are all 1.
  std::vector<double> weights;

  // Turns one row's sums, which lie `stride` apart, into link(base + scale * sum of leaves). The
  // caller has multiplied each leaf by the weights while adding it up. The SQL does so too, and so
  // rounds alike when two classes all but tie.
  void apply(Span<const double> base, Fraction scale, double* sums, std::size_t stride) const {
    const std::size_t width = weights.size();
    switch (kind) {
      case LinkKind::identity:
        for (std::size_t k = 0; k < width; ++k) {
          sums[k * stride] = base[k] + scale.times(sums[k * stride]);
        }
        return;
      case LinkKind::normalise: {
        // A common factor cancels, so the base is divided by the scale and the sums stay exact.
        double total = 0;
        for (std::size_t k = 0; k < width; ++k) {
          if (base[k] != 0) sums[k * stride] += weights[k] * base[k] / scale.times(1);
          total += sums[k * stride];
        }
        for (std::size_t k = 0; k < width; ++k) sums[k * stride] /= total;
        return;
      }
    }
  }
};

}  // namespace coppice::ensemble
