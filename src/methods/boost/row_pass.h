// The inner loop of RowLeaves, which is written out for each width of vector.
#pragma once

#include <cstddef>
#include <cstdint>

#include "data/table.h"
#include "methods/boost/blocks.h"

namespace coppice::boost {

using LeafId = std::uint16_t;

// One pass over some rows. A row in leaf `from` moves to leaf `to` if moves[its bin] is 1, and is
// then listed if it is in the bag. Without `bins`, none moves and all of the leaf's are listed.
struct RowPass {
  Range rows;
  const std::uint8_t* bins;
  const std::uint8_t* moves;
  LeafId from, to;
  LeafId* leaves;
  const std::uint64_t* bag;
  Row* listed;
};

// Gives the number of rows listed.
std::size_t run_pass(const RowPass& pass);

}  // namespace coppice::boost
