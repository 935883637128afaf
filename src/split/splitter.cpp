#include "split/splitter.h"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "split/class_criteria.h"
#include "split/cut_scan.h"
#include "split/multivariate_criterion.h"
#include "split/number_criteria.h"
#include "split/subset_scan.h"

namespace coppice {
namespace {

template <class Criterion>
class CriterionSplitter final : public Splitter {
 public:
  CriterionSplitter(Criterion criterion, const SplitRules& rules)
      : node_{std::move(criterion), rules, {}, 0}, cuts_(node_), subsets_(node_) {}

  NodeTotals open(Samples samples, Counts counts) override {
    const NodeTotals totals = node_.criterion.open(samples);
    node_.samples = samples;
    node_.counts = counts;
    node_.tolerance = totals.tolerance;
    cuts_.plan();
    return totals;
  }

  bool improve(const RankedColumn& column, Division& best) override {
    return column.is_nominal ? subsets_.improve(column, best) : cuts_.improve(column, best);
  }

 private:
  OpenNode<Criterion> node_;
  CutScan<Criterion> cuts_;
  SubsetScan<Criterion> subsets_;
};

template <class Criterion>
std::unique_ptr<Splitter> splitter_for(Criterion criterion, const SplitRules& rules) {
  return std::make_unique<CriterionSplitter<Criterion>>(std::move(criterion), rules);
}

}  // namespace

std::unique_ptr<Splitter> make_splitter(const SplitRules& rules) {
  switch (rules.criterion) {
    case CriterionKind::squared_error:
      return splitter_for(SquaredError(), rules);
    case CriterionKind::poisson:
      return splitter_for(PoissonDeviance(), rules);
    case CriterionKind::gini:
      return splitter_for(Gini(rules.n_classes), rules);
    case CriterionKind::entropy:
      return splitter_for(Entropy(rules.n_classes), rules);
    case CriterionKind::misclassification:
      return splitter_for(Misclassification(rules.n_classes, rules.missing_are_errors), rules);
    case CriterionKind::chi_square:
      return splitter_for(ChiSquare(rules.n_classes), rules);
    case CriterionKind::squared_errors:
      return splitter_for(SquaredErrors(rules.responses, rules.n_responses), rules);
  }
  throw std::invalid_argument("Unknown split criterion.");
}

Neighbours find_neighbours(const RankedColumn& column, Samples samples, Rank last_low) {
  // Counted from the cut with wrap-around, the first rank above is least and the last below most.
  Keyed least = std::numeric_limits<Keyed>::max();
  Keyed most = 0;
  const auto look_through = [&](Samples part) {
    column.read([&](const auto* ranks) {
      for_each_value(part, ranks, [&](const Sample& sample, Rank rank) {
        const Keyed item = keyed(rank - last_low - 1, sample.row);
        least = std::min(least, item);
        most = std::max(most, item);
      });
    });
  };
  // None can be nearer than the two ranks beside the cut, which soon turn up if ranks are few.
  constexpr std::size_t kPart = 1024;
  for (std::size_t first = 0; first < samples.size(); first += kPart) {
    look_through(samples.slice(first, std::min(kPart, samples.size() - first)));
    if (key_of(least) == 0 && key_of(most) == UINT32_MAX) break;
  }
  const Rank rank_below = key_of(most) + last_low + 1;
  const Rank rank_above = key_of(least) + last_low + 1;
  const bool has_below = rank_below != kMissingRank && rank_below <= last_low;
  return {has_below ? position_of(most) : Neighbours::kNoRow,
          rank_above > last_low ? position_of(least) : Neighbours::kNoRow};
}

double cut_between(double below, double above) {
  double middle = (below + above) / 2;
  if (!std::isfinite(middle)) middle = below / 2 + above / 2;
  return middle > below ? middle : above;
}

}  // namespace coppice
