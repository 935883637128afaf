#include "methods/multiway/chaid_chooser.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace coppice::multiway {

ChaidChooser::ChaidChooser(const SearchProblem& problem, ChaidRules rules, Samples samples)
    : problem_(problem), rules_(std::move(rules)), all_(problem.n_classes), present_(all_) {
  for (Variable variable = 0; variable < problem.ranks.size(); ++variable) {
    bins_.push_back(make_bins(variable, samples));
  }
}

ChaidChooser::Bins ChaidChooser::make_bins(Variable variable, Samples samples) const {
  const RankedColumn& column = problem_.ranks[variable];
  Bins bins{std::vector<Branch>(column.n_ranks + std::size_t{1}), column.n_ranks, {}, {}};
  std::iota(bins.of_rank.begin(), bins.of_rank.end(), kNoBranch);
  if (problem_.table.columns[variable].scale() != Scale::numeric) return bins;

  std::vector<double> weights(bins.of_rank.size());
  column.read([&](const auto* ranks) {
    for (const Sample& sample : samples) weights[ranks[sample.row]] += sample.weight;
  });
  const std::vector<double> values = problem_.values_by_rank(variable);
  const double step =
      std::accumulate(weights.begin() + 1, weights.end(), 0.0) / static_cast<double>(rules_.n_bins);
  const auto n_steps = [&](double weight) { return std::floor(weight / step * (1 + kTieShare)); };
  double below = 0;
  for (Rank rank = 1; rank <= column.n_ranks; below += weights[rank++]) {
    bins.of_rank[rank] = static_cast<Branch>(bins.tops.size());
    if (rank == column.n_ranks) break;
    // A bin ends at each quantile, and also before a value that could fill a bin by itself.
    if (column.n_ranks <= rules_.n_bins || n_steps(below + weights[rank]) > n_steps(below) ||
        weights[rank + 1] > step) {
      bins.tops.push_back(values[rank]);
      bins.gaps.push_back(values[rank + 1] - values[rank]);
    }
  }
  bins.size = bins.tops.size() + 1;
  return bins;
}

std::optional<CandidateNode> ChaidChooser::candidate_for(Variable variable, Samples samples,
                                                         Worker& worker) {
  const RankedColumn& column = problem_.ranks[variable];
  const Bins& bins = bins_[variable];
  all_.reset(bins.size, samples[0].value);
  column.read([&](const auto* ranks) {
    for (const Sample& sample : samples) all_.add(bins.of_rank[ranks[sample.row]], sample);
  });
  worker.checkpoint(samples.size() + bins.size);

  present_.reset(0, all_.origin());
  present_bins_.clear();
  const auto keep_if_present = [&](Branch bin) {
    if (all_.weight(all_.cell(bin)) <= 0) return;
    present_.add_cell(present_.add_branch(), all_.cell(bin));
    present_bins_.push_back(bin);
  };
  for (std::size_t bin = 0; bin < bins.size; ++bin) keep_if_present(static_cast<Branch>(bin));
  keep_if_present(kNoBranch);
  if (present_bins_.size() < 2) return std::nullopt;

  const Categories categories{present_, !column.is_nominal, present_bins_.back() == kNoBranch};
  const Merged merged = merge_categories(categories, rules_.merging, worker);
  if (merged.groups.size() < 2) return std::nullopt;
  const bool is_significant = std::min(merged.log_p, 0.0) <= rules_.log_alpha;
  return CandidateNode{make_node(variable, merged), -merged.log_p, is_significant,
                       merged.log_multiplier};
}

Node ChaidChooser::make_node(Variable variable, const Merged& merged) const {
  const Bins& bins = bins_[variable];
  Node node;
  node.n_children = merged.groups.size();
  std::vector<Branch> branches(bins.size, kNoBranch);
  for (std::size_t group = 0; group < merged.groups.size(); ++group) {
    for (const std::size_t category : merged.groups[group]) {
      const Branch bin = present_bins_[category];
      (bin == kNoBranch ? node.default_branch : branches[bin]) = static_cast<Branch>(group);
    }
  }
  const Scale scale = problem_.table.columns[variable].scale();
  if (scale != Scale::nominal) {
    // A bin with no rows here goes with the next above it, or else with the last that has some.
    Branch next = *std::max_element(branches.begin(), branches.end());
    for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
      next = *branch = *branch == kNoBranch ? next : *branch;
    }
  }
  Split split{variable, {}, branches};
  if (scale == Scale::numeric) {
    split = {variable, {}, {0}, HUGE_VAL, true};
    for (std::size_t bin = 0; bin + 1 < bins.size; ++bin) {
      if (branches[bin] == branches[bin + 1]) continue;
      split.cuts.push_back(cut_above(bins.tops[bin]));
      split.branches.push_back(branches[bin + 1]);
      split.margin = std::min(split.margin, bins.gaps[bin]);
    }
    if (split.cuts.empty()) split = presence_split(variable);
  }
  node.splits.push_back(std::move(split));
  return node;
}

std::vector<CandidateNode> ChaidChooser::list_candidates(Samples samples, Worker& worker) {
  std::vector<CandidateNode> candidates;
  for (Variable variable = 0; variable < bins_.size(); ++variable) {
    std::optional<CandidateNode> candidate = candidate_for(variable, samples, worker);
    if (candidate) candidates.push_back(std::move(*candidate));
  }
  return candidates;
}

std::optional<Node> ChaidChooser::choose(Samples samples, Worker& worker,
                                         std::vector<Rating>& /*ratings*/) {
  std::optional<Node> best;
  double merit_to_beat = -HUGE_VAL;
  for (CandidateNode& candidate : list_candidates(samples, worker)) {
    if (!candidate.is_eligible || candidate.merit <= merit_to_beat) continue;
    merit_to_beat = candidate.merit + kTieShare * std::abs(candidate.merit);
    best = std::move(candidate.node);
  }
  return best;
}

}  // namespace coppice::multiway
