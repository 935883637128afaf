#include "data/fingerprint.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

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

// Gives each row's sum of hashes, and sets each column's. Both start as if every value were zero,
// so that the time is that of the listed values.
std::vector<std::uint64_t> hash_sparse(const SparseColumns& sparse, std::size_t n_rows,
                                       std::vector<std::uint64_t>& columns) {
  if (sparse.empty()) return {};
  // What a row's hash has been multiplied by when a column's hash is complete.
  std::vector<std::uint64_t> factors(n_rows, 1);
  for (std::size_t row = n_rows; row-- > 1;) factors[row - 1] = 5 * factors[row];
  const std::uint64_t all_factors =
      std::accumulate(factors.begin(), factors.end(), std::uint64_t{0});
  std::vector<std::uint64_t> rows(n_rows);
  std::uint64_t all_zeros = 0;
  for (std::size_t j = 0; j < sparse.size(); ++j) {
    const std::uint64_t key = mix_bits(j + 1);
    const std::uint64_t zero = hash_value(0, key);
    all_zeros += zero;
    columns[j] = zero * all_factors;
    for (std::size_t i = 0; i < sparse[j].rows.size(); ++i) {
      const std::uint64_t change = hash_value(sparse[j].values[i], key) - zero;
      rows[sparse[j].rows[i]] += change;
      columns[j] += change * factors[sparse[j].rows[i]];
    }
  }
  for (std::uint64_t& row : rows) row += all_zeros;
  return rows;
}

}  // namespace

Fingerprint fingerprint(const SparseColumns& sparse, const Table& table,
                        const std::vector<Column>& vectors) {
  Fingerprint result;
  result.columns.resize(sparse.size() + table.columns.size());
  const std::vector<std::uint64_t> sparse_hashes =
      hash_sparse(sparse, table.n_rows, result.columns);
  result.vectors.resize(vectors.size());
  std::array<std::uint64_t, kRowsInBlock> hashes;
  for (std::size_t first = 0; first < table.n_rows; first += kRowsInBlock) {
    const std::size_t size = std::min(kRowsInBlock, table.n_rows - first);
    std::fill_n(hashes.begin(), size, 0);
    if (!sparse.empty()) std::copy_n(&sparse_hashes[first], size, hashes.begin());
    for (std::size_t j = sparse.size(); j < result.columns.size(); ++j) {
      const Column x = table.columns[j - sparse.size()];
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
