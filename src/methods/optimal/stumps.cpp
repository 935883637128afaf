#include "methods/optimal/stumps.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "methods/optimal/leaf_scores.h"
#include "support/vectors.h"

namespace coppice::optimal {
namespace {

// The score of a leaf that is too small. Two of them can be added, and no other score makes up for
// one of them.
template <class Number>
constexpr Number kForbidden = std::numeric_limits<Number>::lowest() / 2;

// Lane i of `low` is for the rows on the low side of cut i, and lane i of `high` for the others.
template <class Part>
struct Sides {
  Part low;
  Part high;
};

// The leaves of one side of each cut, which with `kIsLimited` also count their cases.
template <class Scores, bool kIsLimited>
class Leaves {
 public:
  using Number = typename Scores::Number;
  using Own = Lanes<Number>;

  Leaves(Span<Own> classes, Counts counts, double least_cases)
      : scores_(classes), counts_(counts), least_cases_(static_cast<Number>(least_cases)) {}

  void add(const Own& weights, const Sample& sample) {
    scores_.add(weights, sample);
    if constexpr (kIsLimited) {
      const auto count = static_cast<Number>(counts_[sample.row]);
      sizes_.values = weights.values > 0 ? sizes_.values + count : sizes_.values;
    }
  }
  void score(Own& scores) const {
    scores_.score(scores);
    if constexpr (kIsLimited) {
      scores.values =
          sizes_.values >= least_cases_ ? scores.values : Own{}.values + kForbidden<Number>;
    }
  }

 private:
  Scores scores_;
  Counts counts_;
  Number least_cases_;
  Own sizes_;
};

template <class Scores>
class LaneSearch final : public StumpSearch {
 public:
  LaneSearch(const Problem& problem, Costs costs)
      : problem_(problem),
        costs_(costs),
        weights_(problem.samples.size()),
        after_(problem.samples.size()),
        classes_(2 * problem.n_classes) {}

  std::size_t most_cuts() const override { return Own::kSize; }

  std::vector<SideCosts> below(const NodeRows& rows, Span<const Cut> cuts,
                               double least_cases) override {
    std::vector<SideCosts> costs = deal_rows(rows, cuts);
    const Both leaves = leaf_scores(rows);
    const Both splits = vectorised([&] {
      Both most;
      sweep(rows, least_cases, [&](Cut /*cut*/, const Both& scores) {
        most.low.raise_to(scores.low.values);
        most.high.raise_to(scores.high.values);
      });
      return most;
    });
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      costs[i].low -= std::max<double>(leaves.low.values[i], splits.low.values[i] - costs_.penalty);
      costs[i].high -=
          std::max<double>(leaves.high.values[i], splits.high.values[i] - costs_.penalty);
    }
    return costs;
  }

  Stump best(const NodeRows& rows, double least_cases) override {
    const Cut all_low{0, static_cast<std::uint32_t>(rows.size())};
    const double loss = deal_rows(rows, {&all_low, 1})[0].low;
    const double leaf_score = leaf_scores(rows).low.values[0];
    return vectorised([&] {
      Stump stump{loss - leaf_score, std::nullopt};
      sweep(rows, least_cases, [&](Cut cut, const Both& scores) {
        const double cost = loss - scores.low.values[0] + costs_.penalty;
        if (cost < stump.cost - costs_.tolerance) stump = {cost, cut};
      });
      return stump;
    });
  }

 private:
  using Number = typename Scores::Number;
  using Own = Lanes<Number>;
  using Both = Sides<Own>;

  // Fills in `weights_`, and gives the loss of each side if nothing were predicted.
  std::vector<SideCosts> deal_rows(const NodeRows& rows, Span<const Cut> cuts) {
    for (const Keyed item : rows.in_order(0)) weights_[position_of(item)] = {};
    std::vector<SideCosts> losses(cuts.size());
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const auto deal = [&](Span<const Keyed> items, Own Both::*side) {
        double loss = 0;
        for (const Keyed item : items) {
          const Sample& sample = problem_.samples[position_of(item)];
          (weights_[position_of(item)].*side).values[i] = static_cast<Number>(sample.weight);
          loss += Scores::loss_of(sample);
        }
        return loss;
      };
      const Span<const Keyed> items = rows.in_order(cuts[i].order);
      losses[i] = {deal(items.first(cuts[i].n_low), &Both::low),
                   deal(items.from(cuts[i].n_low), &Both::high)};
    }
    return losses;
  }

