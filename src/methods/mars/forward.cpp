#include "methods/mars/forward.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "methods/mars/knot_search.h"

namespace coppice::mars {
namespace {

// The chance that the automatic spans allow of a knot being drawn to a run of noise.
constexpr double kRunChance = 0.05;
// A gain below this share of the total is rounding error.
constexpr double kLeastGain = 1e-13;
// Growth stops once GCV is this many times that of the mean alone.
constexpr double kWorstGcvRatio = 11;

// Taking out one value before the mean leaves a constant response exactly zero.
double find_centre(const double* response, const std::vector<double>& weights) {
  const double origin =
      response[std::max_element(weights.begin(), weights.end()) - weights.begin()];
  double sum = 0;
  double total = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    sum += weights[row] * (response[row] - origin);
    total += weights[row];
  }
  return origin + sum / total;
}

ForwardModel start(const Problem& problem, const std::vector<double>& weights,
                   const std::vector<double>& roots) {
  std::vector<double> centres;
  std::vector<std::vector<double>> responses(problem.n_responses(), roots);
  for (std::size_t k = 0; k < responses.size(); ++k) {
    const double* const response = &problem.responses[k * roots.size()];
    centres.push_back(find_centre(response, weights));
    for (std::size_t row = 0; row < roots.size(); ++row) {
      responses[k][row] *= response[row] - centres[k];
    }
  }
  return {{}, {}, std::move(centres), Basis(responses)};
}

std::size_t count_positive(const std::vector<double>& values, Counts counts) {
  if (counts.are_unit()) {
    return std::count_if(values.begin(), values.end(), [](double value) { return value > 0; });
  }
  double total = 0;
  for (std::size_t row = 0; row < values.size(); ++row) total += values[row] > 0 ? counts[row] : 0;
  return static_cast<std::size_t>(total);
}

class ForwardPass {
 public:
  ForwardPass(const Problem& problem, Counts counts, ForwardModel& grown,
              const Execution& execution, const std::function<void()>& on_term)
      : problem_(problem),
        control_(problem.control),
        counts_(counts),
        grown_(grown),
        execution_(execution),
        on_term_(on_term),
        scratch_(execution.threads) {}

  Stop run(std::vector<double> roots) {
    grown_.n_rows = count_positive(roots, counts_);
    add_term({}, 1, std::move(roots));
    const double total = grown_.total = std::max(0.0, grown_.basis.rss());
    while (grown_.terms.size() < problem_.most_terms()) {
      const ParentAxisPair* const best = search();
      if (best == nullptr || best->proposal.gain <= kLeastGain * total) return Stop::no_gain;
      if (best->proposal.gain < control_.thresh * total) return Stop::small_gain;
      if (!accept(*best)) return Stop::no_gain;
      if (grown_.basis.rss() < control_.thresh * total) return Stop::good_fit;
      if (control_.thresh > 0 && is_overfit()) return Stop::overfit;
    }
    return Stop::most_terms;
  }

 private:
  // A parent term, and a predictor by whose pieces it may be multiplied.
  struct ParentAxisPair {
    std::size_t parent;
    const Axis* axis;
    bool is_cached;
    KnotSearch search;
    Proposal proposal;
  };

  bool is_overfit() const {
    return gcv(grown_.basis.rss(), grown_.terms.size(), grown_.n_rows, control_.penalty) >
           kWorstGcvRatio * gcv(grown_.total, 1, grown_.n_rows, control_.penalty);
  }

  const ParentAxisPair* search() {
    const bool allows_pair = grown_.terms.size() + 2 <= problem_.most_terms();
    const auto has_cache = [](const ParentAxisPair& pair) { return pair.search.has_cache(); };
    const std::size_t n_cached = std::count_if(pairs_.begin(), pairs_.end(), has_cache);
    n_cached_searches += n_cached;
    n_fresh_searches += pairs_.size() - n_cached;
    const auto work = static_cast<double>(pairs_.size() * problem_.n_rows());
    run_tasks(execution_.sized_for(work), pairs_.size(), [&](std::size_t i, Worker& worker) {
      // The newest have the most to do, so they go first.
      ParentAxisPair& pair = pairs_[pairs_.size() - 1 - i];
      pair.proposal = pair.search.best(parents_[pair.parent], *pair.axis, grown_.basis, allows_pair,
                                       scratch_[worker.index()], worker);
      if (!pair.is_cached) pair.search = {};
    });
    const ParentAxisPair* best = nullptr;
    for (const ParentAxisPair& pair : pairs_) {
      if (beats(pair.proposal.gain, best == nullptr ? 0 : best->proposal.gain)) best = &pair;
    }
    return best;
  }

