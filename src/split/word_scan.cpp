#include "split/word_scan.h"

#include <algorithm>
#include <utility>

#include "support/vectors.h"

namespace coppice {
namespace {

constexpr std::size_t kMostPlaces = KeyPlaces::kMostPlaces;
constexpr std::size_t kMostKeysToCount = KeyPlaces::kMostKeysToCount;
// With more ranks for each of a node's rows than this, KeyPlaces would mostly count empty bits.
constexpr std::size_t kMostRanksForRow = 200;
// About how many instructions it takes to find a row's place, and for a Splitter to search it.
constexpr std::size_t kCostOfPlacing = 15;
constexpr std::size_t kCostInSplitter = 60;

// The length of the longest table that any column needs, with room to work in whole vectors.
std::size_t most_places_for(const RankedTable& table) {
  std::size_t n_places = kMostKeysToCount;
  for (const RankedColumn& column : table) {
    n_places = std::max<std::size_t>(n_places, column.n_ranks + std::size_t{2});
  }
  return (std::min(n_places, kMostPlaces) / 16 + 1) * 16 + 8;
}

std::size_t most_words(std::size_t n_classes) {
  return std::clamp<std::size_t>(FixedPointRows::words_for(n_classes), 1,
                                 FixedPointRows::kMostWords);
}

// A key for a level, in the order of the means. Its low bits put equal means in the levels' order.
std::uint32_t key_of_mean(double mean, std::size_t index) {
  const auto bits = bit_cast<std::uint32_t>(static_cast<float>(mean));
  const std::uint32_t ordered = bits ^ ((0 - (bits >> 31)) >> 1);
  return (ordered & ~(kMostKeysToCount - 1)) | index;
}

}  // namespace

WordScan::WordScan(const RankedTable& table, Span<const double> values, std::size_t n_classes,
                   NodeRanks& node)
    : node_(node),
      has_many_classes_(n_classes > 2),
      most_places_(most_places_for(table)),
      stride_(kColumnsInPass * kByteTableSize + 2 * most_places_ + 8),
      rows_(values, n_classes, stride_),
      gains_(most_words(n_classes), stride_),
      pairs_(gains_),
      tables_(most_words(n_classes) * stride_),
      listed_store_(std::min(values.size(), FixedPointRows::kMostWeight) + 1),
      keys_(listed_store_.size()) {}

FixedPointRows::State WordScan::open(const double* weights, Encoding& encoding) {
  const FixedPointRows::State state = rows_.open(node_.rows(), weights, encoding);
  if (state != FixedPointRows::State::ready) return state;
  gains_.open(rows_, encoding, has_many_classes_);
  pairs_.open(node_.rows(), rows_, !has_many_classes_);
  has_numbers_ = encoding.n_class_words == 0;
  cost_of_place_ = 6 + 7 * encoding.n_class_words;
  const auto n_rows = static_cast<std::uint32_t>(node_.rows().size());
  const std::size_t placing = kCostOfPlacing * n_rows / static_cast<std::uint32_t>(cost_of_place_);
  most_plain_ranks_ = {std::min(kMostPlaces - 1, 8 + n_rows + placing),
                       std::min(kMostPlaces - 1, 8 + (n_rows + 2 * placing) / 3)};
  return state;
}

// For a factor, an empty place costs little, because only the levels present are searched.
inline bool WordScan::uses_ranks_as_places(const Candidate& candidate) const {
  const RankedColumn& column = *candidate.column;
  if (candidate.needs_splitter || candidate.is_narrowed || column.sparse != nullptr) return false;
  if (column.is_nominal) return !has_many_classes_ && column.n_ranks < kMostKeysToCount;
  return column.n_ranks <= most_plain_ranks_[column.commonest.has_value()];
}

inline bool WordScan::can_close_up(const Candidate& candidate) const {
  const RankedColumn& column = *candidate.column;
  if (candidate.needs_splitter || column.is_nominal) return false;
  const std::size_t n_rows = node_.rows().size();
  const std::size_t n_places = std::min<std::size_t>(n_rows, column.n_ranks) + 1;
  return n_rows < kMostKeysToCount || candidate.is_narrowed ||
         (n_places <= kMostPlaces / 4 && column.n_ranks <= kMostRanksForRow * n_rows &&
          n_places * cost_of_place_ <= (kCostInSplitter - kCostOfPlacing) * n_rows);
}

Candidate* WordScan::search(Candidate* next, Candidate* end, Division& best, Candidate*& chosen) {
  return vectorised([&] {
    Candidate* candidate = next;
    for (; candidate != end; ++candidate) {
      if (pairs_.suits(*candidate)) {
        candidate = pairs_.search(candidate, end, best, low_side_, chosen);
        if (candidate == end) break;
      }
      const RankedColumn& column = *candidate->column;
      bool wins = false;
      if (uses_ranks_as_places(*candidate)) {
        Word* const table = take_tallied(candidate, end);
        const Rank first = column.has_missing ? 0 : 1;
        const auto rank_at = [first](std::size_t place) { return first + place; };
        wins = column.is_nominal
                   ? improve_subset(table, *candidate, best)
                   : improve_cut(table + first, std::max(column.n_ranks + 1 - first, 1U),
                                 column.has_missing, rank_at, *candidate, best);
      } else if (can_close_up(*candidate)) {
        wins = improve_by_places(*candidate, best);
      } else {
        break;
      }
      scans_.add_one();
      if (wins) chosen = candidate;
    }
    return candidate;
  });
}

// The candidate's table, by rank. A pass also fills those of the next few candidates that it suits.
inline Word* WordScan::take_tallied(Candidate* candidate, Candidate* end) {
  const RankedColumn& column = *candidate->column;
  if (column.ranks.index() != 0) {
    Word* const table = wide_table();
    tally<1, std::uint16_t>({std::get_if<1>(&column.ranks)->data()}, table);
    return table;
  }
  if (n_taken_ == n_tallied_) {
    std::array<const std::uint8_t*, kColumnsInPass> ranks{};
    std::size_t n_columns = 0;
    for (; candidate != end && n_columns < kColumnsInPass; ++candidate) {
      const auto* const narrow = std::get_if<0>(&candidate->column->ranks);
      if (narrow != nullptr && uses_ranks_as_places(*candidate) && !pairs_.suits(*candidate))
        ranks[n_columns++] = narrow->data();
    }
    tally_bytes(ranks, n_columns);
    n_tallied_ = n_columns;
    n_taken_ = 0;
  }
  return &tables_[kByteTableSize * n_taken_++];
}

void WordScan::tally_bytes(const std::array<const std::uint8_t*, kColumnsInPass>& ranks,
                           std::size_t n_columns) {
  if (n_columns == 4) tally<4>(ranks, tables_.data());
  if (n_columns == 3) tally<3>(ranks, tables_.data());
  if (n_columns == 2) tally<2>(ranks, tables_.data());
  if (n_columns == 1) tally<1>(ranks, tables_.data());
}

template <std::size_t kColumns, class StoredRank>
void WordScan::tally(const std::array<const StoredRank*, kColumnsInPass>& all_ranks,
                     Word* first_table) {
  const StoredRank* ranks[kColumns];
#pragma GCC unroll 4
  for (std::size_t j = 0; j < kColumns; ++j) ranks[j] = all_ranks[j];
  const Word* const words = rows_.words();
  const Rows rows = node_.rows();
  const auto add_rows = [&](auto offset_of) {
    for (const std::size_t row : rows) {
      const Word word = words[row];
      Word* const tables = first_table + offset_of(row);
#pragma GCC unroll 4
      for (std::size_t j = 0; j < kColumns; ++j)
        (tables + j * kByteTableSize)[ranks[j][row]] += word;
    }
  };
  if (rows_.n_words() == 1) return add_rows([](std::size_t /*row*/) { return 0; });
  add_rows([offsets = rows_.offsets()](std::size_t row) { return offsets[row]; });
}

inline bool WordScan::improve_by_places(Candidate& candidate, Division& best) {
  candidate.is_narrowed ? list_narrowed_keys(candidate) : list_keys(*candidate.column);
  const KeyRange range = listed_.empty() ? KeyRange{0, 0} : keys_.range();
  candidate.was_constant = range.width() == 0 && !candidate.is_narrowed;
  if (range.width() == 0) return false;
  const std::size_t n_places = keys_.place(range);
  Word* const table = wide_table();
  tally_listed(table, candidate.sum_before * candidate.is_narrowed);
  const auto rank_at = [&](std::size_t place) { return keys_.key_at(place); };
  return improve_cut(table, n_places, range.least == kMissingRank, rank_at, candidate, best);
}

// Lists only the rows in the candidate's ranges. A last key stands for all the rows above them.
inline void WordScan::list_narrowed_keys(const Candidate& candidate) {
  const std::uint8_t* const ranges = candidate.column->ranges.data();
  const KeyRange wanted = candidate.ranges;
  Row* const listed = listed_store_.data();
  std::size_t n_listed = 0;
#pragma GCC unroll 2
  for (const Row row : node_.rows()) {
    listed[n_listed] = row;
    n_listed += ranges[row] - wanted.least <= wanted.width();
  }
  listed_ = {listed, n_listed};
  Rank greatest = 0;
  candidate.column->read([&, keys = keys_.keys()](const auto* ranks) {
    for (std::size_t i = 0; i < n_listed; ++i)
      greatest = std::max(greatest, keys[i] = ranks[listed[i]]);
  });
  keys_.keys()[n_listed] = greatest + 1;
  keys_.set_size(n_listed + 1);
}

inline void WordScan::list_keys(const RankedColumn& column) {
  const Rows rows = node_.rows();
  std::uint32_t* const keys = keys_.keys();
  std::size_t n_keys = rows.size();
  if (column.commonest) {
    n_keys = node_.list_uncommon(column, listed_store_.data(), keys);
    listed_ = {listed_store_.data(), n_keys};
    keys[n_keys] = *column.commonest;
    n_keys += n_keys < rows.size();
  } else {
    listed_ = rows;
    column.read([&](const auto* ranks) {
      std::uint32_t* next = keys;
#pragma GCC unroll 4
      for (const Row row : rows) *next++ = ranks[row];
    });
  }
  keys_.set_size(n_keys);
}

// Adds each listed row's word to its place. If rows have one word each, `sum_before` is the sum of
// those that lie below all of the keys.
inline void WordScan::tally_listed(Word* table, Word sum_before) {
  const Word* const words = rows_.words();
  const std::uint32_t* const places = keys_.places();
  const Rows listed = listed_;
  // The rows that are not listed have the node's total less that of the others. If there are none,
  // that is zero and may go anywhere.
  Word* const rest = table + places[keys_.size() - 1];
  if (rows_.n_words() == 1) {
    table[0] += sum_before;
    Word total = rows_.totals()[0] - sum_before;
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const Word word = words[listed[i]];
      table[places[i]] += word;
      total -= word;
    }
    *rest += total;
    return;
  }
  const std::uint32_t* const offsets = rows_.offsets();
  for (std::size_t i = 0; i < listed.size(); ++i) {
    table[offsets[listed[i]] + places[i]] += words[listed[i]];
  }
  if (listed.size() == keys_.size()) return;
  for (std::size_t word = 0; word < rows_.n_words(); ++word) {
    rest[word * stride_] += rows_.totals()[word];
  }
  for (const Row row : listed) rest[offsets[row]] -= words[row];
}

