#include "methods/leaf/coded_table.h"

#include <algorithm>
#include <utility>

namespace coppice::leaf {
namespace {

// Measured from the first value, so that a large offset loses no digits. 0 if all are missing.
double observed_mean(const Column& x, Samples samples) {
  double origin = 0;
  double weight = 0;
  double sum = 0;
  for (const Sample& sample : samples) {
    const double value = x[sample.row];
    if (std::isnan(value)) continue;
    if (weight == 0) origin = value;
    weight += sample.weight;
    sum += sample.weight * (value - origin);
  }
  return weight > 0 ? origin + sum / weight : 0;
}

// Each level's place from 1, by its mean. A level without rows has none.
std::vector<double> positions_by_mean(const std::vector<double>& weights,
                                      const std::vector<double>& sums) {
  std::vector<std::pair<double, std::size_t>> means;
  for (std::size_t level = 0; level < weights.size(); ++level) {
    if (weights[level] > 0) means.emplace_back(sums[level] / weights[level], level);
  }
  std::sort(means.begin(), means.end());
  std::vector<double> positions(weights.size(), kMissing);
  for (std::size_t i = 0; i < means.size(); ++i) positions[means[i].second] = i + 1;
  return positions;
}

}  // namespace

CodedTable::CodedTable(const Table& source, Samples samples, bool orders_levels)
    : table_{source.n_rows, {}}, codings_(source.columns.size()) {
  for (std::size_t j = 0; j < source.columns.size(); ++j) {
    const Column& x = source.columns[j];
    table_.columns.push_back(
        x.n_levels() == 0 ? code_numbers(x, samples, codings_[j])
                          : code_levels(x, samples, orders_levels && x.is_nominal(), codings_[j]));
  }
}

Column CodedTable::code_numbers(const Column& x, Samples samples, Coding& coding) {
  coding.fill = observed_mean(x, samples);
  const auto is_missing = [&](const Sample& sample) { return std::isnan(x[sample.row]); };
  if (!x.is_nominal() && std::none_of(samples.begin(), samples.end(), is_missing)) return x;
  std::vector<double>& values = numbers_.emplace_back(table_.n_rows);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = coding(x[row]);
  return Column(values.data());
}

Column CodedTable::code_levels(const Column& x, Samples samples, bool reorders, Coding& coding) {
  std::vector<double> weights(x.n_levels());
  std::vector<double> sums(x.n_levels());
  for (const Sample& sample : samples) {
    if (std::isnan(x[sample.row])) continue;
    const auto level = static_cast<std::size_t>(x[sample.row]) - 1;
    weights[level] += sample.weight;
    sums[level] += sample.weight * sample.value;
  }
  if (reorders) coding.positions = positions_by_mean(weights, sums);
  const auto commonest = std::max_element(weights.begin(), weights.end());
  coding.fill = *commonest > 0 ? coding(commonest - weights.begin() + 1) : 1;

  std::vector<int>& codes = levels_.emplace_back(table_.n_rows);
  for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = coding(x[row]);
  return {codes.data(), reorders ? Scale::ordered : x.scale(), x.n_levels()};
}

void CodedTable::decode(ModelTree& grown) const {
  grown.codings = codings_;
  Tree& tree = grown.tree;
  for (const NodeId id : tree.preorder()) {
    if (tree[id].is_leaf()) continue;
    Split& split = tree[id].splits[0];
    const Coding& coding = codings_[split.variable];
    tree[id].default_branch = split.branch_for(coding.fill);
    const Column& x = table_.columns[split.variable];
    if (x.n_levels() == 0) continue;
    std::vector<Branch> branches(x.n_levels());
    for (std::size_t i = 0; i < branches.size(); ++i) {
      branches[i] = split.branch_for(coding.positions.empty() ? i + 1.0 : coding.positions[i]);
    }
    split = {split.variable, {}, std::move(branches)};
  }
}

}  // namespace coppice::leaf
