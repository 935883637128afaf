#include "methods/prim/peel.h"

#include <iterator>
#include <optional>
#include <utility>

#include "support/scratch.h"

namespace coppice::prim {
namespace {

// Sums that differ by less than this share are taken as equal.
constexpr double kRounding = 1e-10;

struct Slice {
  WeightedSums sums;
  std::size_t n_rows = 0;
};

// Whether there are counts is fixed at compile time, since the inner loops would slow to ask.
template <bool kHasCounts>
class Peeler {
 public:
  Peeler(const Problem& problem, std::vector<Row> rows, std::size_t least_rows)
      : problem_(problem),
        counts_(problem.counts),
        rows_(std::move(rows)),
        least_rows_(least_rows),
        row_sums_(problem.table.n_rows),
        is_inside_(problem.table.n_rows),
        weeded_(problem.sorted.size()) {
    for (const Row row : rows_) {
      row_sums_[row] = {problem.weights[row], problem.weights[row] * problem.response[row]};
      is_inside_[row] = 1;
      box_ += row_sums_[row];
    }
    for (const SortedColumn& column : problem.sorted) observed_.push_back(column.observed());
    tie_ = kRounding * std::sqrt(problem.moments(rows_).variance());
  }

  Trajectory run(Worker& worker) {
    Trajectory path;
    while (true) {
      path.box_sums.push_back(box_);
      n_rows_ = counts_.total(rows_);
      path.sizes.push_back(n_rows_);
      best_.reset();
      for (Variable j = 0; j < observed_.size(); ++j) {
        try_variable(j, path.faces);
        worker.checkpoint(observed_[j].size() / 8 + 1);
      }
      if (!best_) return path;
      apply(*best_);
      path.faces.push_back(std::move(*best_));
    }
  }

 private:
  // Rows outside the box have sums of zero, so that adding them needs no branch.
  void add(Slice& slice, Row row) const {
    slice.sums += row_sums_[row];
    const std::size_t count = kHasCounts ? static_cast<std::size_t>(counts_[row]) : 1;
    slice.n_rows += count * (row_sums_[row].weight > 0);
  }

  bool is_inside(Keyed item) const { return is_inside_[position_of(item)] != 0; }
  double target() const { return problem_.peel_share * box_.weight; }

  // Whether the slice is the best so far. If so the caller describes it in best_.
  bool leads(const Slice& slice) {
    const double left = box_.weight - slice.sums.weight;
    if (slice.n_rows == 0 || n_rows_ - slice.n_rows < least_rows_ || left <= 0) return false;
    const double gain = (box_.mean() - slice.sums.mean()) * box_.weight / left;
    if (best_ && gain <= best_gain_ + tie_) return false;
    best_gain_ = gain;
    return true;
  }

  // The ends of a variable's list are trimmed at each step, and the rest once it is mostly stale.
  Span<const Keyed> refresh(Variable j) {
    Span<const Keyed>& items = observed_[j];
    if (items.size() > 2 * rows_.size()) {
      Keyed* const kept = weeded_[j].reserve(rows_.size() + 1);
      std::size_t n_kept = 0;
      for (const Keyed item : items) {
        kept[n_kept] = item;
        n_kept += is_inside_[position_of(item)];
      }
      items = {kept, n_kept};
    }
    while (!items.empty() && !is_inside(items[0])) items = items.from(1);
    while (!items.empty() && !is_inside(items[items.size() - 1])) {
      items = items.first(items.size() - 1);
    }
    return items;
  }

  void try_variable(Variable j, const std::vector<Face>& earlier) {
    const Span<const Keyed> items = refresh(j);
    if (items.empty()) return;
    if (key_of(items[0]) != key_of(items[items.size() - 1])) {
      if (problem_.table.columns[j].is_nominal()) {
        try_levels(j, earlier);
      } else {
        try_end(j, Side::low, items.begin(), items.end());
        try_end(j, Side::high, std::make_reverse_iterator(items.end()),
                std::make_reverse_iterator(items.begin()));
      }
    }
    try_missing(j);
  }

  // The slice is the fewest whole groups of equal values that reach the target.
  template <class Iterator>
  void try_end(Variable j, Side side, Iterator item, Iterator end) {
    const double enough = target() * (1 - kRounding);
    Slice slice;
    do {
      add(slice, position_of(*item));
    } while (++item != end && slice.sums.weight < enough);
    const Keyed last = *std::prev(item);
    for (; item != end && key_of(*item) == key_of(last); ++item) add(slice, position_of(*item));
    if (item == end || !leads(slice)) return;
    while (!is_inside(*item)) ++item;
    const Column& x = problem_.table.columns[j];
    const double outer = x[position_of(last)];
    const double inner = x[position_of(*item)];
    best_ = Face{j, side};
    best_->cut_between(std::min(outer, inner), std::max(outer, inner));
  }

