// The gains of all the cuts in a table of words, four at a time: see fixed_point.h. It is inline so
// that its caller can compile it for each width of vector.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

#include "split/criterion.h"
#include "split/fixed_point.h"

namespace coppice {

class WordGains {
 public:
  static constexpr std::size_t kLanes = 4;
  static constexpr double kTieShareOfGain = 1e-9;

  WordGains(std::size_t most_words, std::size_t stride)
      : stride_(stride), sums_(most_words * stride), gains_(stride) {}

  // With two of several classes, the gain is Gini's, which is twice that of the numbers 0 and 1.
  void open(const FixedPointRows& rows, const Encoding& encoding, bool has_many_classes) {
    n_words_ = rows.n_words();
    fields_ = rows.fields();
    if (fields_.empty()) {
      weight_bits_ = encoding.weight_bits;
      weight_ = weight_in(rows.totals()[0]);
      mean_ = sum_in(rows.totals()[0]) / weight_;
      unit_ = (has_many_classes ? 2 : 1) * weight_ / (encoding.scale * encoding.scale);
      // Each row's response may have lost up to one unit.
      least_tolerance_ = 4 * unit_;
      return;
    }
    weight_ = squares_ = 0;
    for (const FixedPointRows::Field& field : fields_) {
      weight_ += field.total;
      squares_ += field.total * field.total;
    }
    unit_ = 1;
    least_tolerance_ = kTieShare * weight_;
  }

  // For numbers, a word's mean less the node's.
  double deviation(Word word) const { return sum_in(word) / weight_in(word) - mean_; }

  // Gains that are closer than this to `gain` are tied with it.
  double tolerance(double gain) const {
    return kTieShareOfGain * std::abs(gain) + least_tolerance_;
  }

  // The best gain of a cut after any of a table's first places, or -Inf if they hold no cut. It
  // leaves the table zeroed.
  double find_best(Word* table, std::size_t n_places) {
    for (std::size_t word = 0; word < n_words_; ++word) {
      accumulate(table + word * stride_, n_places, &sums_[word * stride_]);
    }
    Doubles best = Doubles{} - HUGE_VAL;
    if (fields_.empty()) {
      add_number_gains(n_places, best);
    } else {
      add_class_gains(n_places, best);
    }
    return unit_ * std::max(std::max(best[0], best[1]), std::max(best[2], best[3]));
  }

  // The first place whose cut is tied with `best`, which find_best() has just given.
  std::size_t place_of(double best) const {
    const double least = (best - tolerance(best)) / unit_;
    std::size_t place = 0;
    while (gains_[place] < least) ++place;
    return place;
  }

 private:
  using Doubles = double __attribute__((vector_size(8 * kLanes)));
  using Words = Word __attribute__((vector_size(8 * kLanes)));

  double weight_in(Word word) const {
    return static_cast<double>(static_cast<std::int64_t>(word & ((Word{1} << weight_bits_) - 1)));
  }
  double sum_in(Word word) const {
    return static_cast<double>(static_cast<std::int64_t>(word >> weight_bits_));
  }

  static void accumulate(Word* cells, std::size_t n_places, Word* sums) {
    Word sum = 0;
    for (std::size_t first = 0; first < n_places; first += kLanes) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kLanes; ++i) sums[first + i] = sum += cells[first + i];
      const Words zeros{};
      std::memcpy(cells + first, &zeros, sizeof zeros);
    }
  }

  // Few processors can convert such integers to doubles. In the low bits of 2^52, they are doubles.
  static void convert(const Words& whole, Doubles& result) {
    const Words bits = whole | 0x4330000000000000U;
    std::memcpy(&result, &bits, sizeof bits);
    result -= 0x1p52;
  }

  // A cut needs weight on both sides, so that the `product` of the two is not zero.
  static void keep(const Doubles& gain, const Doubles& product, double* gains, Doubles& best) {
    const Doubles allowed = product > 0 ? gain : Doubles{} - HUGE_VAL;
    std::memcpy(gains, &allowed, sizeof allowed);
    best = allowed > best ? allowed : best;
  }

  void add_number_gains(std::size_t n_places, Doubles& best) {
    const Word* const sums = sums_.data();
    double* const gains = gains_.data();
    const Words shift = Words{} + weight_bits_;
    const Word mask = (Word{1} << weight_bits_) - 1;
    const double weight = weight_;
    const double mean = mean_;
    for (std::size_t first = 0; first < n_places; first += kLanes) {
      Words words;
      std::memcpy(&words, sums + first, sizeof words);
      Doubles left_weight, left_sum;
      convert(words & mask, left_weight);
      convert(words >> shift, left_sum);
      const Doubles excess = left_sum - left_weight * mean;
      const Doubles product = left_weight * (weight - left_weight);
      keep(excess * excess / product, product, gains + first, best);
    }
  }

  void add_class_gains(std::size_t n_places, Doubles& best) {
    const Word* const sums = sums_.data();
    double* const gains = gains_.data();
    const Span<const FixedPointRows::Field> fields = fields_;
    const double weight = weight_;
    const double squares = squares_;
    const double unsplit = squares / weight;
    for (std::size_t first = 0; first < n_places; first += kLanes) {
      Doubles left_weight{}, left_squares{}, overlap{};
      for (const FixedPointRows::Field& field : fields) {
        Words words;
        std::memcpy(&words, sums + field.offset + first, sizeof words);
        Doubles left;
        convert(words >> field.shift & UINT16_MAX, left);
        left_weight += left;
        left_squares += left * left;
        overlap += left * field.total;
      }
      const Doubles right_weight = weight - left_weight;
      const Doubles right_squares = squares - 2 * overlap + left_squares;
      const Doubles product = left_weight * right_weight;
      keep((left_squares * right_weight + right_squares * left_weight) / product - unsplit, product,
           gains + first, best);
    }
  }

  std::size_t stride_;
  std::vector<Word> sums_;     // of each place and those before it
  std::vector<double> gains_;  // in multiples of `unit_`

  std::size_t n_words_ = 1;
  Span<const FixedPointRows::Field> fields_;
  Word weight_bits_ = 0;
  double weight_ = 0, mean_ = 0;
  double squares_ = 0;  // of the classes' totals
  double unit_ = 1, least_tolerance_ = 0;
};

}  // namespace coppice
