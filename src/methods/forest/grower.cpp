#include "methods/forest/grower.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "ensemble/pack.h"
#include "tree/grow.h"

namespace coppice::forest {

using namespace ensemble;

namespace {

// Beyond this, ordering the levels is much faster and nearly as good.
constexpr std::size_t kMostLevelsToEnumerate = 5;

struct Problem {
  const Table& table;
  const RankedTable& ranks;
  const Response& response;
  const SamplingPlan& plan;
  const Control& control;
  double mean_weight;
};

bool has_tested_factor(const Problem& problem) {
  return std::any_of(problem.ranks.begin(), problem.ranks.end(), [&](const RankedColumn& column) {
    return column.is_nominal && column.n_ranks > problem.control.most_untested_levels;
  });
}

// The grower fills `repeats` anew for each bag. It is empty if no factor needs it.
SplitRules split_rules(const Problem& problem, const std::vector<double>& repeats) {
  SplitRules rules;
  if (!repeats.empty()) rules.repeats = repeats.data();
  rules.most_untested_levels = problem.control.most_untested_levels;
  // With two classes, Gini impurity is twice the squared error of the label, which scans faster.
  if (problem.response.n_classes > 2) {
    rules.criterion = CriterionKind::gini;
    rules.n_classes = problem.response.n_classes;
    rules.most_levels_to_enumerate = kMostLevelsToEnumerate;
  }
  rules.min_rows = static_cast<std::size_t>(std::min(problem.control.min_rows, 0x1p53));
  rules.places_missing = true;
  rules.way = problem.control.way;
  return rules;
}

// What the grower remembers about a node until its subtree is complete.
struct GrowingNode {
  Span<Sample> samples;
  std::size_t depth;
  std::size_t max_leaves;
  // Set once it is split:
  std::size_t n_left = 0;
  std::size_t node = 0;
  std::size_t first_leaf = 0;
};

// Grows one tree after another on one thread, and reuses its working memory. Its split(), child()
// and finish() are the decisions that grow() asks for.
class Grower {
 public:
  explicit Grower(const Problem& problem)
      : problem_(problem),
        n_distinct_(problem.plan.counts.are_unit() ? 0 : problem.table.n_rows),
        repeats_(has_tested_factor(problem) ? problem.table.n_rows : 0),
        splitter_(make_splitter(split_rules(problem, repeats_))),
        variables_(problem.ranks.size()),
        class_weights_(problem.response.n_classes) {}

  GrownTree grow_tree(TreeSeed seed, Worker& worker) {
    worker_ = &worker;
    random_ = seed.random();
    draw_bag();
    std::iota(variables_.begin(), variables_.end(), 0);
    const Span<Sample> samples = bagged_samples();
    // Pages that are never reached cost nothing, whereas growing would copy.
    tree_.nodes.reserve(samples.size());
    tree_.leaf_values.reserve(samples.size());
    tree_.leaf_weights.reserve(samples.size());
    constant_until_.assign(variables_.size(), samples.begin());
    grow(*this, GrowingNode{samples, 0, problem_.control.max_leaves});
    place_cuts();
    tree_.nodes.shrink_to_fit();
    tree_.leaf_values.shrink_to_fit();
    tree_.leaf_weights.shrink_to_fit();
    tree_.level_lists.shrink_to_fit();
    tree_.mixtures.shrink_to_fit();
    return std::exchange(tree_, {});
  }

  const Bag& bag() const { return bag_; }

  std::uint32_t split(GrowingNode& growing) {
    const Variable variable = may_split(growing) ? choose_division(growing.samples) : kNoVariable;
    if (variable == kNoVariable) {
      add_leaf(growing.samples);
      return 0;
    }
    growing.node = tree_.nodes.size();
    growing.first_leaf = tree_.leaf_values.size();
    PackedNode node{0, 0, variable << PackedNode::kFlagBits, 0};
    growing.n_left = problem_.ranks[variable].is_nominal ? divide_by_levels(growing.samples, node)
                                                         : divide_by_cut(growing.samples, node);
    tree_.nodes.push_back(node);
    return 2;
  }

  // The left child may have half of the leaves, and the right one what is left of them.
  GrowingNode child(const GrowingNode& parent, std::uint32_t branch) {
    if (branch == 0) {
      const std::size_t n_right = parent.samples.size() - parent.n_left;
      return {parent.samples.first(parent.n_left), parent.depth + 1,
              parent.max_leaves - std::min(parent.max_leaves / 2, n_right)};
    }
    const std::size_t n_left_leaves = tree_.leaf_values.size() - parent.first_leaf;
    tree_.nodes[parent.node].n_left_leaves = n_left_leaves;
    return {parent.samples.from(parent.n_left), parent.depth + 1,
            parent.max_leaves - n_left_leaves};
  }

  void finish(const GrowingNode& growing) {
    PackedNode& node = tree_.nodes[growing.node];
    const std::size_t n_leaves = tree_.leaf_values.size() - growing.first_leaf;
    node.test |= (node.n_left_leaves == 1) * PackedNode::kLeftIsLeaf |
                 (n_leaves == node.n_left_leaves + 1) * PackedNode::kRightIsLeaf;
  }