  // Calls visit(i, scores) for the leaves that hold the items from `first` up to item i, wherever a
  // cut may follow that item. It goes backwards if `kStep` is -1, and stops before item `last`.
  template <bool kIsLimited, int kStep, class Visit>
  Both pass(const Keyed* items, std::size_t first, std::size_t last, double least_cases,
            Visit visit) {
    const Span<Own> classes(classes_);
    const Counts counts = problem_.cases.counts;
    Leaves<Scores, kIsLimited> low(classes.first(problem_.n_classes), counts, least_cases);
    Leaves<Scores, kIsLimited> high(classes.from(problem_.n_classes), counts, least_cases);
    const Both* const weights = weights_.data();
    const Sample* const samples = problem_.samples.data();
    Both scores;
    for (std::size_t i = first;; i += kStep) {
      const Row row = position_of(items[i]);
      low.add(weights[row].low, samples[row]);
      high.add(weights[row].high, samples[row]);
      if (i != last && key_of(items[i]) == key_of(items[i + kStep])) continue;
      low.score(scores.low);
      high.score(scores.high);
      if (i == last) return scores;
      visit(i, scores);
    }
  }

  Both leaf_scores(const NodeRows& rows) {
    return vectorised([&] {
      return pass<false, 1>(rows.in_order(0).data(), 0, rows.size() - 1, 0,
                            [](std::size_t, const Both&) {});
    });
  }

  // Calls visit(cut, scores) for every cut of every order, with the sums of its two leaves' scores.
  template <bool kIsLimited, class Visit>
  void sweep_orders(const NodeRows& rows, double least_cases, Visit visit) {
    const std::size_t last = rows.size() - 1;
    Both* const after = after_.data();
    for (std::uint32_t order = 0; order < rows.n_orders(); ++order) {
      const Keyed* const items = rows.in_order(order).data();
      if (key_of(items[0]) == key_of(items[last])) continue;
      pass<kIsLimited, -1>(items, last, 0, least_cases, [&](std::size_t i, const Both& scores) {
        after[i].low.values = scores.low.values;
        after[i].high.values = scores.high.values;
      });
      pass<kIsLimited, 1>(items, 0, last, least_cases, [&](std::size_t i, const Both& scores) {
        visit(Cut{order, static_cast<std::uint32_t>(i + 1)},
              Both{{scores.low.values + after[i + 1].low.values},
                   {scores.high.values + after[i + 1].high.values}});
      });
    }
  }

  template <class Visit>
  void sweep(const NodeRows& rows, double least_cases, Visit visit) {
    if (least_cases > 1) {
      sweep_orders<true>(rows, least_cases, visit);
    } else {
      sweep_orders<false>(rows, least_cases, visit);
    }
  }

  const Problem& problem_;
  Costs costs_;
  std::vector<Both> weights_;  // by row
  std::vector<Both> after_;    // by place in an order: the scores of the rows from there on
  std::vector<Own> classes_;
};

template <class Weight>
std::unique_ptr<StumpSearch> search_of_classes(const Problem& problem, Costs costs) {
  if (problem.n_classes > 2)
    return std::make_unique<LaneSearch<ClassScores<Weight>>>(problem, costs);
  return std::make_unique<LaneSearch<TwoClassScores<Weight>>>(problem, costs);
}

}  // namespace

// Without relative weights, classes are counted in the narrowest integer, which has the most lanes.
std::unique_ptr<StumpSearch> make_stump_search(const Problem& problem, Costs costs) {
  if (problem.n_classes == 0) return std::make_unique<LaneSearch<NumberScores>>(problem, costs);
  const double n_cases = problem.cases.total(problem.samples);
  if (!problem.cases.is_weighted()) {
    if (n_cases < -kForbidden<std::int16_t>) return search_of_classes<std::int16_t>(problem, costs);
    if (n_cases < -kForbidden<std::int32_t>) return search_of_classes<std::int32_t>(problem, costs);
  }
  return search_of_classes<double>(problem, costs);
}

}  // namespace coppice::optimal
