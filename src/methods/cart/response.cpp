#include "methods/cart/response.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "split/criterion.h"

namespace coppice::cart {
namespace {

// Sets the mean of value_of(sample), and returns the squared error about it. Measuring from one of
// the values makes that of a constant response exactly zero.
template <class ValueOf>
double mean_and_risk(Samples samples, ValueOf value_of, double& mean) {
  const auto counts = [](const Sample& sample) { return sample.weight > 0; };
  const double origin = value_of(*std::find_if(samples.begin(), samples.end(), counts));
  double weight = 0;
  double sum = 0;
  double squares = 0;
  for (const Sample& sample : samples) {
    const double deviation = value_of(sample) - origin;
    weight += sample.weight;
    sum += sample.weight * deviation;
    squares += sample.weight * deviation * deviation;
  }
  const double shift = sum / weight;
  mean = origin + shift;
  // The subtraction loses digits only if that value lies far out.
  if (sum * shift < 0.95 * squares) return squares - sum * shift;
  double risk = 0;
  for (const Sample& sample : samples) {
    const double residual = value_of(sample) - origin - shift;
    risk += sample.weight * residual * residual;
  }
  return risk;
}

class NumberResponse final : public Response {
 public:
  NumberResponse(Span<const double> values, Weights weights) : values_(values), weights_(weights) {}

  std::unique_ptr<Response> for_tree(Samples /*training*/, Weights weights) const override {
    return std::make_unique<NumberResponse>(values_, weights);
  }
  std::vector<Sample> samples(Rows rows, Weights weights) const override {
    return make_samples(rows, [&](Row row) { return Sample{row, 0, weights[row], values_[row]}; });
  }
  std::size_t n_outputs() const override { return 1; }

  double summarise(Samples samples, double* outputs) const override {
    return mean_and_risk(
        samples, [](const Sample& sample) { return sample.value; }, outputs[0]);
  }

  double loss(Row row, const double* outputs) const override {
    return (values_[row] - outputs[0]) * (values_[row] - outputs[0]);
  }
  double risk_weight(Row row) const override { return weights_[row]; }

 private:
  Span<const double> values_;
  Weights weights_;
};

class NumbersResponse final : public Response {
 public:
  NumbersResponse(Span<const double> values, std::size_t n_responses, Weights weights)
      : values_(values), n_responses_(n_responses), weights_(weights) {}

  std::unique_ptr<Response> for_tree(Samples /*training*/, Weights weights) const override {
    return std::make_unique<NumbersResponse>(values_, n_responses_, weights);
  }
  // A sample's value only decides which side of a split is the left one.
  std::vector<Sample> samples(Rows rows, Weights weights) const override {
    return make_samples(rows, [&](Row row) {
      return Sample{row, 0, weights[row], mean_of(responses_of(row))};
    });
  }
  std::size_t n_outputs() const override { return 1 + n_responses_; }

  double summarise(Samples samples, double* outputs) const override {
    double risk = 0;
    for (std::size_t k = 0; k < n_responses_; ++k) {
      risk += mean_and_risk(
          samples, [&](const Sample& sample) { return responses_of(sample.row)[k]; },
          outputs[1 + k]);
    }
    outputs[0] = mean_of(outputs + 1);
    return risk;
  }

  double loss(Row row, const double* outputs) const override {
    double sum = 0;
    for (std::size_t k = 0; k < n_responses_; ++k) {
      const double residual = responses_of(row)[k] - outputs[1 + k];
      sum += residual * residual;
    }
    return sum;
  }
  double risk_weight(Row row) const override { return weights_[row]; }

 private:
  const double* responses_of(Row row) const { return &values_[row * n_responses_]; }
  double mean_of(const double* values) const {
    return std::accumulate(values, values + n_responses_, 0.0) / static_cast<double>(n_responses_);
  }

  Span<const double> values_;
  std::size_t n_responses_;
  Weights weights_;
};

class ClassResponse final : public Response {
 public:
  ClassResponse(Span<const std::uint32_t> labels, Weights weights, Span<const double> prior_ratios,
                Span<const double> losses)
      : labels_(labels), weights_(weights), prior_ratios_(prior_ratios), losses_(losses) {
    // A class whose errors cost more counts for more in splitting. The total weight stays the same.
    std::vector<double> class_weights(n_classes());
    for (std::size_t row = 0; row < labels.size(); ++row)
      class_weights[labels[row]] += weights[row];
    double total = 0;
    double altered_total = 0;
    for (std::size_t k = 0; k < n_classes(); ++k) {
      double cost = 0;
      for (std::size_t j = 0; j < n_classes(); ++j) cost += loss_of(k, j);
      split_ratios_.push_back(prior_ratios[k] * cost);
      total += class_weights[k];
      altered_total += class_weights[k] * split_ratios_[k];
    }
    for (double& ratio : split_ratios_)
      ratio = altered_total > 0 ? ratio * total / altered_total : 1;
  }

  std::unique_ptr<Response> for_tree(Samples /*training*/, Weights weights) const override {
    auto copy = std::make_unique<ClassResponse>(*this);
    copy->weights_ = weights;
    return copy;
  }
  std::vector<Sample> samples(Rows rows, Weights weights) const override {
    return make_samples(rows, [&](Row row) {
      const std::uint32_t label = labels_[row];
      return Sample{row, label, weights[row] * split_ratios_[label], static_cast<double>(label)};
    });
  }
  std::size_t n_outputs() const override { return 1 + n_classes(); }