 private:
  static constexpr Variable kNoVariable = UINT32_MAX;

  void draw_bag() {
    bag_.draw(problem_.plan, random_);
    for (Row row = 0; row < n_distinct_.size(); ++row) n_distinct_[row] = bag_.n_distinct(row);
    for (Row row = 0; row < repeats_.size(); ++row) {
      repeats_[row] = bag_[row] / std::max(bag_.n_distinct(row), 1.0);
    }
  }

  Span<Sample> bagged_samples() {
    const Response& response = problem_.response;
    Sample* const samples = samples_.reserve(problem_.table.n_rows + 1);
    std::size_t n_samples = 0;
    for (Row row = 0; row < problem_.table.n_rows; ++row) {
      Sample sample{row, 0, bag_[row] * response.weights[row], response.values[row]};
      if (response.n_classes > 0) {
        sample.label = static_cast<std::uint32_t>(sample.value);
        sample.weight *= response.class_ratios[sample.label];
      }
      samples[n_samples] = sample;
      n_samples += sample.weight > 0;
    }
    return {samples, n_samples};
  }

  bool may_split(const GrowingNode& growing) const {
    const Control& control = problem_.control;
    if (growing.depth >= control.max_depth || growing.max_leaves < 2) return false;
    const auto n_distinct = static_cast<double>(Counts(n_distinct_).total(growing.samples));
    if (n_distinct < 2 * control.min_rows) return false;
    if (n_distinct > control.most_unsplit) return true;
    double n_draws = 0;
    for (const Sample& sample : growing.samples) n_draws += bag_[sample.row];
    return n_draws > control.most_unsplit;
  }

  Variable choose_division(Samples samples) {
    const auto differs = [&](const Sample& sample) { return sample.value != samples[0].value; };
    if (std::none_of(samples.begin(), samples.end(), differs)) return kNoVariable;
    // A split that gains nothing is taken too, since its children may gain.
    const NodeTotals totals = splitter_->open(samples, Counts(n_distinct_));
    node_weight_ = totals.weight;
    division_.gain_to_beat = -totals.tolerance;
    Variable chosen = kNoVariable;
    std::size_t n_to_draw = problem_.control.n_tried;
    for (std::size_t i = 0; i < n_to_draw; ++i) {
      const Variable variable = random_.draw(Span<Variable>(variables_), i);
      if (samples.begin() < constant_until_[variable]) continue;
      chosen = splitter_->improve(problem_.ranks[variable], division_) ? variable : chosen;
      constant_until_[variable] = division_.was_constant ? samples.end() : samples.begin();
      // A factor that fails its test gives up its turn, or it would cut many branches short.
      if (division_.failed_test && n_to_draw < variables_.size()) ++n_to_draw;
      if (division_.gain_to_beat > totals.most_gain) break;
      worker_->checkpoint(samples.size());
    }
    return chosen;
  }

  // Partitions the samples by their ranks, and returns how many go left. Where the node had no
  // missing values to learn from, they are sent to the heavier side.
  template <class GoesLeft>
  std::size_t divide(Span<Sample> samples, PackedNode& node, MissingSide missing_side,
                     GoesLeft goes_left) {
    const std::size_t n_left = problem_.ranks[node.variable()].read([&](const auto* ranks) {
      return partition_samples(samples, spare_,
                               [=](const Sample& sample) { return goes_left(ranks[sample.row]); });
    });
    const bool missing_goes_right = missing_side == MissingSide::none
                                        ? is_right_heavier(samples, n_left)
                                        : missing_side == MissingSide::high;
    node.test |= missing_goes_right * PackedNode::kMissingGoesRight;
    return n_left;
  }

  // Only the side with fewer samples is summed.
  bool is_right_heavier(Samples samples, std::size_t n_left) const {
    const bool sums_left = 2 * n_left <= samples.size();
    double weight = 0;
    for (const Sample& sample :
         samples.slice(sums_left ? 0 : n_left, std::min(n_left, samples.size() - n_left))) {
      weight += sample.weight;
    }
    return (sums_left ? weight : node_weight_ - weight) < (0.5 - kTieShare) * node_weight_;
  }

  std::size_t divide_by_cut(Span<Sample> samples, PackedNode& node) {
    const Neighbours rows =
        find_neighbours(problem_.ranks[node.variable()], samples, division_.last_low);
    node.operand_low = rows.below;
    node.operand_high = rows.above;

    // Subtracting one wraps the missing rank round to the top.
    const Rank shift = division_.missing_side == MissingSide::high ? 1 : 0;
    const Rank last_left = division_.last_low - shift;
    return divide(samples, node, division_.missing_side,
                  [=](Rank rank) { return rank - shift <= last_left; });
  }

