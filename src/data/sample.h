#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "data/table.h"
#include "support/scratch.h"
#include "support/span.h"

namespace coppice {

// A training row with its response beside it. A node is a range of one array of these.
struct Sample {
  Row row;
  std::uint32_t label;  // the class, from 0
  double weight;        // as the split criterion counts it
  double value;         // the number, the event rate, or the label again
};

using Samples = Span<const Sample>;
using Rows = Span<const Row>;

// For code that divides either samples or bare row numbers.
inline Row row_of(Row row) { return row; }
inline Row row_of(const Sample& sample) { return sample.row; }

// Calls visit(sample, column[sample.row]) in order. A node's rows lie far apart in a long column,
// so they are fetched ahead.
template <class Value, class Visit>
[[gnu::always_inline]] inline void for_each_value(Samples samples, const Value* column,
                                                  Visit visit) {
  constexpr std::size_t kAhead = 64;
  const Sample* sample = samples.begin();
  if (sizeof(Value) > 1 && samples.size() > 4 * kAhead) {
    for (; sample != samples.end() - kAhead; ++sample) {
      __builtin_prefetch(column + sample[kAhead].row);
      visit(*sample, column[sample->row]);
    }
  }
  for (; sample != samples.end(); ++sample) visit(*sample, column[sample->row]);
}

// Adds weight_of(sample) to sums[group_of(sample)] for each sample. Additions to one number must
// wait for each other, so a few groups are each summed in several parts.
template <class GroupOf, class WeightOf>
void sum_by_group(Samples samples, Span<double> sums, GroupOf group_of, WeightOf weight_of) {
  constexpr std::size_t kMostGroups = 16;
  constexpr std::size_t kParts = 8;
  if (sums.size() > kMostGroups || samples.size() < kMostGroups * kParts) {
    for (const Sample& sample : samples) sums[group_of(sample)] += weight_of(sample);
    return;
  }
  double parts[kMostGroups][kParts] = {};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    parts[group_of(samples[i])][i % kParts] += weight_of(samples[i]);
  }
  for (std::size_t group = 0; group < sums.size(); ++group) {
    for (const double part : parts[group]) sums[group] += part;
  }
}

template <class GroupOf>
void sum_by_group(Samples samples, Span<double> sums, GroupOf group_of) {
  sum_by_group(samples, sums, group_of, [](const Sample& sample) { return sample.weight; });
}

// As partition_samples(), with room in `others` for one more than the items that do not go first.
template <class Item, class Predicate>
std::size_t partition_at_once(Span<Item> items, Item* others, Predicate goes_first) {
  Item* const firsts = items.data();
  std::size_t n_firsts = 0;
  std::size_t n_others = 0;
  // Writing to both places is cheaper than a branch that cannot be predicted.
#pragma GCC unroll 2
  for (const Item item : items) {
    const bool first = goes_first(item);
    firsts[n_firsts] = item;
    others[n_others] = item;
    n_firsts += first;
    n_others += !first;
  }
  std::copy_n(others, n_others, firsts + n_firsts);
  return n_firsts;
}

// Moves the samples or rows for which goes_first(item) holds to the front, and returns how many
// they are. Both parts keep their order, so that columns go on being read from low rows to high.
template <class Item, class Predicate>
std::size_t partition_samples(Span<Item> items, Scratch<Item>& scratch, Predicate goes_first) {
  // A huge node is divided in halves, so that the spare copy stays small beside the table.
  constexpr std::size_t kMostAtOnce = std::size_t{1} << 20;
  if (items.size() <= kMostAtOnce) {
    return partition_at_once(items, scratch.reserve(items.size()), goes_first);
  }
  const Span<Item> later = items.from(items.size() / 2);
  const std::size_t n_early = partition_samples(items.first(items.size() / 2), scratch, goes_first);
  const std::size_t n_later = partition_samples(later, scratch, goes_first);
  std::rotate(items.begin() + n_early, later.begin(), later.begin() + n_later);
  return n_early + n_later;
}

// A copy, in `scratch`, of the samples for which keep(copy) holds. It may change the copy.
template <class Predicate>
Samples filter_samples(Samples samples, Scratch<Sample>& scratch, Predicate keep) {
  Sample* const kept = scratch.reserve(samples.size());
  std::size_t n_kept = 0;
  for (Sample sample : samples) {
    const bool wanted = keep(sample);
    kept[n_kept] = sample;
    n_kept += wanted;
  }
  return {kept, n_kept};
}

}  // namespace coppice
