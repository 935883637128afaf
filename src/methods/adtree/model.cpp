#include "methods/adtree/model.h"

namespace coppice::adtree {
namespace {

constexpr std::size_t kRowsInBlock = 1024;

// Calls add(rule, row, value) with what each rule adds to each of the rows first, ..., end - 1.
template <class Add>
void apply_rules(const Model& model, const Table& table, std::size_t first, std::size_t end,
                 Add add) {
  const std::size_t n_rows = end - first;
  // The root counts as the second side of a rule that comes before all others.
  std::vector<Side> sides((model.rules.size() + 1) * n_rows, 1);
  for (std::size_t r = 0; r < model.rules.size(); ++r) {
    const Rule& rule = model.rules[r];
    const Column& x = table.columns[rule.test.variable];
    const Side* const above = &sides[(rule.parent + 1) / 2 * n_rows];
    const Side needed = (rule.parent + 1) % 2;
    Side* const own = &sides[(r + 1) * n_rows];
    for (std::size_t i = 0; i < n_rows; ++i) {
      const Side side = rule.test.side_for(x[first + i]);
      own[i] = above[i] == needed ? side : kNeither;
      add(r, first + i, rule.values[own[i]]);
    }
  }
}

}  // namespace

void add_scores(const Model& model, const Table& table, bool by_rule, double* scores,
                const Execution& execution) {
  const std::size_t stride = by_rule ? table.n_rows : 0;
  const auto add = [=](std::size_t rule, std::size_t row, double value) {
    scores[(rule + 1) * stride + row] += value;
  };
  run_blocks(execution, table.n_rows, kRowsInBlock,
             [&](std::size_t first, std::size_t end, Worker& /*worker*/) {
               for (std::size_t row = first; row < end; ++row) scores[row] += model.root;
               apply_rules(model, table, first, end, add);
             });
}

}  // namespace coppice::adtree
