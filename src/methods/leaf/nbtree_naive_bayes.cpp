#include "methods/leaf/nbtree_naive_bayes.h"

#include <algorithm>
#include <cmath>

#include "tree/binary_split.h"

namespace coppice::leaf::nbtree {
namespace {

// Products of this many chances cannot underflow.
constexpr std::size_t kFactorsBetweenRescaling = 16;
constexpr double kLeastScore = 1e-150;

SplitRules entropy_rules(std::size_t n_classes, ScanWay way) {
  SplitRules rules;
  rules.criterion = CriterionKind::entropy;
  rules.n_classes = n_classes;
  rules.way = way;
  return rules;
}

}  // namespace

NaiveBayes::NaiveBayes(const Table& table, const RankedTable& ranks, Counts row_counts,
                       std::size_t n_classes, ScanWay way)
    : table_(table),
      ranks_(ranks),
      row_counts_(row_counts),
      n_classes_(n_classes),
      splitter_(make_splitter(entropy_rules(n_classes, way))) {}

void NaiveBayes::tabulate_classes(Samples samples) {
  class_weights_.assign(n_classes_, 0);
  for (const Sample& sample : samples) class_weights_[sample.label] += sample.weight;
}

NaiveBayes::Mixture NaiveBayes::measure(Samples samples) {
  tabulate_classes(samples);
  Mixture mixture{0, 0, 0};
  for (const double weight : class_weights_) {
    mixture.weight += weight;
    mixture.n_classes += weight > 0 ? 1 : 0;
    mixture.entropy -= x_log_x(weight);
  }
  mixture.entropy = (mixture.entropy + x_log_x(mixture.weight)) / mixture.weight;
  return mixture;
}

// Readies the splitter. The part of a cut's cost that does not depend on the cut is returned, and
// spares the scan most of its work. It is infinite if the samples are of one class.
double NaiveBayes::open(Samples samples) {
  if (samples.size() < 2) return HUGE_VAL;
  const Mixture whole = measure(samples);
  if (whole.n_classes < 2) return HUGE_VAL;
  tolerance_ = splitter_->open(samples).tolerance;
  return std::log(row_counts_.total(samples) - 1.0) +
         whole.n_classes * (std::log(3.0) - whole.entropy) +
         std::log1p(-2 * std::pow(3.0, -whole.n_classes));
}

std::optional<Division> NaiveBayes::best_cut(const RankedColumn& column, double least_cost) {
  Division best;
  best.gain_to_beat = std::max(least_cost, tolerance_);
  if (least_cost == HUGE_VAL || !splitter_->improve(column, best)) return std::nullopt;
  return best;
}

// Columns without gaps have the same rows, so one opening shows which of them get no cut.
void NaiveBayes::screen_columns(Samples samples, Worker& worker) {
  const double least_cost = open(samples);
  may_matter_.clear();
  for (Variable j = 0; j < ranks_.size(); ++j) {
    const RankedColumn& column = ranks_[j];
    if (column.n_ranks < 2) continue;
    if (column.is_nominal || column.has_missing || best_cut(column, least_cost)) {
      may_matter_.push_back(j);
    }
    worker.checkpoint(samples.size());
  }
}

// Cuts in two, again and again, while a cut saves more information than it takes to describe.
void NaiveBayes::find_cuts(const RankedColumn& column, Samples samples) {
  column.read([&](const auto* ranks) {
    observed_.clear();
    for (const Sample& sample : samples) {
      if (ranks[sample.row] != kMissingRank) observed_.push_back(sample);
    }
    pending_.emplace_back(observed_);
    while (!pending_.empty()) {
      const Span<Sample> range = pending_.back();
      pending_.pop_back();
      const double least_cost = open(range);
      const std::optional<Division> best = best_cut(column, least_cost);
      if (!best) continue;
      const std::size_t n_low = partition_samples(
          range, scratch_, [&](const Sample& s) { return ranks[s.row] <= best->last_low; });
      const Mixture low = measure(range.first(n_low));
      const Mixture high = measure(range.from(n_low));
      if (best->gain <= least_cost + low.n_classes * low.entropy + high.n_classes * high.entropy) {
        continue;
      }
      last_ranks_.push_back(best->last_low);
      pending_.push_back(range.first(n_low));
      pending_.push_back(range.from(n_low));
    }
  });
  std::sort(last_ranks_.begin(), last_ranks_.end());
  last_ranks_.push_back(column.n_ranks);
}

// Returns the number of bins, without that of the missing. With one, the column says nothing.
std::size_t NaiveBayes::tabulate(Variable variable, Samples samples) {
  const RankedColumn& column = ranks_[variable];
  last_ranks_.clear();
  bins_.resize(samples.size());
  if (column.is_nominal) {
    bin_levels(column, samples);
  } else {
    find_cuts(column, samples);
    if (last_ranks_.size() > 1) bin_numbers(column, samples);
  }
  const std::size_t n_bins = last_ranks_.size();
  if (n_bins < 2) return 1;

  counts_.assign((n_bins + 1) * n_classes_, 1);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    counts_[bins_[i] * n_classes_ + samples[i].label] += samples[i].weight;
  }
  totals_.assign(n_classes_, 0);
  chances_.assign(counts_.size(), 1);
  for (std::size_t bin = 1; bin <= n_bins; ++bin) {
    for (std::size_t k = 0; k < n_classes_; ++k) totals_[k] += counts_[bin * n_classes_ + k];
  }
  for (std::size_t bin = 1; bin <= n_bins; ++bin) {
    for (std::size_t k = 0; k < n_classes_; ++k) {
      chances_[bin * n_classes_ + k] = counts_[bin * n_classes_ + k] / totals_[k];
    }
  }
  return n_bins;
}

