// The rows and the candidate splits at the nodes of a fitted multiway tree, to show its working.
#include <iterator>
#include <utility>

#include "glue/multiway.h"
#include "glue/tree.h"
#include "methods/multiway/node_candidates.h"

namespace coppice::glue {
namespace {

using multiway::ScoredCandidate;
using Rcpp::Named;

// Calls visit(row of the node table from 0, samples) for the nodes whose rows are in `wanted`.
template <class Visit>
void visit_nodes(SEXP tree, SEXP wanted, Training& training, const Execution& execution,
                 Visit visit) {
  const OrderedTree ordered = read_tree(tree, training.table);
  const std::size_t n_nodes = ordered.order.size();
  std::vector<bool> is_wanted(n_nodes);
  for (const std::size_t i : indices(wanted, "nodes", n_nodes)) is_wanted[ordered.order[i]] = true;
  const bool spreads = !Rf_isNull(field(tree, "spreads")) && flag(tree, "spreads");
  const Spreading spreading{spreads, real(wanted, "least_fraction"), training.cases};
  const std::vector<std::size_t> rows = ordered.rows();
  multiway::visit_nodes(
      ordered.tree, is_wanted, training.table, training.samples, spreading, execution,
      [&](NodeId id, Samples own, Worker& worker) { visit(rows[id], own, worker); });
}

// These splits go back to R to be shown, so they need the margins that read_tree() skips.
OrderedTree read_shown_tree(SEXP tree, const Table& table) {
  OrderedTree result = read_tree(tree, table);
  Pieces<double> margins(reals(tree, "margin"), "margin");
  for (const NodeId id : result.order) {
    for (Split& split : result.tree[id].splits) split.margin = margins.next();
  }
  return result;
}

// A row for each branch of each split, end to end.
Rcpp::List write_branches(const std::vector<ScoredCandidate>& scored, CriterionKind criterion,
                          std::size_t width) {
  std::vector<double> cells;
  std::vector<double> impurities;
  for (const ScoredCandidate& split : scored) {
    const BranchTable& table = split.table;
    for (std::size_t i = 0; i < table.n_branches(); ++i) {
      cells.insert(cells.end(), table.cell(i), table.cell(i + 1));
      impurities.push_back(table.impurity(table.cell(i), criterion));
    }
  }
  return Rcpp::List::create(Named("cells") = write_rows(cells, width),
                            Named("impurity") = impurities);
}

Rcpp::List write_scores(const std::vector<ScoredCandidate>& scored) {
  const auto numbers = [&](auto property) { return each<double>(scored, property); };
  return Rcpp::List::create(
      Named("n_branches") =
          each<int>(scored, [](const auto& x) { return x.candidate.node.n_children; }),
      Named("default_branch") =
          each<int>(scored, [](const auto& x) { return x.candidate.node.default_branch + 1; }),
      Named("chosen") = each<bool>(scored, [](const auto& x) { return x.is_chosen; }),
      Named("eligible") = each<bool>(scored, [](const auto& x) { return x.candidate.is_eligible; }),
      Named("merit") = numbers([](const auto& x) { return x.candidate.merit; }),
      Named("penalty") = numbers([](const auto& x) { return x.candidate.penalty; }),
      Named("origin") = numbers([](const auto& x) { return x.table.origin(); }),
      Named("left_out") =
          numbers([](const auto& x) { return x.table.weight(x.table.cell(kNoBranch)); }),
      Named("weight") = numbers([](const auto& x) { return x.scores.weight; }),
      Named("before") = numbers([](const auto& x) { return x.scores.before; }),
      Named("gain") = numbers([](const auto& x) { return x.scores.gain; }),
      Named("split_info") = numbers([](const auto& x) { return x.scores.split_info; }));
}

}  // namespace
}  // namespace coppice::glue

// The rows that reach each of wanted$nodes, and their weights there.
Rcpp::List cpp_node_rows(SEXP tree, SEXP wanted, SEXP input, SEXP response, SEXP execution) {
  using namespace coppice;
  glue::Training training = glue::read_training(input, response);
  std::vector<int> nodes;
  std::vector<Sample> all;
  glue::visit_nodes(tree, wanted, training, glue::read_execution(execution),
                    [&](std::size_t node, Samples own, Worker& /*worker*/) {
                      all.insert(all.end(), own.begin(), own.end());
                      nodes.resize(all.size(), static_cast<int>(node + 1));
                    });
  return Rcpp::List::create(
      Rcpp::Named("node") = nodes,
      Rcpp::Named("row") = glue::each<int>(all, [](const Sample& x) { return x.row + 1; }),
      Rcpp::Named("weight") = glue::each<double>(all, [](const Sample& x) { return x.weight; }));
}

// The candidate splits at each of wanted$nodes. wanted$given has the tree's shape, and the
// splits that are to be scored whether or not wanted$searches for others.
Rcpp::List cpp_working(SEXP tree, SEXP wanted, SEXP input, SEXP response, SEXP settings,
                       SEXP execution) {
  using namespace coppice;
  glue::Training training = glue::read_training(input, response);
  const Table& table = training.table;
  const Execution how = glue::read_execution(execution);
  const RankedTable ranks = rank_table(table, how);
  const SearchProblem problem{table, ranks, training.n_classes, training.cases};
  const SearchRules rules = glue::read_search_rules(settings);
  const auto chooser = glue::read_chooser(settings, problem, training.samples, how);
  Chooser* const searcher = glue::flag(wanted, "searches") ? chooser.get() : nullptr;
  const glue::OrderedTree given = glue::read_shown_tree(glue::field(wanted, "given"), table);

  std::vector<int> nodes;
  std::vector<multiway::ScoredCandidate> scored;
  glue::visit_nodes(tree, wanted, training, how,
                    [&](std::size_t node, Samples own, Worker& worker) {
                      glue::require(node < given.order.size(), "given");
                      auto found = multiway::score_candidates(
                          problem, rules, given.tree[given.order[node]], searcher, own, worker);
                      std::move(found.begin(), found.end(), std::back_inserter(scored));
                      nodes.resize(scored.size(), static_cast<int>(node + 1));
                    });
  const auto splits = glue::each<const Split*>(
      scored, [](const auto& x) { return x.candidate.node.splits.data(); });
  const std::size_t width = BranchTable(problem.n_classes).width();
  return Rcpp::List::create(
      Rcpp::Named("node") = nodes, Rcpp::Named("scores") = glue::write_scores(scored),
      Rcpp::Named("splits") = glue::write_split_fields(splits),
      Rcpp::Named("branches") = glue::write_branches(scored, rules.criterion, width));
}
