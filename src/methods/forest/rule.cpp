#include "methods/forest/rule.h"

#include <algorithm>
#include <vector>

#include "methods/forest/survival.h"

namespace coppice::forest {

using ensemble::GrownTree;

namespace {

template <class ValueOf>
bool any_differs(Rows rows, ValueOf value_of) {
  const double first = value_of(rows[0]);
  return std::any_of(rows.begin(), rows.end(), [&](Row row) { return value_of(row) != first; });
}

struct Mean {
  double value, weight;
};

// Measured from the first value, so that equal values give exactly that value.
template <class ValueOf>
Mean weighted_mean(WeightedRows node, ValueOf value_of) {
  const double first = value_of(node.rows[0]);
  double weight = 0;
  double deviation = 0;
  for (const Row row : node.rows) {
    weight += node.weights[row];
    deviation += node.weights[row] * (value_of(row) - first);
  }
  return {first + deviation / weight, weight};
}

class NumbersRule : public Rule {
 public:
  explicit NumbersRule(const Response& response) : values_(response.values.data()) {}

  bool varies(Rows rows) const override {
    return any_differs(rows, [this](Row row) { return values_[row]; });
  }
  void relabel(WeightedRows node, Sample* samples) override {
    for (const Row row : node.rows) *samples++ = {row, 0, node.weights[row], values_[row]};
  }
  double estimate(WeightedRows node) const override { return mean(node).value; }
  double add_leaf(WeightedRows node, Bounds bounds, GrownTree& tree) override {
    const Mean own = mean(node);
    tree.leaf_values.push_back(std::clamp(own.value, bounds.least, bounds.most));
    return own.weight;
  }

 protected:
  const double* values_;

 private:
  Mean mean(WeightedRows node) const {
    return weighted_mean(node, [this](Row row) { return values_[row]; });
  }
};

// Leaves hold shares without the class ratios, which are applied once, to the whole forest's vote.
class ClassesRule final : public NumbersRule {
 public:
  explicit ClassesRule(const Response& response)
      : NumbersRule(response), ratios_(response.class_ratios), class_weights_(ratios_.size()) {}

  // With two classes, Gini impurity is twice the squared error of the label, which scans faster.
  void choose_criterion(SplitRules& rules) const override {
    if (ratios_.size() <= 2) return;
    rules.criterion = CriterionKind::gini;
    rules.n_classes = ratios_.size();
    // Beyond this, ordering the levels is much faster and nearly as good.
    rules.most_levels_to_enumerate = 5;
  }

  void relabel(WeightedRows node, Sample* samples) override {
    for (const Row row : node.rows) *samples++ = {row, label(row), node.weights[row], values_[row]};
  }

  // The share of the second of two classes.
  double estimate(WeightedRows node) const override {
    double weights[2] = {0, 0};
    for (const Row row : node.rows) weights[label(row) != 0] += own_weight(node, row);
    return weights[1] / (weights[0] + weights[1]);
  }

  double add_leaf(WeightedRows node, Bounds bounds, GrownTree& tree) override {
    const double first = values_[node.rows[0]];
    double weight = 0;
    bool is_pure = true;
    for (const Row row : node.rows) {
      weight += node.weights[row];
      is_pure &= values_[row] == first;
    }
    const bool is_bounded = bounds.least > 0 || bounds.most < 1;
    if (is_pure && !is_bounded) {
      tree.leaf_values.push_back(first);
      return weight / ratios_[label(node.rows[0])];
    }
    weight = 0;
    for (const Row row : node.rows) weight += own_weight(node, row);
    tree.leaf_values.push_back(-1 - static_cast<double>(tree.mixtures.size()));
    if (is_bounded) {
      const double share = std::clamp(estimate(node), bounds.least, bounds.most);
      tree.mixtures.insert(tree.mixtures.end(), {2, 0, 1 - share, 1, share});
    } else {
      add_mixture(node, weight, tree.mixtures);
    }
    return weight;
  }

 private:
  std::uint32_t label(Row row) const { return static_cast<std::uint32_t>(values_[row]); }
  double own_weight(WeightedRows node, Row row) const {
    return node.weights[row] / ratios_[label(row)];
  }

