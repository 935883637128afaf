#include "methods/inference/fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "methods/inference/independence.h"
#include "split/splitter.h"
#include "tree/binary_split.h"
#include "tree/grow.h"

namespace coppice::inference {
namespace {

// These are partykit's rules. A child has at least this share of its parent's rows. If the best
// predictor has no such split, the next is tried. Below the least p-value, the statistic decides.
constexpr double kLeastChildShare = 0.01;
constexpr std::size_t kPredictorsToTry = 2;
constexpr double kLeastPValue = 1.4916681462400413e-154;

// A p-value loses more to rounding than a gain does.
constexpr double kTiedTestShare = 10 * kTieShare;

struct Candidate {
  Variable variable;
  double statistic;
  double p_value;

  // A tie counts as strong enough, so that the later of two tied predictors is chosen.
  bool is_as_strong_as(const Candidate& other) const {
    if (std::max(p_value, other.p_value) < kLeastPValue) {
      return statistic >= other.statistic * (1 - kTiedTestShare);
    }
    return p_value <= other.p_value * (1 + kTiedTestShare);
  }
};

class Grower {
 public:
  struct GrowingNode {
    NodeId id;
    std::size_t depth;
    Span<Sample> samples;
    std::size_t n_first = 0;
  };

  Grower(const Problem& problem, const Control& control, Worker& worker)
      : problem_(problem),
        control_(control),
        worker_(worker),
        execution_(worker.nested(control.threads)),
        tests_(execution_) {}

  std::uint32_t split(GrowingNode& growing) {
    std::optional<Split> found = choose(growing, fit_.tests[growing.id]);
    if (!found) return 0;
    fit_.tree.add_children(growing.id, 2);
    fit_.tests.resize(fit_.tree.size());
    Node& node = fit_.tree[growing.id];
    node.default_branch = heavier_branch(branch_weights(*found, growing.samples));
    node.splits.push_back(std::move(*found));
    growing.n_first = partition_samples(growing.samples, spare_, [&](const Sample& sample) {
      return node.branch_for(problem_.table, sample.row) == 0;
    });
    return 2;
  }

  GrowingNode child(GrowingNode& parent, std::uint32_t i) const {
    return {fit_.tree[parent.id].first_child + i, parent.depth + 1,
            i == 0 ? parent.samples.first(parent.n_first) : parent.samples.from(parent.n_first)};
  }

  static void finish(GrowingNode& /*growing*/) {}

  Fit take() { return std::move(fit_); }

 private:
  std::optional<Split> choose(const GrowingNode& growing, NodeTest& test) {
    const Samples samples = growing.samples;
    const auto n_cases = static_cast<double>(problem_.cases.counts.total(samples));
    const auto stop = [&](Stop reason) {
      test.stop = reason;
      return std::nullopt;
    };
    const auto agrees = [&](const Sample& sample) { return sample.value == samples[0].value; };
    if (std::all_of(samples.begin(), samples.end(), agrees)) return stop(Stop::pure);
    if (n_cases < control_.min_split) return stop(Stop::min_split);
    if (growing.depth >= control_.max_depth) return stop(Stop::max_depth);

    const double least_cases = std::max(control_.min_bucket, kLeastChildShare * n_cases);
    std::vector<Candidate> candidates = test_predictors(samples);
    for (std::size_t n_tried = 0; n_tried < kPredictorsToTry && !candidates.empty(); ++n_tried) {
      auto best = candidates.begin();
      for (auto other = best; other != candidates.end(); ++other) {
        if (other->is_as_strong_as(*best)) best = other;
      }
      if (n_tried == 0) test.p_value = best->p_value;
      if (!(best->p_value < control_.alpha)) {
        return stop(n_tried == 0 ? Stop::not_significant : Stop::no_split);
      }
      if (auto found = best_split(best->variable, samples, std::min(least_cases, n_cases))) {
        return found;
      }
      candidates.erase(best);
    }
    return stop(Stop::no_split);
  }

  // With Sidak's adjustment, 1 - (1 - p)^m, for the m predictors that can be tested.
  std::vector<Candidate> test_predictors(Samples samples) {
    const std::size_t n_variables = problem_.table.columns.size();
    std::vector<TestResult> results(n_variables);
    const std::size_t work = samples.size() * n_variables;
    run_tasks(execution_.sized_for(static_cast<double>(work)), n_variables,
              [&](std::size_t j, Worker& worker) {
                results[j] = tests_.of(worker, problem_.n_classes, problem_.cases)
                                 .run(problem_.table.columns[j], problem_.ranks[j], samples);
              });
    worker_.checkpoint(work);
    std::vector<Candidate> candidates;
    for (Variable j = 0; j < n_variables; ++j) {
      const auto [statistic, degrees_of_freedom] = results[j];
      if (degrees_of_freedom > 0) {
        candidates.push_back({j, statistic, control_.upper_tail(statistic, degrees_of_freedom)});
      }
    }
    const auto n_tests = static_cast<double>(candidates.size());
    for (Candidate& candidate : candidates) {
      candidate.p_value = -std::expm1(n_tests * std::log1p(-candidate.p_value));
    }
    return candidates;
  }

  // Between two sides, the test's statistic is in proportion to the chi-square of their classes, or
  // to the fall in the squared error of their scores. So the common scan finds its greatest value.
  std::optional<Split> best_split(Variable variable, Samples samples, double least_cases) {
    const Column& x = problem_.table.columns[variable];
    samples = filter_samples(samples, spare_,
                             [&](const Sample& sample) { return !std::isnan(x[sample.row]); });
    SplitRules rules;
    rules.criterion =
        problem_.n_classes > 0 ? CriterionKind::chi_square : CriterionKind::squared_error;
    rules.n_classes = problem_.n_classes;
    rules.min_rows = static_cast<std::size_t>(std::max(std::ceil(least_cases), 1.0));
    rules.search_subsets_fully();
    const std::unique_ptr<Splitter> splitter = make_splitter(rules);
    splitter->open(samples, problem_.cases.counts);
    Division division;
    if (!splitter->improve(problem_.ranks[variable], division)) return std::nullopt;

    if (x.is_nominal()) {
      Split split{variable, {}, std::vector<Branch>(x.n_levels(), kNoBranch)};
      for (std::size_t i = 0; i < division.levels.size(); ++i) {
        split.branches[division.levels[i] - 1] = i < division.n_low_levels ? 0 : 1;
      }
      return split;
    }
    const Neighbours rows = find_neighbours(problem_.ranks[variable], samples, division.last_low);
    const double below = x[rows.below];
    return with_levels_for_codes(
        {variable, {cut_above(below)}, {0, 1}, x[rows.above] - below, true}, x);
  }

  std::array<double, 2> branch_weights(const Split& split, Samples samples) const {
    std::array<double, 2> weights{};
    for (const Sample& sample : samples) {
      const Branch branch = split.branch_for(problem_.table.columns[split.variable][sample.row]);
      if (branch != kNoBranch) weights[branch] += sample.weight;
    }
    return weights;
  }

  const Problem& problem_;
  const Control& control_;
  Worker& worker_;
  Execution execution_;
  PerWorker<IndependenceTest> tests_;
  Scratch<Sample> spare_;
  Fit fit_;
};

}  // namespace

Fit fit(const Problem& problem, Span<Sample> samples, const Control& control, Worker& worker) {
  Grower grower(problem, control, worker);
  grow(grower, Grower::GrowingNode{0, 0, samples});
  return grower.take();
}

}  // namespace coppice::inference
