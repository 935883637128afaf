#include "methods/multiway/chaid_chooser.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace coppice::multiway {
namespace {

// Merging takes a test for each pair of categories. So in a factor with many levels, the levels
// that occur once in a node are first pooled, and so are all but the commonest kMostCategories.
constexpr double kManyLevels = 100;
constexpr double kManyLevelsShare = 0.5;  // of the rows
constexpr std::size_t kMostCategories = 500;

}  // namespace

ChaidChooser::ChaidChooser(const SearchProblem& problem, ChaidRules rules, Samples samples)
    : problem_(problem),
      rules_(std::move(rules)),
      categories_(problem.n_classes, problem.cases),
      scratch_(categories_) {
  for (Variable variable = 0; variable < problem.ranks.size(); ++variable) {
    bins_.push_back(make_bins(variable, samples));
  }
}

ChaidChooser::Bins ChaidChooser::make_bins(Variable variable, Samples samples) const {
  const RankedColumn& column = problem_.ranks[variable];
  Bins bins{std::vector<Branch>(column.n_ranks + std::size_t{1}), column.n_ranks, {}, {}};
  std::iota(bins.of_rank.begin(), bins.of_rank.end(), kNoBranch);
  bins.pools_rare =
      column.is_nominal &&
      column.n_ranks > std::min(kManyLevels, kManyLevelsShare * problem_.cases.total(samples));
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

// Makes a category of each bin that has rows.
void ChaidChooser::tally(Variable variable, Samples samples) {
  const Bins& bins = bins_[variable];
  // A node with fewer rows than there are bins looks only at its own, so that it costs little.
  const bool is_sparse = bins.size > samples.size();
  std::vector<Branch> listed(is_sparse ? samples.size() : bins.size);
  problem_.ranks[variable].read([&](const auto* ranks) {
    const auto bin_of = [&](const Sample& sample) { return bins.of_rank[ranks[sample.row]]; };
    if (!is_sparse) {
      std::iota(listed.begin(), listed.end(), 0);
      scratch_.reset(listed.size(), samples[0].value);
      for (const Sample& sample : samples) scratch_.add(bin_of(sample), sample);
      return;
    }
    std::transform(samples.begin(), samples.end(), listed.begin(), bin_of);
    std::sort(listed.begin(), listed.end());
    listed.erase(std::unique(listed.begin(), listed.end()), listed.end());
    scratch_.reset(listed.size(), samples[0].value);
    for (const Sample& sample : samples) {
      const Branch bin = bin_of(sample);
      const auto place = std::lower_bound(listed.begin(), listed.end(), bin) - listed.begin();
      scratch_.add(bin == kNoBranch ? kNoBranch : place, sample);
    }
  });

  categories_.reset(0, scratch_.origin());
  present_bins_.clear();
  const auto keep_if_present = [&](Branch bin, const double* cell) {
    if (scratch_.weight(cell) <= 0) return;
    categories_.add_cell(categories_.add_branch(), cell);
    present_bins_.push_back(bin);
  };
  for (std::size_t i = 0; i < listed.size(); ++i) keep_if_present(listed[i], scratch_.cell(i));
  keep_if_present(kNoBranch, scratch_.cell(kNoBranch));
  category_of_.resize(present_bins_.size());
  std::iota(category_of_.begin(), category_of_.end(), 0);
}

// The pool does not depend on the response, so the tests that follow stay valid.
void ChaidChooser::pool_rare_categories() {
  const auto size = [&](std::size_t i) { return categories_.n_cases(categories_.cell(i)); };
  std::vector<std::size_t> apart;
  for (std::size_t i = 0; i < present_bins_.size(); ++i) {
    if (reaches(size(i), 2)) apart.push_back(i);
  }
  if (apart.size() > kMostCategories) {
    std::stable_sort(apart.begin(), apart.end(), [&](std::size_t a, std::size_t b) {
      return std::round(size(a)) > std::round(size(b));
    });
    apart.resize(kMostCategories);
    std::sort(apart.begin(), apart.end());
  }

  scratch_.reset(0, categories_.origin());
  std::optional<std::size_t> pool;
  for (std::size_t i = 0; i < present_bins_.size(); ++i) {
    const bool is_apart =
        present_bins_[i] == kNoBranch || std::binary_search(apart.begin(), apart.end(), i);
    if (!is_apart && !pool) pool = scratch_.add_branch();
    category_of_[i] = is_apart ? scratch_.add_branch() : pool.value_or(0);
    scratch_.add_cell(category_of_[i], categories_.cell(i));
  }
  std::swap(categories_, scratch_);
}

std::optional<CandidateNode> ChaidChooser::candidate_for(Variable variable, Samples samples,
                                                         double design_effect, Worker& worker) {
  tally(variable, samples);
  if (bins_[variable].pools_rare) pool_rare_categories();
  worker.checkpoint(2 * samples.size());
  if (categories_.n_branches() < 2) return std::nullopt;

  const Categories categories{categories_, !problem_.ranks[variable].is_nominal,
                              present_bins_.back() == kNoBranch, design_effect};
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
  std::vector<Branch> group_of(categories_.n_branches());
  for (std::size_t group = 0; group < merged.groups.size(); ++group) {
    for (const std::size_t category : merged.groups[group]) {
      group_of[category] = static_cast<Branch>(group);
    }
  }
  std::vector<Branch> branches(bins.size, kNoBranch);
  for (std::size_t i = 0; i < present_bins_.size(); ++i) {
    const Branch bin = present_bins_[i];
    (bin == kNoBranch ? node.default_branch : branches[bin]) = group_of[category_of_[i]];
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
  const double design_effect = response_design_effect(samples, problem_.n_classes, problem_.cases);
  std::vector<CandidateNode> candidates;
  for (Variable variable = 0; variable < bins_.size(); ++variable) {
    std::optional<CandidateNode> candidate =
        candidate_for(variable, samples, design_effect, worker);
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
