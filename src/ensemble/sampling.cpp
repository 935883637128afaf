#include "ensemble/sampling.h"

#include <algorithm>

#include "support/variates.h"

namespace coppice::ensemble {

void Bag::draw(const SamplingPlan& plan, Random& random) {
  counted_.assign(plan.counts.are_unit() ? 0 : plan.n_rows, {});
  // Counts of only 0 and 1 are left to draw_units(), and so give the very bags of their table.
  for (std::size_t row = 0; row < counted_.size(); ++row) {
    if (plan.unit_of_row.empty() && plan.counts[row] > 1) return draw_copies(plan, random);
  }
  draw_units(plan, random);
  // All the copies of a row are in one unit, and so are drawn together.
  for (std::size_t row = 0; row < counted_.size(); ++row) {
    const double count = plan.counts[row];
    if (draws_[row] > 0 && count > 0) counted_[row] = {draws_[row] * count, count, false};
  }
}

// Each row takes its share of the draws that the rows before it have left, so the cost is that of
// the short table.
void Bag::draw_copies(const SamplingPlan& plan, Random& random) {
  for (const SamplingPlan::Stratum& stratum : plan.strata) {
    double copies_left = 0;
    for (const Row row : stratum.units) copies_left += plan.counts[row];
    double draws_left = stratum.n_draws;
    for (const Row row : stratum.units) {
      const double count = plan.counts[row];
      if (count == 0) continue;
      const double n_draws = plan.replaces
                                 ? draw_binomial(random, draws_left, count / copies_left)
                                 : draw_hypergeometric(random, draws_left, count, copies_left);
      const double n_distinct = plan.replaces ? draw_distinct(random, n_draws, count) : n_draws;
      counted_[row] = {n_draws, n_distinct, random.uniform() * count > n_distinct};
      draws_left -= n_draws;
      copies_left -= count;
    }
  }
}

void Bag::draw_units(const SamplingPlan& plan, Random& random) {
  const bool is_grouped = !plan.unit_of_row.empty();
  std::vector<std::uint32_t>& counts = is_grouped ? unit_draws_ : draws_;
  counts.assign(plan.n_rows, 0);
  for (const SamplingPlan::Stratum& stratum : plan.strata) {
    const auto n_units = static_cast<std::uint32_t>(stratum.units.size());
    const auto n_draws = static_cast<std::size_t>(stratum.n_draws);
    if (!plan.replaces) {
      shuffled_ = stratum.units;
      const Span<std::uint32_t> units(shuffled_);
      for (std::size_t i = 0; i < n_draws; ++i) counts[random.draw(units, i)] = 1;
    } else if (n_units == plan.n_rows) {
      // A copy of the generator can stay in a register.
      Random own = random;
      for (std::size_t i = 0; i < n_draws; ++i) ++counts[own.below(n_units)];
      random = own;
    } else {
      for (std::size_t i = 0; i < n_draws; ++i) ++counts[stratum.units[random.below(n_units)]];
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
  const auto record_rows = [&](auto is_left_out) {
    for (std::size_t start = 0; start < n_rows_; start += kRowsInWord) {
      std::uint64_t word = 0;
      for (std::size_t row = std::min(start + kRowsInWord, n_rows_); row-- > start;) {
        word += word + static_cast<std::uint64_t>(is_left_out(row));
      }
      words_[tree * n_words_ + start / kRowsInWord] = word;
    }
  };
  const std::uint32_t* const draws = bag.plain_draws();
  if (draws != nullptr) return record_rows([draws](std::size_t row) { return draws[row] == 0; });
  record_rows([&](std::size_t row) { return bag.leaves_out(row); });
}

}  // namespace coppice::ensemble
