#include "cart/node_search.h"

namespace coppice::cart {
namespace {

constexpr double kLeastAdjusted = 1e-10;

// With the primary split's sides as classes, agreeing with it is not misclassifying.
SplitRules agreement_rules(ScanWay way) {
  SplitRules rules;
  rules.criterion = CriterionKind::misclassification;
  rules.n_classes = 2;
  rules.min_rows = 2;
  rules.way = way;
  return rules;
}

}  // namespace

SurrogateSearch::SurrogateSearch(const Problem& problem)
    : problem_(problem), splitter_(make_splitter(agreement_rules(problem.rules.way))) {}

std::vector<ScoredSplit> SurrogateSearch::surrogates(Samples samples, const Split& primary,
                                                     Worker& worker) {
  const std::size_t n_wanted = problem_.control.max_surrogates;
  if (n_wanted == 0) return {};
  const Column& x = problem_.table.columns[primary.variable];
  Sides sides;
  const Samples sided = filter_samples(samples, sided_, [&](Sample& sample) {
    const Branch branch = primary.branch_for(x[sample.row]);
    if (branch == kNoBranch) return false;
    sample.label = branch;
    sample.weight = problem_.weights[sample.row];
    sides.weight[branch] += sample.weight;
    return sample.weight > 0;
  });
  const double tolerance = splitter_->open(sided).tolerance;

  std::vector<ScoredSplit> best;
  for (Variable variable = 0; variable < problem_.ranks.size(); ++variable) {
    if (variable == primary.variable) continue;
    worker.checkpoint(samples.size());
    // Where all are judged on the same rows, the weakest so far tells the scan what to beat.
    const bool has_rival = best.size() == n_wanted && !problem_.control.excuses_missing_surrogates;
    const double rival = has_rival ? best.back().score * sides.total() - sides.majority() : 0;
    std::optional<Mimic> mimic = problem_.ranks[variable].is_nominal
                                     ? mimic_by_levels(variable, sided, tolerance)
                                     : mimic_by_cut(variable, sided, samples, rival + tolerance);
    if (!mimic) continue;
    const Sides& judged = problem_.control.excuses_missing_surrogates ? mimic->observed : sides;
    const double score = mimic->agreement / judged.total();
    const double majority = judged.majority() / judged.total();
    const double adjusted = (score - majority) / (1 - majority);
    if (mimic->agreement > judged.majority() + tolerance && adjusted > kLeastAdjusted) {
      rank_among(best, {std::move(mimic->split), score, adjusted, 0}, n_wanted, kTieShare);
    }
  }
  return best;
}

std::optional<SurrogateSearch::Mimic> SurrogateSearch::mimic_by_cut(Variable variable,
                                                                    Samples sided, Samples all,
                                                                    double gain_to_beat) {
  const RankedColumn& column = problem_.ranks[variable];
  Division division;
  division.gain_to_beat = gain_to_beat;
  if (!splitter_->improve(column, division)) return std::nullopt;

  Sides by_place[3];  // missing, low, high
  column.read([&](const auto* ranks) {
    for (const Sample& sample : sided) {
      const Rank rank = ranks[sample.row];
      const int place = (rank != kMissingRank) + (rank > division.last_low);
      by_place[place].weight[sample.label] += sample.weight;
    }
  });
  const double* const low = by_place[1].weight;
  const double* const high = by_place[2].weight;
  const double same_way = low[kLeft] + high[kRight];
  const double reversed = low[kRight] + high[kLeft];
  // The cut lies next to the last low value among all the node's rows, sided or not.
  return Mimic{cut_split(problem_, variable, all, division.last_low, same_way > reversed),
               std::max(same_way, reversed),
               {{low[kLeft] + high[kLeft], low[kRight] + high[kRight]}}};
}

std::optional<SurrogateSearch::Mimic> SurrogateSearch::mimic_by_levels(Variable variable,
                                                                       Samples sided,
                                                                       double tolerance) {
  const RankedColumn& column = problem_.ranks[variable];
  level_sides_.assign(column.n_ranks + std::size_t{1}, Sides());
  column.read([&](const auto* codes) {
    for (const Sample& sample : sided) {
      level_sides_[codes[sample.row]].weight[sample.label] += sample.weight;
    }
  });
  const Span<const Sides> levels = Span<const Sides>(level_sides_).from(1);
  Mimic mimic{{variable, {}, {}}, 0, {}};
  for (const Sides& level : levels) {
    mimic.agreement += level.majority();
    for (const Branch side : {kLeft, kRight}) mimic.observed.weight[side] += level.weight[side];
  }
  if (mimic.agreement <= mimic.observed.majority() + tolerance) return std::nullopt;

  const auto heavier = [&](const Sides& sides, Branch on_tie) {
    const double lead = sides.weight[kLeft] - sides.weight[kRight];
    return std::abs(lead) <= tolerance ? on_tie : lead > 0 ? kLeft : kRight;
  };
  const Branch majority = heavier(mimic.observed, kRight);
  mimic.split.branches.reserve(levels.size());
  for (const Sides& level : levels) {
    mimic.split.branches.push_back(level.total() > 0 ? heavier(level, majority) : kNoBranch);
  }
  return mimic;
}

}  // namespace coppice::cart