// Only the levels that are present get a bin.
void NaiveBayes::bin_levels(const RankedColumn& column, Samples samples) {
  if (bin_of_level_.size() <= column.n_ranks) bin_of_level_.resize(column.n_ranks + std::size_t{1});
  column.read([&](const auto* codes) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Rank level = codes[samples[i].row];
      if (bin_of_level_[level] == 0 && level != kMissingRank) {
        last_ranks_.push_back(level);
        bin_of_level_[level] = last_ranks_.size();
      }
      bins_[i] = bin_of_level_[level];
    }
  });
  for (const Rank level : last_ranks_) bin_of_level_[level] = 0;
}

void NaiveBayes::bin_numbers(const RankedColumn& column, Samples samples) {
  column.read([&](const auto* ranks) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Rank rank = ranks[samples[i].row];
      std::uint32_t bin = rank != kMissingRank ? 1 : 0;
      for (const Rank last : last_ranks_) bin += rank > last ? 1 : 0;
      bins_[i] = bin;
    }
  });
}

Span<const double> NaiveBayes::left_out_errors(Samples samples, Worker& worker) {
  tabulate_classes(samples);
  scores_.resize(samples.size() * n_classes_);
  left_out_.resize(samples.size());
  const auto scores_of = [&](std::size_t i) { return Span(&scores_[i * n_classes_], n_classes_); };
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t k = 0; k < n_classes_; ++k) scores_of(i)[k] = class_weights_[k] + 1;
    left_out_[i] = samples[i].weight / row_counts_[samples[i].row];
    scores_of(i)[samples[i].label] -= left_out_[i];
  }

  std::size_t n_factors = 0;
  screen_columns(samples, worker);
  for (const Variable j : may_matter_) {
    worker.checkpoint(samples.size());
    if (tabulate(j, samples) < 2) continue;
    const bool rescales = ++n_factors % kFactorsBetweenRescaling == 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Span<double> scores = scores_of(i);
      if (bins_[i] > 0) {
        const Sample& sample = samples[i];
        const std::size_t first = bins_[i] * n_classes_;
        const double own = scores[sample.label] * (counts_[first + sample.label] - left_out_[i]) /
                           (totals_[sample.label] - left_out_[i]);
        for (std::size_t k = 0; k < n_classes_; ++k) scores[k] *= chances_[first + k];
        scores[sample.label] = own;
      }
      if (rescales) {
        const double scale = 1 / scores[best_output(scores)];
        for (double& score : scores) score = std::max(score * scale, kLeastScore);
      }
    }
  }

  // A tie counts as an error.
  errors_.resize(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    scores_of(i)[samples[i].label] *= 1 - kTieShare;
    errors_[i] = best_output(scores_of(i)) == samples[i].label ? 0 : samples[i].weight;
  }
  return errors_;
}

LeafModel NaiveBayes::fit(Samples samples, Worker& worker) {
  LeafModel model;
  tabulate_classes(samples);
  double total = n_classes_;
  for (const double weight : class_weights_) total += weight;
  for (const double weight : class_weights_) {
    model.intercepts.push_back(std::log((weight + 1) / total));
  }
  screen_columns(samples, worker);
  for (const Variable j : may_matter_) {
    worker.checkpoint(samples.size());
    const std::size_t n_bins = tabulate(j, samples);
    if (n_bins < 2) continue;
    double lower = -HUGE_VAL;
    for (std::size_t bin = 1; bin <= n_bins; ++bin) {
      const Rank last = last_ranks_[bin - 1];
      Term term = Term::step(j, last, last);
      if (!ranks_[j].is_nominal) {
        const double cut =
            bin < n_bins ? midpoint_split(table_, ranks_, j, samples, last).cuts[0] : HUGE_VAL;
        term = Term::step(j, lower, bin < n_bins ? threshold_below(cut) : cut);
        lower = cut;
      }
      double* const coefficients = model.coefficients_of(term);
      for (std::size_t k = 0; k < n_classes_; ++k) {
        coefficients[k] = std::log(chances_[bin * n_classes_ + k]);
      }
    }
  }
  return model;
}

}  // namespace coppice::leaf::nbtree
