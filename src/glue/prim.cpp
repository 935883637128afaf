#include <cmath>

#include "glue/folds.h"
#include "methods/prim/fit.h"

namespace coppice::glue {
namespace {

using Rcpp::Named;

// `excluded` has an entry for each level of each face on levels, end to end.
Rcpp::List write_faces(const std::vector<prim::Face>& faces) {
  std::vector<int> excluded;
  for (const prim::Face& face : faces) {
    excluded.insert(excluded.end(), face.excluded_levels.begin(), face.excluded_levels.end());
  }
  return Rcpp::List::create(
      Named("variable") = each<int>(faces, [](const auto& f) { return f.variable + 1; }),
      Named("side") = each<int>(faces, [](const auto& f) { return static_cast<int>(f.side) + 1; }),
      Named("cut") = each<double>(faces, [](const auto& f) { return f.cut; }),
      Named("margin") = each<double>(faces, [](const auto& f) { return f.margin; }),
      Named("excluded") = excluded);
}

prim::Box read_faces(SEXP faces, const Table& table) {
  const Span<const double> cuts = reals(faces, "cut");
  const auto variables = indices(faces, "variable", table.columns.size(), cuts.size());
  const auto sides =
      indices(faces, "side", static_cast<int>(prim::Side::observed) + 1, cuts.size());
  Pieces<int> excluded(integers(faces, "excluded"), "excluded");
  prim::Box box;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    require(!std::isnan(cuts[i]), "cut");
    box.push_back({variables[i], static_cast<prim::Side>(sides[i]), cuts[i]});
    if (box.back().side != prim::Side::levels) continue;
    const Column& x = table.columns[variables[i]];
    require(x.is_nominal(), "excluded");
    const Span<const int> own = excluded.take(static_cast<int>(x.n_levels()));
    box.back().excluded_levels.assign(own.begin(), own.end());
  }
  return box;
}

Rcpp::List write_round(const prim::Round& round) {
  const prim::Trajectory& path = round.path;
  return Rcpp::List::create(
      Named("faces") = write_faces(round.box), Named("step") = static_cast<int>(round.step),
      Named("variable") = each<int>(path.faces, [](const auto& f) { return f.variable + 1; }),
      Named("n") = each<double>(path.sizes, [](std::size_t n) { return n; }),
      Named("weight") = each<double>(path.box_sums, [](const auto& m) { return m.weight; }),
      Named("mean") = each<double>(path.box_sums, [](const auto& m) { return m.mean(); }),
      Named("estimate") = each<double>(round.estimates, [](const auto& e) { return e.mean; }),
      Named("error") = each<double>(round.estimates, [](const auto& e) { return e.error; }));
}

prim::Control read_prim_control(SEXP control, std::size_t n_rows, Counts counts) {
  return {count(control, "maxboxes"),
          std::max<std::size_t>(1, row_count(control, "minbucket")),
          real(control, "se"),
          flag(control, "simplify"),
          real(control, "least_t"),
          reals(control, "support"),
          read_folds(control, n_rows, counts)};
}

}  // namespace
}  // namespace coppice::glue

// A list for each round of the covering. It seeks high means of `input$target`.
Rcpp::List cpp_prim(SEXP input, SEXP control, SEXP execution) {
  using namespace coppice;
  const Table table = glue::read_table(glue::field(input, "table"));
  const Weights weights = glue::read_weights(input, table.n_rows);
  const Execution how = glue::read_execution(execution);
  const std::vector<SortedColumn> sorted = sort_table(table, weights, how);
  const prim::Problem problem{table,
                              sorted,
                              glue::reals(input, "target", table.n_rows),
                              weights,
                              glue::read_counts(input, table.n_rows),
                              glue::real(control, "peel"),
                              glue::real(control, "paste")};
  const std::vector<prim::Round> rounds =
      prim::fit(problem, glue::read_prim_control(control, table.n_rows, problem.counts), how);
  Rcpp::List result(rounds.size());
  for (std::size_t i = 0; i < rounds.size(); ++i) result[i] = glue::write_round(rounds[i]);
  return result;
}

// The first of `boxes` that holds each row, or 0.
Rcpp::IntegerVector cpp_prim_find(SEXP boxes, SEXP table, SEXP execution) {
  using namespace coppice;
  const Table rows = glue::read_table(table);
  glue::require(TYPEOF(boxes) == VECSXP, "faces");
  std::vector<prim::Box> all(Rf_xlength(boxes));
  for (std::size_t b = 0; b < all.size(); ++b) {
    all[b] = glue::read_faces(VECTOR_ELT(boxes, b), rows);
  }
  Rcpp::IntegerVector found = Rcpp::no_init(rows.n_rows);
  prim::find_boxes(rows, all, {found.begin(), rows.n_rows}, glue::read_execution(execution));
  return found;
}
