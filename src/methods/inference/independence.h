// Tests whether the response is independent of a predictor in a node, by the quadratic statistic of
// Strasser and Weber (1999). Its distribution over all permutations of the response is close to
// chi-square. For the responses and predictors here it is n - 1 times a sum of squared
// correlations, so no matrix has to be inverted.
#pragma once

#include <cstddef>
#include <vector>

#include "data/ranks.h"
#include "data/sample.h"
#include "support/scratch.h"
#include "support/sort.h"
#include "tree/cases.h"

namespace coppice::inference {

struct TestResult {
  double statistic = 0;
  // It is 0 if there is nothing to test, because the predictor or the response does not vary.
  double degrees_of_freedom = 0;
};

class IndependenceTest {
 public:
  // With no classes, each sample's value is its score: a number, the place of an ordered class or a
  // log-rank score.
  IndependenceTest(std::size_t n_classes, Cases cases) : n_classes_(n_classes), cases_(cases) {}

  // Uses the samples that have a value of the predictor.
  TestResult run(const Column& x, const RankedColumn& ranks, Samples samples);

 private:
  struct Weighted {
    double value;
    double weight;
  };
  // The rows that share a level or a class.
  struct Group {
    double weight = 0;
    double sum = 0;
  };

  bool read_numbers(const Column& x, Samples samples);
  bool read_scores(Samples samples);
  static bool standardise(Span<Weighted> items);

  TestResult correlation() const;
  template <class GroupOf>
  TestResult between_groups(const std::vector<Weighted>& items, std::size_t n_groups,
                            GroupOf group_of);
  TestResult contingency(const Column& x, Samples samples);

  std::size_t n_classes_;
  Cases cases_;
  Scratch<Sample> observed_;
  // The predictor and the scores, each with a weighted sum of 0 and a weighted sum of squares of 1.
  std::vector<Weighted> numbers_, scores_;
  std::vector<Group> groups_;
  std::vector<Keyed> by_level_;
  std::vector<double> in_level_;
  KeySorter sorter_;
};

}  // namespace coppice::inference
