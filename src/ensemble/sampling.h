#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/table.h"
#include "support/random.h"
#include "support/span.h"
#include "support/tasks.h"

namespace coppice::ensemble {

// How each tree's rows are drawn. A unit is a row, or a group of rows that are drawn together.
struct SamplingPlan {
  struct Stratum {
    std::vector<std::uint32_t> units;
    double n_draws;
  };

  std::size_t n_rows = 0;
  std::vector<std::uint32_t> unit_of_row;  // empty if each row is a unit
  std::vector<Stratum> strata;
  bool replaces = true;
  // The copies of each row in the table written out. Without groups, each is drawn on its own.
  Counts counts;
};

// All of a tree's randomness comes from this, so its bag can be drawn again and need not be kept.
struct TreeSeed {
  std::uint32_t seed;
  std::uint32_t number;
  Random random() const { return {seed, number}; }
};

// How often each row was drawn for one tree.
class Bag {
 public:
  void draw(const SamplingPlan& plan, Random& random);

  // The draws of all of the row's copies together.
  double operator[](std::size_t row) const {
    return counted_.empty() ? draws_[row] : counted_[row].n_draws;
  }
  // The same for every row, or null if the plan has counts.
  const std::uint32_t* plain_draws() const { return counted_.empty() ? draws_.data() : nullptr; }
  // How many of its copies were drawn at all.
  double n_distinct(std::size_t row) const {
    return counted_.empty() ? static_cast<double>(draws_[row] > 0) : counted_[row].n_distinct;
  }
  // Whether the row is out of bag. A row with a count stands for one of its copies, taken at
  // random, which has the same out-of-bag prediction in distribution as any other.
  bool leaves_out(std::size_t row) const {
    return counted_.empty() ? draws_[row] == 0 : counted_[row].is_left_out;
  }

 private:
  struct CountedRow {
    double n_draws = 0;
    double n_distinct = 0;
    bool is_left_out = true;
  };

  void draw_units(const SamplingPlan& plan, Random& random);
  void draw_copies(const SamplingPlan& plan, Random& random);

  std::vector<std::uint32_t> draws_, unit_draws_, shuffled_;
  std::vector<CountedRow> counted_;  // empty if the plan has no counts
};

// A bit for each tree and row, set if the tree did not see the row.
class OutOfBag {
 public:
  static constexpr std::size_t kRowsInWord = 64;

  OutOfBag(std::size_t n_trees, std::size_t n_rows)
      : n_rows_(n_rows),
        n_words_((n_rows + kRowsInWord - 1) / kRowsInWord),
        words_(n_trees * n_words_) {}

  // Draws every tree's bag again.
  OutOfBag(const SamplingPlan& plan, Span<const TreeSeed> seeds, const Execution& execution);

  void record(std::size_t tree, const Bag& bag);

  bool has(std::size_t tree, std::size_t row) const {
    return ((words_[tree * n_words_ + row / kRowsInWord] >> (row % kRowsInWord)) & 1U) != 0;
  }

  // Calls visit(row) for a tree's out-of-bag rows in a range, which must start on a word and end on
  // one or at the last row.
  template <class Visit>
  void for_each(std::size_t tree, std::size_t first, std::size_t end, Visit visit) const {
    for (std::size_t start = first; start < end; start += kRowsInWord) {
      for (std::uint64_t word = words_[tree * n_words_ + start / kRowsInWord]; word != 0;
           word &= word - 1) {
        visit(start + __builtin_ctzll(word));
      }
    }
  }

 private:
  std::size_t n_rows_, n_words_;
  std::vector<std::uint64_t> words_;
};

}  // namespace coppice::ensemble
