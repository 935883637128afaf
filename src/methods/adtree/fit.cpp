#include "methods/adtree/fit.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "methods/adtree/criterion.h"
#include "split/cut_scan.h"
#include "tree/binary_split.h"

namespace coppice::adtree {
namespace {

class Booster {
 public:
  Booster(const Problem& problem, Samples samples, Counts counts, Worker& worker)
      : problem_(problem),
        counts_(counts),
        worker_(worker),
        samples_(samples.begin(), samples.end()),
        cuts_(node_) {
    node_.rules.way = problem.way;
    members_.emplace_back(samples.size());
    std::iota(members_[0].begin(), members_[0].end(), 0);
    model_.root = boost(0);
    model_.n_rows = {counts.total(samples)};
  }

  const Model& model() const { return model_; }

  // Runs one iteration, and returns the rule that it added or changed, if any gains.
  std::optional<std::size_t> step() {
    const std::optional<Rule> found = search();
    if (!found) return std::nullopt;
    const std::size_t r = find_or_add(*found);
    for (const Side side : {0, 1}) model_.rules[r].values[side] += boost(2 * r + 1 + side);
    return r;
  }

 private:
  // Returns the node's value under the present weights, and reweighs its rows by it.
  double boost(PredictionNode id) {
    double weights[2] = {0, 0};
    for (const std::uint32_t i : members_[id]) ExponentialLoss::Tally()(weights, samples_[i]);
    const double value = prediction_value(weights);
    const double factors[2] = {std::exp(value), std::exp(-value)};
    for (const std::uint32_t i : members_[id]) samples_[i].weight *= factors[samples_[i].label];
    return value;
  }

  // Every test under every prediction node. Ties go to the oldest node and the earliest column.
  std::optional<Rule> search() {
    std::optional<Rule> found;
    Division best;
    for (PredictionNode id = 0; id < members_.size(); ++id) {
      const NodeTotals totals = open(id);
      if (id == 0) best.gain_to_beat = totals.tolerance;
      if (totals.is_pure || node_.criterion.most_gain() <= best.gain_to_beat) continue;
      std::optional<Variable> winner;
      for (Variable j = 0; j < problem_.ranks.size(); ++j) {
        const RankedColumn& column = problem_.ranks[j];
        if (column.n_ranks < 2) continue;
        if (column.is_nominal ? improve_by_level(column, best) : cuts_.improve(column, best)) {
          winner = j;
        }
        worker_.checkpoint(node_.samples.size());
      }
      if (winner) found = Rule{id, make_test(*winner, best.last_low)};
    }
    return found;
  }

  NodeTotals open(PredictionNode id) {
    const std::vector<std::uint32_t>& members = members_[id];
    Sample* const gathered = gathered_.reserve(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) gathered[i] = samples_[members[i]];
    node_.samples = {gathered, members.size()};
    const NodeTotals totals = node_.criterion.open(node_.samples);
    node_.tolerance = totals.tolerance;
    cuts_.plan();
    worker_.checkpoint(members.size());
    return totals;
  }

  // Tries each level against the rest, and leaves the winner in `last_low`.
  bool improve_by_level(const RankedColumn& column, Division& best) {
    const Groups levels = levels_.zeroed(column.n_ranks + std::size_t{1}, 2);
    column.read([&](const auto* codes) {
      for (const Sample& sample : node_.samples) {
        ++levels.counts[codes[sample.row]];
        ExponentialLoss::Tally()(levels.cell(codes[sample.row]), sample);
      }
    });
    const ExponentialLoss::Sweep sweep = node_.criterion.sweep(levels.cell(kMissingRank));
    const std::size_t n_observed = node_.samples.size() - levels.counts[kMissingRank];
    bool improved = false;
    for (Rank level = 1; level <= column.n_ranks; ++level) {
      if (levels.counts[level] == 0 || levels.counts[level] == n_observed) continue;
      const double gain = sweep.gain_at(levels.cell(level)[0], levels.cell(level)[1]);
      if (gain > best.gain_to_beat) {
        best.gain_to_beat = gain + node_.tolerance;
        best.last_low = level;
        improved = true;
      }
    }
    return improved;
  }

  Test make_test(Variable variable, Rank rank) const {
    if (problem_.ranks[variable].is_nominal) return {variable, true, static_cast<double>(rank)};
    const Split split =
        midpoint_split(problem_.table, problem_.ranks, variable, node_.samples, rank);
    return {variable, false, split.cuts[0], split.margin};
  }

  std::size_t count_rows(const std::vector<std::uint32_t>& members) const {
    if (counts_.are_unit()) return members.size();
    double total = 0;
    for (const std::uint32_t i : members) total += counts_[samples_[i].row];
    return static_cast<std::size_t>(total);
  }

