// Places the boxes of a tree diagram from left to right. R/plot-layout.R settles their heights, and
// calls this for every size of type that it tries.
#pragma once

#include <cstddef>
#include <vector>

#include "support/span.h"
#include "support/tasks.h"

namespace coppice {

// The measurements of a diagram, with one element for each node. Parents come before their
// children, and y runs downwards.
struct DiagramSizes {
  std::vector<std::size_t> parents;  // the root's is ignored
  double line_height;                // of a line of text
  Span<const double> width;          // of the node's box
  Span<const double> label_width;    // of the label on the branch into it
  // That branch leaves the parent's stem at `fork`, and has its label from `label_top` down.
  Span<const double> fork, label_top;
  Span<const double> top, bottom;  // of the box
};

// How far right of its parent each node stands. From the leaves up, each subtree is a set of
// rectangles, and is pushed as near to its earlier siblings as they allow. With `compress`, a
// subtree may reach under or over its neighbours.
std::vector<double> offsets_from_parents(const DiagramSizes& sizes, bool compress, Worker& worker);

}  // namespace coppice
