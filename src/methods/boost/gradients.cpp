#include "methods/boost/gradients.h"

#include <algorithm>
#include <cmath>

#include "support/variates.h"
#include "support/vectors.h"

namespace coppice::boost {
namespace {

// A typical value, and one of the response's own, so that taking it off loses nothing.
double centre_of(const Response& response) {
  constexpr std::size_t kLooks = 15;
  std::vector<double> values;
  for (std::size_t row = 0; row < response.n_rows && values.size() < kLooks; ++row) {
    const double n_copies = std::min<double>(response.counts[row], kLooks - values.size());
    values.insert(values.end(), static_cast<std::size_t>(n_copies), response.values[row]);
  }
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// The power of two that brings `sum` just below 2^30.
double scale_for(double sum) {
  return std::ldexp(1.0, 29 - std::clamp(std::ilogb(sum), -900, 900));
}

double uniform(std::uint64_t bits) { return bit_cast<double>(bits >> 12 | 0x3ffULL << 52) - 1; }

// The sum of term(i) over a block, in an order that suits vectors of any width.
template <class Term>
double sum_block(Term term) {
  constexpr std::size_t kLanes = 8;
  std::array<double, kLanes> lanes{};
  for (std::size_t first = 0; first < kBlockSize / 4; first += kLanes) {
#pragma GCC unroll 1
    for (std::size_t i = 0; i < kLanes; ++i) {
      const auto quarter = [&](std::size_t q) { return term(first + i + q * (kBlockSize / 4)); };
      lanes[i] += (quarter(0) + quarter(1)) + (quarter(2) + quarter(3));
    }
  }
  return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
         ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

void add_scores(const double* __restrict sums, double start, const double* __restrict offsets,
                double* __restrict scores) {
  for (std::size_t i = 0; i < kBlockSize; ++i) scores[i] = sums[i] + start + offsets[i];
}

// `factors` are zero for rows outside the bag. Gives the sum of the cells.
Cell round_to_cells(const double* __restrict gradients, const double* __restrict hessians,
                    const double* __restrict factors, CellScale scale, Cell* __restrict cells) {
  Cell total = 0;
  for (std::size_t i = 0; i < kBlockSize; ++i) {
    const double gradient = gradients[i] * factors[i] * scale.gradient + kRounder;
    const double hessian = at_least(hessians[i] * factors[i] * scale.hessian, 1) + kRounder;
    const Cell cell = bit_cast<Cell>(gradient) << 32 | (bit_cast<Cell>(hessian) & UINT32_MAX);
    cells[i] = cell & (0 - Cell{factors[i] > 0});
    total += cells[i];
  }
  return total;
}

}  // namespace

Objective::Objective(const Response& rows, const Loss& their_loss)
    : response(rows),
      loss(their_loss),
      centre(loss.is_of_residuals() ? centre_of(rows) : 0),
      start(loss.start(rows, centre)) {
  if (rows.times != nullptr) risk_sets.emplace(rows.times, rows.values, rows.n_rows);
}

// One thread's work on its blocks of rows.
class Gradients::Pass {
 public:
  Pass(Gradients& owner, const double* sums, std::uint64_t key, std::vector<Block>& scratch)
      : owner_(owner),
        response_(owner.objective_.response),
        width_(owner.targets_.size()),
        sums_(sums),
        key_(key) {
    scratch.resize(3 * width_);
    scores_ = scratch.data();
    gradients_ = scores_ + width_;
    hessians_ = gradients_ + width_;
    ones_.fill(1);
    zeros_.fill(0);
  }

  // Adds to `totals`, as Gradients::LossSum lays them out, and to the sum of each output's cells.
  void add_block(std::size_t first, double* totals, Cell* cell_totals) {
    first_ = first;
    size_ = std::min(kBlockSize, response_.n_rows - first);
    vectorised([&] { load_rows(); });
    owner_.objective_.loss.evaluate(y_.data(), scores_, losses_, gradients_, hessians_);
    vectorised([&] {
      add_losses(totals);
      draw_rows();
      for (std::size_t k = 0; k < width_; ++k) {
        add_output(k, totals + kLossSums + k * kOutputSums);
        cell_totals[k] += write_cells(k);
      }
    });
  }

 private:
  // The block's part of a column, or `usual` if there is none. The last block is padded with zeros.
  const double* read(const double* column, const Block& usual, Block& spare) const {
    if (size_ == kBlockSize) return column == nullptr ? usual.data() : column + first_;
    spare.fill(0);
    std::copy_n(column == nullptr ? usual.data() : column + first_, size_, spare.data());
    return spare.data();
  }

  void load_rows() {
    const Objective& objective = owner_.objective_;
    Block spare;
    const double* const offsets = read(
        objective.risk_sets ? owner_.exposure_offsets_.data() : response_.offsets, zeros_, spare);
    for (std::size_t k = 0; k < width_; ++k) {
      add_scores(sums_ + k * padded(response_.n_rows) + first_, objective.start[k], offsets,
                 scores_[k].data());
    }
    add_scores(read(response_.values, zeros_, spare), -objective.centre, zeros_.data(), y_.data());
    weights_ = read(response_.weights.data(), ones_, spare_weights_);
    counts_ = read(owner_.roles_.fitted.data(), ones_, spare_counts_);
  }

  void add_losses(double* totals) {
    const auto weighted_loss = [&](const double* counts) {
      return sum_block([&](std::size_t i) { return losses_[i] * (weights_[i] * counts[i]); });
    };
    totals[kFittedLoss] += weighted_loss(counts_);
    if (owner_.roles_.held_out == nullptr) return;
    Block spare;
    totals[kHeldOutLoss] += weighted_loss(read(owner_.roles_.held_out, zeros_, spare));
  }

  // A row's draw depends only on the key and its number, so any thread would draw the same.
  void draw_rows() {
    const double share = owner_.subsample_;
    if (share < 1 && owner_.has_repeats_) {
      for (std::size_t i = 0; i < kBlockSize; ++i) {
        Random random(key_, first_ + i);
        drawn_[i] = draw_binomial(random, counts_[i], share);
      }
      counts_ = drawn_.data();
    } else if (share < 1) {
      draw_once(counts_, share, key_ + first_, drawn_.data());
      counts_ = drawn_.data();
    }
    multiply(weights_, counts_, case_weights_.data());
    const Bag& bag = owner_.bag_;
    if (bag.counts.data() != nullptr) std::copy_n(counts_, kBlockSize, &bag.counts[first_]);
    if (bag.weights.data() != nullptr) {
      // Adding a large number rounds off the digits for which it has no room.
      const double large = std::ldexp(1.0, std::ilogb(owner_.fitted_weight_) + 2);
      double* const weights = &bag.weights[first_];
      for (std::size_t i = 0; i < kBlockSize; ++i) weights[i] = (case_weights_[i] + large) - large;
    }
    if (counts_ == ones_.data()) {
      std::fill_n(&bag.words[first_ / kRowsInWord], kBlockSize / kRowsInWord, ~std::uint64_t{0});
      return;
    }
    std::array<std::uint8_t, kBlockSize> flags;
    for (std::size_t i = 0; i < kBlockSize; ++i) flags[i] = case_weights_[i] > 0;
    for (std::size_t i = 0; i < kBlockSize; i += kRowsInWord) {
      bag.words[(first_ + i) / kRowsInWord] = pack_flags(&flags[i]);
    }
  }

  static void draw_once(const double* __restrict counts, double share, std::uint64_t key,
                        double* __restrict drawn) {
    for (std::size_t i = 0; i < kBlockSize; ++i) {
      drawn[i] = choose(uniform(mix_bits(key + i)) < share, counts[i], 0);
    }
  }

  static void multiply(const double* __restrict a, const double* __restrict b,
                       double* __restrict products) {
    for (std::size_t i = 0; i < kBlockSize; ++i) products[i] = a[i] * b[i];
  }

  void add_output(std::size_t k, double* totals) const {
    const Block& gradients = gradients_[k];
    const Block& hessians = hessians_[k];
    totals[kAbsoluteGradient] +=
        sum_block([&](std::size_t i) { return case_weights_[i] * std::abs(gradients[i]); });
    totals[kSquaredGradient] += sum_block([&](std::size_t i) {
      return case_weights_[i] * gradients[i] * weights_[i] * gradients[i];
    });
    totals[kHessian] += sum_block([&](std::size_t i) { return case_weights_[i] * hessians[i]; });
  }

  Cell write_cells(std::size_t k) const {
    const Target& target = owner_.targets_[k];
    Cell* const cells = &target.cells[first_];
    const bool repeats = owner_.rounds_before_repeating_;
    Cell total = round_to_cells(gradients_[k].data(), hessians_[k].data(),
                                repeats ? weights_ : case_weights_.data(), target.scale, cells);
    if (!repeats) return total;
    total = 0;
    for (std::size_t i = 0; i < kBlockSize; ++i) total += cells[i] *= static_cast<Cell>(counts_[i]);
    return total;
  }

  Block y_, losses_, case_weights_, drawn_, ones_, zeros_, spare_weights_, spare_counts_;
  Gradients& owner_;
  const Response& response_;
  std::size_t width_;
  const double* sums_;
  std::uint64_t key_;
  Block *scores_, *gradients_, *hessians_;  // one for each output
  std::size_t first_ = 0, size_ = 0;
  const double* weights_ = nullptr;
  const double* counts_ = nullptr;  // of the fitted rows, and after draw_rows() of those in the bag
};

Gradients::Gradients(const Objective& objective, RowRoles roles, double subsample)
    : objective_(objective),
      roles_(roles),
      subsample_(subsample),
      targets_(objective.loss.width()) {
  const Response& response = objective.response;
  double n_cases = 0;
  for (std::size_t row = 0; row < response.n_rows; ++row) {
    n_cases += roles.fitted[row];
    has_repeats_ |= roles.fitted[row] > 1;
    fitted_weight_ += response.weights[row] * roles.fitted[row];
    if (roles.held_out != nullptr) held_out_weight_ += response.weights[row] * roles.held_out[row];
  }
  rounds_before_repeating_ = has_repeats_ && n_cases <= 0x1p22;

  const std::size_t size = padded(response.n_rows);
  bag_.words = AlignedArray<std::uint64_t>(size / kRowsInWord);
  bag_.has_all_rows = roles.fitted.are_unit() && subsample == 1;
  if (has_repeats_) bag_.counts = AlignedArray<double>(size);
  if (has_repeats_ || !response.weights.are_unit()) bag_.weights = AlignedArray<double>(size);
  for (Target& target : targets_) target.cells = AlignedArray<Cell>(size);
}

// Each stretch of rows has sums of its own, which are added in order whatever the team's size.
std::vector<double> Gradients::run_pass(const double* sums, std::uint64_t key, Team& team) {
  constexpr std::size_t kMostStretches = 64;
  const std::size_t n_rows = objective_.response.n_rows;
  const std::size_t n_stretches = std::min(kMostStretches, count_blocks(n_rows));
  std::vector<double> totals(n_stretches * n_sums());
  std::vector<std::vector<Cell>> cell_totals(team.size());
  scratch_.resize(team.size());
  team.run([&](std::size_t part) {
    Pass pass(*this, sums, key, scratch_[part]);
    std::vector<Cell> own_cells(targets_.size());
    std::vector<double> own(n_sums());
    const Range stretches = part_of(n_stretches, part, team.size());
    for (std::size_t i = stretches.first; i < stretches.end; ++i) {
      std::fill(own.begin(), own.end(), 0);
      const Range rows = rows_of_part(n_rows, i, n_stretches);
      for (std::size_t first = rows.first; first < rows.end; first += kBlockSize) {
        pass.add_block(first, own.data(), own_cells.data());
      }
      std::copy(own.begin(), own.end(), &totals[i * n_sums()]);
    }
    cell_totals[part] = std::move(own_cells);
  });
  for (std::size_t k = 0; k < targets_.size(); ++k) {
    targets_[k].total = 0;
    for (const std::vector<Cell>& own : cell_totals) targets_[k].total += own[k];
  }
  for (std::size_t i = n_sums(); i < totals.size(); ++i) totals[i % n_sums()] += totals[i];
  totals.resize(n_sums());
  return totals;
}

// The losses of survival times belong to the risk sets, and not to single rows. The held-out rows
// have sets of their own.
MeanLosses Gradients::update_exposures(const double* sums) {
  const Response& response = objective_.response;
  const std::size_t size = padded(response.n_rows);
  scores_.resize(size);
  risks_.resize(size);
  exposure_offsets_.resize(size);
  const auto transform = [size](const double* from, double* to, auto function) {
    vectorised([=] {
      for (std::size_t first = 0; first < size; first += kBlockSize) {
        Block block;
        for (std::size_t i = 0; i < kBlockSize; ++i) block[i] = function(from[first + i]);
        std::copy(block.begin(), block.end(), to + first);
      }
    });
  };
  for (std::size_t row = 0; row < response.n_rows; ++row) {
    scores_[row] = sums[row] + response.offset(row);
  }
  transform(scores_.data(), risks_.data(), [](double score) { return vector_exp(score); });
  const auto evaluate = [&](const double* counts, double* hazards) {
    return objective_.risk_sets->evaluate(scores_.data(), risks_.data(), response.weights,
                                          Weights(counts), hazards);
  };
  double* const offsets = exposure_offsets_.data();
  const double fitted = evaluate(roles_.fitted.data(), offsets);
  transform(offsets, offsets, [](double hazard) { return vector_log(at_least(hazard, 1e-290)); });
  for (std::size_t row = 0; row < response.n_rows; ++row) offsets[row] += response.offset(row);
  return {fitted / fitted_weight_,
          roles_.held_out == nullptr ? 0 : evaluate(roles_.held_out, nullptr), held_out_weight_};
}

// The right scales are known only after a pass. They seldom change from one round to the next, so
// the pass uses the last round's, and is repeated if those prove wrong.
MeanLosses Gradients::update(const double* sums, std::uint64_t key, Team& team) {
  const MeanLosses of_risk_sets = objective_.risk_sets ? update_exposures(sums) : MeanLosses{};
  const std::vector<double> totals = run_pass(sums, key, team);
  bool has_new_scale = false;
  for (std::size_t k = 0; k < targets_.size(); ++k) {
    const double* const own = &totals[kLossSums + k * kOutputSums];
    const CellScale scale{scale_for(own[kAbsoluteGradient]), scale_for(own[kHessian])};
    Target& target = targets_[k];
    has_new_scale |=
        scale.gradient != target.scale.gradient || scale.hessian != target.scale.hessian;
    target.scale = scale;
    target.chance_gain = own[kSquaredGradient] * scale.gradient * scale.gradient /
                         std::max(own[kHessian] * scale.hessian, 1.0);
  }
  if (has_new_scale) run_pass(sums, key, team);
  if (objective_.risk_sets) return of_risk_sets;
  return {totals[kFittedLoss] / fitted_weight_, totals[kHeldOutLoss], held_out_weight_};
}

}  // namespace coppice::boost
