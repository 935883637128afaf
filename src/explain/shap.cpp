// Let each variable be known with probability t. A row follows a node's split if the variable is
// known, and else takes each edge with its share of the training weight. A variable's Shapley value
// is the integral over t of what knowing it adds to the expected output (Owen, 1972). That is a
// polynomial in t, so a few points give it exactly, and one walk of the tree serves all variables.
#include "explain/shap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "explain/shap_plan.h"
#include "explain/waves.h"

namespace coppice {
namespace {

// Every row visits every node, so rows walk in step and the compiler vectorises over them.
constexpr std::size_t kLanes = 16;
using Lanes = std::array<double, kLanes>;

template <class ValueOf>
Lanes each_lane(ValueOf value_of) {
  Lanes lanes;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kLanes; ++i) lanes[i] = value_of(i);
  return lanes;
}

Lanes all_lanes(double value) {
  return each_lane([=](std::size_t /*lane*/) { return value; });
}

// An inner node on the current path. The vectors have an entry for each t.
struct Frame {
  NodeId id;
  std::size_t n_edges_taken;
  std::array<Variable, kLanes> variables;  // the one that places each row
  std::array<Branch, kLanes> branches;
  Lanes odds;                  // that variable's, on arrival
  Lanes lead;                  // on the current edge: the row's own share less the training share
  std::vector<Lanes> reach;    // the probability of arriving here
  std::vector<Lanes> known;    // the probability that the variable is known, given that
  std::vector<Lanes> stake;    // what a change in the output here is worth to the variable
  std::vector<Lanes> outputs;  // expected from here on; for each output, then each t
};

class Explainer {
 public:
  Explainer(const Table& table, std::size_t n_outputs)
      : table_(table),
        n_variables_(table.columns.size()),
        n_outputs_(n_outputs),
        odds_(n_variables_, all_lanes(1)),
        sums_(n_variables_ * n_outputs) {}

  // Adds the values of some trees, for at most kLanes rows.
  void explain(Span<const std::optional<ShapPlan>> plans, std::size_t first, std::size_t end,
               double* values, Worker& worker) {
    for (std::size_t i = 0; i < kLanes; ++i) rows_[i] = std::min(first + i, end - 1);
    for (std::size_t j = 0; j < sums_.size(); ++j) {
      sums_[j] = each_lane([&](std::size_t i) { return values[j * table_.n_rows + rows_[i]]; });
    }
    for (const std::optional<ShapPlan>& plan : plans) {
      if (plan->depth() > 0) walk(*plan, worker);
    }
    for (std::size_t j = 0; j < sums_.size(); ++j) {
      std::copy_n(sums_[j].begin(), end - first, values + j * table_.n_rows + first);
    }
  }

 private:
  using Edge = ShapPlan::Edge;

  void walk(const ShapPlan& plan, Worker& worker) {
    prepare(plan);
    Frame* frame = frames_.data();
    std::fill_n(frame->reach.begin(), n_points_, all_lanes(1));
    enter(*frame, 0);
    while (true) {
      const Span<const Edge> edges = plan.edges_of(frame->id);
      if (frame->n_edges_taken < edges.size()) {
        const Edge& edge = edges[frame->n_edges_taken++];
        const Lanes own = own_shares(*frame, edge);
        frame->lead = each_lane([&](std::size_t i) { return own[i] - edge.share; });
        if (edge.is_end) {
          collect_end(*frame, edge);
        } else {
          descend(*frame, edge, own, frame[1]);
          enter(*++frame, edge.target);
        }
        worker.checkpoint(kLanes * n_points_);
        continue;
      }
      for (std::size_t i = 0; i < kLanes; ++i) odds_[frame->variables[i]][i] = frame->odds[i];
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
      if (frame.reach.size() >= n_points_) continue;
      for (auto* part : {&frame.reach, &frame.known, &frame.stake}) part->resize(n_points_);
      frame.outputs.resize(n_points_ * n_outputs_);
    }
  }

  // The credit for a node goes to the surrogate that places the row, or else to the primary split.
  void place_rows(Frame& frame, const Node& node) const {
    const Split& primary = node.splits[0];
    const Column x = table_.columns[primary.variable];
    frame.variables.fill(primary.variable);
    for (std::size_t i = 0; i < kLanes; ++i) {
      frame.branches[i] = primary.branch_for(x[rows_[i]]);
      if (frame.branches[i] != kNoBranch) continue;
      frame.branches[i] = node.branch_for(table_, rows_[i]);
      const auto placing =
          std::find_if(node.splits.begin(), node.splits.end(), [&](const Split& s) {
            return s.branch_for(table_.columns[s.variable][rows_[i]]) != kNoBranch;
          });
      if (placing != node.splits.end()) frame.variables[i] = placing->variable;
    }
  }

  void enter(Frame& frame, NodeId id) {
    frame.id = id;
    frame.n_edges_taken = 0;
    place_rows(frame, plan_->tree()[id]);
    const Lanes odds = each_lane([&](std::size_t i) { return odds_[frame.variables[i]][i]; });
    frame.odds = odds;
    for (std::size_t q = 0; q < n_points_; ++q) {
      const double t = plan_->points()[q].place;
      const double weight = plan_->points()[q].weight / (t * (1 - t));
      const Lanes known = each_lane([&](std::size_t i) { return t / (t + (1 - t) * odds[i]); });
      const Lanes& reach = frame.reach[q];
      frame.stake[q] =
          each_lane([&](std::size_t i) { return weight * reach[i] * known[i] * (1 - known[i]); });
      frame.known[q] = known;
    }
    for (const std::uint32_t k : plan_->live_outputs_of(id)) {
      std::fill_n(&frame.outputs[k * n_points_], n_points_, Lanes{});
    }
  }

