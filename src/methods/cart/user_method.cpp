#include "methods/cart/user_method.h"

#include <algorithm>

#include "support/sort.h"

namespace coppice::cart {
namespace {

class UserResponse final : public Response {
 public:
  explicit UserResponse(const UserMethod& user) : user_(user) {}

  std::unique_ptr<Response> for_tree(Samples /*training*/, Weights /*weights*/) const override {
    return user_response(user_);
  }
  std::vector<Sample> samples(Rows rows, Weights weights) const override {
    return make_samples(rows, [&](Row row) { return Sample{row, 0, weights[row], 0}; });
  }
  std::size_t n_outputs() const override { return user_.n_outputs; }
  double summarise(Samples samples, double* outputs) const override {
    const std::vector<double> found = user_.evaluate(samples);
    std::copy(found.begin() + 1, found.end(), outputs);
    return found[0];
  }
  // The functions give no loss for a single row, so one that stops at an inner node adds no risk.
  double loss(Row /*row*/, const double* /*outputs*/) const override { return 0; }
  double risk_weight(Row /*row*/) const override { return 0; }

 private:
  const UserMethod& user_;
};

class UserSplitter final : public Splitter {
 public:
  explicit UserSplitter(const Problem& problem) : problem_(problem) {}

  // The scale of the user's scores is unknown, so only equal ones are tied.
  NodeTotals open(Samples samples, Counts counts) override {
    samples_ = samples;
    counts_ = counts;
    return {0, false, 0};
  }

  bool improve(const RankedColumn& column, Division& best) override {
    const Span<const Keyed> items = list_observed(column);
    const auto differs = [&](Keyed item) { return key_of(item) != key_of(items[0]); };
    if (std::none_of(items.begin(), items.end(), differs)) return false;
    observed_.clear();
    for (const Keyed item : items) observed_.push_back(samples_[position_of(item)]);
    const auto variable = static_cast<Variable>(&column - problem_.ranks.data());
    const UserScores scores = problem_.user->split(variable, observed_);
    return column.is_nominal ? improve_subset(column, items, scores, best)
                             : improve_cut(items, scores, best);
  }

 private:
  // The ranks of the samples that have the column, which unless it is nominal are in order.
  Span<const Keyed> list_observed(const RankedColumn& column) {
    items_.clear();
    column.read([&](const auto* ranks) {
      for (std::size_t i = 0; i < samples_.size(); ++i) {
        const Rank rank = ranks[samples_[i].row];
        if (rank != kMissingRank) items_.push_back(keyed(rank, i));
      }
    });
    if (column.is_nominal || items_.empty()) return items_;
    return sorter_.sort(items_, {1, column.n_ranks});
  }

  static bool beats(double goodness, Division& best) {
    if (!(goodness > best.gain_to_beat)) return false;
    best.gain = best.gain_to_beat = goodness;
    return true;
  }

  bool improve_cut(Span<const Keyed> items, const UserScores& scores, Division& best) const {
    const auto least = static_cast<double>(problem_.rules.min_rows);
    const auto n_rows = static_cast<double>(counts_.total(observed_));
    double n_low = 0;
    bool is_improved = false;
    for (std::size_t i = 0; i + 1 < items.size(); ++i) {
      n_low += counts_[observed_[i].row];
      if (n_low >= least && n_rows - n_low >= least && key_of(items[i]) != key_of(items[i + 1]) &&
          beats(scores.goodness[i], best)) {
        best.last_low = key_of(items[i]);
        best.low_goes_left = scores.direction[i] < 0;
        is_improved = true;
      }
    }
    return is_improved;
  }

  // As in rpart, only the right side is held to the least size.
  bool improve_subset(const RankedColumn& column, Span<const Keyed> items, const UserScores& scores,
                      Division& best) const {
    std::vector<double> level_rows(column.n_ranks + std::size_t{1});
    for (std::size_t i = 0; i < items.size(); ++i) {
      level_rows[key_of(items[i])] += counts_[observed_[i].row];
    }
    const std::vector<Rank> levels(scores.direction.begin(), scores.direction.end());
    auto n_high = static_cast<double>(counts_.total(observed_));
    bool is_improved = false;
    for (std::size_t i = 0; i + 1 < levels.size(); ++i) {
      n_high -= level_rows[levels[i]];
      if (n_high >= static_cast<double>(problem_.rules.min_rows) &&
          beats(scores.goodness[i], best)) {
        best.n_low_levels = i + 1;
        is_improved = true;
      }
    }
    if (is_improved) {
      best.levels = levels;
      best.low_goes_left = true;
    }
    return is_improved;
  }

  const Problem& problem_;
  Samples samples_;
  Counts counts_;
  std::vector<Keyed> items_;
  std::vector<Sample> observed_;
  KeySorter sorter_;
};

}  // namespace

std::unique_ptr<Response> user_response(const UserMethod& user) {
  return std::make_unique<UserResponse>(user);
}

std::unique_ptr<Splitter> make_user_splitter(const Problem& problem) {
  return std::make_unique<UserSplitter>(problem);
}

}  // namespace coppice::cart
