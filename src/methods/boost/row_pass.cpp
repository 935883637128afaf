#include "methods/boost/row_pass.h"

#include <array>
#include <cstring>

#include "support/vectors.h"

#ifdef COPPICE_HAS_WIDE_VECTORS
#include <immintrin.h>
#endif

namespace coppice::boost {
namespace {

template <class Moves>
std::uint64_t move_word(Moves moves, LeafId from, LeafId to, LeafId* __restrict leaves) {
  std::array<std::uint8_t, kRowsInWord> flags;
  for (std::size_t i = 0; i < kRowsInWord; ++i) flags[i] = moves(i);
  for (std::size_t i = 0; i < kRowsInWord; ++i) {
    flags[i] &= leaves[i] == from;
    leaves[i] ^= (from ^ to) & (0 - flags[i]);
  }
  return pack_flags(flags.data());
}

template <class Moves>
std::size_t run_pass_with(const RowPass pass, Moves moves) {
  Row* next = pass.listed;
  for (std::size_t first = pass.rows.first; first < pass.rows.end; first += kRowsInWord) {
    std::uint64_t word = move_word([&](std::size_t i) { return moves(first + i); }, pass.from,
                                   pass.to, pass.leaves + first);
    word &= pass.bag[first / kRowsInWord];
    // Writing eight rows whether or not there are so many spares most unpredictable branches.
    Row* const end = next + __builtin_popcountll(word);
    for (; next < end; next += 8) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        next[i] = first + __builtin_ctzll(word | std::uint64_t{1} << 63);
        word &= word - 1;
      }
    }
    next = end;
  }
  return next - pass.listed;
}

// The bins that a cut moves are one run, if bin 255 is followed by bin 0. A comparison finds them,
// and unlike looking them up it can be vectorised.
std::size_t run_plain_pass(const RowPass pass) {
  if (pass.bins == nullptr) return run_pass_with(pass, [](std::size_t /*row*/) { return true; });
  std::size_t n_runs = 0;
  std::uint8_t start = 0;
  std::uint8_t length = 0;
  for (std::size_t bin = 0; bin < kByteValues; ++bin) {
    length += pass.moves[bin];
    if (pass.moves[bin] <= pass.moves[(bin - 1) % kByteValues]) continue;
    start = bin;
    ++n_runs;
  }
  const std::uint8_t* const bins = pass.bins;
  if (n_runs != 1) {
    return run_pass_with(pass, [&](std::size_t row) { return pass.moves[bins[row]]; });
  }
  return run_pass_with(
      pass, [=](std::size_t row) { return static_cast<std::uint8_t>(bins[row] - start) < length; });
}

#ifdef COPPICE_HAS_WIDE_VECTORS
// For each value of a byte, the places of the bits that are set, from the lowest.
constexpr auto kPlacesOfBits = [] {
  std::array<std::array<std::uint8_t, 8>, kByteValues> places{};
  for (std::size_t byte = 0; byte < kByteValues; ++byte) {
    std::size_t n_found = 0;
    for (std::uint8_t bit = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1U) != 0) places[byte][n_found++] = bit;
    }
  }
  return places;
}();

// The same with instructions that no compiler finds by itself. AVX2 can look up only among 16
// bytes, so the marks become 256 bits, in two such tables.
[[COPPICE_AVX2]] std::size_t run_avx2_pass(const RowPass pass) {
  using Words = std::uint32_t __attribute__((vector_size(32)));
  constexpr std::size_t kStep = 32;
  constexpr int kSwapMiddleQuarters = 0xD8;  // packing and unpacking work on each half apart
  std::array<std::int32_t, kByteValues / kStep> bits{};
  for (std::size_t i = 0; pass.bins != nullptr && i < bits.size(); ++i) {
    const __m256i marks = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(pass.moves) + i);
    bits[i] = _mm256_movemask_epi8(_mm256_slli_epi16(marks, 7));
  }
  const auto* const tables = reinterpret_cast<const __m128i*>(bits.data());
  const __m256i low_table = _mm256_broadcastsi128_si256(_mm_loadu_si128(tables));
  const __m256i high_table = _mm256_broadcastsi128_si256(_mm_loadu_si128(tables + 1));
  const __m256i powers = _mm256_set1_epi64x(static_cast<std::int64_t>(0x8040201008040201U));
  const __m256i low_bits = _mm256_set1_epi8(0x0F);
  const __m256i from = _mm256_set1_epi16(static_cast<std::int16_t>(pass.from));
  const __m256i change = _mm256_set1_epi16(static_cast<std::int16_t>(pass.from ^ pass.to));

  Row* next = pass.listed;
  Words eight_start = Words{} + static_cast<Row>(pass.rows.first);
  for (std::size_t first = pass.rows.first; first < pass.rows.end; first += kStep) {
    auto* const leaves = reinterpret_cast<__m256i*>(pass.leaves + first);
    const __m256i low = leaves[0];
    const __m256i high = leaves[1];
    __m256i picked = _mm256_permute4x64_epi64(
        _mm256_packs_epi16(_mm256_cmpeq_epi16(low, from), _mm256_cmpeq_epi16(high, from)),
        kSwapMiddleQuarters);
    if (pass.bins != nullptr) {
      const __m256i bins = *reinterpret_cast<const __m256i*>(pass.bins + first);
      const __m256i place = _mm256_srli_epi16(bins, 3) & low_bits;
      const __m256i byte = _mm256_blendv_epi8(_mm256_shuffle_epi8(low_table, place),
                                              _mm256_shuffle_epi8(high_table, place), bins);
      const __m256i bit = _mm256_shuffle_epi8(powers, bins & low_bits);
      picked &= _mm256_cmpeq_epi8(byte & bit, bit);
      const __m256i halves = _mm256_permute4x64_epi64(picked, kSwapMiddleQuarters);
      leaves[0] = low ^ (change & _mm256_unpacklo_epi8(halves, halves));
      leaves[1] = high ^ (change & _mm256_unpackhi_epi8(halves, halves));
    }
    auto word = static_cast<std::uint32_t>(_mm256_movemask_epi8(picked) &
                                           pass.bag[first / kRowsInWord] >> first % kRowsInWord);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kStep; i += 8, word >>= 8, eight_start += 8) {
      const __m256i places = _mm256_cvtepu8_epi32(
          _mm_loadl_epi64(reinterpret_cast<const __m128i*>(&kPlacesOfBits[word & 0xFFU])));
      const Words rows = reinterpret_cast<Words>(places) + eight_start;
      std::memcpy(next, &rows, sizeof rows);
      next += __builtin_popcount(word & 0xFFU);
    }
  }
  return next - pass.listed;
}

