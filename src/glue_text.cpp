// Joining many pieces of text. In R, each step would make new strings.
#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>

#include "glue.h"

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

// Databases allow little nesting, so the most nested child of each node goes on in its parent's
// CASE. Then n leaves never nest more than log2(n) deep.
class CaseWriter {
 public:
  CaseWriter(SEXP routes, SEXP results)
      : enters_(texts(field(routes, "enters"))),
        stops_(texts(field(routes, "stops"))),
        results_(texts(results)),
        nodes_(results_.size()) {
    const Span<const int> parents = integers(routes, "parent", nodes_.size());
    require(enters_.size() == nodes_.size() && stops_.size() == nodes_.size(), "nodes");
    for (std::size_t id = nodes_.size(); id-- > 0;) {
      settle(id);
      require(parents[id] >= 0 && static_cast<std::size_t>(parents[id]) <= id, "parent");
      (parents[id] == 0 ? roots : nodes_[parents[id] - 1].children).push_back(id);
    }
    std::reverse(roots.begin(), roots.end());
  }

  void write(std::size_t id, std::string& sql) const {
    if (nodes_[id].nesting == 0) {
      sql += nodes_[id].result;
      return;
    }
    sql += "CASE ";
    for (; nodes_[id].nesting > 0; id = nodes_[id].last) {
      if (nodes_[id].can_stop) {
        sql.append("WHEN ").append(stops_[id]).append(" THEN ").append(results_[id]) += ' ';
      }
      for (const std::size_t child : nodes_[id].children) {
        sql.append("WHEN ").append(enters_[child]).append(" THEN ");
        write(child, sql);
        sql += ' ';
      }
    }
    sql.append("ELSE ").append(nodes_[id].result).append(" END");
  }

  std::vector<std::size_t> roots;

 private:
  struct CaseNode {
    std::vector<std::size_t> children;  // once settled, only those that need a test
    std::size_t last = 0;               // the child that needs none
    std::size_t nesting = 0;
    bool can_stop = false;
    std::string_view result;  // for all of its rows, unless it nests
  };

  // Its children are settled already.
  void settle(std::size_t id) {
    CaseNode& node = nodes_[id];
    node.result = results_[id];
    std::vector<std::size_t>& children = node.children;
    if (children.empty()) return;
    // Among equals the longest test comes last, and so is not written.
    std::sort(children.begin(), children.end(), [this](std::size_t a, std::size_t b) {
      return std::tuple(nodes_[a].nesting, enters_[a].size(), a) <
             std::tuple(nodes_[b].nesting, enters_[b].size(), b);
    });
    node.last = children.back();
    children.pop_back();
    const CaseNode& last = nodes_[node.last];
    // A test is needless if the row would get the same result without it.
    const auto is_needless = [&](std::size_t other) {
      return last.nesting == 0 && nodes_[other].result == last.result;
    };
    children.erase(std::remove_if(children.begin(), children.end(), is_needless), children.end());
    node.can_stop = !stops_[id].empty() && !is_needless(id);
    node.result = last.result;
    node.nesting = std::max<std::size_t>(last.nesting, node.can_stop ? 1 : 0);
    if (!children.empty()) {
      node.nesting = std::max(node.nesting, nodes_[children.back()].nesting + 1);
    }
  }

  std::vector<std::string_view> enters_, stops_, results_;
  std::vector<CaseNode> nodes_;
};

}  // namespace
}  // namespace coppice::glue

// Joins each run of `pieces`, whose lengths are `sizes`.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_paste_runs(SEXP pieces, const std::vector<int>& sizes,
                                     const std::string& separator) {
  using namespace coppice;
  const std::vector<std::string_view> all = glue::texts(pieces);
  glue::Pieces<std::string_view> rest(all, "text");
  Rcpp::CharacterVector joined(sizes.size());
  for (R_xlen_t i = 0; i < joined.size(); ++i) {
    std::string text;
    for (const std::string_view piece : rest.take(sizes[i])) text.append(piece).append(separator);
    if (sizes[i] > 0) text.resize(text.size() - separator.size());
    SET_STRING_ELT(joined, i, glue::write_text(text));
  }
  return joined;
}

// For each root of sql_routes(), SQL for the one of `results` that belongs to the node where a row
// ends.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_sql_tree(SEXP routes, SEXP results) {
  const coppice::glue::CaseWriter writer(routes, results);
  Rcpp::CharacterVector trees(writer.roots.size());
  for (R_xlen_t i = 0; i < trees.size(); ++i) {
    std::string sql;
    writer.write(writer.roots[i], sql);
    SET_STRING_ELT(trees, i, coppice::glue::write_text(sql));
  }
  return trees;
}
