#include "cart/grower.h"

#include <algorithm>
#include <utility>

#include "tree/grow.h"

namespace coppice::cart {
namespace {

// A gain below this share of the tree's largest is taken for rounding error.
constexpr double kLeastGainShare = 1e-10;

struct Shoot {
  NodeId id;
  std::size_t depth;
  // No complexity in this subtree can exceed this and survive, so at or below the least
  // complexity there is no need to grow it.
  double ceiling;
  Span<Row> held_out;
  Span<Row> held_out_of_child[2];
};

}  // namespace

// CART's decisions, for grow().
class Grower::Method {
 public:
  Method(Grower& grower, GrownTree& grown, Worker& worker)
      : grower_(grower), problem_(grower.problem_), grown_(grown), worker_(worker) {}

  void start_node(NodeId id, std::size_t first_sample, std::size_t n_samples) {
    const std::size_t n_outputs = grown_.response->n_outputs();
    grown_.costs.resize(grown_.tree.size());
    grown_.records.resize(grown_.tree.size());
    grown_.outputs.resize(grown_.tree.size() * n_outputs);

    NodeRecord& record = grown_.records[id];
    record.first_sample = first_sample;
    record.n_samples = n_samples;
    record.weight = weight_of(grown_.samples_of(id));
    NodeCost& cost = grown_.costs[id];
    cost.risk = grown_.response->summarise(grown_.samples_of(id), &grown_.outputs[id * n_outputs]);
    cost.complexity = grown_.least_complexity;
    cost.count_as_leaf();
  }

  std::uint32_t split(Shoot& shoot) {
    NodeRecord& record = grown_.records[shoot.id];
    record.stop = reason_to_stop(shoot);
    if (record.stop != Stop::none) return 0;

    record.least_gain = kLeastGainShare * largest_gain_;
    std::optional<ScoredSplit> primary =
        grower_.primaries_.best(grown_.samples_of(shoot.id), record.least_gain, worker_);
    if (!primary) {
      record.stop = Stop::no_split;
      return 0;
    }
    // Improvements in squared error are compared within a node, as shares of its own risk.
    if (problem_.rules.criterion != CriterionKind::squared_error) {
      const double cost = problem_.variable_costs[primary->split.variable];
      largest_gain_ = std::max(largest_gain_, primary->score * cost);
    }
    record.primary_score = primary->score;
    record.primary_count = primary->count;
    grown_.tree[shoot.id].splits.push_back(std::move(primary->split));
    divide_rows(shoot);
    return 2;
  }

  Shoot child(const Shoot& parent, std::uint32_t branch) const {
    const NodeId left = grown_.tree[parent.id].first_child;
    const double risk = grown_.costs[parent.id].risk;
    double worth = risk;
    if (branch == kRight) {
      const NodeCost& sibling = grown_.costs[left];
      worth = std::max((risk - sibling.subtree_risk) / static_cast<double>(sibling.n_splits + 1),
                       risk - sibling.risk);
    }
    return {left + branch,
            parent.depth + 1,
            std::min(worth, parent.ceiling) - grown_.least_complexity,
            parent.held_out_of_child[branch],
            {}};
  }

  void finish(const Shoot& shoot) {
    NodeCost& cost = grown_.costs[shoot.id];
    weigh_subtree(cost, {&grown_.costs[grown_.tree[shoot.id].first_child], 2});
    if (cost.complexity <= grown_.least_complexity) {
      cost.count_as_leaf();
      grown_.tree.make_leaf(shoot.id);
      grown_.records[shoot.id].stop = Stop::below_cp;
    }
  }

 private:
  double weight_of(Samples samples) const {
    if (problem_.weights.are_unit()) return static_cast<double>(samples.size());
    double weight = 0;
    for (const Sample& sample : samples) weight += problem_.weights[sample.row];
    return weight;
  }

  Stop reason_to_stop(const Shoot& shoot) const {
    const double risk = grown_.costs[shoot.id].risk;
    if (risk == 0) return Stop::pure;
    if (grown_.records[shoot.id].n_samples < problem_.control.min_split) return Stop::too_few_rows;
    if (shoot.depth >= problem_.control.max_depth) return Stop::too_deep;
    if (std::min(risk, shoot.ceiling) <= grown_.least_complexity) return Stop::below_cp;
    return Stop::none;
  }

