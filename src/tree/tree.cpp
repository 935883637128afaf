#include "tree/tree.h"

#include <iterator>
#include <utility>

namespace coppice {

void Tree::replace_leaf(NodeId leaf, Tree subtree) {
  const auto shift = static_cast<NodeId>(size() - 1);
  for (Node& node : subtree.nodes_) node.first_child += node.is_leaf() ? 0 : shift;
  nodes_[leaf] = std::move(subtree[0]);
  std::move(subtree.nodes_.begin() + 1, subtree.nodes_.end(), std::back_inserter(nodes_));
}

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
