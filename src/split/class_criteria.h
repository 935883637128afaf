// Criteria for classes. See criterion.h for what they provide.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "split/criterion.h"
#include "split/principal_scores.h"

namespace coppice {

// The class weights on the two sides of a cut. Only the classes present in the node have a slot,
// so deep nodes of a many-class problem cost little.
struct ClassSides {
  const std::uint32_t* slot_of_label;
  std::size_t n_slots;
  const double* total;
  double* left;
  double weight;
  double left_weight = 0;

  double right(std::size_t slot) const { return total[slot] - left[slot]; }
  double right_weight() const { return weight - left_weight; }
};

// What the class criteria share. A cell holds the weight of each class that is present.
class ClassCriterion {
 public:
  struct Tally {
    const std::uint32_t* slot_of_label;
    void operator()(double* cell, const Sample& sample) const {
      cell[slot_of_label[sample.label]] += sample.weight;
    }
  };

  explicit ClassCriterion(std::size_t n_classes);
  NodeTotals open(Samples samples);
  std::size_t cell_width() const { return n_slots_; }
  const double* total_cell() const { return total_.data(); }
  Tally tally() const { return {slot_of_label_.data()}; }

  // With two classes, the share of the first, and the best subset is a prefix of that order. With
  // more, the first principal component of the class shares.
  void score_levels(Span<const double> cells, Span<double> scores);

 protected:
  double total(std::size_t slot) const { return total_[slot]; }
  ClassSides sides(const double* left_out) {
    ClassSides result{slot_of_label_.data(), n_slots_, total_.data(), left_.data(), weight_};
    std::fill_n(result.left, n_slots_, 0.0);
    if (left_out != nullptr) leave_out(left_out, result);
    return result;
  }

 private:
  void leave_out(const double* cell, ClassSides& sides);

  std::vector<std::uint32_t> slot_of_label_;
  std::vector<std::uint32_t> label_of_slot_;
  std::size_t n_slots_ = 0;
  double weight_ = 0;
  std::vector<double> total_, remaining_, left_;
  std::vector<double> level_weights_;
  PrincipalScores principal_;
};

// A sweep for an impurity that needs the sum over classes of one term, for each side. Moving a row
// changes one class's term, so it takes constant time however many classes there are.
template <class Term>
class AdditiveSweep {
 public:
  explicit AdditiveSweep(ClassSides sides) : sides_(sides) {
    for (std::size_t k = 0; k < sides_.n_slots; ++k) right_terms_ += Term::of(sides_.total[k]);
  }

  void add(const Sample& sample) {
    const std::size_t k = sides_.slot_of_label[sample.label];
    const double left = sides_.left[k];
    const double right = sides_.total[k] - left;
    left_terms_ += Term::growth(left, sample.weight);
    right_terms_ += Term::growth(right, -sample.weight);
    sides_.left[k] = left + sample.weight;
    sides_.left_weight += sample.weight;
  }
  void add(const double* cell) { move(cell, 1); }
  void remove(const double* cell) { move(cell, -1); }

 protected:
  ClassSides sides_;
  double left_terms_ = 0;
  double right_terms_ = 0;

 private:
  void move(const double* cell, double sign) {
    double left_terms = 0;
    double right_terms = 0;
    double left_weight = 0;
    for (std::size_t k = 0; k < sides_.n_slots; ++k) {
      const double left = sides_.left[k] + sign * cell[k];
      left_terms += Term::of(left);
      right_terms += Term::of(sides_.total[k] - left);
      left_weight += left;
      sides_.left[k] = left;
    }
    left_terms_ = left_terms;
    right_terms_ = right_terms;
    sides_.left_weight = left_weight;
  }
};

struct Square {
  static double of(double x) { return x * x; }
  static double growth(double x, double step) { return step * (2 * x + step); }
};

// Most sums of weights are small whole numbers, for which a table is faster than a logarithm.
struct XLogX {
  static constexpr std::size_t kTableSize = 4096;
  static const std::array<double, kTableSize> kTable;

  static double of(double x) {
    if (x >= 0 && x < kTableSize) {
      const auto whole = static_cast<std::int32_t>(x);
      if (whole >= x) return kTable[whole];
    }
    return x_log_x(x);
  }
  static double growth(double x, double step) { return of(x + step) - of(x); }
};

class GiniSweep : public AdditiveSweep<Square> {
 public:
  explicit GiniSweep(ClassSides sides)
      : AdditiveSweep(sides),
        unsplit_(right_terms_ / sides.weight),
        least_product_(kLeastWeightShare * sides.weight * sides.weight) {}

  double gain() const {
    const double left = sides_.left_weight;
    const double right = sides_.right_weight();
    const double split = left_terms_ * right + right_terms_ * left;
    return left * right > least_product_ ? split / (left * right) - unsplit_ : 0;
  }

  // Gini impurity is the sum of squares of the class indicators.
  double bound(const double* cell, double before, double after) const {
    double weight = 0;
    double squares = 0;
    for (std::size_t k = 0; k < sides_.n_slots; ++k) {
      weight += cell[k];
      squares += cell[k] * cell[k];
    }
    return sum_of_squares_bound(std::max(before, after), weight - squares / weight,
                                sides_.left_weight - weight, weight, sides_.right_weight());
  }

 private:
  double unsplit_, least_product_;
};

// In nats.
class EntropySweep : public AdditiveSweep<XLogX> {
 public:
  explicit EntropySweep(ClassSides sides)
      : AdditiveSweep(sides), unsplit_(XLogX::of(sides.weight) - right_terms_) {}

  double gain() const {
    return unsplit_ - (XLogX::of(sides_.left_weight) - left_terms_) - right_impurity();
  }

