#include "ensemble/box_walk.h"

#include <numeric>
#include <utility>

namespace coppice::ensemble {
namespace {

using Indices = Span<std::uint32_t>;

// Moves the indices whose values fail a test to the front, without a branch that depends on the
// test, and returns their number.
template <class Test>
std::size_t move_failing_first(Indices indices, const Column values, Test passes) {
  std::size_t n_failing = 0;
  for (std::uint32_t& index : indices) {
    const bool fails = !passes(values[index]);
    std::swap(index, indices[n_failing]);
    n_failing += fails;
  }
  return n_failing;
}

}  // namespace

void BoxWalker::start(std::size_t tree, std::size_t first, std::size_t end) {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    sides_[side].resize(side == kRowSide ? end - first : grid_.size_of(side));
    std::iota(sides_[side].begin(), sides_[side].end(), side == kRowSide ? first : 0);
  }
  pending_.clear();
  if (first == end) return;
  pending_.push_back({{sides_[0], sides_[1], sides_[2]}, root_of(ensemble_, tree), 0, 1});
}

inline std::size_t BoxWalker::side_of(Variable variable) const {
  std::size_t side = kRowSide;
  for (std::size_t i = 0; i < grid_.axes.size(); ++i) {
    if (grid_.axes[i].variable == variable) side = i;
  }
  return side;
}

inline Column BoxWalker::values_of(std::size_t side, Variable variable) const {
  return side == kRowSide ? table_.columns[variable] : Column(grid_.axes[side].values.data());
}

inline void BoxWalker::follow(const InnerNode& node, Branch branch, Visit& visit) {
  if (branch == kNoBranch) {
    ++visit.split;
  } else {
    visit.at = node.child(branch);
    visit.split = 0;
  }
}

inline void BoxWalker::defer(const InnerNode& node, Branch branch, const Visit& visit,
                             std::size_t side, Indices part) {
  if (part.empty()) return;
  pending_.push_back(visit);
  pending_.back().box[side] = part;
  follow(node, branch, pending_.back());
}

inline void BoxWalker::resume(Visit& visit) {
  visit = pending_.back();
  pending_.pop_back();
}

inline void BoxWalker::divide_plain(const InnerNode& node, Visit& visit) {
  const Variable variable = node.plain().variable();
  const std::size_t side = side_of(variable);
  const Indices indices = visit.box[side];
  const std::size_t n_left = with_right_test(ensemble_, node.plain(), [&](auto is_right) {
    return move_failing_first(indices, values_of(side, variable), is_right);
  });
  if (n_left == 0) return follow(node, 1, visit);
  defer(node, 1, visit, side, indices.from(n_left));
  visit.box[side] = indices.first(n_left);
  follow(node, 0, visit);
}

inline void BoxWalker::divide_general(const InnerNode& node, Visit& visit) {
  const GeneralNode& general = *node.general();
  if (visit.split < general.splits.size()) {
    const Split& split = general.splits[visit.split];
    const std::size_t side = side_of(split.variable);
    const Column values = values_of(side, split.variable);
    if (visit.box[side].size() == 1) {
      return follow(node, split.branch_for(values[visit.box[side][0]]), visit);
    }
    if (split.cuts.size() == 1) {
      divide_in_two(node, visit, side, values);
    } else {
      divide_in_many(node, visit, side, values);
    }
    resume(visit);
  } else if (general.default_branch != kNoBranch) {
    follow(node, general.default_branch, visit);
  } else if (spreads_ && general.spread_weight > 0) {
    spread(node, visit);
    resume(visit);
  } else {
    visit.at = node.own_leaf();
  }
}

void BoxWalker::descend(Visit& visit) {
  while (!visit.at.is_leaf) {
    const InnerNode node(ensemble_, visit.at, table_.columns.size());
    if (node.general() == nullptr) {
      divide_plain(node, visit);
    } else {
      divide_general(node, visit);
    }
  }
}

// The first pass leaves missing values among the low ones, and a second takes out any that it saw.
void BoxWalker::divide_in_two(const InnerNode& node, const Visit& visit, std::size_t side,
                              Column values) {
  const Split& split = node.general()->splits[visit.split];
  const Indices indices = visit.box[side];
  const double cut = split.cuts[0];
  bool has_missing = false;
  const Indices rest = indices.first(move_failing_first(indices, values, [&, cut](double value) {
    has_missing |= std::isnan(value);
    return value >= cut;
  }));
  const auto is_known = [](double value) { return !std::isnan(value); };
  const std::size_t n_missing = has_missing ? move_failing_first(rest, values, is_known) : 0;
  defer(node, kNoBranch, visit, side, rest.first(n_missing));
  defer(node, split.branches[1], visit, side, indices.from(rest.size()));
  defer(node, split.branches[0], visit, side, rest.from(n_missing));
}

// A counting sort, in which part 0 is for the values that the split cannot place.
void BoxWalker::divide_in_many(const InnerNode& node, const Visit& visit, std::size_t side,
                               Column values) {
  const Split& split = node.general()->splits[visit.split];
  const Indices indices = visit.box[side];
  std::uint32_t* const copies = copies_.reserve(indices.size());
  std::uint32_t* const parts = parts_.reserve(indices.size());
  ends_.assign(node.n_children() + std::size_t{1}, 0);
  std::uint32_t* const ends = ends_.data();
  for (std::size_t i = 0; i < indices.size(); ++i) {
    copies[i] = indices[i];
    parts[i] = split.branch_for(values[indices[i]]) - kNoBranch;
    ++ends[parts[i]];
  }
  // Each entry starts as its part's beginning, and moves to its end as the part is filled.
  std::uint32_t start = 0;
  for (std::uint32_t& end : ends_) start += std::exchange(end, start);
  for (std::size_t i = 0; i < indices.size(); ++i) indices[ends[parts[i]]++] = copies[i];
  start = 0;
  for (std::size_t part = 0; part < ends_.size(); start = ends[part++]) {
    defer(node, static_cast<Branch>(part) + kNoBranch, visit, side,
          indices.slice(start, ends[part] - start));
  }
}

// Every child gets the whole box, with a share that follows its training weight (Quinlan, 1993).
void BoxWalker::spread(const InnerNode& node, const Visit& visit) {
  for (std::uint32_t branch = 0; branch < node.n_children(); ++branch) {
    const double weight = node.child_weight(branch);
    if (!(weight > 0)) continue;
    pending_.push_back(
        {visit.box, node.child(branch), 0, visit.share * (weight / node.general()->spread_weight)});
  }
}

}  // namespace coppice::ensemble
