// Cross-validation. Every method that validates itself runs its folds through run_folds().
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include "data/counts.h"
#include "data/sample.h"
#include "support/tasks.h"

namespace coppice {

// The items outside one fold, and those in it. Both keep their order, and either may be empty.
//
// With counts, some of the rows that an item stands for may be in the fold and the rest outside it.
// The item is then in both parts, and a Sample has in each the matching share of its weight. An
// item of count 0 is in neither.
template <class Item>
struct FoldParts {
  std::vector<Item> training;
  std::vector<Item> held_out;
  // Each part's own counts, for every row of the table. They are empty if the table has no counts,
  // and Counts(parts.training_counts) is right either way.
  std::vector<double> training_counts{};
  std::vector<double> held_out_counts{};

  // Each part's own weights, for every row of the table and 0 outside the part. These are for code
  // that looks weights up by row. `weights` are the whole table's, and include its counts.
  std::vector<double> training_weights(Weights weights, std::size_t n_rows) const {
    return weights_of(training, training_counts, weights, n_rows);
  }
  std::vector<double> held_out_weights(Weights weights, std::size_t n_rows) const {
    return weights_of(held_out, held_out_counts, weights, n_rows);
  }

  // Puts `item` in each part that has any of its rows, once the counts of its row are set.
  void add_counted(const Item& item) {
    add_share(item, training, training_counts);
    add_share(item, held_out, held_out_counts);
  }

 private:
  // Dividing first is exact where a weight is just the count.
  double share_of(double weight, Row row, const std::vector<double>& counts) const {
    if (counts.empty()) return weight;
    return weight / (training_counts[row] + held_out_counts[row]) * counts[row];
  }

  void add_share(Item item, std::vector<Item>& part, const std::vector<double>& counts) const {
    if (counts[row_of(item)] == 0) return;
    if constexpr (std::is_same_v<Item, Sample>)
      item.weight = share_of(item.weight, item.row, counts);
    part.push_back(item);
  }

  std::vector<double> weights_of(const std::vector<Item>& part, const std::vector<double>& counts,
                                 Weights weights, std::size_t n_rows) const {
    std::vector<double> own(n_rows);
    for (const Item& item : part) {
      const Row row = row_of(item);
      own[row] = share_of(weights[row], row, counts);
    }
    return own;
  }
};

// Which rows of a table each fold holds out. The core never assigns folds: they come from R. A size
// of 0 means that there is no cross-validation.
struct Folds {
  std::size_t size = 0;
  // Either each row's fold, from 0, or how much of each row's count is in each fold, with the rows
  // of one fold after those of another. The one that is not used is empty.
  std::vector<std::uint32_t> fold_of_row;
  Span<const double> held_out{};
  Counts counts{};

  std::size_t n_rows() const {
    return held_out.empty() ? fold_of_row.size() : held_out.size() / size;
  }

  // `items` are rows or samples, with no row twice. A sample's weight is that of its whole count.
  template <class Item>
  FoldParts<Item> divide(const std::vector<Item>& items, std::size_t fold) const {
    if (!counts.are_unit()) return divide_counts(items, fold);
    const auto is_held_out = [&](const Item& item) { return fold_of_row[row_of(item)] == fold; };
    FoldParts<Item> parts{items, {}};
    parts.held_out.resize(std::count_if(items.begin(), items.end(), is_held_out) + 1);
    const std::size_t n_training = partition_at_once(
        Span<Item>(parts.training), parts.held_out.data(), std::not_fn(is_held_out));
    parts.training.resize(n_training);
    parts.held_out.pop_back();
    return parts;
  }

 private:
  template <class Item>
  FoldParts<Item> divide_counts(const std::vector<Item>& items, std::size_t fold) const {
    const std::size_t n = n_rows();
    FoldParts<Item> parts{{}, {}, std::vector<double>(n), std::vector<double>(n)};
    for (const Item& item : items) {
      const Row row = row_of(item);
      const double inside =
          held_out.empty() ? counts[row] * (fold_of_row[row] == fold) : held_out[fold * n + row];
      parts.held_out_counts[row] = inside;
      parts.training_counts[row] = counts[row] - inside;
      parts.add_counted(item);
    }
    return parts;
  }
};

// Calls fit_fold(parts, worker) for each fold, as tasks on threads, and returns the results in the
// order of the folds. If the fit to all the rows does not depend on those results, pass it as
// `fit_all`. It then runs beside the folds, and starts first because it takes longest.
template <class Item, class FitFold>
auto run_folds(const Folds& folds, const std::vector<Item>& items, const Execution& execution,
               FitFold fit_fold, const std::function<void(Worker&)>& fit_all = nullptr) {
  std::vector<std::invoke_result_t<FitFold, FoldParts<Item>, Worker&>> results(folds.size);
  const std::size_t first_fold = fit_all ? 1 : 0;
  run_tasks(execution, first_fold + folds.size, [&](std::size_t task, Worker& worker) {
    if (task < first_fold) return fit_all(worker);
    const std::size_t fold = task - first_fold;
    results[fold] = fit_fold(folds.divide(items, fold), worker);
  });
  return results;
}

// Adds up the folds' errors after each iteration, as far as the shortest of them goes.
inline std::vector<double> sum_over_folds(const std::vector<std::vector<double>>& errors) {
  std::vector<double> sums = errors.front();
  for (std::size_t fold = 1; fold < errors.size(); ++fold) {
    sums.resize(std::min(sums.size(), errors[fold].size()));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += errors[fold][i];
  }
  return sums;
}

}  // namespace coppice
