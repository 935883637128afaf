#include "explain/permutation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ensemble/walk.h"
#include "explain/waves.h"
#include "methods/forest/predict.h"

namespace coppice::forest {
namespace {

// A bit for each row of a batch.
using RowBits = std::uint64_t;
constexpr std::size_t kBatchSize = 64;

// Shuffling a variable changes a row's path only from the first node at which the new value goes
// the other way. So each row is walked once, and a detour is started from each such node.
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
      // A row without weight is never drawn, and must not lend its values to the others.
      if (bag_[row] > 0 || response_.weights[row] == 0) continue;
      rows_.push_back(row);
      weights[0] += response_.weights[row];
      if (forest_.n_classes > 0) weights[1 + label_of(row)] += response_.weights[row];
    }
    tree_ = tree;
    rises_ = rises;
    predictions_.resize(forest_.trees[tree].leaf_values.size());
    for (std::uint32_t leaf = 0; leaf < predictions_.size(); ++leaf) {
      predictions_[leaf] = leaf_prediction(forest_, forest_.trees[tree], leaf);
    }
    if (!rows_.empty() && !forest_.trees[tree].nodes.empty()) walk_rows(random, worker);
    for (std::size_t i = 0; i < rises.size(); ++i) rises[i] /= weights[i / n_variables_];
  }

 private:
  struct Detour {
    Variable variable;
    std::uint32_t slot;  // the row's, in the batch
    double value;
  };

  std::size_t label_of(Row row) const { return static_cast<std::size_t>(response_.values[row]); }

  double loss(Row row, std::uint32_t leaf) const {
    if (leaf >= predictions_.size()) throw Damaged();
    const double error = predictions_[leaf] - response_.values[row];
    return forest_.n_classes == 0 ? error * error : static_cast<double>(error != 0);
  }

  // A row takes each variable's new value from the same donor, so that its walk reads only two
  // rows. Variables are shuffled one at a time, so they lose nothing by sharing a permutation.
  void walk_rows(Random& random, Worker& worker) {
    const std::size_t n_rows = rows_.size();
    donors_ = rows_;
    random.shuffle(Span<Row>(donors_));
    has_left_.assign(n_variables_, 0);
    for (std::size_t first = 0; first < n_rows; first += kBatchSize) {
      const std::size_t size = std::min(kBatchSize, n_rows - first);
      if (table_.is_plain()) {
        walk_batch<true>(first, size);
      } else {
        walk_batch<false>(first, size);
      }
      follow_detours();
      add_rises(first, size);
      worker.checkpoint(size + n_detours_);
    }
  }

  // Finds the rows' own leaves, and where their detours start. Rows move in step, as in descend().
  template <bool kIsPlain>
  void walk_batch(std::size_t first, std::size_t size) {
    std::array<Cursor, kBatchSize> active;
    const Row* const donors = &donors_[first];
    for (std::size_t i = 0; i < size; ++i) {
      active[i] = start_of(forest_, tree_, rows_[first + i], i);
      // Donors lie all over the table.
      __builtin_prefetch(table_.row(donors[i]));
      __builtin_prefetch(table_.row(donors[i]) + n_variables_ / 2);
      __builtin_prefetch(table_.row(donors[i]) + n_variables_);
    }
    std::size_t n_detours = 0;
    std::size_t n_unfinished = 0;
    for (std::size_t n_active = size; n_active > 0;) {
      make_room(n_detours + n_active);
      Cursor* kept = active.data();
      for (Cursor own : Span<Cursor>(active.data(), n_active)) {
        Cursor other = own;
        Detour detour{0, own.slot, 0};
        const bool goes_on = step<kIsPlain>(forest_, forest_.nodes, n_variables_, own,
                                            [&](const Cursor& at, Variable variable) {
                                              detour.variable = variable;
                                              detour.value = table_.row(donors[at.slot])[variable];
                                              return table_.row(at.row)[variable];
                                            });
        const bool other_goes_on =
            step<kIsPlain>(forest_, forest_.nodes, n_variables_, other,
                           [&](const Cursor&, Variable) { return detour.value; });
        own_leaves_[own.slot] = own.first_leaf();
        *kept = own;
        kept += goes_on;

        RowBits& has_left = has_left_[detour.variable];
        const RowBits differs = RowBits{other.first_leaf() != own.first_leaf()} << own.slot;
        const bool starts = (differs & ~has_left) != 0;
        has_left |= differs;
        other.slot = n_detours;
        detours_[n_detours] = detour;
        leaves_[n_detours] = other.first_leaf();
        cursors_[n_unfinished] = other;
        n_detours += starts;
        n_unfinished += starts & other_goes_on;
      }
      n_active = kept - active.data();
    }
    n_detours_ = n_detours;
    n_unfinished_ = n_unfinished;
  }

  void make_room(std::size_t n_detours) {
    if (detours_.size() >= n_detours) return;
    detours_.resize(2 * n_detours);
    cursors_.resize(2 * n_detours);
    leaves_.resize(2 * n_detours);
  }

  void follow_detours() {
    const Detour* const detours = detours_.data();
    const double* const values = table_.row(0);
    const std::size_t n_columns = n_variables_;
    descend(forest_, table_, {cursors_.data(), n_unfinished_}, leaves_.data(),
            [=](const Cursor& cursor, Variable variable) {
              const Detour& detour = detours[cursor.slot];
              const double* const choices[] = {values + cursor.row * n_columns + variable,
                                               &detour.value};
              return *choices[variable == detour.variable];
            });
  }

  void add_rises(std::size_t first, std::size_t size) {
    std::array<double, kBatchSize> own_losses;
    for (std::size_t i = 0; i < size; ++i) own_losses[i] = loss(rows_[first + i], own_leaves_[i]);
    for (std::size_t i = 0; i < n_detours_; ++i) {
      const Detour& detour = detours_[i];
      const Row row = rows_[first + detour.slot];
      const double rise =
          response_.weights[row] * (loss(row, leaves_[i]) - own_losses[detour.slot]);
      rises_[detour.variable] += rise;
      if (forest_.n_classes > 0) {
        rises_[(1 + label_of(row)) * n_variables_ + detour.variable] += rise;
      }
      has_left_[detour.variable] = 0;
    }
  }

  const Forest& forest_;
  const RowBlock& table_;
  const Response& response_;
  const std::size_t n_variables_;
  std::size_t tree_ = 0;
  Span<double> rises_;
  std::vector<double> predictions_;  // of the tree's leaves
  Bag bag_;
  std::vector<Row> rows_, donors_;
  std::vector<RowBits> has_left_;  // for each variable, the rows whose detour has started
  std::array<std::uint32_t, kBatchSize> own_leaves_{};
  std::size_t n_detours_ = 0, n_unfinished_ = 0;
  std::vector<std::uint32_t> leaves_;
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