  // The slice is the worst level, and the next worst for as long as they fit in the target.
  void try_levels(Variable j, const std::vector<Face>& earlier) {
    const Column& x = problem_.table.columns[j];
    levels_.assign(x.n_levels(), {});
    for (const Row row : rows_) {
      if (!std::isnan(x[row])) add(levels_[static_cast<std::size_t>(x[row]) - 1], row);
    }
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      if (levels_[level].n_rows > 0) order.emplace_back(levels_[level].sums.mean(), level);
    }
    std::sort(order.begin(), order.end());
    Slice slice;
    std::size_t n_taken = 0;
    for (; n_taken + 1 < order.size(); ++n_taken) {
      const Slice& level = levels_[order[n_taken].second];
      if (n_taken > 0 && slice.sums.weight + level.sums.weight > target() * (1 + kRounding)) break;
      slice.sums += level.sums;
      slice.n_rows += level.n_rows;
    }
    if (!leads(slice)) return;
    const auto last = std::find_if(earlier.rbegin(), earlier.rend(),
                                   [j](const Face& face) { return face.is_on(j, Side::levels); });
    best_ = last != earlier.rend() ? *last
                                   : Face{j, Side::levels, 0, 0, std::vector<bool>(x.n_levels())};
    for (std::size_t i = 0; i < n_taken; ++i) best_->excluded_levels[order[i].second] = true;
  }

  // Being missing is a category, which can be peeled or be all that is kept.
  void try_missing(Variable j) {
    Slice missing;
    for (const Keyed item : problem_.sorted[j].missing()) add(missing, position_of(item));
    if (missing.n_rows == 0) return;
    if (leads(missing)) best_ = Face{j, Side::missing};
    const Slice observed{{box_.weight - missing.sums.weight, box_.sum - missing.sums.sum},
                         n_rows_ - missing.n_rows};
    if (observed.sums.weight > 0 && leads(observed)) best_ = Face{j, Side::observed};
  }

  // The box is summed afresh, since subtraction would lose light rows beside heavy ones.
  void apply(const Face& face) {
    const Column x = problem_.table.columns[face.variable];
    std::size_t n_kept = 0;
    WeightedSums box;
    for (const Row row : rows_) {
      if (face.excludes(x[row])) {
        row_sums_[row] = {};
        is_inside_[row] = 0;
      } else {
        box += row_sums_[row];
        rows_[n_kept++] = row;
      }
    }
    rows_.resize(n_kept);
    box_ = box;
  }

  const Problem& problem_;
  const Counts counts_;
  std::vector<Row> rows_;
  std::size_t n_rows_ = 0;  // that rows_ stand for
  const std::size_t least_rows_;
  std::vector<WeightedSums> row_sums_;
  std::vector<std::uint8_t> is_inside_;
  std::vector<Scratch<Keyed>> weeded_;
  // Each variable's rows from the box's least value to its greatest, whether inside or not.
  std::vector<Span<const Keyed>> observed_;
  std::vector<Slice> levels_;
  WeightedSums box_;
  double tie_;
  std::optional<Face> best_;
  double best_gain_ = 0;
};

}  // namespace

std::size_t Trajectory::step_near(double share) const {
  const double weight = share * box_sums[0].weight;
  const auto is_larger = [weight](const WeightedSums& sums) { return sums.weight > weight; };
  const std::size_t step =
      std::partition_point(box_sums.begin(), box_sums.end() - 1, is_larger) - box_sums.begin();
  const bool previous_is_nearer =
      step > 0 && box_sums[step - 1].weight - weight < weight - box_sums[step].weight;
  return step - previous_is_nearer;
}

Box Trajectory::box(std::size_t step) const {
  Box result;
  for (std::size_t i = 0; i < step; ++i) narrow(result, faces[i]);
  return result;
}

Trajectory peel(const Problem& problem, std::vector<Row> rows, std::size_t least_rows,
                Worker& worker) {
  if (problem.counts.are_unit())
    return Peeler<false>(problem, std::move(rows), least_rows).run(worker);
  return Peeler<true>(problem, std::move(rows), least_rows).run(worker);
}

}  // namespace coppice::prim
