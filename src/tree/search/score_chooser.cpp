#include "tree/search/score_chooser.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace coppice {
namespace {

// C4.5 lets a gain fall short of the mean by a thousandth of a bit for each row.
constexpr double kMeanGainSlack = 1e-3 * 0.693147180559945309;

// A factor with this many levels for each row is close to a row number. C4.5 leaves its gain out of
// the mean, unless every variable is such a one.
constexpr double kManyLevelsShare = 0.3;

std::vector<bool> variables_in_mean(const SearchProblem& problem) {
  double n_cases = 0;
  for (Row row = 0; row < problem.table.n_rows; ++row) n_cases += problem.cases.counts[row];
  const double many = kManyLevelsShare * n_cases;
  std::vector<bool> counts;
  counts.reserve(problem.ranks.size());
  for (const RankedColumn& x : problem.ranks) {
    counts.push_back(!x.is_nominal || !reaches(x.n_ranks, many));
  }
  if (std::find(counts.begin(), counts.end(), true) == counts.end()) counts.flip();
  return counts;
}

}  // namespace

ScoreChooser::ScoreChooser(const SearchProblem& problem, ChoiceRules rules, Execution execution)
    : problem_(problem),
      rules_(std::move(rules)),
      execution_(std::move(execution)),
      counts_in_mean_(rules_.merit == Merit::ratio_above_mean ? variables_in_mean(problem)
                                                              : std::vector<bool>()),
      variables_(problem.ranks.size()),
      random_(rules_.seed, 0) {
  execution_.threads = std::clamp<std::size_t>(variables_.size(), 1, execution_.threads);
  for (std::size_t i = 0; i < execution_.threads; ++i)
    searches_.emplace_back(problem, rules_.search);
  std::iota(variables_.begin(), variables_.end(), 0);
}

std::unique_ptr<Chooser> ScoreChooser::clone_for_thread() const {
  if (rules_.n_drawn > 0 || rules_.relevance) return nullptr;
  return std::make_unique<ScoreChooser>(problem_, rules_, Execution());
}

void ScoreChooser::find_all(Samples samples, bool scores_all, Worker& worker) {
  const std::size_t n_variables = problem_.ranks.size();
  const std::size_t work = samples.size() * n_variables;
  const Execution execution = execution_.sized_for(static_cast<double>(work));
  totals_ = searches_[0].open(samples);
  candidates_.resize(n_variables);
  // When gain alone decides, the best so far spares the scan most of its work.
  const bool only_best_matters = !scores_all && rules_.merit == Merit::gain;
  const auto search_share = [&](std::size_t share, Worker& own) {
    if (share > 0) searches_[share].open(samples);
    double least_gain = scores_all ? CandidateSearch::kAnyGain : 0;
    for (Variable variable = share; variable < n_variables; variable += execution.threads) {
      const CandidateSplit& found = candidates_[variable] =
          searches_[share].find(variable, least_gain);
      if (only_best_matters && found.is_possible) {
        least_gain = std::max(least_gain, found.net_gain() - 2 * totals_.tolerance);
      }
      own.checkpoint(samples.size());
    }
  };
  if (execution.threads == 1) {
    search_share(0, worker);
  } else {
    run_tasks(execution, execution.threads, search_share);
    worker.checkpoint(work);
  }
}

void ScoreChooser::find_drawn(Samples samples, Worker& worker) {
  totals_ = searches_[0].open(samples);
  candidates_.clear();
  bool any_gains = false;
  for (std::size_t i = 0; i < variables_.size() && (i < rules_.n_drawn || !any_gains); ++i) {
    candidates_.push_back(searches_[0].find(random_.draw(Span<Variable>(variables_), i), 0));
    any_gains = any_gains || gains(candidates_.back());
    worker.checkpoint(samples.size());
  }
}

