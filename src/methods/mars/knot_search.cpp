#include "methods/mars/knot_search.h"

#include <algorithm>

namespace coppice::mars {
namespace {

// Sweeps visit the rows out of order, so on a large table they would mostly wait for memory. They
// ask for a row this many places before they need it.
constexpr std::size_t kLookAhead = 48;

// The rows of the axis at which the parent is not zero, in the axis's order.
Span<const SweepScratch::Point> gather(const Parent& parent, const Axis& axis,
                                       std::vector<SweepScratch::Point>& points) {
  if (points.size() < axis.rows.size()) points.resize(axis.rows.size());
  SweepScratch::Point* next = points.data();
  const std::size_t n = axis.rows.size();
  for (std::size_t i = 0; i < n; ++i) {
    __builtin_prefetch(&parent.values[axis.rows[std::min(i + kLookAhead, n - 1)]]);
    const Row row = axis.rows[i];
    const double value = parent.values[row];
    *next = {row, value, axis.values[i]};
    next += value > 0;
  }
  return {points.data(), static_cast<std::size_t>(next - points.data())};
}

// Finds the points that stand at given places, were each one repeated as often as its count says.
class RepeatedPoints {
 public:
  RepeatedPoints(Span<const SweepScratch::Point> points, Counts counts)
      : points_(points), counts_(counts) {}

  // The index of the point at `place`, from 0. Places must not fall from one call to the next.
  std::size_t find(std::size_t place) {
    if (counts_.are_unit()) n_passed_ = end_ = place + 1;
    while (end_ <= place) end_ += static_cast<std::size_t>(counts_[points_[n_passed_++].row]);
    return n_passed_ - 1;
  }

  // The place after the last repeat of the point that was found.
  std::size_t end() const { return end_; }

 private:
  Span<const SweepScratch::Point> points_;
  Counts counts_;
  std::size_t n_passed_ = 0;
  std::size_t end_ = 0;
};

}  // namespace

std::size_t KnotSearch::bytes(const Parent& parent, const Axis& axis, const Basis& basis) {
  const std::size_t n_candidates = axis.shape == Shape::linear
                                       ? std::min(parent.n_rows / parent.minspan, axis.rows.size())
                                       : static_cast<std::size_t>(axis.values.front());
  return (n_candidates + 1) * (sizeof(Candidate) + basis.n_responses() * sizeof(double));
}

void KnotSearch::place_knots(Points points, const Parent& parent) {
  if (points.empty()) return;
  const std::size_t n = parent.n_rows;
  const double least = points[points.size() - 1].x;
  if (n < parent.least_rows || points[0].x == least) return;
  if (n > 2 * parent.endspan) {
    // The grid is centred, so that neither end is favoured.
    const std::size_t room = n - 1 - 2 * parent.endspan;
    // Rows tied with a knot lie on neither side of it.
    const double lowest = points[RepeatedPoints(points, parent.counts).find(n - parent.endspan)].x;
    RepeatedPoints repeated(points, parent.counts);
    double last = points[repeated.find(parent.endspan - 1)].x;
    for (std::size_t place = parent.endspan + room % parent.minspan / 2; place + parent.endspan < n;
         place += parent.minspan) {
      const std::size_t i = repeated.find(place);
      // The grid's other places among this point's repeats would give the same knot.
      if (repeated.end() > place + parent.minspan) {
        place += (repeated.end() - 1 - place) / parent.minspan * parent.minspan;
      }
      if (points[i].x == last || points[i].x == lowest) continue;
      last = points[i].x;
      candidates_.push_back({static_cast<std::uint32_t>(i), last, 0, 0, 0});
    }
  }
  candidates_.push_back({static_cast<std::uint32_t>(points.size()), least, 0, 0, 0});
  candidates_.shrink_to_fit();
}

// The moments are taken about the current knot, so that nothing is subtracted.
void KnotSearch::measure_hinges(Points points, double scale) {
  double mass = 0;
  double first = 0;
  double second = 0;
  std::size_t i = 0;
  for (std::size_t c = 0; c < candidates_.size(); ++c) {
    Candidate& hinge = candidates_[c];
    const double step = c == 0 ? 0 : (candidates_[c - 1].knot - hinge.knot) * scale;
    second += step * (2 * first + step * mass);
    first += step * mass;
    for (; i < hinge.end; ++i) {
      const double weight = points[i].parent * points[i].parent;
      const double height = (points[i].x - hinge.knot) * scale;
      mass += weight;
      first += weight * height;
      second += weight * height * height;
    }
    hinge.unexplained = second;
    hinge.least_unexplained = 10 * kLeastUnexplainedShare * second;
    hinge.overlap = second + (hinge.knot - candidates_.back().knot) * scale * first;
  }
}

void KnotSearch::place_levels(Points points, const Parent& parent) {
  double mass = 0;
  double n_rows = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    mass += points[i].parent * points[i].parent;
    n_rows += parent.counts[points[i].row];
    if (i + 1 < points.size() && points[i + 1].x == points[i].x) continue;
    // A level with too few rows is swept, but never counts as new.
    const double unexplained = n_rows < parent.least_rows ? 0 : mass;
    candidates_.push_back({static_cast<std::uint32_t>(i + 1), points[i].x,
                           10 * kLeastUnexplainedShare * mass, unexplained, 0});
    n_rows = 0;
    mass = 0;
  }
}

