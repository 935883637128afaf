#include "methods/forest/grower.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>

#include "ensemble/pack.h"
#include "methods/forest/search.h"
#include "tree/grow.h"

namespace coppice::forest {

using namespace ensemble;

namespace {

// A column with more ranks than this gets no `example_rows`, which would double the room that it
// takes. Random cuts cannot do without them.
Rank most_example_rows(const Control& control) {
  return control.has_random_cuts ? UINT32_MAX : 1U << 20U;
}

// What the grower remembers about a node until its subtree is complete.
struct GrowingNode {
  // It leaves the rest unset, because clearing them would take a tenth of a small node's time.
  GrowingNode(Span<Row> its_rows, double its_weight, std::size_t its_depth, std::size_t most_leaves,
              const Encoding& its_encoding, Bounds its_bounds)
      : rows(its_rows),
        weight(its_weight),
        depth(its_depth),
        max_leaves(most_leaves),
        encoding(its_encoding),
        bounds(its_bounds) {}

  Span<Row> rows;
  double weight;
  std::size_t depth;
  std::size_t max_leaves;
  Encoding encoding;
  Bounds bounds;
  // Set once it is split. The right child's total and bounds take the place of those above.
  std::size_t n_left;
  double left_weight;
  Word left_total;
  Bounds left_bounds;
  std::size_t node;
  std::size_t first_leaf;
};

// Grows one tree after another on one thread, and reuses its working memory. Its split(), child()
// and finish() are the decisions that grow() asks for.
class Grower {
 public:
  Grower(const Problem& problem, double mean_weight)
      : problem_(problem),
        mean_weight_(mean_weight),
        is_unweighted_(problem.response.is_unweighted() && problem.response.row_order.empty()),
        rule_(make_rule(problem.response)),
        search_(problem, *rule_, weights_) {
    const std::size_t n_rows = problem.table.n_rows;
    weights_.drawn.resize(n_rows);
    if (NodeSearch::tests_levels(problem)) weights_.distinct.resize(n_rows);
    if (!problem.plan.counts.are_unit()) weights_.n_distinct.resize(n_rows);
  }

  // Returns a copy of `tree_`, because a copy keeps no unused capacity.
  GrownTree grow_tree(TreeSeed seed, Worker& worker) {
    worker_ = &worker;
    random_ = seed.random();
    bag_.draw(problem_.plan, random_);
    const Span<Row> rows = weigh_rows();
    tree_.nodes.clear();
    tree_.leaf_values.clear();
    tree_.leaf_weights.clear();
    tree_.level_lists.clear();
    tree_.mixtures.clear();
    search_.start_tree(rows);
    grow(*this, GrowingNode{rows, weight_of(rows), 0, problem_.control.max_leaves, {}, {}});
    if (!problem_.control.has_random_cuts) place_cuts();
    return tree_;
  }

  const Bag& bag() const { return bag_; }

  std::uint32_t split(GrowingNode& growing) {
    const Variable variable =
        may_split(growing) ? search_.choose(growing.rows, growing.encoding, random_, *worker_)
                           : NodeSearch::kNoVariable;
    if (variable == NodeSearch::kNoVariable) {
      const double weight = rule_->add_leaf(weighted(growing.rows), growing.bounds, tree_);
      const auto relative = static_cast<float>(weight / mean_weight_);
      tree_.leaf_weights.push_back(bit_cast<std::uint32_t>(std::max(relative, FLT_MIN)));
      return 0;
    }
    growing.node = tree_.nodes.size();
    growing.first_leaf = tree_.leaf_weights.size();
    PackedNode node{0, 0, variable << PackedNode::kFlagBits, 0};
    problem_.ranks[variable].is_nominal ? divide_by_levels(growing, node)
                                        : divide_by_cut(growing, node);
    tree_.nodes.push_back(node);
    search_.divide(growing.left_total, growing.encoding.total);
    divide_bounds(growing, problem_.control.monotone[variable]);
    return 2;
  }

  // The left child may have half of the leaves, and the right one what is left of them.
  GrowingNode child(const GrowingNode& parent, std::uint32_t branch) {
    if (branch == 0) {
      const std::size_t n_right = parent.rows.size() - parent.n_left;
      Encoding encoding = parent.encoding;
      encoding.total = parent.left_total;
      return {parent.rows.first(parent.n_left),
              parent.left_weight,
              parent.depth + 1,
              parent.max_leaves - std::min(parent.max_leaves / 2, n_right),
              encoding,
              parent.left_bounds};
    }
    const std::size_t n_left_leaves = tree_.leaf_weights.size() - parent.first_leaf;
    tree_.nodes[parent.node].n_left_leaves = n_left_leaves;
    return {parent.rows.from(parent.n_left),
            parent.weight - parent.left_weight,
            parent.depth + 1,
            parent.max_leaves - n_left_leaves,
            parent.encoding,
            parent.bounds};
  }

