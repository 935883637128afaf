// The importance of variables, computed from the splits that a fitted tree lists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "data/table.h"
#include "support/span.h"

namespace coppice::cart {

// Each inner node lists its primary split, then its competitors, then its surrogates.
enum class Role : std::uint8_t { primary, competitor, surrogate };

struct ListedSplit {
  Role role;
  Variable variable;
  double gain;      // read only for a primary split
  double adjusted;  // read only for a surrogate: see ScoredSplit
};

// A variable earns the gain of each primary split that it makes. As a surrogate it earns the
// primary split's gain times its adjusted agreement. One that does neither has no importance.
std::vector<std::optional<double>> variable_importance(Span<const ListedSplit> splits,
                                                       std::size_t n_variables);

}  // namespace coppice::cart
