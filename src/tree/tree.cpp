#include "tree/tree.h"

namespace coppice {

std::vector<NodeId> Tree::preorder() const {
  std::vector<NodeId> order;
  std::vector<NodeId> pending{0};
  while (!pending.empty()) {
    const Node& node = nodes_[pending.back()];
    order.push_back(pending.back());
    pending.pop_back();
    for (std::uint32_t i = node.n_children; i > 0; --i) pending.push_back(node.first_child + i - 1);
  }
  return order;
}

}  // namespace coppice
