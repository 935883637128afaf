#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "methods/cart/node_search.h"
#include "methods/cart/screen.h"
#include "prune/cost_complexity.h"

namespace coppice::cart {

// Why a node is a leaf. R names these in the same order.
enum class Stop : std::uint8_t { none, too_few_rows, pure, too_deep, no_split, below_cp };

struct NodeRecord {
  std::size_t first_sample = 0;
  std::size_t n_samples = 0;
  std::size_t n_rows = 0;  // that the samples stand for
  double weight = 0;
  Stop stop = Stop::none;
  double least_gain = 0;
  double primary_score = 0;
  std::size_t primary_count = 0;
  // Only those that came with the primary split: see PrimarySearch::best().
  std::vector<ScoredSplit> competitors;
  // Surrogates are sought during growth only if some row needs them.
  bool has_surrogates = false;
  std::vector<ScoredSplit> surrogates;
};

// A tree, and by node id all that is known about its nodes.
struct GrownTree {
  Tree tree;
  std::vector<NodeCost> costs;
  std::vector<NodeRecord> records;
  std::vector<double> outputs;  // Response::n_outputs() for each node
  std::vector<Sample> samples;  // each node's are adjacent
  std::unique_ptr<Response> response;
  double least_complexity = 0;
  // The risk that the root's best split saves alone, even if it was not kept. NaN if none was
  // found.
  double root_saving = NAN;

  Samples samples_of(NodeId id) const {
    return Samples(samples).slice(records[id].first_sample, records[id].n_samples);
  }
  const double* outputs_of(NodeId id) const { return &outputs[id * response->n_outputs()]; }
};

// Grows trees one after another, and keeps its working memory between them. Each thread has one.
class Grower {
 public:
  explicit Grower(const Problem& problem)
      : problem_(problem), primaries_(problem), surrogates_(problem) {}

  // Keeps the splits that save more than `least_complexity` each. The tree can route `held_out`,
  // whose order changes, as well as its own rows.
  GrownTree grow(std::vector<Sample> samples, Histogram histogram, Span<Row> held_out,
                 double least_complexity, Worker& worker);

  PrimarySearch& primaries() { return primaries_; }
  SurrogateSearch& surrogates() { return surrogates_; }

 private:
  class Method;

  const Problem& problem_;
  PrimarySearch primaries_;
  SurrogateSearch surrogates_;
  Scratch<Sample> spare_samples_;
  Scratch<Row> spare_rows_;
  Scratch<std::int8_t> branch_of_row_;
};

}  // namespace coppice::cart
