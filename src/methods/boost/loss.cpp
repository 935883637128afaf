#include "methods/boost/loss.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/vectors.h"

namespace coppice::boost {
namespace {

// A row's loss, and its negative gradient and Hessian with respect to the score.
struct Terms {
  double loss, gradient, hessian;
};

template <class At>
void fill_terms(At at, const double* __restrict y, const double* __restrict scores,
                double* __restrict losses, double* __restrict gradients,
                double* __restrict hessians) {
  for (std::size_t i = 0; i < kBlockSize; ++i) {
    const Terms terms = at(y[i], scores[i]);
    losses[i] = terms.loss;
    gradients[i] = terms.gradient;
    hessians[i] = terms.hessian;
  }
}

// The base of a loss with one score, which need only give `Terms at(y, score)`.
template <class Derived>
class LossOfOneScore : public Loss {
 public:
  void evaluate(const double* y, const Block* scores, Block& losses, Block* gradients,
                Block* hessians) const final {
    const Derived own = static_cast<const Derived&>(*this);
    vectorised([&] {
      fill_terms([own](double value, double score) { return own.at(value, score); }, y,
                 scores->data(), losses.data(), gradients->data(), hessians->data());
    });
  }
};

// The weighted mean of term(response, offset).
template <class Term>
double mean_of(const Response& response, Term term) {
  double sum = 0;
  double weight = 0;
  for (std::size_t row = 0; row < response.n_rows; ++row) {
    sum += response.case_weight(row) * term(response.values[row], response.offset(row));
    weight += response.case_weight(row);
  }
  return sum / weight;
}

double residual_quantile(const Response& response, double centre, double probability) {
  std::vector<WeightedValue> residuals;
  for (std::size_t row = 0; row < response.n_rows; ++row) {
    if (response.counts[row] == 0) continue;
    residuals.push_back(
        {response.values[row] - centre - response.offset(row), response.case_weight(row)});
  }
  return weighted_quantile(residuals, probability);
}

// Half the squared error.
class Squared final : public LossOfOneScore<Squared> {
 public:
  Terms at(double y, double score) const { return {(y - score) * (y - score) / 2, y - score, 1}; }

  bool is_of_residuals() const override { return true; }
  std::vector<double> start(const Response& response, double centre) const override {
    return {mean_of(response, [=](double y, double offset) { return y - centre - offset; })};
  }
};

// Half the squared error up to `delta`, and a straight line beyond. The Hessian there is 0, so
// splits are chosen with its upper bound.
class Huber final : public LossOfOneScore<Huber> {
 public:
  explicit Huber(double delta) : delta_(delta) {}

  Terms at(double y, double score) const {
    const double clipped = at_most(at_least(y - score, -delta_), delta_);
    return {clipped * (y - score - clipped / 2), clipped, 1};
  }

  bool is_of_residuals() const override { return true; }
  std::vector<double> start(const Response& response, double centre) const override {
    return {residual_quantile(response, centre, 0.5)};
  }

  // One step from the median (Friedman, 2001), which reaches rows that lie many `delta` away.
  bool has_newton_step() const override { return false; }
  double leaf_value(Span<WeightedValue> residuals, std::size_t /*output*/,
                    double l2) const override {
    const double median = weighted_quantile(residuals, 0.5);
    double sum = 0;
    double total = 0;
    for (const auto& [value, weight] : residuals) {
      sum += weight * (median + at(value, median).gradient);
      total += weight;
    }
    // The weights of very light rows are rounded to zero.
    return total > 0 ? sum / (total + l2) : 0;
  }

 private:
  double delta_;
};

// The pinball loss, summed over the quantiles. For the median it is half the absolute error.
class Quantiles final : public Loss {
 public:
  explicit Quantiles(std::vector<double> probabilities)
      : probabilities_(std::move(probabilities)) {}

  void evaluate(const double* y, const Block* scores, Block& losses, Block* gradients,
                Block* hessians) const override {
    losses.fill(0);
    for (std::size_t k = 0; k < width(); ++k) {
      const auto at = [p = probabilities_[k]](double value, double score) {
        const double slope = choose(value > score, p, choose(value < score, p - 1, 0));
        return Terms{slope * (value - score), slope, 1};
      };
      vectorised([&] {
        Block own;
        fill_terms(at, y, scores[k].data(), own.data(), gradients[k].data(), hessians[k].data());
        for (std::size_t i = 0; i < kBlockSize; ++i) losses[i] += own[i];
      });
    }
  }

