#include "data/ranks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/sort.h"

namespace coppice {
namespace {

// Calls fill(pointer to zeroed ranks) with the narrowest type that holds column.n_ranks.
template <class Fill>
void store_ranks(RankedColumn& column, std::size_t n_rows, Fill fill) {
  if (column.n_ranks <= UINT8_MAX) {
    fill(column.ranks.emplace<0>(n_rows).data());
  } else if (column.n_ranks <= UINT16_MAX) {
    fill(column.ranks.emplace<1>(n_rows).data());
  } else {
    fill(column.ranks.emplace<2>(n_rows).data());
  }
}

RankedColumn rank_factor(const Column& x, std::size_t n_rows) {
  RankedColumn column{{}, x.n_levels(), false, x.is_nominal()};
  store_ranks(column, n_rows, [&](auto* ranks) {
    for (std::size_t row = 0; row < n_rows; ++row) {
      if (std::isnan(x[row])) {
        column.has_missing = true;
      } else {
        ranks[row] = static_cast<Rank>(x[row]);
      }
    }
  });
  return column;
}

// Numbers the distinct values of a column as it meets them, until they are too many.
class FewValues {
 public:
  static constexpr std::size_t kMost = 1023;

  // From 1, or 0 if the value is one too many.
  std::uint16_t number_of(std::uint64_t bits) {
    std::size_t slot = bits * 0x9e3779b97f4a7c15U >> (64 - kSlotBits);
    for (; numbers_[slot] != 0; slot = (slot + 1) % numbers_.size()) {
      if (values_[numbers_[slot]] == bits) return numbers_[slot];
    }
    if (size_ == kMost) return 0;
    values_[++size_] = bits;
    return numbers_[slot] = size_;
  }

  std::size_t size() const { return size_; }
  double value(std::size_t number) const { return bit_cast<double>(values_[number]); }

 private:
  static constexpr int kSlotBits = 13;
  std::array<std::uint16_t, std::size_t{1} << kSlotBits> numbers_{};
  std::array<std::uint64_t, kMost + 1> values_;
  std::uint16_t size_ = 0;
};

// Only the distinct values need sorting. It gives nothing if they are many, which soon shows.
std::optional<RankedColumn> rank_few_values(const Column& x, std::size_t n_rows) {
  const std::size_t most = std::max<std::size_t>(UINT8_MAX, n_rows / 16);
  FewValues few;
  std::vector<std::uint16_t> numbers;
  for (std::size_t row = 0; row < n_rows; ++row) {
    const std::uint16_t number = few.number_of(bit_cast<std::uint64_t>(x[row]));
    if (number == 0 || number > most) return {};
    numbers.push_back(number);
  }
  RankedColumn column;
  std::vector<std::uint16_t> order;
  for (std::size_t number = 1; number <= few.size(); ++number) {
    if (!std::isnan(few.value(number))) order.push_back(number);
  }
  column.has_missing = order.size() < few.size();
  std::sort(order.begin(), order.end(), [&](int a, int b) { return few.value(a) < few.value(b); });
  std::array<std::uint16_t, FewValues::kMost + 1> rank_of{};
  for (std::size_t i = 0; i < order.size(); ++i) {
    // Zero and minus zero have different bits, but one rank.
    column.n_ranks += i == 0 || few.value(order[i - 1]) < few.value(order[i]);
    rank_of[order[i]] = column.n_ranks;
  }
  store_ranks(column, n_rows, [&](auto* ranks) {
    for (const std::uint16_t number : numbers) *ranks++ = rank_of[number];
  });
  return column;
}

class NumberRanker {
 public:
  RankedColumn rank(const Column& x, std::size_t n_rows) {
    if (n_rows > 2 * UINT8_MAX) {
      if (std::optional<RankedColumn> column = rank_few_values(x, n_rows))
        return std::move(*column);
    }
    Keyed* all = items_.reserve(n_rows);
    std::size_t n_observed = 0;
    for (std::size_t row = 0; row < n_rows; ++row) {
      all[n_observed] = row;
      n_observed += !std::isnan(x[row]);
    }
    RankedColumn column{{}, 0, n_observed < n_rows, false};
    const Span<Keyed> items(all, n_observed);
    if (!items.empty()) assign_ranks(x, items, column.n_ranks);
    store_ranks(column, n_rows, [&](auto* ranks) {
      for (const Keyed item : items) ranks[position_of(item)] = key_of(item);
    });
    return column;
  }

 private:
  // Sorts the rows in `items` by the leading 32 bits in which their values differ, and makes the
  // ranks their keys. Rows that agree in those bits get a second round, which settles the rest.
  void assign_ranks(const Column& x, Span<Keyed> items, Rank& n_ranks) {
    const auto bits_of = [&](Keyed item) { return ordered_bits(x[position_of(item)]); };
    const std::uint64_t first = bits_of(items[0]);
    std::uint64_t least = first;
    std::uint64_t greatest = first;
    std::uint64_t varying = 0;
    for (const Keyed item : items) {
      const std::uint64_t bits = bits_of(item);
      least = std::min(least, bits);
      greatest = std::max(greatest, bits);
      varying |= bits ^ first;
    }
    const int constant_bits = varying == 0 ? 0 : __builtin_ctzll(varying);
    const int shift = std::max(constant_bits, bit_width(greatest - least) - 32);
    for (Keyed& item : items) item = keyed((bits_of(item) - least) >> shift, position_of(item));
    const auto last_key = static_cast<std::uint32_t>((greatest - least) >> shift);
    const Span<Keyed> sorted = sorter_.sort(items, {0, last_key});
    if (sorted.data() != items.data()) std::copy(sorted.begin(), sorted.end(), items.begin());

    for (std::size_t start = 0, end = 0; start < items.size(); start = end) {
      while (end < items.size() && key_of(items[end]) == key_of(items[start])) ++end;
      const Span<Keyed> run = items.slice(start, end - start);
      if (run.size() > 1 && shift > constant_bits) {
        assign_ranks(x, run, n_ranks);
      } else {
        ++n_ranks;
        for (Keyed& item : run) item = keyed(n_ranks, position_of(item));
      }
    }
  }

