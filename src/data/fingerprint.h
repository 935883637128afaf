// Hashes by which a model knows its training rows again. Models are saved with these, so the
// arithmetic is the same on every platform and must never change.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "data/sparse.h"
#include "data/table.h"

namespace coppice {

struct Fingerprint {
  std::uint64_t set = 0;    // of the whole rows, whatever their order
  std::uint64_t order = 0;  // of the whole rows in their order
  // Of each column in its order, to tell in which of them two tables differ.
  std::vector<std::uint64_t> columns;
  // Like `set`, with one of the further vectors added to each row.
  std::vector<std::uint64_t> vectors;
};

// A value hashes alike as an integer and as a double, and so do all missing values.
// Any `sparse` columns come before the table's, and count as they would if they were written out.
Fingerprint fingerprint(const SparseColumns& sparse, const Table& table,
                        const std::vector<Column>& vectors);

std::uint64_t hash_text(std::string_view text);

}  // namespace coppice
