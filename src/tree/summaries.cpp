#include "tree/summaries.h"

#include <algorithm>

#include "split/criterion.h"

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
  PartitionScratch scratch;
  const auto visit = [&](NodeId id, Samples own) {
    double* const outputs = &outputs_[id * width];
    if (!own.empty()) {
      const NodeSummary summary = summaries_[id] = summarise(own, {outputs, n_classes_});
      for (std::size_t k = 0; k < n_classes_; ++k) outputs[k] /= summary.weight;
      if (n_classes_ == 0) outputs[0] = summary.value;
      summaries_[id].n_rows = spreading.cases.counts.total(own);
    }
    for (NodeId i = 0, child = tree[id].first_child; i < tree[id].n_children; ++i, ++child) {
      summaries_[child].value = summaries_[id].value;
      std::copy_n(outputs, width, &outputs_[child * width]);
    }
    worker.checkpoint(own.size() + width);
    return true;
  };
  send_down(tree, 0, table, samples, scratch, visit, spreading);
}

}  // namespace coppice
