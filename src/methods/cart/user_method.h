// A method whose nodes are described, and whose splits are scored, by functions that a user gives.
// They may call R, so such a tree must be grown on the calling thread alone.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "methods/cart/problem.h"

namespace coppice::cart {

// What the user's function makes of one predictor in one node.
struct UserScores {
  // For a number, that of the cut after each row but the last. For a factor, that of putting the
  // first level on the left, then the first two, and so on.
  std::vector<double> goodness;
  // For a number, negative where the rows below the cut go left. For a factor, its levels in order.
  std::vector<double> direction;
};

// Both are given rows with their weights. For a number, `split` gets them in ascending order.
struct UserMethod {
  std::size_t n_outputs;
  // Gives the node's risk, and then its outputs.
  std::function<std::vector<double>(Samples)> evaluate;
  std::function<UserScores(Variable, Samples)> split;
};

std::unique_ptr<Response> user_response(const UserMethod& user);
std::unique_ptr<Splitter> make_user_splitter(const Problem& problem);

}  // namespace coppice::cart
