#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace coppice {

// The nodes of some trees, parents before children, with their pieces of SQL.
struct SqlNodes {
  static constexpr std::size_t kNoParent = SIZE_MAX;

  std::vector<std::size_t> parents;
  std::vector<std::string_view> enters;  // whether a row at the parent comes here
  std::vector<std::string_view> stops;   // whether it ends at this inner node; empty if none can
  std::vector<std::string_view> results;
};

// For each tree, an expression for the result of the node at which a row ends.
std::vector<std::string> write_sql_cases(const SqlNodes& nodes);

}  // namespace coppice
