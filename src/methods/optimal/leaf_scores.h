// What a leaf saves of the loss, for several sets of rows side by side. Each set has a lane of a
// vector, in which a row has its weight if it belongs to the set, and 0 if not.
//
// A class here has three members:
//   loss_of(sample)        what the sample loses if nothing is predicted for it
//   add(weights, sample)   puts the sample in the leaves
//   score(scores)          how much of their samples' loss_of() the leaves save
#pragma once

#include <algorithm>
#include <cstddef>

#include "data/sample.h"

namespace coppice::optimal {

template <class Number>
struct Lanes {
  static constexpr std::size_t kBytes = 32;
  static constexpr std::size_t kSize = kBytes / sizeof(Number);
  using Vector [[gnu::vector_size(kBytes)]] = Number;

  // As a member, since a bare Vector would lose its alignment in a container.
  alignas(kBytes) Vector values{};

  void raise_to(const Vector& others) { values = values < others ? others : values; }
};

// A leaf saves the weight of its heaviest class.
template <class Weight>
class ClassScores {
 public:
  using Number = Weight;
  using Own = Lanes<Number>;

  // `classes` is room for the weight of each.
  explicit ClassScores(Span<Own> classes) : classes_(classes.data()) {
    std::fill(classes.begin(), classes.end(), Own{});
  }
  static double loss_of(const Sample& sample) { return sample.weight; }
  void add(const Own& weights, const Sample& sample) {
    Own& own = classes_[sample.label];
    own.values += weights.values;
    heaviest_.raise_to(own.values);
  }
  void score(Own& scores) const { scores.values = heaviest_.values; }

 private:
  Own* classes_;
  Own heaviest_;
};

// The same, but quicker, since two classes can stay in the processor's registers.
template <class Weight>
class TwoClassScores {
 public:
  using Number = Weight;
  using Own = Lanes<Number>;

  explicit TwoClassScores(Span<Own> /*classes*/) {}
  static double loss_of(const Sample& sample) { return sample.weight; }
  void add(const Own& weights, const Sample& sample) {
    all_.values += weights.values;
    second_.values += weights.values * static_cast<Number>(sample.label);
  }
  void score(Own& scores) const {
    scores.values = all_.values - second_.values;
    scores.raise_to(second_.values);
  }

 private:
  Own all_, second_;
};

// A leaf saves its weight times the square of its mean.
class NumberScores {
 public:
  using Number = double;
  using Own = Lanes<Number>;

  // A speck of weight keeps an empty leaf from dividing by zero.
  explicit NumberScores(Span<Own> /*classes*/) { weight_.values += 1e-300; }
  static double loss_of(const Sample& sample) {
    return sample.weight * sample.value * sample.value;
  }
  void add(const Own& weights, const Sample& sample) {
    weight_.values += weights.values;
    sum_.values += weights.values * sample.value;
  }
  void score(Own& scores) const { scores.values = sum_.values * sum_.values / weight_.values; }

 private:
  Own weight_, sum_;
};

}  // namespace coppice::optimal