  std::size_t width() const override { return probabilities_.size(); }
  bool is_of_residuals() const override { return true; }
  bool has_newton_step() const override { return false; }
  double leaf_value(Span<WeightedValue> residuals, std::size_t k, double /*l2*/) const override {
    return weighted_quantile(residuals, probabilities_[k]);
  }
  std::vector<double> start(const Response& response, double centre) const override {
    std::vector<double> starts(width());
    for (std::size_t k = 0; k < width(); ++k) {
      starts[k] = residual_quantile(response, centre, probabilities_[k]);
    }
    return starts;
  }

 private:
  std::vector<double> probabilities_;
};

// Smaller numbers are raised to this before their logarithm is taken.
constexpr double kTiny = 1e-290;

// The base of half the deviance of a distribution whose variance is a power of its mean. The score
// is the logarithm of that mean.
template <class Derived>
class Deviance : public LossOfOneScore<Derived> {
 public:
  explicit Deviance(double power) : power_(power) {}

  double largest_step() const override { return 1; }
  std::vector<double> start(const Response& response, double /*centre*/) const override {
    const double observed = mean_of(
        response, [&](double y, double offset) { return y * std::exp((1 - power_) * offset); });
    const double expected = mean_of(
        response, [&](double /*y*/, double offset) { return std::exp((2 - power_) * offset); });
    return {std::log(std::max(observed / expected, kTiny))};
  }

 protected:
  double power_;
};

class Poisson final : public Deviance<Poisson> {
 public:
  Poisson() : Deviance(1) {}

  Terms at(double y, double score) const {
    const double mean = vector_exp(score);
    return {y * (vector_log(at_least(y, kTiny)) - score) - (y - mean), y - mean, mean};
  }
};

// For one round, the Cox loss has the derivatives of a Poisson loss, with exposures that RiskSets
// gives. Only differences between scores matter, so they start from zero.
class Cox final : public LossOfOneScore<Cox> {
 public:
  Terms at(double status, double score) const {
    const double expected = vector_exp(score);
    return {0, status - expected, expected};
  }

  double largest_step() const override { return 1; }
  std::vector<double> start(const Response& /*response*/, double /*centre*/) const override {
    return {0};
  }
};

class Gamma final : public Deviance<Gamma> {
 public:
  Gamma() : Deviance(2) {}

  Terms at(double y, double score) const {
    const double ratio = y * vector_exp(-score);
    return {ratio - 1 - vector_log(at_least(ratio, kTiny)), ratio - 1, ratio};
  }
};

// For a power between 1 and 2.
class Tweedie final : public Deviance<Tweedie> {
 public:
  using Deviance::Deviance;

  Terms at(double y, double score) const {
    const double a = power_ - 1;
    const double b = 2 - power_;
    const double observed = y * vector_exp(-a * score);
    const double expected = vector_exp(b * score);
    const double saturated = y * vector_exp(-a * vector_log(at_least(y, kTiny)));
    return {observed / a + expected / b - saturated / (a * b), observed - expected,
            a * observed + b * expected};
  }
};

constexpr double kLargestStepInLogOdds = 4;

// The log loss of two classes. The score is the log odds of the second.
class Logistic final : public LossOfOneScore<Logistic> {
 public:
  Terms at(double y, double score) const {
    const double odds = vector_exp(-std::abs(score));  // of the less likely class
    const double likelier = 1 / (1 + odds);
    const double probability = choose(score > 0, likelier, odds * likelier);
    return {at_least(score, 0) - y * score + vector_log(1 + odds), y - probability,
            odds * likelier * likelier};
  }

  double largest_step() const override { return kLargestStepInLogOdds; }
  std::vector<double> start(const Response& response, double /*centre*/) const override {
    const auto share = [&](double label) {
      return std::max(kTiny, mean_of(response, [=](double y, double) { return y == label; }));
    };
    double score = std::log(share(1) / share(0));
    if (response.offsets == nullptr) return {score};
    // With offsets there is no formula, so Newton's method goes on from there.
    score -= mean_of(response, [](double /*y*/, double offset) { return offset; });
    for (int i = 0; i < 30; ++i) {
      const auto mean = [&](double Terms::*term) {
        return mean_of(response,
                       [&](double y, double offset) { return at(y, score + offset).*term; });
      };
      const double step = std::clamp(mean(&Terms::gradient) / mean(&Terms::hessian), -1.0, 1.0);
      score += step;
      if (std::abs(step) < 1e-10) break;
    }
    return {score};
  }
};

// The log loss of more classes, whose probabilities are in proportion to exp(score).
class Softmax final : public Loss {
 public:
  explicit Softmax(std::size_t n_classes) : n_classes_(n_classes) {}