  // A rule that is found again is not repeated, but has its values raised.
  std::size_t find_or_add(const Rule& rule) {
    std::vector<Rule>& rules = model_.rules;
    for (std::size_t r = 0; r < rules.size(); ++r) {
      if (rules[r].parent == rule.parent && rules[r].test.variable == rule.test.variable &&
          rules[r].test.cut == rule.test.cut) {
        return r;
      }
    }
    const Column& x = problem_.table.columns[rule.test.variable];
    std::vector<std::uint32_t> sides[3];
    for (const std::uint32_t i : members_[rule.parent]) {
      sides[rule.test.side_for(x[samples_[i].row])].push_back(i);
    }
    for (const Side side : {0, 1}) {
      model_.n_rows.push_back(count_rows(sides[side]));
      members_.push_back(std::move(sides[side]));
    }
    rules.push_back(rule);
    return rules.size() - 1;
  }

  const Problem& problem_;
  Counts counts_;
  Worker& worker_;
  Model model_;
  std::vector<Sample> samples_;                      // with their boosted weights
  std::vector<std::vector<std::uint32_t>> members_;  // of each prediction node, among samples_

  OpenNode<ExponentialLoss> node_{};
  CutScan<ExponentialLoss> cuts_;
  GroupStore levels_;
  Scratch<Sample> gathered_;
};

bool reaches(const Model& model, PredictionNode id, const Table& table, Row row) {
  while (id > 0) {
    const Rule& rule = model.rules[(id - 1) / 2];
    if (rule.test.side_for(table.columns[rule.test.variable][row]) != (id - 1) % 2) return false;
    id = rule.parent;
  }
  return true;
}

std::vector<double> held_out_errors(const Problem& problem, const FoldParts<Sample>& parts,
                                    std::size_t n_iterations, Worker& worker) {
  Booster booster(problem, parts.training, Counts(parts.training_counts), worker);
  const Samples held_out = parts.held_out;
  std::vector<double> scores(held_out.size(), booster.model().root);
  std::vector<Rule> applied(n_iterations);  // each rule, as the scores have it so far
  std::vector<double> errors;
  while (true) {
    double error = 0;
    for (std::size_t i = 0; i < held_out.size(); ++i) {
      if ((scores[i] > 0) != (held_out[i].label == 1)) error += held_out[i].weight;
    }
    errors.push_back(error);
    const auto r = errors.size() > n_iterations ? std::nullopt : booster.step();
    if (!r) break;
    const Rule& rule = booster.model().rules[*r];
    for (std::size_t i = 0; i < held_out.size(); ++i) {
      const Row row = held_out[i].row;
      if (!reaches(booster.model(), rule.parent, problem.table, row)) continue;
      const Side side = rule.test.side_for(problem.table.columns[rule.test.variable][row]);
      scores[i] += rule.values[side] - applied[*r].values[side];
    }
    applied[*r] = rule;
  }
  errors.resize(n_iterations + 1, errors.back());
  return errors;
}

Model fit_all_rows(const Problem& problem, std::size_t n_iterations, const Execution& execution) {
  Model model;
  run_tasks(execution, 1, [&](std::size_t /*task*/, Worker& worker) {
    Booster booster(problem, problem.samples, problem.counts, worker);
    for (std::size_t i = 0; i < n_iterations; ++i) {
      if (!booster.step()) break;
    }
    model = booster.model();
  });
  return model;
}

// The weight of the held-out rows that are misclassified after 0, ..., n_iterations iterations.
std::vector<double> cross_validate(const Problem& problem, const Folds& folds,
                                   std::size_t n_iterations, const Execution& execution) {
  const auto fit_fold = [&](const FoldParts<Sample>& parts, Worker& worker) {
    return held_out_errors(problem, parts, n_iterations, worker);
  };
  return sum_over_folds(run_folds(folds, problem.samples, execution, fit_fold));
}

}  // namespace

Fit fit(const Problem& problem, const Folds& folds, std::size_t most_iterations,
        const Execution& execution) {
  std::size_t n_iterations = most_iterations;
  std::vector<double> errors;
  if (folds.size > 0) {
    errors = cross_validate(problem, folds, most_iterations, execution);
    n_iterations = std::min_element(errors.begin(), errors.end()) - errors.begin();
    const std::size_t n_rows = problem.counts.total(problem.samples);
    for (double& error : errors) error /= n_rows;
  }
  return {fit_all_rows(problem, n_iterations, execution), n_iterations, std::move(errors)};
}

}  // namespace coppice::adtree
