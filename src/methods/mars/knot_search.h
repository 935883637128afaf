// The search for the best piece of one predictor by which to multiply one parent term.
#pragma once

#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "methods/mars/basis.h"
#include "methods/mars/inputs.h"
#include "support/tasks.h"

namespace coppice::mars {

// A term that others may be built on.
struct Parent {
  std::size_t term = 0;
  std::vector<double> values;  // times the root weights
  Counts counts;               // the sizes below count each row this often
  std::size_t n_rows = 0;      // where it is not zero
  std::size_t minspan = 1;     // the rows from one knot to the next
  std::size_t endspan = 1;     // the rows that must lie beyond a knot on either side
  std::size_t least_rows = 1;  // for a straight line or an indicator
};

struct Proposal {
  double gain = 0;  // the fall in the residual sum of squares
  // Shape::above stands for the pair of hinges.
  Piece piece;
};

// Whether one gain beats another by more than rounding error, so that ties go to the earlier.
inline bool beats(double gain, double other) { return gain > other * (1 + 1e-9); }

// A thread's working memory.
struct SweepScratch {
  struct Point {
    Row row;
    double parent;
    double x;
  };
  std::vector<Point> points;
  std::vector<Quad> products;
};

// Friedman's updating gives the inner products of a column with the hinges at all knots in one
// sweep. This also remembers what the earlier directions explain of each hinge, so that a step of
// the forward pass sweeps only the directions that are new.
class KnotSearch {
 public:
  Proposal best(const Parent& parent, const Axis& axis, const Basis& basis, bool allows_pair,
                SweepScratch& scratch, Worker& worker);

  // Whether the next call of best() carries on from an earlier one, and does not start afresh.
  bool has_cache() const { return n_columns_seen_ > 0; }

  // An upper bound on the memory that a search keeps from one call to the next.
  static std::size_t bytes(const Parent& parent, const Axis& axis, const Basis& basis);

 private:
  using Points = Span<const SweepScratch::Point>;

  // The parent times a hinge or an indicator. Along numbers the last hinge, at the least value, is
  // the straight line, and a pair of hinges spans the same as that line and one of them.
  struct Candidate {
    std::uint32_t end;  // its points are those before this; an indicator's, since the last end
    double knot;
    double least_unexplained;
    double unexplained;  // the squared length of its part outside the basis
    double overlap;      // the inner product of that part with the line's
  };

  void place_knots(Points points, const Parent& parent);
  void measure_hinges(Points points, double scale);
  void place_levels(Points points, const Parent& parent);
  void sweep(Points points, const Axis& axis, const Panel& panel, Quad* products) const;
  void absorb(const Basis& basis, std::size_t panel, const Quad* products);
  double gain_alone(std::size_t i, std::size_t n_responses) const;
  Proposal best_hinge(const Axis& axis, std::size_t n_responses, bool allows_pair) const;
  Proposal best_level(const Axis& axis, std::size_t n_responses) const;

  std::vector<Candidate> candidates_;
  std::vector<double> covariances_;  // of each candidate with each response's residuals
  std::size_t n_columns_seen_ = 0;
};

}  // namespace coppice::mars
