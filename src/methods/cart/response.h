#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "data/sample.h"

namespace coppice::cart {

// What a kind of response contributes to CART, besides a split criterion.
class Response {
 public:
  virtual ~Response() = default;

  // A copy for one tree, which learns from that tree's training rows what it needs to. The rows
  // have these weights in that tree.
  virtual std::unique_ptr<Response> for_tree(Samples training, Weights weights) const = 0;

  // The rows as the split criterion sees them.
  virtual std::vector<Sample> samples(Rows rows, Weights weights) const = 0;

  // The number of values that describe a node. The first is its prediction.
  virtual std::size_t n_outputs() const = 0;

  // Writes a node's outputs, and returns its risk.
  virtual double summarise(Samples samples, double* outputs) const = 0;

  // The loss of a row at a node that has these outputs.
  virtual double loss(Row row, const double* outputs) const = 0;

  // The weight of that loss in a node's risk.
  virtual double risk_weight(Row row) const = 0;

  // The loss by which cross-validation judges a held-out row.
  virtual double held_out_loss(Row row, const double* outputs) const { return loss(row, outputs); }
};

// For Response::samples(): sample_of(row) for each row.
template <class SampleOf>
std::vector<Sample> make_samples(Rows rows, SampleOf sample_of) {
  std::vector<Sample> samples(rows.size());
  std::transform(rows.begin(), rows.end(), samples.begin(), sample_of);
  return samples;
}

// Outputs: the mean.
std::unique_ptr<Response> number_response(Span<const double> values, Weights weights);

// Outputs: the mean of the responses' means, then each one's. `values` has the responses of each
// row side by side.
std::unique_ptr<Response> numbers_response(Span<const double> values, std::size_t n_responses,
                                           Weights weights);

// Outputs: the class of least expected loss, from 0, then each class's weight. `losses` has a
// column for each predicted class. `prior_ratios` are the priors over the classes' shares.
std::unique_ptr<Response> class_response(Span<const std::uint32_t> labels, Weights weights,
                                         Span<const double> prior_ratios,
                                         Span<const double> losses);

struct RateOptions {
  // The coefficient of variation of the rates' gamma prior, or 0 for no shrinkage.
  double shrink;
  // Whether held-out rows are judged by the square roots of the counts, and not by deviance.
  bool compares_roots;
};

// Outputs: the shrunken rate and the weighted events.
std::unique_ptr<Response> rate_response(Span<const double> exposures, Span<const double> events,
                                        Weights weights, RateOptions options);

}  // namespace coppice::cart
