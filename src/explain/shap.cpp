// Let each variable be known with probability t. A row follows a node's split if the variable is
// known, and else takes each edge with its share of the training weight. A variable's Shapley value
// is the integral over t of what knowing it adds to the expected output (Owen, 1972). That is a
// polynomial in t, so a few points give it exactly, and one walk of the tree serves all variables.
#include "explain/shap.h"

#include <algorithm>
#include <array>
#include <optional>

#include "explain/batches.h"
#include "explain/lanes.h"
#include "explain/shap_plan.h"

namespace coppice::ensemble {
namespace {

// Every row visits every node, so rows walk in step.
constexpr std::size_t kLanes = Lanes::kSize;
using Pair = Lanes::Pair;

// A node's probabilities at one value of t.
struct Probabilities {
  Lanes reach;  // of arriving here
  Lanes known;  // that the node's variable is known, given that
  Lanes stake;  // what a change in the output from here on is worth to that variable
};

// An inner node on the current path.
struct Frame {
  NodeId id;
  std::size_t n_edges_taken;
  std::array<Variable, kLanes> variables;  // the one that places each row
  std::array<Branch, kLanes> branches;
  bool is_ordinary;  // whether no row needs a surrogate
  Lanes odds;        // the variable's, on arrival
  double share;      // the current edge's
  Lanes lead;        // what knowing the variable adds to that share
  std::vector<Probabilities> probabilities;
  std::vector<Lanes> outputs;  // expected from here on; for each output, then each t

  // The probability that rows which have reached the node take its current edge.
  Pair passing(const Probabilities& at, std::size_t i) const {
    return share + at.known.pairs[i] * lead.pairs[i];
  }
};

class Explainer {
 public:
  Explainer(const Ensemble& ensemble, const Table& table, std::size_t n_outputs)
      : ensemble_(ensemble),
        table_(table),
        n_variables_(table.columns.size()),
        n_outputs_(n_outputs),
        values_(n_variables_),
        odds_(n_variables_, Lanes::all(1)),
        sums_(n_variables_ * n_outputs) {}

  // Adds the values of some trees to `sums`, for at most kLanes rows.
  void explain(Span<const std::optional<ShapPlan>> plans, std::size_t first, std::size_t end,
               double* sums, Worker& worker) {
    for (std::size_t i = 0; i < kLanes; ++i) rows_[i] = std::min(first + i, end - 1);
    for (std::size_t j = 0; j < n_variables_; ++j) {
      values_[j].fill([&](std::size_t i) { return table_.columns[j][rows_[i]]; });
    }
    for (std::size_t j = 0; j < sums_.size(); ++j) {
      sums_[j].fill([&](std::size_t i) { return sums[j * table_.n_rows + rows_[i]]; });
    }
    for (const std::optional<ShapPlan>& plan : plans) {
      if (plan && plan->depth() > 0) walk(*plan, worker);
    }
    for (std::size_t j = 0; j < sums_.size(); ++j) {
      for (std::size_t row = first; row < end; ++row) {
        sums[j * table_.n_rows + row] = sums_[j][row - first];
      }
    }
  }

 private:
  using Edge = ShapPlan::Edge;

  void walk(const ShapPlan& plan, Worker& worker) {
    prepare(plan);
    Frame* frame = frames_.data();
    for (Probabilities& at : frame->probabilities) at.reach = Lanes::all(1);
    enter(*frame, 0);
    while (true) {
      const Span<const Edge> edges = plan.edges_of(frame->id);
      if (frame->n_edges_taken < edges.size()) {
        const Edge& edge = edges[frame->n_edges_taken++];
        const Lanes own = own_shares(*frame, edge);
        frame->share = edge.share;
        for_each_pair([&](std::size_t i) { frame->lead.pairs[i] = own.pairs[i] - edge.share; });
        if (edge.is_end) {
          collect_end(*frame, edge.target);
        } else {
          descend(*frame, own, frame[1]);
          enter(*++frame, edge.target);
        }
        worker.checkpoint(kLanes * n_points_);
        continue;
      }
      set_odds(*frame, frame->odds);
      if (frame == frames_.data()) return;
      --frame;
      collect_subtree(*frame, frame[1]);
    }
  }

