#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/span.h"

namespace coppice {

// Items listed group by group, by a counting sort.
template <class Item>
class Grouping {
 public:
  Grouping() = default;

  // Puts item_of(i) in the group group_of[i], for each i that is_wanted(i).
  template <class IsWanted, class ItemOf>
  Grouping(Span<const std::uint32_t> group_of, std::size_t n_groups, IsWanted is_wanted,
           ItemOf item_of)
      : starts_(n_groups + 2) {
    for (std::size_t i = 0; i < group_of.size(); ++i) starts_[group_of[i] + 2] += is_wanted(i);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    for (std::size_t i = 0; i < group_of.size(); ++i) {
      if (is_wanted(i)) items_[starts_[group_of[i] + 1]++] = item_of(i);
    }
  }

  Span<const Item> of(std::size_t group) const {
    return {items_.data() + starts_[group], starts_[group + 1] - starts_[group]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Item> items_;
};

}  // namespace coppice