  void finish(const GrowingNode& growing) {
    PackedNode& node = tree_.nodes[growing.node];
    const std::size_t n_leaves = tree_.leaf_weights.size() - growing.first_leaf;
    node.test |= (node.n_left_leaves == 1) * PackedNode::kLeftIsLeaf |
                 (n_leaves == node.n_left_leaves + 1) * PackedNode::kRightIsLeaf;
  }

 private:
  WeightedRows weighted(Rows rows) const { return {rows, weights_.drawn.data()}; }

  double weight_of(Rows rows) const {
    double weight = 0;
    for (const Row row : rows) weight += weights_.drawn[row];
    return weight;
  }

  // Fills in the weights of the bag, and returns the rows that have any.
  Span<Row> weigh_rows() {
    const Response& response = problem_.response;
    const std::size_t n_rows = problem_.table.n_rows;
    const auto own_weight = [&](Row row) {
      if (response.outcome != Outcome::classes) return response.weights[row];
      const auto label = static_cast<std::uint32_t>(response.values[row]);
      return response.weights[row] * response.class_ratios[label];
    };
    for (Row row = 0; row < weights_.n_distinct.size(); ++row) {
      weights_.n_distinct[row] = bag_.n_distinct(row);
    }
    for (Row row = 0; row < weights_.distinct.size(); ++row) {
      weights_.distinct[row] = bag_.n_distinct(row) * own_weight(row);
    }
    Row* const rows = rows_.reserve(n_rows + 1);
    double* const drawn = weights_.drawn.data();
    std::size_t n_bagged = 0;
    if (const std::uint32_t* const draws = bag_.plain_draws(); draws != nullptr && is_unweighted_) {
      for (Row row = 0; row < n_rows; ++row) {
        drawn[row] = draws[row];
        rows[n_bagged] = row;
        n_bagged += draws[row] > 0;
      }
    } else {
      for (Row i = 0; i < n_rows; ++i) {
        const Row row = response.row_order.empty() ? i : response.row_order[i];
        drawn[row] = bag_[row] * own_weight(row);
        rows[n_bagged] = row;
        n_bagged += drawn[row] > 0;
      }
    }
    if (n_bagged == 0) throw Damaged();
    return {rows, n_bagged};
  }

  bool may_split(const GrowingNode& growing) const {
    const Control& control = problem_.control;
    if (growing.depth >= control.max_depth || growing.max_leaves < 2) return false;
    const auto n_distinct = static_cast<double>(Counts(weights_.n_distinct).total(growing.rows));
    if (n_distinct < 2 * control.min_rows) return false;
    if (n_distinct > control.most_unsplit) return true;
    double n_draws = 0;
    for (const Row row : growing.rows) n_draws += bag_[row];
    return n_draws > control.most_unsplit;
  }

  // Partitions the rows by their ranks. Where the node had no missing values to learn from, they
  // are sent to the heavier side.
  template <class GoesLeft>
  void divide(GrowingNode& growing, PackedNode& node, MissingSide missing_side,
              GoesLeft goes_left) {
    const Span<Row> rows = growing.rows;
    growing.n_left = search_.ranks_of(node.variable()).read([&](const auto* ranks) {
      return partition_samples(rows, spare_, [=](Row row) { return goes_left(ranks[row]); });
    });
    growing.left_weight = search_.low_weight();
    if (std::isnan(growing.left_weight)) {
      // Only the side with fewer rows is summed.
      growing.left_weight = 2 * growing.n_left <= rows.size()
                                ? weight_of(rows.first(growing.n_left))
                                : growing.weight - weight_of(rows.from(growing.n_left));
    }
    const bool missing_goes_right = missing_side == MissingSide::none
                                        ? growing.left_weight < (0.5 - kHeavier) * growing.weight
                                        : missing_side == MissingSide::high;
    node.test |= missing_goes_right * PackedNode::kMissingGoesRight;
  }

  void divide_by_cut(GrowingNode& growing, PackedNode& node) {
    const Division& division = search_.division();
    if (problem_.control.has_random_cuts) {
      const bool parts_only_missing = division.last_low == kMissingRank;
      node.set_operand(
          bit_cast<std::uint64_t>(parts_only_missing ? -HUGE_VAL : search_.drawn_cut()));
    } else {
      node.operand_low = division.last_low;
      node.operand_high = search_.first_high(node.variable());
      if (lacks_examples(node.variable())) replace_ranks_by_rows(growing.rows, node);
    }
    // Subtracting one wraps the missing rank round to the top.
    const Rank shift = division.missing_side == MissingSide::high ? 1 : 0;
    const Rank first_right = division.last_low + 1 - shift;
    divide(growing, node, division.missing_side,
           [=](Rank rank) { return rank - shift < first_right; });
  }

  bool lacks_examples(Variable variable) const {
    return problem_.ranks[variable].n_ranks > most_example_rows(problem_.control);
  }

