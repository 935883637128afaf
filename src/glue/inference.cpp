#include "glue/tree.h"
#include "methods/inference/fit.h"

Rcpp::List cpp_inference_tree(SEXP input, SEXP response, SEXP settings, SEXP execution) {
  using namespace coppice;
  glue::Training training = glue::read_training(input, response);
  const Table& table = training.table;
  const Execution how = glue::read_execution(execution);
  const RankedTable ranks = rank_table(table, how);
  const inference::Problem problem{
      table, ranks, glue::flag(response, "is_ordered") ? 0 : training.n_classes, training.cases};
  const inference::Control control{glue::real(settings, "alpha"),
                                   glue::real(settings, "minsplit"),
                                   glue::real(settings, "minbucket"),
                                   glue::count(settings, "maxdepth"),
                                   [](double x, double df) { return R::pchisq(x, df, 0, 0); },
                                   how.threads};

  inference::Fit fit;
  NodeSummaries summaries(training.n_classes);
  // A single task runs on this thread, so it may call R.
  run_tasks(how, 1, [&](std::size_t /*task*/, Worker& worker) {
    fit = inference::fit(problem, training.samples, control, worker);
    summaries.fill(fit.tree, table, training.samples, worker, {false, 0, training.cases});
  });

  const std::vector<NodeId> order = fit.tree.preorder();
  using Rcpp::Named;
  const Rcpp::List own = Rcpp::List::create(
      Named("stop") = glue::each<int>(order, [&](NodeId id) { return fit.tests[id].stop; }),
      Named("p_value") =
          glue::each<double>(order, [&](NodeId id) { return fit.tests[id].p_value; }));
  return glue::write_fitted_tree(fit.tree, summaries, order, own);
}
