#include "methods/boost/booster.h"

#include <algorithm>

namespace coppice::boost {

// Whether each thread grows whole trees, for different outputs. Threads then need not wait for each
// other at every split, but some stand idle at the end of a round if the outputs do not divide
// evenly among them. Only in a long table does that cost more than the waiting.
bool Workspace::shares_outputs(std::size_t n_rows, std::size_t width, std::size_t n_threads) {
  constexpr std::size_t kLongTable = 50000;
  const std::size_t size = Team::size_for(n_threads);
  return width > 1 && (n_rows < kLongTable || width % size == 0 || width > 3 * size);
}

Workspace::Workspace(const BinnedTable& table, std::size_t width, std::size_t n_threads)
    : width_(width),
      team_(shares_outputs(table.n_rows, width, n_threads) ? std::min(n_threads, width)
                                                           : std::min(n_threads, table.n_parts)) {
  if (!shares_outputs(table.n_rows, width, n_threads)) {
    growers_.push_back(std::make_unique<Grower>(table, team_));
    return;
  }
  for (std::size_t part = 0; part < team_.size(); ++part) {
    growers_.push_back(std::make_unique<Grower>(table, alone_));
  }
}

Booster::Booster(const Objective& objective, const Settings& settings, RowRoles roles, RunSeed seed,
                 std::size_t first_round, const double* sums)
    : objective_(objective),
      settings_(settings),
      seed_(seed),
      round_(first_round),
      sums_(padded(objective.response.n_rows) * objective.loss.width()),
      gradients_(objective, roles, settings.subsample) {
  const std::size_t n_rows = objective.response.n_rows;
  for (std::size_t k = 0; k < objective.loss.width(); ++k) {
    std::fill_n(sums_of(k), padded(n_rows), 0);
    if (sums != nullptr) std::copy_n(sums + k * n_rows, n_rows, sums_of(k));
  }
}

// Purpose 0 is the round's bag, and the others are its trees.
Random Booster::random_for(std::size_t purpose) const {
  return {std::uint64_t{seed_.seed} << 32 | seed_.run, std::uint64_t{round_} << 32 | purpose};
}

MeanLosses Booster::update_gradients(Team& team) {
  return gradients_.update(sums_.data(), mix_bits(random_for(0).below(UINT32_MAX)), team);
}

void Booster::add_round(Workspace& workspace, const Worker& worker) {
  if (losses_.empty()) update_gradients(workspace.team());
  const std::size_t first = trees_.size();
  trees_.resize(first + objective_.loss.width());
  workspace.for_each_output(worker, [&](std::size_t output, Grower& grower) {
    trees_[first + output] = add_tree(output, grower);
  });
  ++round_;
  losses_.push_back(update_gradients(workspace.team()));
}

ensemble::GrownTree Booster::add_tree(std::size_t output, Grower& grower) {
  Nodes& nodes =
      grower.grow(gradients_.target(output), gradients_.bag(), settings_, random_for(1 + output));
  if (!objective_.loss.has_newton_step()) {
    refit_leaves(nodes, grower.rows(), output);
    make_monotone(nodes, settings_.monotone);
  }
  const double largest = objective_.loss.largest_step();
  for (Node& node : nodes) {
    node.value = std::clamp(settings_.learning_rate * node.value, -largest, largest);
  }
  grower.add_values(sums_of(output));
  return pack_tree(nodes);
}

void Booster::refit_leaves(Nodes& nodes, const RowLeaves& rows, std::size_t output) const {
  const Bag& bag = gradients_.bag();
  const double* const sums = sums_of(output);
  const Weights weights(bag.weights.data());
  std::vector<std::vector<WeightedValue>> residuals((nodes.size() + 1) / 2);
  for (std::size_t row = 0; row < objective_.response.n_rows; ++row) {
    if (!bag.has(row)) continue;
    residuals[rows.leaf_of(row)].push_back(
        {objective_.residual(row, output, sums[row]), weights[row]});
  }
  for (Node& node : nodes) {
    if (!node.is_leaf() || residuals[node.leaf].empty()) continue;
    node.value = objective_.loss.leaf_value(residuals[node.leaf], output, settings_.l2);
  }
}

}  // namespace coppice::boost
