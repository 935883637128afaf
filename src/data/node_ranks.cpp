#include "data/node_ranks.h"

namespace coppice {

// It goes through the column's list, unless that is so long that a search for each row is quicker.
std::size_t NodeRanks::list_sparse(const RankedColumn& column, Row* listed, Rank* listed_ranks) {
  constexpr std::size_t kStepsInSearch = 12;
  const SparseColumn& x = *column.sparse;
  return column.read([&](const auto* ranks) {
    std::size_t n_listed = 0;
    const auto add = [&](Row row, std::size_t place, bool is_wanted) {
      listed[n_listed] = row;
      listed_ranks[n_listed] = ranks[place];
      n_listed += is_wanted;
    };
    if (x.rows.size() > kStepsInSearch * rows_.size()) {
      for (const Row row : rows_) {
        const std::size_t place = x.n_listed_before(row);
        add(row, place, x.lists(place, row));
      }
      return n_listed;
    }
    if (!is_marked_) {
      marks_.resize(n_table_rows_);
      ++latest_mark_;
      for (const Row row : rows_) marks_[row] = latest_mark_;
      is_marked_ = true;
    }
    const std::uint64_t mark = latest_mark_;
    for (std::size_t i = 0; i < x.rows.size(); ++i) add(x.rows[i], i, marks_[x.rows[i]] == mark);
    return n_listed;
  });
}

const RankedColumn& NodeRanks::spread_out(const RankedColumn& column) {
  if (spread_.ranks.index() != 2) spread_.ranks.emplace<2>(n_table_rows_);
  spread_.n_ranks = column.n_ranks;
  spread_.has_missing = column.has_missing;
  std::vector<Rank>& ranks = std::get<2>(spread_.ranks);
  Row* const listed = listed_.reserve(rows_.size() + 1);
  Rank* const listed_ranks = listed_ranks_.reserve(rows_.size() + 1);
  const std::size_t n_listed = list_sparse(column, listed, listed_ranks);
  const Rank commonest = column.commonest.value_or(0);
  for (const Row row : rows_) ranks[row] = commonest;
  for (std::size_t i = 0; i < n_listed; ++i) ranks[listed[i]] = listed_ranks[i];
  return spread_;
}

}  // namespace coppice
