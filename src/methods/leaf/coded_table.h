#pragma once

#include <vector>

#include "data/sample.h"
#include "methods/leaf/problem.h"

namespace coppice::leaf {

// A copy of the predictors with nothing missing, for models that do arithmetic on them. The mean
// or the commonest level stands in. Columns that need no change are not copied.
class CodedTable {
 public:
  // With `orders_levels`, nominal factors become ordered by the mean value of their samples.
  CodedTable(const Table& source, Samples samples, bool orders_levels);
  CodedTable(const CodedTable&) = delete;
  CodedTable& operator=(const CodedTable&) = delete;

  const Table& table() const { return table_; }
  const std::vector<Coding>& codings() const { return codings_; }

  // Makes a tree that was grown on table() treat the source alike.
  void decode(ModelTree& grown) const;

 private:
  Column code_numbers(const Column& x, Samples samples, Coding& coding);
  Column code_levels(const Column& x, Samples samples, bool reorders, Coding& coding);

  Table table_;
  std::vector<Coding> codings_;
  std::vector<std::vector<double>> numbers_;
  std::vector<std::vector<int>> levels_;
};

}  // namespace coppice::leaf
