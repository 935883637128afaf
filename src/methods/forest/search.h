#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "methods/forest/random_cuts.h"
#include "methods/forest/rule.h"
#include "split/level_test.h"
#include "split/word_scan.h"

namespace coppice::forest {

// Draws the variables that a node tries, and finds the best split among them.
class NodeSearch {
 public:
  static constexpr Variable kNoVariable = UINT32_MAX;

  // The grower fills the `weights` anew for each tree.
  NodeSearch(const Problem& problem, Rule& rule, const BagWeights& weights);

  static bool tests_levels(const Problem& problem);

  // `rows` are all of the tree's, and its nodes must be ranges of them, from left to right.
  void start_tree(Rows rows);

  // The variable of the best split, or kNoVariable. `encoding` comes from the node's parent, and
  // goes on to its children.
  Variable choose(Rows rows, Encoding& encoding, Random& random, Worker& worker);

  // The rest describes that split.
  const Division& division() const { return best_; }
  // For a cut, the least rank above it in the node.
  Rank first_high(Variable variable);
  // The weight of the low side, or NaN if the search has not found that out.
  double low_weight() const { return has_won_by_words_ ? words_->low_side().weight : NAN; }
  // Gives the sum of each side's words, for its Encoding::total, or 0 if that is not known.
  void divide(Word& low, Word& high) const {
    low = has_won_by_words_ ? words_->low_side().total : 0;
    high = has_won_by_words_ ? words_->total() - low : 0;
  }
  // With random cuts, the value at which it cuts.
  double drawn_cut() const { return chosen_cut_.value; }
  // The ranks of a variable, which can be read for the node's rows.
  const RankedColumn& ranks_of(Variable variable) { return node_.by_row(problem_.ranks[variable]); }

 private:
  Span<Candidate> draw_candidates(Random& random);
  double real_share(const RankedColumn& column);
  Candidate* search(Span<Candidate> candidates, Worker& worker);
  Candidate* search_random_cuts(Span<Candidate> candidates, Random& random, Worker& worker);
  bool improve_with_splitter(Candidate& candidate);

  const Problem& problem_;
  Rule& rule_;
  const BagWeights& weights_;
  SplitRules rules_;
  NodeRanks node_;
  std::unique_ptr<Splitter> splitter_;
  std::optional<WordScan> words_;  // unless the outcome, the weights or the limits rule it out
  LevelTest level_test_;
  RandomCuts random_cuts_;

  std::vector<Variable> variables_;  // in the order that the last draws have left
  // For each variable, the end of the rows of the last node in which it had only one value. Nodes
  // are visited from left to right, so a node that starts before that end lies within that node,
  // and can skip the variable.
  std::vector<const Row*> constant_until_;

  // These describe the open node. Its samples are written only if something asks for them.
  bool uses_words_ = false, has_samples_ = false, has_test_samples_ = false;
  bool has_won_by_words_ = false;
  double most_gain_ = 0;
  Scratch<Sample> samples_, test_samples_;
  std::vector<Candidate> candidates_;
  Division best_;
  RandomCut chosen_cut_;
};

}  // namespace coppice::forest
