#include "methods/mars/backward.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace coppice::mars {
namespace {

// Sums of squares below this share of the total are rounding error. Making them equal lets the
// smallest of several exact fits win.
constexpr double kLeastRss = 1e-13;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Submodel::Submodel(const ForwardModel& grown)
    : grown_(&grown),
      terms_(grown.terms.size()),
      duals_(terms_.size(), std::vector<double>(terms_.size())),
      effects_(grown.basis.n_responses(), std::vector<double>(terms_.size())),
      rss_(grown.basis.rss()) {
  std::iota(terms_.begin(), terms_.end(), 0);
  for (std::size_t d = 0; d < terms_.size(); ++d) {
    for (std::size_t m = 0; m <= d; ++m) duals_[m][d] = grown.basis.recipe(d)[m];
    for (std::size_t k = 0; k < effects_.size(); ++k) effects_[k][d] = grown.basis.effects(d)[k];
  }
}

double Submodel::rss() const { return std::max(rss_, kLeastRss * grown_->total); }

std::vector<double> Submodel::coefficients() const {
  std::vector<double> result;
  for (std::size_t k = 0; k < effects_.size(); ++k) {
    for (std::size_t m = 0; m < terms_.size(); ++m) {
      const double centre = m == 0 ? grown_->centres[k] : 0;
      result.push_back(centre + dot(duals_[m], effects_[k]) * grown_->scales[terms_[m]]);
    }
  }
  return result;
}

std::size_t Submodel::least_useful() const {
  std::size_t weakest = terms_.size() - 1;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t m = terms_.size(); m-- > 1;) {
    double loss = 0;
    for (const std::vector<double>& effects : effects_) {
      const double coefficient = dot(duals_[m], effects);
      loss += coefficient * coefficient;
    }
    loss /= squared_length(duals_[m]);
    if (loss < least) {
      least = loss;
      weakest = m;
    }
  }
  return weakest;
}

// A term's dual is the one direction that no other term needs. A Householder reflection makes it
// the last direction, which is then cut off.
void Submodel::drop(std::size_t position) {
  std::vector<double> normal = std::move(duals_[position]);
  duals_.erase(duals_.begin() + position);
  terms_.erase(terms_.begin() + position);
  normal.back() += std::copysign(std::sqrt(squared_length(normal)), normal.back());
  const double scale = 2 / squared_length(normal);
  const auto reflect_and_cut = [&](std::vector<double>& vector) {
    const double step = scale * dot(vector, normal);
    for (std::size_t d = 0; d < vector.size(); ++d) vector[d] -= step * normal[d];
    const double lost = vector.back();
    vector.pop_back();
    return lost * lost;
  };
  for (std::vector<double>& dual : duals_) reflect_and_cut(dual);
  for (std::vector<double>& effects : effects_) rss_ += reflect_and_cut(effects);
}

}  // namespace coppice::mars
