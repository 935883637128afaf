#include "methods/leaf/m5_fit.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "methods/leaf/coded_table.h"
#include "methods/leaf/grower.h"
#include "methods/leaf/m5_criterion.h"
#include "methods/leaf/m5_least_squares.h"
#include "split/cut_scan.h"
#include "tree/binary_split.h"

namespace coppice::leaf::m5 {
namespace {

// A node is not split if its standard deviation is below this share of the root's.
constexpr double kLeastDeviationShare = 0.05;
// Each side gets at least this share of the rows. Shaving off a few rows that happen to be alike
// always lowers the deviation a little, and would make the tree deep and slow to grow.
constexpr double kLeastSideShare = 0.2;
// The cost of a model is cubic in its terms.
constexpr std::size_t kMostTerms = 200;
// Mallows' rule: a term stays if it saves twice the error that noise would.
constexpr double kLeastF = 2;

// What a finished subtree tells the node above it.
struct Subtree {
  Span<Sample> samples;
  std::vector<Term> terms;    // those that its splits test, ascending
  std::vector<double> gains;  // of each term's splits
  Moments moments;            // of `terms`
  double squared_error = 0;
  std::size_t n_parameters = 1;

  void include(const Term& term, double gain) {
    const auto place = std::lower_bound(terms.begin(), terms.end(), term);
    const auto index = place - terms.begin();
    if (place == terms.end() || term < *place) {
      terms.insert(place, term);
      gains.insert(gains.begin() + index, 0);
    }
    gains[index] += gain;
  }

  void keep_strongest_terms() {
    while (terms.size() > kMostTerms) {
      const auto index = std::min_element(gains.begin(), gains.end()) - gains.begin();
      terms.erase(terms.begin() + index);
      gains.erase(gains.begin() + index);
    }
  }
};

// The error to expect on new rows, up to a factor that depends only on the rows.
double expected_error(double squared_error, double n_rows, double n_parameters) {
  constexpr double kSaturatedFactor = 10;
  return std::sqrt(squared_error) * (n_rows > n_parameters
                                         ? (n_rows + n_parameters) / (n_rows - n_parameters)
                                         : kSaturatedFactor);
}

// Grows the whole tree. On the way back up it fits each node's model, and prunes.
class Grower : public ModelGrower {
 public:
  Grower(const Problem& problem, const Control& control, const CodedTable& predictors,
         const RankedTable& ranks, Worker& worker)
      : ModelGrower(problem, predictors.table(), problem.cases.counts, worker),
        control_(control),
        codings_(predictors.codings()),
        ranks_(ranks),
        cuts_(node_) {
    node_.rules.way = problem.way;
    node_.counts = problem.cases.counts;
  }

  ModelTree run(Span<Sample> samples) {
    grow(*this, root(samples));
    smooth();
    grown_.could_split = grown_.tree.size() > 1;
    return std::move(grown_);
  }

  std::uint32_t split(GrowingNode& growing) {
    n_rows_.resize(grown_.tree.size());
    n_rows_[growing.id] = n_rows(growing);
    Division best;
    const std::optional<Variable> variable = search(growing, best);
    if (!variable) {
      Subtree& leaf = finished_.emplace_back();
      leaf.samples = growing.samples;
      leaf.moments = measure_moments(table_, {}, growing.samples, worker_);
      leaf.squared_error = leaf.moments.products[0];
      grown_.models[growing.id].intercepts = leaf.moments.means;
      return 0;
    }
    gains_.resize(grown_.tree.size());
    gains_[growing.id] = best.gain;
    Node node;
    node.n_children = 2;
    node.splits.push_back(
        midpoint_split(table_, ranks_, *variable, growing.samples, best.last_low));
    return divide(growing, std::move(node));
  }

  void finish(const GrowingNode& growing) {
    Subtree whole = join_children(growing);
    const std::size_t n_rows = n_rows_[growing.id];
    LinearFit fit = fit_linear(whole.terms, whole.moments, n_rows, kLeastF, worker_);
    const std::size_t n_parameters = fit.model.terms.size() + 1;
    if (control_.prunes &&
        (fit.is_exact || expected_error(fit.squared_error, n_rows, n_parameters) <=
                             expected_error(whole.squared_error, n_rows, whole.n_parameters))) {
      grown_.tree.make_leaf(growing.id);
      whole.squared_error = fit.squared_error;
      whole.n_parameters = n_parameters;
    }
    grown_.models[growing.id] = std::move(fit.model);
    finished_.push_back(std::move(whole));
  }

