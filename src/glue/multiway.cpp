#include "glue/multiway.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "glue/tree.h"
#include "methods/multiway/chaid_chooser.h"
#include "methods/multiway/fit.h"

namespace coppice::glue {
namespace {

multiway::ChaidRules read_chaid_rules(SEXP chaid, double min_cases) {
  const multiway::TailProbabilities tails{
      [](double x, double df) { return R::pchisq(x, df, 0, 1); },
      [](double x, double df1, double df2) { return R::pf(x, df1, df2, 0, 1); }};
  return {{std::log(real(chaid, "alpha_merge")), std::log(real(chaid, "alpha_resplit")), min_cases,
           tails},
          std::log(real(chaid, "alpha")),
          count(chaid, "bins")};
}

// `function` takes a variable's number and a matrix of branches by classes, and gives one number.
double ask_relevance(SEXP function, Variable variable, const BranchTable& table) {
  const std::vector<double> counts(table.cell(0), table.cell(table.n_branches()));
  const Rcpp::Function relevance(function);
  return Rcpp::as<double>(relevance(variable + 1.0, write_rows(counts, table.width())));
}

// `function` is draw_counts() in R, or its like.
std::vector<double> ask_draw(SEXP function, const std::vector<double>& counts, double size) {
  const Rcpp::Function draw(function);
  auto drawn = Rcpp::as<std::vector<double>>(draw(counts, size));
  const auto is_within = [](double part, double whole) { return part >= 0 && part <= whole; };
  require(std::equal(drawn.begin(), drawn.end(), counts.begin(), counts.end(), is_within) &&
              std::any_of(drawn.begin(), drawn.end(), [](double x) { return x >= 1; }),
          "draw");
  return drawn;
}

multiway::Control read_multiway_control(SEXP settings, const SearchProblem& problem,
                                        std::size_t threads) {
  multiway::Control control;
  control.threads = threads;
  control.limits = {real(settings, "minsplit"), count(settings, "maxdepth"),
                    real(settings, "minvariance")};
  control.pruning = choice(settings, "pruning", multiway::Pruning::reduced_error);
  const double confidence = real(settings, "confidence");
  control.error_based = {confidence, R::qnorm(confidence, 0, 1, 0, 0), flag(settings, "raise"),
                         problem.cases};
  control.least_fraction = real(settings, "least_fraction");
  if (control.pruning == multiway::Pruning::reduced_error) {
    const Span<const double> held_out = reals(settings, "held_out", problem.table.n_rows);
    control.held_out.assign(held_out.begin(), held_out.end());
  }
  control.window = count(settings, "window");
  control.draw = [function = field(settings, "draw")](const auto& counts, double size) {
    return ask_draw(function, counts, size);
  };
  return control;
}

Rcpp::List write_ratings(const multiway::GrownTree& grown, const std::vector<NodeId>& order) {
  std::vector<int> nodes;
  std::vector<Rating> all;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::vector<Rating>& own = grown.ratings[order[i]];
    all.insert(all.end(), own.begin(), own.end());
    nodes.resize(all.size(), static_cast<int>(i + 1));
  }
  return Rcpp::List::create(
      Rcpp::Named("node") = nodes,
      Rcpp::Named("variable") = each<int>(all, [](const Rating& x) { return x.variable + 1; }),
      Rcpp::Named("merit") = each<double>(all, [](const Rating& x) { return x.merit; }));
}

}  // namespace

SearchRules read_search_rules(SEXP settings) {
  return {choice(settings, "measure", CriterionKind::chi_square),
          choice(settings, "missing", MissingScoring::branch),
          real(settings, "minbucket"),
          flag(settings, "binary"),
          flag(settings, "c45_cuts"),
          choice(settings, "way", ScanWay::bound)};
}

std::unique_ptr<Chooser> read_chooser(SEXP settings, const SearchProblem& problem, Samples samples,
                                      const Execution& execution) {
  ChoiceRules rules{read_search_rules(settings),
                    choice(settings, "merit", Merit::ratio_above_mean),
                    count(settings, "mtry"),
                    count(settings, "seed"),
                    nullptr,
                    flag(settings, "splits_without_gain")};
  require(rules.search.criterion != CriterionKind::poisson &&
              (rules.search.criterion == CriterionKind::squared_error) == (problem.n_classes == 0),
          "measure");
  require(rules.search.min_weight >= 0, "minbucket");
  if (SEXP chaid = field(settings, "chaid"); !Rf_isNull(chaid)) {
    return std::make_unique<multiway::ChaidChooser>(
        problem, read_chaid_rules(chaid, rules.search.min_weight), samples);
  }
  if (SEXP function = field(settings, "relevance"); !Rf_isNull(function)) {
    rules.relevance = [function](Variable variable, const BranchTable& table) {
      return ask_relevance(function, variable, table);
    };
  }
  return std::make_unique<ScoreChooser>(problem, std::move(rules), execution);
}

}  // namespace coppice::glue

Rcpp::List cpp_multiway(SEXP input, SEXP response, SEXP settings, SEXP execution) {
  using namespace coppice;
  glue::Training training = glue::read_training(input, response);
  const Table& table = training.table;
  const Execution how = glue::read_execution(execution);
  const RankedTable ranks = rank_table(table, how);
  const SearchProblem problem{table, ranks, training.n_classes, training.cases};
  const auto chooser = glue::read_chooser(settings, problem, training.samples, how);
  const multiway::Control control = glue::read_multiway_control(settings, problem, how.threads);

  multiway::Fit fit{{}, NodeSummaries(problem.n_classes), {}};
  // A single task runs on this thread, so the chooser may call R.
  run_tasks(how, 1, [&](std::size_t /*task*/, Worker& worker) {
    fit = multiway::fit(problem, std::move(training.samples), control, *chooser, worker);
  });

  const std::vector<NodeId> order = fit.grown.tree.preorder();
  using Rcpp::Named;
  const Rcpp::List own = Rcpp::List::create(
      Named("stop") = glue::each<int>(order, [&](NodeId id) { return fit.grown.stops[id]; }),
      Named("ratings") = glue::write_ratings(fit.grown, order),
      Named("counts") = fit.growing_counts);
  return glue::write_fitted_tree(fit.grown.tree, fit.summaries, order, own);
}
