#include "ensemble/sampling.h"

#include <algorithm>

namespace coppice::ensemble {

void Bag::draw(const SamplingPlan& plan, Random& random) {
  const bool is_grouped = !plan.unit_of_row.empty();
  std::vector<std::uint32_t>& counts = is_grouped ? unit_draws_ : draws_;
  counts.assign(plan.n_rows, 0);
  for (const SamplingPlan::Stratum& stratum : plan.strata) {
    const auto n_units = static_cast<std::uint32_t>(stratum.units.size());
    if (!plan.replaces) {
      shuffled_ = stratum.units;
      const Span<std::uint32_t> units(shuffled_);
      for (std::size_t i = 0; i < stratum.n_draws; ++i) counts[random.draw(units, i)] = 1;
    } else if (n_units == plan.n_rows) {
      for (std::size_t i = 0; i < stratum.n_draws; ++i) ++counts[random.below(n_units)];
    } else {
      for (std::size_t i = 0; i < stratum.n_draws; ++i)
        ++counts[stratum.units[random.below(n_units)]];
    }
  }
  if (!is_grouped) return;
  draws_.resize(plan.n_rows);
  for (std::size_t row = 0; row < plan.n_rows; ++row) draws_[row] = counts[plan.unit_of_row[row]];
}

OutOfBag::OutOfBag(const SamplingPlan& plan, Span<const TreeSeed> seeds, const Execution& execution)
    : OutOfBag(seeds.size(), plan.n_rows) {
  PerWorker<Bag> bags(execution);
  run_tasks(execution, seeds.size(), [&](std::size_t tree, Worker& worker) {
    Random random = seeds[tree].random();
    bags.of(worker).draw(plan, random);
    record(tree, bags.of(worker));
  });
}

void OutOfBag::record(std::size_t tree, const Bag& bag) {
  for (std::size_t start = 0; start < n_rows_; start += kRowsInWord) {
    std::uint64_t word = 0;
    for (std::size_t row = std::min(start + kRowsInWord, n_rows_); row-- > start;) {
      word = word << 1 | static_cast<std::uint64_t>(bag[row] == 0);
    }
    words_[tree * n_words_ + start / kRowsInWord] = word;
  }
}

}  // namespace coppice::ensemble
