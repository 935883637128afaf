// The gains of all the cuts in a table of words, four at a time: see fixed_point.h. It is inline so
// that its caller can compile it for each width of vector.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

#include "split/criterion.h"
#include "split/fixed_point.h"
#include "support/sort.h"

namespace coppice {

class WordGains {
 public:
  static constexpr std::size_t kLanes = 4;
  static constexpr double kTieShareOfGain = 1e-9;
  using Words = Word __attribute__((vector_size(8 * kLanes)));

  WordGains(std::size_t most_words, std::size_t stride)
      : stride_(stride), sums_(most_words * stride), gains_(stride) {}

  // Starts on a node. If it has only two of many classes, they are encoded as the numbers 0 and 1.
  // Their gain is then doubled, which makes it Gini's, as in the other nodes.
  void open(const FixedPointRows& rows, const Encoding& encoding, bool has_many_classes) {
    n_words_ = rows.n_words();
    has_classes_ = encoding.n_class_words > 0;
    if (!has_classes_) {
      weight_bits_ = encoding.weight_bits;
      range_ = encoding.range;
      weight_ = weight_in(rows.totals()[0]);
      mean_ = sum_in(rows.totals()[0]) / weight_;
      unit_ = (has_many_classes ? 2 : 1) * weight_ / (encoding.scale * encoding.scale);
      // Each row's response may have lost up to one unit.
      least_tolerance_ = 4 * unit_;
      return;
    }
    std::uint32_t weight = 0;
    std::uint32_t squares = 0;
    for (std::size_t word = 0; word < n_words_; ++word) {
      const Word total = rows.totals()[word];
      class_totals_[word] = {total & kEvenFields, total >> 16U & kEvenFields};
#pragma GCC unroll 4
      for (const std::uint32_t field : fields_of(total)) {
        weight += field;
        squares += field * field;
      }
    }
    weight_ = weight;
    squares_ = squares;
    unit_ = 1;
    least_tolerance_ = kTieShare * weight_;
  }

  // For numbers, a word's mean less the node's.
  double deviation(Word word) const { return sum_in(word) / weight_in(word) - mean_; }

  // Gains that are closer than this to `gain` are tied with it.
  double tolerance(double gain) const {
    return kTieShareOfGain * std::abs(gain) + least_tolerance_;
  }

  // The best gain of a cut between any two of a table's first places, or -Inf if they hold no cut.
  // It leaves the table zeroed.
  double find_best(Word* table, std::size_t n_places) {
    n_cuts_ = n_places - 1;
    accumulate(table, n_cuts_, sums_.data());
    for (std::size_t offset = stride_; offset < n_words_ * stride_; offset += stride_) {
      accumulate(table + offset, n_cuts_, &sums_[offset]);
    }
    return best_of(sums_.data(), n_cuts_, gains_.data());
  }

  // The same, given the `sums` of the words up to each cut. It writes each cut's gain, in the unit
  // of least_tied().
  double best_of(const Word* sums, std::size_t n_cuts, double* gains) const {
    Doubles best = Doubles{} - HUGE_VAL;
    has_classes_ ? add_class_gains(sums, n_cuts, gains, best)
                 : add_number_gains(sums, n_cuts, gains, best);
    const Doubles swapped{best[2], best[3], best[0], best[1]};
    best = swapped > best ? swapped : best;
    return unit_ * std::max(best[0], best[1]);
  }
  double least_tied(double best) const { return (best - tolerance(best)) / unit_; }

  // For numbers, just after find_best() on a table whose places are ranges of rank: the most that a
  // cut within any of them, or at its edges, can gain. The gain is convex, so it is greatest if a
  // range's rows have only the least and the greatest response, and those lie apart.
  double bound_within(std::size_t n_places) {
    const Word mask = (Word{1} << weight_bits_) - 1;
    Doubles best = Doubles{} - HUGE_VAL;
    std::array<double, kLanes> unused;
    double* const bounds = gains_.data();
    double gain_before = -HUGE_VAL;
    for (std::size_t first = 0; first < n_places; first += kLanes) {
      Words before{0, sums_[0], sums_[1], sums_[2]};
      if (first > 0) std::memcpy(&before, &sums_[first - 1], sizeof before);
      Words own;
      std::memcpy(&own, &sums_[first], sizeof own);
      own -= before;
      Doubles weight, sum, own_weight, own_sum;
      convert(before & mask, weight);
      convert(before >> weight_bits_, sum);
      convert(own & mask, own_weight);
      convert(own >> weight_bits_, own_sum);
      Doubles most;
      std::memcpy(&most, bounds + first, sizeof most);
      const Doubles edges{gain_before, most[0], most[1], most[2]};
      gain_before = most[3];
      most = edges > most ? edges : most;
      const auto try_cut = [&](const Doubles& left_weight, const Doubles& left_sum) {
        const Doubles excess = left_sum - left_weight * mean_;
        const Doubles product = left_weight * (weight_ - left_weight);
        keep(excess * excess / product, product, unused.data(), most);
      };
      const Doubles greatest_weight = own_sum * (1 / range_);
      try_cut(weight + greatest_weight, sum + own_sum);
      try_cut(weight + (own_weight - greatest_weight), sum);
      std::memcpy(bounds + first, &most, sizeof most);
      best = most > best ? most : best;
    }
    return unit_ * std::max({best[0], best[1], best[2], best[3]});
  }

