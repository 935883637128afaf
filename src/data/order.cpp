#include "data/order.h"

#include <algorithm>

#include "data/ranks.h"

namespace coppice {

std::vector<SortedColumn> sort_table(const Table& table, Weights weights,
                                     const Execution& execution) {
  const RankedTable ranked = rank_table(table, execution);
  std::vector<SortedColumn> sorted(ranked.size());
  std::vector<KeySorter> sorters(execution.threads);
  const double work = 2.0 * static_cast<double>(table.n_rows * ranked.size());
  run_tasks(execution.sized_for(work), ranked.size(), [&](std::size_t j, Worker& worker) {
    std::vector<Keyed>& items = sorted[j].items;
    items.reserve(table.n_rows);
    ranked[j].read([&](const auto* ranks) {
      for (std::size_t row = 0; row < table.n_rows; ++row) {
        if (weights[row] > 0) items.push_back(keyed(ranks[row], row));
      }
    });
    const Span<Keyed> result = sorters[worker.index()].sort(items, {0, ranked[j].n_ranks});
    if (result.data() != items.data()) std::copy(result.begin(), result.end(), items.begin());
    const auto is_missing = [](Keyed item) { return key_of(item) == kMissingRank; };
    sorted[j].n_missing =
        std::partition_point(items.begin(), items.end(), is_missing) - items.begin();
  });
  return sorted;
}

}  // namespace coppice
