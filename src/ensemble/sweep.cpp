#include "ensemble/sweep.h"

#include <algorithm>
#include <array>

#include "ensemble/node.h"
#include "support/vectors.h"

namespace coppice::ensemble {
namespace {

constexpr std::size_t kRows = 64;
struct alignas(64) Values : std::array<double, kRows> {};
struct alignas(64) Leaves : std::array<std::uint64_t, kRows> {};

// Each row holds the first leaf of the subtree that it has reached. The nodes come in preorder, so
// the rows that hold a node's first leaf when its turn comes are those that are at the node. The
// ones that go right then skip the leaves on its left.
struct Test {
  const PackedNode* node;
  std::uint32_t first_leaf;
  std::uint32_t column;  // among those that any tree uses
};

// A variable that some test reads. For tests of a mask of levels, each level is loaded as its bit.
struct UsedColumn {
  Variable variable;
  bool holds_bits;
};

struct SweepPlan {
  std::vector<Test> tests;  // of all the trees, end to end
  std::vector<UsedColumn> columns;
};

SweepPlan plan_sweep(const Ensemble& ensemble, std::size_t n_columns) {
  SweepPlan plan;
  plan.tests.reserve(ensemble.nodes.size());
  std::vector<std::uint32_t> column_of(2 * n_columns, UINT32_MAX);
  for (const PackedTree& tree : ensemble.trees) {
    // The first leaves of the subtrees that are still to come.
    std::vector<std::uint32_t> pending{0};
    for (const PackedNode& node : tree.nodes) {
      if (pending.empty() || node.variable() >= n_columns) throw Damaged();
      const std::uint32_t first_leaf = pending.back();
      pending.pop_back();
      if (node.n_left_leaves >= tree.n_leaves() - first_leaf) throw Damaged();
      if (!node.has(PackedNode::kRightIsLeaf)) pending.push_back(first_leaf + node.n_left_leaves);
      if (!node.has(PackedNode::kLeftIsLeaf)) pending.push_back(first_leaf);
      const bool has_mask = node.has(PackedNode::kLevelMask) && !node.has(PackedNode::kLevelList);
      std::uint32_t& column = column_of[2 * node.variable() + has_mask];
      if (column == UINT32_MAX) {
        column = plan.columns.size();
        plan.columns.push_back({node.variable(), has_mask});
      }
      plan.tests.push_back({&node, first_leaf, column});
    }
  }
  return plan;
}

template <class IsRight>
void send_right(const Test& test, const double* __restrict values, std::uint64_t* __restrict leaves,
                IsRight is_right) {
  const std::uint64_t here = test.first_leaf;
  const std::uint64_t right = here + test.node->n_left_leaves;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kRows; ++i) {
    leaves[i] = ((leaves[i] == here) & is_right(values[i])) ? right : leaves[i];
  }
}

void run_test(const Ensemble& ensemble, const Test& test, const Values& values, Leaves& leaves) {
  const PackedNode& node = *test.node;
  const auto send = [&](auto is_right) {
    send_right(test, values.data(), leaves.data(), is_right);
  };
  if (node.has(PackedNode::kLevelList)) {
    for (std::size_t i = 0; i < kRows; ++i) {
      if (leaves[i] != test.first_leaf) continue;
      leaves[i] += node.n_left_leaves * goes_right<false>(ensemble, node, values[i]);
    }
  } else if (node.has(PackedNode::kLevelMask)) {
    send(
        [mask = node.operand()](double bit) { return (bit_cast<std::uint64_t>(bit) & mask) != 0; });
  } else if (node.has(PackedNode::kMissingGoesRight)) {
    send([cut = node.cut()](double value) { return !(value < cut); });
  } else {
    send([cut = node.cut()](double value) { return value >= cut; });
  }
}

class Sweeper {
 public:
  Sweeper(const Ensemble& ensemble, const Table& table, const SweepPlan& plan)
      : ensemble_(ensemble),
        table_(table),
        plan_(plan),
        columns_(plan.columns.size()),
        sums_(ensemble.width) {}

  // For at most kRows rows.
  void predict(std::size_t first, std::size_t end, double* scores) {
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const Column x = table_.columns[plan_.columns[j].variable];
      const auto store = [&](std::size_t row, double value) { columns_[j][row - first] = value; };
      if (x.sparse() != nullptr) {
        columns_[j].fill(0);
        x.sparse()->for_each_listed(first, end, store);
      } else {
        for (std::size_t row = first; row < end; ++row) store(row, x[row]);
      }
      if (!plan_.columns[j].holds_bits) continue;
      for (double& level : columns_[j]) {
        const std::uint64_t code = bit_cast<std::uint64_t>(choose(level > 0, level, 0) + kRounder);
        level = bit_cast<double>(std::uint64_t{1} << (code & 63U));
      }
    }
    std::fill(sums_.begin(), sums_.end(), Values{});
    vectorised([&] { add_trees(); });
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      std::copy_n(sums_[k].begin(), end - first, scores + k * table_.n_rows + first);
    }
    for (std::size_t row = first; row < end; ++row) {
      ensemble_.link.apply(ensemble_.base, ensemble_.scale, scores + row, table_.n_rows);
    }
  }

 private:
  void add_trees() {
    const Test* test = plan_.tests.data();
    for (const PackedTree& tree : ensemble_.trees) {
      Leaves leaves;
      for (std::size_t i = 0; i < kRows; ++i) leaves[i] = 0;
      for (const Test* const end = test + tree.nodes.size(); test != end; ++test) {
        run_test(ensemble_, *test, columns_[test->column], leaves);
      }
      double* const sums = sums_[tree.only_output].data();
      const double* const values = tree.leaf_values.data();
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kRows; ++i) sums[i] += values[leaves[i]];
    }
  }

  const Ensemble& ensemble_;
  const Table& table_;
  const SweepPlan& plan_;
  std::vector<Values> columns_, sums_;
};

}  // namespace

bool suits_sweep(const Ensemble& ensemble, const Table& table) {
  constexpr std::array<std::size_t, 3> kMostNodesByWidth{0, 48, 128};
  const std::size_t most_nodes = kMostNodesByWidth[static_cast<std::size_t>(vector_width())];
  return ensemble.trees[0].only_output != kAllOutputs && !ensemble.is_sparse &&
         !ensemble.link.normalises() && table.n_rows >= kRows / 2 &&
         ensemble.nodes.size() < most_nodes * ensemble.trees.size();
}

void predict_by_sweep(const Ensemble& ensemble, const Table& table, double* scores,
                      const Execution& execution) {
  const SweepPlan plan = plan_sweep(ensemble, table.columns.size());
  const Execution sized =
      execution.sized_for(static_cast<double>(table.n_rows * ensemble.trees.size()));
  PerWorker<Sweeper> sweepers(sized);
  run_blocks(sized, table.n_rows, 4 * kRows,
             [&](std::size_t first, std::size_t end, Worker& worker) {
               Sweeper& sweeper = sweepers.of(worker, ensemble, table, plan);
               for (; first < end; first += kRows)
                 sweeper.predict(first, std::min(end, first + kRows), scores);
             });
}

}  // namespace coppice::ensemble
