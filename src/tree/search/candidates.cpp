#include "tree/search/candidates.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tree/binary_split.h"

namespace coppice {
namespace {

constexpr Branch kUnseen = -2;

// C4.5 wants on each side of a cut a tenth of the mean size of a class, up to this many cases.
constexpr double kC45SideShare = 0.1;
constexpr double kC45MostSideCases = 25;

SplitRules scan_rules(const SearchProblem& problem, const SearchRules& rules) {
  SplitRules result;
  result.criterion = rules.criterion;
  result.n_classes = problem.n_classes;
  result.way = rules.way;
  return result;
}

}  // namespace

CandidateSearch::CandidateSearch(const SearchProblem& problem, const SearchRules& rules)
    : problem_(problem),
      rules_(rules),
      splitter_(make_splitter(scan_rules(problem, rules))),
      table_(problem.n_classes, problem.cases),
      pair_(table_),
      cut_counter_(problem.cases) {}

NodeTotals CandidateSearch::open(Samples samples) {
  samples_ = samples;
  const Cases cases = problem_.cases;
  double least = HUGE_VAL;
  double most = 0;
  for (const Sample& sample : samples) {
    least = std::min(least, cases.of(sample));
    most = std::max(most, cases.of(sample));
  }
  least_cases_ = least;
  most_cases_ = most;
  if (rules_.has_c45_cuts) weight_per_effective_case_ = cases.weight_per_effective_case(samples);
  return splitter_->open(samples);
}

CandidateSplit CandidateSearch::find(Variable variable, double least_gain) {
  CandidateSplit candidate;
  candidate.variable = variable;
  const RankedColumn& column = problem_.ranks[variable];
  if (column.is_nominal) {
    find_levels(column, candidate);
  } else {
    find_cut(column, least_gain, candidate);
  }
  return candidate;
}

void CandidateSearch::score(BranchTable& table, CandidateSplit& candidate) const {
  const double missing =
      rules_.missing == MissingScoring::branch ? table.n_cases(table.cell(kNoBranch)) : 0;
  const bool missing_counts = missing > 0 && reaches(missing, rules_.min_weight);
  candidate.is_possible = table.count_branches(rules_.min_weight) + missing_counts >= 2;
  if (candidate.is_possible) candidate.scores = table.score(rules_.criterion, rules_.missing);
}

// Only the levels in the node get a cell, so that a small node costs little however many there are.
void CandidateSearch::find_levels(const RankedColumn& column, CandidateSplit& candidate) {
  if (branch_of_level_.size() <= column.n_ranks) {
    branch_of_level_.resize(column.n_ranks + std::size_t{1}, kUnseen);
    branch_of_level_[kMissingRank] = kNoBranch;
  }
  table_.reset(0, samples_[0].value);
  levels_.clear();
  column.read([&](const auto* ranks) {
    for (const Sample& sample : samples_) {
      Branch& branch = branch_of_level_[ranks[sample.row]];
      if (branch == kUnseen) {
        branch = static_cast<Branch>(table_.add_branch());
        levels_.push_back(ranks[sample.row]);
      }
      table_.add(branch, sample);
    }
  });
  for (const Rank level : levels_) branch_of_level_[level] = kUnseen;
  if (rules_.is_binary) {
    find_one_against_rest(candidate);
  } else {
    score(table_, candidate);
  }
}

void CandidateSearch::find_one_against_rest(CandidateSplit& candidate) {
  pair_.reset(2, table_.origin());
  for (std::size_t i = 0; i < levels_.size(); ++i) pair_.add_cell(1, table_.cell(i));
  const std::vector<double> total(pair_.cell(1), pair_.cell(1) + pair_.cell_size());
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    std::copy_n(table_.cell(kNoBranch), pair_.cell_size(), pair_.cell(kNoBranch));
    std::copy_n(table_.cell(i), pair_.cell_size(), pair_.cell(0));
    std::copy(total.begin(), total.end(), pair_.cell(1));
    pair_.add_cell(1, table_.cell(i), -1);
    CandidateSplit lone = candidate;
    lone.rank = levels_[i];
    score(pair_, lone);
    // Among ties the first level wins, whatever the order of the rows.
    const double lead = lone.scores.gain - candidate.scores.gain;
    const double tolerance = kTieShare * std::max(lone.scores.before, lone.scores.gain);
    const bool wins = lead > tolerance || (lead >= -tolerance && lone.rank < candidate.rank);
    if (lone.is_possible && (!candidate.is_possible || wins)) candidate = lone;
  }
}

// The cases that each side of a cut needs, given the number that have the variable.
double CandidateSearch::least_side_cases(double n_cases) const {
  if (!rules_.has_c45_cuts) return rules_.min_weight;
  const double share = kC45SideShare * n_cases / static_cast<double>(problem_.n_classes);
  return std::max(rules_.min_weight, std::min(share, kC45MostSideCases));
}

AllowedCuts CandidateSearch::count_cuts(const RankedColumn& column) {
  return cut_counter_.count(column, samples_,
                            [&](double n_cases) { return least_side_cases(n_cases); });
}

