#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/sample.h"
#include "support/tasks.h"
#include "tree/tree.h"

namespace coppice {

// A split that a chooser considered at a node, in the form that the node would have had.
struct CandidateNode {
  Node node;
  // What the method compares. The greatest among those that are eligible wins.
  double merit;
  bool is_eligible;
  double penalty = 0;
};

// The merit of one variable at one node. A chooser records these when they could not be computed
// again from the data: when variables are drawn at random, or the user supplies the merit.
struct Rating {
  Variable variable;
  double merit;
};

// Picks each node's split. A node that it returns has a count of children, but none added yet.
class Chooser {
 public:
  virtual ~Chooser() = default;

  virtual std::optional<Node> choose(Samples samples, Worker& worker,
                                     std::vector<Rating>& ratings) = 0;

  // The best split of each variable, for showing the user what the node had to choose from.
  virtual std::vector<CandidateNode> list_candidates(Samples samples, Worker& worker) = 0;

  // A chooser with the same rules, for another thread to use. It is null if this one calls R or
  // draws random numbers, since its nodes must then be split in order on the calling thread.
  virtual std::unique_ptr<Chooser> clone_for_thread() const { return nullptr; }
};

}  // namespace coppice
