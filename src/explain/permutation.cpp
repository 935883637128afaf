#include "explain/permutation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "explain/waves.h"
#include "forest/predict.h"
#include "forest/walk.h"

namespace coppice::forest {
namespace {

constexpr std::size_t kBatchSize = 512;

// Shuffling a variable changes a row's path only from the first node that tests it. So each row is
// walked once, and a detour is started from each such node.
class Permuter {
 public:
  Permuter(const Forest& forest, const RowBlock& table, const Response& response)
      : forest_(forest), table_(table), response_(response), n_variables_(table.n_columns()) {}

  void rises_of(std::size_t tree, const SamplingPlan& plan, TreeSeed seed, Span<double> rises,
                Worker& worker) {
    Random random = seed.random();
    bag_.draw(plan, random);
    rows_.clear();
    std::vector<double> weights(1 + forest_.n_classes);
    for (Row row = 0; row < plan.n_rows; ++row) {
      if (bag_[row] > 0) continue;
      rows_.push_back(row);
      weights[0] += response_.weights[row];
      if (forest_.n_classes > 0) weights[1 + label_of(row)] += response_.weights[row];
    }
    tree_ = tree;
    rises_ = rises;
    if (!rows_.empty() && !forest_.trees[tree].nodes.empty()) walk_rows(random, worker);
    for (std::size_t i = 0; i < rises.size(); ++i) rises[i] /= weights[i / n_variables_];
  }

 private:
  struct Detour {
    Variable variable;
    Row row;
    double value;
    double loss_before;
  };

  std::size_t label_of(Row row) const { return static_cast<std::size_t>(response_.values[row]); }

  double loss(Row row, std::uint32_t leaf) const {
    const PackedTree& tree = forest_.trees[tree_];
    if (leaf >= tree.leaf_values.size()) throw Damaged();
    const double error = leaf_prediction(forest_, tree, leaf) - response_.values[row];
    return forest_.n_classes == 0 ? error * error : static_cast<double>(error != 0);
  }

  // Each variable's permutation is its own rotation of one shuffled order, which costs nothing for
  // the variables that a row's path does not test.
  void walk_rows(Random& random, Worker& worker) {
    const std::size_t n_rows = rows_.size();
    donors_ = rows_;
    random.shuffle(Span<Row>(donors_));
    rotations_.resize(n_variables_);
    for (std::uint32_t& rotation : rotations_) rotation = random.below(n_rows);
    last_tested_by_.assign(n_variables_, UINT32_MAX);
    cursors_.resize(kBatchSize + n_variables_ + 1);
    detours_.resize(cursors_.size());
    leaves_.resize(cursors_.size());

    std::size_t n_detours = 0;
    for (std::size_t i = 0; i < n_rows; ++i) {
      const std::size_t first = n_detours;
      const std::uint32_t leaf = table_.is_plain() ? walk_row<true>(rows_[i], n_detours)
                                                   : walk_row<false>(rows_[i], n_detours);
      const double loss_before = loss(rows_[i], leaf);
      for (std::size_t slot = first; slot < n_detours; ++slot) {
        const Variable variable = forest_.nodes[cursors_[slot].node].variable();
        const std::size_t place = i + rotations_[variable];
        const Row donor = donors_[place < n_rows ? place : place - n_rows];
        cursors_[slot].slot = slot;
        detours_[slot] = {variable, rows_[i], table_.row(donor)[variable], loss_before};
      }
      if (n_detours >= kBatchSize || i + 1 == n_rows) {
        follow_detours(n_detours);
        worker.checkpoint(n_detours);
        n_detours = 0;
      }
    }
  }

  // Adds a cursor for each detour, and returns the row's own leaf.
  template <bool kIsPlain>
  std::uint32_t walk_row(Row row, std::size_t& n_detours) {
    const double* const values = table_.row(row);
    Cursor cursor = start_of(forest_, tree_, row, 0);
    std::size_t n = n_detours;
    while (step<kIsPlain>(forest_, n_variables_, cursor, [&](const Cursor& at, Variable variable) {
      cursors_[n] = at;
      n += std::exchange(last_tested_by_[variable], row) != row;
      return values[variable];
    })) {
    }
    n_detours = n;
    return cursor.first_leaf;
  }

  void follow_detours(std::size_t n_detours) {
    const Detour* const detours = detours_.data();
    const double* const values = table_.row(0);
    const std::size_t n_columns = n_variables_;
    descend(forest_, table_, {cursors_.data(), n_detours}, leaves_.data(),
            [=](const Cursor& cursor, Variable variable) {
              const Detour& detour = detours[cursor.slot];
              const double* const choices[] = {values + cursor.row * n_columns + variable,
                                               &detour.value};
              return *choices[variable == detour.variable];
            });
    for (std::size_t slot = 0; slot < n_detours; ++slot) {
      const Detour& detour = detours[slot];
      const double rise =
          response_.weights[detour.row] * (loss(detour.row, leaves_[slot]) - detour.loss_before);
      rises_[detour.variable] += rise;
      if (forest_.n_classes > 0) {
        rises_[(1 + label_of(detour.row)) * n_variables_ + detour.variable] += rise;
      }
    }
  }

  const Forest& forest_;
  const RowBlock& table_;
  const Response& response_;
  const std::size_t n_variables_;
  std::size_t tree_ = 0;
  Span<double> rises_;
  Bag bag_;
  std::vector<Row> rows_, donors_, last_tested_by_;
  std::vector<std::uint32_t> rotations_, leaves_;
  std::vector<Cursor> cursors_;
  std::vector<Detour> detours_;
};

// Welford's running mean and spread, which skips NaN.
class Moments {
 public:
  void add(double value) {
    if (std::isnan(value)) return;
    const double deviation = value - mean_;
    mean_ += deviation / ++count_;
    squares_ += deviation * (value - mean_);
  }
  double mean() const { return count_ > 0 ? mean_ : NAN; }
  double standard_error() const {
    return count_ > 1 ? std::sqrt(squares_ / (count_ - 1) / count_) : NAN;
  }

 private:
  double count_ = 0, mean_ = 0, squares_ = 0;
};

}  // namespace

PermutationImportance permutation_importance(const Forest& forest, const Table& table,
                                             const Response& response, const SamplingPlan& plan,
                                             Span<const TreeSeed> seeds,
                                             const Execution& execution) {
  RowBlock rows;
  rows.load(table, 0, table.n_rows);
  const std::size_t n_cells = table.columns.size() * (1 + forest.n_classes);
  std::vector<Moments> moments(n_cells);
  PerWorker<Permuter> permuters(execution);
  for_each_tree(
      execution, seeds.size(), n_cells,
      [&](std::size_t tree, Span<double> rises, Worker& worker) {
        permuters.of(worker, forest, rows, response)
            .rises_of(tree, plan, seeds[tree], rises, worker);
      },
      [&](std::size_t cell, double rise) { moments[cell].add(rise); });

  PermutationImportance result;
  for (const Moments& cell : moments) {
    result.means.push_back(cell.mean());
    result.standard_errors.push_back(cell.standard_error());
  }
  return result;
}

}  // namespace coppice::forest
