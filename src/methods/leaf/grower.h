// What the growers of model trees share. Each adds the split() and finish() that grow() calls.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "methods/leaf/problem.h"
#include "tree/grow.h"
#include "tree/partition.h"

namespace coppice::leaf {

class ModelGrower {
 public:
  struct GrowingNode {
    NodeId id;
    Span<Sample> samples;
    std::size_t depth;
    Partition partition;
  };

  // Rows that the parent's split cannot place go no further.
  GrowingNode child(const GrowingNode& parent, std::uint32_t branch) const {
    const NodeId id = grown_.tree[parent.id].first_child + branch;
    return {id, parent.partition.placed(branch), parent.depth + 1, {}};
  }

 protected:
  // `table` holds the problem's predictors, as the splits are to read them. `counts` are the
  // problem's, or a fold's.
  ModelGrower(const Problem& problem, const Table& table, Counts counts, Worker& worker)
      : problem_(problem), table_(table), counts_(counts), worker_(worker) {}

  static GrowingNode root(Span<Sample> samples) { return {0, samples, 0, {}}; }

  std::size_t n_rows(const GrowingNode& growing) const { return counts_.total(growing.samples); }

  bool may_split(const GrowingNode& growing) const {
    return n_rows(growing) >= std::max(problem_.min_split, 2 * problem_.min_bucket) &&
           growing.depth < problem_.max_depth;
  }

  // Gives the growing node the split and children of `node`, divides its samples among the
  // children, and returns their number.
  std::uint32_t divide(GrowingNode& growing, Node node) {
    growing.partition = Partition(node, table_, growing.samples, scratch_);
    grown_.tree[growing.id].splits = std::move(node.splits);
    grown_.tree.add_children(growing.id, node.n_children);
    grown_.models.resize(grown_.tree.size());
    return node.n_children;
  }

  const Problem& problem_;
  const Table& table_;
  Counts counts_;
  Worker& worker_;
  ModelTree grown_;

 private:
  PartitionScratch scratch_;
};

}  // namespace coppice::leaf
