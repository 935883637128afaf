#include "data/fingerprint.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "support/random.h"

namespace coppice {
namespace {

// Few enough that their hashes stay in the cache while the columns pass by.
constexpr std::size_t kRowsInBlock = 1024;

// The key is different for each column, so that a row changes if two of its values change places.
std::uint64_t hash_value(double value, std::uint64_t key) {
  // Adding zero turns -0 into 0.
  const double plain = std::isnan(value) ? NAN : value + 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &plain, sizeof bits);
  return mix_bits(bits + key);
}

}  // namespace

Fingerprint fingerprint(const Table& table, const std::vector<Column>& vectors) {
  Fingerprint result;
  result.columns.resize(table.columns.size());
  result.vectors.resize(vectors.size());
  std::array<std::uint64_t, kRowsInBlock> hashes;
  for (std::size_t first = 0; first < table.n_rows; first += kRowsInBlock) {
    const std::size_t size = std::min(kRowsInBlock, table.n_rows - first);
    std::fill_n(hashes.begin(), size, 0);
    for (std::size_t j = 0; j < table.columns.size(); ++j) {
      const Column x = table.columns[j];
      const std::uint64_t key = mix_bits(j + 1);
      std::uint64_t column = result.columns[j];
      for (std::size_t i = 0; i < size; ++i) {
        const std::uint64_t hash = hash_value(x[first + i], key);
        hashes[i] += hash;
        column = 5 * column + hash;
      }
      result.columns[j] = column;
    }
    for (std::size_t i = 0; i < size; ++i) {
      // Without mixing again, the sum over rows would not see which values share a row.
      const std::uint64_t row = mix_bits(hashes[i]);
      result.set += row;
      result.order += mix_bits(row + first + i);
      for (std::size_t k = 0; k < vectors.size(); ++k) {
        result.vectors[k] += hash_value(vectors[k][first + i], row);
      }
    }
  }
  return result;
}

std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = text.size();
  for (const char letter : text) hash = mix_bits(hash + static_cast<unsigned char>(letter));
  return hash;
}

}  // namespace coppice
