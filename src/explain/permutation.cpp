#include "explain/permutation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>

#include "ensemble/predict.h"
#include "ensemble/walk.h"
#include "explain/batches.h"

namespace coppice::ensemble {
namespace {

// A bit for each row of a batch.
using RowBits = std::uint64_t;
constexpr std::size_t kBatchSize = 64;
// Each out-of-bag copy of a row needs a donor of its own. Past this many, one stands for several.
constexpr double kMostWalksOfRow = 16;

// Shuffling a variable changes a row's path only from the first node at which the new value goes
// the other way. So each row is walked once with its own values, and a permuted path is followed
// only from each such node.
class Permuter {
 public:
  Permuter(const Ensemble& ensemble, const RowBlock& table, const Observed& observed)
      : ensemble_(ensemble), table_(table), observed_(observed), n_variables_(table.n_columns()) {}

  void rises_of(std::size_t tree, const SamplingPlan& plan, TreeSeed seed, Span<double> rises,
                Worker& worker) {
    Random random = seed.random();
    bag_.draw(plan, random);
    rows_.clear();
    copies_.clear();
    std::vector<double> weights(1 + observed_.n_classes);
    for (Row row = 0; row < plan.n_rows; ++row) {
      // A row without weight is never drawn, and must not lend its values to the others.
      const double n_left_out = plan.counts[row] - bag_.n_distinct(row);
      if (n_left_out == 0 || observed_.weights[row] == 0) continue;
      const double n_walks = std::min(n_left_out, kMostWalksOfRow);
      for (int i = 0; i < n_walks; ++i) {
        rows_.push_back(row);
        copies_.push_back(n_left_out / n_walks);
      }
      const double weight = n_left_out * observed_.weights[row];
      weights[0] += weight;
      if (observed_.n_classes > 0) weights[1 + label_of(row)] += weight;
    }
    tree_ = tree;
    rises_ = rises;
    predictor_ = std::make_unique<TreePredictor>(ensemble_, tree, observed_.n_classes > 0);
    if (!rows_.empty() && !ensemble_.trees[tree].nodes.empty()) walk_rows(random, worker);
    for (std::size_t i = 0; i < rises.size(); ++i) rises[i] /= weights[i / n_variables_];
  }

 private:
  // The path of a row in which one variable has another row's value.
  struct PermutedPath {
    Variable variable;
    std::uint32_t slot;  // the row's, in the batch
    double value;
  };

  std::size_t label_of(Row row) const { return static_cast<std::size_t>(observed_.values[row]); }

  double loss(Row row, std::uint32_t leaf) {
    if (leaf >= ensemble_.trees[tree_].n_leaves()) throw Damaged();
    if (observed_.n_classes > 0) return predictor_->brier_score(leaf, label_of(row));
    const double error = predictor_->at(leaf) - observed_.values[row];
    return error * error;
  }

  // Takes rows at even steps along the out-of-bag copies, so that each lends its values in
  // proportion to their number, and shuffles them.
  void choose_donors(Random& random) {
    donors_ = rows_;
    const double stride =
        std::accumulate(copies_.begin(), copies_.end(), 0.0) / static_cast<double>(rows_.size());
    if (stride > 1) {
      std::size_t i = 0;
      double ahead = stride * random.uniform();
      for (Row& donor : donors_) {
        while (ahead >= copies_[i] && i + 1 < rows_.size()) ahead -= copies_[i++];
        donor = rows_[i];
        ahead += stride;
      }
    }
    random.shuffle(Span<Row>(donors_));
  }

  // A row takes each variable's new value from the same donor, so that its walk reads only two
  // rows. Variables are shuffled one at a time, so they lose nothing by sharing a permutation.
  void walk_rows(Random& random, Worker& worker) {
    const std::size_t n_rows = rows_.size();
    choose_donors(random);
    has_diverged_.assign(n_variables_, 0);
    for (std::size_t first = 0; first < n_rows; first += kBatchSize) {
      const std::size_t size = std::min(kBatchSize, n_rows - first);
      if (table_.needs_only_cuts()) {
        walk_batch<true>(first, size);
      } else {
        walk_batch<false>(first, size);
      }
      follow_paths();
      add_rises(first, size);
      worker.checkpoint(size + n_paths_);
    }
  }

