#include "methods/multiway/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "prune/reduced_error.h"
#include "tree/partition.h"

namespace coppice::multiway {
namespace {

double sum(const std::vector<double>& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

class Fitter {
 public:
  Fitter(const SearchProblem& problem, const Control& control, Chooser& chooser, Worker& worker)
      : problem_(problem), control_(control), chooser_(chooser), worker_(worker) {}

  Fit fit(std::vector<Sample> samples) {
    const Spreading spreading{true, control_.least_fraction, problem_.cases};
    if (control_.pruning == Pruning::reduced_error) {
      grow_and_hold_out(samples);
    } else if (control_.window > 0) {
      grow_in_windows(samples);
    } else {
      grow_on(samples, spreading);
    }
    if (control_.pruning == Pruning::collapse || control_.pruning == Pruning::error_based) {
      summarise_nodes(samples, spreading);
      collapse_useless_subtrees(tree(), fit_.summaries);
      note_new_leaves(Stop::collapsed);
    }
    if (control_.pruning == Pruning::error_based) {
      note_raised(prune_by_estimated_error(tree(), problem_.table, samples, problem_.n_classes,
                                           control_.error_based, worker_));
    }
    note_new_leaves(Stop::pruned);
    summarise_nodes(samples, spreading);
    return std::move(fit_);
  }

 private:
  Tree& tree() { return fit_.grown.tree; }

  void grow_on(Span<Sample> samples, const Spreading& spreading) {
    fit_.grown = grow_tree(problem_, samples, control_.limits, spreading, chooser_,
                           control_.threads, worker_);
  }

  void summarise_nodes(Span<Sample> samples, const Spreading& spreading) {
    fit_.summaries.fill(tree(), problem_.table, samples, worker_, spreading);
  }

  void note_new_leaves(Stop reason) {
    for (const NodeId id : tree().preorder()) {
      Stop& stop = fit_.grown.stops[id];
      if (tree()[id].is_leaf() && stop == Stop::none) stop = reason;
    }
  }

  // The nodes of a raised subtree were grown on other rows than they now hold.
  void note_raised(const std::vector<NodeId>& raised) {
    std::vector<Stop>& stops = fit_.grown.stops;
    for (const NodeId id : raised) stops[id] = Stop::raised;
    for (const NodeId id : tree().preorder()) {
      if (stops[id] != Stop::raised) continue;
      std::fill_n(stops.begin() + tree()[id].first_child, tree()[id].n_children, Stop::raised);
      fit_.grown.ratings[id].clear();
    }
  }

  // The samples as they would be if the rows had these smaller counts.
  std::vector<Sample> part_of(Samples samples, const std::vector<double>& counts) const {
    std::vector<Sample> part;
    part.reserve(samples.size());
    for (Sample sample : samples) {
      sample.weight = sample.weight / problem_.cases.counts[sample.row] * counts[sample.row];
      if (sample.weight > 0) part.push_back(sample);
    }
    return part;
  }

  Spreading spreading_of(const std::vector<double>& counts) const {
    return {true, control_.least_fraction, {problem_.cases.relative, Counts(counts)}};
  }

  // What is left of each row's count once `taken` is gone.
  std::vector<double> rest_of(Samples samples, const std::vector<double>& taken) const {
    std::vector<double> rest(taken.size());
    for (const Sample& sample : samples) {
      rest[sample.row] = problem_.cases.counts[sample.row] - taken[sample.row];
    }
    return rest;
  }

  void grow_on_growing_counts(Samples samples) {
    std::vector<Sample> part = part_of(samples, fit_.growing_counts);
    if (part.empty()) throw std::invalid_argument("There are no rows to grow the tree on.");
    grow_on(part, spreading_of(fit_.growing_counts));
    summarise_nodes(part, spreading_of(fit_.growing_counts));
  }

  void grow_and_hold_out(Samples samples) {
    fit_.growing_counts = rest_of(samples, control_.held_out);
    grow_on_growing_counts(samples);
    std::vector<Sample> held_out = part_of(samples, control_.held_out);
    prune_by_held_out_error(tree(), problem_.table, held_out, fit_.summaries,
                            spreading_of(control_.held_out), worker_);
  }

  // Grows on some rows, adds some of the others that the tree gets wrong, and starts again.
  void grow_in_windows(Samples samples) {
    std::vector<double>& inside = fit_.growing_counts;
    inside.assign(problem_.table.n_rows, 0);
    std::vector<double> wanted = rest_of(samples, inside);
    while (sum(wanted) > 0) {
      // A noisy table would otherwise take a round for every few rows.
      const double most =
          std::max(static_cast<double>(control_.window), std::floor(sum(inside) / 2));
      if (sum(wanted) > most) wanted = control_.draw(wanted, most);
      for (std::size_t row = 0; row < inside.size(); ++row) inside[row] += wanted[row];
      grow_on_growing_counts(samples);

      wanted = rest_of(samples, inside);
      for (const Sample& sample : samples) {
        if (wanted[sample.row] > 0 && is_placed_rightly(sample)) wanted[sample.row] = 0;
      }
      worker_.checkpoint(samples.size());
    }
  }

  // A row that stops short would move the leaves that it is spread over, so it counts as wrong.
  bool is_placed_rightly(const Sample& sample) {
    const NodeId end = tree().route(problem_.table, sample.row);
    return tree()[end].is_leaf() && fit_.summaries[end].value == sample.value;
  }

  const SearchProblem& problem_;
  const Control& control_;
  Chooser& chooser_;
  Worker& worker_;
  Fit fit_{{}, NodeSummaries(problem_.n_classes), {}};
};

}  // namespace

Fit fit(const SearchProblem& problem, std::vector<Sample> samples, const Control& control,
        Chooser& chooser, Worker& worker) {
  return Fitter(problem, control, chooser, worker).fit(std::move(samples));
}

}  // namespace coppice::multiway
