// A quicker search for the same splits as a Splitter with squared error or Gini impurity finds. It
// is for rows with whole weights and no least size of a side, as most forests have.
//
// A row's weight and response share one word (fixed_point.h). Each value in the node is given a
// place in a table, in their order, and each row's word is added to its value's place. A column
// with few ranks uses them as places. Otherwise the gaps between the node's ranks are closed up
// (key_places.h). A node with very few rows needs no table (pair_scan.h).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/node_ranks.h"
#include "split/key_places.h"
#include "split/pair_scan.h"

namespace coppice {

// How many columns a WordScan has searched.
inline Counter n_word_scans{0};

class WordScan {
 public:
  // `values` are numbers, or classes from 0. The node is whichever `node` has open.
  WordScan(const RankedTable& table, Span<const double> values, std::size_t n_classes,
           NodeRanks& node);

  // As FixedPointRows::open().
  FixedPointRows::State open(const double* weights, Encoding& encoding);

  // In a large node, drops the candidates that cannot win, and returns the others. That is several
  // times quicker than to search them: see word_screen.cpp.
  Span<Candidate> without_losers(Span<Candidate> candidates);

  // Searches the candidates in order from `next`, and points `chosen` to any that improves `best`.
  // It stops at one that needs a Splitter, and returns that one or else `end`.
  Candidate* search(Candidate* next, Candidate* end, Division& best, Candidate*& chosen);
  const LowSide& low_side() const { return low_side_; }
  Word total() const { return rows_.totals()[0]; }

 private:
  // Several columns are summed in one pass over the rows.
  static constexpr std::size_t kColumnsInPass = 4;
  static constexpr std::size_t kByteTableSize = 264;

  void narrow(Candidate& candidate, double floor) const;
  bool uses_ranks_as_places(const Candidate& candidate) const;
  bool can_close_up(const Candidate& candidate) const;
  Word* wide_table() { return &tables_[kColumnsInPass * kByteTableSize]; }
  Word* spare_table() { return wide_table() + most_places_; }

  Word* take_tallied(Candidate* candidate, Candidate* end);
  [[gnu::noinline]] void tally_bytes(const std::array<const std::uint8_t*, kColumnsInPass>& ranks,
                                     std::size_t n_columns);
  template <std::size_t kColumns, class StoredRank>
  void tally(const std::array<const StoredRank*, kColumnsInPass>& ranks, Word* first_table);

  bool improve_by_places(Candidate& candidate, Division& best);
  void list_keys(const RankedColumn& column);
  void list_narrowed_keys(const Candidate& candidate);
  void tally_listed(Word* table, Word sum_before);

  template <class RankAt>
  bool improve_cut(Word* table, std::size_t n_places, bool has_missing, RankAt rank_at,
                   Candidate& candidate, Division& best);
  bool improve_subset(Word* table, Candidate& candidate, Division& best);
  std::size_t take_lead(double gain, double credit, Division& best);

  NodeRanks& node_;
  bool has_many_classes_;
  std::size_t most_places_, stride_;
  FixedPointRows rows_;
  WordGains gains_;
  PairScan pairs_;
  // Each of a place's words has `stride_` cells here: a table for each column of a pass, then the
  // wide table and the spare one. All are zero between searches.
  std::vector<Word> tables_;
  std::size_t n_tallied_ = 0, n_taken_ = 0;

  // In the open node, a column uses its ranks as places if it has no more than this. The second
  // limit is for a column in which most rows have the same rank.
  std::array<std::size_t, 2> most_plain_ranks_{};
  std::size_t cost_of_place_ = 0;
  bool has_numbers_ = false;

  // Some of the node's rows, with their ranks in one column as keys. If there is one more key than
  // there are rows, it stands for all the rows that are not listed.
  Rows listed_;
  std::vector<Row> listed_store_;
  KeyPlaces keys_;

  LowSide low_side_{};
  LocalCounter scans_{n_word_scans};
};

}  // namespace coppice