  Scratch<Keyed> items_;
  KeySorter sorter_;
};

RankedColumn rank_column(const Column& x, std::size_t n_rows, NumberRanker& ranker) {
  RankedColumn column =
      x.scale() == Scale::numeric ? ranker.rank(x, n_rows) : rank_factor(x, n_rows);
  column.is_often_missing = column.has_missing && column.read([&](const auto* ranks) {
    return static_cast<std::size_t>(std::count(ranks, ranks + n_rows, kMissingRank)) > n_rows / 4;
  });
  return column;
}

constexpr Rank kLeastRanksForRanges = 768;

std::optional<Rank> rank_of_most_rows(const RankedColumn& column, std::size_t n_rows) {
  if (column.n_ranks > n_rows / 2 + 1) return {};
  std::vector<Row> counts(column.n_ranks + std::size_t{1});
  column.read([&](const auto* ranks) {
    for (Row row = 0; row < n_rows; ++row) ++counts[ranks[row]];
  });
  const auto commonest = std::max_element(counts.begin(), counts.end());
  if (*commonest <= n_rows / 2) return {};
  return commonest - counts.begin();
}

RankedColumn index_dense(const Column& x, std::size_t n_rows, Rank most_example_rows,
                         NumberRanker& ranker) {
  RankedColumn column = rank_column(x, n_rows, ranker);
  column.commonest = rank_of_most_rows(column, n_rows);
  if (x.scale() != Scale::numeric) return column;
  column.read([&](const auto* ranks) {
    if (column.n_ranks <= most_example_rows) {
      column.example_rows.resize(column.n_ranks + std::size_t{1});
      for (Row row = 0; row < n_rows; ++row) column.example_rows[ranks[row]] = row;
    }
    if (column.n_ranks < kLeastRanksForRanges || column.has_missing) return;
    const std::uint64_t scale = (std::uint64_t{1} << 40) / (column.n_ranks + std::uint64_t{1});
    column.ranges.resize(n_rows);
    for (Row row = 0; row < n_rows; ++row) column.ranges[row] = ranks[row] * scale >> 32;
  });
  return column;
}

// The listed values are ranked with one zero after them, which stands for all the other rows.
RankedColumn index_sparse(const SparseColumn& x, Rank most_example_rows, NumberRanker& ranker) {
  std::vector<double> values(x.values.begin(), x.values.end());
  values.push_back(0);
  RankedColumn column =
      index_dense(Column(values.data()), values.size(), most_example_rows, ranker);
  column.sparse = &x;
  column.ranges = {};
  column.commonest = column.read([&](const auto* ranks) -> Rank { return ranks[x.rows.size()]; });
  Row unlisted = 0;
  while (x.lists(unlisted, unlisted)) ++unlisted;
  for (Row& row : column.example_rows) row = row < x.rows.size() ? x.rows[row] : unlisted;
  return column;
}

// With one row in this many listed, a rank for every row takes about the room that the list does.
constexpr std::size_t kRowsForListedRow = 16;

RankedColumn index_column(const Column& x, std::size_t n_rows, Rank most_example_rows,
                          NumberRanker& ranker) {
  const SparseColumn* const sparse = x.sparse();
  if (sparse == nullptr) return index_dense(x, n_rows, most_example_rows, ranker);
  if (sparse->rows.size() * kRowsForListedRow < n_rows) {
    return index_sparse(*sparse, most_example_rows, ranker);
  }
  std::vector<double> values(n_rows);
  sparse->for_each_listed(0, n_rows, [&](std::size_t row, double value) { values[row] = value; });
  return index_dense(Column(values.data()), n_rows, most_example_rows, ranker);
}

template <class RankColumn>
RankedTable rank_each(const Table& table, const Execution& execution, RankColumn rank) {
  RankedTable ranked(table.columns.size());
  PerWorker<NumberRanker> rankers(execution);
  const double work = 5.0 * static_cast<double>(table.n_rows * ranked.size());
  run_tasks(execution.sized_for(work), ranked.size(), [&](std::size_t j, Worker& worker) {
    ranked[j] = rank(table.columns[j], table.n_rows, rankers.of(worker));
  });
  return ranked;
}

}  // namespace

RankedTable rank_table(const Table& table, const Execution& execution) {
  return rank_each(table, execution, rank_column);
}

RankedTable index_table(const Table& table, Rank most_example_rows, const Execution& execution) {
  return rank_each(table, execution,
                   [=](const Column& x, std::size_t n_rows, NumberRanker& ranker) {
                     return index_column(x, n_rows, most_example_rows, ranker);
                   });
}

}  // namespace coppice
