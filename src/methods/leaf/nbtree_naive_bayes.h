// Naive Bayes on one node's rows, with numbers put in bins by Fayyad and Irani's (1993) method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "data/ranks.h"
#include "methods/leaf/model.h"
#include "split/splitter.h"

namespace coppice::leaf::nbtree {

// Fits such models one after another, and keeps its working memory between them. Each thread has
// one.
class NaiveBayes {
 public:
  NaiveBayes(const Table& table, const RankedTable& ranks, Counts row_counts, std::size_t n_classes,
             ScanWay way);

  // For each sample, its weight if the model of all the other rows would get one of its rows wrong,
  // or else 0. The bins are those of all the samples. The result lasts until the next call.
  Span<const double> left_out_errors(Samples samples, Worker& worker);

  LeafModel fit(Samples samples, Worker& worker);

 private:
  double open(Samples samples);
  std::optional<Division> best_cut(const RankedColumn& column, double least_cost);
  void screen_columns(Samples samples, Worker& worker);
  void find_cuts(const RankedColumn& column, Samples samples);
  void bin_levels(const RankedColumn& column, Samples samples);
  void bin_numbers(const RankedColumn& column, Samples samples);
  std::size_t tabulate(Variable variable, Samples samples);
  void tabulate_classes(Samples samples);

  // How mixed some samples' classes are.
  struct Mixture {
    double weight;
    double n_classes;
    double entropy;
  };
  Mixture measure(Samples samples);

  const Table& table_;
  const RankedTable& ranks_;
  Counts row_counts_;
  std::size_t n_classes_;
  std::unique_ptr<Splitter> splitter_;
  double tolerance_ = 0;              // of the samples last opened
  std::vector<Variable> may_matter_;  // the columns that passed the screen

  // Of the column last tabulated. Bin 0 holds the missing values.
  std::vector<Rank> last_ranks_;  // of each other bin
  std::vector<std::uint32_t> bins_;
  std::vector<double> counts_;   // for each bin, of each class, with Laplace's one added
  std::vector<double> totals_;   // of each class, over the bins but 0
  std::vector<double> chances_;  // counts_ over totals_

  std::vector<double> class_weights_, scores_, errors_;
  std::vector<double> left_out_;  // for each sample, the weight of one of its rows
  std::vector<Sample> observed_;
  std::vector<Span<Sample>> pending_;
  std::vector<std::uint32_t> bin_of_level_;
  Scratch<Sample> scratch_;
};

}  // namespace coppice::leaf::nbtree
