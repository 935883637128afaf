#include "render/layout.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace coppice {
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

// Where a parent stands above its children, which have these offsets. It is halfway across them, or
// in line with a middle child that is within `reach` of halfway.
double stem_place(const std::vector<double>& offsets, double reach) {
  const double middle = *std::max_element(offsets.begin(), offsets.end()) / 2;
  for (std::size_t i = 1; i + 1 < offsets.size(); ++i) {
    if (std::abs(offsets[i] - middle) < reach) return offsets[i];
  }
  return middle;
}

}  // namespace

std::vector<double> offsets_from_parents(const DiagramSizes& sizes, bool compress, Worker& worker) {
  const std::size_t n_nodes = sizes.parents.size();
  const double gap = 0.45 * sizes.line_height;
  std::vector<std::vector<std::size_t>> children(n_nodes);
  for (std::size_t id = 1; id < n_nodes; ++id) children[sizes.parents[id]].push_back(id);

  std::vector<Shape> shapes(n_nodes);
  std::vector<double> offsets(n_nodes);
  for (std::size_t id = n_nodes; id-- > 0;) {
    worker.check();
    Shape& shape = shapes[id];
    std::vector<double> own;
    double lowest_label = -HUGE_VAL;
    for (const std::size_t child : children[id]) {
      Shape next = std::move(shapes[child]);
      own.push_back(shape.empty() ? 0 : clearance(shape, next, gap, compress));
      shift(next, own.back());
      shape.insert(shape.end(), next.begin(), next.end());
      lowest_label = std::max(lowest_label, sizes.label_top[child]);
    }
    const double foot = own.empty() ? sizes.bottom[id] : sizes.fork[children[id][0]];
    if (!own.empty()) {
      const auto [least, most] = std::minmax_element(own.begin(), own.end());
      shape.push_back({*least, *most, foot, lowest_label});
      const double stem = stem_place(own, 3 * gap);
      shift(shape, -stem);
      for (std::size_t i = 0; i < own.size(); ++i) offsets[children[id][i]] = own[i] - stem;
    }
    shape.push_back(
        {-sizes.label_width[id] / 2, sizes.label_width[id] / 2, sizes.fork[id], sizes.top[id]});
    shape.push_back({-sizes.width[id] / 2, sizes.width[id] / 2, sizes.top[id], foot});
  }
  return offsets;
}

}  // namespace coppice
