#include "methods/forest/search.h"

#include <algorithm>
#include <cfloat>
#include <numeric>

namespace coppice::forest {
namespace {

SplitRules split_rules(const Problem& problem, const Rule& rule) {
  SplitRules rules;
  rules.min_rows = static_cast<std::size_t>(std::min(problem.control.min_rows, 0x1p53));
  rules.places_missing = true;
  rules.way = problem.control.way;
  rule.choose_criterion(rules);
  return rules;
}

bool suits_words(const Problem& problem) {
  const Response& response = problem.response;
  return (response.outcome == Outcome::numbers || response.outcome == Outcome::classes) &&
         response.is_unweighted() && problem.control.min_rows <= 1 &&
         problem.control.way == ScanWay::fastest;
}

bool needs_test(const RankedColumn& column, const Control& control) {
  return column.is_nominal & (column.n_ranks > control.most_untested_levels);
}

}  // namespace

NodeSearch::NodeSearch(const Problem& problem, Rule& rule, const BagWeights& weights)
    : problem_(problem),
      rule_(rule),
      weights_(weights),
      rules_(split_rules(problem, rule)),
      node_(problem.table.n_rows),
      splitter_(make_splitter(rules_)),
      level_test_(rules_.n_classes),
      random_cuts_(problem.control.has_random_cuts ? problem.table.n_rows : 0),
      variables_(problem.ranks.size()),
      candidates_(problem.control.n_tried + 1) {
  const Response& response = problem.response;
  if (suits_words(problem)) {
    words_.emplace(problem.ranks, response.values, response.n_classes(), node_);
  }
}

bool NodeSearch::tests_levels(const Problem& problem) {
  return std::any_of(problem.ranks.begin(), problem.ranks.end(), [&](const RankedColumn& column) {
    return needs_test(column, problem.control);
  });
}

void NodeSearch::start_tree(Rows rows) {
  std::iota(variables_.begin(), variables_.end(), 0);
  constant_until_.assign(variables_.size(), rows.begin());
}

Variable NodeSearch::choose(Rows rows, Encoding& encoding, Random& random, Worker& worker) {
  using State = FixedPointRows::State;
  node_.open(rows);
  const State state = words_ ? words_->open(weights_.drawn.data(), encoding) : State::too_large;
  uses_words_ = state == State::ready;
  if (state == State::is_pure || (!uses_words_ && !rule_.varies(rows))) return kNoVariable;
  has_samples_ = has_test_samples_ = false;
  most_gain_ = HUGE_VAL;
  // A split that gains nothing is taken too, since its children may gain.
  best_.gain_to_beat = -DBL_MAX;

  worker.checkpoint(rows.size() * problem_.control.n_tried);
  Span<Candidate> candidates = draw_candidates(random);
  const bool has_random_cuts = problem_.control.has_random_cuts;
  if (uses_words_ && !has_random_cuts) candidates = words_->without_losers(candidates);
  const Candidate* const chosen =
      has_random_cuts ? search_random_cuts(candidates, random, worker) : search(candidates, worker);
  for (const Candidate& candidate : candidates) {
    constant_until_[candidate.variable] = rows.begin() + candidate.was_constant * rows.size();
  }
  return chosen == nullptr ? kNoVariable : chosen->variable;
}

// What is drawn does not depend on the search, so every way of searching gives the same tree.
Span<Candidate> NodeSearch::draw_candidates(Random& random) {
  const Control& control = problem_.control;
  const Row* const first_row = node_.rows().begin();
  std::size_t n_candidates = 0;
  std::size_t n_to_draw = control.n_tried;
  for (std::size_t i = 0; i < n_to_draw; ++i) {
    const Variable variable = random.draw(Span<Variable>(variables_), i);
    const RankedColumn& column = problem_.ranks[variable];
    // A factor is credited only with the part of its gain that is more than chance. If that is
    // none, it gives up its turn, or it would cut many branches short.
    const double credit = needs_test(column, control) ? real_share(column) : 1;
    if (credit == 0) {
      n_to_draw += n_to_draw < variables_.size();
      continue;
    }
    candidates_[n_candidates] = {&column, variable, control.monotone[variable] != 0, false, credit};
    n_candidates += first_row >= constant_until_[variable];
  }
  return {candidates_.data(), n_candidates};
}

double NodeSearch::real_share(const RankedColumn& column) {
  if (!has_test_samples_) {
    const Rows rows = node_.rows();
    Sample* const samples = test_samples_.reserve(rows.size());
    rule_.relabel({rows, weights_.distinct.data()}, samples);
    level_test_.open({samples, rows.size()}, Counts(weights_.n_distinct));
    has_test_samples_ = true;
  }
  return level_test_.real_share(column);
}

Rank NodeSearch::first_high(Variable variable) {
  if (has_won_by_words_) return words_->low_side().first_high;
  // The ranks on the low side wrap round to the top.
  const Rank least = best_.last_low + 1;
  Rank least_gap = UINT32_MAX;
  ranks_of(variable).read([&](const auto* ranks) {
    for (const Row row : node_.rows()) least_gap = std::min<Rank>(least_gap, ranks[row] - least);
  });
  return least + least_gap;
}

Candidate* NodeSearch::search(Span<Candidate> candidates, Worker& worker) {
  Candidate* chosen = nullptr;
  for (Candidate* next = candidates.begin(); next != candidates.end(); ++next) {
    if (uses_words_) {
      const Candidate* const leader = chosen;
      next = words_->search(next, candidates.end(), best_, chosen);
      has_won_by_words_ |= chosen != leader;
      if (next == candidates.end()) break;
    }
    // Nothing can beat a perfect split.
    if (best_.gain_to_beat <= most_gain_ && improve_with_splitter(*next)) chosen = next;
    worker.checkpoint(node_.rows().size());
  }
  return chosen;
}

bool NodeSearch::improve_with_splitter(Candidate& candidate) {
  if (!has_samples_) {
    const Rows rows = node_.rows();
    Sample* const samples = samples_.reserve(rows.size());
    rule_.relabel({rows, weights_.drawn.data()}, samples);
    most_gain_ = splitter_->open({samples, rows.size()}, Counts(weights_.n_distinct)).most_gain;
    has_samples_ = true;
  }
  best_.direction = problem_.control.monotone[candidate.variable];
  const double gain_to_beat = best_.gain_to_beat;
  best_.gain_to_beat = std::max(gain_to_beat / candidate.credit, -DBL_MAX);
  const bool wins = splitter_->improve(node_.by_row(*candidate.column), best_);
  candidate.was_constant = best_.was_constant;
  best_.gain_to_beat = wins ? candidate.credit * best_.gain_to_beat : gain_to_beat;
  if (!wins) return false;
  // A WordScan rounds more coarsely, and its rounding error must not let a later column win a tie.
  if (uses_words_) best_.gain_to_beat += WordGains::kTieShareOfGain * std::abs(best_.gain_to_beat);
  has_won_by_words_ = false;
  return true;
}

// Each variable is replaced by the side of its random cut that each row is on. Searching that
// places the missing values, and applies the limits.
Candidate* NodeSearch::search_random_cuts(Span<Candidate> candidates, Random& random,
                                          Worker& worker) {
  Candidate* chosen = nullptr;
  for (Candidate& candidate : candidates) {
    const Variable variable = candidate.variable;
    // It gets full credit, since levels that are dealt at random gain no more by chance than a cut.
    Candidate sides{nullptr, variable, candidate.needs_splitter};
    // The cut has its own random stream, so skipping a constant variable changes no later draw.
    sides.column = random_cuts_.draw(problem_.table.columns[variable], *candidate.column, node_,
                                     random.branch(variable));
    candidate.was_constant = sides.column == nullptr;
    if (candidate.was_constant || search({&sides, 1}, worker) == nullptr) continue;
    chosen = &candidate;
    chosen_cut_ = random_cuts_.last();
  }
  if (chosen != nullptr) chosen_cut_.apply_to(best_);
  return chosen;
}

}  // namespace coppice::forest
