#include "tree/partition.h"

#include <algorithm>

#include "tree/small_fractions.h"

namespace coppice {
namespace {

constexpr std::size_t kRowsAhead = 32;

}  // namespace

Partition::Partition(const Node& node, const Table& table, Span<Sample> samples,
                     PartitionScratch& scratch)
    : samples_(samples), parts_(node.n_children + std::size_t{1}) {
  std::uint32_t* const part_of = scratch.parts.reserve(samples.size());
  Sample* const copies = scratch.samples.reserve(samples.size());
  const Column x = table.columns[node.splits[0].variable];
  for (std::size_t i = 0; i < samples.size(); ++i) {
    x.prefetch(samples[std::min(i + kRowsAhead, samples.size() - 1)].row);
    const Branch branch = node.branch_for(table, samples[i].row);
    part_of[i] = branch == kNoBranch ? node.n_children : branch;
    copies[i] = samples[i];
    ++parts_[part_of[i]].end;
  }
  // A counting sort, in which `end` starts as each part's beginning.
  std::size_t start = 0;
  for (Part& part : parts_) start += std::exchange(part.end, start);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[parts_[part_of[i]].end++] = copies[i];

  // Weights only share out the rows that were not placed.
  if (placed(node.n_children).empty()) return;
  set_weights([this](std::size_t branch) {
    double weight = 0;
    for (const Sample& sample : placed(branch)) weight += sample.weight;
    return weight;
  });
}

Span<Sample> Partition::placed(std::size_t branch) const {
  const std::size_t start = branch == 0 ? 0 : parts_[branch - 1].end;
  return samples_.slice(start, parts_[branch].end - start);
}

NodeSamples Partition::child(std::size_t branch) const {
  const std::size_t n_children = parts_.size() - 1;
  const Span<Sample> own = placed(branch);
  const Span<Sample> unplaced = placed(n_children);
  const double share = placed_weight_ > 0 ? parts_[branch].weight / placed_weight_
                                          : 1 / static_cast<double>(n_children);
  if (unplaced.empty() || share == 0) return NodeSamples(own);

  std::vector<Sample> all;
  all.reserve(own.size() + unplaced.size());
  all.assign(own.begin(), own.end());
  for (Sample sample : unplaced) {
    sample.weight *= share;
    if (sample.weight > 0) all.push_back(sample);
  }
  return NodeSamples(std::move(all));
}

NodeSamples Partition::child(std::size_t branch, const Spreading& spreading) const {
  return samples_of_child(*this, branch, spreading).kept;
}

}  // namespace coppice