  // Moves the rows down in step, to find their own leaves and where their permuted paths start.
  template <bool kOnlyCuts>
  void walk_batch(std::size_t first, std::size_t size) {
    std::array<Cursor, kBatchSize> active;
    const Row* const donors = &donors_[first];
    for (std::size_t i = 0; i < size; ++i) {
      active[i] = start_of(ensemble_, tree_, rows_[first + i], i);
      // Donors lie all over the table.
      __builtin_prefetch(table_.row(donors[i]));
      __builtin_prefetch(table_.row(donors[i]) + n_variables_ / 2);
      __builtin_prefetch(table_.row(donors[i]) + n_variables_);
    }
    std::size_t n_paths = 0;
    std::size_t n_unfinished = 0;
    for (std::size_t n_active = size; n_active > 0;) {
      make_room(n_paths + n_active);
      Cursor* kept = active.data();
      for (Cursor own : Span<Cursor>(active.data(), n_active)) {
        Cursor other = own;
        PermutedPath path{0, own.slot, 0};
        const bool goes_on = step<kOnlyCuts>(ensemble_, ensemble_.nodes, n_variables_, own,
                                             [&](const Cursor& at, Variable variable) {
                                               path.variable = variable;
                                               path.value = table_.row(donors[at.slot])[variable];
                                               return table_.row(at.row)[variable];
                                             });
        const bool other_goes_on =
            step<kOnlyCuts>(ensemble_, ensemble_.nodes, n_variables_, other,
                            [&](const Cursor&, Variable) { return path.value; });
        own_leaves_[own.slot] = own.first_leaf();
        *kept = own;
        kept += goes_on;

        RowBits& has_diverged = has_diverged_[path.variable];
        const RowBits differs = RowBits{other.first_leaf() != own.first_leaf()} << own.slot;
        const bool starts = (differs & ~has_diverged) != 0;
        has_diverged |= differs;
        other.slot = n_paths;
        paths_[n_paths] = path;
        leaves_[n_paths] = other.first_leaf();
        cursors_[n_unfinished] = other;
        n_paths += starts;
        n_unfinished += starts & other_goes_on;
      }
      n_active = kept - active.data();
    }
    n_paths_ = n_paths;
    n_unfinished_ = n_unfinished;
  }

  void make_room(std::size_t n_paths) {
    if (paths_.size() >= n_paths) return;
    paths_.resize(2 * n_paths);
    cursors_.resize(2 * n_paths);
    leaves_.resize(2 * n_paths);
  }

  void follow_paths() {
    const PermutedPath* const paths = paths_.data();
    const double* const values = table_.row(0);
    const std::size_t n_columns = n_variables_;
    descend(
        ensemble_, table_, {cursors_.data(), n_unfinished_}, leaves_.data(),
        [=](const Cursor& cursor, Variable variable) {
          const PermutedPath& path = paths[cursor.slot];
          const double* const choices[] = {values + cursor.row * n_columns + variable, &path.value};
          return *choices[variable == path.variable];
        });
  }

  void add_rises(std::size_t first, std::size_t size) {
    std::array<double, kBatchSize> own_losses, slot_weights;
    for (std::size_t i = 0; i < size; ++i) {
      own_losses[i] = loss(rows_[first + i], own_leaves_[i]);
      slot_weights[i] = copies_[first + i] * observed_.weights[rows_[first + i]];
    }
    for (std::size_t i = 0; i < n_paths_; ++i) {
      const PermutedPath& path = paths_[i];
      const Row row = rows_[first + path.slot];
      const double rise = slot_weights[path.slot] * (loss(row, leaves_[i]) - own_losses[path.slot]);
      rises_[path.variable] += rise;
      if (observed_.n_classes > 0) {
        rises_[(1 + label_of(row)) * n_variables_ + path.variable] += rise;
      }
      has_diverged_[path.variable] = 0;
    }
  }

  const Ensemble& ensemble_;
  const RowBlock& table_;
  const Observed& observed_;
  const std::size_t n_variables_;
  std::size_t tree_ = 0;
  Span<double> rises_;
  std::unique_ptr<TreePredictor> predictor_;
  Bag bag_;
  std::vector<Row> rows_, donors_;
  std::vector<double> copies_;  // how many out-of-bag copies each of `rows_` stands for
  // For each variable, the rows whose permuted path has started.
  std::vector<RowBits> has_diverged_;
  std::array<std::uint32_t, kBatchSize> own_leaves_{};
  std::size_t n_paths_ = 0, n_unfinished_ = 0;
  std::vector<std::uint32_t> leaves_;
  std::vector<Cursor> cursors_;
  std::vector<PermutedPath> paths_;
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

PermutationImportance permutation_importance(const Ensemble& ensemble, const Table& table,
                                             const Observed& observed, const SamplingPlan& plan,
                                             Span<const TreeSeed> seeds,
                                             const Execution& execution) {
  RowBlock rows;
  rows.load(table, 0, table.n_rows);
  const std::size_t n_cells = table.columns.size() * (1 + observed.n_classes);
  std::vector<Moments> moments(n_cells);
  PerWorker<Permuter> permuters(execution);
  for_each_tree(
      execution, seeds.size(), n_cells,
      [&](std::size_t tree, Span<double> rises, Worker& worker) {
        permuters.of(worker, ensemble, rows, observed)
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

}  // namespace coppice::ensemble
