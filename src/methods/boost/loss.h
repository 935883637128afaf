// The losses that boosting can lower. Each gives its derivatives and the score to start from. The
// link from scores to predictions belongs to the ensemble.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "methods/boost/blocks.h"
#include "methods/boost/problem.h"

namespace coppice::boost {

struct WeightedValue {
  double value, weight;
};

class Loss {
 public:
  virtual ~Loss() = default;

  // A row has this many scores, and a round grows a tree for each.
  virtual std::size_t width() const { return 1; }

  // Whether it depends only on the response minus the score. A large part that all responses have
  // in common is then taken off first, so that it costs no precision.
  virtual bool is_of_residuals() const { return false; }

  // The constant scores of least loss, for the response minus `centre`.
  virtual std::vector<double> start(const Response& response, double centre) const = 0;

  // For a block of rows, gives each one's loss, and for each score the loss's negative gradient and
  // its Hessian. The last three arguments are blocks that do not overlap.
  virtual void evaluate(const double* y, const Block* scores, Block& losses, Block* gradients,
                        Block* hessians) const = 0;

  // A loss that is straight in places has no Newton step. Each of its leaves takes leaf_value() of
  // its residuals instead, which may reorder them.
  virtual bool has_newton_step() const { return true; }
  virtual double leaf_value(Span<WeightedValue> /*residuals*/, std::size_t /*output*/,
                            double /*l2*/) const {
    return 0;
  }

  // The most that one tree may add to a score. Where the Hessian all but vanishes, a Newton step
  // would overshoot without limit.
  virtual double largest_step() const { return HUGE_VAL; }
};

// `parameters` are the quantiles, Huber's threshold, Tweedie's power or the number of classes. It
// gives null if it knows no such loss.
std::unique_ptr<Loss> make_loss(std::string_view name, const std::vector<double>& parameters);

// The least value with a share `probability` of the weight at or below it. If the share is exactly
// that, it is halfway to the next value, as a median is. The values are reordered.
double weighted_quantile(Span<WeightedValue> values, double probability);

}  // namespace coppice::boost
