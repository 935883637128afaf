#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

#include "methods/cart/problem.h"
#include "support/tasks.h"

namespace coppice::cart {

struct ScoredSplit {
  Split split;
  // The gain over the variable's cost or, for a surrogate, the share of agreement.
  double score = 0;
  // For a surrogate: the share of the majority rule's errors that it avoids.
  double adjusted = 0;
  // The rows that have the variable or, for a surrogate, that it routes.
  std::size_t count = 0;
  // For a primary split by a cut, the last rank below it.
  Rank last_low = kMissingRank;
};

// The order in which to search the variables. Those with the highest bounds come first, so that
// the splits found early rule out many of the rest.
class SearchOrder {
 public:
  explicit SearchOrder(std::size_t n_variables) : order_(n_variables) {}

  // If `most` is empty, the order is the table's.
  const std::vector<Variable>& by(const std::vector<double>& most) {
    std::iota(order_.begin(), order_.end(), 0);
    if (most.empty()) return order_;
    std::sort(order_.begin(), order_.end(), [&](Variable a, Variable b) {
      return most[a] != most[b] ? most[a] > most[b] : a < b;
    });
    return order_;
  }

 private:
  std::vector<Variable> order_;
};

// Finds a node's primary split and its competitors. The lower mean goes left.
class PrimarySearch {
 public:
  explicit PrimarySearch(const Problem& problem);

  // The primary split, or nothing. A variable must gain more than `least_gain`, before its cost is
  // taken into account. A user's functions are slow to call, so their competitors follow at once.
  // `most` has a bound on the score of each variable, or is empty.
  std::vector<ScoredSplit> best(Samples samples, const std::vector<double>& most, double least_gain,
                                Worker& worker);

  // The best split of each of the next best variables.
  std::vector<ScoredSplit> competitors(Samples samples, Variable primary, double least_gain,
                                       Worker& worker);

 private:
  struct Candidate {
    Variable variable;
    double score;
    Division division;
  };

  std::vector<ScoredSplit> best_splits(Samples samples, std::size_t n_wanted,
                                       const std::vector<double>& most, double least_gain,
                                       Worker& worker);
  ScoredSplit describe(const Candidate& candidate, Samples samples) const;

  const Problem& problem_;
  std::unique_ptr<Splitter> splitter_;
  SearchOrder order_;
  std::vector<Candidate> best_;
  Division division_;
  Scratch<Sample> weighted_;
};

// Finds the splits on other variables that best mimic a primary split.
class SurrogateSearch {
 public:
  explicit SurrogateSearch(const Problem& problem);

  // Best first. Each does better than sending every row to the heavier side.
  std::vector<ScoredSplit> surrogates(Samples samples, const Split& primary, Worker& worker);

  // The weight that the primary split of the last search sends down a branch.
  double weight_sent(Branch branch) const { return sides_.weight[branch]; }

 private:
  struct Sides {
    double weight[2] = {0, 0};
    double total() const { return weight[kLeft] + weight[kRight]; }
    double majority() const { return std::max(weight[kLeft], weight[kRight]); }
  };
  // A surrogate that is still to be turned into a split, if it stays among the best.
  struct Candidate {
    Variable variable;
    Rank last_low;
    double agreement;
    Sides judged;
    double score;
  };
  struct CutSides {
    Sides low, high;
  };

  std::optional<Candidate> candidate_by_cut(Variable variable, double agreement_to_beat);
  Candidate candidate_by_levels(Variable variable);
  CutSides tally_cut(const Candidate& candidate) const;
  Span<const Sides> tally_levels(Variable variable);
  Split level_split(Variable variable);
  static Sides sum(Span<const Sides> parts);

  const Problem& problem_;
  std::unique_ptr<Splitter> splitter_;
  // The node's rows that the primary split places, with its sides as their labels.
  Samples labelled_;
  Sides sides_;
  double tolerance_ = 0;
  Scratch<Sample> labelled_store_;
  std::vector<Sides> level_sides_;
  SearchOrder order_;
};

// Calls action(branch_of), where branch_of(row) is what the split gives for that row. It is for
// loops over many rows: what kind of column and split these are is settled once, and whether a
// value is missing is worked out in bits, since it cannot be predicted.
template <class Action>
auto with_branches(const Split& split, const Table& table, Action action) {
  const Column& x = table.columns[split.variable];
  const Branch* const branches = split.branches.data();
  if (split.cuts.empty()) {
    return action([branches, codes = x.integers()](Row row) {
      return branches[std::max(codes[row], 1) - 1] | kNoBranch * (codes[row] < 1);
    });
  }
  const double cut = split.cuts[0];
  if (x.integers() != nullptr) {
    return action([branches, cut, values = x.integers()](Row row) {
      return branches[values[row] >= cut] | kNoBranch * (values[row] == Column::kMissingInteger);
    });
  }
  return action([branches, cut, x](Row row) {
    const double value = x[row];
    return branches[value >= cut] | kNoBranch * std::isnan(value);
  });
}

// By how much a variable's score must exceed a rival's. The earlier of the two wins a tie.
inline double lead_needed(Variable variable, Variable rival, double tolerance) {
  return variable < rival ? -tolerance : tolerance;
}

// Puts `entry` among the best `n_wanted`, which are kept in descending order of score.
template <class Entry>
void rank_among(std::vector<Entry>& best, Entry entry, std::size_t n_wanted, double tolerance) {
  const auto beats = [&](const Entry& other) {
    return entry.score > other.score + lead_needed(entry.variable, other.variable, tolerance);
  };
  auto place = best.end();
  while (place != best.begin() && beats(*(place - 1))) --place;
  best.insert(place, std::move(entry));
  if (best.size() > n_wanted) best.pop_back();
}

// The split at the cut that follows `last_low`, among these samples.
Split cut_split(const Problem& problem, Variable variable, Samples samples, Rank last_low,
                bool low_goes_left);

}  // namespace coppice::cart
