#pragma once

#include <cstddef>
#include <cstdint>

#include "data/ranks.h"
#include "methods/cart/response.h"
#include "split/splitter.h"
#include "tree/tree.h"

namespace coppice::cart {

inline constexpr Branch kLeft = 0;
inline constexpr Branch kRight = 1;

// What becomes of a row that lacks the primary split's variable: rpart's `usesurrogate`.
enum class MissingRule : std::uint8_t { stop, surrogates, surrogates_then_majority };

struct Control {
  std::size_t min_split;
  std::size_t max_depth;
  double cp;
  std::size_t max_competitors;
  std::size_t max_surrogates;
  MissingRule missing_rule;
  // Whether a surrogate is judged only on the rows that have its variable: `surrogatestyle`.
  bool excuses_missing_surrogates;
};

class Screen;
struct UserMethod;

// What a tree is grown on. The folds' trees share it, unless there are counts: each fold then has
// weights and counts of its own.
struct Problem {
  const Table& table;
  const RankedTable& ranks;
  Weights weights;  // these include the counts
  Counts counts;
  const Response& response;
  Span<const double> variable_costs;
  SplitRules rules;
  Control control;
  // If this is not null, it finds the splits in place of the criterion in `rules`.
  const UserMethod* user = nullptr;
  // WholeTable sets this, before any tree is grown.
  const Screen* screen = nullptr;

  // Improvements in squared error are compared only within a node, as shares of its own risk.
  bool has_relative_gains() const {
    return user == nullptr && (rules.criterion == CriterionKind::squared_error ||
                               rules.criterion == CriterionKind::squared_errors);
  }
};

}  // namespace coppice::cart
