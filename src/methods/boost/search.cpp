#include "methods/boost/search.h"

#include <array>

#include "support/random.h"
#include "support/vectors.h"

namespace coppice::boost {
namespace {

constexpr std::size_t kLanes = Histogram::kScanWidth;

// The sum over the rows of one bin alone.
Cell cell_of(const Cell* sums, Bin bin) { return sums[bin] - (bin == 0 ? 0 : sums[bin - 1]); }

// Twice the fall in loss if these rows take their step.
double worth(const LeafSums& leaf, Cell cell) {
  const double step = leaf.step(cell);
  return step * (2.0 * gradient_of(cell) - step * (hessian_of(cell) + leaf.l2));
}

// What a split must be worth in order to have a gain. The margin keeps rounding errors from
// splitting rows that all have the same gradient.
double worth_to_beat(const LeafSums& leaf) {
  const double own = worth(leaf, leaf.total);
  return own + 1e-11 * std::abs(own);
}

// The worth of both children, or minus infinity if the split is not allowed.
double worth_of_split(const LeafSums& leaf, Cell left, int direction) {
  const Cell right = leaf.total - left;
  if (std::min(hessian_of(left), hessian_of(right)) < leaf.least_hessian ||
      direction * (leaf.step(right) - leaf.step(left)) < 0) {
    return -HUGE_VAL;
  }
  return worth(leaf, left) + worth(leaf, right);
}

// One way to send a column's missing values, and the cuts that go with it.
struct CutScan {
  const Cell* sums;
  Bin n_cuts;
  std::uint32_t column;
  int direction;
  bool missing_goes_right;

