#include "ensemble/node.h"

namespace coppice::ensemble {
namespace {

// The last item that passes a test which only the first few do, or else the first. Unlike the
// standard library's binary search, it has no branch that depends on the items.
template <class Item, class Test>
const Item& last_that(Span<const Item> items, Test passes) {
  const Item* last = items.data();
  for (std::size_t n = items.size(); n > 1; n -= n / 2) last += passes(last[n / 2]) * (n / 2);
  return *last;
}

// Calls at_inner(id, position, node), which returns an id for the node's first child, or
// at_leaf(id, position). Leaves must come up in order and each once, which rules out a damaged tree
// in which two paths meet.
template <class AtInner, class AtLeaf>
void visit_in_preorder(const Ensemble& ensemble, std::size_t tree, std::size_t n_columns,
                       AtInner at_inner, AtLeaf at_leaf) {
  struct Pending {
    NodeId id;
    Position at;
  };
  const std::size_t n_leaves = ensemble.trees[tree].n_leaves();
  std::vector<Pending> pending{{0, root_of(ensemble, tree)}};
  std::size_t n_leaves_seen = 0;
  while (!pending.empty()) {
    auto [id, at] = pending.back();
    pending.pop_back();
    for (;;) {
      if (at.first_leaf != n_leaves_seen || n_leaves_seen == n_leaves) throw Damaged();
      if (at.is_leaf) break;
      const InnerNode node(ensemble, at, n_columns);
      n_leaves_seen += node.general() != nullptr;
      id = at_inner(id, at, node);
      for (std::uint32_t i = node.n_children() - 1; i > 0; --i) {
        pending.push_back({id + i, node.child(i)});
      }
      at = node.child(0);
    }
    at_leaf(id, at);
    ++n_leaves_seen;
  }
  if (n_leaves_seen != n_leaves) throw Damaged();
}

}  // namespace

bool is_listed(const Ensemble& ensemble, const PackedNode& node, double level) {
  const Span<const std::uint32_t> lists =
      last_that(Span<const PackedTree>(ensemble.trees), [&](const PackedTree& tree) {
        return tree.nodes.data() <= &node;
      }).level_lists;
  const std::size_t length = node.operand_high;
  if (length == 0 || std::uint64_t{node.operand_low} + length > lists.size()) throw Damaged();
  const Span<const std::uint32_t> list = lists.slice(node.operand_low, length);
  if (!(level >= 1 && level <= INT32_MAX)) return false;
  const auto code = static_cast<std::uint32_t>(level);
  if (node.has(PackedNode::kLevelMask)) {
    return code / 32 < length && ((list[code / 32] >> code % 32) & 1U) != 0;
  }
  return last_that(list, [code](std::uint32_t listed) { return listed <= code; }) == code;
}

std::vector<ListedNode> list_nodes(const Ensemble& ensemble, std::size_t tree,
                                   std::size_t n_columns) {
  const PackedTree& packed = ensemble.trees[tree];
  std::vector<ListedNode> nodes(1);
  nodes.reserve(2 * packed.n_leaves());
  const auto at_inner = [&](NodeId id, Position at, const InnerNode& node) {
    const auto first_child = static_cast<NodeId>(nodes.size());
    nodes[id] = {at, node.general() != nullptr, first_child, node.n_children(), 0};
    for (std::uint32_t i = 0; i < node.n_children(); ++i) nodes.emplace_back();
    return first_child;
  };
  visit_in_preorder(ensemble, tree, n_columns, at_inner, [&](NodeId id, Position at) {
    nodes[id] = {at, true, 0, 0, bit_cast<float>(packed.leaf_weights[at.first_leaf])};
  });

  for (std::size_t id = nodes.size(); id-- > 0;) {
    ListedNode& listed = nodes[id];
    if (listed.at.is_leaf) continue;
    ListedNode* const children = &nodes[listed.first_child];
    if (!listed.has_own_leaf) {
      listed.weight = children[0].weight + children[1].weight;
      continue;
    }
    // A general node's weights are doubles, so they replace the leaves' floats.
    const InnerNode node(ensemble, listed.at, n_columns);
    listed.weight = ensemble.general_nodes[listed.at.node].weight;
    for (std::uint32_t i = 0; i < listed.n_children; ++i) children[i].weight = node.child_weight(i);
  }
  return nodes;
}

std::vector<double> node_outputs(const Ensemble& ensemble, std::size_t tree,
                                 const std::vector<ListedNode>& nodes) {
  const std::size_t width = ensemble.width;
  std::vector<double> outputs(nodes.size() * width);
  for (std::size_t id = nodes.size(); id-- > 0;) {
    const ListedNode& node = nodes[id];
    double* const own = &outputs[id * width];
    if (node.has_own_leaf) {
      ensemble.for_each_output(ensemble.trees[tree], node.at.first_leaf,
                               [own](std::size_t k, double value) { own[k] = value; });
      continue;
    }
    const double right_share = nodes[node.first_child + 1].weight / node.weight;
    const double* const left = &outputs[node.first_child * width];
    const double* const right = left + width;
    for (std::size_t k = 0; k < width; ++k) own[k] = left[k] + right_share * (right[k] - left[k]);
  }
  return outputs;
}

std::vector<std::uint32_t> leaf_places(const Ensemble& ensemble, std::size_t tree,
                                       std::size_t n_columns) {
  std::vector<std::uint32_t> places(ensemble.trees[tree].n_leaves());
  std::uint32_t place = 0;
  // A plain node's entry is replaced when its first leaf comes up.
  const auto record = [&](NodeId /*id*/, Position at, const auto&... /*node*/) {
    return places[at.first_leaf] = place++;
  };
  visit_in_preorder(ensemble, tree, n_columns, record, record);
  return places;
}

}  // namespace coppice::ensemble
