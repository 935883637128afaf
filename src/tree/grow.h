#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace coppice {

// Grows a tree depth first. It does not recurse, so a tree may be of any depth. `Method` makes the
// decisions, and a `GrowingNode` is whatever it must remember about a node until the node's whole
// subtree is grown. A method has three members:
//
//   uint32_t split(GrowingNode&)
//       divides the node's rows, and returns its number of children, or 0 for a leaf
//   GrowingNode child(GrowingNode& parent, uint32_t i)
//       starts child i, and is called once the children before it are fully grown
//   void finish(GrowingNode&)
//       is called for a node with children, once all of them are fully grown
template <class Method, class GrowingNode>
void grow(Method& method, GrowingNode root) {
  struct Pending {
    GrowingNode growing;
    std::uint32_t n_children;
    std::uint32_t n_started;
  };
  std::vector<Pending> path;
  const auto start = [&](GrowingNode growing) {
    const std::uint32_t n_children = method.split(growing);
    if (n_children > 0) path.push_back({std::move(growing), n_children, 0});
  };

  start(std::move(root));
  while (!path.empty()) {
    Pending& parent = path.back();
    if (parent.n_started < parent.n_children) {
      start(method.child(parent.growing, parent.n_started++));
    } else {
      method.finish(parent.growing);
      path.pop_back();
    }
  }
}

}  // namespace coppice
