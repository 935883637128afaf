#include "methods/prim/fit.h"

#include <atomic>
#include <iterator>
#include <limits>
#include <utility>

#include "methods/prim/refine.h"

namespace coppice::prim {
namespace {

// A few rows may agree by chance, so a box's variance is drawn towards that of all rows, as if by
// this many more.
constexpr double kPriorRows = 2;

// A trajectory, with the moments of some rows in each of its boxes.
struct FoldTrajectory {
  Trajectory path;
  std::vector<Moments> moments;
};

std::vector<Moments> follow(const Problem& problem, const Trajectory& path, Span<Row> rows) {
  std::vector<Moments> moments{problem.moments(rows)};
  for (const Face& face : path.faces) {
    rows = rows.first(filter_rows(problem.table, face, rows));
    moments.push_back(problem.moments(rows));
  }
  return moments;
}

// Peels the training rows, and follows the held-out rows through the boxes.
FoldTrajectory peel_fold(const Problem& problem, const Control& control, FoldParts<Row> parts,
                         Worker& worker) {
  if (parts.held_out.empty() || parts.training.empty()) return {};
  // Without counts, a row has all its weight in the part that holds it.
  Problem training = problem;
  Problem held_out = problem;
  std::vector<double> training_weights;
  std::vector<double> held_out_weights;
  if (!problem.counts.are_unit()) {
    training_weights = parts.training_weights(problem.weights, problem.table.n_rows);
    held_out_weights = parts.held_out_weights(problem.weights, problem.table.n_rows);
    training.weights = Weights(training_weights.data());
    training.counts = Counts(parts.training_counts);
    held_out.weights = Weights(held_out_weights.data());
    held_out.counts = Counts(parts.held_out_counts);
  }
  const auto n_training = static_cast<double>(training.counts.total(parts.training));
  const double n_rows = n_training + held_out.counts.total(parts.held_out);
  const auto least_rows =
      static_cast<std::size_t>(std::max(1.0, control.least_rows * n_training / n_rows));
  FoldTrajectory result{peel(training, std::move(parts.training), least_rows, worker), {}};
  result.moments = follow(held_out, result.path, parts.held_out);
  return result;
}

// Pools, for each step of the path, the folds' boxes of about the same support.
std::vector<Estimate> estimate(const Trajectory& path,
                               const std::vector<FoldTrajectory>& fold_paths,
                               double prior_variance) {
  std::vector<Estimate> estimates;
  for (std::size_t step = 0; step < path.box_sums.size(); ++step) {
    Moments pooled;
    for (const FoldTrajectory& fold_path : fold_paths) {
      if (!fold_path.moments.empty())
        pooled += fold_path.moments[fold_path.path.step_near(path.support(step))];
    }
    const double n = pooled.effective_rows();
    const double variance =
        (n * pooled.variance() + kPriorRows * prior_variance) / (n + kPriorRows);
    estimates.push_back({pooled.mean(), std::sqrt(variance / n)});
  }
  return estimates;
}

std::size_t choose_step(const std::vector<Estimate>& estimates, double n_errors) {
  double bar = -std::numeric_limits<double>::infinity();
  for (const Estimate& box : estimates) bar = std::fmax(bar, box.mean - n_errors * box.error);
  for (std::size_t step = 0; step < estimates.size(); ++step) {
    if (estimates[step].mean >= bar) return step;
  }
  return 0;
}

Round peel_round(const Problem& problem, const Control& control, const std::vector<Row>& rows,
                 const Execution& execution) {
  Round round;
  const auto work = static_cast<double>(rows.size() * problem.sorted.size() * control.folds.size);
  const auto fit_fold = [&](FoldParts<Row> parts, Worker& worker) {
    return peel_fold(problem, control, std::move(parts), worker);
  };
  const auto fit_all = [&](Worker& worker) {
    round.path = peel(problem, rows, control.least_rows, worker);
  };
  std::vector<FoldTrajectory> fold_paths =
      run_folds(control.folds, rows, execution.sized_for(work), fit_fold, fit_all);
  // Without folds, the boxes are judged on the rows that they were peeled from.
  if (fold_paths.empty()) {
    std::vector<Row> own = rows;
    fold_paths.push_back({round.path, follow(problem, round.path, own)});
  }
  round.estimates = estimate(round.path, fold_paths, problem.moments(rows).variance());
  return round;
}

// Gives the round its box, and returns the rows in it.
std::vector<Row> refine(const Problem& problem, const Control& control,
                        const std::vector<Row>& rows, Round& round, Worker& worker) {
  Refiner refiner(problem, rows, round.path.box(round.step), worker);
  if (control.simplifies) refiner.drop_redundant_faces(control.least_t);
  if (problem.paste_share > 0) refiner.paste();
  if (control.simplifies) refiner.drop_redundant_faces(control.least_t);
  round.box = refiner.finish();
  return refiner.inside();
}

}  // namespace

std::vector<Round> fit(const Problem& problem, const Control& control, const Execution& execution) {
  std::vector<Row> rows = rows_with_weight(problem.table.n_rows, problem.weights);
  const WeightedSums whole = problem.moments(rows);
  std::vector<Round> rounds;
  std::atomic<std::size_t> n_boxes{0};
  run_tasks(execution.reporting(n_boxes, control.most_boxes), 1, [&](std::size_t, Worker& worker) {
    for (; n_boxes < control.most_boxes && !rows.empty(); ++n_boxes) {
      rounds.push_back(peel_round(problem, control, rows, worker.nested(execution.threads)));
      Round& round = rounds.back();
      const double support = n_boxes < control.supports.size() ? control.supports[n_boxes] : NAN;
      const bool is_free = std::isnan(support);
      round.step =
          is_free ? choose_step(round.estimates, control.n_errors)
                  : round.path.step_near(support * whole.weight / round.path.box_sums[0].weight);
      const std::vector<Row> inside = refine(problem, control, rows, round, worker);
      if (is_free && problem.moments(inside).mean() <= whole.mean()) round.box.clear();
      if (round.box.empty()) return;
      std::vector<Row> rest;
      std::set_difference(rows.begin(), rows.end(), inside.begin(), inside.end(),
                          std::back_inserter(rest));
      rows = std::move(rest);
      worker.check();
    }
  });
  return rounds;
}

}  // namespace coppice::prim
