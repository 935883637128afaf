#include "methods/prim/refine.h"

#include <limits>
#include <optional>
#include <utility>

namespace coppice::prim {

Refiner::Refiner(const Problem& problem, Span<const Row> rows, Box box, Worker& worker)
    : problem_(problem),
      rows_(rows),
      box_(std::move(box)),
      worker_(worker),
      n_excluding_(rows.size()),
      index_sums_(rows.size()),
      blocked_(box_.size()),
      is_gone_(box_.size()) {
  for (std::size_t i = 0; i < box_.size(); ++i) count_face(i, 1);
  sort_rows_out();
}

void Refiner::count_face(std::size_t index, int change) {
  const Face& face = box_[index];
  const Column x = problem_.table.columns[face.variable];
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const int step = change * face.excludes(x[rows_[i]]);
    n_excluding_[i] += step;
    index_sums_[i] += step * static_cast<int>(index);
  }
  worker_.checkpoint(rows_.size());
}

void Refiner::sort_rows_out() {
  inside_.clear();
  for (std::vector<Row>& rows : blocked_) rows.clear();
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (n_excluding_[i] == 0) inside_.push_back(rows_[i]);
    if (n_excluding_[i] == 1) blocked_[index_sums_[i]].push_back(rows_[i]);
  }
}

void Refiner::remove_face(std::size_t index) {
  count_face(index, -1);
  is_gone_[index] = true;
  sort_rows_out();
}

// The two-sample t statistic of the box against the rows that the face alone excludes.
double Refiner::strength(std::size_t index, const Moments& box) const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (blocked_[index].empty()) return -kInfinity;
  const Moments out = problem_.moments(blocked_[index]);
  // The variance is about their common mean: the hypothesis is that they do not differ.
  Moments both = box;
  both += out;
  const double variance = both.variance() * (1 / box.effective_rows() + 1 / out.effective_rows());
  return variance > 0 ? (box.mean() - out.mean()) / std::sqrt(variance) : 0;
}

void Refiner::drop_redundant_faces(double least_t) {
  for (auto n_faces = std::count(is_gone_.begin(), is_gone_.end(), false); n_faces > 1; --n_faces) {
    const Moments box = problem_.moments(inside_);
    std::optional<std::size_t> weakest;
    double least = least_t;
    for (std::size_t i = 0; i < box_.size(); ++i) {
      const double t = is_gone_[i] ? least_t : strength(i, box);
      if (t >= least) continue;
      least = t;
      weakest = i;
    }
    if (!weakest) return;
    remove_face(*weakest);
  }
}

// The nearest rows beyond the cut, in whole groups of equal values, until they reach the target.
Refiner::Paste Refiner::paste_cut(std::size_t index, double target) const {
  Paste result{{}, box_[index]};
  const Column& x = problem_.table.columns[result.face.variable];
  const double sign = result.face.side == Side::low ? 1 : -1;
  const auto is_farther = [&](Row a, Row b) { return sign * x[a] < sign * x[b]; };
  std::vector<Row> heap = blocked_[index];
  std::make_heap(heap.begin(), heap.end(), is_farther);
  double inner = 0;
  while (!heap.empty() && (result.sums.weight < target || x[heap[0]] == inner)) {
    const Row row = heap[0];
    inner = x[row];
    result.sums += {problem_.weights[row], problem_.weights[row] * problem_.response[row]};
    std::pop_heap(heap.begin(), heap.end(), is_farther);
    heap.pop_back();
  }
  result.removes_face = heap.empty();
  if (!heap.empty()) {
    result.face.cut_between(std::min(inner, x[heap[0]]), std::max(inner, x[heap[0]]));
  }
  return result;
}

// The excluded level with the highest mean.
Refiner::Paste Refiner::paste_level(std::size_t index) const {
  Paste result{{}, box_[index]};
  const Column& x = problem_.table.columns[result.face.variable];
  std::vector<WeightedSums> levels(x.n_levels());
  for (const Row row : blocked_[index]) {
    const double weight = problem_.weights[row];
    levels[static_cast<std::size_t>(x[row]) - 1] += {weight, weight * problem_.response[row]};
  }
  std::size_t best = 0;
  std::size_t n_present = 0;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (levels[level].weight == 0) continue;
    if (n_present++ == 0 || levels[level].mean() > levels[best].mean()) best = level;
  }
  result.sums = levels[best];
  result.face.excluded_levels[best] = false;
  result.removes_face = n_present == 1;
  return result;
}

Refiner::Paste Refiner::propose(std::size_t index, double target) const {
  if (box_[index].has_cut()) return paste_cut(index, target);
  if (box_[index].side == Side::levels) return paste_level(index);
  return {problem_.moments(blocked_[index]), box_[index], true};
}

void Refiner::paste() {
  while (true) {
    const Moments box = problem_.moments(inside_);
    const double target = problem_.paste_share * box.weight;
    // A slice as good as the box is taken, and rounding must not stand in its way.
    double least_mean = box.mean() - 1e-10 * std::abs(box.mean());
    std::optional<Paste> best;
    std::size_t best_index = 0;
    for (std::size_t i = 0; i < box_.size(); ++i) {
      if (blocked_[i].empty()) continue;
      Paste paste = propose(i, target);
      if (!(paste.sums.mean() >= least_mean)) continue;
      least_mean = paste.sums.mean();
      best = std::move(paste);
      best_index = i;
    }
    if (!best) return;
    if (best->removes_face) {
      remove_face(best_index);
    } else {
      count_face(best_index, -1);
      box_[best_index] = std::move(best->face);
      count_face(best_index, 1);
      sort_rows_out();
    }
  }
}

// Moves a cut to the middle of the gap in the whole column in which it lies, so that it can be
// shown rounded without moving any training row.
void Refiner::centre_cut(Face& face) const {
  const Column& x = problem_.table.columns[face.variable];
  const Span<const Keyed> items = problem_.sorted[face.variable].observed();
  const auto is_below = [&](Keyed item) { return x[position_of(item)] < face.cut; };
  const Keyed* const above = std::partition_point(items.begin(), items.end(), is_below);
  face.cut_between(x[position_of(above[-1])], x[position_of(*above)]);
}

Box Refiner::finish() const {
  Box result;
  for (std::size_t i = 0; i < box_.size(); ++i) {
    if (is_gone_[i]) continue;
    Face face = box_[i];
    const Column& x = problem_.table.columns[face.variable];
    if (face.has_cut()) centre_cut(face);
    face.excluded_levels.assign(face.excluded_levels.size(), true);
    bool holds_missing = false;
    for (const Row row : inside_) {
      if (std::isnan(x[row])) {
        holds_missing = true;
      } else if (face.side == Side::levels) {
        face.excluded_levels[static_cast<std::size_t>(x[row]) - 1] = false;
      }
    }
    narrow(result, face);
    if (!holds_missing) narrow(result, {face.variable, Side::missing});
  }
  return result;
}

}  // namespace coppice::prim
