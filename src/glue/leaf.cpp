// Model trees. R/leaf-model.R describes the form that their models have in R.
#include <algorithm>
#include <utility>

#include "glue/folds.h"
#include "glue/tree.h"
#include "methods/leaf/lmt_fit.h"
#include "methods/leaf/m5_fit.h"
#include "methods/leaf/nbtree_fit.h"
#include "methods/leaf/predict.h"

namespace coppice::glue {
namespace {

using Rcpp::Named;

bool are_alike(const Table& a, const Table& b) {
  const auto is_same_kind = [](const Column& x, const Column& y) {
    return x.n_levels() == y.n_levels() && x.scale() == y.scale();
  };
  return a.n_rows == b.n_rows && std::equal(a.columns.begin(), a.columns.end(), b.columns.begin(),
                                            b.columns.end(), is_same_kind);
}

// Reads a call's arguments, and writes the tree that was fitted to them.
class LeafCall {
 public:
  LeafCall(SEXP input, SEXP response, SEXP control, SEXP execution)
      : how(read_execution(execution)) {
    Training training = read_training(input, response);
    problem.table = std::move(training.table);
    routed_table_ = read_table(field(input, "routed_table"));
    require(are_alike(routed_table_, problem.table), "routed_table");
    problem.samples = std::move(training.samples);
    problem.cases = training.cases;
    problem.n_classes = training.n_classes;
    problem.min_split = row_count(control, "minsplit");
    problem.min_bucket = std::max<std::size_t>(1, row_count(control, "minbucket"));
    problem.max_depth = count(control, "maxdepth");
    problem.way = choice(control, "way", ScanWay::bound);
  }

  Rcpp::List write(const leaf::ModelTree& grown, SEXP details = R_NilValue) const {
    const NodeSummaries summaries = leaf::summarise_nodes(grown.tree, routed_table_, problem, how);
    const std::vector<NodeId> order = grown.tree.preorder();
    const Rcpp::List own =
        Rcpp::List::create(Named("models") = write_models(grown, order),
                           Named("could_split") = grown.could_split, Named("details") = details);
    return write_fitted_tree(grown.tree, summaries, order, own);
  }

  leaf::Problem problem{};
  Execution how;

 private:
  static Rcpp::List write_models(const leaf::ModelTree& grown, const std::vector<NodeId>& order) {
    std::vector<int> nodes;
    std::vector<int> n_terms;
    leaf::LeafModel all;
    const auto append = [](auto& to, const auto& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (grown.tree[order[i]].default_branch != kNoBranch) continue;
      const leaf::LeafModel& model = grown.models[order[i]];
      nodes.push_back(static_cast<int>(i + 1));
      n_terms.push_back(static_cast<int>(model.terms.size()));
      append(all.intercepts, model.intercepts);
      append(all.terms, model.terms);
      append(all.coefficients, model.coefficients);
    }
    std::vector<double> positions;
    for (const leaf::Coding& coding : grown.codings) append(positions, coding.positions);
    return Rcpp::List::create(
        Named("node") = nodes, Named("n_terms") = n_terms, Named("intercepts") = all.intercepts,
        Named("variable") =
            each<int>(all.terms, [](const leaf::Term& t) { return t.variable + 1; }),
        Named("is_line") = each<int>(all.terms, [](const leaf::Term& t) { return t.is_line; }),
        Named("lower") = each<double>(all.terms, [](const leaf::Term& t) { return t.lower; }),
        Named("upper") = each<double>(all.terms, [](const leaf::Term& t) { return t.upper; }),
        Named("coefficients") = all.coefficients,
        Named("fill") = each<double>(grown.codings, [](const leaf::Coding& c) { return c.fill; }),
        Named("positions") = positions);
  }

