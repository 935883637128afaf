#include "split/fixed_point.h"

#include <algorithm>
#include <cmath>

#include "support/sort.h"

namespace coppice {
namespace {

// A sum must fit in the 52 bits of a double, so this many of the 64 are left for the weight.
constexpr int kLeastWeightBits = 12;
// A node is encoded afresh unless its responses differ by this many units.
constexpr double kLeastSpread = 0x1p30;

Word as_word(double whole) { return static_cast<Word>(static_cast<std::int64_t>(whole)); }

}  // namespace

FixedPointRows::FixedPointRows(Span<const double> values, std::size_t n_classes, std::size_t stride)
    : values_(values.data()), stride_(stride), words_(values.size()) {
  if (n_classes <= 2) return;
  offsets_.resize(values.size());
  word_numbers_.resize(values.size());
  field_of_class_.resize(n_classes);
}

FixedPointRows::State FixedPointRows::open(Rows rows, const double* weights, Encoding& encoding) {
  const bool has_classes = !field_of_class_.empty() && encoding.scale == 0;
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
  if (encoding.scale == 0 && !field_of_class_.empty()) {
    encoding = encode_numbers(rows, weights, [=](Row row) { return values[row] != first; });
  } else if (!(std::abs(values[*other] - first) * encoding.scale >= kLeastSpread)) {
    encoding = encode_numbers(rows, weights, [=](Row row) { return values[row]; });
  }
  if (encoding.scale == 0) return State::too_large;
  sum_words(rows, encoding);
  return State::ready;
}

// The scale is a power of two, so that whole numbers, halves and so on are held exactly.
template <class ValueOf>
Encoding FixedPointRows::encode_numbers(Rows rows, const double* weights, ValueOf value_of) {
  if (rows.size() >= kMostWeight) return {};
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
  if (weight >= kMostWeight || greatest - least < 1e-100) return {};
  const int total_bits = bit_width(as_word(weight));
  const int weight_bits = std::max(total_bits, kLeastWeightBits);
  const int value_bits = 64 - weight_bits - total_bits;
  const double scale = std::ldexp(1.0, value_bits - 1 - std::ilogb(greatest - least));
  for (const Row row : rows) {
    const Word value = as_word((value_of(row) - least) * scale);
    words_[row] = as_word(weights[row]) * (value << weight_bits | 1U);
  }
  return {scale, (greatest - least) * scale, weight_bits, 0};
}

FixedPointRows::State FixedPointRows::open_classes(Rows rows, const double* weights,
                                                   Encoding& encoding) {
  if (encoding.n_class_words == 0) encoding = encode_classes(rows, weights);
  if (encoding.n_class_words == 0) return State::too_large;
  sum_words(rows, encoding);
  const std::size_t n_classes = count_classes();
  if (n_classes == 1) return State::is_pure;
  if (n_classes == 2) return open_numbers(rows, weights, encoding);
  if (2 * words_for(n_classes) > n_words_) return State::ready;
  // So many classes have gone that it pays to close up the rest.
  encoding = {};
  return open_classes(rows, weights, encoding);
}

Encoding FixedPointRows::encode_classes(Rows rows, const double* weights) {
  const double* const values = values_;
  ClassField* const fields = field_of_class_.data();
  Word* const words = words_.data();
  std::uint32_t* const offsets = offsets_.data();
  std::uint8_t* const word_numbers = word_numbers_.data();
  present_.clear();
  Word weight = 0;
  for (const Row row : rows) {
    ClassField& field = fields[as_word(values[row])];
    if (field.unit == 0) {
      const auto word = static_cast<std::uint32_t>(present_.size() / kFieldsInWord);
      field = {Word{1} << present_.size() % kFieldsInWord * kFieldBits, word,
               static_cast<std::uint32_t>(word * stride_)};
      present_.push_back(&field);
    }
    const Word own = as_word(weights[row]);
    words[row] = own * field.unit;
    offsets[row] = field.offset;
    word_numbers[row] = field.word;
    weight += own;
  }
  for (ClassField* const field : present_) field->unit = 0;
  const std::uint32_t n_words = words_for(present_.size());
  return {0, 0, 0, weight < 1U << kFieldBits && n_words <= kMostWords ? n_words : 0};
}

void FixedPointRows::sum_words(Rows rows, const Encoding& encoding) {
  n_words_ = std::max(encoding.n_class_words, 1U);
  const Word* const words = words_.data();
  if (n_words_ > 1) {
    const std::uint8_t* const numbers = word_numbers_.data();
    totals_.fill(0);
#pragma GCC unroll 2
    for (const Row row : rows) totals_[numbers[row]] += words[row];
    return;
  }
  Word total = encoding.total;
  if (total == 0) {
    for (const Row row : rows) total += words[row];
  }
  totals_[0] = total;
}

std::size_t FixedPointRows::count_classes() const {
  std::size_t n_classes = 0;
  for (std::size_t word = 0; word < n_words_; ++word) {
#pragma GCC unroll 4
    for (const std::uint16_t total : fields_of(totals_[word])) n_classes += total != 0;
  }
  return n_classes;
}

}  // namespace coppice
