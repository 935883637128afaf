// The part of WordScan that rules out columns before they are searched. It sums a node's rows in
// 256 ranges of each column. The best cut between any two ranges is a floor under the winner's
// gain, so a column is dropped if no cut within its ranges could reach that floor.
#include <algorithm>
#include <array>

#include "split/word_scan.h"
#include "support/vectors.h"

namespace coppice {

Span<Candidate> WordScan::without_losers(Span<Candidate> candidates) {
  constexpr std::size_t kLeastRows = 160;
  constexpr std::size_t kRanges = 256;
  if (!has_numbers_ || node_.rows().size() < kLeastRows || candidates.size() < 2) return candidates;
  double floor = 0;
  vectorised([&] {
    for (Candidate* next = candidates.begin(); next != candidates.end();) {
      std::array<Candidate*, kColumnsInPass> taken{};
      std::array<const std::uint8_t*, kColumnsInPass> ranges{};
      std::size_t n_taken = 0;
      for (; next != candidates.end() && n_taken < kColumnsInPass; ++next) {
        if (next->column->ranges.empty() || next->needs_splitter) continue;
        taken[n_taken] = next;
        ranges[n_taken++] = next->column->ranges.data();
      }
      tally_bytes(ranges, n_taken);
      for (std::size_t j = 0; j < n_taken; ++j) {
        // An empty place at the end gives the last range a sum of its own.
        const double between = gains_.find_best(&tables_[j * kByteTableSize], kRanges + 1);
        floor = std::max(floor, 0.999 * between - gains_.tolerance(between));
        Candidate& candidate = *taken[j];
        candidate.most_gain = gains_.bound_within(kRanges);
        if (candidate.most_gain >= floor) narrow(candidate, floor);
      }
    }
  });
  const auto loses = [floor](const Candidate& candidate) { return candidate.most_gain < floor; };
  return candidates.first(std::remove_if(candidates.begin(), candidates.end(), loses) -
                          candidates.begin());
}

// Notes the ranges in which a cut can gain `floor`, so that the search reads only their rows.
inline void WordScan::narrow(Candidate& candidate, double floor) const {
  const KeyRange ranges = candidate.ranges = gains_.places_reaching(floor);
  candidate.sum_before = ranges.least == 0 ? 0 : gains_.sum_up_to(ranges.least - 1);
  const double weight = gains_.weight_of(gains_.sum_up_to(ranges.greatest) - candidate.sum_before);
  candidate.is_narrowed = weight < KeyPlaces::kMostPlaces - 1;
}

}  // namespace coppice