// The inner product of each candidate with the panel's columns.
void KnotSearch::sweep(Points points, const Axis& axis, const Panel& panel, Quad* products) const {
  std::size_t i = 0;
  if (axis.shape != Shape::linear) {
    for (const Candidate& level : candidates_) {
      Quad sum{};
      for (; i < level.end; ++i) sum.add(points[i].parent, panel[points[i].row]);
      *products++ = sum;
    }
    return;
  }
  Quad sum{};
  Quad moment{};
  double last = points[0].x;
  for (const Candidate& hinge : candidates_) {
    const double knot = hinge.knot;
    moment.add(last - knot, sum);
    for (; i < hinge.end; ++i) {
      __builtin_prefetch(&panel[points[std::min(i + kLookAhead, points.size() - 1)].row]);
      const Quad& values = panel[points[i].row];
      sum.add(points[i].parent, values);
      moment.add(points[i].parent * (points[i].x - knot), values);
    }
    last = knot;
    Quad scaled{};
    scaled.add(axis.scale, moment);
    *products++ = scaled;
  }
}

// Takes in the panel's unseen columns one at a time, so that a search which starts afresh rounds
// exactly as one that remembers.
void KnotSearch::absorb(const Basis& basis, std::size_t panel, const Quad* products) {
  const std::size_t n = candidates_.size();
  const std::size_t end = std::min(basis.n_columns(), (panel + 1) * kQuadSize);
  for (; n_columns_seen_ < end; ++n_columns_seen_) {
    const std::size_t lane = n_columns_seen_ % kQuadSize;
    const std::size_t n_responses = basis.n_responses();
    if (n_columns_seen_ < n_responses) {
      for (std::size_t c = 0; c < n; ++c) {
        covariances_[c * n_responses + n_columns_seen_] = products[c][lane];
      }
      continue;
    }
    const double* const effects = basis.effects(n_columns_seen_ - n_responses).data();
    const double line = products[n - 1][lane];
    double* covariance = covariances_.data();
    for (std::size_t c = 0; c < n; ++c) {
      const double product = products[c][lane];
      candidates_[c].unexplained -= product * product;
      candidates_[c].overlap -= product * line;
      for (std::size_t k = 0; k < n_responses; ++k) *covariance++ -= product * effects[k];
    }
  }
}

double KnotSearch::gain_alone(std::size_t i, std::size_t n_responses) const {
  if (!(candidates_[i].unexplained > candidates_[i].least_unexplained)) return 0;
  return squared_length({&covariances_[i * n_responses], n_responses}) / candidates_[i].unexplained;
}

Proposal KnotSearch::best_hinge(const Axis& axis, std::size_t n_responses, bool allows_pair) const {
  const std::size_t last = candidates_.size() - 1;
  const Candidate& line = candidates_[last];
  const double line_gain = gain_alone(last, n_responses);
  Proposal best{line_gain, {axis.variable, Shape::linear, line.knot}};
  const bool line_is_new = line.unexplained > line.least_unexplained;
  if (line_is_new && !allows_pair) return best;
  const double per_unexplained = line_is_new ? 1 / line.unexplained : 0;
  for (std::size_t c = 0; c < last; ++c) {
    const Candidate& hinge = candidates_[c];
    const double share = hinge.overlap * per_unexplained;
    const double unexplained = hinge.unexplained - share * hinge.overlap;
    if (!(unexplained > hinge.least_unexplained + share * share * line.least_unexplained)) continue;
    double explained = 0;
    for (std::size_t k = 0; k < n_responses; ++k) {
      const double covariance =
          covariances_[c * n_responses + k] - share * covariances_[last * n_responses + k];
      explained += covariance * covariance;
    }
    const double gain = line_gain + explained / unexplained;
    if (beats(gain, best.gain)) best = {gain, {axis.variable, Shape::above, hinge.knot}};
  }
  return best;
}

Proposal KnotSearch::best_level(const Axis& axis, std::size_t n_responses) const {
  Proposal best;
  for (std::size_t c = 0; c < candidates_.size(); ++c) {
    const double gain = gain_alone(c, n_responses);
    if (beats(gain, best.gain)) best = {gain, {axis.variable, axis.shape, candidates_[c].knot}};
  }
  return best;
}

Proposal KnotSearch::best(const Parent& parent, const Axis& axis, const Basis& basis,
                          bool allows_pair, SweepScratch& scratch, Worker& worker) {
  const Points points = gather(parent, axis, scratch.points);
  const bool is_number = axis.shape == Shape::linear;
  if (n_columns_seen_ == 0) {
    if (is_number) {
      place_knots(points, parent);
      measure_hinges(points, axis.scale);
    } else {
      place_levels(points, parent);
    }
    covariances_.resize(candidates_.size() * basis.n_responses());
  }
  if (candidates_.empty()) return {};
  if (scratch.products.size() < candidates_.size()) scratch.products.resize(candidates_.size());
  while (n_columns_seen_ < basis.n_columns()) {
    const std::size_t panel = n_columns_seen_ / kQuadSize;
    sweep(points, axis, basis.panels()[panel], scratch.products.data());
    absorb(basis, panel, scratch.products.data());
    worker.checkpoint(points.size());
  }
  return is_number ? best_hinge(axis, basis.n_responses(), allows_pair)
                   : best_level(axis, basis.n_responses());
}

}  // namespace coppice::mars
