#include "methods/leaf/model.h"

#include <algorithm>

namespace coppice::leaf {

double* LeafModel::coefficients_of(const Term& term) {
  const std::size_t width = intercepts.size();
  const auto place = std::lower_bound(terms.begin(), terms.end(), term);
  const std::size_t first = (place - terms.begin()) * width;
  if (place == terms.end() || term < *place) {
    terms.insert(place, term);
    coefficients.insert(coefficients.begin() + first, width, 0.0);
  }
  return &coefficients[first];
}

void LeafModel::add(const LeafModel& other, double scale) {
  const std::size_t width = other.intercepts.size();
  intercepts.resize(width);
  for (std::size_t k = 0; k < width; ++k) intercepts[k] += scale * other.intercepts[k];
  for (std::size_t i = 0; i < other.terms.size(); ++i) {
    double* const own = coefficients_of(other.terms[i]);
    for (std::size_t k = 0; k < width; ++k) own[k] += scale * other.coefficients[i * width + k];
  }
}

void LeafModel::evaluate(const Table& table, Span<const Coding> codings, std::size_t row,
                         double* outputs) const {
  const std::size_t width = intercepts.size();
  std::copy(intercepts.begin(), intercepts.end(), outputs);
  for (std::size_t i = 0; i < terms.size();) {
    const Variable variable = terms[i].variable;
    const double x = codings[variable](table.columns[variable][row]);
    for (; i < terms.size() && terms[i].variable == variable; ++i) {
      const double value = terms[i](x);
      if (value == 0) continue;
      for (std::size_t k = 0; k < width; ++k) outputs[k] += value * coefficients[i * width + k];
    }
  }
}

void softmax(Span<double> outputs) {
  const double greatest = *std::max_element(outputs.begin(), outputs.end());
  double sum = 0;
  for (double& output : outputs) {
    output = output == greatest ? 1 : std::exp(output - greatest);
    sum += output;
  }
  const double scale = 1 / sum;
  for (double& output : outputs) output *= scale;
}

}  // namespace coppice::leaf
