// A forest's prediction is a weighted mean of the training responses. Each tree shares one vote
// among the rows that it grew the leaf from, which are a new row's neighbours (Meinshausen, 2006).
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "ensemble/ensemble.h"
#include "methods/forest/problem.h"
#include "support/grouping.h"
#include "support/sort.h"

namespace coppice::forest {

struct TreeLeaf {
  std::uint32_t tree, leaf;
};

// Calls visit(row, its leaves, worker) on threads, for each row that has any. With `out_of_bag`,
// they are those of the trees that did not see it.
void for_each_row(const ensemble::Ensemble& forest, const Table& table,
                  const ensemble::OutOfBag* out_of_bag, const Execution& execution,
                  const std::function<void(std::size_t, Span<const TreeLeaf>, Worker&)>& visit);

// Sums shares by rank, in a time that depends only on how many of the ranks are met.
class RankShares {
 public:
  explicit RankShares(std::size_t n_ranks) : shares_(n_ranks), met_(n_ranks + 1) {}

  void add(std::uint32_t rank, double share) {
    met_[n_met_] = keyed(rank, 0);
    n_met_ += (shares_[rank] == 0) & (share > 0);
    shares_[rank] += share;
  }

  // Calls visit(rank, share) from the lowest rank up, and starts afresh.
  template <class Visit>
  void drain(Visit visit) {
    const KeyRange range{0, static_cast<std::uint32_t>(shares_.size())};
    for (const Keyed item : sorter_.sort({met_.data(), std::exchange(n_met_, 0)}, range)) {
      visit(key_of(item), std::exchange(shares_[key_of(item)], 0));
    }
  }

 private:
  std::vector<double> shares_;
  std::vector<Keyed> met_;
  std::size_t n_met_ = 0;
  KeySorter sorter_;
};

class Neighbourhoods {
 public:
  // Training rows with the same one of the `ranks`, from 0, are taken together.
  Neighbourhoods(const ensemble::Ensemble& forest, const Table& training, const Response& response,
                 const ensemble::SamplingPlan& plan, Span<const ensemble::TreeSeed> seeds,
                 Span<const Rank> ranks, const Execution& execution);

  // Calls visit(row, shares, worker) on threads, and it must drain the shares, which sum to the
  // row's number of trees. With `is_out_of_bag`, the table is the training table, and a row that
  // every tree saw is left out.
  void for_each(const Table& table, bool is_out_of_bag, const Execution& execution,
                const std::function<void(std::size_t, RankShares&, Worker&)>& visit) const;

 private:
  struct Member {
    Rank rank;
    float share;
  };

  const ensemble::Ensemble& forest_;
  std::size_t n_ranks_;
  std::vector<Grouping<Member>> leaves_;
  ensemble::OutOfBag out_of_bag_;
};

}  // namespace coppice::forest
