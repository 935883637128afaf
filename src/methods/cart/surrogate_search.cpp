#include "methods/cart/node_search.h"
#include "methods/cart/screen.h"

namespace coppice::cart {
namespace {

constexpr double kLeastAdjusted = 1e-10;

// With the primary split's sides as classes, agreeing with it is not misclassifying.
SplitRules agreement_rules(const Problem& problem) {
  SplitRules rules;
  rules.criterion = CriterionKind::misclassification;
  rules.n_classes = 2;
  rules.min_rows = 2;
  rules.missing_are_errors = !problem.control.excuses_missing_surrogates;
  rules.way = problem.rules.way;
  return rules;
}

}  // namespace

SurrogateSearch::SurrogateSearch(const Problem& problem)
    : problem_(problem),
      splitter_(make_splitter(agreement_rules(problem))),
      order_(problem.ranks.size()) {}

std::vector<ScoredSplit> SurrogateSearch::surrogates(Samples samples, const Split& primary,
                                                     Worker& worker) {
  labelled_ = with_branches(primary, problem_.table, [&](auto branch_of) {
    return filter_samples(samples, labelled_store_, [=, weights = problem_.weights](Sample& own) {
      const Branch branch = branch_of(own.row);
      own = {own.row, static_cast<std::uint32_t>(branch), weights[own.row], 0};
      return (branch != kNoBranch) & (own.weight > 0);
    });
  });
  sides_ = {};
  sum_by_group(labelled_, {sides_.weight, 2}, [](const Sample& sample) { return sample.label; });
  const std::size_t n_wanted = problem_.control.max_surrogates;
  if (n_wanted == 0) return {};
  tolerance_ = splitter_->open(labelled_, problem_.counts).tolerance;

  const std::vector<double> most = problem_.control.excuses_missing_surrogates
                                       ? std::vector<double>()
                                       : problem_.screen->most_agreements(labelled_);
  std::vector<Candidate> best;
  for (const Variable variable : order_.by(most)) {
    if (variable == primary.variable) continue;
    worker.checkpoint(samples.size());
    const double to_beat =
        best.size() == n_wanted
            ? best.back().agreement + lead_needed(variable, best.back().variable, tolerance_)
            : sides_.majority() + tolerance_;
    if (!most.empty() && most[variable] < to_beat - tolerance_ / 2) continue;
    std::optional<Candidate> candidate = problem_.ranks[variable].is_nominal
                                             ? candidate_by_levels(variable)
                                             : candidate_by_cut(variable, to_beat);
    if (!candidate) continue;
    const double total = candidate->judged.total();
    const double majority = candidate->judged.majority();
    candidate->score = candidate->agreement / total;
    if (candidate->agreement - majority >
        std::max(tolerance_, kLeastAdjusted * (total - majority))) {
      rank_among(best, *candidate, n_wanted, kTieShare);
    }
  }

  std::vector<ScoredSplit> result;
  for (const Candidate& candidate : best) {
    const double majority = candidate.judged.majority() / candidate.judged.total();
    result.push_back({{}, candidate.score, (candidate.score - majority) / (1 - majority), 0});
    if (problem_.ranks[candidate.variable].is_nominal) {
      result.back().split = level_split(candidate.variable);
    } else {
      const auto [low, high] = tally_cut(candidate);
      const bool low_goes_left =
          low.weight[kLeft] + high.weight[kRight] > low.weight[kRight] + high.weight[kLeft];
      // The cut lies next to the last low value among all the node's rows, including those that
      // the primary split cannot place.
      result.back().split =
          cut_split(problem_, candidate.variable, samples, candidate.last_low, low_goes_left);
    }
  }
  return result;
}

std::optional<SurrogateSearch::Candidate> SurrogateSearch::candidate_by_cut(
    Variable variable, double agreement_to_beat) {
  // Only when all are judged on the same rows can one's agreement be set against another's.
  const bool on_own_rows = problem_.control.excuses_missing_surrogates;
  Division division;
  division.gain_to_beat = on_own_rows ? tolerance_ : agreement_to_beat - sides_.majority();
  if (!splitter_->improve(problem_.ranks[variable], division)) return std::nullopt;

  Candidate candidate{variable, division.last_low, 0, sides_, 0};
  if (on_own_rows && problem_.ranks[variable].has_missing) {
    const CutSides cut = tally_cut(candidate);
    const Sides parts[] = {cut.low, cut.high};
    candidate.judged = sum({parts, 2});
  }
  candidate.agreement =
      std::min(candidate.judged.majority() + division.gain, candidate.judged.total());
  return candidate;
}

SurrogateSearch::Candidate SurrogateSearch::candidate_by_levels(Variable variable) {
  const Span<const Sides> levels = tally_levels(variable);
  double agreement = 0;
  for (const Sides& level : levels) agreement += level.majority();
  const bool on_own_rows = problem_.control.excuses_missing_surrogates;
  return {variable, kMissingRank, agreement, on_own_rows ? sum(levels) : sides_, 0};
}

SurrogateSearch::CutSides SurrogateSearch::tally_cut(const Candidate& candidate) const {
  double weights[6] = {};  // left and right, among the missing, the low and the high
  problem_.ranks[candidate.variable].read([&, last_low = candidate.last_low](const auto* ranks) {
    sum_by_group(labelled_, {weights, 6}, [=](const Sample& sample) {
      const Rank rank = ranks[sample.row];
      return 2 * ((rank != kMissingRank) + (rank > last_low)) + sample.label;
    });
  });
  return {{{weights[2], weights[3]}}, {{weights[4], weights[5]}}};
}

Span<const SurrogateSearch::Sides> SurrogateSearch::tally_levels(Variable variable) {
  const RankedColumn& column = problem_.ranks[variable];
  level_sides_.assign(column.n_ranks + std::size_t{1}, Sides());
  column.read([&](const auto* codes) {
    for (const Sample& sample : labelled_) {
      level_sides_[codes[sample.row]].weight[sample.label] += sample.weight;
    }
  });
  return Span<const Sides>(level_sides_).from(1);
}

// Each level follows its heavier side. On a tie it follows the majority, and that goes right.
Split SurrogateSearch::level_split(Variable variable) {
  const auto heavier = [&](const Sides& sides, Branch on_tie) {
    const double lead = sides.weight[kLeft] - sides.weight[kRight];
    return std::abs(lead) <= tolerance_ ? on_tie : lead > 0 ? kLeft : kRight;
  };
  const Span<const Sides> levels = tally_levels(variable);
  const Branch majority = heavier(sum(levels), kRight);
  Split split{variable, {}, {}};
  split.branches.reserve(levels.size());
  for (const Sides& level : levels) {
    split.branches.push_back(level.total() > 0 ? heavier(level, majority) : kNoBranch);
  }
  return split;
}

SurrogateSearch::Sides SurrogateSearch::sum(Span<const Sides> parts) {
  Sides all;
  for (const Sides& part : parts) {
    for (const Branch side : {kLeft, kRight}) all.weight[side] += part.weight[side];
  }
  return all;
}

}  // namespace coppice::cart
