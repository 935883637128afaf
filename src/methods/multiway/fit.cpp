#include "methods/multiway/fit.h"

#include <algorithm>
#include <utility>

#include "prune/reduced_error.h"
#include "support/random.h"
#include "tree/partition.h"

namespace coppice::multiway {
namespace {

// The chooser's draws are stream 0.
constexpr std::uint64_t kRowStream = 1;

class Fitter {
 public:
  Fitter(const SearchProblem& problem, const Control& control, Chooser& chooser, Worker& worker)
      : problem_(problem), control_(control), chooser_(chooser), worker_(worker) {}

  Fit fit(std::vector<Sample> samples) {
    if (control_.pruning == Pruning::reduced_error) {
      grow_and_hold_out(samples);
    } else if (control_.window > 0 && control_.window < samples.size()) {
      grow_in_windows(samples);
    } else {
      grow_on(samples);
    }
    if (control_.pruning == Pruning::collapse || control_.pruning == Pruning::error_based) {
      summarise_nodes(samples);
      collapse_useless_subtrees(tree(), fit_.summaries);
    }
    if (control_.pruning == Pruning::error_based) {
      note_raised(prune_by_estimated_error(tree(), problem_.table, samples, problem_.n_classes,
                                           control_.error_based, worker_));
    }
    for (const NodeId id : tree().preorder()) {
      Stop& stop = fit_.grown.stops[id];
      if (tree()[id].is_leaf() && stop == Stop::none) stop = Stop::pruned;
    }
    summarise_nodes(samples);
    return std::move(fit_);
  }

 private:
  Tree& tree() { return fit_.grown.tree; }

  void grow_on(Span<Sample> samples) {
    fit_.grown = grow_tree(problem_, samples, control_.limits, chooser_, control_.threads, worker_);
  }

  void summarise_nodes(Span<Sample> samples) {
    fit_.summaries.fill(tree(), problem_.table, samples, worker_);
  }

  void note_growing_rows(Samples samples) {
    for (const Sample& sample : samples) fit_.growing_rows.push_back(sample.row);
    std::sort(fit_.growing_rows.begin(), fit_.growing_rows.end());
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

  // Grows the tree without the last fold, and prunes it on that fold. If that would leave nothing
  // to grow on, no rows are held out.
  void grow_and_hold_out(const std::vector<Sample>& samples) {
    const Folds& folds = control_.folds;
    FoldParts<Sample> parts;
    if (folds.size > 0) parts = folds.divide(samples, folds.size - 1);
    if (parts.training.empty()) parts = {samples, {}};
    note_growing_rows(parts.training);
    grow_on(parts.training);
    summarise_nodes(parts.training);
    prune_by_held_out_error(tree(), problem_.table, parts.held_out, fit_.summaries, worker_);
  }

  // Grows on some rows, adds those of the others that the tree gets wrong, and starts again.
  void grow_in_windows(const std::vector<Sample>& samples) {
    std::vector<Sample> shuffled = samples;
    Random(control_.seed, kRowStream).shuffle(Span<Sample>(shuffled));
    std::size_t n_inside = control_.window;
    for (std::size_t n_grown_on = 0; n_grown_on < n_inside;) {
      n_grown_on = n_inside;
      const Span<Sample> window = Span<Sample>(shuffled).first(n_grown_on);
      grow_on(window);
      summarise_nodes(window);
      // A noisy table would otherwise take a round for every few rows.
      const std::size_t most_inside = n_inside + std::max(control_.window, n_inside / 2);
      for (std::size_t i = n_inside; i < shuffled.size() && n_inside < most_inside; ++i) {
        const NodeId end = tree().route(problem_.table, shuffled[i].row);
        // A row that stops short would move the leaves that it is spread over, so it joins too.
        const bool is_right = fit_.summaries[end].value == shuffled[i].value;
        if (!is_right || !tree()[end].is_leaf()) std::swap(shuffled[n_inside++], shuffled[i]);
      }
    }
    note_growing_rows(Span<Sample>(shuffled).first(n_inside));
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
