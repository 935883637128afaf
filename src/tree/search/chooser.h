#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/sample.h"
#include "support/tasks.h"
#include "tree/tree.h"

namespace coppice {

// A split that was in the running at a node.
struct Contender {
  Node node;
  // What the method compares. The greatest among those that are eligible wins.
  double merit;
  bool is_eligible;
  double penalty = 0;
};

// What a method learnt at a node and could not work out again from the data.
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

  // The split that each variable offers, for showing the working.
  virtual std::vector<Contender> explain(Samples samples, Worker& worker) = 0;

  // One for another thread, or none if it calls R or its choices depend on their order.
  virtual std::unique_ptr<Chooser> helper() const { return nullptr; }
};

}  // namespace coppice