  void add_mixture(WeightedRows node, double weight, std::vector<double>& mixtures) {
    const std::size_t start = mixtures.size();
    mixtures.push_back(0);
    for (const Row row : node.rows) class_weights_[label(row)] += own_weight(node, row);
    for (const Row row : node.rows) {
      double& own = class_weights_[label(row)];
      if (own == 0) continue;
      mixtures.insert(mixtures.end(), {values_[row], own / weight});
      own = 0;
      ++mixtures[start];
    }
  }

  Span<const double> ratios_;
  std::vector<double> class_weights_;  // all zero between leaves
};

class RatesRule final : public Rule {
 public:
  explicit RatesRule(const Response& response) : response_(response) {
    double n_rows = 0;
    for (Row row = 0; row < response.values.size(); ++row) {
      n_rows += response.counts[row];
      prior_.add(response, row, response.total_weight(row));
    }
    prior_ = {kPriorRows * prior_.events / n_rows, kPriorRows * prior_.exposure / n_rows, 0};
  }

  void choose_criterion(SplitRules& rules) const override {
    rules.criterion = CriterionKind::poisson;
  }
  bool varies(Rows rows) const override {
    return any_differs(rows, [this](Row row) { return rate(row); });
  }
  void relabel(WeightedRows node, Sample* samples) override {
    for (const Row row : node.rows) {
      *samples++ = {row, 0, node.weights[row] * response_.exposures[row], rate(row)};
    }
  }
  double estimate(WeightedRows node) const override { return totals(node).rate(); }
  double add_leaf(WeightedRows node, Bounds bounds, GrownTree& tree) override {
    const Totals own = totals(node);
    tree.leaf_values.push_back(std::clamp(own.rate(), bounds.least, bounds.most));
    return own.weight;
  }

 private:
  // A leaf without events must not predict that there can be none. So each starts from this part of
  // an average row, which is too little to pull a low rate far up.
  static constexpr double kPriorRows = 0.05;

  struct Totals {
    double events = 0, exposure = 0, weight = 0;

    void add(const Response& response, Row row, double row_weight) {
      events += row_weight * response.values[row];
      exposure += row_weight * response.exposures[row];
      weight += row_weight;
    }
    double rate() const { return events / exposure; }
  };

  double rate(Row row) const { return response_.values[row] / response_.exposures[row]; }
  Totals totals(WeightedRows node) const {
    Totals sum = prior_;
    for (const Row row : node.rows) sum.add(response_, row, node.weights[row]);
    return sum;
  }

  const Response& response_;
  Totals prior_;
};

// Splits are chosen on the standardised responses, so that their units do not matter.
class MultivariateRule final : public Rule {
 public:
  explicit MultivariateRule(const Response& response)
      : response_(response), width_(response.n_responses) {}

  void choose_criterion(SplitRules& rules) const override {
    rules.criterion = CriterionKind::squared_errors;
    rules.responses = response_.standardised.data();
    rules.n_responses = width_;
  }
  bool varies(Rows rows) const override {
    for (std::size_t k = 0; k < width_; ++k) {
      if (any_differs(rows, [&](Row row) { return value(row, k); })) return true;
    }
    return false;
  }
  // Only the test of a factor's levels reads a sample's value. Each node tests one response, and
  // which that is follows from its rows, so that it is as good as random.
  void relabel(WeightedRows node, Sample* samples) override {
    const std::size_t k = mix_bits(node.rows[0] + (node.rows.size() << 32U)) % width_;
    for (const Row row : node.rows) *samples++ = {row, 0, node.weights[row], value(row, k)};
  }
  double add_leaf(WeightedRows node, Bounds /*bounds*/, GrownTree& tree) override {
    Mean own{};
    for (std::size_t k = 0; k < width_; ++k) {
      own = weighted_mean(node, [&](Row row) { return value(row, k); });
      tree.leaf_values.push_back(own.value);
    }
    return own.weight;
  }

 private:
  double value(Row row, std::size_t k) const { return response_.values[row * width_ + k]; }

  const Response& response_;
  std::size_t width_;
};

}  // namespace

std::unique_ptr<Rule> make_rule(const Response& response) {
  switch (response.outcome) {
    case Outcome::classes:
      return std::make_unique<ClassesRule>(response);
    case Outcome::rates:
      return std::make_unique<RatesRule>(response);
    case Outcome::multivariate:
      return std::make_unique<MultivariateRule>(response);
    case Outcome::survival:
      return make_survival_rule(response);
    case Outcome::numbers:
      break;
  }
  return std::make_unique<NumbersRule>(response);
}

}  // namespace coppice::forest
