// Grows one tree leaf by leaf: the leaf whose best split has the greatest gain is split next.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "methods/boost/search.h"
#include "methods/boost/tree.h"
#include "support/random.h"
#include "support/team.h"

namespace coppice::boost {

class Grower {
 public:
  // The team shares the work of each split. Its size changes nothing in the tree.
  Grower(const BinnedTable& table, Team& team);

  // The values of the leaves are their Newton steps. The result lasts until the next call, before
  // which add_values() must be called.
  Nodes& grow(const Target& target, const Bag& bag, const Settings& settings, Random random);

  const RowLeaves& rows() const { return rows_; }
  // Adds to each row's sum the value that its leaf now has.
  void add_values(double* sums);

 private:
  struct Leaf {
    std::uint32_t node = 0;
    std::size_t depth = 0;
    LeafSums sums;
    std::size_t histogram = 0;
    bool is_open = false;  // whether it may be split
    Candidate best;
  };
  // A leaf that is being searched, and the columns that it may use.
  struct Search {
    Leaf* leaf = nullptr;
    std::vector<std::uint8_t> is_drawn;
  };
  // What one part of the team works with.
  struct alignas(64) Part {
    explicit Part(const BinnedTable& table) : tallies(table) {}
    Tallies tallies;
    Searcher searcher;
    std::array<Candidate, 2> best;
  };

  void split(LeafId id);
  void move_rows(const BinnedColumn& column, Side side, LeafId from, LeafId to);
  RowList listed_totals() const;
  void describe_split(Node& node, const Leaf& leaf, Side unseen_side) const;
  void limit_steps(Leaf& left, Leaf& right, int direction) const;
  void prepare_search(Leaf& leaf, Search& search);
  void search(Leaf& listed, Leaf* sibling);
  void search_bundles(Range bundles, Part& part);

  const BinnedTable& table_;
  Team& team_;
  RowLeaves rows_;
  std::vector<Part> parts_;
  std::vector<Histogram> histograms_;
  std::vector<std::uint32_t> shuffled_columns_;
  std::vector<Side> sides_;
  std::vector<std::uint8_t> moves_;

  // For the tree that is growing.
  const Target* target_ = nullptr;
  const Bag* bag_ = nullptr;
  const Settings* settings_ = nullptr;
  Random random_{0, 0};
  Nodes nodes_;
  std::vector<Leaf> leaves_;
  std::array<Search, 2> searches_;  // the listed leaf's, and its sibling's
};

}  // namespace coppice::boost