 private:
  std::optional<Variable> search(const GrowingNode& growing, Division& best) {
    if (!may_split(growing)) return std::nullopt;
    const NodeTotals totals = node_.criterion.open(growing.samples);
    const double deviation = node_.criterion.deviation();
    if (growing.id == 0) least_deviation_ = kLeastDeviationShare * deviation;
    if (totals.is_pure || deviation < least_deviation_) return std::nullopt;
    node_.samples = growing.samples;
    node_.tolerance = best.gain_to_beat = totals.tolerance;
    node_.rules.min_rows =
        std::max<std::size_t>(problem_.min_bucket, kLeastSideShare * n_rows_[growing.id]);
    cuts_.plan();
    std::optional<Variable> winner;
    for (Variable j = 0; j < ranks_.size(); ++j) {
      if (ranks_[j].n_ranks > 1 && cuts_.improve(ranks_[j], best)) winner = j;
      worker_.checkpoint(growing.samples.size());
    }
    return winner;
  }

  // A number enters a model as it is, and a factor by the side of the split that it takes.
  Term tested_term(const Split& split) const {
    if (table_.columns[split.variable].n_levels() == 0) {
      return Term::line(split.variable, codings_[split.variable].fill);
    }
    return Term::step(split.variable, std::ceil(split.cuts[0]), HUGE_VAL);
  }

  Subtree join_children(const GrowingNode& growing) {
    const Span<const Subtree> children(&finished_[finished_.size() - 2], 2);
    Subtree whole;
    whole.samples = growing.samples;
    whole.include(tested_term(grown_.tree[growing.id].splits[0]), gains_[growing.id]);
    for (const Subtree& child : children) {
      for (std::size_t i = 0; i < child.terms.size(); ++i) {
        whole.include(child.terms[i], child.gains[i]);
      }
      whole.squared_error += child.squared_error;
      whole.n_parameters += child.n_parameters;
    }
    whole.keep_strongest_terms();
    // Near the root, where rows are many, a child usually has all the terms already.
    for (const Subtree& child : children) {
      whole.moments.pool(child.terms == whole.terms
                             ? child.moments
                             : measure_moments(table_, whole.terms, child.samples, worker_));
    }
    finished_.resize(finished_.size() - 2);
    return whole;
  }

  // Each node would blend the prediction from its child with its own. That is linear, so it can be
  // done once and for all to the leaves' coefficients.
  void smooth() {
    if (control_.smoothing == 0) return;
    std::vector<LeafModel> from_above(grown_.tree.size());
    std::vector<double> shares(grown_.tree.size(), 1);
    for (const NodeId id : grown_.tree.preorder()) {
      const Node& node = grown_.tree[id];
      LeafModel blend = std::move(from_above[id]);
      if (node.is_leaf()) {
        blend.add(grown_.models[id], shares[id]);
        grown_.models[id] = std::move(blend);
        continue;
      }
      for (const NodeId child : {node.first_child, node.first_child + 1}) {
        shares[child] = shares[id] * n_rows_[child] / (n_rows_[child] + control_.smoothing);
        from_above[child] = blend;
        from_above[child].add(grown_.models[id], shares[id] - shares[child]);
      }
    }
  }

  const Control& control_;
  const std::vector<Coding>& codings_;
  const RankedTable& ranks_;

  std::vector<std::size_t> n_rows_;  // by node id
  std::vector<double> gains_;        // of the splits, by node id
  std::vector<Subtree> finished_;    // those whose parents are not
  double least_deviation_ = 0;

  OpenNode<StandardDeviation> node_{};
  CutScan<StandardDeviation> cuts_;
};

}  // namespace

ModelTree fit(const Problem& problem, const Control& control, const Execution& execution) {
  // Measured from the first, the responses lose no digits to a large offset.
  std::vector<Sample> samples = problem.samples;
  const double origin = samples[0].value;
  for (Sample& sample : samples) sample.value -= origin;

  const CodedTable predictors(problem.table, samples, true);
  const RankedTable ranks = rank_table(predictors.table(), execution);
  ModelTree result;
  run_tasks(execution, 1, [&](std::size_t /*task*/, Worker& worker) {
    result = Grower(problem, control, predictors, ranks, worker).run(samples);
  });
  for (const NodeId id : result.tree.preorder()) result.models[id].intercepts[0] += origin;
  predictors.decode(result);
  return result;
}

}  // namespace coppice::leaf::m5
