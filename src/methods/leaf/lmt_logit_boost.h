// LogitBoost (Friedman, Hastie and Tibshirani, 2000) on simple regressions. It nears the logistic
// model of greatest likelihood one term at a time, so stopping early selects terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/sample.h"
#include "methods/leaf/coded_table.h"
#include "support/quad.h"
#include "support/tasks.h"

namespace coppice::leaf::lmt {

class LogitBoost {
 public:
  // Carries on from `start`. Each regression leaves out the lightest rows, up to the share `trim`
  // of the weight (Sumner, Frank and Hall, 2005).
  LogitBoost(const CodedTable& predictors, Samples samples, Counts counts, const LeafModel& start,
             double trim, Worker& worker);

  // Runs one iteration, and returns what it adds to the model.
  LeafModel step();

  // Of the model so far: twice its negative log likelihood, and the weight that it misclassifies.
  double deviance() const;
  double error() const;

 private:
  // A row of one class's regression, with its weight, and that times its working response.
  struct WorkingRow {
    std::size_t position;
    double weight;
    double weighted_response;
  };
  // A factor with more than two levels here, each of which is a possible term.
  struct Factor {
    Variable variable;
    std::vector<double> levels;
    std::vector<std::uint32_t> slots;  // each sample's place in `levels`
  };
  // The regression on a dense term, or on a factor's level.
  struct Line {
    double gain = 0;
    double slope = 0;
    double mean = 0;
    const Factor* factor = nullptr;
    std::size_t index = 0;
  };

  void add_predictor(const CodedTable& predictors, Variable variable);
  void fill_panels(const Table& table, std::size_t first, std::size_t end);
  void centre_panels();
  void update_probabilities();
  template <class CountOf>
  void choose_rows(std::size_t k, CountOf count_of);
  template <class CountOf>
  std::int64_t first_bucket_kept(Span<const WorkingRow> rows, double allowance,
                                 CountOf count_of) const;
  Line best_line();
  void add_line(const Line& line, std::size_t k, LeafModel& change);
  std::size_t cell(std::size_t k, std::size_t sample) const { return k * samples_.size() + sample; }
  double* column(std::size_t term) {
    return &panels_[term / kQuadSize * kQuadSize * samples_.size() + term % kQuadSize];
  }

  Samples samples_;
  Counts counts_;
  std::size_t n_rows_;  // that the samples stand for
  std::size_t n_classes_;
  double trim_;
  Worker& worker_;

  // Dense terms, less their means, lie four abreast, so that a row's sums stay in registers.
  std::vector<Term> terms_;
  std::vector<double> means_, panels_;
  std::vector<Factor> factors_;

  std::vector<double> outputs_, probabilities_;  // by cell()
  std::vector<double> greatest_, scales_;        // of each sample's outputs and their exponentials
  Scratch<WorkingRow> row_store_;
  Span<const WorkingRow> rows_;
  double weight_ = 0;  // of rows_
  double weighted_response_ = 0;
  std::vector<double> level_sums_;
};

}  // namespace coppice::leaf::lmt