// AVX-512 looks up 64 bytes at once, and can pack together the bytes that a mask picks.
[[COPPICE_AVX512]] std::size_t run_avx512_pass(const RowPass pass) {
  using Words = std::uint32_t __attribute__((vector_size(64)));
  alignas(64) std::array<std::uint8_t, kRowsInWord> bytes;
  for (std::size_t i = 0; i < kRowsInWord; ++i) bytes[i] = i;
  const __m512i places = _mm512_load_si512(bytes.data());
  const __m512i from = _mm512_set1_epi16(static_cast<std::int16_t>(pass.from));
  const __m512i to = _mm512_set1_epi16(static_cast<std::int16_t>(pass.to));
  __m512i moves[4] = {};
  if (pass.bins != nullptr) std::memcpy(moves, pass.moves, sizeof moves);
  // Spreads the first 16 bytes of a vector over its 16 words.
  const Words first_bytes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  constexpr __mmask64 kLowBytes = 0x1111111111111111U;

  Row* next = pass.listed;
  for (std::size_t first = pass.rows.first; first < pass.rows.end; first += kRowsInWord) {
    LeafId* const leaves = pass.leaves + first;
    const __m512i low = _mm512_load_si512(leaves);
    const __m512i high = _mm512_load_si512(leaves + 32);
    __mmask64 picked =
        _mm512_kunpackd(_mm512_cmpeq_epi16_mask(high, from), _mm512_cmpeq_epi16_mask(low, from));
    if (pass.bins != nullptr) {
      const __m512i bins = _mm512_load_si512(pass.bins + first);
      const __m512i marks = _mm512_mask_blend_epi8(
          _mm512_movepi8_mask(bins), _mm512_permutex2var_epi8(moves[0], bins, moves[1]),
          _mm512_permutex2var_epi8(moves[2], bins, moves[3]));
      picked = _mm512_mask_test_epi8_mask(picked, marks, marks);
      _mm512_store_si512(leaves, _mm512_mask_blend_epi16(picked, low, to));
      _mm512_store_si512(leaves + 32, _mm512_mask_blend_epi16(picked >> 32, high, to));
    }
    picked &= pass.bag[first / kRowsInWord];
    const __m512i packed = _mm512_mask_compress_epi8(places, picked, places);
    const std::uint32_t n_picked = __builtin_popcountll(picked);
    const std::uint32_t n_written = n_picked <= 16 ? 16 : 64;
    for (std::uint32_t i = 0; i < n_written; i += 16) {
      const __m512i spread = _mm512_maskz_permutexvar_epi8(
          kLowBytes, reinterpret_cast<__m512i>(first_bytes + i), packed);
      const Words rows = reinterpret_cast<Words>(spread) + static_cast<Row>(first);
      std::memcpy(next + i, &rows, sizeof rows);
    }
    next += n_picked;
  }
  return next - pass.listed;
}
#endif

}  // namespace

std::size_t run_pass(const RowPass& pass) {
#ifdef COPPICE_HAS_WIDE_VECTORS
  if (vector_width() == VectorWidth::avx512) return run_avx512_pass(pass);
  if (vector_width() == VectorWidth::avx2) return run_avx2_pass(pass);
#endif
  return run_plain_pass(pass);
}

}  // namespace coppice::boost
