#include "explain/proximity.h"

#include <algorithm>
#include <bitset>
#include <optional>

#include "ensemble/predict.h"
#include "support/grouping.h"

namespace coppice::ensemble {
namespace {

// For each row, a bit for each tree that counts for it.
class CountingTrees {
 public:
  CountingTrees(const OutOfBag& out_of_bag, std::size_t n_trees, std::size_t n_rows)
      : n_words_((n_trees + kBits - 1) / kBits), words_(n_rows * n_words_) {
    for (std::size_t tree = 0; tree < n_trees; ++tree) {
      for (std::size_t row = 0; row < n_rows; ++row) {
        words_[row * n_words_ + tree / kBits][tree % kBits] = out_of_bag.has(tree, row);
      }
    }
  }

  std::size_t shared(std::size_t a, std::size_t b) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < n_words_; ++i) {
      count += (words_[a * n_words_ + i] & words_[b * n_words_ + i]).count();
    }
    return count;
  }

 private:
  static constexpr std::size_t kBits = 64;
  std::size_t n_words_;
  std::vector<std::bitset<kBits>> words_;
};

}  // namespace

void proximity(const Ensemble& ensemble, const Table& table, const OutOfBag* out_of_bag,
               double* matrix, const Execution& execution) {
  const std::size_t n_rows = table.n_rows;
  const std::size_t n_trees = ensemble.trees.size();
  const std::vector<std::uint32_t> leaves = find_leaves(ensemble, table, execution);
  const auto counts = [&](std::size_t tree, std::size_t row) {
    return out_of_bag == nullptr || out_of_bag->has(tree, row);
  };

  std::vector<Grouping<Row>> leaf_rows(n_trees);
  run_tasks(execution, n_trees, [&](std::size_t tree, Worker& /*worker*/) {
    leaf_rows[tree] = Grouping<Row>(
        {leaves.data() + tree * n_rows, n_rows}, ensemble.trees[tree].n_leaves(),
        [&](std::size_t row) { return counts(tree, row); }, [](std::size_t row) { return row; });
  });

  std::optional<CountingTrees> counting;
  if (out_of_bag != nullptr) counting.emplace(*out_of_bag, n_trees, n_rows);
  run_tasks(execution, n_rows, [&](std::size_t row, Worker& /*worker*/) {
    double* const column = matrix + row * n_rows;
    std::fill_n(column, n_rows, 0.0);
    for (std::size_t tree = 0; tree < n_trees; ++tree) {
      if (!counts(tree, row)) continue;
      for (const Row other : leaf_rows[tree].of(leaves[tree * n_rows + row])) ++column[other];
    }
    for (std::size_t other = 0; other < n_rows; ++other) {
      if (column[other] > 0) column[other] /= counting ? counting->shared(row, other) : n_trees;
    }
    column[row] = 1;
  });
}

}  // namespace coppice::ensemble
