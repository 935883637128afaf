// Holds a row's weight and response as whole numbers in one 64-bit word, so that a single addition
// sums both, exactly and in any order. That needs whole weights, as the draws of a bag are.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/sample.h"
#include "support/vector_math.h"

namespace coppice {

using Word = std::uint64_t;

// What the words of a node's rows mean. Its children keep them for as long as they suit.
struct Encoding {
  // For numbers, a word has the weight in its low bits. Above them is the weight times the
  // response, which is measured from the node's least and multiplied by `scale`. Two classes are
  // the numbers 0 and 1.
  double scale = 0;
  double range = 0;  // the greatest response, on that scale
  int weight_bits = 0;
  // For more classes, each has a field of its own in one of this many words, and a row has its
  // weight in its class's field. It is 0 for numbers.
  std::uint32_t n_class_words = 0;
  // With one word, the sum of the node's, if its parent's split has shown that. Otherwise it is 0.
  Word total = 0;
};

// The weights of the classes in a word, in some order.
inline std::array<std::uint16_t, 4> fields_of(Word word) {
  return bit_cast<std::array<std::uint16_t, 4>>(word);
}

class FixedPointRows {
 public:
  static constexpr int kFieldBits = 16;
  static constexpr std::size_t kFieldsInWord = 4;
  static constexpr std::size_t kMostWords = 16;
  // A node must weigh less than this. More would leave a response fewer than 28 bits.
  static constexpr std::size_t kMostWeight = 1 << 18;

  enum class State : std::uint8_t {
    ready,
    is_pure,
    too_large  // the node has too much weight, or too many classes, for its words
  };

  // `values` are numbers, or classes from 0. In a table of sums, a place's words lie `stride`
  // apart.
  FixedPointRows(Span<const double> values, std::size_t n_classes, std::size_t stride);

  // Starts on a node. `encoding` is its parent's, and is replaced if that no longer suits.
  // `weights` are looked up by row.
  State open(Rows rows, const double* weights, Encoding& encoding);

  // By row: its word, and with several words how far its own lies from the first.
  const Word* words() const { return words_.data(); }
  const std::uint32_t* offsets() const { return offsets_.data(); }

  // The rest describes the open node.
  std::size_t n_words() const { return n_words_; }
  const std::array<Word, kMostWords>& totals() const { return totals_; }

  static std::size_t words_for(std::size_t n_classes) {
    return (n_classes + kFieldsInWord - 1) / kFieldsInWord;
  }

 private:
  struct ClassField {
    Word unit;  // a weight of 1 in this field
    std::uint32_t word, offset;
  };

  State open_numbers(Rows rows, const double* weights, Encoding& encoding);
  State open_classes(Rows rows, const double* weights, Encoding& encoding);
  template <class ValueOf>
  Encoding encode_numbers(Rows rows, const double* weights, ValueOf value_of);
  Encoding encode_classes(Rows rows, const double* weights);
  void sum_words(Rows rows, const Encoding& encoding);
  std::size_t count_classes() const;

  const double* values_;
  std::size_t stride_;
  std::vector<Word> words_;
  std::vector<std::uint32_t> offsets_;
  std::vector<std::uint8_t> word_numbers_;
  std::vector<ClassField> field_of_class_;  // each with a `unit` of 0 between calls
  std::vector<ClassField*> present_;
  std::size_t n_words_ = 1;
  std::array<Word, kMostWords> totals_{};
};

}  // namespace coppice