  // How much of each row takes an edge if its variable is known.
  Lanes own_shares(const Frame& frame, const Edge& edge) const {
    const Span<const Edge> edges = plan_->edges_of(frame.id);
    const bool may_stop = edges[edges.size() - 1].branch == kNoBranch;
    const double if_unplaced = may_stop ? 0 : edge.share;
    return each_lane([&](std::size_t i) {
      const Branch branch = frame.branches[i];
      return static_cast<double>(branch == edge.branch) +
             static_cast<double>(branch == kNoBranch) * if_unplaced;
    });
  }

  // The probability that a row takes the current edge, once it has reached the node.
  static double passing(const Frame& frame, double share, std::size_t q, std::size_t i) {
    return share + frame.known[q][i] * frame.lead[i];
  }

  void descend(const Frame& frame, const Edge& edge, const Lanes& own, Frame& child) {
    // Odds stay finite, so that a share of zero cannot make them NaN.
    constexpr double kCertain = 1e150;
    const Lanes odds = each_lane([&](std::size_t i) {
      return std::min(kCertain, (frame.odds[i] * edge.share + 1 / kCertain) / own[i]);
    });
    for (std::size_t i = 0; i < kLanes; ++i) odds_[frame.variables[i]][i] = odds[i];
    for (std::size_t q = 0; q < n_points_; ++q) {
      child.reach[q] = each_lane(
          [&](std::size_t i) { return frame.reach[q][i] * passing(frame, edge.share, q, i); });
    }
  }

  void collect_end(Frame& frame, const Edge& edge) {
    for (const std::uint32_t k : plan_->live_outputs_of(edge.target)) {
      const double output = plan_->outputs_of(edge.target)[k];
      collect(frame, edge.share, k,
              [=](std::size_t /*q*/, std::size_t /*lane*/) { return output; });
    }
  }

  void collect_subtree(Frame& frame, const Frame& child) {
    const double share = plan_->edges_of(frame.id)[frame.n_edges_taken - 1].share;
    for (const std::uint32_t k : plan_->live_outputs_of(child.id)) {
      const Lanes* const outputs = &child.outputs[k * n_points_];
      collect(frame, share, k, [=](std::size_t q, std::size_t i) { return outputs[q][i]; });
    }
  }

  // Takes in output k as it is expected beyond the current edge.
  template <class OutputAt>
  void collect(Frame& frame, double share, std::size_t k, OutputAt output_at) {
    Lanes worth{};
    for (std::size_t q = 0; q < n_points_; ++q) {
      Lanes& expected = frame.outputs[k * n_points_ + q];
      worth =
          each_lane([&](std::size_t i) { return worth[i] + frame.stake[q][i] * output_at(q, i); });
      expected = each_lane([&](std::size_t i) {
        return expected[i] + passing(frame, share, q, i) * output_at(q, i);
      });
    }
    Lanes* const sums = &sums_[k * n_variables_];
    for (std::size_t i = 0; i < kLanes; ++i)
      sums[frame.variables[i]][i] += frame.lead[i] * worth[i];
  }

  const Table& table_;
  const std::size_t n_variables_, n_outputs_;
  std::array<std::size_t, kLanes> rows_{};
  const ShapPlan* plan_ = nullptr;
  std::size_t n_points_ = 0;
  std::vector<Frame> frames_;
  // For each variable, the probability of the path so far if it is unknown, over that if known.
  std::vector<Lanes> odds_;
  std::vector<Lanes> sums_;
};

}  // namespace

std::vector<double> add_shap_values(const Ensemble& ensemble, const Table& table, double* values,
                                    const Execution& execution) {
  const std::size_t n_variables = table.columns.size();
  const auto n_trees = static_cast<double>(ensemble.n_trees);
  std::vector<double> baseline(ensemble.n_outputs);
  PerWorker<Explainer> explainers(execution);
  std::vector<std::optional<ShapPlan>> plans;

  run_waves(execution, ensemble.n_trees, std::max<std::size_t>(8, execution.threads),
            [&](std::size_t first_tree, std::size_t n_in_wave, const Execution& wave) {
              plans.resize(n_in_wave);
              run_tasks(wave, n_in_wave, [&](std::size_t i, Worker& /*worker*/) {
                WeightedTree tree = ensemble.tree(first_tree + i);
                for (double& output : tree.outputs) output /= n_trees;
                plans[i].emplace(std::move(tree), ensemble.n_outputs, n_variables);
              });
              for (const std::optional<ShapPlan>& plan : plans) {
                for (std::size_t k = 0; k < baseline.size(); ++k)
                  baseline[k] += plan->baseline()[k];
              }
              run_blocks(wave, table.n_rows, kLanes,
                         [&](std::size_t first, std::size_t end, Worker& worker) {
                           explainers.of(worker, table, ensemble.n_outputs)
                               .explain(plans, first, end, values, worker);
                         });
            });
  return baseline;
}

}  // namespace coppice
