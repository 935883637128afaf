#include "methods/boost/grower.h"

#include <algorithm>
#include <numeric>

namespace coppice::boost {
namespace {

Side opposite(Side side) { return side == Side::left ? Side::right : Side::left; }

void mark_side(const Side* __restrict sides, Side side, std::uint8_t* __restrict marks) {
  static_assert(kBlockSize >= kByteValues,
                "RowLeaves::move() reads a mark for every value of a byte.");
  for (std::size_t i = 0; i < kBlockSize; ++i) marks[i] = sides[i] == side;
}

}  // namespace

Grower::Grower(const BinnedTable& table, Team& team)
    : table_(table),
      team_(team),
      rows_(table.n_rows, team.size()),
      shuffled_columns_(table.columns.size()) {
  for (std::size_t part = 0; part < team.size(); ++part) parts_.emplace_back(table);
}

Nodes& Grower::grow(const Target& target, const Bag& bag, const Settings& settings, Random random) {
  target_ = &target;
  bag_ = &bag;
  settings_ = &settings;
  random_ = random;
  std::iota(shuffled_columns_.begin(), shuffled_columns_.end(), 0);

  team_.run([&](std::size_t part) { rows_.list(part, 0, bag); });
  const RowList all = listed_totals();
  nodes_.assign(1, {});
  nodes_[0].weight = all.weight;
  leaves_.assign(1, {});
  Leaf& root = leaves_[0];
  root.sums.count = all.count;
  root.sums.total = target.total;
  root.sums.l2 = std::min(settings.l2 * target.scale.hessian, 1e30);
  root.sums.chance_gain = target.chance_gain;
  root.sums.has_random_cuts = settings.has_random_cuts;
  search(root, nullptr);

  while (leaves_.size() < settings.max_leaves) {
    const auto next =
        std::max_element(leaves_.begin(), leaves_.end(),
                         [](const Leaf& a, const Leaf& b) { return a.best.gain < b.best.gain; });
    if (!next->best.exists()) break;
    split(next - leaves_.begin());
  }
  for (std::size_t id = 0; id < leaves_.size(); ++id) {
    const LeafSums& sums = leaves_[id].sums;
    Node& node = nodes_[leaves_[id].node];
    node.leaf = id;
    if (sums.total == 0) continue;
    node.value = sums.step(sums.total) * (target.scale.hessian / target.scale.gradient);
  }
  return nodes_;
}

void Grower::add_values(double* sums) {
  std::vector<double> values(leaves_.size());
  for (std::size_t id = 0; id < values.size(); ++id) values[id] = nodes_[leaves_[id].node].value;
  team_.run([&](std::size_t part) { rows_.add_values(part, values.data(), sums); });
}

RowList Grower::listed_totals() const {
  RowList totals;
  for (const RowList& list : rows_.lists()) {
    totals.count += list.count;
    totals.weight += list.weight;
  }
  return totals;
}

void Grower::move_rows(const BinnedColumn& column, Side side, LeafId from, LeafId to) {
  moves_.resize(sides_.size());
  for (std::size_t first = 0; first < sides_.size(); first += kBlockSize) {
    mark_side(&sides_[first], side, &moves_[first]);
  }
  team_.run([&](std::size_t part) { rows_.move(part, column, moves_, from, to, *bag_); });
}

// One child keeps the parent's number, and the rows of the other move to a new leaf. Only the
// smaller child's rows are tallied, and the Hessians are the best guess at which that will be.
void Grower::split(LeafId id) {
  const Leaf parent = leaves_[id];
  const BinnedColumn& column = table_.columns[parent.best.column];
  const Cell* const sums = histograms_[parent.histogram].of(column);
  parts_[0].searcher.find_sides(column, parent.best, sums, sides_);
  const Cell left_total = parent.best.left;
  const Cell right_total = parent.sums.total - left_total;
  const Side moved_side =
      hessian_of(left_total) < hessian_of(right_total) ? Side::left : Side::right;
  const auto moved_id = static_cast<LeafId>(leaves_.size());
  move_rows(column, moved_side, id, moved_id);
  const RowList moved_rows = listed_totals();

  leaves_.push_back(parent);
  Leaf& moved = leaves_.back();
  Leaf& kept = leaves_[id];
  Leaf& left = moved_side == Side::left ? moved : kept;
  Leaf& right = moved_side == Side::left ? kept : moved;
  left.node = nodes_[parent.node].left = nodes_.size();
  right.node = left.node + 1;
  nodes_.resize(nodes_.size() + 2);
  left.depth = right.depth = parent.depth + 1;
  left.sums.total = left_total;
  right.sums.total = right_total;
  moved.sums.count = moved_rows.count;
  kept.sums.count = parent.sums.count - moved.sums.count;
  nodes_[moved.node].weight = moved_rows.weight;
  nodes_[kept.node].weight = nodes_[parent.node].weight - moved_rows.weight;
  limit_steps(left, right, settings_->monotone[column.variable]);

  const bool moved_is_heavier = nodes_[moved.node].weight > nodes_[kept.node].weight;
  describe_split(nodes_[parent.node], parent, moved_is_heavier ? moved_side : opposite(moved_side));
  // Only a row outside the bag can be in a bin that the leaf has not seen.
  const bool moves_unseen = moved_is_heavier && !bag_->has_all_rows &&
                            (column.is_nominal() || (column.has_missing && sums[kMissingBin] == 0));
  if (moves_unseen) move_rows(column, Side::unseen, id, moved_id);

  const bool lists_kept = moved.sums.count > kept.sums.count;
  if (leaves_.size() == settings_->max_leaves) return;
  if (lists_kept || moves_unseen) {
    team_.run([&](std::size_t part) { rows_.list(part, lists_kept ? id : moved_id, *bag_); });
  }
  Leaf& listed = lists_kept ? kept : moved;
  listed.histogram = moved_id;
  search(listed, lists_kept ? &moved : &kept);
}

void Grower::describe_split(Node& node, const Leaf& leaf, Side unseen_side) const {
  const BinnedColumn& column = table_.columns[leaf.best.column];
  const auto goes_right = [&](Bin bin) {
    return (sides_[bin] == Side::unseen ? unseen_side : sides_[bin]) == Side::right;
  };
  node.column = &column;
  node.missing_goes_right = goes_right(kMissingBin);
  if (!column.is_nominal()) {
    node.last_left = last_left_bin(column, leaf.best, histograms_[leaf.histogram].of(column));
    return;
  }
  for (Bin bin = 1; bin < column.n_bins(); ++bin) {
    if (goes_right(bin) != node.missing_goes_right) node.levels.push_back(column.levels[bin - 1]);
  }
}

// No step on the low side of a constrained split may ever exceed one on its high side.
void Grower::limit_steps(Leaf& left, Leaf& right, int direction) const {
  if (direction == 0) return;
  const double border = (left.sums.step(left.sums.total) + right.sums.step(right.sums.total)) / 2;
  (direction > 0 ? left : right).sums.highest = border;
  (direction > 0 ? right : left).sums.lowest = border;
}

void Grower::prepare_search(Leaf& leaf, Search& search) {
  const Settings& settings = *settings_;
  search.leaf = &leaf;
  leaf.best = {};
  leaf.is_open = leaf.depth < settings.max_depth && leaf.sums.count >= 2 * settings.min_bucket;
  if (!leaf.is_open) return;
  // Cells hold no counts, so a child's rows are counted by its share of the leaf's Hessian.
  const double least = (settings.min_bucket - 0.5) * hessian_of(leaf.sums.total) / leaf.sums.count;
  leaf.sums.least_hessian = settings.min_bucket > 1 ? static_cast<std::int32_t>(least) + 1 : 1;
  if (settings.has_random_cuts) leaf.sums.key = random_.below(UINT32_MAX);
  const bool draws = settings.mtry < table_.columns.size();
  search.is_drawn.assign(draws ? table_.columns.size() : 0, 0);
  for (std::size_t i = 0; draws && i < settings.mtry; ++i) {
    search.is_drawn[random_.draw(Span<std::uint32_t>(shuffled_columns_), i)] = 1;
  }
}

// Finds the best splits of the leaf whose rows are listed, and of its sibling. The sibling holds
// their parent's histogram, from which the listed leaf's is taken away.
void Grower::search(Leaf& listed, Leaf* sibling) {
  // The left leaf always draws its columns first, so the draws do not depend on which is listed.
  searches_[1].leaf = nullptr;
  if (sibling != nullptr && sibling->node < listed.node) prepare_search(*sibling, searches_[1]);
  prepare_search(listed, searches_[0]);
  if (sibling != nullptr && sibling->node > listed.node) prepare_search(*sibling, searches_[1]);
  if (!listed.is_open && (sibling == nullptr || !sibling->is_open)) return;
  while (histograms_.size() <= listed.histogram) histograms_.emplace_back(table_);

  const Cell* const cells = target_->cells.data();
  const std::size_t n_parts = parts_.size();
  if (table_.shares_rows && n_parts > 1) {
    team_.run([&](std::size_t part) {
      for (const BundleGroup& group : table_.groups) {
        parts_[part].tallies.clear(group);
        parts_[part].tallies.add_rows(group, rows_.lists()[part].rows, cells);
      }
    });
    team_.run([&](std::size_t part) {
      Part& own = parts_[part];
      own.best = {};
      for (std::size_t b = part; b < table_.bundles.size(); b += n_parts) {
        for (const Part& other : parts_) {
          if (&other != &own) own.tallies.add(other.tallies, table_.bundles[b]);
        }
        search_bundles({b, b + 1}, own);
      }
    });
  } else {
    team_.run([&](std::size_t part) {
      Part& own = parts_[part];
      own.best = {};
      for (std::size_t g = part; g < table_.groups.size(); g += n_parts) {
        const BundleGroup& group = table_.groups[g];
        own.tallies.clear(group);
        for (const RowList& list : rows_.lists()) own.tallies.add_rows(group, list.rows, cells);
        search_bundles(group.bundles, own);
      }
    });
  }
  for (std::size_t i = 0; i < (sibling == nullptr ? 1 : 2); ++i) {
    Candidate& best = searches_[i].leaf->best;
    for (const Part& part : parts_) {
      if (best.is_beaten_by(part.best[i].gain, part.best[i].column)) best = part.best[i];
    }
  }
}

// Each column is searched while its histograms are still in the cache.
void Grower::search_bundles(Range bundles, Part& part) {
  const Leaf& listed = *searches_[0].leaf;
  const Leaf* const sibling = searches_[1].leaf;
  for (std::size_t b = bundles.first; b < bundles.end; ++b) {
    const Bundle& bundle = table_.bundles[b];
    part.tallies.write(bundle, listed.sums.total, histograms_[listed.histogram]);
    for (const std::uint32_t j : bundle.columns) {
      const BinnedColumn& column = table_.columns[j];
      if (sibling != nullptr) {
        histograms_[sibling->histogram].subtract(histograms_[listed.histogram], column);
      }
      for (std::size_t i = 0; i < searches_.size(); ++i) {
        const auto& [leaf, is_drawn] = searches_[i];
        if (leaf == nullptr || !leaf->is_open || (!is_drawn.empty() && is_drawn[j] == 0)) continue;
        part.searcher.search(column, j, settings_->monotone[column.variable],
                             histograms_[leaf->histogram].of(column), leaf->sums, part.best[i]);
      }
    }
  }
}

}  // namespace coppice::boost
