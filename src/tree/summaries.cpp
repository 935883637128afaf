#include "tree/summaries.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "split/criterion.h"
#include "tree/small_fractions.h"

namespace coppice {
namespace {

void summarise_classes(Samples samples, Span<double> class_weights, NodeSummary& summary) {
  for (const Sample& sample : samples) class_weights[sample.label] += sample.weight;
  for (const double weight : class_weights) summary.weight += weight;
  std::size_t best = 0;
  for (std::size_t k = 1; k < class_weights.size(); ++k) {
    if (class_weights[k] > class_weights[best] + kTieShare * summary.weight) best = k;
  }
  summary.value = static_cast<double>(best);
  summary.risk = summary.weight - class_weights[best];
}

// Values are measured from the first, so that equal values have exactly that mean.
void summarise_numbers(Samples samples, NodeSummary& summary) {
  const double origin = samples[0].value;
  double sum = 0;
  for (const Sample& sample : samples) {
    summary.weight += sample.weight;
    sum += sample.weight * (sample.value - origin);
  }
  const double mean = sum / summary.weight;
  for (const Sample& sample : samples) {
    const double deviation = sample.value - origin - mean;
    summary.risk += sample.weight * deviation * deviation;
  }
  summary.value = origin + mean;
}

double weight_of(Samples samples) {
  double weight = 0;
  for (const Sample& sample : samples) weight += sample.weight;
  return weight;
}

// A few samples with the same summary as these: one for each class, or two that have their mean and
// variance.
std::vector<Sample> condensed(Samples samples, std::size_t n_classes) {
  std::vector<double> class_weights(n_classes);
  const NodeSummary all = summarise(samples, class_weights);
  if (n_classes == 0) {
    const double deviation = std::sqrt(all.risk / all.weight);
    return {{0, 0, all.weight / 2, all.value - deviation},
            {0, 0, all.weight / 2, all.value + deviation}};
  }
  std::vector<Sample> few;
  for (std::uint32_t k = 0; k < n_classes; ++k) {
    if (class_weights[k] > 0) few.push_back({0, k, class_weights[k], static_cast<double>(k)});
  }
  return few;
}

// As send_down(), but it loses no weight. The fractions that are left out join a pool, which is
// shared among the branches below like a row that lacks every variable. It calls
// visit(id, samples, pool).
template <class Visit>
struct PoolingWalk {
  struct Step : NodeVisit {
    std::vector<Sample> pool;
    double weight = 0;  // of the samples, if there is a pool to share
  };

  const Tree& tree;
  const Table& table;
  const Spreading& spreading;
  std::size_t n_classes;
  Visit& visit;
  PartitionScratch scratch{};

  std::uint32_t split(Step& at) {
    visit(at.id, Samples(at.samples.view()), at.pool);
    if (tree[at.id].is_leaf()) return 0;
    if (!at.pool.empty()) at.weight = weight_of(at.samples.view());
    at.partition = Partition(tree[at.id], table, at.samples.view(), scratch);
    return tree[at.id].n_children;
  }

  Step child(const Step& parent, std::uint32_t branch) const {
    const Node& node = tree[parent.id];
    auto [kept, pool] = samples_of_child(parent.partition, branch, spreading);
    if (!parent.pool.empty()) {
      const double share = parent.weight > 0
                               ? (weight_of(kept.view()) + weight_of(pool)) / parent.weight
                               : 1.0 / node.n_children;
      for (Sample sample : parent.pool) {
        sample.weight *= share;
        if (sample.weight > 0) pool.push_back(sample);
      }
    }
    if (!pool.empty()) pool = condensed(pool, n_classes);
    return {{node.first_child + branch, std::move(kept), {}}, std::move(pool)};
  }

  void finish(const Step& /*at*/) const {}
};

}  // namespace

NodeSummary summarise(Samples samples, Span<double> class_weights) {
  NodeSummary summary{samples.size()};
  std::fill(class_weights.begin(), class_weights.end(), 0.0);
  if (!class_weights.empty()) {
    summarise_classes(samples, class_weights, summary);
  } else if (!samples.empty()) {
    summarise_numbers(samples, summary);
  }
  return summary;
}

void NodeSummaries::fill(const Tree& tree, const Table& table, Span<Sample> samples, Worker& worker,
                         const Spreading& spreading) {
  const std::size_t width = n_outputs();
  summaries_.assign(tree.size(), {});
  outputs_.assign(tree.size() * width, 0);
  std::vector<Sample> both;
  auto visit = [&](NodeId id, Samples own, const std::vector<Sample>& pool) {
    double* const outputs = &outputs_[id * width];
    if (!pool.empty()) {
      both.assign(own.begin(), own.end());
      both.insert(both.end(), pool.begin(), pool.end());
    }
    const Samples all = pool.empty() ? own : Samples(both);
    if (!all.empty()) {
      const NodeSummary summary = summaries_[id] = summarise(all, {outputs, n_classes_});
      for (std::size_t k = 0; k < n_classes_; ++k) outputs[k] /= summary.weight;
      if (n_classes_ == 0) outputs[0] = summary.value;
      summaries_[id].n_rows = spreading.cases.counts.total(own);
    }
    for (NodeId i = 0, child = tree[id].first_child; i < tree[id].n_children; ++i, ++child) {
      summaries_[child].value = summaries_[id].value;
      std::copy_n(outputs, width, &outputs_[child * width]);
    }
    worker.checkpoint(own.size() + width);
  };
  using Walk = PoolingWalk<decltype(visit)>;
  Walk walk{tree, table, spreading, n_classes_, visit};
  grow(walk, Walk::Step{{0, NodeSamples(samples), {}}, {}});
}

}  // namespace coppice