  Table routed_table_;  // the training rows as they are predicted
};

std::vector<leaf::Coding> read_codings(SEXP models, const Table& table) {
  const Span<const double> fills = reals(models, "fill", table.columns.size());
  const bool reorders = !reals(models, "positions").empty();
  Pieces<double> positions(reals(models, "positions"), "positions");
  std::vector<leaf::Coding> codings;
  for (std::size_t j = 0; j < fills.size(); ++j) {
    const Column& x = table.columns[j];
    const auto own =
        positions.take(reorders && x.is_nominal() ? static_cast<int>(x.n_levels()) : 0);
    codings.push_back({fills[j], {own.begin(), own.end()}});
  }
  return codings;
}

// The models by their row of the node table. Only those that are `wanted` are read, so that a few
// rows do not pay for a large tree.
std::vector<leaf::LeafModel> read_models(SEXP models, const std::vector<bool>& wanted,
                                         std::size_t n_variables, std::size_t width) {
  const std::vector<std::uint32_t> owners = indices(models, "node", wanted.size());
  const Span<const int> n_terms = integers(models, "n_terms", owners.size());
  const Span<const double> intercepts = reals(models, "intercepts", owners.size() * width);
  const Span<const int> variables = integers(models, "variable");
  const Span<const int> is_line = integers(models, "is_line", variables.size());
  const Span<const double> lower = reals(models, "lower", variables.size());
  const Span<const double> upper = reals(models, "upper", variables.size());
  const Span<const double> coefficients = reals(models, "coefficients", variables.size() * width);

  std::vector<leaf::LeafModel> result(wanted.size());
  for (std::size_t i = 0, next = 0; i < owners.size(); next += n_terms[i++]) {
    require(n_terms[i] >= 0 && next + n_terms[i] <= variables.size(), "n_terms");
    if (!wanted[owners[i]]) continue;
    const Span<const double> first = intercepts.slice(i * width, width);
    const Span<const double> rest = coefficients.slice(next * width, n_terms[i] * width);
    leaf::LeafModel model{{first.begin(), first.end()}, {}, {rest.begin(), rest.end()}};
    model.terms.reserve(n_terms[i]);
    for (std::size_t t = next; t < next + n_terms[i]; ++t) {
      const Variable variable = static_cast<Variable>(variables[t]) - 1;
      require(variable < n_variables, "variable");
      model.terms.push_back({variable, is_line[t] != 0, lower[t], upper[t]});
    }
    result[owners[i]] = std::move(model);
  }
  for (std::size_t node = 0; node < wanted.size(); ++node) {
    require(!wanted[node] || !result[node].intercepts.empty(), "node");
  }
  return result;
}

}  // namespace
}  // namespace coppice::glue

Rcpp::List cpp_m5(SEXP input, SEXP response, SEXP control, SEXP execution) {
  using namespace coppice;
  glue::LeafCall call(input, response, control, execution);
  const leaf::m5::Control settings{glue::flag(control, "prune"), glue::real(control, "smoothing")};
  return call.write(leaf::m5::fit(call.problem, settings, call.how));
}

Rcpp::List cpp_lmt(SEXP input, SEXP response, SEXP control, SEXP execution) {
  using namespace coppice;
  using glue::each;
  glue::LeafCall call(input, response, control, execution);
  glue::require(call.problem.n_classes > 0, "n_classes");
  const leaf::lmt::Control settings{
      glue::choice(control, "stopping", leaf::lmt::Stopping::aic),
      glue::count(control, "iterations"), glue::real(control, "trim"), glue::flag(control, "prune"),
      glue::read_folds(control, call.problem.table.n_rows, call.problem.cases.counts)};
  const leaf::lmt::Fit fit = leaf::lmt::fit(call.problem, settings, call.how);
  const auto n = static_cast<double>(call.problem.n_rows());
  const Rcpp::List details = Rcpp::List::create(
      Rcpp::Named("iterations") = static_cast<int>(fit.n_iterations),
      Rcpp::Named("leaves") = each<int>(fit.steps, [](auto step) { return step.n_splits + 1; }),
      Rcpp::Named("error") = each<double>(fit.steps, [n](auto step) { return step.risk / n; }),
      Rcpp::Named("cv_error") = each<double>(fit.errors, [n](auto e) { return e.sum / n; }));
  return call.write(fit.grown, details);
}

Rcpp::List cpp_nbtree(SEXP input, SEXP response, SEXP control, SEXP execution) {
  using namespace coppice;
  glue::LeafCall call(input, response, control, execution);
  glue::require(call.problem.n_classes > 0, "n_classes");
  return call.write(leaf::nbtree::fit(call.problem, glue::real(control, "saving"), call.how));
}

// The columns of a matrix: each row's number or, with classes, their probabilities. `ends` has the
// `node` at which each row ends, and the tree's `n_nodes`.
Rcpp::NumericVector cpp_leaf_scores(SEXP ends, SEXP models, SEXP table, SEXP execution) {
  using namespace coppice;
  const Table predictors = glue::read_table(table);
  const std::size_t n_rows = predictors.n_rows;
  const std::size_t n_classes = glue::integers(models, "classes").size();
  const std::size_t width = std::max<std::size_t>(n_classes, 1);
  std::vector<bool> is_reached(glue::count(ends, "n_nodes"));
  const std::vector<std::uint32_t> nodes = glue::indices(ends, "node", is_reached.size(), n_rows);
  for (const std::uint32_t node : nodes) is_reached[node] = true;
  const std::vector<leaf::LeafModel> by_node =
      glue::read_models(models, is_reached, predictors.columns.size(), width);
  const std::vector<leaf::Coding> codings = glue::read_codings(models, predictors);
  Rcpp::NumericVector result(Rcpp::no_init(static_cast<R_xlen_t>(n_rows * width)));
  leaf::predict({by_node, codings, n_classes}, predictors, nodes, result.begin(),
                glue::read_execution(execution));
  return result;
}
