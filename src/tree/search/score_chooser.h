// Picks the candidate with the best score, as ID3, C4.5 and their kin do.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "support/random.h"
#include "tree/search/candidates.h"
#include "tree/search/chooser.h"

namespace coppice {

enum class Merit : std::uint8_t {
  gain,
  ratio,
  ratio_above_mean  // among the candidates of at least mean gain
};

struct ChoiceRules {
  SearchRules search;
  Merit merit = Merit::gain;
  // If not 0, this many variables are drawn at each node, and then more until one gains.
  std::size_t n_drawn = 0;
  std::uint64_t seed = 0;
  // If set, this gives the merit instead. It is called on the calling thread.
  std::function<double(Variable, const BranchTable&)> relevance;
  // Whether a node in which no candidate gains anything is split by the first that is possible. Two
  // variables may tell the class together though neither does alone.
  bool splits_without_gain = false;
};

class ScoreChooser final : public Chooser {
 public:
  ScoreChooser(const SearchProblem& problem, ChoiceRules rules, Execution execution);

  std::optional<Node> choose(Samples samples, Worker& worker,
                             std::vector<Rating>& ratings) override;
  std::vector<CandidateNode> list_candidates(Samples samples, Worker& worker) override;
  std::unique_ptr<Chooser> clone_for_thread() const override;

 private:
  void find_all(Samples samples, bool scores_all, Worker& worker);
  void find_drawn(Samples samples, Worker& worker);
  std::optional<Node> first_possible(Samples samples, Worker& worker);
  bool gains(const CandidateSplit& candidate) const;
  double least_eligible_gain() const;
  double merit_of(const CandidateSplit& candidate, Samples samples);

  const SearchProblem& problem_;
  ChoiceRules rules_;
  Execution execution_;
  std::vector<CandidateSearch> searches_;  // one for each thread
  std::vector<bool> counts_in_mean_;
  std::vector<Variable> variables_;
  Random random_;

  NodeTotals totals_{};
  std::vector<CandidateSplit> candidates_;
};

}  // namespace coppice
