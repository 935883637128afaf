// The backward pass, which takes terms out again without going back to the rows.
#pragma once

#include <vector>

#include "methods/mars/forward.h"

namespace coppice::mars {

// A least-squares fit on some of the grown terms.
class Submodel {
 public:
  // With all of them.
  explicit Submodel(const ForwardModel& grown);

  // Indices into the grown terms, ascending. The first is the intercept.
  const std::vector<std::size_t>& terms() const { return terms_; }
  double rss() const;
  // Terms x responses, in the units of the data.
  std::vector<double> coefficients() const;

  // These take and give a position in terms().
  std::size_t least_useful() const;
  void drop(std::size_t position);

 private:
  const ForwardModel* grown_;
  std::vector<std::size_t> terms_;
  // A vector for each term and one for each response, in an orthonormal basis that spans the terms.
  // A term's coefficient for a response is the inner product of their two vectors.
  std::vector<std::vector<double>> duals_;
  std::vector<std::vector<double>> effects_;
  double rss_;
};

}  // namespace coppice::mars
