// Passes R's strings to the code that joins them. Joining in R would make a new string at each
// step.
#include "render/text.h"

#include <stdexcept>
#include <string>
#include <string_view>

#include "glue/glue.h"
#include "render/sql_case.h"

namespace coppice::glue {
namespace {

// In UTF-8. NA is empty.
std::vector<std::string_view> texts(SEXP strings) {
  require(TYPEOF(strings) == STRSXP, "text");
  std::vector<std::string_view> views(Rf_xlength(strings));
  for (R_xlen_t i = 0; i < Rf_xlength(strings); ++i) {
    SEXP string = STRING_ELT(strings, i);
    if (string == NA_STRING) continue;
    views[i] = Rf_getCharCE(string) == CE_BYTES ? CHAR(string) : Rf_translateCharUTF8(string);
  }
  return views;
}

SEXP write_text(const std::string& text) {
  if (text.size() > INT32_MAX) throw std::length_error("R cannot hold so long a string.");
  return Rcpp::unwindProtect(
      [&] { return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8); });
}

}  // namespace
}  // namespace coppice::glue

// Joins each run of `pieces`, whose lengths are `sizes`.
Rcpp::CharacterVector cpp_paste_runs(SEXP pieces, const std::vector<int>& sizes,
                                     const std::string& separator) {
  using namespace coppice;
  const std::vector<std::string_view> all = glue::texts(pieces);
  glue::Pieces<std::string_view> rest(all, "text");
  Rcpp::CharacterVector joined(sizes.size());
  for (R_xlen_t i = 0; i < joined.size(); ++i) {
    SET_STRING_ELT(joined, i, glue::write_text(join(rest.take(sizes[i]), separator)));
  }
  return joined;
}

// For each root of sql_routes(), SQL for the one of `results` that belongs to the node where a row
// ends.
Rcpp::CharacterVector cpp_sql_tree(SEXP routes, SEXP results) {
  using namespace coppice;
  SqlNodes nodes{{},
                 glue::texts(glue::field(routes, "enters")),
                 glue::texts(glue::field(routes, "stops")),
                 glue::texts(results)};
  const std::size_t n_nodes = nodes.results.size();
  glue::require(nodes.enters.size() == n_nodes && nodes.stops.size() == n_nodes, "nodes");
  for (const int parent : glue::integers(routes, "parent", n_nodes)) {
    glue::require(parent >= 0 && static_cast<std::size_t>(parent) <= nodes.parents.size(),
                  "parent");
    nodes.parents.push_back(parent == 0 ? SqlNodes::kNoParent : parent - 1);
  }
  const std::vector<std::string> cases = write_sql_cases(nodes);
  Rcpp::CharacterVector trees(cases.size());
  for (R_xlen_t i = 0; i < trees.size(); ++i) SET_STRING_ELT(trees, i, glue::write_text(cases[i]));
  return trees;
}
