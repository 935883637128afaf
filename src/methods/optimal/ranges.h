// The cuts of a node that might still lead to a better tree, as ranges between cuts that were
// tried.
//
// The best subtree for some rows costs no less when a row is added, and for classes it costs at
// most that row's weight more. So what is known on either side of a range bounds every cut within
// it. The idea is that of Brita, van der Linden and Demirovic (2025).
#pragma once

#include <cmath>
#include <cstddef>
#include <queue>
#include <vector>

#include "methods/optimal/stumps.h"

namespace coppice::optimal {

// A cut to try next.
struct Trial {
  Cut cut;
  // Neither side can cost less. The search raises these as far as it can.
  SideCosts bounds;
  // The weight of the rows that lie between this cut and the farthest that it might rule out.
  double reach;
};

class CutRanges {
 public:
  // `whole` is a bound on the cost of a subtree that has all of the rows.
  CutRanges(const Problem& problem, const NodeRows& rows, double least_cases, double whole);

  // Takes the middle cuts of the most promising ranges, leaving out every cut whose sides must cost
  // `target` together. If `fills`, and there are fewer than `most` ranges, each gives several cuts.
  std::vector<Trial> take(std::size_t most, double target, bool fills);
  // Puts back what lies between the trials that were last taken, with their new bounds.
  void put_back(const std::vector<Trial>& trials);

  // The two sides of no cut that is left cost less than this.
  double bound() const { return open_.empty() ? HUGE_VAL : open_.top().bound(); }

 private:
  struct Place {
    Cut cut;
    double low_weight;
  };
  struct End {
    double low_weight;
    SideCosts bounds;
  };
  // The places from `first` to just before `end`.
  struct Range {
    std::size_t first, end;
    End below, above;

    double bound() const { return below.bounds.low + above.bounds.high; }
    // The queue gives its greatest first, and that is to be the range with the least bound.
    bool operator<(const Range& other) const {
      return bound() != other.bound() ? bound() > other.bound() : first > other.first;
    }
  };

  SideCosts bounds_at(const Range& range, std::size_t place) const;
  void trim(Range& range, double target) const;
  void add(const Range& range);

  bool has_classes_;
  std::vector<Place> places_;
  std::priority_queue<Range> open_;
  std::vector<Range> taken_;
  std::vector<std::size_t> tried_;  // the place of each trial
};

}  // namespace coppice::optimal
