#pragma once

#include <cmath>
#include <vector>

namespace pixtrack::reference {

using Real = long double;
using Vector = std::vector<Real>;
using Matrix = std::vector<Vector>;

inline Matrix zeros(size_t rows, size_t columns) { return {rows, Vector(columns)}; }

inline Matrix transposed(const Matrix& a) {
  Matrix result = zeros(a[0].size(), a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < a[0].size(); ++j) result[j][i] = a[i][j];
  }
  return result;
}

inline Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix result = zeros(a.size(), b[0].size());
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b[0].size(); ++j) {
      for (size_t k = 0; k < b.size(); ++k) result[i][j] += a[i][k] * b[k][j];
    }
  }
  return result;
}

/// Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
inline Matrix inverse(Matrix a) {
  for (size_t p = 0; p < a.size(); ++p) {
    const Real pivot = a[p][p];
    a[p][p] = 1;
    for (Real& value : a[p]) value /= pivot;
    for (size_t i = 0; i < a.size(); ++i) {
      if (i == p) continue;
      const Real factor = a[i][p];
      a[i][p] = 0;
      for (size_t j = 0; j < a.size(); ++j) a[i][j] -= factor * a[p][j];
    }
  }
  return a;
}

inline Matrix diagonal(const Vector& values) {
  Matrix result = zeros(values.size(), values.size());
  for (size_t i = 0; i < values.size(); ++i) result[i][i] = values[i];
  return result;
}

/// By central differences.
Matrix jacobian(const auto& function, const Vector& at, Real step) {
  Matrix columns;
  for (size_t j = 0; j < at.size(); ++j) {
    Vector above = at, below = at;
    above[j] += step;
    below[j] -= step;
    Vector& column = columns.emplace_back(function(above));
    const Vector lower = function(below);
    for (size_t i = 0; i < column.size(); ++i) column[i] = (column[i] - lower[i]) / (2 * step);
  }
  return transposed(columns);
}

struct Estimate {
  Vector values;
  Matrix covariance;
  Real chi2;

  /// The estimate of `function(values)`, with errors propagated linearly.
  Estimate transformed(const auto& function) const {
    const Matrix slopes = jacobian(function, values, 1e-8L);
    return {function(values), slopes * covariance * transposed(slopes), chi2};
  }

  /// With a further, independent value of 0.
  Estimate withNoise(Real variance) const {
    Estimate wider = *this;
    wider.values.push_back(0);
    for (Vector& row : wider.covariance) row.push_back(0);
    wider.covariance.emplace_back(wider.values.size()).back() = variance;
    return wider;
  }
};

/// Solves the normal equations for `residuals` that are linear in their unknowns and have this covariance.
Estimate leastSquares(size_t unknowns, const auto& residuals, const Matrix& covariance) {
  const Vector origin(unknowns);
  const Matrix design = jacobian(residuals, origin, 1), weights = inverse(covariance);
  const Matrix errors = inverse(transposed(design) * weights * design);
  Vector best = (Matrix{residuals(origin)} * weights * design * errors)[0];
  for (Real& value : best) value = -value;
  const Matrix left{residuals(best)};
  return {best, errors, (left * weights * transposed(left))[0][0]};
}

}  // namespace pixtrack::reference