  // Leaves the node's samples in the order left, right, stopped, and starts its children.
  void divide_rows(Shoot& shoot) {
    Node& node = grown_.tree[shoot.id];
    const std::size_t first = grown_.records[shoot.id].first_sample;
    const Span<Sample> samples(&grown_.samples[first], grown_.records[shoot.id].n_samples);
    const bool all_placed = plan_for_missing(shoot, samples);

    const auto move_forward = [&](Span<Sample> part, Branch branch) {
      return partition_samples(part, grower_.spare_samples_, [&](const Sample& sample) {
        return node.branch_for(problem_.table, sample.row) == branch;
      });
    };
    const std::size_t n_left = move_forward(samples, kLeft);
    const std::size_t n_right =
        all_placed ? samples.size() - n_left : move_forward(samples.from(n_left), kRight);

    const double prediction = grown_.outputs_of(shoot.id)[0];
    for (const Sample& sample : samples.from(n_left + n_right)) {
      const double weight = grown_.response->risk_weight(sample.row);
      if (weight == 0) continue;
      grown_.costs[shoot.id].stopped_risk += weight * grown_.response->loss(sample.row, prediction);
    }

    Span<Row> rest = shoot.held_out;
    for (const Branch branch : {kLeft, kRight}) {
      const auto goes = [&](Row row) { return node.branch_for(problem_.table, row) == branch; };
      const std::size_t n_going = std::partition(rest.begin(), rest.end(), goes) - rest.begin();
      shoot.held_out_of_child[branch] = rest.first(n_going);
      rest = rest.from(n_going);
    }

    const NodeId left = grown_.tree.add_children(shoot.id, 2);
    start_node(left, first, n_left);
    start_node(left + 1, first + n_left, n_right);
  }

  // Gives the node its default branch and, if a row at hand needs them, its surrogates. Returns
  // whether every sample is sure to go to a child.
  bool plan_for_missing(const Shoot& shoot, Samples samples) {
    Node& node = grown_.tree[shoot.id];
    const Split& primary = node.splits[0];
    const Column& x = problem_.table.columns[primary.variable];
    double weights[2] = {0, 0};
    bool all_placed = true;
    for (const Sample& sample : samples) {
      const Branch branch = primary.branch_for(x[sample.row]);
      all_placed &= branch != kNoBranch;
      weights[kLeft] += static_cast<int>(branch == kLeft) * problem_.weights[sample.row];
      weights[kRight] += static_cast<int>(branch == kRight) * problem_.weights[sample.row];
    }

    const MissingRule rule = problem_.control.missing_rule;
    const double lead = weights[kLeft] - weights[kRight];
    if (rule == MissingRule::surrogates_then_majority &&
        std::abs(lead) > kTieShare * weights[kLeft]) {
      node.default_branch = lead > 0 ? kLeft : kRight;
    }

    const auto is_unplaced = [&](Row row) { return primary.branch_for(x[row]) == kNoBranch; };
    if (rule != MissingRule::stop &&
        (!all_placed || std::any_of(shoot.held_out.begin(), shoot.held_out.end(), is_unplaced))) {
      NodeRecord& record = grown_.records[shoot.id];
      record.surrogates = grower_.surrogates_.surrogates(samples, primary, worker_);
      record.has_surrogates = true;
      for (const ScoredSplit& surrogate : record.surrogates) node.splits.push_back(surrogate.split);
    }
    return all_placed || node.default_branch != kNoBranch;
  }

  Grower& grower_;
  const Problem& problem_;
  GrownTree& grown_;
  Worker& worker_;
  double largest_gain_ = 0;
};

GrownTree Grower::grow(std::vector<Sample> samples, Span<Row> held_out, double least_complexity,
                       Worker& worker) {
  GrownTree grown;
  grown.samples = std::move(samples);
  grown.response = problem_.response.for_tree(grown.samples);
  grown.least_complexity = least_complexity;
  Method method(*this, grown, worker);
  method.start_node(0, 0, grown.samples.size());
  coppice::grow(method, Shoot{0, 0, grown.costs[0].risk, held_out, {}});
  cap_complexities(grown.tree, grown.costs);
  return grown;
}

}  // namespace coppice::cart
