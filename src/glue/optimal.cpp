#include <algorithm>

#include "glue/tree.h"
#include "methods/optimal/fit.h"

Rcpp::List cpp_optimal_tree(SEXP input, SEXP response, SEXP settings, SEXP execution) {
  using namespace coppice;
  glue::Training training = glue::read_training(input, response);
  const Table& table = training.table;
  glue::require(training.samples.size() == table.n_rows, "weights");
  const Execution asked = glue::read_execution(execution);
  std::atomic<bool> is_interrupted{false};
  const optimal::Deadline deadline{std::chrono::steady_clock::now(),
                                   glue::real(settings, "time_limit"), is_interrupted};
  const optimal::Control control{glue::count(settings, "maxdepth"),
                                 glue::real(settings, "minbucket"),
                                 glue::real(settings, "cp"),
                                 glue::real(settings, "known_cost"),
                                 deadline,
                                 asked.threads};

  // Progress is shown in seconds. With `keeps_best`, an interrupt ends the search without an error,
  // and the best tree so far is returned.
  const bool keeps_best = glue::flag(settings, "keeps_best");
  const auto watch = [&](std::size_t /*n_done*/, std::size_t /*n_tasks*/) {
    constexpr double kMostSeconds = 1e6;
    const double n_seconds = std::clamp(deadline.seconds, 1.0, kMostSeconds);
    try {
      asked.watch(static_cast<std::size_t>(std::min(deadline.elapsed(), n_seconds)),
                  static_cast<std::size_t>(n_seconds));
    } catch (const Rcpp::internal::InterruptedException&) {
      if (!keeps_best) throw;
      is_interrupted = true;
    }
  };

  optimal::Fit fit;
  NodeSummaries summaries(training.n_classes);
  run_tasks({asked.threads, watch}, 1, [&](std::size_t /*task*/, Worker& worker) {
    fit = optimal::fit({table, training.samples, training.n_classes, training.cases}, control,
                       worker);
    summaries.fill(fit.tree, table, training.samples, worker, {false, 0, training.cases});
  });

  const std::vector<NodeId> order = fit.tree.preorder();
  using Rcpp::Named;
  const Rcpp::List own = Rcpp::List::create(
      Named("takes_missing") =
          glue::each<bool>(order, [&](NodeId id) -> bool { return fit.takes_missing[id]; }),
      Named("cost") = fit.cost, Named("bound") = fit.bound,
      Named("was_interrupted") = is_interrupted.load(),
      Named("ordered_factors") =
          glue::each<int>(fit.ordered_factors, [](Variable variable) { return variable + 1; }));
  return glue::write_fitted_tree(fit.tree, summaries, order, own);
}
