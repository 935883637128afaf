#include "glue/bags.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ensemble/packed.h"

namespace coppice::glue {
namespace {

// Whether it is a whole number small enough for doubles to count up to it exactly.
bool is_count(double value) { return value >= 0 && value <= 0x1p53 && value == std::floor(value); }

}  // namespace

std::vector<ensemble::TreeSeed> read_seeds(SEXP trees, std::size_t n_trees) {
  const Span<const int> seeds = integers(trees, "seeds", n_trees);
  const Span<const int> numbers = integers(trees, "numbers", seeds.size());
  std::vector<ensemble::TreeSeed> result;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    result.push_back(
        {static_cast<std::uint32_t>(seeds[i]), static_cast<std::uint32_t>(numbers[i])});
  }
  return result;
}

ensemble::SamplingPlan read_plan(SEXP sampling, std::size_t n_rows) {
  ensemble::SamplingPlan plan{n_rows, {}, {}, flag(sampling, "replace"), {}};
  plan.counts = read_counts(sampling, n_rows);
  if (!Rf_isNull(field(sampling, "groups"))) {
    plan.unit_of_row = indices(sampling, "groups", n_rows, n_rows);
  }
  for (const double size : reals(sampling, "sizes")) {
    require(is_count(size), "sizes");
    plan.strata.push_back({{}, size});
  }
  const Span<const int> strata = integers(sampling, "strata");
  require(strata.size() <= n_rows, "strata");
  for (std::uint32_t unit = 0; unit < strata.size(); ++unit) {
    require(strata[unit] >= 0 && static_cast<std::size_t>(strata[unit]) <= plan.strata.size(),
            "strata");
    if (strata[unit] > 0) plan.strata[strata[unit] - 1].units.push_back(unit);
  }
  double n_draws = 0;
  for (const auto& stratum : plan.strata) {
    double n_units = 0;
    for (const Row unit : stratum.units) {
      n_units += plan.unit_of_row.empty() ? plan.counts[unit] : 1;
    }
    require(is_count(n_units), "counts");
    require(n_units >= (plan.replaces ? std::min(stratum.n_draws, 1.0) : stratum.n_draws), "sizes");
    n_draws += stratum.n_draws;
  }
  require(n_draws > 0, "sizes");
  return plan;
}

BaggedRows read_bagged_rows(SEXP training, std::size_t n_classes, std::size_t n_responses) {
  Table table = read_table(field(training, "table"));
  const std::size_t n_rows = table.n_rows;
  require(table.columns.size() <= ensemble::PackedNode::kMostVariables, "table");
  const Span<const double> values = reals(training, "values", n_rows * n_responses);
  const auto is_valid = [&](double value) {
    return n_classes == 0 ? std::isfinite(value)
                          : value >= 0 && value < static_cast<double>(n_classes);
  };
  require(std::all_of(values.begin(), values.end(), is_valid), "y");
  return {std::move(table), values, read_weights(training, n_rows),
          read_plan(field(training, "sampling"), n_rows)};
}

}  // namespace coppice::glue