  void prepare(const ShapPlan& plan) {
    plan_ = &plan;
    n_points_ = plan.points().size();
    if (frames_.size() < plan.depth()) frames_.resize(plan.depth());
    for (Frame& frame : frames_) {
      frame.probabilities.resize(n_points_);
      frame.outputs.resize(n_points_ * n_outputs_);
    }
  }

  // Finds each row's branch, and the variable that gets the credit for the node.
  void place_rows(Frame& frame, const InnerNode& node) const {
    const Variable variable = node.primary_variable();
    const Lanes& values = values_[variable];
    frame.variables.fill(variable);
    frame.odds = odds_[variable];
    frame.is_ordinary = true;
    if (const GeneralNode* const general = node.general()) {
      for (std::size_t i = 0; i < kLanes; ++i) {
        frame.branches[i] = general->splits[0].branch_for(values[i]);
        if (frame.branches[i] == kNoBranch) place_by_surrogate(frame, *general, i);
      }
      return;
    }
    with_right_test(ensemble_, node.plain(), [&](auto is_right) {
      for (std::size_t i = 0; i < kLanes; ++i) frame.branches[i] = is_right(values[i]);
    });
  }

  // The surrogate that places the row gets the credit. If none does, the primary split keeps it.
  void place_by_surrogate(Frame& frame, const GeneralNode& node, std::size_t lane) const {
    for (const Split& surrogate : Span<const Split>(node.splits).from(1)) {
      frame.branches[lane] = surrogate.branch_for(values_[surrogate.variable][lane]);
      if (frame.branches[lane] == kNoBranch) continue;
      frame.is_ordinary = false;
      frame.variables[lane] = surrogate.variable;
      frame.odds.set(lane, odds_[surrogate.variable][lane]);
      return;
    }
    frame.branches[lane] = node.default_branch;
  }

  void enter(Frame& frame, NodeId id) {
    frame.id = id;
    frame.n_edges_taken = 0;
    place_rows(frame, plan_->node(id));
    for (std::size_t q = 0; q < n_points_; ++q) {
      const double t = plan_->points()[q].place;
      const double weight = plan_->points()[q].weight / (t * (1 - t));
      Probabilities& at = frame.probabilities[q];
      for_each_pair([&](std::size_t i) {
        const Pair known = t / (t + (1 - t) * frame.odds.pairs[i]);
        at.known.pairs[i] = known;
        at.stake.pairs[i] = weight * at.reach.pairs[i] * known * (1 - known);
      });
    }
    for (const std::uint32_t k : plan_->live_outputs_of(id)) {
      std::fill_n(&frame.outputs[k * n_points_], n_points_, Lanes{});
    }
  }

  // How much of each row takes an edge if its variable is known.
  Lanes own_shares(const Frame& frame, const Edge& edge) const {
    const Span<const Edge> edges = plan_->edges_of(frame.id);
    const bool may_stop = edges[edges.size() - 1].branch == kNoBranch;
    // By whether the row takes this edge, then whether it has no branch.
    const double shares[2][2] = {{0, may_stop ? 0 : edge.share}, {1, 1}};
    Lanes own;
    own.fill([&](std::size_t i) {
      return shares[frame.branches[i] == edge.branch][frame.branches[i] == kNoBranch];
    });
    return own;
  }

  void set_odds(const Frame& frame, const Lanes& odds) {
    if (frame.is_ordinary) {
      odds_[frame.variables[0]] = odds;
    } else {
      for (std::size_t i = 0; i < kLanes; ++i) odds_[frame.variables[i]].set(i, odds[i]);
    }
  }

  void descend(const Frame& frame, const Lanes& own, Frame& child) {
    // Odds stay finite and positive, so that a share of zero cannot make them NaN.
    constexpr double kTiny = 1e-100;
    Lanes odds;
    for_each_pair([&](std::size_t i) {
      const Pair unknown = frame.odds.pairs[i] * frame.share + kTiny;
      odds.pairs[i] = unknown / (own.pairs[i] + kTiny * unknown);
    });
    set_odds(frame, odds);
    for (std::size_t q = 0; q < n_points_; ++q) {
      const Probabilities& at = frame.probabilities[q];
      Lanes& reach = child.probabilities[q].reach;
      for_each_pair(
          [&](std::size_t i) { reach.pairs[i] = at.reach.pairs[i] * frame.passing(at, i); });
    }
  }

