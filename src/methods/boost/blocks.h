// Boosting works on its rows a block at a time, because loops of a fixed length become vector
// instructions. Every array with a value for each row is padded to whole blocks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "support/vector_math.h"

namespace coppice::boost {

inline constexpr std::size_t kBlockSize = 256;
inline constexpr std::size_t kByteValues = 256;
// A set of rows has a bit for each, in words of this many.
inline constexpr std::size_t kRowsInWord = 64;

struct alignas(64) Block : std::array<double, kBlockSize> {};

inline std::size_t count_blocks(std::size_t n_rows) {
  return (n_rows + kBlockSize - 1) / kBlockSize;
}
inline std::size_t padded(std::size_t n_rows) { return count_blocks(n_rows) * kBlockSize; }

struct Range {
  std::size_t first, end;
};

// One of `n_parts` nearly equal parts of 0, ..., size - 1.
inline Range part_of(std::size_t size, std::size_t part, std::size_t n_parts) {
  return {size * part / n_parts, size * (part + 1) / n_parts};
}

// The same for rows, in whole blocks.
inline Range rows_of_part(std::size_t n_rows, std::size_t part, std::size_t n_parts) {
  const Range blocks = part_of(count_blocks(n_rows), part, n_parts);
  return {blocks.first * kBlockSize, blocks.end * kBlockSize};
}

// A word with a bit for each of kRowsInWord flags, which are 0 or 1.
inline std::uint64_t pack_flags(const std::uint8_t* flags) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < kRowsInWord; i += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    eight = __builtin_bswap64(eight);
#endif
    // The product gathers the low bit of each byte in the top byte.
    word |= (eight * 0x0102040810204080U >> 56) << i;
  }
  return word;
}

}  // namespace coppice::boost
