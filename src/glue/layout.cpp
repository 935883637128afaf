#include "render/layout.h"

#include "glue/glue.h"
#include "render/text.h"

// How far right of its parent each node of a diagram stands. See layout_tree() in R.
std::vector<double> cpp_offsets_across(const std::vector<int>& parents, SEXP sizes, SEXP places,
                                       bool compress) {
  using namespace coppice;
  const std::size_t n_nodes = parents.size();
  DiagramSizes diagram{
      std::vector<std::size_t>(n_nodes),    glue::real(sizes, "line"),
      glue::reals(sizes, "width", n_nodes), glue::reals(sizes, "label_width", n_nodes),
      glue::reals(places, "fork", n_nodes), glue::reals(places, "label_top", n_nodes),
      glue::reals(places, "top", n_nodes),  glue::reals(places, "bottom", n_nodes)};
  for (std::size_t id = 1; id < n_nodes; ++id) {
    glue::require(parents[id] >= 1 && static_cast<std::size_t>(parents[id]) <= id, "parent");
    diagram.parents[id] = parents[id] - 1;
  }
  Worker this_thread(0, Rcpp::checkUserInterrupt);
  return offsets_from_parents(diagram, compress, this_thread);
}

// The line on which each item falls, for several texts with `sizes` items. See flow() in R.
std::vector<int> cpp_flow(const std::vector<double>& widths, const std::vector<int>& sizes,
                          double room, double gap) {
  coppice::glue::Pieces<double> rest(widths, "widths");
  std::vector<int> lines;
  for (const int size : sizes) {
    const std::vector<int> own = coppice::line_numbers(rest.take(size), room, gap);
    lines.insert(lines.end(), own.begin(), own.end());
  }
  return lines;
}
