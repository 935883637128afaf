#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace coppice {

// Grows a tree depth first, to any depth. `Method` supplies the decisions, and a `Shoot` is
// whatever it must remember about a node that is still growing:
//
//   uint32_t split(Shoot&)           divides the node's rows; returns its number of children, or 0
//   Shoot child(Shoot&, uint32_t i)  is called once the children before i are fully grown
//   void finish(Shoot&)              is called, for a node with children, once all of them are
template <class Method, class Shoot>
void grow(Method& method, Shoot root) {
  struct Pending {
    Shoot shoot;
    std::uint32_t n_children;
    std::uint32_t n_started;
  };
  std::vector<Pending> path;
  const auto start = [&](Shoot shoot) {
    const std::uint32_t n_children = method.split(shoot);
    if (n_children > 0) path.push_back({std::move(shoot), n_children, 0});
  };

  start(std::move(root));
  while (!path.empty()) {
    Pending& parent = path.back();
    if (parent.n_started < parent.n_children) {
      start(method.child(parent.shoot, parent.n_started++));
    } else {
      method.finish(parent.shoot);
      path.pop_back();
    }
  }
}

}  // namespace coppice
