#pragma once

#include <cstdint>
#include <vector>

#include "ensemble/node.h"
#include "explain/quadrature.h"
#include "support/span.h"

namespace coppice::ensemble {

// The part of explaining one tree that is the same for every row. Nodes are numbered as
// list_nodes() numbers them.
class ShapPlan {
 public:
  // A way out of an inner node: to a child or, with kNoBranch, to a stop at the node itself.
  struct Edge {
    NodeId target;
    Branch branch;
    double share;  // of the node's training weight
    bool is_end;   // whether the row goes no further than the target
  };

  ShapPlan(const Ensemble& ensemble, std::size_t tree, std::size_t n_outputs,
           std::size_t n_variables);

  InnerNode node(NodeId id) const { return {ensemble_, nodes_[id].at, n_variables_}; }
  // What a row that ends at this node adds to the ensemble's outputs, with the scale applied.
  const double* outputs_of(NodeId id) const { return &outputs_[id * n_outputs_]; }
  Span<const Edge> edges_of(NodeId id) const { return edges_.of(id); }
  // The outputs that are not zero all over a node's subtree. Deep in a tree, few classes are left.
  Span<const std::uint32_t> live_outputs_of(NodeId id) const { return live_outputs_.of(id); }

  std::size_t depth() const { return depth_; }
  // Enough to integrate exactly along any path.
  const std::vector<QuadraturePoint>& points() const { return points_; }
  const std::vector<double>& baseline() const { return baseline_; }

 private:
  // A list for each node, added in the order of the nodes.
  template <class Item>
  struct Lists {
    std::vector<Item> items;
    std::vector<std::size_t> starts{0};

    void end_list() { starts.push_back(items.size()); }
    Span<const Item> of(NodeId id) const {
      return {items.data() + starts[id], starts[id + 1] - starts[id]};
    }
  };

  void read_outputs(const PackedTree& tree);
  void list_edges(NodeId id);
  void list_live_outputs();
  void find_baseline();
  void measure_paths();

  const Ensemble& ensemble_;
  std::size_t n_outputs_, n_variables_;
  std::vector<ListedNode> nodes_;
  std::vector<double> outputs_;
  Lists<Edge> edges_;
  Lists<std::uint32_t> live_outputs_;
  std::size_t depth_ = 0;
  std::vector<QuadraturePoint> points_;
  std::vector<double> baseline_;
};

}  // namespace coppice::ensemble
