// Most of a forest's nodes have only a few rows, and there the branches and waits of a table cost
// more than the arithmetic. So each row is compared with every other, which gives the sums up to
// all the cuts in a few vector instructions. It is inline so that word_scan.cpp can compile it for
// each width of vector.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "split/splitter.h"
#include "split/word_candidate.h"
#include "split/word_gains.h"

namespace coppice {

class PairScan {
 public:
  // A level must fit in the low bits of a key.
  static constexpr Rank kMostLevels = 63;

  explicit PairScan(WordGains& gains) : gains_(gains) {}

  void open(Rows rows, const FixedPointRows& encoded, bool takes_factors) {
    n_rows_ = rows.size() <= kMostRows && encoded.n_words() == 1 ? rows.size() : 0;
    takes_factors_ = takes_factors;
    if (n_rows_ == 0) return;
    // The spare lanes repeat the first row, and weigh nothing.
    rows_.fill(rows[0]);
    words_.fill(0);
    for (std::size_t i = 0; i < rows.size(); ++i) words_[i] = encoded.words()[rows_[i] = rows[i]];
  }

  bool suits(const Candidate& candidate) const {
    const RankedColumn& column = *candidate.column;
    const bool is_known = (!column.is_nominal) | (takes_factors_ & (column.n_ranks <= kMostLevels));
    const bool is_plain = (column.sparse == nullptr) & (column.is_nominal | !column.has_missing);
    return (n_rows_ > 0) & is_known & is_plain & !candidate.needs_splitter;
  }

  // Searches candidates for as long as they suit it, and returns the first that does not, or `end`.
  Candidate* search(Candidate* next, Candidate* end, Division& best, LowSide& low_side,
                    Candidate*& chosen) {
    return n_rows_ <= kMostRows / 2 ? search_as<kMostRows / 2>(next, end, best, low_side, chosen)
                                    : search_as<kMostRows>(next, end, best, low_side, chosen);
  }

 private:
  static constexpr std::size_t kMostRows = 16;
  static constexpr std::size_t kLanes = WordGains::kLanes;
  using Keys = std::int64_t __attribute__((vector_size(8 * kLanes)));

  // For each row: its place in the order of the cuts, and the sum and gain of the cut after it.
  struct alignas(32) Cuts {
    std::array<std::int64_t, kMostRows> keys;
    std::array<Word, kMostRows> sums;
    std::array<double, kMostRows> gains;
  };

  // Which column leads cannot be predicted, so that is kept track of without branches.
  template <std::size_t kRows>
  Candidate* search_as(Candidate* next, Candidate* end, Division& best, LowSide& low_side,
                       Candidate*& chosen) {
    std::array<Cuts, 2> cuts;
    std::array<Candidate*, 2> candidates{};
    std::array<double, 2> gains{};
    std::size_t leader = 0;
    double bar = best.gain_to_beat;
    for (; next != end && suits(*next); ++next) {
      const std::size_t own = 1 - leader;
      const double gain = gains[own] = find_gains<kRows>(*next->column, cuts[own]);
      candidates[own] = next;
      next->was_constant = gain == -HUGE_VAL;
      const bool wins = next->credit * gain > bar;
      bar = choose(wins, next->credit * (gain + gains_.tolerance(gain)), bar);
      leader ^= wins;
    }
    if (candidates[leader] == nullptr) return next;
    chosen = candidates[leader];
    best.gain_to_beat = bar;
    best.gain = chosen->credit * gains[leader];
    describe<kRows>(cuts[leader], gains[leader], chosen->column->is_nominal, best, low_side);
    return next;
  }

  template <std::size_t kRows>
  double find_gains(const RankedColumn& column, Cuts& cuts) {
    column.read([&](const auto* ranks) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kRows; ++i) cuts.keys[i] = ranks[rows_[i]];
    });
    if (column.is_nominal) {
      sum_pairs<kRows, true>(cuts);
      // Means that are not negative are ordered as their bits are. Levels settle their ties.
      for (std::size_t i = 0; i < kRows; i += kLanes) {
        Keys levels, means;
        std::memcpy(&levels, &cuts.keys[i], sizeof levels);
        gains_.write_means(&cuts.sums[i], &means);
        levels |= means & ~std::int64_t{kMostLevels};
        std::memcpy(&cuts.keys[i], &levels, sizeof levels);
      }
    }
    sum_pairs<kRows, false>(cuts);
    return gains_.best_of(cuts.sums.data(), kRows, cuts.gains.data());
  }

  // For each row, sums the words of those whose keys are equal to its own, or else no greater.
  template <std::size_t kRows, bool kOnlyEqual>
  void sum_pairs(Cuts& cuts) const {
    constexpr std::size_t kVectors = kRows / kLanes;
    Keys keys[kVectors];
    WordGains::Words sums[kVectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      std::memcpy(&keys[v], &cuts.keys[v * kLanes], sizeof(Keys));
      sums[v] = WordGains::Words{};
    }
    const std::size_t n_rows = kRows == kMostRows ? n_rows_ : kRows;
#pragma GCC unroll 2
    for (std::size_t i = 0; i < n_rows; ++i) {
      const Keys key = Keys{} + cuts.keys[i];
      const Keys word = Keys{} + static_cast<std::int64_t>(words_[i]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        sums[v] += reinterpret_cast<WordGains::Words>(
            (kOnlyEqual ? keys[v] == key : ~(key > keys[v])) & word);
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      std::memcpy(&cuts.sums[v * kLanes], &sums[v], sizeof(Keys));
    }
  }

  // Among the cuts that are tied with the best, the lowest is taken.
  template <std::size_t kRows>
  void describe(const Cuts& cuts, double gain, bool is_nominal, Division& best,
                LowSide& low_side) const {
    const double least = gains_.least_tied(gain);
    Word last_low = UINT64_MAX;
    std::size_t lane = 0;
    for (std::size_t i = 0; i < kRows; ++i) {
      const Word key = cuts.keys[i] | (0 - Word{cuts.gains[i] < least});
      lane ^= (lane ^ i) & (0 - std::size_t{key < last_low});
      last_low = std::min(last_low, key);
    }
    low_side.total = cuts.sums[lane];
    low_side.weight = gains_.weight_of(low_side.total);
    if (!is_nominal) {
      // The ranks on the low side wrap round to the top.
      Word least_gap = UINT64_MAX;
      for (std::size_t i = 0; i < kRows; ++i) {
        least_gap = std::min(least_gap, cuts.keys[i] - last_low - 1);
      }
      best.last_low = last_low;
      best.missing_side = MissingSide::none;
      low_side.first_high = last_low + 1 + least_gap;
      return;
    }
    std::array<Word, 2> levels_by_side{};
    for (std::size_t i = 0; i < kRows; ++i) {
      const auto key = static_cast<Word>(cuts.keys[i]);
      levels_by_side[key > last_low] |= Word{1} << (key & kMostLevels);
    }
    best.n_low_levels = __builtin_popcountll(levels_by_side[0]);
    best.levels.clear();
    for (Word levels : levels_by_side) {
      for (; levels != 0; levels &= levels - 1) best.levels.push_back(__builtin_ctzll(levels));
    }
  }

  WordGains& gains_;
  std::size_t n_rows_ = 0;  // 0 if the node does not suit this scan
  bool takes_factors_ = false;
  std::array<Row, kMostRows> rows_{};
  std::array<Word, kMostRows> words_{};
};

}  // namespace coppice
