// Gives each of a list of keys its place in a small table, mostly without sorting them. A smaller
// key gets an earlier place, and equal keys share one. It is inline so that word_scan.cpp can
// compile it for each width of vector.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "support/sort.h"
#include "support/span.h"

namespace coppice {

class KeyPlaces {
 public:
  // No table is longer than this.
  static constexpr std::size_t kMostPlaces = 16384;
  static constexpr std::size_t kMostKeysToCount = 64;
  // Keys that lie further apart than this on average are sorted.
  static constexpr std::size_t kWidestGap = 1024;

  // There may be a key for each row and one more. The rest is room to work in whole vectors.
  explicit KeyPlaces(std::size_t n_rows)
      : keys_(n_rows + kMostKeysToCount + 2 * kLanes), places_(keys_.size()) {}

  // The caller writes the keys here, and then says how many there are.
  std::uint32_t* keys() { return keys_.data(); }
  void set_size(std::size_t n_keys) { n_keys_ = n_keys; }
  std::size_t size() const { return n_keys_; }

  // The least and the greatest key. There must be one at least.
  KeyRange range() {
    std::uint32_t* const keys = keys_.data();
    const std::size_t n_keys = n_keys_;
    Keys least = Keys{} + static_cast<std::int32_t>(keys[0]);
    Keys greatest = least;
    std::memcpy(keys + n_keys, &least, sizeof least);
    for (std::size_t first = 0; first < n_keys; first += kLanes) {
      Keys some;
      std::memcpy(&some, keys + first, sizeof some);
      least = some < least ? some : least;
      greatest = some > greatest ? some : greatest;
    }
    std::int32_t low = INT32_MAX;
    std::int32_t high = 0;
    for (std::size_t i = 0; i < kLanes; ++i) {
      low = std::min<std::int32_t>(low, least[i]);
      high = std::max<std::int32_t>(high, greatest[i]);
    }
    return {static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high)};
  }

  // Places the keys, which have this range, and returns the length of the table. The least key has
  // place 0. Keys that lie close together keep their distances, which is quickest.
  std::size_t place(KeyRange range) {
    if (range.width() >= std::min(2 * n_keys_, kMostPlaces)) {
      if (n_keys_ <= kMostKeysToCount) return place_by_counting();
      return range.width() <= kWidestGap * n_keys_ ? place_by_bits(range) : place_by_sorting(range);
    }
    for (std::size_t first = 0; first < n_keys_; first += kLanes) {
      Keys some;
      std::memcpy(&some, &keys_[first], sizeof some);
      some -= static_cast<std::int32_t>(range.least);
      std::memcpy(&places_[first], &some, sizeof some);
    }
    return range.width() + std::size_t{1};
  }

  // The same for at most kMostKeysToCount keys. A key's place is the number of smaller ones.
  std::size_t place_by_counting() {
    if (n_keys_ <= kLanes) {
      count_smaller<1>(keys_.data(), n_keys_, places_.data());
    } else if (n_keys_ <= 2 * kLanes) {
      count_smaller<2>(keys_.data(), n_keys_, places_.data());
    } else if (n_keys_ <= 4 * kLanes) {
      count_smaller<4>(keys_.data(), n_keys_, places_.data());
    } else {
      count_smaller<8>(keys_.data(), n_keys_, places_.data());
    }
    return n_keys_;
  }

  // The place of each key, once they have been placed.
  const std::uint32_t* places() const { return places_.data(); }
  // Some key must have this place.
  std::uint32_t key_at(std::size_t place) const {
    const std::uint32_t* found = places_.data();
    while (*found != place) ++found;
    return keys_[found - places_.data()];
  }

 private:
  static constexpr std::size_t kLanes = 8;
  using Keys = std::int32_t __attribute__((vector_size(4 * kLanes)));

  template <std::size_t kVectors>
  static void count_smaller(const std::uint32_t* keys, std::size_t n_keys, std::uint32_t* counts) {
    Keys lanes[kVectors];
    Keys smaller[kVectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      std::memcpy(&lanes[v], keys + v * kLanes, sizeof(Keys));
      smaller[v] = Keys{};
    }
    for (std::size_t i = 0; i < n_keys; ++i) {
      const auto key = static_cast<std::int32_t>(keys[i]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) smaller[v] -= lanes[v] > key;
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      std::memcpy(counts + v * kLanes, &smaller[v], sizeof(Keys));
    }
  }

  // Sets a bit for each key. A key's place is then the number of bits that are set below its own.
  std::size_t place_by_bits(KeyRange range) {
    const Span<const std::uint32_t> keys(keys_.data(), n_keys_);
    const std::size_t n_words = range.width() / 64 + 1;
    std::uint64_t* const bits = bits_.reserve(n_words);
    std::uint32_t* const n_before = n_bits_before_.reserve(n_words);
    std::uint32_t* place = places_.data();
    std::fill_n(bits, n_words, 0);
    for (const std::uint32_t key : keys) {
      const std::size_t bit = key - range.least;
      bits[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
    std::uint32_t n_places = 0;
    for (std::size_t i = 0; i < n_words; ++i) {
      n_before[i] = n_places;
      n_places += __builtin_popcountll(bits[i]);
    }
    for (const std::uint32_t key : keys) {
      const std::size_t bit = key - range.least;
      const std::uint64_t below = bits[bit / 64] & ~(~std::uint64_t{0} << bit % 64);
      *place++ = n_before[bit / 64] + __builtin_popcountll(below);
    }
    return n_places;
  }

  [[gnu::noinline]] std::size_t place_by_sorting(KeyRange range) {
    const Span<Keyed> items(items_.reserve(n_keys_), n_keys_);
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = keyed(keys_[i], i);
    std::uint32_t place = 0;
    std::uint32_t last_key = range.least;
    for (const Keyed item : sorter_.sort(items, range)) {
      place += std::exchange(last_key, key_of(item)) != key_of(item);
      places_[position_of(item)] = place;
    }
    return place + std::size_t{1};
  }

  std::size_t n_keys_ = 0;
  std::vector<std::uint32_t> keys_, places_;
  Scratch<std::uint64_t> bits_;
  Scratch<std::uint32_t> n_bits_before_;
  Scratch<Keyed> items_;
  KeySorter sorter_;
};

}  // namespace coppice
