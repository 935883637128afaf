#include "methods/cart/grower.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "tree/grow.h"

namespace coppice::cart {
namespace {

// A gain below this share of the tree's largest is taken for rounding error.
constexpr double kLeastGainShare = 1e-10;

struct GrowingNode {
  NodeId id;
  std::size_t depth;
  // An upper bound on the complexity of any split in this subtree that survives pruning. If it is
  // no more than the least complexity that is kept, the subtree need not be grown.
  double complexity_bound;
  Span<Row> held_out;
  Histogram histogram;
  std::array<Span<Row>, 2> held_out_of_child{};
  std::array<Histogram, 2> histogram_of_child{};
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
    record.n_rows = problem_.counts.total(grown_.samples_of(id));
    record.weight = weight_of(grown_.samples_of(id));
    NodeCost& cost = grown_.costs[id];
    cost.risk = grown_.response->summarise(grown_.samples_of(id), &grown_.outputs[id * n_outputs]);
    cost.complexity = grown_.least_complexity;
    cost.count_as_leaf();
  }

  std::uint32_t split(GrowingNode& growing) {
    NodeRecord& record = grown_.records[growing.id];
    record.stop = reason_to_stop(growing);
    if (record.stop != Stop::none) return 0;

    record.least_gain = kLeastGainShare * largest_gain_;
    std::vector<ScoredSplit> found = grower_.primaries_.best(
        grown_.samples_of(growing.id), problem_.screen->most_scores(growing.histogram),
        record.least_gain, worker_);
    if (found.empty()) {
      record.stop = Stop::no_split;
      return 0;
    }
    ScoredSplit& primary = found[0];
    if (!problem_.has_relative_gains()) {
      const double cost = problem_.variable_costs[primary.split.variable];
      largest_gain_ = std::max(largest_gain_, primary.score * cost);
    }
    record.competitors.assign(found.begin() + 1, found.end());
    record.primary_score = primary.score;
    record.primary_count = primary.count;
    grown_.tree[growing.id].splits.push_back(std::move(primary.split));
    divide_rows(growing, primary.last_low);
    if (growing.id == 0) note_root_saving();
    return 2;
  }

  GrowingNode child(GrowingNode& parent, std::uint32_t branch) const {
    const NodeId left = grown_.tree[parent.id].first_child;
    const double risk = grown_.costs[parent.id].risk;
    double worth = risk;
    if (branch == kRight) {
      const NodeCost& sibling = grown_.costs[left];
      worth = std::max((risk - sibling.subtree_risk) / static_cast<double>(sibling.n_splits + 1),
                       risk - sibling.risk);
    }
    return {left + branch, parent.depth + 1,
            std::min(worth, parent.complexity_bound) - grown_.least_complexity,
            parent.held_out_of_child[branch], std::move(parent.histogram_of_child[branch])};
  }

  void finish(const GrowingNode& growing) {
    NodeCost& cost = grown_.costs[growing.id];
    weigh_subtree(cost, {&grown_.costs[grown_.tree[growing.id].first_child], 2});
    if (cost.complexity <= grown_.least_complexity) {
      cost.count_as_leaf();
      grown_.tree.make_leaf(growing.id);
      grown_.records[growing.id].stop = Stop::below_cp;
    }
  }

 private:
  double weight_of(Samples samples) const {
    if (problem_.weights.are_unit()) return static_cast<double>(samples.size());
    double weight = 0;
    for (const Sample& sample : samples) weight += problem_.weights[sample.row];
    return weight;
  }

  void note_root_saving() {
    const std::vector<NodeCost>& costs = grown_.costs;
    const NodeId left = grown_.tree[0].first_child;
    grown_.root_saving =
        costs[0].risk - costs[0].stopped_risk - costs[left].risk - costs[left + 1].risk;
  }

  // The depth limit comes last, so that it is blamed only where nothing else would stop growth.
  Stop reason_to_stop(const GrowingNode& growing) const {
    const double risk = grown_.costs[growing.id].risk;
    if (risk == 0) return Stop::pure;
    if (grown_.records[growing.id].n_rows < problem_.control.min_split) return Stop::too_few_rows;
    if (std::min(risk, growing.complexity_bound) <= grown_.least_complexity) return Stop::below_cp;
    if (growing.depth >= problem_.control.max_depth) return Stop::too_deep;
    return Stop::none;
  }

  // Leaves the node's samples in the order left, right, stopped, and starts its children.
  void divide_rows(GrowingNode& growing, Rank last_low) {
    const NodeId left = grown_.tree.add_children(growing.id, 2);
    Node& node = grown_.tree[growing.id];
    const std::size_t first = grown_.records[growing.id].first_sample;
    const Span<Sample> samples(&grown_.samples[first], grown_.records[growing.id].n_samples);
    const bool all_placed =
        grown_.records[growing.id].primary_count == grown_.records[growing.id].n_rows;
    if (!all_placed || !places_all(node.splits[0], growing.held_out)) add_surrogates(growing.id);

    const auto [n_left, n_right] = all_placed && last_low != kMissingRank
                                       ? divide_by_rank(node.splits[0], last_low, samples)
                                       : divide(node, samples, grower_.spare_samples_, all_placed);
    start_node(left, first, n_left);
    start_node(left + 1, first + n_left, n_right);
    if (all_placed) {
      set_default_branch(node, grown_.records[left].weight, grown_.records[left + 1].weight);
    }
    count_stopped_risk(growing.id, samples.from(n_left + n_right));
    if (growing.depth + 1 < problem_.control.max_depth) {
      std::tie(growing.histogram_of_child[kLeft], growing.histogram_of_child[kRight]) =
          problem_.screen->of_children(std::move(growing.histogram), samples.first(n_left),
                                       samples.slice(n_left, n_right),
                                       samples.from(n_left + n_right));
    }

    const auto [held_left, held_right] = divide(node, growing.held_out, grower_.spare_rows_, false);
    growing.held_out_of_child[kLeft] = growing.held_out.first(held_left);
    growing.held_out_of_child[kRight] = growing.held_out.slice(held_left, held_right);
  }

