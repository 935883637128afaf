// Divides rows among any number of children. A row that a node cannot place goes down every branch
// with a share of its weight, as in C4.5 (Quinlan, 1993).
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "data/sample.h"
#include "support/tasks.h"
#include "tree/cases.h"
#include "tree/grow.h"
#include "tree/tree.h"

namespace coppice {

// The samples of one node. Usually they are a range of its parent's samples. A node that gets
// fractions of rows needs weights that differ from its parent's, so it owns a copy.
class NodeSamples {
 public:
  NodeSamples() = default;
  explicit NodeSamples(Span<Sample> borrowed) : borrowed_(borrowed) {}
  explicit NodeSamples(std::vector<Sample> own) : own_(std::move(own)) {}

  Span<Sample> view() { return own_.empty() ? borrowed_ : Span<Sample>(own_); }

 private:
  Span<Sample> borrowed_;
  std::vector<Sample> own_;
};

// When most values are missing, each row reaches ever more nodes of an unpruned tree, and the work
// grows much faster than the table. A method can bound it by setting `least_fraction`. If
// spreading leaves a child's samples with less than that fraction of their rows on average, then
// the samples that have less are left out of it.
struct Spreading {
  // If false, a row that a node cannot place stops there.
  bool spreads = true;
  double least_fraction = 0;
  Cases cases;
};

struct PartitionScratch {
  Scratch<Sample> samples;
  Scratch<std::uint32_t> parts;
};

class Partition {
 public:
  Partition() = default;
  // Reorders `samples`, which must outlast the partition and its children's samples. A row that
  // the node cannot place is shared out in proportion to the weight placed in each child.
  Partition(const Node& node, const Table& table, Span<Sample> samples, PartitionScratch& scratch);

  // Makes the shares follow these weights instead, such as those of the training rows.
  template <class WeightOf>
  void set_weights(WeightOf weight_of) {
    placed_weight_ = 0;
    for (std::size_t i = 0; i + 1 < parts_.size(); ++i) {
      placed_weight_ += parts_[i].weight = weight_of(i);
    }
  }

  // The rows that the node sends down a branch, and that branch's share of those it cannot place.
  NodeSamples child(std::size_t branch) const;
  NodeSamples child(std::size_t branch, const Spreading& spreading) const;
  // Only the rows that the node sends down the branch.
  Span<Sample> placed(std::size_t branch) const;

 private:
  struct Part {
    std::size_t end = 0;
    double weight = 0;
  };

  Span<Sample> samples_;
  std::vector<Part> parts_;  // one for each child, then the rows that were not placed
  double placed_weight_ = 0;
};

// A node that a walk down the tree has reached: its samples and, once they have been divided, their
// partition among its children.
struct NodeVisit {
  NodeId id;
  NodeSamples samples;
  Partition partition;
};

// Sends samples down from the node `top`, and calls visit(id, samples) for each node in preorder.
// It goes below a node only if that returns true.
template <class Visitor>
void send_down(const Tree& tree, NodeId top, const Table& table, Span<Sample> samples,
               PartitionScratch& scratch, Visitor visit, const Spreading& spreading = {}) {
  struct Walk {
    const Tree& tree;
    const Table& table;
    PartitionScratch& scratch;
    Visitor& visit;
    const Spreading& spreading;

    std::uint32_t split(NodeVisit& at) {
      if (!visit(at.id, Samples(at.samples.view())) || tree[at.id].is_leaf()) return 0;
      at.partition = Partition(tree[at.id], table, at.samples.view(), scratch);
      return tree[at.id].n_children;
    }
    NodeVisit child(const NodeVisit& parent, std::uint32_t branch) const {
      return {tree[parent.id].first_child + branch, parent.partition.child(branch, spreading), {}};
    }
    void finish(const NodeVisit& /*at*/) const {}
  } walk{tree, table, scratch, visit, spreading};
  grow(walk, NodeVisit{top, NodeSamples(samples), {}});
}

}  // namespace coppice
