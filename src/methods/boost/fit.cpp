#include "methods/boost/fit.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>

namespace coppice::boost {
namespace {

// The folds of a recipe run this many rounds on their own before their losses are compared.
constexpr std::size_t kRoundsInStep = 10;

// The runs of one recipe, which all stop at the same round.
class RecipeRuns {
 public:
  RecipeRuns(const Objective& objective, const Plan& plan, std::size_t recipe)
      : plan_(plan), rate_(plan.recipes[recipe].learning_rate) {
    for (const RowRoles roles : plan.folds) {
      const auto run = static_cast<std::uint32_t>(recipe * plan.folds.size() + runs_.size());
      runs_.emplace_back(objective, plan.recipes[recipe], roles, RunSeed{plan.seed, run},
                         plan.first_round, plan.sums);
    }
  }

  // It is empty once they have stopped.
  std::vector<Booster>& runs() { return runs_; }
  RecipeFit& result() { return result_; }

  // Takes in the rounds that have been run, and stops the runs if it is time to.
  void review() {
    if (runs_.empty()) return;
    const std::size_t n_rounds = runs_[0].losses().size();
    while (result_.fitted_losses.size() < n_rounds) add_losses(result_.fitted_losses.size());
    if (n_rounds == plan_.most_rounds || (holds_out() && has_stalled())) stop();
  }

 private:
  bool holds_out() const { return plan_.folds[0].held_out != nullptr; }

  void add_losses(std::size_t round) {
    MeanLosses total;
    for (const Booster& run : runs_) {
      total.fitted += run.losses()[round].fitted;
      total.held_out_sum += run.losses()[round].held_out_sum;
      total.held_out_weight += run.losses()[round].held_out_weight;
    }
    result_.fitted_losses.push_back(total.fitted / runs_.size());
    std::vector<double>& held_out = result_.held_out_losses;
    if (holds_out()) held_out.push_back(total.held_out_sum / total.held_out_weight);
    if (!holds_out() || round == 0 || held_out[round] < held_out[result_.n_rounds - 1]) {
      result_.n_rounds = round + 1;
    }
  }

  // Whether the latest rounds have gained next to nothing. A slower rate, or a longer run, is given
  // more of them to prove itself.
  bool has_stalled() const {
    const std::vector<double>& losses = result_.held_out_losses;
    const double patience = std::max(10.0, 1.5 / rate_) + 0.1 * losses.size();
    if (patience >= losses.size()) return false;
    const double before =
        *std::min_element(losses.begin(), losses.end() - static_cast<std::ptrdiff_t>(patience));
    const double best = losses[result_.n_rounds - 1];
    // One wild response can make up nearly all of the loss, but not of what has been gained.
    const double gained = losses[0] - best;
    return before - best <= 5e-4 * std::min(std::abs(before), 20 * gained) + 1e-6 * gained;
  }

  void stop() {
    for (Booster& run : runs_) {
      std::move(run.trees().begin(), run.trees().end(), std::back_inserter(result_.trees));
      result_.sums.push_back(run.take_sums());
    }
    runs_.clear();
  }

  const Plan& plan_;
  double rate_;
  std::vector<Booster> runs_;
  RecipeFit result_;
};

std::vector<Booster*> unfinished_runs(std::vector<RecipeRuns>& recipes) {
  std::vector<Booster*> runs;
  for (RecipeRuns& recipe : recipes) {
    recipe.review();
    for (Booster& run : recipe.runs()) runs.push_back(&run);
  }
  return runs;
}

}  // namespace

std::vector<RecipeFit> fit(const Predictors& predictors, const Objective& objective,
                           const Plan& plan, const Execution& execution) {
  // Folds are the simplest work to share. A single fold's threads share each round instead.
  const bool shares_runs = plan.folds.size() > 1;
  const std::size_t n_runs = plan.recipes.size() * plan.folds.size();
  const std::size_t runs_at_once = shares_runs ? std::min(execution.threads, n_runs) : 1;
  const std::size_t threads_per_run = execution.threads / runs_at_once;
  const std::size_t width = objective.loss.width();
  const bool shares_outputs =
      Workspace::shares_outputs(objective.response.n_rows, width, threads_per_run);
  const BinnedTable table = bin_table(predictors, objective.response.counts, plan.n_bins,
                                      shares_outputs ? 1 : threads_per_run, execution);

  std::vector<RecipeRuns> recipes;
  recipes.reserve(plan.recipes.size());
  for (std::size_t i = 0; i < plan.recipes.size(); ++i) recipes.emplace_back(objective, plan, i);
  std::atomic<std::size_t> n_rounds{0};
  const auto run_all = [&](std::size_t /*task*/, Worker& leader) {
    const Execution nested = leader.nested(runs_at_once);
    PerWorker<Workspace> workspaces(nested);
    for (auto runs = unfinished_runs(recipes); !runs.empty(); runs = unfinished_runs(recipes)) {
      const std::size_t n_more = std::min(kRoundsInStep, plan.most_rounds - n_rounds);
      run_tasks(nested, runs.size(), [&](std::size_t i, Worker& worker) {
        Workspace& workspace = workspaces.of(worker, table, width, threads_per_run);
        for (std::size_t round = 0; round < n_more; ++round) runs[i]->add_round(workspace, worker);
      });
      n_rounds += n_more;
      leader.check();
    }
  };
  run_tasks(execution.reporting(n_rounds, plan.most_rounds), 1, run_all);

  std::vector<RecipeFit> fits;
  fits.reserve(recipes.size());
  for (RecipeRuns& recipe : recipes) fits.push_back(std::move(recipe.result()));
  return fits;
}

}  // namespace coppice::boost