  // Starts from the sides without the cell's rows. A row adds to weight times impurity minus the
  // log of its class's share of the side that it joins, and that share has a ceiling.
  double bound(const double* cell, double /*before*/, double /*after*/) const {
    double weight = 0;
    double terms = 0;
    for (std::size_t k = 0; k < sides_.n_slots; ++k) {
      weight += sides_.left[k] - cell[k];
      terms += XLogX::of(sides_.left[k] - cell[k]);
    }
    double least_added = 0;
    for (std::size_t k = 0; k < sides_.n_slots; ++k) {
      if (!(cell[k] > kLeastWeightShare * sides_.weight)) continue;
      const double on_left = sides_.left[k] / (weight + cell[k]);
      const double on_right = (sides_.right(k) + cell[k]) / (sides_.right_weight() + cell[k]);
      least_added -= cell[k] * std::log(std::max(on_left, on_right));
    }
    return unsplit_ - (XLogX::of(weight) - terms) - right_impurity() - least_added;
  }

 private:
  double right_impurity() const { return XLogX::of(sides_.right_weight()) - right_terms_; }

  double unsplit_;
};

// The gain is the weight that the two sides' majorities get right, over the node's majority.
class MisclassificationSweep {
 public:
  MisclassificationSweep(ClassSides sides, double majority) : sides_(sides), unsplit_(majority) {}

  void add(const Sample& sample) {
    sides_.left[sides_.slot_of_label[sample.label]] += sample.weight;
  }
  void add(const double* cell) {
    for (std::size_t k = 0; k < sides_.n_slots; ++k) sides_.left[k] += cell[k];
  }
  void remove(const double* cell) {
    for (std::size_t k = 0; k < sides_.n_slots; ++k) sides_.left[k] -= cell[k];
  }
  double gain() const {
    return best_pair([this](std::size_t k) { return sides_.right(k); });
  }
  // Lets each of the cell's rows count on whichever side suits it.
  double bound(const double* cell, double /*before*/, double /*after*/) const {
    return best_pair([&](std::size_t k) { return sides_.right(k) + cell[k]; });
  }

 private:
  // Only sides with different majorities can gain anything.
  template <class Right>
  double best_pair(Right right) const {
    double best = unsplit_;
    double most_left = sides_.left[0];
    double most_right = right(0);
    for (std::size_t k = 1; k < sides_.n_slots; ++k) {
      best = std::max(best, std::max(sides_.left[k] + most_right, most_left + right(k)));
      most_left = std::max(most_left, sides_.left[k]);
      most_right = std::max(most_right, right(k));
    }
    return best - unsplit_;
  }

  ClassSides sides_;
  double unsplit_;
};

// Pearson's statistic: the Gini gain with each class's indicator scaled by the root of its rarity.
class ChiSquareSweep {
 public:
  explicit ChiSquareSweep(ClassSides sides) : sides_(sides) {}

  void add(const Sample& sample) { move(sides_.slot_of_label[sample.label], sample.weight); }
  void add(const double* cell) {
    for (std::size_t k = 0; k < sides_.n_slots; ++k) move(k, cell[k]);
  }
  void remove(const double* cell) {
    for (std::size_t k = 0; k < sides_.n_slots; ++k) move(k, -cell[k]);
  }
  double gain() const {
    const double share = sides_.left_weight / sides_.weight;
    if (share * (1 - share) <= kLeastWeightShare) return 0;
    double squares = 0;
    for (std::size_t k = 0; k < sides_.n_slots; ++k) {
      squares += Square::of(sides_.left[k] - share * sides_.total[k]) * inverse_total(k);
    }
    return squares / (share * (1 - share));
  }
  double bound(const double* cell, double before, double after) const {
    double weight = 0;
    for (std::size_t k = 0; k < sides_.n_slots; ++k) weight += cell[k];
    double spread = 0;
    for (std::size_t k = 0; k < sides_.n_slots; ++k) {
      spread += cell[k] * (1 - cell[k] / weight) * sides_.weight * inverse_total(k);
    }
    return sum_of_squares_bound(std::max(before, after), spread, sides_.left_weight - weight,
                                weight, sides_.right_weight());
  }

 private:
  void move(std::size_t slot, double weight) {
    sides_.left[slot] += weight;
    sides_.left_weight += weight;
  }
  double inverse_total(std::size_t slot) const {
    return sides_.total[slot] > kLeastWeightShare * sides_.weight ? 1 / sides_.total[slot] : 0;
  }

  ClassSides sides_;
};

template <class ClassSweep>
class ClassImpurity : public ClassCriterion {
 public:
  using Sweep = ClassSweep;
  using ClassCriterion::ClassCriterion;
  Sweep sweep(const double* left_out) { return Sweep(sides(left_out)); }
};

class Gini : public ClassImpurity<GiniSweep> {
 public:
  using ClassImpurity::ClassImpurity;
  NodeTotals open(Samples samples) {
    NodeTotals totals = ClassCriterion::open(samples);
    if (cell_width() == 2) totals.most_gain = 2 * total(0) * total(1) / totals.weight;
    return totals;
  }
};

using Entropy = ClassImpurity<EntropySweep>;
using ChiSquare = ClassImpurity<ChiSquareSweep>;

class Misclassification : public ClassCriterion {
 public:
  using Sweep = MisclassificationSweep;
  Misclassification(std::size_t n_classes, bool missing_are_errors)
      : ClassCriterion(n_classes), missing_are_errors_(missing_are_errors) {}

  Sweep sweep(const double* left_out) {
    const ClassSides observed = sides(left_out);
    const double* const judged = missing_are_errors_ ? sides(nullptr).total : observed.total;
    return {observed, *std::max_element(judged, judged + cell_width())};
  }

 private:
  bool missing_are_errors_;
};

}  // namespace coppice
