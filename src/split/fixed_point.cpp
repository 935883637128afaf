#include "split/fixed_point.h"

#include <algorithm>
#include <cmath>

#include "support/sort.h"

namespace coppice {
namespace {

// A sum must fit in the 52 bits of a double, so this many of the 64 are left for the weight.
constexpr int kLeastWeightBits = 12;
// More weight would leave a response fewer than 28 bits.
constexpr int kMostWeightBits = 18;
// A node is encoded afresh unless its responses differ by this many units.
constexpr double kLeastSpread = 0x1p30;

Word as_word(double whole) { return static_cast<Word>(static_cast<std::int64_t>(whole)); }

}  // namespace

FixedPointRows::FixedPointRows(Span<const double> values, std::size_t n_classes, std::size_t stride)
    : values_(values.data()), stride_(stride), words_(values.size()) {
  if (n_classes <= 2) return;
  offsets_.resize(values.size());
  word_numbers_.resize(values.size());
  slot_of_class_.resize(n_classes);
}

FixedPointRows::State FixedPointRows::open(Rows rows, const double* weights, Encoding& encoding) {
  const bool has_classes = !slot_of_class_.empty() && encoding.scale == 0;
  return has_classes ? open_classes(rows, weights, encoding)
                     : open_numbers(rows, weights, encoding);
}

FixedPointRows::State FixedPointRows::open_numbers(Rows rows, const double* weights,
                                                   Encoding& encoding) {
  const double* const values = values_;
  const double first = values[rows[0]];
  const Row* other = rows.begin() + 1;
  while (other != rows.end() && values[*other] == first) ++other;
  if (other == rows.end()) return State::is_pure;
  if (encoding.scale == 0 && !slot_of_class_.empty()) {
    encoding = encode_numbers(rows, weights, [=](Row row) { return values[row] != first; });
  } else if (!(std::abs(values[*other] - first) * encoding.scale >= kLeastSpread)) {
    encoding = encode_numbers(rows, weights, [=](Row row) { return values[row]; });
  }
  if (encoding.scale == 0) return State::too_large;
  sum_words(rows, 1);
  n_fields_ = 0;
  return State::ready;
}

// The scale is a power of two, so that whole numbers, halves and so on are held exactly.
template <class ValueOf>
Encoding FixedPointRows::encode_numbers(Rows rows, const double* weights, ValueOf value_of) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  double weight = 0;
  for (const Row row : rows) {
    const double value = value_of(row);
    least = std::min(least, value);
    greatest = std::max(greatest, value);
    weight += weights[row];
  }
  // The square of the scale must not overflow.
  if (weight >= 1 << kMostWeightBits || greatest - least < 1e-100) return {};
  const int total_bits = bit_width(as_word(weight));
  const int weight_bits = std::max(total_bits, kLeastWeightBits);
  const int value_bits = 64 - weight_bits - total_bits;
  const double scale = std::ldexp(1.0, value_bits - 1 - std::ilogb(greatest - least));
  for (const Row row : rows) {
    const Word value = as_word((value_of(row) - least) * scale);
    words_[row] = as_word(weights[row]) * (value << weight_bits | 1U);
  }
  return {scale, weight_bits, 0};
}

FixedPointRows::State FixedPointRows::open_classes(Rows rows, const double* weights,
                                                   Encoding& encoding) {
  if (encoding.n_class_words == 0) encoding = encode_classes(rows, weights);
  if (encoding.n_class_words == 0) return State::too_large;
  sum_words(rows, encoding.n_class_words);
  list_fields();
  if (n_fields_ == 1) return State::is_pure;
  if (n_fields_ == 2) return open_numbers(rows, weights, encoding);
  if (2 * words_for(n_fields_) > n_words_) return State::ready;
  // So many classes have gone that it pays to close up the rest.
  encoding = {};
  return open_classes(rows, weights, encoding);
}

Encoding FixedPointRows::encode_classes(Rows rows, const double* weights) {
  const auto slot_of = [&](Row row) -> auto& { return slot_of_class_[as_word(values_[row])]; };
  std::uint32_t n_present = 0;
  double weight = 0;
  for (const Row row : rows) {
    std::uint32_t& slot = slot_of(row);
    n_present += slot == 0;
    slot += (slot == 0) * n_present;
    const std::uint32_t word = (slot - 1) / kFieldsInWord;
    words_[row] = as_word(weights[row]) << (slot - 1) % kFieldsInWord * kFieldBits;
    word_numbers_[row] = word;
    offsets_[row] = word * stride_;
    weight += weights[row];
  }
  if (slot_of_class_.size() < 4 * rows.size()) {
    std::fill(slot_of_class_.begin(), slot_of_class_.end(), 0);
  } else {
    for (const Row row : rows) slot_of(row) = 0;
  }
  const std::uint32_t n_words = words_for(n_present);
  return {0, 0, weight < 1 << kFieldBits && n_words <= kMostWords ? n_words : 0};
}

void FixedPointRows::sum_words(Rows rows, std::size_t n_words) {
  n_words_ = n_words;
  const Word* const words = words_.data();
  if (n_words == 1) {
    Word total = 0;
#pragma GCC unroll 2
    for (const Row row : rows) total += words[row];
    totals_[0] = total;
    return;
  }
  totals_.fill(0);
  for (const Row row : rows) totals_[word_numbers_[row]] += words[row];
}

void FixedPointRows::list_fields() {
  std::size_t n_fields = 0;
  for (std::size_t word = 0; word < n_words_; ++word) {
#pragma GCC unroll 4
    for (Word shift = 0; shift < 64; shift += kFieldBits) {
      const auto total = static_cast<std::uint16_t>(totals_[word] >> shift);
      fields_[n_fields] = {word * stride_, shift, static_cast<double>(total)};
      n_fields += total != 0;
    }
  }
  n_fields_ = n_fields;
}

}  // namespace coppice