  // Just after that, the places from the first to the last in which a cut can gain `floor`, which
  // is no more than the bound.
  KeyRange places_reaching(double floor) const {
    const double least = floor / unit_;
    KeyRange places{0, static_cast<std::uint32_t>(n_cuts_ - 1)};
    while (places.least < places.greatest && gains_[places.least] < least) ++places.least;
    while (places.least < places.greatest && gains_[places.greatest] < least) --places.greatest;
    return places;
  }

  // For numbers, writes the bits of the means of kLanes words.
  void write_means(const Word* sums, void* bits) const {
    Words words;
    std::memcpy(&words, sums, sizeof words);
    Doubles weight, sum;
    convert(words & ((Word{1} << weight_bits_) - 1), weight);
    convert(words >> weight_bits_, sum);
    sum /= weight;
    std::memcpy(bits, &sum, sizeof sum);
  }

  // The first place whose cut is tied with `best`, which find_best() has just given.
  std::size_t place_of(double best) const {
    const double least = least_tied(best);
    std::size_t place = 0;
    while (gains_[place] < least) ++place;
    return place;
  }

  // The sum of the words up to a place, and with it. For classes, it is that of all their words.
  Word sum_up_to(std::size_t place) const {
    Word sum = sums_[place];
    for (std::size_t word = 1; word < n_words_; ++word) sum += sums_[word * stride_ + place];
    return sum;
  }
  double weight_of(Word sum) const {
    // The product adds up the four fields in the top one.
    return has_classes_ ? static_cast<int>(sum * 0x0001000100010001U >> 48U) : weight_in(sum);
  }

  // The next place that has any rows.
  std::size_t place_after(std::size_t place) const {
    const Word sum = sum_up_to(place);
    do ++place;
    while (place < n_cuts_ && sum_up_to(place) == sum);
    return place;
  }

 private:
  using Doubles = double __attribute__((vector_size(8 * kLanes)));
  using Halves = std::uint32_t __attribute__((vector_size(8 * kLanes)));
  static constexpr Word kEvenFields = 0x0000ffff0000ffffU;

  double weight_in(Word word) const {
    return static_cast<double>(static_cast<std::int64_t>(word & ((Word{1} << weight_bits_) - 1)));
  }
  double sum_in(Word word) const {
    return static_cast<double>(static_cast<std::int64_t>(word >> weight_bits_));
  }

  static void accumulate(Word* cells, std::size_t n_cuts, Word* sums) {
    Word sum = 0;
    for (std::size_t first = 0; first < n_cuts; first += kLanes) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kLanes; ++i) sums[first + i] = sum += cells[first + i];
      const Words zeros{};
      std::memcpy(cells + first, &zeros, sizeof zeros);
    }
    cells[n_cuts] = 0;
  }

  // Few processors can convert vectors of 64-bit integers to doubles. So each is written into the
  // low bits of the double 2^52, which is then subtracted.
  static void convert(const Words& whole, Doubles& result) {
    const Words bits = whole | 0x4330000000000000U;
    std::memcpy(&result, &bits, sizeof bits);
    result -= 0x1p52;
  }

  // Stores the gains, and raises `best` to them. A cut with an empty side, for which the `product`
  // of the sides' weights is zero, gets -Inf.
  static void keep(const Doubles& gain, const Doubles& product, double* gains, Doubles& best) {
    const Doubles allowed = product > 0 ? gain : Doubles{} - HUGE_VAL;
    std::memcpy(gains, &allowed, sizeof allowed);
    best = allowed > best ? allowed : best;
  }

  void add_number_gains(const Word* sums, std::size_t n_places, double* gains,
                        Doubles& best) const {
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

  // Each half of a word has two fields, and the sums of their products fit in that half.
  void add_class_gains(const Word* sums, std::size_t n_places, double* gains, Doubles& best) const {
    const std::size_t stride = stride_;
    const Span<const std::array<Word, 2>> totals(class_totals_.data(), n_words_);
    const double weight = weight_;
    const double squares = squares_;
    const double unsplit = squares / weight;
    const auto add_halves = [](const Halves& halves, Doubles& result) {
      const auto both = reinterpret_cast<Words>(halves);
      convert((both & UINT32_MAX) + (both >> 32U), result);
    };
    for (std::size_t first = 0; first < n_places; first += kLanes) {
      Halves all_fields{}, own_products{}, total_products{};
      const Word* next = sums + first;
      for (const std::array<Word, 2>& total : totals) {
        Halves fields;
        std::memcpy(&fields, next, sizeof fields);
        next += stride;
        const Halves even = fields & UINT16_MAX;
        const Halves odd = fields >> 16U;
        all_fields += fields;
        own_products += even * even + odd * odd;
        total_products += even * reinterpret_cast<Halves>(Words{} + total[0]) +
                          odd * reinterpret_cast<Halves>(Words{} + total[1]);
      }
      Doubles left_weight, left_squares, overlap;
      add_halves((all_fields & UINT16_MAX) + (all_fields >> 16U), left_weight);
      add_halves(own_products, left_squares);
      add_halves(total_products, overlap);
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
  std::size_t n_cuts_ = 0;
  bool has_classes_ = false;
  std::array<std::array<Word, 2>, FixedPointRows::kMostWords> class_totals_{};  // even and odd
  Word weight_bits_ = 0;
  double weight_ = 0, mean_ = 0, range_ = 0;
  double squares_ = 0;  // of the classes' totals
  double unit_ = 1, least_tolerance_ = 0;
};

}  // namespace coppice