  void collect_end(Frame& frame, NodeId end) {
    for (const std::uint32_t k : plan_->live_outputs_of(end)) {
      const double output = plan_->outputs_of(end)[k];
      collect(frame, k, [=](std::size_t /*q*/, std::size_t /*pair*/) { return output; });
    }
  }

  void collect_subtree(Frame& frame, const Frame& child) {
    for (const std::uint32_t k : plan_->live_outputs_of(child.id)) {
      const Lanes* const outputs = &child.outputs[k * n_points_];
      collect(frame, k, [=](std::size_t q, std::size_t i) { return outputs[q].pairs[i]; });
    }
  }

  // Takes in output k as it is expected beyond the current edge.
  template <class OutputAt>
  void collect(Frame& frame, std::size_t k, OutputAt output_at) {
    Lanes gain{};
    for (std::size_t q = 0; q < n_points_; ++q) {
      const Probabilities& at = frame.probabilities[q];
      Lanes& expected = frame.outputs[k * n_points_ + q];
      for_each_pair([&](std::size_t i) {
        const auto output = output_at(q, i);
        gain.pairs[i] += at.stake.pairs[i] * output;
        expected.pairs[i] += frame.passing(at, i) * output;
      });
    }
    for_each_pair([&](std::size_t i) { gain.pairs[i] *= frame.lead.pairs[i]; });
    credit(frame, gain, &sums_[k * n_variables_]);
  }

  static void credit(const Frame& frame, const Lanes gain, Lanes* sums) {
    if (frame.is_ordinary) {
      for_each_pair([&](std::size_t i) { sums[frame.variables[0]].pairs[i] += gain.pairs[i]; });
      return;
    }
    for (std::size_t i = 0; i < kLanes; ++i) {
      Lanes& sum = sums[frame.variables[i]];
      sum.set(i, sum[i] + gain[i]);
    }
  }

  const Ensemble& ensemble_;
  const Table& table_;
  const std::size_t n_variables_, n_outputs_;
  std::array<std::size_t, kLanes> rows_{};
  const ShapPlan* plan_ = nullptr;
  std::size_t n_points_ = 0;
  std::vector<Frame> frames_;
  std::vector<Lanes> values_;
  // For each variable, the probability of the path so far if it is unknown, over that if known.
  std::vector<Lanes> odds_;
  std::vector<Lanes> sums_;
};

}  // namespace

std::vector<double> add_shap_values(const Ensemble& ensemble, std::size_t n_outputs,
                                    const Table& table, double* values,
                                    const Execution& execution) {
  std::vector<double> baseline(ensemble.base.begin(), ensemble.base.begin() + n_outputs);
  PerWorker<Explainer> explainers(execution);
  std::vector<std::optional<ShapPlan>> plans;

  const auto explain_batch = [&](std::size_t first_tree, std::size_t n_trees,
                                 const Execution& batch) {
    plans.resize(n_trees);
    run_tasks(batch, n_trees, [&](std::size_t i, Worker& /*worker*/) {
      plans[i].emplace(ensemble, first_tree + i, n_outputs, table.columns.size());
    });
    for (const std::optional<ShapPlan>& plan : plans) {
      for (std::size_t k = 0; k < n_outputs; ++k) baseline[k] += plan->baseline()[k];
    }
    run_blocks(batch, table.n_rows, kLanes,
               [&](std::size_t first, std::size_t end, Worker& worker) {
                 explainers.of(worker, ensemble, table, n_outputs)
                     .explain(plans, first, end, values, worker);
               });
  };
  run_batches(execution, ensemble.trees.size(), std::max<std::size_t>(8, execution.threads),
              explain_batch);
  return baseline;
}

}  // namespace coppice::ensemble
