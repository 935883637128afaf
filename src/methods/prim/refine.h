// What is done to a box after peeling: both steps let rows back in.
#pragma once

#include <vector>

#include "methods/prim/box.h"
#include "support/tasks.h"

namespace coppice::prim {

class Refiner {
 public:
  // `rows` are those that the box was peeled from.
  Refiner(const Problem& problem, Span<const Row> rows, Box box, Worker& worker);

  // Drops the weakest face for as long as the rows that it alone excludes are less than `least_t`
  // standard errors below the box. One face always stays.
  void drop_redundant_faces(double least_t);

  // Moves faces outwards, a thin slice at a time, for as long as that does not lower the mean.
  void paste();

  // The finished box. Where it has a face on a variable, it also excludes any level, or missing
  // value, that none of its rows has.
  Box finish() const;

  const std::vector<Row>& inside() const { return inside_; }

 private:
  struct Paste {
    WeightedSums sums;
    Face face;
    bool removes_face = false;
  };

  void count_face(std::size_t index, int change);
  void sort_rows_out();
  void remove_face(std::size_t index);
  double strength(std::size_t index, const Moments& box) const;
  Paste paste_cut(std::size_t index, double target) const;
  Paste paste_level(std::size_t index) const;
  Paste propose(std::size_t index, double target) const;
  void centre_cut(Face& face) const;

  const Problem& problem_;
  Span<const Row> rows_;
  Box box_;
  Worker& worker_;
  // For each of rows_, how many faces exclude it, and the sum of their indices.
  std::vector<int> n_excluding_;
  std::vector<int> index_sums_;
  std::vector<Row> inside_;
  // For each face, the rows that it alone excludes. A face that has gone has none.
  std::vector<std::vector<Row>> blocked_;
  std::vector<bool> is_gone_;
};

}  // namespace coppice::prim
