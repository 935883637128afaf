// What each node of a tree predicts, from the training samples that reach it.
#pragma once

#include <cstddef>
#include <vector>

#include "data/sample.h"
#include "support/tasks.h"
#include "tree/partition.h"
#include "tree/tree.h"

namespace coppice {

struct NodeSummary {
  std::size_t n_rows = 0;  // that have any share in the node, each as often as its count says
  double weight = 0;
  double value = 0;  // the mean, or the first of the heaviest classes
  double risk = 0;   // the squared error, or the weight of the other classes
};

// `class_weights` has a place for each class, and is filled. For numbers it is empty.
NodeSummary summarise(Samples samples, Span<double> class_weights);

class NodeSummaries {
 public:
  // No classes means numbers.
  explicit NodeSummaries(std::size_t n_classes) : n_classes_(n_classes) {}

  // Sends the samples down the tree, which reorders them. A node that gets no rows predicts as its
  // parent does.
  void fill(const Tree& tree, const Table& table, Span<Sample> samples, Worker& worker,
            const Spreading& spreading);

  const NodeSummary& operator[](NodeId id) const { return summaries_[id]; }
  bool is_classes() const { return n_classes_ > 0; }

  // The probability of each class, or the mean.
  std::size_t n_outputs() const { return n_classes_ > 0 ? n_classes_ : 1; }
  Span<const double> outputs(NodeId id) const { return {&outputs_[id * n_outputs()], n_outputs()}; }

 private:
  std::size_t n_classes_;
  std::vector<NodeSummary> summaries_;
  std::vector<double> outputs_;
};

}  // namespace coppice