// Makes the cut that has this gain the best so far, and returns its place.
inline std::size_t WordScan::take_lead(double gain, double credit, Division& best) {
  best.gain = credit * gain;
  best.gain_to_beat = credit * (gain + gains_.tolerance(gain));
  const std::size_t place = gains_.place_of(gain);
  low_side_.total = gains_.sum_up_to(place);
  low_side_.weight = gains_.weight_of(low_side_.total);
  return place;
}

// With `has_missing`, the first place is that of the missing values. They are tried on the high
// side first, as a Splitter does, by moving them to the last place that has any rows.
template <class RankAt>
bool WordScan::improve_cut(Word* table, std::size_t n_places, bool has_missing, RankAt rank_at,
                           Candidate& candidate, Division& best) {
  const std::size_t end = rows_.n_words() * stride_;
  const auto has_rows = [&](std::size_t place) {
    Word any = 0;
    for (std::size_t offset = 0; offset < end; offset += stride_) any |= table[offset + place];
    return any != 0;
  };
  Word* searched = table;
  MissingSide side = MissingSide::none;
  if (has_missing && has_rows(0)) {
    side = MissingSide::high;
    searched = spare_table();
    std::size_t last = n_places - 1;
    while (!has_rows(last)) --last;
    for (std::size_t offset = 0; offset < end; offset += stride_) {
      std::copy_n(table + offset + 1, last, searched + offset + 1);
      searched[offset + last] += table[offset];
    }
  }
  for (bool wins = false;; searched = table, side = MissingSide::low) {
    const double gain = gains_.find_best(searched, n_places);
    if (gain > best.gain_to_beat) {
      wins = true;
      const std::size_t place = take_lead(gain, 1, best);
      best.last_low = rank_at(place);
      low_side_.first_high = rank_at(gains_.place_after(place));
      best.missing_side = side;
    }
    candidate.was_constant = gain == -HUGE_VAL && !candidate.is_narrowed;
    if (searched == table) return wins;
  }
}

