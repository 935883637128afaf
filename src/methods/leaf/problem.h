// What every method of growing a model tree is given, and what it gives back.
#pragma once

#include <cstddef>
#include <vector>

#include "data/sample.h"
#include "methods/leaf/model.h"
#include "tree/cases.h"
#include "tree/search/candidates.h"
#include "tree/tree.h"

namespace coppice::leaf {

struct Problem {
  Table table;
  std::vector<Sample> samples;  // with weights that average one over the rows they stand for
  Cases cases;
  std::size_t n_classes;  // 0 for numbers
  std::size_t min_split;
  std::size_t min_bucket;
  std::size_t max_depth;
  ScanWay way;

  std::size_t n_rows() const { return cases.counts.total(samples); }

  SearchRules c45_search() const {
    SearchRules rules;
    rules.missing = MissingScoring::discount;
    rules.min_weight = min_bucket;
    rules.has_c45_cuts = true;
    rules.way = way;
    return rules;
  }
};

struct ModelTree {
  Tree tree;
  std::vector<LeafModel> models{1};  // by node id; needed only where a row can end
  std::vector<Coding> codings;       // by variable
  // Whether the root had a split that helped on the training rows, even if it was not kept.
  bool could_split = false;
};

}  // namespace coppice::leaf
