#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/counts.h"
#include "data/ranks.h"

namespace coppice {

// Tests whether a factor's levels differ in a node by more than chance.
//
// A level's mean is known only through the rows that are being split. So k levels of pure noise
// gain about k times what one cut does, and an identifier parts any response perfectly. Real
// evidence is that different rows of one level agree with each other. The test compares the sum of
// squares between the levels with its mean and spread when the rows are shuffled among them.
class LevelTest {
 public:
  // No classes means numbers.
  explicit LevelTest(std::size_t n_classes) : slot_of_label_(n_classes) {}

  // Starts on a node, whose samples must stay put while it lasts. A sample's weight must count each
  // of its rows once, however often a bag has drawn it.
  void open(Samples samples, Counts counts);

  // The share of the differences between the levels that is more than chance, or 0 if the column
  // fails the test. With one level in the node it is 1, since the scan finds that out for itself.
  double real_share(const RankedColumn& column);

 private:
  // A row's residual is its weight times its distance from the node's mean. For classes, that is
  // the distance of its class indicators from the class shares.
  struct Level {
    double n_rows = 0;
    double squares = 0;  // of the residuals
    double sum = 0;      // of the residuals, or for classes the length of that sum
  };

  void open_classes();
  template <class StoredRank>
  void tally_numbers(const StoredRank* codes);
  template <class StoredRank>
  void tally_classes(const StoredRank* codes);

  Samples samples_;
  Counts counts_;
  double origin_ = 0, weight_ = 0, mean_ = 0;
  // The mean square of the product of two residuals, over the square of their mean square.
  double concentration_ = 1;

  std::vector<Level> levels_;  // by code, and all empty between calls
  std::vector<Rank> present_;
  std::size_t n_present_ = 0;

  // Only the classes and levels that are present have a slot. Slots count from 1.
  std::vector<std::uint32_t> slot_of_label_, slot_of_level_, labels_;
  std::vector<double> class_shares_, class_weights_;
  double purity_ = 0;  // the sum of the squares of the class shares
};

}  // namespace coppice