  // What Node::branch_for() gives for each item, by row. Each split in turn takes all the rows that
  // are still unplaced, which is quicker than asking row by row whether a value is missing.
  template <class Item>
  const std::int8_t* find_branches(const Node& node, Span<Item> items) const {
    std::int8_t* const branches = grower_.branch_of_row_.reserve(problem_.table.n_rows);
    Row* const unplaced = grower_.spare_rows_.reserve(items.size());
    const auto place = [&](const Split& split, auto rest) {
      return with_branches(split, problem_.table, [=](auto branch_of) {
        std::size_t n_unplaced = 0;
        for (const auto& item : rest) {
          const Row row = row_of(item);
          const Branch branch = branch_of(row);
          branches[row] = static_cast<std::int8_t>(branch);
          unplaced[n_unplaced] = row;
          n_unplaced += branch == kNoBranch;
        }
        return Rows(unplaced, n_unplaced);
      });
    };
    Rows rest = place(node.splits[0], items);
    for (std::size_t i = 1; i < node.splits.size(); ++i) rest = place(node.splits[i], rest);
    for (const Row row : rest) branches[row] = static_cast<std::int8_t>(node.default_branch);
    return branches;
  }

  // Returns how many go left, and how many right.
  template <class Item>
  std::pair<std::size_t, std::size_t> divide(const Node& node, Span<Item> items,
                                             Scratch<Item>& spare, bool all_placed) const {
    const std::int8_t* const branches = find_branches(node, items);
    const auto move_forward = [&](Span<Item> part, Branch branch) {
      return partition_samples(part, spare,
                               [=](const Item& item) { return branches[row_of(item)] == branch; });
    };
    const std::size_t n_left = move_forward(items, kLeft);
    const bool none_stop = all_placed || node.default_branch != kNoBranch;
    return {n_left, none_stop ? items.size() - n_left : move_forward(items.from(n_left), kRight)};
  }

  // The same division, from ranks that the search has just brought into the cache.
  std::pair<std::size_t, std::size_t> divide_by_rank(const Split& split, Rank last_low,
                                                     Span<Sample> samples) const {
    const bool low_goes_left = split.branches[0] == kLeft;
    const std::size_t n_left = problem_.ranks[split.variable].read([&](const auto* ranks) {
      return partition_samples(samples, grower_.spare_samples_, [=](const Sample& sample) {
        return (ranks[sample.row] <= last_low) == low_goes_left;
      });
    });
    return {n_left, samples.size() - n_left};
  }

  bool places_all(const Split& split, Span<const Row> rows) const {
    const RankedColumn& column = problem_.ranks[split.variable];
    if (!column.has_missing && !column.is_nominal) return true;
    const Column& x = problem_.table.columns[split.variable];
    return std::all_of(rows.begin(), rows.end(),
                       [&](Row row) { return split.branch_for(x[row]) != kNoBranch; });
  }

  // Gives the node its surrogates, and the branch for rows that none of them can place.
  void add_surrogates(NodeId id) {
    if (problem_.control.missing_rule == MissingRule::stop) return;
    Node& node = grown_.tree[id];
    NodeRecord& record = grown_.records[id];
    SurrogateSearch& search = grower_.surrogates_;
    record.surrogates = search.surrogates(grown_.samples_of(id), node.splits[0], worker_);
    record.has_surrogates = true;
    for (const ScoredSplit& surrogate : record.surrogates) node.splits.push_back(surrogate.split);
    set_default_branch(node, search.weight_sent(kLeft), search.weight_sent(kRight));
  }

  void set_default_branch(Node& node, double left, double right) const {
    if (problem_.control.missing_rule == MissingRule::surrogates_then_majority &&
        std::abs(left - right) > kTieShare * left) {
      node.default_branch = left > right ? kLeft : kRight;
    }
  }

  void count_stopped_risk(NodeId id, Samples stopped) {
    for (const Sample& sample : stopped) {
      const double weight = grown_.response->risk_weight(sample.row);
      if (weight == 0) continue;
      grown_.costs[id].stopped_risk +=
          weight * grown_.response->loss(sample.row, grown_.outputs_of(id));
    }
  }

  Grower& grower_;
  const Problem& problem_;
  GrownTree& grown_;
  Worker& worker_;
  double largest_gain_ = 0;
};

GrownTree Grower::grow(std::vector<Sample> samples, Histogram histogram, Span<Row> held_out,
                       double least_complexity, Worker& worker) {
  GrownTree grown;
  grown.samples = std::move(samples);
  grown.response = problem_.response.for_tree(grown.samples, problem_.weights);
  grown.least_complexity = least_complexity;
  Method method(*this, grown, worker);
  method.start_node(0, 0, grown.samples.size());
  // Held-out rows are followed only to learn whether they need surrogates.
  const auto may_not_place = [](const RankedColumn& x) { return x.has_missing || x.is_nominal; };
  if (std::none_of(problem_.ranks.begin(), problem_.ranks.end(), may_not_place)) held_out = {};
  coppice::grow(method, GrowingNode{0, 0, grown.costs[0].risk, held_out, std::move(histogram)});
  cap_complexities(grown.tree, grown.costs);
  return grown;
}

}  // namespace coppice::cart
