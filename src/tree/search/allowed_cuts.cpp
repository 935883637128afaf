#include "tree/search/allowed_cuts.h"

#include <algorithm>

#include "tree/search/branch_table.h"

namespace coppice {

double CutCounter::collect(const RankedColumn& column, Samples samples) {
  if (column.n_ranks <= 4 * samples.size()) {
    collect_by_table(column, samples);
  } else {
    collect_by_sorting(column, samples);
  }
  double n_cases = 0;
  for (const Run& run : runs_) n_cases += run.n_cases;
  return n_cases;
}

void CutCounter::collect_by_table(const RankedColumn& column, Samples samples) {
  Run* const runs = run_store_.reserve(column.n_ranks + std::size_t{1});
  std::fill_n(runs, column.n_ranks + std::size_t{1}, Run{0, 0});
  column.read([&](const auto* ranks) {
    for (const Sample& sample : samples) {
      Run& run = runs[ranks[sample.row]];
      run.n_cases += cases_.of(sample);
      ++run.n_rows;
    }
  });
  std::size_t n_runs = 0;
  for (std::size_t rank = 1; rank <= column.n_ranks; ++rank) {
    runs[n_runs] = runs[rank];
    n_runs += runs[rank].n_rows > 0;
  }
  runs_ = {runs, n_runs};
}

void CutCounter::collect_by_sorting(const RankedColumn& column, Samples samples) {
  Keyed* const items = items_.reserve(samples.size());
  KeyRange range{column.n_ranks, kMissingRank};
  column.read([&](const auto* ranks) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Rank rank = ranks[samples[i].row];
      items[i] = keyed(rank, i);
      range = {std::min(range.least, rank), std::max(range.greatest, rank)};
    }
  });
  Run* const runs = run_store_.reserve(samples.size());
  std::size_t n_runs = 0;
  Rank last = kMissingRank;
  for (const Keyed item : sorter_.sort({items, samples.size()}, range)) {
    if (key_of(item) == kMissingRank) continue;
    if (key_of(item) != last) runs[n_runs++] = {0, 0};
    last = key_of(item);
    runs[n_runs - 1].n_cases += cases_.of(samples[position_of(item)]);
    ++runs[n_runs - 1].n_rows;
  }
  runs_ = {runs, n_runs};
}

AllowedCuts CutCounter::allowed(double least_cases) const {
  // Each side takes runs from its own end until it has enough. The cuts lie among the rest.
  std::size_t n_taken = 0;
  const auto take = [&](bool from_top) {
    Run side{0, 0};
    for (std::size_t i = 0; side.n_rows == 0 || !reaches(side.n_cases, least_cases); ++i) {
      if (++n_taken > runs_.size()) break;
      const Run& run = runs_[from_top ? runs_.size() - 1 - i : i];
      side = {side.n_cases + run.n_cases, side.n_rows + run.n_rows};
    }
    return side.n_rows;
  };
  const std::size_t min_low_rows = take(false);
  const std::size_t min_high_rows = take(true);
  if (n_taken > runs_.size()) return {};
  return {runs_.size() - n_taken + 1, min_low_rows, min_high_rows};
}

}  // namespace coppice
