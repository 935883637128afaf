// Holds a row's weight and response as whole numbers in one 64-bit word, so that a single addition
// sums both, exactly and in any order. That needs whole weights, as the draws of a bag are.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/sample.h"

namespace coppice {

using Word = std::uint64_t;

// What the words of a node's rows mean. Its children keep them for as long as they suit.
struct Encoding {
  // For numbers, a word has the weight in its low bits. Above them is the weight times the
  // response, which is measured from the node's least and multiplied by `scale`. Two classes are
  // the numbers 0 and 1.
  double scale = 0;
  int weight_bits = 0;
  // For more classes, each has a field of its own in one of this many words, and a row has its
  // weight in its class's field. It is 0 for numbers.
  std::uint32_t n_class_words = 0;
};

class FixedPointRows {
 public:
  static constexpr int kFieldBits = 16;
  static constexpr std::size_t kFieldsInWord = 4;
  static constexpr std::size_t kMostWords = 16;

  enum class State : std::uint8_t {
    ready,
    is_pure,
    too_large  // the node has too much weight, or too many classes, for its words
  };

  // A class that the node holds.
  struct Field {
    std::size_t offset;  // of its word
    Word shift;
    double total;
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
  // Empty for numbers.
  Span<const Field> fields() const { return {fields_.data(), n_fields_}; }

  static std::size_t words_for(std::size_t n_classes) {
    return (n_classes + kFieldsInWord - 1) / kFieldsInWord;
  }

 private:
  State open_numbers(Rows rows, const double* weights, Encoding& encoding);
  State open_classes(Rows rows, const double* weights, Encoding& encoding);
  template <class ValueOf>
  Encoding encode_numbers(Rows rows, const double* weights, ValueOf value_of);
  Encoding encode_classes(Rows rows, const double* weights);
  void sum_words(Rows rows, std::size_t n_words);
  void list_fields();

  const double* values_;
  std::size_t stride_;
  std::vector<Word> words_;
  std::vector<std::uint32_t> offsets_;
  std::vector<std::uint8_t> word_numbers_;
  std::vector<std::uint32_t> slot_of_class_;  // from 1, and all 0 between calls
  std::size_t n_words_ = 1, n_fields_ = 0;
  std::array<Word, kMostWords> totals_{};
  std::array<Field, kMostWords * kFieldsInWord + 1> fields_{};
};

}  // namespace coppice
