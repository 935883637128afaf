#include "methods/leaf/predict.h"

#include <algorithm>

namespace coppice::leaf {
namespace {

constexpr std::size_t kRowsInBlock = 2048;

}  // namespace

NodeSummaries summarise_nodes(const Tree& tree, const Table& table, const Problem& problem,
                              const Execution& execution) {
  std::vector<Sample> samples = problem.samples;
  NodeSummaries summaries(problem.n_classes);
  run_tasks(execution, 1, [&](std::size_t /*task*/, Worker& worker) {
    summaries.fill(tree, table, samples, worker, {false, 0, problem.cases});
  });
  return summaries;
}

void predict(const NodeModels& models, const Table& table, Span<const std::uint32_t> ends,
             double* scores, const Execution& execution) {
  const std::size_t width = std::max<std::size_t>(models.n_classes, 1);
  const auto score_block = [&](std::size_t first, std::size_t end, Worker& worker) {
    std::vector<double> outputs(width);
    for (std::size_t row = first; row < end; ++row) {
      const LeafModel& model = models.by_node[ends[row]];
      model.evaluate(table, models.codings, row, outputs.data());
      if (models.n_classes > 0) softmax(outputs);
      for (std::size_t k = 0; k < width; ++k) scores[k * table.n_rows + row] = outputs[k];
      worker.checkpoint(model.terms.size());
    }
  };
  run_blocks(execution, table.n_rows, kRowsInBlock, score_block);
}

}  // namespace coppice::leaf