// The best subset is a cut in the order of the levels' means.
inline bool WordScan::improve_subset(Word* table, Candidate& candidate, Division& best) {
  std::array<std::uint8_t, kMostKeysToCount + 1> levels;
  std::size_t n_levels = 0;
  const std::size_t last_level = candidate.column->n_ranks;
  for (std::size_t level = 0; level <= last_level; ++level) {
    levels[n_levels] = level;
    n_levels += table[level] != 0;
  }
  candidate.was_constant = n_levels < 2;
  if (candidate.was_constant) {
    table[levels[0]] = 0;
    return false;
  }
  for (std::size_t i = 0; i < n_levels; ++i) {
    keys_.keys()[i] = key_of_mean(gains_.deviation(table[levels[i]]), i);
  }
  keys_.set_size(n_levels);
  keys_.place_by_counting();
  const std::uint32_t* const places = keys_.places();
  Word* const ordered = wide_table();
  for (std::size_t i = 0; i < n_levels; ++i) {
    ordered[places[i]] = std::exchange(table[levels[i]], 0);
  }
  const double gain = gains_.find_best(ordered, n_levels);
  if (!(candidate.credit * gain > best.gain_to_beat)) return false;

  best.n_low_levels = take_lead(gain, candidate.credit, best) + 1;
  best.levels.resize(n_levels);
  std::array<std::size_t, 2> next{best.n_low_levels, 0};
  for (std::size_t i = 0; i < n_levels; ++i) {
    best.levels[next[places[i] < best.n_low_levels]++] = levels[i];
  }
  return true;
}

}  // namespace coppice