  // Until now a cut was the rows on either side of it. Their values are seldom in the cache, and
  // one loop can wait for many of them at once.
  void place_cuts() {
    for (PackedNode& node : tree_.nodes) {
      if (problem_.ranks[node.variable()].is_nominal) continue;
      const Column& x = problem_.table.columns[node.variable()];
      const bool parts_only_missing = node.operand_low == Neighbours::kNoRow;
      node.set_operand(bit_cast<std::uint64_t>(
          parts_only_missing ? -HUGE_VAL : cut_between(x[node.operand_low], x[node.operand_high])));
    }
  }

  // A level that the node has not seen goes where missing values do.
  std::size_t divide_by_levels(Span<Sample> samples, PackedNode& node) {
    const Rank n_levels = problem_.ranks[node.variable()].n_ranks;
    const Span<const Rank> low = Span<const Rank>(division_.levels).first(division_.n_low_levels);
    const Span<const Rank> high = Span<const Rank>(division_.levels).from(division_.n_low_levels);
    const MissingSide missing_side = low[0] == kMissingRank    ? MissingSide::low
                                     : high[0] == kMissingRank ? MissingSide::high
                                                               : MissingSide::none;
    std::uint8_t* const is_low = is_low_.reserve(n_levels + std::size_t{1});
    for (std::size_t i = 0; i < division_.levels.size(); ++i) {
      is_low[division_.levels[i]] = i < low.size();
    }
    const std::size_t n_left =
        divide(samples, node, missing_side, [is_low](Rank level) { return is_low[level] != 0; });

    const bool missing_goes_right = node.has(PackedNode::kMissingGoesRight);
    const Span<const Rank> exceptions = missing_goes_right ? low : high;
    ensemble::pack_levels(exceptions, n_levels, node, tree_.level_lists);
    return n_left;
  }

  void add_leaf(Samples samples) {
    const Sample& first = samples[0];
    double weight = 0;
    double deviation = 0;
    bool is_pure = true;
    for (const Sample& sample : samples) {
      weight += sample.weight;
      deviation += sample.weight * (sample.value - first.value);
      is_pure &= sample.label == first.label;
    }
    double value = first.value + deviation / weight;
    if (problem_.response.n_classes > 0) {
      weight /= problem_.response.class_ratios[first.label];
      if (!is_pure) value = add_mixture(samples, weight);
    }
    tree_.leaf_values.push_back(value);
    const auto relative = static_cast<float>(weight / problem_.mean_weight);
    tree_.leaf_weights.push_back(bit_cast<std::uint32_t>(std::max(relative, FLT_MIN)));
  }

  // Shares leave out the priors, which are applied once, to the whole forest's vote.
  double add_mixture(Samples samples, double& weight) {
    std::vector<double>& mixtures = tree_.mixtures;
    const std::size_t start = mixtures.size();
    mixtures.push_back(0);
    weight = 0;
    for (const Sample& sample : samples) {
      const double own = sample.weight / problem_.response.class_ratios[sample.label];
      class_weights_[sample.label] += own;
      weight += own;
    }
    for (const Sample& sample : samples) {
      if (class_weights_[sample.label] == 0) continue;
      mixtures.insert(mixtures.end(), {sample.value, class_weights_[sample.label] / weight});
      class_weights_[sample.label] = 0;
      ++mixtures[start];
    }
    return -1 - static_cast<double>(start);
  }

  const Problem& problem_;
  // For each row, how many of its copies are in the bag, and how often each was drawn on average.
  std::vector<double> n_distinct_, repeats_;
  std::unique_ptr<Splitter> splitter_;
  Worker* worker_ = nullptr;
  Random random_{0, 0};
  Bag bag_;
  GrownTree tree_;
  Division division_;
  double node_weight_ = 0;
  std::vector<Variable> variables_;
  // Nodes are visited from left to right, so one that starts before this lies within a node in
  // which the variable had only one value.
  std::vector<const Sample*> constant_until_;
  std::vector<double> class_weights_;  // all zero between leaves
  Scratch<Sample> samples_, spare_;
  Scratch<std::uint8_t> is_low_;
};

}  // namespace

std::vector<GrownTree> grow_trees(const Table& table, const Response& response,
                                  const SamplingPlan& plan, const Control& control,
                                  Span<const TreeSeed> seeds, OutOfBag& out_of_bag,
                                  const Execution& execution) {
  RankedTable ranks = rank_table(table, execution);
  // Two levels can be parted in only one way, which a cut finds faster.
  for (RankedColumn& column : ranks) column.is_nominal &= column.n_ranks > 2;
  double weight = 0;
  double n_rows = 0;
  for (std::size_t row = 0; row < table.n_rows; ++row) {
    weight += response.total_weight(row);
    n_rows += response.counts[row];
  }
  const Problem problem{table, ranks, response, plan, control, weight / n_rows};

  std::vector<GrownTree> trees(seeds.size());
  PerWorker<Grower> growers(execution);
  run_tasks(execution, seeds.size(), [&](std::size_t i, Worker& worker) {
    Grower& grower = growers.of(worker, problem);
    trees[i] = grower.grow_tree(seeds[i], worker);
    out_of_bag.record(i, grower.bag());
  });
  return trees;
}

}  // namespace coppice::forest