  double summarise(Samples samples, double* outputs) const override {
    double* const class_weights = outputs + 1;
    std::fill_n(class_weights, n_classes(), 0.0);
    sum_by_group(
        samples, {class_weights, n_classes()}, [](const Sample& sample) { return sample.label; },
        [weights = weights_](const Sample& sample) { return weights[sample.row]; });
    risks_.assign(n_classes(), 0.0);
    for (std::size_t k = 0; k < n_classes(); ++k) {
      const double weight = class_weights[k] * prior_ratios_[k];
      if (weight == 0) continue;
      for (std::size_t j = 0; j < n_classes(); ++j) risks_[j] += weight * loss_of(k, j);
    }
    std::size_t best = 0;
    for (std::size_t j = 1; j < n_classes(); ++j) {
      if (risks_[j] < risks_[best] * (1 - kTieShare)) best = j;
    }
    outputs[0] = static_cast<double>(best);
    return risks_[best];
  }

  double loss(Row row, const double* outputs) const override {
    return loss_of(labels_[row], static_cast<std::size_t>(outputs[0]));
  }
  double risk_weight(Row row) const override { return weights_[row] * prior_ratios_[labels_[row]]; }
  double held_out_loss(Row row, const double* outputs) const override {
    return loss(row, outputs) * prior_ratios_[labels_[row]];
  }

 private:
  std::size_t n_classes() const { return prior_ratios_.size(); }
  double loss_of(std::size_t truth, std::size_t predicted) const {
    return losses_[predicted * n_classes() + truth];
  }

  Span<const std::uint32_t> labels_;
  Weights weights_;
  Span<const double> prior_ratios_, losses_;
  std::vector<double> split_ratios_;
  mutable std::vector<double> risks_;  // scratch, and the reason that each tree has its own copy
};

class RateResponse final : public Response {
 public:
  RateResponse(Span<const double> exposures, Span<const double> events, Weights weights,
               RateOptions options)
      : exposures_(exposures), events_(events), weights_(weights), options_(options) {}

  std::unique_ptr<Response> for_tree(Samples training, Weights weights) const override {
    auto copy = std::make_unique<RateResponse>(*this);
    copy->weights_ = weights;
    Totals totals = copy->sum(training);
    // A fold without events would predict a rate of 0, and so have an infinite held-out loss.
    if (totals.events == 0) totals = sum_of_table();
    if (options_.shrink > 0 && totals.events > 0) {
      const double events = 1 / (options_.shrink * options_.shrink);
      copy->prior_ = {events * totals.exposure / totals.events, events};
    }
    return copy;
  }
  std::vector<Sample> samples(Rows rows, Weights weights) const override {
    return make_samples(rows, [&](Row row) {
      return Sample{row, 0, weights[row] * exposures_[row], events_[row] / exposures_[row]};
    });
  }
  std::size_t n_outputs() const override { return 2; }

  double summarise(Samples samples, double* outputs) const override {
    const Totals totals = sum(samples);
    const double rate = (totals.events + prior_.events) / (totals.exposure + prior_.exposure);
    outputs[0] = rate;
    outputs[1] = totals.events;
    double deviance = 0;
    for (const Sample& sample : samples) {
      if (sample.weight > 0) deviance += weights_[sample.row] * loss(sample.row, outputs);
    }
    return deviance > kTieShare * totals.events ? deviance : 0;
  }

  double loss(Row row, const double* outputs) const override {
    const double events = events_[row];
    const double expected = outputs[0] * exposures_[row];
    return 2 * (expected - events + (events > 0 ? events * std::log(events / expected) : 0));
  }
  double risk_weight(Row row) const override { return weights_[row]; }
  double held_out_loss(Row row, const double* outputs) const override {
    if (!options_.compares_roots) return loss(row, outputs);
    const double difference = std::sqrt(events_[row]) - std::sqrt(outputs[0] * exposures_[row]);
    return difference * difference;
  }

 private:
  struct Totals {
    double exposure = 0;
    double events = 0;
  };

  Totals sum_of_table() const {
    Totals totals;
    for (std::size_t row = 0; row < events_.size(); ++row) {
      totals.exposure += weights_[row] * exposures_[row];
      totals.events += weights_[row] * events_[row];
    }
    return totals;
  }

  Totals sum(Samples samples) const {
    Totals totals;
    for (const Sample& sample : samples) {
      totals.exposure += sample.weight;
      totals.events += weights_[sample.row] * events_[sample.row];
    }
    return totals;
  }

  Span<const double> exposures_, events_;
  Weights weights_;
  RateOptions options_;
  Totals prior_;
};

}  // namespace

std::unique_ptr<Response> number_response(Span<const double> values, Weights weights) {
  return std::make_unique<NumberResponse>(values, weights);
}

std::unique_ptr<Response> numbers_response(Span<const double> values, std::size_t n_responses,
                                           Weights weights) {
  return std::make_unique<NumbersResponse>(values, n_responses, weights);
}

std::unique_ptr<Response> class_response(Span<const std::uint32_t> labels, Weights weights,
                                         Span<const double> prior_ratios,
                                         Span<const double> losses) {
  return std::make_unique<ClassResponse>(labels, weights, prior_ratios, losses);
}

std::unique_ptr<Response> rate_response(Span<const double> exposures, Span<const double> events,
                                        Weights weights, RateOptions options) {
  return std::make_unique<RateResponse>(exposures, events, weights, options);
}

}  // namespace coppice::cart
