#include "methods/prim/box.h"

#include <numeric>

#include "split/splitter.h"

namespace coppice::prim {
namespace {

constexpr std::size_t kRowsInBlock = 4096;

}  // namespace

void Face::cut_between(double below, double above) {
  cut = coppice::cut_between(below, above);
  margin = cut < above ? above - cut : 0;
}

void narrow(Box& box, const Face& face) {
  for (Face& old : box) {
    if (!old.is_on(face.variable, face.side)) continue;
    old = face;
    return;
  }
  box.push_back(face);
}

std::size_t filter_rows(const Table& table, const Face& face, Span<Row> rows) {
  const Column x = table.columns[face.variable];
  std::size_t n_kept = 0;
  for (const Row row : rows) {
    rows[n_kept] = row;
    n_kept += !face.excludes(x[row]);
  }
  return n_kept;
}

void find_boxes(const Table& table, const std::vector<Box>& boxes, Span<int> found,
                const Execution& execution) {
  const auto find_in_block = [&](std::size_t first, std::size_t end, Worker&) {
    std::fill(found.begin() + first, found.begin() + end, 0);
    std::vector<Row> block(end - first);
    // Earlier boxes come last, and overwrite.
    for (std::size_t b = boxes.size(); b-- > 0;) {
      std::iota(block.begin(), block.end(), first);
      Span<Row> inside = block;
      for (const Face& face : boxes[b]) inside = inside.first(filter_rows(table, face, inside));
      for (const Row row : inside) found[row] = static_cast<int>(b + 1);
    }
  };
  const auto work = static_cast<double>(table.n_rows * boxes.size());
  run_blocks(execution.sized_for(work), table.n_rows, kRowsInBlock, find_in_block);
}

Moments Problem::moments(Span<const Row> rows) const {
  Moments result;
  // Without counts the compiler drops the division.
  if (counts.are_unit()) {
    for (const Row row : rows) result.add(weights[row], 1, response[row]);
  } else {
    for (const Row row : rows) result.add(weights[row], counts[row], response[row]);
  }
  return result;
}

}  // namespace coppice::prim