  // The rows are counted from 1, so that 0 still stands for missing.
  void replace_ranks_by_rows(Rows rows, PackedNode& node) {
    if (node.operand_low == kMissingRank) return;
    search_.ranks_of(node.variable()).read([&](const auto* ranks) {
      for (std::uint32_t* const operand : {&node.operand_low, &node.operand_high}) {
        const auto has_rank = [=, rank = *operand](Row row) { return ranks[row] == rank; };
        *operand = *std::find_if(rows.begin(), rows.end(), has_rank) + 1;
      }
    });
  }

  // While the tree grows, a node holds the ranks or rows on either side of its cut. This turns them
  // into the cut. Their values are seldom in the cache, and one loop can wait for many at once.
  void place_cuts() {
    for (PackedNode& node : tree_.nodes) {
      const RankedColumn& column = problem_.ranks[node.variable()];
      if (column.is_nominal) continue;
      const Column& x = problem_.table.columns[node.variable()];
      const auto value = [&](std::uint32_t operand) {
        return lacks_examples(node.variable()) ? x[operand - 1] : value_of_rank(x, column, operand);
      };
      const bool parts_only_missing = node.operand_low == kMissingRank;
      node.set_operand(bit_cast<std::uint64_t>(
          parts_only_missing ? -HUGE_VAL
                             : cut_between(value(node.operand_low), value(node.operand_high))));
    }
  }

  // A level that the node has not seen goes where missing values do.
  void divide_by_levels(GrowingNode& growing, PackedNode& node) {
    const Division& division = search_.division();
    const Rank n_levels = problem_.ranks[node.variable()].n_ranks;
    const Span<const Rank> low = Span<const Rank>(division.levels).first(division.n_low_levels);
    const Span<const Rank> high = Span<const Rank>(division.levels).from(division.n_low_levels);
    const MissingSide missing_side = low[0] == kMissingRank    ? MissingSide::low
                                     : high[0] == kMissingRank ? MissingSide::high
                                                               : MissingSide::none;
    std::uint8_t* const is_low = is_low_.reserve(n_levels + std::size_t{1});
    for (std::size_t i = 0; i < division.levels.size(); ++i) {
      is_low[division.levels[i]] = i < low.size();
    }
    divide(growing, node, missing_side, [is_low](Rank level) { return is_low[level] != 0; });
    const bool missing_goes_right = node.has(PackedNode::kMissingGoesRight);
    pack_levels(missing_goes_right ? low : high, n_levels, node, tree_.level_lists);
  }

  // Across a cut on a constrained variable, no leaf on one side may pass any on the other. So both
  // sides are bounded by the value halfway between their own.
  void divide_bounds(GrowingNode& growing, int direction) const {
    Bounds& left = growing.left_bounds = growing.bounds;
    if (direction == 0 || search_.division().last_low == kMissingRank) return;
    const auto estimate = [&](Rows rows) {
      return std::clamp(rule_->estimate(weighted(rows)), left.least, left.most);
    };
    const double middle = (estimate(growing.rows.first(growing.n_left)) +
                           estimate(growing.rows.from(growing.n_left))) /
                          2;
    Bounds& right = growing.bounds;
    (direction > 0 ? left : right).most = middle;
    (direction > 0 ? right : left).least = middle;
  }

  // A side is the heavier only by more than rounding could account for.
  static constexpr double kHeavier = 1e-9;

  const Problem& problem_;
  double mean_weight_;
  bool is_unweighted_;  // and in the order of the table
  BagWeights weights_;
  std::unique_ptr<Rule> rule_;
  NodeSearch search_;
  Worker* worker_ = nullptr;
  Random random_{0, 0};
  Bag bag_;
  GrownTree tree_;
  Scratch<Row> rows_, spare_;
  Scratch<std::uint8_t> is_low_;
};

}  // namespace

std::vector<GrownTree> grow_trees(const Table& table, const Response& response,
                                  const SamplingPlan& plan, const Control& control,
                                  Span<const TreeSeed> seeds, OutOfBag& out_of_bag,
                                  const Execution& execution) {
  RankedTable ranks = index_table(table, most_example_rows(control), execution);
  // Two levels can be parted in only one way, which a cut finds faster.
  for (RankedColumn& column : ranks) column.is_nominal &= column.n_ranks > 2;
  double weight = 0;
  double n_rows = 0;
  for (std::size_t row = 0; row < table.n_rows; ++row) {
    weight += response.total_weight(row);
    n_rows += response.counts[row];
  }
  const Problem problem{table, ranks, response, plan, control};

  std::vector<GrownTree> trees(seeds.size());
  PerWorker<Grower> growers(execution);
  run_tasks(execution, seeds.size(), [&](std::size_t i, Worker& worker) {
    Grower& grower = growers.of(worker, problem, weight / n_rows);
    trees[i] = grower.grow_tree(seeds[i], worker);
    out_of_bag.record(i, grower.bag());
  });
  return trees;
}

}  // namespace coppice::forest
