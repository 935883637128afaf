#include "methods/forest/out_of_bag.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "ensemble/leaf_sums.h"
#include "ensemble/walk.h"

namespace coppice::forest {

using namespace ensemble;

namespace {

// What one more tree adds to the out-of-bag rows' loss and weight. These are whole numbers, so that
// their sums do not depend on how the rows are divided among threads.
struct ErrorChange {
  std::int64_t loss = 0, weight = 0;
};

// Follows the error of a block of rows as each tree votes.
class RunningError {
 public:
  // The units of weight in all the rows, and the most that their losses can add up to.
  static constexpr double kUnits = 0x1p61;

  struct Scales {
    double weight;        // of a row, to units
    double largest_loss;  // of any row
  };

  static Scales scales_for(const Response& response) {
    double total = 0;
    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    for (std::size_t row = 0; row < response.values.size(); ++row) {
      if (response.total_weight(row) == 0) continue;
      total += response.total_weight(row);
      least = std::min(least, response.values[row]);
      greatest = std::max(greatest, response.values[row]);
    }
    const double largest = response.n_classes() > 0 ? 1 : (greatest - least) * (greatest - least);
    return {total > 0 ? kUnits / total : 0, std::max(largest, 1e-300)};
  }

  RunningError(const Response& response, Scales scales, std::size_t first, std::size_t end)
      : is_number_(response.n_classes() == 0), inverse_largest_(1 / scales.largest_loss) {
    for (std::size_t row = first; row < end; ++row) {
      const double units = std::min(kUnits, response.total_weight(row) * scales.weight);
      rows_.push_back({response.values[row], std::max(units, 0.0)});
    }
  }

  // `n_votes` must already count this tree.
  void add(const LeafAssignments& assigned, const int* n_votes, LeafSums& votes,
           ErrorChange& total) {
    RowState* const rows = rows_.data();
    ErrorChange change;
    for (const std::size_t row : assigned.rows) {
      if (n_votes[row] == 1) change.weight += static_cast<std::int64_t>(rows[row].weight);
    }
    const auto set_loss = [&](RowState& own, double share) {
      const auto loss = static_cast<std::int64_t>(own.weight * share);
      change.loss += loss - own.loss;
      own.loss = loss;
    };
    if (is_number_) {
      votes.add(assigned, [&, scale = inverse_largest_](std::size_t row, std::size_t /*output*/,
                                                        const double* sums) {
        const double residual = sums[0] / n_votes[row] - rows[row].value;
        set_loss(rows[row], std::min(1.0, residual * residual * scale));
      });
    } else {
      votes.add(assigned, [&](std::size_t row, std::size_t output, const double* sums) {
        RowState& own = rows[row];
        const bool leads = (sums[output] > sums[own.leader]) |
                           ((sums[output] == sums[own.leader]) & (output < own.leader));
        own.leader = leads ? output : own.leader;
        set_loss(own, own.leader != static_cast<std::uint32_t>(own.value));
      });
    }
    total = {total.loss + change.loss, total.weight + change.weight};
  }

 private:
  struct RowState {
    double value, weight;
    std::int64_t loss = 0;
    std::size_t leader = 0;  // the class with the most votes
  };

  bool is_number_;
  double inverse_largest_;
  std::vector<RowState> rows_;
};

}  // namespace

std::vector<double> predict_out_of_bag(const Ensemble& forest, const Table& table,
                                       const Response& response, const OutOfBag& out_of_bag,
                                       const OutOfBagResults& results, const Execution& execution) {
  const bool has_curve =
      response.outcome == Outcome::numbers || response.outcome == Outcome::classes;
  const auto scales = has_curve ? RunningError::scales_for(response) : RunningError::Scales{0, 1};
  std::vector<ErrorChange> changes(has_curve ? forest.trees.size() : 0);
  std::mutex changes_mutex;

  const auto task = [&](std::size_t first, std::size_t end, Walker& walker, Worker& worker) {
    LeafSums votes(forest, end - first);
    int* const n_votes = results.n_votes + first;
    std::fill_n(n_votes, end - first, 0);
    RunningError error(response, scales, first, has_curve ? end : first);
    std::vector<ErrorChange> own_changes(changes.size());
    std::size_t stage = 0;
    const auto write_stage = [&](LeafSums& sums) {
      sums.write(results.scores + stage++ * table.n_rows * forest.width + first, table.n_rows,
                 [&](std::size_t row) { return Fraction(1, n_votes[row]); });
    };

    walker.walk(first, end, worker, [&](const LeafAssignments& assigned) {
      if (assigned.tree == static_cast<std::size_t>(results.stages[stage])) {
        LeafSums so_far = votes;
        write_stage(so_far);
      }
      for (const std::size_t row : assigned.rows) ++n_votes[row];
      if (has_curve) return error.add(assigned, n_votes, votes, own_changes[assigned.tree]);
      votes.add(assigned, [](std::size_t, std::size_t, const double*) {});
    });
    write_stage(votes);
    const std::lock_guard<std::mutex> lock(changes_mutex);
    for (std::size_t tree = 0; tree < changes.size(); ++tree) {
      changes[tree].loss += own_changes[tree].loss;
      changes[tree].weight += own_changes[tree].weight;
    }
  };
  walk_blocks(forest, table, &out_of_bag, forest.width + 4, execution, task);

  std::vector<double> curve;
  ErrorChange total;
  for (const ErrorChange& change : changes) {
    total = {total.loss + change.loss, total.weight + change.weight};
    curve.push_back(scales.largest_loss * static_cast<double>(total.loss) /
                    static_cast<double>(total.weight));
  }
  return curve;
}

}  // namespace coppice::forest
