// Cross-validation. Every method that validates itself runs its folds through run_folds().
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include "data/sample.h"
#include "support/tasks.h"

namespace coppice {

// The items outside one fold, and those in it. Both keep their order, and either may be empty.
template <class Item>
struct FoldParts {
  std::vector<Item> training;
  std::vector<Item> held_out;
};

// The fold of each row of a table, from 0. The core never assigns folds: they come from R. A size
// of 0 means that there is no cross-validation.
struct Folds {
  std::size_t size = 0;
  std::vector<std::uint32_t> fold_of_row;

  template <class Item>
  FoldParts<Item> divide(const std::vector<Item>& items, std::size_t fold) const {
    FoldParts<Item> parts;
    parts.training.reserve(items.size());
    for (const Item& item : items) {
      (fold_of_row[row_of(item)] == fold ? parts.held_out : parts.training).push_back(item);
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