  Cell left_of(Bin bin) const { return sums[bin] - (missing_goes_right ? sums[kMissingBin] : 0); }
  void offer(Bin bin, double gain, Candidate& best) const {
    if (best.is_beaten_by(gain, column))
      best = {gain, column, left_of(bin), bin, missing_goes_right};
  }
};

void try_cuts(const CutScan& scan, Range bins, const LeafSums& leaf, Candidate& best) {
  const double to_beat = worth_to_beat(leaf);
  for (Bin bin = bins.first; bin < bins.end; ++bin) {
    scan.offer(bin, worth_of_split(leaf, scan.left_of(bin), scan.direction) - to_beat, best);
  }
}

// The same for all cuts of a leaf without limits on its steps, many at a time and in floats. Let p
// and q be the children's shares of T = H + 2 l2. Together they are then worth
// (G^2 + (q G_left - p G_right)^2 / (p q)) / T, a form in which no large terms cancel.
void scan_cuts(const CutScan& scan, const LeafSums& leaf, Candidate& best) {
  const std::int32_t gradient = gradient_of(leaf.total);
  const std::int32_t hessian = hessian_of(leaf.total);
  const double inverse = 1 / (hessian + 2 * leaf.l2);
  const auto share = static_cast<float>(inverse);
  const auto l2_share = static_cast<float>(leaf.l2 * inverse);
  const auto direction = static_cast<float>(scan.direction);
  const std::int32_t least = leaf.least_hessian;
  const Cell* const sums = scan.sums;
  const Cell removed = sums[kMissingBin] - scan.left_of(kMissingBin);
  const auto n_cuts = static_cast<std::int32_t>(scan.n_cuts);

  // The bits of positive floats have the order of the floats.
  alignas(64) std::array<std::int32_t, kByteValues> scores;
  std::int32_t top = 0;
  const auto n_scored = static_cast<std::int32_t>((scan.n_cuts + kLanes - 1) & ~(kLanes - 1));
  for (std::int32_t bin = 0; bin < n_scored; ++bin) {
    const Cell left = sums[bin] - removed;
    // These wrap around, harmlessly, in the cells beyond the column.
    const auto right_gradient = static_cast<std::int32_t>(0U + gradient - gradient_of(left));
    const auto right_hessian = static_cast<std::int32_t>(0U + hessian - hessian_of(left));
    const float p = static_cast<float>(hessian_of(left)) * share + l2_share;
    const float q = static_cast<float>(right_hessian) * share + l2_share;
    const float contrast =
        static_cast<float>(right_gradient) * p - static_cast<float>(gradient_of(left)) * q;
    const bool is_allowed = (bin < n_cuts) & (hessian_of(left) >= least) &
                            (right_hessian >= least) & (contrast * direction >= 0);
    scores[bin] = bit_cast<std::int32_t>(contrast * contrast / (p * q)) & -std::int32_t{is_allowed};
    top = std::max(top, scores[bin]);
  }
  const double gain =
      (bit_cast<float>(top) + 1.0 * gradient * gradient) * inverse - worth_to_beat(leaf);
  if (top == 0 || !best.is_beaten_by(gain, scan.column)) return;
  std::int32_t first_top = n_scored;
  for (std::int32_t bin = 0; bin < n_scored; ++bin) {
    first_top = std::min(first_top, scores[bin] == top ? bin : INT32_MAX);
  }
  scan.offer(first_top, gain, best);
}

// The first bin at which the running sum of the Hessians reaches `hessian`.
Bin first_with(const Cell* sums, Bin n_bins, std::int64_t hessian) {
  Bin first = 0;
  for (Bin size = n_bins; size > 1; size -= size / 2) {
    first += (hessian_of(sums[first + size / 2 - 1]) < hessian) * (size / 2);
  }
  return first;
}

// One of the cuts that leave each side enough rows with a value. If there is none, it is the cut
// that parts the missing values from the others.
Bin draw_cut(const CutScan& scan, const LeafSums& leaf) {
  const std::int64_t missing = hessian_of(scan.sums[kMissingBin]);
  const Bin first = first_with(scan.sums, scan.n_cuts + 1, missing + leaf.least_hessian);
  const Bin end =
      first_with(scan.sums, scan.n_cuts + 1, hessian_of(leaf.total) - leaf.least_hessian + 1);
  return first < end ? first + Random(leaf.key, scan.column).below(end - first) : kMissingBin;
}

// The best of the many ways to part L levels has a gain by chance alone that grows with L, and
// would beat every real split of a number. So each level beyond a few costs what it would gain by
// chance. A few are free, because the many cuts of a number gain about as much.
//
// A split that picks out only a few levels has had fewer ways to be lucky. The luckiest of L levels
// gains about 2 log(L) by chance, so such a split pays half as much again for each. That holds for
// the means of several rows, and not for the single rows of an identifier.
class LevelCost {
 public:
  LevelCost(std::size_t n_levels, const LeafSums& leaf) {
    constexpr double kFreeLevels = 8;
    constexpr double kLeastRowsInLevel = 4;
    if (n_levels <= kFreeLevels) return;
    of_all_ = (n_levels - kFreeLevels) * leaf.chance_gain;
    const bool has_rows = leaf.count >= kLeastRowsInLevel * n_levels;
    of_each_ = has_rows ? 3 * std::log(n_levels) * leaf.chance_gain : of_all_;
  }

  // With this many levels on the side that has fewer.
  double of(std::size_t n_picked) const { return std::min(of_all_, n_picked * of_each_); }

