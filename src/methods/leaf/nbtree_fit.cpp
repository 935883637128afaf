#include "methods/leaf/nbtree_fit.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "methods/leaf/grower.h"
#include "methods/leaf/nbtree_naive_bayes.h"
#include "tree/partition.h"

namespace coppice::leaf::nbtree {
namespace {

double sum(Span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// Finds each variable's split, and estimates the error of naive Bayes models in its branches. Each
// thread has one of these.
class SplitEvaluator {
 public:
  SplitEvaluator(const Problem& problem, const SearchProblem& ranked)
      : problem_(problem),
        search_(ranked, problem.c45_search()),
        bayes_(problem.table, ranked.ranks, problem.cases.counts, problem.n_classes, problem.way) {}

  // The split that a variable offers, if any.
  std::optional<Node> propose(Variable variable, Samples samples) {
    search_.open(samples);
    const CandidateSplit candidate = search_.find(variable, 0);
    if (!candidate.is_possible) return std::nullopt;
    Node node = search_.make_node(candidate);
    drop_small_branches(node, samples);
    if (node.n_children < 2) return std::nullopt;
    return node;
  }

  // The estimated error with the split, or anything from `limit` up if it is no less. Rows that
  // the split cannot place keep their `own_errors`.
  double error_with(const Node& node, Samples samples, Span<const double> own_errors, double limit,
                    Worker& worker) {
    double error = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (node.branch_for(problem_.table, samples[i].row) == kNoBranch) error += own_errors[i];
    }
    copies_.assign(samples.begin(), samples.end());
    const Partition partition(node, problem_.table, copies_, scratch_);
    for (std::uint32_t branch = 0; branch < node.n_children && error < limit; ++branch) {
      error += sum(bayes_.left_out_errors(partition.placed(branch), worker));
    }
    return error;
  }

 private:
  // A level with too few rows for a model of its own stays with the node's.
  void drop_small_branches(Node& node, Samples samples) const {
    std::vector<double> sizes(node.n_children);
    for (const Sample& sample : samples) {
      const Branch branch = node.branch_for(problem_.table, sample.row);
      if (branch != kNoBranch) sizes[branch] += problem_.cases.counts[sample.row];
    }
    std::vector<Branch> renumbered(sizes.size(), kNoBranch);
    node.n_children = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] >= problem_.min_bucket) renumbered[i] = node.n_children++;
    }
    for (Branch& branch : node.splits[0].branches) branch = renumbered[branch];
  }

  const Problem& problem_;
  CandidateSearch search_;
  NaiveBayes bayes_;
  std::vector<Sample> copies_;
  PartitionScratch scratch_;
};

class Grower : public ModelGrower {
 public:
  Grower(const Problem& problem, const RankedTable& ranks, double least_saving,
         const Execution& execution, Worker& worker)
      : ModelGrower(problem, problem.table, problem.cases.counts, worker),
        ranked_{problem.table, ranks, problem.n_classes, problem.cases},
        least_saving_(least_saving),
        threads_(execution.threads),
        bayes_(problem.table, ranks, problem.cases.counts, problem.n_classes, problem.way),
        evaluators_(execution) {}

  ModelTree run(std::vector<Sample> samples) {
    grow(*this, root(samples));
    grown_.codings.resize(problem_.table.columns.size());
    return std::move(grown_);
  }

  std::uint32_t split(GrowingNode& growing) {
    grown_.models[growing.id] = bayes_.fit(growing.samples, worker_);
    std::optional<Node> node = may_split(growing) ? choose(growing.samples) : std::nullopt;
    return node ? divide(growing, std::move(*node)) : 0;
  }

  void finish(const GrowingNode& /*growing*/) const {}

 private:
  // The split whose children's models make the fewest errors. Ties go to the earliest column.
  std::optional<Node> choose(Samples samples) {
    const Span<const double> own_errors = bayes_.left_out_errors(samples, worker_);
    const double unsplit = sum(own_errors) * (1 - kTieShare);
    if (unsplit == 0) return std::nullopt;
    double limit = (1 - least_saving_) * unsplit;
    // Until some split has helped, even a saving that is too small is worth knowing of.
    const double bar = grown_.could_split ? limit : unsplit;

    const std::size_t n_variables = ranked_.ranks.size();
    std::vector<std::optional<Node>> nodes(n_variables);
    std::vector<double> errors(n_variables, HUGE_VAL);
    const std::size_t work = samples.size() * n_variables * 16;
    const Execution search = worker_.nested(threads_).sized_for(work);
    run_tasks(search, n_variables, [&](std::size_t j, Worker& worker) {
      if (ranked_.ranks[j].n_ranks < 2) return;
      SplitEvaluator& evaluator = evaluators_.of(worker, problem_, ranked_);
      nodes[j] = evaluator.propose(j, samples);
      if (nodes[j]) errors[j] = evaluator.error_with(*nodes[j], samples, own_errors, bar, worker);
    });
    worker_.checkpoint(work);

    std::optional<Node> best;
    for (std::size_t j = 0; j < n_variables; ++j) {
      if (errors[j] < unsplit) grown_.could_split = true;
      if (errors[j] >= limit) continue;
      best = std::move(nodes[j]);
      limit = errors[j] * (1 - kTieShare);
    }
    return best;
  }

  SearchProblem ranked_;
  double least_saving_;
  std::size_t threads_;
  NaiveBayes bayes_;
  PerWorker<SplitEvaluator> evaluators_;
};

}  // namespace

ModelTree fit(const Problem& problem, double least_saving, const Execution& execution) {
  const RankedTable ranks = rank_table(problem.table, execution);
  ModelTree result;
  run_tasks(execution, 1, [&](std::size_t /*task*/, Worker& worker) {
    result = Grower(problem, ranks, least_saving, execution, worker).run(problem.samples);
  });
  return result;
}

}  // namespace coppice::leaf::nbtree