// Counting the cuts may mean sorting the rows. That is avoided where every sample is one case,
// since the number of rows then tells how many each side needs.
AllowedCuts CandidateSearch::allowed_cuts(Variable variable) {
  const RankedColumn& column = problem_.ranks[variable];
  const std::size_t n_rows = samples_.size();
  if (!rules_.has_c45_cuts && reaches(least_cases_, rules_.min_weight)) return {1, 1, 1, false};
  if (least_cases_ != 1 || most_cases_ != 1) return count_cuts(column);

  const auto n_cases = static_cast<double>(n_rows);
  const std::size_t side = rows_to_reach(std::min(least_side_cases(n_cases), n_cases));
  if (!rules_.has_c45_cuts) return {1, side, side, false};
  if (!column.has_missing && problem_.table.columns[variable].scale() == Scale::numeric) {
    if (n_rows < 2 * side) return {};
    // Each repeat of a value, anywhere in the column, takes away one cut at most.
    const std::size_t n_places = n_rows - 2 * side + 1;
    const std::size_t n_repeats = problem_.table.n_rows - column.n_ranks;
    if (2 * n_repeats < n_places) return {n_places - n_repeats, side, side, n_repeats == 0};
  }
  return count_cuts(column);
}

// Leaves the best cut in `division_`, if it beats `least_gain`, and says whether it does.
bool CandidateSearch::scan_cuts(double least_gain, CandidateSplit& candidate) {
  const RankedColumn& column = problem_.ranks[candidate.variable];
  const AllowedCuts cuts = allowed_cuts(candidate.variable);
  if (cuts.count == 0) return false;
  // The charge is the information needed to name the cut, so it suits entropy alone. It is set
  // against the gain of the effective sample, since that is all the evidence that there is.
  const auto charge = [&](std::size_t n_cuts) {
    return std::log(static_cast<double>(n_cuts)) * weight_per_effective_case_;
  };
  const bool is_charged = rules_.has_c45_cuts && rules_.criterion == CriterionKind::entropy;
  if (is_charged) candidate.penalty = charge(cuts.count);
  division_.min_low_rows = cuts.min_low_rows;
  division_.min_high_rows = cuts.min_high_rows;
  division_.gain_to_beat = least_gain + candidate.penalty;
  if (!splitter_->improve(column, division_)) return false;
  if (!is_charged || cuts.is_count_exact) return true;
  candidate.penalty = charge(count_cuts(column).count);
  return division_.gain > least_gain + candidate.penalty;
}

void CandidateSearch::find_cut(const RankedColumn& column, double least_gain,
                               CandidateSplit& candidate) {
  // The scan sees only the rows that have the variable, so its gain may not be the one that counts.
  const bool gain_may_differ = column.has_missing && rules_.missing != MissingScoring::discount;
  const bool has_cut = scan_cuts(gain_may_differ ? kAnyGain : least_gain, candidate);
  if (!has_cut && !(column.has_missing && rules_.missing == MissingScoring::branch)) return;

  candidate.rank = has_cut ? division_.last_low : kMissingRank;
  table_.reset(2, samples_[0].value);
  column.read([&, last_low = candidate.rank](const auto* ranks) {
    for (const Sample& sample : samples_) {
      const Rank rank = ranks[sample.row];
      table_.add(kNoBranch + (rank != kMissingRank) + (rank > last_low), sample);
    }
  });
  score(table_, candidate);
}

Split CandidateSearch::make_cut(const CandidateSplit& candidate) {
  const Variable variable = candidate.variable;
  if (candidate.rank == kMissingRank) return presence_split(variable);
  const Column& x = problem_.table.columns[variable];
  const Neighbours rows = find_neighbours(problem_.ranks[variable], samples_, candidate.rank);
  const double above = x[rows.above];
  if (!rules_.has_c45_cuts) return midpoint_split(variable, x[rows.below], above);

  // C4.5 cuts at the greatest value in the whole column that is not above the midpoint.
  const double cut = cut_between(x[rows.below], above);
  const std::vector<double>& values = problem_.kept_values_by_rank(variable);
  // A value that misses the midpoint only by rounding counts as on it.
  const double reach = std::isfinite(above - cut) ? cut + kTieShare * (above - cut) : cut;
  const auto next = std::partition_point(values.begin() + candidate.rank + 1, values.end(),
                                         [&](double at) { return at <= reach && at < above; });
  return {variable, {cut_above(next[-1])}, {0, 1}, *next - next[-1], true};
}

Node CandidateSearch::make_node(const CandidateSplit& candidate) {
  const Column& x = problem_.table.columns[candidate.variable];
  Split split{candidate.variable, {}, std::vector<Branch>(x.n_levels())};
  if (x.scale() == Scale::numeric) {
    split = make_cut(candidate);
  } else if (x.scale() == Scale::ordered) {
    if (candidate.rank != kMissingRank) {
      std::fill(split.branches.begin() + candidate.rank, split.branches.end(), 1);
    }
  } else if (candidate.rank == kMissingRank) {
    std::iota(split.branches.begin(), split.branches.end(), 0);
  } else {
    std::fill(split.branches.begin(), split.branches.end(), 1);
    split.branches[candidate.rank - 1] = 0;
  }

  Node node;
  node.n_children = *std::max_element(split.branches.begin(), split.branches.end()) + 1;
  const auto lacks = [&](const Sample& sample) { return std::isnan(x[sample.row]); };
  if (rules_.missing == MissingScoring::branch &&
      std::any_of(samples_.begin(), samples_.end(), lacks)) {
    node.default_branch = static_cast<Branch>(node.n_children++);
  }
  node.splits.push_back(std::move(split));
  return node;
}

}  // namespace coppice
