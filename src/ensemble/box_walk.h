// Sends a whole set of rows down a packed tree, by partitioning it at each node. It handles general
// nodes, and can set one or two variables to every point of a grid on the way.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ensemble/node.h"
#include "support/scratch.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// The values that at most two variables are set to. Its points are all their pairs, the first
// variable varying fastest. Without axes it has one point, at which rows keep all their own values.
struct Grid {
  struct Axis {
    Variable variable;
    Span<const double> values;
  };
  std::vector<Axis> axes;

  std::size_t size_of(std::size_t axis) const {
    return axis < axes.size() ? axes[axis].values.size() : 1;
  }
  std::size_t n_points() const { return size_of(0) * size_of(1); }
};

// A box has three sides: places on the grid's first axis, places on its second, and rows. It stands
// for all their combinations. A split divides only the side that holds its variable, so its cost is
// that side's length and not the box's volume.
using Box = std::array<Span<std::uint32_t>, 3>;
inline constexpr std::size_t kRowSide = 2;

class BoxWalker {
 public:
  // Unless `spreads`, a row stops at a node that would spread it over its children.
  BoxWalker(const Ensemble& ensemble, const Table& table, const Grid& grid, bool spreads = true)
      : ensemble_(ensemble), table_(table), grid_(grid), spreads_(spreads) {}

  // Walks the rows from `first` up to `end`, and calls reach(box, leaf, share) for each box that
  // reaches a leaf. The share is 1 unless the box was spread on its way.
  template <class Reach>
  void walk(std::size_t tree, std::size_t first, std::size_t end, Worker& worker, Reach reach) {
    start(tree, first, end);
    const std::size_t n_leaves = ensemble_.trees[tree].n_leaves();
    while (!pending_.empty()) {
      Visit visit = pending_.back();
      pending_.pop_back();
      worker.checkpoint(visit.box[kRowSide].size());
      descend(visit);
      if (visit.at.first_leaf >= n_leaves) throw Damaged();
      reach(visit.box, visit.at.first_leaf, visit.share);
    }
  }

 private:
  struct Visit {
    Box box;
    Position at;
    std::uint32_t split;  // at a general node, the first split that has not been tried
    double share;
  };

  void start(std::size_t tree, std::size_t first, std::size_t end);
  // Takes some of a box on to a leaf, and leaves the other parts of it in `pending_`.
  void descend(Visit& visit);
  void divide_plain(const InnerNode& node, Visit& visit);
  void divide_general(const InnerNode& node, Visit& visit);
  void divide_in_two(const InnerNode& node, const Visit& visit, std::size_t side, Column values);
  void divide_in_many(const InnerNode& node, const Visit& visit, std::size_t side, Column values);
  void spread(const InnerNode& node, const Visit& visit);
  // Moves a box to a child or, with kNoBranch, to the node's next split.
  static void follow(const InnerNode& node, Branch branch, Visit& visit);
  // Leaves a part of a box in `pending_`, on its way down a branch, unless the part is empty.
  void defer(const InnerNode& node, Branch branch, const Visit& visit, std::size_t side,
             Span<std::uint32_t> part);
  // Goes on with the part that was left last.
  void resume(Visit& visit);

  std::size_t side_of(Variable variable) const;
  Column values_of(std::size_t side, Variable variable) const;

  const Ensemble& ensemble_;
  const Table& table_;
  const Grid& grid_;
  const bool spreads_;
  // Boxes are ranges of these, which are reordered in place. On each side, the range of a box that
  // waits either contains the range being reordered or lies apart from it, so that box still holds
  // the same indices afterwards.
  std::array<std::vector<std::uint32_t>, 3> sides_;
  std::vector<Visit> pending_;
  std::vector<std::uint32_t> ends_;
  Scratch<std::uint32_t> copies_, parts_;
};

}  // namespace coppice::ensemble
