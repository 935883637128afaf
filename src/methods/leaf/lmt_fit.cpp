#include "methods/leaf/lmt_fit.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "methods/leaf/grower.h"
#include "methods/leaf/lmt_logit_boost.h"
#include "tree/search/score_chooser.h"

namespace coppice::leaf::lmt {
namespace {

// A node with fewer rows keeps its parent's model.
constexpr std::size_t kLeastRowsToBoost = 5;
// A fold stops boosting once its held-out error has not fallen for this many iterations.
constexpr std::size_t kPatience = 50;
// Held-out errors whose ratio is below this count as equal. On a long table, hundreds of iterations
// would otherwise be spent on the last thousandth.
constexpr double kAsGood = 1.001;
// See choose_iterations().
constexpr double kNearlyAsGood = 1.01;
// Akaike's criterion charges this much deviance for an iteration.
constexpr double kPriceOfIteration = 2;

struct Iterations {
  std::size_t at_root;
  std::size_t below_root;
};

// What all the trees of one fit share.
struct FitContext {
  const Problem& problem;
  const Control& control;
  const CodedTable& predictors;
  SearchProblem ranked;
  Iterations iterations;

  LeafModel empty_model() const { return {std::vector<double>(problem.n_classes), {}, {}}; }
};

struct CostedTree {
  ModelTree grown;
  std::vector<NodeCost> costs{1};
};

ChoiceRules c45_rules(const Problem& problem) {
  ChoiceRules rules;
  rules.search = problem.c45_search();
  rules.merit = Merit::ratio_above_mean;
  return rules;
}

// Splits as C4.5 does. Each node carries on boosting its parent's model, on its own rows.
class Grower : public ModelGrower {
 public:
  Grower(const FitContext& context, Counts counts, Worker& worker)
      : ModelGrower(context.problem, context.predictors.table(), counts, worker),
        context_(context),
        chooser_(context.ranked, c45_rules(context.problem), Execution()) {}

  CostedTree run(std::vector<Sample> samples) {
    grown_.models[0] = context_.empty_model();
    grow(*this, root(samples));
    cap_complexities(grown_.tree, costs_);
    return {std::move(grown_), std::move(costs_)};
  }

  std::uint32_t split(GrowingNode& growing) {
    costs_.resize(grown_.tree.size());
    if (growing.samples.empty()) return 0;
    NodeCost& cost = costs_[growing.id];
    cost.risk = boost(growing, grown_.models[growing.id]);
    cost.count_as_leaf();
    // Where the model makes no errors, any split would be pruned.
    if (cost.risk == 0 || !may_split(growing)) return 0;
    std::vector<Rating> ratings;
    std::optional<Node> node = chooser_.choose(growing.samples, worker_, ratings);
    return node ? divide(growing, std::move(*node)) : 0;
  }

  GrowingNode child(const GrowingNode& parent, std::uint32_t branch) {
    GrowingNode growing = ModelGrower::child(parent, branch);
    grown_.models[growing.id] = grown_.models[parent.id];
    return growing;
  }

  void finish(const GrowingNode& growing) {
    const Node& node = grown_.tree[growing.id];
    NodeCost& cost = costs_[growing.id];
    weigh_subtree(cost, Span<const NodeCost>(costs_).slice(node.first_child, node.n_children));
    if (cost.complexity > 0) return;
    grown_.tree.make_leaf(growing.id);
    cost.complexity = 0;
    cost.count_as_leaf();
  }

 private:
  // Returns the weight that the model then misclassifies.
  double boost(const GrowingNode& growing, LeafModel& model) {
    const Control& control = context_.control;
    LogitBoost booster(context_.predictors, growing.samples, counts_, model, control.trim, worker_);
    double error = booster.error();
    if (growing.id > 0 && n_rows(growing) < kLeastRowsToBoost) return error;
    const bool uses_aic = control.stopping == Stopping::aic;
    double deviance = uses_aic ? booster.deviance() : 0;
    const auto [at_root, below_root] = context_.iterations;
    for (std::size_t i = 0; i < (growing.id == 0 ? at_root : below_root); ++i) {
      const LeafModel change = booster.step();
      if (uses_aic) {
        const double before = std::exchange(deviance, booster.deviance());
        if (!(before - deviance > kPriceOfIteration)) return error;
        error = booster.error();
      }
      model.add(change, 1);
    }
    return booster.error();
  }