  void evaluate(const double* y, const Block* scores, Block& losses, Block* gradients,
                Block* hessians) const override {
    vectorised([&] {
      Block greatest = scores[0];
      for (std::size_t k = 1; k < n_classes_; ++k) {
        for (std::size_t i = 0; i < kBlockSize; ++i)
          greatest[i] = at_least(scores[k][i], greatest[i]);
      }
      Block totals{};
      for (std::size_t k = 0; k < n_classes_; ++k) {
        add_odds(scores[k].data(), greatest.data(), gradients[k].data(), totals.data());
      }
      Block own_losses;
      for (std::size_t i = 0; i < kBlockSize; ++i) {
        own_losses[i] = vector_log(totals[i]) + greatest[i];
        totals[i] = 1 / totals[i];
      }
      for (std::size_t k = 0; k < n_classes_; ++k) {
        finish_class(static_cast<double>(k), y, scores[k].data(), totals.data(), own_losses.data(),
                     gradients[k].data(), hessians[k].data());
      }
      losses = own_losses;
    });
  }

  std::size_t width() const override { return n_classes_; }
  double largest_step() const override { return kLargestStepInLogOdds; }
  std::vector<double> start(const Response& response, double /*centre*/) const override {
    std::vector<double> scores(n_classes_, kTiny);
    double total = 0;
    for (std::size_t row = 0; row < response.n_rows; ++row) {
      scores[static_cast<std::size_t>(response.values[row])] += response.case_weight(row);
      total += response.case_weight(row);
    }
    for (double& score : scores) score = std::log(score / total);
    return scores;
  }

 private:
  static void add_odds(const double* __restrict scores, const double* __restrict greatest,
                       double* __restrict odds, double* __restrict totals) {
    for (std::size_t i = 0; i < kBlockSize; ++i) {
      odds[i] = vector_exp(scores[i] - greatest[i]);
      totals[i] += odds[i];
    }
  }

  // `gradients` holds the class's odds until now. All the classes step at once, and one of their
  // scores is redundant, for which Friedman (2001) enlarges the Hessian.
  void finish_class(double label, const double* __restrict y, const double* __restrict scores,
                    const double* __restrict inverse_totals, double* __restrict losses,
                    double* __restrict gradients, double* __restrict hessians) const {
    const double factor = n_classes_ / (n_classes_ - 1.0);
    for (std::size_t i = 0; i < kBlockSize; ++i) {
      const double probability = gradients[i] * inverse_totals[i];
      const double is_own = choose(y[i] == label, 1, 0);
      losses[i] -= is_own * scores[i];
      gradients[i] = is_own - probability;
      hessians[i] = factor * probability * (1 - probability);
    }
  }

  std::size_t n_classes_;
};

double total_weight(const WeightedValue* first, const WeightedValue* end) {
  double total = 0;
  for (; first != end; ++first) total += first->weight;
  return total;
}

}  // namespace

std::unique_ptr<Loss> make_loss(std::string_view name, const std::vector<double>& parameters) {
  if (name == "squared") return std::make_unique<Squared>();
  if (name == "absolute") return std::make_unique<Quantiles>(std::vector<double>{0.5});
  if (name == "poisson") return std::make_unique<Poisson>();
  if (name == "cox") return std::make_unique<Cox>();
  if (name == "gamma") return std::make_unique<Gamma>();
  if (parameters.empty()) return nullptr;
  const double first = parameters[0];
  if (name == "huber") return std::make_unique<Huber>(first);
  if (name == "quantile") return std::make_unique<Quantiles>(parameters);
  if (name == "tweedie") return std::make_unique<Tweedie>(first);
  if (name == "log" && first <= 2) return std::make_unique<Logistic>();
  if (name == "log" && first <= INT32_MAX) return std::make_unique<Softmax>(first);
  return nullptr;
}

double weighted_quantile(Span<WeightedValue> values, double probability) {
  const auto is_less = [](const WeightedValue& a, const WeightedValue& b) {
    return a.value < b.value;
  };
  WeightedValue* first = values.begin();
  WeightedValue* end = values.end();
  const double total = total_weight(first, end);
  const double tolerance = 1e-12 * total;
  // Halves the range that holds the quantile. `wanted` is the weight still to be passed.
  double wanted = probability * total;
  while (end - first > 1) {
    WeightedValue* const middle = first + (end - first) / 2;
    std::nth_element(first, middle, end, is_less);
    const double below = total_weight(first, middle);
    if (below >= wanted - tolerance) {
      end = middle;
    } else {
      first = middle;
      wanted -= below;
    }
  }
  if (end == values.end() || first->weight > wanted + tolerance) return first->value;
  return (first->value + std::min_element(end, values.end(), is_less)->value) / 2;
}

}  // namespace coppice::boost
