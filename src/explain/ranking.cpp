#include "explain/ranking.h"

#include <array>

namespace coppice {
namespace {

// Calls visit(tied) for each run of rows with one score, from the highest down.
template <class Visit>
void for_each_score(const RankedRows& rows, Visit visit) {
  const Span<const std::uint32_t> order = rows.descending;
  for (std::size_t first = 0, end = 1; first < order.size(); first = end++) {
    while (end < order.size() && rows.scores[order[end]] == rows.scores[order[first]]) ++end;
    visit(order.slice(first, end - first));
  }
}

}  // namespace

Area roc_area(const RankedRows& rows) {
  const std::size_t n_rows = rows.scores.size();
  // For each fold, the weight of its negative and of its positive rows so far.
  std::vector<std::array<double, 2>> seen(rows.n_folds);
  const auto partners = [&](std::size_t row) {
    return seen[rows.folds[row]][rows.is_positive[row] == 0];
  };
  std::vector<double> above(n_rows);
  for_each_score(rows, [&](Span<const std::uint32_t> tied) {
    for (const std::size_t row : tied) above[row] = partners(row) / 2;
    for (const std::size_t row : tied) {
      seen[rows.folds[row]][rows.is_positive[row] != 0] += rows.weights[row];
    }
    for (const std::size_t row : tied) above[row] += partners(row) / 2;
  });

  double all_pairs = 0;
  for (const auto& fold : seen) all_pairs += fold[0] * fold[1];
  Area area{0, std::vector<double>(n_rows)};
  for (std::size_t row = 0; row < n_rows; ++row) {
    if (rows.is_positive[row] == 0) area.value += rows.weights[row] * above[row];
  }
  area.value /= all_pairs;
  for (std::size_t row = 0; row < n_rows; ++row) {
    const double right = rows.is_positive[row] != 0 ? partners(row) - above[row] : above[row];
    area.influence[row] = (right - area.value * partners(row)) / all_pairs;
  }
  return area;
}

Area precision_recall_area(const RankedRows& rows) {
  Area area{0, std::vector<double>(rows.scores.size())};
  double positive = 0;
  double all = 0;
  // How much the precisions so far would gain from one more negative, or positive, above them.
  std::array<double, 2> gains{};
  for_each_score(rows, [&](Span<const std::uint32_t> tied) {
    double own = 0;
    for (const std::size_t row : tied) {
      own += rows.is_positive[row] != 0 ? rows.weights[row] : 0;
      all += rows.weights[row];
    }
    positive += own;
    const double precision = all > 0 ? positive / all : 0;
    // A row affects only the precisions from its own score down, so the earlier ones come off.
    for (const std::size_t row : tied) {
      area.influence[row] = rows.is_positive[row] != 0 ? precision - gains[1] : -gains[0];
    }
    if (own == 0) return;
    area.value += own * precision;
    gains[0] -= own * precision / all;
    gains[1] += own * (1 - precision) / all;
  });
  area.value /= positive;
  for (std::size_t row = 0; row < area.influence.size(); ++row) {
    area.influence[row] += rows.is_positive[row] != 0 ? gains[1] - area.value : gains[0];
    area.influence[row] /= positive;
  }
  return area;
}

}  // namespace coppice
