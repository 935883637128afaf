#include "methods/forest/random_cuts.h"

#include <algorithm>
#include <cmath>

namespace coppice::forest {
namespace {

constexpr std::size_t kMostRowsToAsk = 32;

}  // namespace

void RandomCut::apply_to(Division& division) const {
  const bool parts_only_missing = division.last_low == kMissingRank;
  if (low_levels.empty()) {
    if (!parts_only_missing) division.last_low = last_low;
    return;
  }
  std::vector<Rank>& levels = division.levels;
  const auto add = [&](const std::vector<Rank>& more) {
    levels.insert(levels.end(), more.begin(), more.end());
  };
  levels.clear();
  if (division.missing_side == MissingSide::low) levels.push_back(kMissingRank);
  if (!parts_only_missing) add(low_levels);
  division.n_low_levels = levels.size();
  if (division.missing_side == MissingSide::high) levels.push_back(kMissingRank);
  if (parts_only_missing) add(low_levels);
  add(high_levels);
  std::sort(levels.begin(), levels.begin() + division.n_low_levels);
  std::sort(levels.begin() + division.n_low_levels, levels.end());
}

RandomCuts::RandomCuts(std::size_t n_table_rows) {
  sides_.ranks.emplace<0>(n_table_rows);
  sides_.n_ranks = 2;
}

const RankedColumn* RandomCuts::draw(const Column& x, const RankedColumn& column, NodeRanks& node,
                                     Random random) {
  cut_.low_levels.clear();
  cut_.high_levels.clear();
  sides_.has_missing = column.has_missing;
  const bool varies = column.is_nominal ? draw_levels(column, node.rows(), random)
                                        : draw_cut(x, column, node, random);
  return varies ? &sides_ : nullptr;
}

template <class SideOf>
void RandomCuts::write_sides(const RankedColumn& column, Rows rows, SideOf side_of) {
  std::uint8_t* const sides = std::get<0>(sides_.ranks).data();
  column.read([=](const auto* ranks) {
    for (const Row row : rows) sides[row] = side_of(ranks[row]);
  });
}

bool RandomCuts::draw_cut(const Column& x, const RankedColumn& column, NodeRanks& node,
                          Random& random) {
  const RankedColumn& by_row = node.by_row(column);
  Rank least_less_one = UINT32_MAX;  // a missing rank wraps round to this
  Rank greatest = kMissingRank;
  by_row.read([&](const auto* ranks) {
    for (const Row row : node.rows()) {
      least_less_one = std::min<Rank>(least_less_one, ranks[row] - Rank{1});
      greatest = std::max<Rank>(greatest, ranks[row]);
    }
  });
  const Rank least = least_less_one + 1;
  Rank low = least;
  if (greatest == kMissingRank || (low == greatest && !column.has_missing)) return false;

  const auto value = [&](Rank rank) { return value_of_rank(x, column, rank); };
  const double share = random.uniform();
  cut_.value = (1 - share) * value(low) + share * value(greatest);
  if (low < greatest &&
      !(std::isfinite(cut_.value) && cut_.value > value(low) && cut_.value <= value(greatest))) {
    // An end is infinite, or the two are all but equal. A random rank then serves.
    const Rank rank = low + random.below(greatest - low);
    cut_.value = cut_between(value(rank), value(rank + 1));
  }
  // Each step of a binary search waits for memory, so a small node asks all of its rows at once.
  if (node.rows().size() <= kMostRowsToAsk) {
    by_row.read([&](const auto* ranks) {
      for (const Row row : node.rows()) {
        const Rank rank = std::max<Rank>(ranks[row], least);
        low = std::max(low, rank * (value(rank) < cut_.value));
      }
    });
  } else {
    for (Rank size = greatest - low; size > 1; size -= size / 2) {
      low += (value(low + size / 2) < cut_.value) * (size / 2);
    }
  }
  cut_.last_low = low;
  write_sides(by_row, node.rows(),
              [low](Rank rank) { return (rank != kMissingRank) + (rank > low); });
  return true;
}

bool RandomCuts::draw_levels(const RankedColumn& column, Rows rows, Random& random) {
  side_of_level_.resize(std::max<std::size_t>(side_of_level_.size(), column.n_ranks + 1));
  std::vector<Rank>& low = cut_.low_levels;
  std::vector<Rank>& high = cut_.high_levels;
  column.read([&](const auto* codes) {
    for (const Row row : rows) {
      const Rank level = codes[row];
      if (level == kMissingRank || side_of_level_[level] != 0) continue;
      side_of_level_[level] = 1 + random.below(2);
      (side_of_level_[level] == 1 ? low : high).push_back(level);
    }
  });
  // If all have fallen on one side, one of them changes sides. A lone level is low.
  if (low.empty() || (high.empty() && low.size() > 1)) {
    std::vector<Rank>& all = low.empty() ? high : low;
    if (all.empty()) return false;
    std::swap(all[random.below(all.size())], all.back());
    side_of_level_[all.back()] ^= 3U;
    (low.empty() ? low : high).push_back(all.back());
    all.pop_back();
  }
  write_sides(column, rows, [sides = side_of_level_.data()](Rank level) { return sides[level]; });
  for (const Rank level : low) side_of_level_[level] = 0;
  for (const Rank level : high) side_of_level_[level] = 0;
  return !high.empty() || column.has_missing;
}

}  // namespace coppice::forest
