// The loops of R/plot-layout.R and R/plot-text.R, which run for every size of type that is tried.
#include <algorithm>
#include <cmath>
#include <utility>

#include "glue/glue.h"

namespace coppice::glue {
namespace {

struct Rectangle {
  double left, right, top, bottom;
};
using Shape = std::vector<Rectangle>;

void shift(Shape& shape, double by) {
  for (Rectangle& part : shape) part = {part.left + by, part.right + by, part.top, part.bottom};
}

// How far right `second` must move to be clear of `first`. Without `compress`, nothing may lie
// above or below any of `first`.
double clearance(const Shape& first, const Shape& second, double gap, bool compress) {
  double overlap = -HUGE_VAL;
  for (const Rectangle& a : first) {
    for (const Rectangle& b : second) {
      const bool is_level = a.top < b.bottom + gap / 2 && a.bottom + gap / 2 > b.top;
      if (is_level || !compress) overlap = std::max(overlap, a.right - b.left);
    }
  }
  return overlap + gap;
}

// Halfway, or in line with a middle child that is within `reach` of that.
double stem_place(const std::vector<double>& offsets, double reach) {
  const double middle = *std::max_element(offsets.begin(), offsets.end()) / 2;
  for (std::size_t i = 1; i + 1 < offsets.size(); ++i) {
    if (std::abs(offsets[i] - middle) < reach) return offsets[i];
  }
  return middle;
}

}  // namespace
}  // namespace coppice::glue

// How far right of its parent each node stands. From the leaves up, each subtree is a set of
// rectangles, and is pushed as near to its elder siblings as they allow.
std::vector<double> cpp_offsets_across(const std::vector<int>& parents, SEXP sizes, SEXP places,
                                       bool compress) {
  using namespace coppice;
  const std::size_t n_nodes = parents.size();
  const double gap = 0.45 * glue::real(sizes, "line");
  const Span<const double> width = glue::reals(sizes, "width", n_nodes);
  const Span<const double> label_width = glue::reals(sizes, "label_width", n_nodes);
  const Span<const double> fork = glue::reals(places, "fork", n_nodes);
  const Span<const double> label_top = glue::reals(places, "label_top", n_nodes);
  const Span<const double> top = glue::reals(places, "top", n_nodes);
  const Span<const double> bottom = glue::reals(places, "bottom", n_nodes);
  std::vector<std::vector<std::size_t>> children(n_nodes);
  for (std::size_t id = 1; id < n_nodes; ++id) {
    glue::require(parents[id] >= 1 && static_cast<std::size_t>(parents[id]) <= id, "parent");
    children[parents[id] - 1].push_back(id);
  }

  std::vector<glue::Shape> shapes(n_nodes);
  std::vector<double> offsets(n_nodes);
  for (std::size_t id = n_nodes; id-- > 0;) {
    Rcpp::checkUserInterrupt();
    glue::Shape& shape = shapes[id];
    std::vector<double> own;
    double lowest_label = -HUGE_VAL;
    for (const std::size_t child : children[id]) {
      glue::Shape next = std::move(shapes[child]);
      own.push_back(shape.empty() ? 0 : glue::clearance(shape, next, gap, compress));
      glue::shift(next, own.back());
      shape.insert(shape.end(), next.begin(), next.end());
      lowest_label = std::max(lowest_label, label_top[child]);
    }
    const double foot = own.empty() ? bottom[id] : fork[children[id][0]];
    if (!own.empty()) {
      const auto [least, most] = std::minmax_element(own.begin(), own.end());
      shape.push_back({*least, *most, foot, lowest_label});
      const double stem = glue::stem_place(own, 3 * gap);
      glue::shift(shape, -stem);
      for (std::size_t i = 0; i < own.size(); ++i) offsets[children[id][i]] = own[i] - stem;
    }
    shape.push_back({-label_width[id] / 2, label_width[id] / 2, fork[id], top[id]});
    shape.push_back({-width[id] / 2, width[id] / 2, top[id], foot});
  }
  return offsets;
}

// See flow() in R.
std::vector<int> cpp_flow(const std::vector<double>& widths, const std::vector<int>& sizes,
                          double room, double gap) {
  coppice::glue::Pieces<double> rest(widths, "widths");
  std::vector<int> lines;
  for (const int size : sizes) {
    int line = 0;
    double used = 0;
    for (const double width : rest.take(size)) {
      used = used + gap + width;
      if (line == 0 || used > room) {
        ++line;
        used = width;
      }
      lines.push_back(line);
    }
  }
  return lines;
}