std::optional<Node> ScoreChooser::first_possible(Samples samples, Worker& worker) {
  for (Variable variable = 0; variable < variables_.size(); ++variable) {
    const CandidateSplit candidate = searches_[0].find(variable, CandidateSearch::kAnyGain);
    if (candidate.is_possible) return searches_[0].make_node(candidate);
    worker.checkpoint(samples.size());
  }
  return std::nullopt;
}

bool ScoreChooser::gains(const CandidateSplit& candidate) const {
  return candidate.is_possible && candidate.net_gain() > totals_.tolerance;
}

double ScoreChooser::least_eligible_gain() const {
  if (rules_.merit != Merit::ratio_above_mean) return 0;
  double sum = 0;
  double count = 0;
  for (const CandidateSplit& candidate : candidates_) {
    const bool is_cut = !problem_.ranks[candidate.variable].is_nominal;
    const bool is_valid = is_cut ? gains(candidate) : candidate.is_possible;
    if (is_valid && counts_in_mean_[candidate.variable]) {
      sum += candidate.net_gain();
      ++count;
    }
  }
  return count > 0 ? sum / count - kMeanGainSlack * totals_.weight : HUGE_VAL;
}

// In the units of gain, so that one tolerance serves for all but relevance.
double ScoreChooser::merit_of(const CandidateSplit& candidate, Samples samples) {
  if (rules_.relevance) {
    BranchTable table(problem_.n_classes);
    table.fill(searches_[0].make_node(candidate), problem_.table, samples);
    // The user's measure may be a test, so the table must not claim more evidence than there is.
    const double unit = problem_.cases.weight_per_effective_case(samples);
    std::for_each(table.cell(0), table.cell(table.n_branches()), [=](double& x) { x /= unit; });
    return rules_.relevance(candidate.variable, table);
  }
  if (rules_.merit == Merit::gain) return candidate.net_gain();
  const double split_info = candidate.scores.split_info;
  return split_info > 0 ? candidate.net_gain() / split_info * totals_.weight : 0;
}

std::optional<Node> ScoreChooser::choose(Samples samples, Worker& worker,
                                         std::vector<Rating>& ratings) {
  const bool is_custom = static_cast<bool>(rules_.relevance);
  if (rules_.n_drawn > 0) {
    find_drawn(samples, worker);
  } else {
    find_all(samples, is_custom, worker);
  }
  const double least_gain = least_eligible_gain();
  const CandidateSplit* best = nullptr;
  double merit_to_beat = is_custom ? -HUGE_VAL : 0;
  for (const CandidateSplit& candidate : candidates_) {
    const bool is_eligible =
        is_custom ? candidate.is_possible : gains(candidate) && candidate.net_gain() >= least_gain;
    const double merit = is_eligible ? merit_of(candidate, samples) : NAN;
    if (is_custom || rules_.n_drawn > 0) ratings.push_back({candidate.variable, merit});
    if (merit > merit_to_beat) {
      best = &candidate;
      merit_to_beat = merit + (is_custom ? 0 : totals_.tolerance);
    }
  }
  if (best != nullptr) return searches_[0].make_node(*best);
  return rules_.splits_without_gain ? first_possible(samples, worker) : std::nullopt;
}

std::vector<CandidateNode> ScoreChooser::list_candidates(Samples samples, Worker& worker) {
  find_all(samples, true, worker);
  const double least_gain = least_eligible_gain();
  const bool takes_any =
      rules_.splits_without_gain &&
      std::none_of(candidates_.begin(), candidates_.end(),
                   [&](const CandidateSplit& candidate) { return gains(candidate); });
  std::vector<CandidateNode> candidates;
  for (const CandidateSplit& candidate : candidates_) {
    if (!candidate.is_possible) continue;
    candidates.push_back({searches_[0].make_node(candidate), merit_of(candidate, samples),
                          takes_any || (gains(candidate) && candidate.net_gain() >= least_gain),
                          candidate.penalty});
  }
  return candidates;
}

}  // namespace coppice