 private:
  double of_all_ = 0, of_each_ = 0;
};

}  // namespace

void Searcher::search(const BinnedColumn& column, std::uint32_t index, int direction,
                      const Cell* sums, const LeafSums& leaf, Candidate& best) {
  if (column.is_nominal()) return search_levels(column, index, sums, leaf, best);
  // In a column that is mostly zero, few leaves have enough other rows for a child.
  if (hessian_of(leaf.total - cell_of(sums, column.usual_bin)) < leaf.least_hessian) return;
  CutScan scan{sums, column.n_bins() - 1, index, direction, false};
  const Bin drawn = leaf.has_random_cuts ? draw_cut(scan, leaf) : 0;
  const auto run = [&] {
    if (leaf.has_random_cuts) {
      try_cuts(scan, {drawn, drawn + 1}, leaf, best);
    } else if (scan.n_cuts <= 2 || leaf.lowest > -HUGE_VAL || leaf.highest < HUGE_VAL) {
      try_cuts(scan, {0, scan.n_cuts}, leaf, best);
    } else {
      vectorised([&] { scan_cuts(scan, leaf, best); });
    }
  };
  run();
  scan.missing_goes_right = true;
  if (sums[kMissingBin] != 0) run();
}

double Searcher::list_levels(const BinnedColumn& column, const Cell* sums) {
  const Bin n_bins = column.n_bins();
  Bin* const bins = level_store_.reserve(n_bins);
  std::size_t n_levels = 0;
  for (Bin bin = 0; bin < n_bins; ++bin) {
    // Whether a bin is empty cannot be predicted, so there is no branch.
    bins[n_levels] = bin;
    n_levels += cell_of(sums, bin) != 0;
  }
  levels_ = {bins, n_levels};
  steps_ = {step_store_.reserve(n_bins), n_levels};
  double total_worth = 0;
  for (std::size_t i = 0; i < n_levels; ++i) {
    const Cell cell = cell_of(sums, bins[i]);
    steps_[i] = static_cast<double>(gradient_of(cell)) / hessian_of(cell);
    total_worth += steps_[i] * gradient_of(cell);
  }
  return total_worth;
}

// The best subset of levels is a cut in the order of their steps (Fisher, 1958).
void Searcher::search_levels(const BinnedColumn& column, std::uint32_t index, const Cell* sums,
                             const LeafSums& leaf, Candidate& best) {
  const double most_worth = list_levels(column, sums) * (1 + 1e-9);
  const double to_beat = worth_to_beat(leaf);
  const LevelCost cost(levels_.size(), leaf);
  if (levels_.size() < 2 || most_worth - to_beat - cost.of(1) < best.gain) return;
  const Span<const std::uint32_t> order = orderer_.order(steps_);
  const Bin n_cuts = levels_.size() - 1;
  const Bin drawn = leaf.has_random_cuts ? Random(leaf.key, index).below(n_cuts) : 0;
  Cell left = 0;
  for (Bin place = 0; place < n_cuts; ++place) {
    left += cell_of(sums, levels_[order[place]]);
    if (leaf.has_random_cuts && place != drawn) continue;
    const double gain =
        worth_of_split(leaf, left, 0) - (to_beat + cost.of(std::min(place + 1, n_cuts - place)));
    if (best.is_beaten_by(gain, index)) best = {gain, index, left, place, false};
  }
}

Bin last_left_bin(const BinnedColumn& column, const Candidate& split, const Cell* sums) {
  Bin first = split.last_left;
  Bin last = first;
  while (first > 0 && sums[first - 1] == sums[first]) --first;
  if (first == kMissingBin) return kMissingBin;
  // If only missing values go right, the bins are empty up to the last.
  while (last + 1 < column.n_bins() && sums[last + 1] == sums[last]) ++last;
  return (first + last) / 2;
}

void Searcher::find_sides(const BinnedColumn& column, const Candidate& split, const Cell* sums,
                          std::vector<Side>& sides) {
  sides.resize(padded(column.n_bins()));
  std::fill(sides.begin(), sides.end(), column.is_nominal() ? Side::unseen : Side::right);
  if (column.is_nominal()) {
    list_levels(column, sums);
    const Span<const std::uint32_t> order = orderer_.order(steps_);
    for (Bin place = 0; place < levels_.size(); ++place) {
      sides[levels_[order[place]]] = place <= split.last_left ? Side::left : Side::right;
    }
    return;
  }
  std::fill_n(sides.begin(), last_left_bin(column, split, sums) + 1, Side::left);
  if (split.missing_goes_right) sides[kMissingBin] = Side::right;
  if (sums[kMissingBin] == 0) sides[kMissingBin] = Side::unseen;
}

}  // namespace coppice::boost
