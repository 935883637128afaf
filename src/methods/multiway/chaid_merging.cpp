#include "methods/multiway/chaid_merging.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace coppice::multiway {
namespace {

using Members = std::vector<std::size_t>;

// A larger group of nominal categories is re-split only by taking one out, and a very large group
// not at all, since the work would grow with the cube of the number of categories.
constexpr std::size_t kMostToEnumerate = 10;
constexpr std::size_t kMostToResplit = 100;

// Log p-values closer than this are tied, and the earlier pair wins.
bool exceeds(double log_p, double other) { return log_p * (1 + 1e-10) - 1e-12 > other; }

// A group lives in the slot of its first category.
class Merger {
 public:
  Merger(const Categories& categories, const MergeRules& rules, Worker& worker)
      : categories_(categories),
        rules_(rules),
        worker_(worker),
        size_(categories.table.n_branches()),
        n_groups_(size_),
        members_(size_),
        partners_(size_),
        sums_(categories.table),
        trial_(categories.table) {
    for (std::size_t i = 0; i < size_; ++i) members_[i] = {i};
  }

  Merged run() {
    // Merging and re-splitting can undo each other for ever, so re-splits are rationed.
    std::size_t n_resplits_left = std::isinf(rules_.log_alpha_resplit) ? 0 : size_;
    while (n_groups_ > 2) {
      const std::size_t slot = most_alike();
      if (partners_[slot].log_p <= rules_.log_alpha_merge) break;
      merge(slot, partners_[slot].slot);
      if (n_resplits_left > 0 && resplit(slot)) --n_resplits_left;
    }
    while (n_groups_ > 1 && absorb_smallest()) continue;
    return result();
  }

 private:
  // The later group that is most like a group. If stale, `log_p` is only an upper bound.
  struct Partner {
    std::size_t slot = 0;
    double log_p = 0;
    bool is_stale = true;
  };

  bool is_floating(std::size_t slot) const { return categories_.has_floating && slot == size_ - 1; }

  bool may_merge(std::size_t first, std::size_t second) const {
    if (members_[first].empty() || members_[second].empty()) return false;
    if (!categories_.is_ordered || is_floating(second)) return true;
    while (members_[++first].empty()) continue;
    return first == second;
  }

  double compare(std::size_t first, std::size_t second) {
    trial_.reset(2, sums_.origin());
    trial_.add_cell(0, sums_.cell(first));
    trial_.add_cell(1, sums_.cell(second));
    return test();
  }

  double test() {
    worker_.checkpoint(16 * trial_.width());
    return log_p_value(trial_, categories_.design_effect, rules_.tails);
  }

  void find_partner(std::size_t slot) {
    Partner best{slot, -HUGE_VAL, false};
    for (std::size_t other = slot + 1; other < size_ && best.log_p < 0; ++other) {
      if (!may_merge(slot, other)) continue;
      const double log_p = compare(slot, other);
      if (best.slot == slot || exceeds(log_p, best.log_p)) best = {other, log_p, false};
    }
    partners_[slot] = best;
  }

  // Partners are sought again only when their bound comes to the top, which keeps the number of
  // tests near the square of the number of categories.
  std::size_t most_alike() {
    for (;;) {
      std::size_t best = 0;
      for (std::size_t slot = 1; slot < size_; ++slot) {
        if (!members_[slot].empty() && exceeds(partners_[slot].log_p, partners_[best].log_p)) {
          best = slot;
        }
      }
      if (!partners_[best].is_stale) return best;
      find_partner(best);
    }
  }

  void set_members(std::size_t slot, Members members) {
    members_[slot] = std::move(members);
    std::fill_n(sums_.cell(slot), sums_.cell_size(), 0.0);
    for (const std::size_t i : members_[slot]) sums_.add_cell(slot, categories_.table.cell(i));
    partners_[slot] = {};
    for (std::size_t earlier = 0; earlier < slot; ++earlier) {
      Partner& partner = partners_[earlier];
      if (partner.slot == slot) partner.is_stale = true;
      if (!may_merge(earlier, slot)) continue;
      const double log_p = partner.log_p == 0 ? 0 : compare(earlier, slot);
      if (!exceeds(partner.log_p, log_p)) partner = {slot, std::max(log_p, partner.log_p), true};
    }
  }