  const FitContext& context_;
  ScoreChooser chooser_;
  std::vector<NodeCost> costs_;
};

// The held-out squared error of the root's probabilities after 1, 2, ... iterations. A count of
// wrong classes jumps about too much to choose by.
std::vector<double> errors_by_iteration(const FitContext& context, const FoldParts<Sample>& parts,
                                        Worker& worker) {
  const std::size_t width = context.problem.n_classes;
  const CodedTable& predictors = context.predictors;
  LogitBoost booster(predictors, parts.training, Counts(parts.training_counts),
                     context.empty_model(), context.control.trim, worker);
  std::vector<double> outputs(parts.held_out.size() * width);
  std::vector<double> scratch(width);
  std::vector<double> errors;
  for (std::size_t best = 0;
       errors.size() < std::min(context.control.n_iterations, best + kPatience);) {
    const LeafModel change = booster.step();
    double& error = errors.emplace_back();
    for (std::size_t i = 0; i < parts.held_out.size(); ++i) {
      const Sample& sample = parts.held_out[i];
      const Span<double> own(&outputs[i * width], width);
      change.evaluate(predictors.table(), predictors.codings(), sample.row, scratch.data());
      for (std::size_t k = 0; k < width; ++k) scratch[k] = own[k] += scratch[k];
      softmax(scratch);
      scratch[sample.label] -= 1;
      for (const double miss : scratch) error += sample.weight * miss * miss;
    }
    if (kAsGood * error < errors[best]) best = errors.size() - 1;
  }
  return errors;
}

// The root gets the fewest iterations that are as good as any. So many would overfit small nodes,
// so the other nodes get the fewest that are nearly as good.
Iterations choose_iterations(const FitContext& context, const Execution& execution) {
  const Folds& folds = context.control.folds;
  if (folds.size == 0) return {1, 1};
  const auto fit_fold = [&](const FoldParts<Sample>& parts, Worker& worker) {
    return errors_by_iteration(context, parts, worker);
  };
  const std::vector<double> sums =
      sum_over_folds(run_folds(folds, context.problem.samples, execution, fit_fold));
  const double least = *std::min_element(sums.begin(), sums.end());
  const auto fewest_within = [&](double ratio) -> std::size_t {
    const auto is_enough = [&](double error) { return error <= ratio * least; };
    return std::find_if(sums.begin(), sums.end() - 1, is_enough) - sums.begin() + 1;
  };
  return {fewest_within(kAsGood), fewest_within(kNearlyAsGood)};
}

FoldErrors grow_fold(const FitContext& context, const FoldParts<Sample>& parts, Worker& worker) {
  const CostedTree costed =
      Grower(context, Counts(parts.training_counts), worker).run(parts.training);

  const CodedTable& predictors = context.predictors;
  std::vector<Row> rows;
  std::vector<double> weights(predictors.table().n_rows);
  std::vector<std::uint32_t> labels(weights.size());
  double held_out_weight = 0;
  for (const Sample& sample : parts.held_out) {
    rows.push_back(sample.row);
    held_out_weight += weights[sample.row] = sample.weight;
    labels[sample.row] = sample.label;
  }
  std::vector<double> outputs(context.problem.n_classes);
  const auto is_wrong = [&](Row row, NodeId id) {
    const LeafModel& model = costed.grown.models[id];
    model.evaluate(predictors.table(), predictors.codings(), row, outputs.data());
    worker.checkpoint(model.terms.size());
    return static_cast<double>(best_output(outputs) != labels[row]);
  };
  return {1 - held_out_weight / context.problem.n_rows(),
          hold_out(costed.grown.tree, costed.costs, predictors.table(), rows,
                   Weights(weights.data()), is_wrong)};
}

}  // namespace

Fit fit(const Problem& problem, const Control& control, const Execution& execution) {
  const CodedTable predictors(problem.table, problem.samples, false);
  const RankedTable ranks = rank_table(predictors.table(), execution);
  FitContext context{problem,
                     control,
                     predictors,
                     {predictors.table(), ranks, problem.n_classes, problem.cases},
                     {control.n_iterations, control.n_iterations}};
  if (control.stopping == Stopping::cross_validated) {
    context.iterations = choose_iterations(context, execution);
  }

  CostedTree main;
  const auto fit_fold = [&](const FoldParts<Sample>& parts, Worker& worker) {
    return grow_fold(context, parts, worker);
  };
  const auto fit_all = [&](Worker& worker) {
    main = Grower(context, problem.cases.counts, worker).run(problem.samples);
  };
  const std::vector<FoldErrors> folds = run_folds(control.prunes ? control.folds : Folds(),
                                                  problem.samples, execution, fit_fold, fit_all);

  Tree& tree = main.grown.tree;
  main.grown.could_split = !tree[0].is_leaf();
  Fit result{{}, context.iterations.at_root, pruning_sequence(tree, main.costs, 0), {}};
  if (!folds.empty()) {
    result.errors = cross_validated_errors(result.steps, folds);
    // The smallest of the best, whatever rounding does to their sums.
    std::size_t best = 0;
    const double slack = kTieShare * problem.n_rows();
    for (std::size_t step = 1; step < result.errors.size(); ++step) {
      if (result.errors[step].sum < result.errors[best].sum - slack) best = step;
    }
    for (const NodeId id : tree.preorder()) {
      if (main.costs[id].complexity <= result.steps[best].complexity) tree.make_leaf(id);
    }
  }
  predictors.decode(main.grown);
  result.grown = std::move(main.grown);
  return result;
}

}  // namespace coppice::leaf::lmt
