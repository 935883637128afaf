#include "methods/cart/importance.h"

namespace coppice::cart {

std::vector<std::optional<double>> variable_importance(Span<const ListedSplit> splits,
                                                       std::size_t n_variables) {
  std::vector<std::optional<double>> totals(n_variables);
  double primary_gain = 0;
  for (const ListedSplit& split : splits) {
    if (split.role == Role::competitor) continue;
    const bool is_primary = split.role == Role::primary;
    if (is_primary) primary_gain = split.gain;
    std::optional<double>& total = totals[split.variable];
    total = total.value_or(0) + primary_gain * (is_primary ? 1 : split.adjusted);
  }
  return totals;
}

}  // namespace coppice::cart