  void merge(std::size_t first, std::size_t second) {
    Members both;
    std::merge(members_[first].begin(), members_[first].end(), members_[second].begin(),
               members_[second].end(), std::back_inserter(both));
    set_members(second, {});
    set_members(first, std::move(both));
    --n_groups_;
  }

  // Calls consider(goes_apart) for each way to divide a group in two, given as a test of a
  // position.
  template <class Consider>
  void for_each_division(const Members& members, Consider consider) const {
    const std::size_t n = members.size();
    if (categories_.is_ordered) {
      const bool floats = is_floating(members.back());
      for (std::size_t cut = 1; cut < n; ++cut) {
        consider([=](std::size_t i) { return i >= cut; });
        if (floats && cut < n - 1) consider([=](std::size_t i) { return i >= cut && i < n - 1; });
      }
    } else if (n <= kMostToEnumerate) {
      for (std::size_t set = 2; set < std::size_t{1} << n; set += 2) {
        consider([=](std::size_t i) { return (set >> i & 1) != 0; });
      }
    } else {
      for (std::size_t lone = 0; lone < n; ++lone) {
        consider([=](std::size_t i) { return (i == lone) != (lone == 0); });
      }
    }
  }

  bool resplit(std::size_t slot) {
    const Members& members = members_[slot];
    if (members.size() < 3 || members.size() > kMostToResplit) return false;
    Members parts[2];
    double least = rules_.log_alpha_resplit;
    for_each_division(members, [&](auto goes_apart) {
      trial_.reset(2, sums_.origin());
      for (std::size_t i = 0; i < members.size(); ++i) {
        trial_.add_cell(goes_apart(i), categories_.table.cell(members[i]));
      }
      const double log_p = test();
      if (!exceeds(least, log_p)) return;
      least = log_p;
      for (Members& part : parts) part.clear();
      for (std::size_t i = 0; i < members.size(); ++i) parts[goes_apart(i)].push_back(members[i]);
    });
    if (parts[0].empty()) return false;
    for (const Members& part : parts) set_members(part[0], part);
    ++n_groups_;
    return true;
  }

  // Merges the smallest group, if it is too small, with the one that is most like it.
  bool absorb_smallest() {
    const auto size = [&](std::size_t slot) { return sums_.n_cases(sums_.cell(slot)); };
    std::size_t smallest = 0;
    for (std::size_t slot = 1; slot < size_; ++slot) {
      if (!members_[slot].empty() && size(slot) < size(smallest)) smallest = slot;
    }
    if (reaches(size(smallest), rules_.min_cases)) return false;
    Partner best{smallest};
    for (std::size_t other = 0; other < size_; ++other) {
      const auto [first, second] = std::minmax(other, smallest);
      if (other == smallest || !may_merge(first, second)) continue;
      const double log_p = compare(first, second);
      if (best.slot == smallest || exceeds(log_p, best.log_p)) best = {other, log_p};
    }
    merge(std::min(smallest, best.slot), std::max(smallest, best.slot));
    return true;
  }

  Merged result() {
    Merged merged{{}, 0};
    trial_.reset(0, sums_.origin());
    for (std::size_t slot = 0; slot < size_; ++slot) {
      if (members_[slot].empty()) continue;
      trial_.add_cell(trial_.add_branch(), sums_.cell(slot));
      merged.groups.push_back(std::move(members_[slot]));
    }
    if (n_groups_ < 2) return merged;
    const auto log_groupings = !categories_.is_ordered    ? log_free_groupings
                               : categories_.has_floating ? log_floating_groupings
                                                          : log_ordered_groupings;
    merged.log_multiplier = log_groupings(size_, n_groups_);
    merged.log_p = test() + merged.log_multiplier;
    return merged;
  }

  const Categories& categories_;
  const MergeRules& rules_;
  Worker& worker_;
  std::size_t size_, n_groups_;
  std::vector<Members> members_;
  std::vector<Partner> partners_;
  BranchTable sums_, trial_;
};

}  // namespace

Merged merge_categories(const Categories& categories, const MergeRules& rules, Worker& worker) {
  return Merger(categories, rules, worker).run();
}

}  // namespace coppice::multiway
