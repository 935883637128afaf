// A quicker search for the same splits as a Splitter with squared error or Gini impurity finds. It
// is for rows with whole weights and no least size of a side, as most forests have.
//
// Each value in the node is given a place in a table, in their order, and each row's word is added
// to its value's place. A column with few ranks uses them as places. Otherwise the places are
// closed up, by counting the smaller ranks: one by one if the rows are few, or else as set bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/node_ranks.h"
#include "split/splitter.h"
#include "split/word_gains.h"
#include "support/sort.h"

namespace coppice {

// How many columns have been scanned so.
inline Counter n_word_scans{0};

// A column that a node tries, and what the search has learnt of it.
struct Candidate {
  const RankedColumn* column;
  Variable variable;
  bool needs_splitter = false;  // whether WordScan must leave it alone
  bool was_constant = false;
};

class WordScan {
 public:
  // `values` are numbers, or classes from 0. The node is whichever `node` has open.
  WordScan(const RankedTable& table, Span<const double> values, std::size_t n_classes,
           NodeRanks& node);

  // As FixedPointRows::open().
  FixedPointRows::State open(const double* weights, Encoding& encoding);

  // Searches the candidates in order from `next`, and points `chosen` to any that improves `best`.
  // It stops at one that needs a Splitter, and returns that one or else `end`.
  Candidate* search(Candidate* next, Candidate* end, Division& best, Candidate*& chosen);

 private:
  // Several columns are summed in one pass over the rows.
  static constexpr std::size_t kColumnsInPass = 4;

  bool uses_ranks_as_places(const Candidate& candidate) const;
  bool can_close_up(const Candidate& candidate) const;
  Word* table_at(std::size_t index) { return &tables_[index * table_size_]; }

  Word* take_tallied(Candidate* candidate, Candidate* end);
  template <std::size_t kColumns, class StoredRank>
  void tally(const std::array<const StoredRank*, kColumnsInPass>& ranks, Word* first_table);

  bool improve_by_places(Candidate& candidate, Division& best);
  KeyRange list_keys(const RankedColumn& column);
  std::size_t place_keys(KeyRange range);
  std::size_t place_by_counting();
  std::size_t place_by_bits(KeyRange range);
  void tally_listed(Word* table);

  template <class RankAt>
  bool improve_cut(Word* table, std::size_t n_places, bool has_missing, RankAt rank_at,
                   Candidate& candidate, Division& best);
  bool improve_subset(Word* table, Candidate& candidate, Division& best);
  void take_lead(double gain, Division& best) const;

  NodeRanks& node_;
  bool has_many_classes_;
  std::size_t stride_, table_size_;
  FixedPointRows rows_;
  WordGains gains_;
  // All zero between searches: those of one pass, and two more.
  std::vector<Word> tables_;
  std::size_t n_tallied_ = 0, n_taken_ = 0;

  // For the open node: the most ranks that are used as places, without and with a commonest one.
  std::array<std::size_t, 2> most_plain_ranks_{};
  std::size_t cost_of_place_ = 0;

  // The ranks of one column and their places. A last key with no row stands for all other rows.
  Rows listed_;
  std::size_t n_keys_ = 0;
  std::vector<Row> listed_store_;
  std::vector<std::uint32_t> keys_, places_;
  std::vector<Word> bits_;
  std::vector<std::uint32_t> n_bits_before_;

  LocalCounter scans_{n_word_scans};
};

}  // namespace coppice