  bool accept(const ParentAxisPair& pair) {
    // Copies, since new terms move the pairs.
    const std::size_t parent = pair.parent;
    const double scale = pair.axis->scale;
    Piece piece = pair.proposal.piece;
    const std::size_t n_before = grown_.terms.size();
    add_child(parent, piece, scale);
    if (piece.shape == Shape::above && grown_.terms.size() < problem_.most_terms()) {
      piece.shape = Shape::below;
      add_child(parent, piece, scale);
    }
    return grown_.terms.size() > n_before;
  }

  void add_child(std::size_t parent, const Piece& piece, double scale) {
    const std::size_t index = parents_[parent].term;
    std::vector<double> values = parents_[parent].values;
    problem_.data.multiply(piece, 0, values);
    for (double& value : values) value *= scale;
    Term term = grown_.terms[index];
    term.push_back(piece);
    add_term(std::move(term), grown_.scales[index] * scale, std::move(values));
  }

  void add_term(Term term, double scale, std::vector<double> values) {
    if (!grown_.basis.add(values)) return;
    grown_.terms.push_back(std::move(term));
    grown_.scales.push_back(scale);
    if (grown_.terms.back().size() < control_.degree) add_parent(std::move(values));
    on_term_();
  }

  void add_parent(std::vector<double> values) {
    const Term& term = grown_.terms.back();
    Parent parent{grown_.terms.size() - 1, std::move(values), counts_};
    parent.n_rows = count_positive(parent.values, counts_);
    set_spans(parent, !term.empty());
    for (const Axis& axis : problem_.inputs.axes) {
      const auto uses_axis = [&](const Piece& piece) { return piece.variable == axis.variable; };
      if (std::any_of(term.begin(), term.end(), uses_axis)) continue;
      cached_bytes_ += KnotSearch::bytes(parent, axis, grown_.basis);
      pairs_.push_back({parents_.size(), &axis, cached_bytes_ <= control_.cache_bytes, {}, {}});
    }
    parents_.push_back(std::move(parent));
  }

  // Friedman's (1991) rules. A product can be steep in a corner that holds few rows, so it keeps
  // twice as far from the ends.
  void set_spans(Parent& parent, bool is_product) const {
    const auto n_columns = static_cast<double>(std::max<std::size_t>(1, problem_.inputs.n_columns));
    const double n_places = n_columns * static_cast<double>(parent.n_rows);
    const double minspan = -std::log2(-std::log1p(-kRunChance) / n_places) / 2.5;
    const double endspan = 3 - std::log2(kRunChance / n_columns);
    parent.minspan = control_.minspan > 0 ? control_.minspan : static_cast<std::size_t>(minspan);
    parent.endspan = control_.endspan > 0 ? control_.endspan : static_cast<std::size_t>(endspan);
    if (is_product) {
      parent.least_rows = parent.endspan;
      parent.endspan *= 2;
    }
  }

  const Problem& problem_;
  const Control& control_;
  Counts counts_;
  ForwardModel& grown_;
  const Execution& execution_;
  const std::function<void()>& on_term_;
  std::vector<SweepScratch> scratch_;
  std::vector<Parent> parents_;
  std::vector<ParentAxisPair> pairs_;
  std::size_t cached_bytes_ = 0;
};

}  // namespace

std::size_t Problem::most_terms() const {
  if (control.most_terms > 0) return control.most_terms;
  return std::clamp<std::size_t>(2 * inputs.n_columns, 20, 200) + 1;
}

double gcv(double rss, std::size_t n_terms, std::size_t n_rows, double penalty) {
  const auto n = static_cast<double>(n_rows);
  const auto terms = static_cast<double>(n_terms);
  const double freedom = 1 - (terms + penalty * (terms - 1) / 2) / n;
  return freedom > 0 ? rss / n / (freedom * freedom) : std::numeric_limits<double>::infinity();
}

ForwardModel grow_terms(const Problem& problem, const std::vector<double>& weights, Counts counts,
                        const Execution& execution, const std::function<void()>& on_term) {
  std::vector<double> roots = weights;
  for (double& root : roots) root = std::sqrt(root);
  ForwardModel grown = start(problem, weights, roots);
  grown.stop = ForwardPass(problem, counts, grown, execution, on_term).run(std::move(roots));
  return grown;
}

}  // namespace coppice::mars
