#include "split/class_criteria.h"

#include <numeric>

namespace coppice {
namespace {

constexpr std::uint32_t kNoSlot = UINT32_MAX;

}  // namespace

const std::array<double, XLogX::kTableSize> XLogX::kTable = []() noexcept {
  std::array<double, kTableSize> table{};
  for (std::size_t i = 0; i < kTableSize; ++i) table[i] = x_log_x(static_cast<double>(i));
  return table;
}();

ClassCriterion::ClassCriterion(std::size_t n_classes)
    : slot_of_label_(n_classes, kNoSlot),
      label_of_slot_(n_classes + 1),
      total_(n_classes),
      remaining_(n_classes),
      left_(n_classes) {}

NodeTotals ClassCriterion::open(Samples samples) {
  for (std::size_t k = 0; k < n_slots_; ++k) {
    slot_of_label_[label_of_slot_[k]] = kNoSlot;
    total_[k] = 0;
  }
  std::uint32_t n_slots = 0;
  sum_by_group(samples, total_, [&](const Sample& sample) {
    std::uint32_t slot = slot_of_label_[sample.label];
    if (slot == kNoSlot) {
      slot = slot_of_label_[sample.label] = n_slots++;
      label_of_slot_[slot] = sample.label;
    }
    return slot;
  });
  n_slots_ = n_slots;
  weight_ = std::accumulate(total_.begin(), total_.begin() + n_slots, 0.0);
  return {weight_, n_slots < 2, kTieShare * weight_};
}

void ClassCriterion::leave_out(const double* cell, ClassSides& sides) {
  sides.total = remaining_.data();
  sides.weight = 0;
  for (std::size_t k = 0; k < n_slots_; ++k) {
    remaining_[k] = total_[k] - cell[k];
    sides.weight += remaining_[k];
  }
}

void ClassCriterion::score_levels(Span<const double> cells, Span<double> scores) {
  const std::size_t n_levels = scores.size();
  const auto cell = [&](std::size_t level) { return cells.slice(level * n_slots_, n_slots_); };
  level_weights_.resize(n_levels);
  for (std::size_t i = 0; i < n_levels; ++i) {
    const double weight = std::accumulate(cell(i).begin(), cell(i).end(), 0.0);
    level_weights_[i] = weight > 0 ? weight : 1;  // a class with a prior of zero weighs nothing
  }
  if (n_slots_ <= 2) {
    const std::size_t first = n_slots_ == 2 && label_of_slot_[1] < label_of_slot_[0] ? 1 : 0;
    for (std::size_t i = 0; i < n_levels; ++i) scores[i] = cell(i)[first] / level_weights_[i];
    return;
  }
  principal_.score(cells.data(), n_slots_, level_weights_, {total_.data(), n_slots_}, weight_,
                   scores);
}

}  // namespace coppice
