#pragma once

#include "physics/fit.h"

// The Riemann fit: A. Strandlie, J. Wroldsen, R. Frühwirth and B. Lillekjendlie, Comput. Phys. Commun. 131 (2000) 95.
// A circle is a plane through the hits once they are lifted onto the paraboloid w = u² + v². With the origin on the
// first hit and u along the track, that plane is v = a + b u + c w. A hit's residual in v is then its distance from
// the circle, so the fit is linear and needs no eigenvector.
namespace pixtrack {

/// The covariance of the hits' distances from the circle, as L D L'.
template <class Real, int kHits>
class RadialCovariance {
 public:
  using AtHits = std::array<Real, kHits>;

  PIXTRACK_INLINE RadialCovariance(const ReferenceHelix<Real, kHits>& helix,
                                   const std::array<FitHit<Real>, kHits>& hits) {
    // Scattering at one hit turns the rest of the track about it.
    const auto arm = [&](int from, int to) { return cross(helix.radial[from], hits[to].xy() - hits[from].xy()); };
    const auto kink = [&](int at) {
      return (at == 0 ? helix.scattering[0] : helix.scattering[at - 1] + helix.scattering[at]) / square(helix.cosine);
    };
    PIXTRACK_UNROLL
    for (int i = 0; i < kHits; ++i) {
      AtHits row;  // of L D
      PIXTRACK_UNROLL
      for (int j = 0; j <= i; ++j) {
        row[j] = j == i ? helix.radialVariance[i] : Real(0.0);
        PIXTRACK_UNROLL
        for (int k = 0; k < j; ++k) row[j] = row[j] + kink(k) * arm(k, i) * arm(k, j) - row[k] * lower_[j][k];
        if (j < i) lower_[i][j] = row[j] * weight_[j];
      }
      weight_[i] = 1.0 / row[i];
    }
  }

  /// Takes values to the basis in which the covariance is diagonal. `product` works in that basis.
  PIXTRACK_INLINE void decorrelate(AtHits& values) const {
    PIXTRACK_UNROLL
    for (int i = 1; i < kHits; ++i) {
      PIXTRACK_UNROLL
      for (int j = 0; j < i; ++j) values[i] = values[i] - lower_[i][j] * values[j];
    }
  }

  PIXTRACK_INLINE Real product(const AtHits& a, const AtHits& b) const {
    Real sum(0.0);
    PIXTRACK_UNROLL
    for (int i = 0; i < kHits; ++i) sum = sum + a[i] * weight_[i] * b[i];
    return sum;
  }

 private:
  std::array<AtHits, kHits> lower_;
  AtHits weight_;
};

/// The coefficients of v = a + b u + c w, or a change in them.
template <class Real>
struct Plane {
  Real a, b, c;
};

template <class Real>
struct PlaneFit {
  Plane<Real> best;
  std::array<Plane<Real>, 3> error;  ///< directions in which the errors are independent
  std::array<Real, 3> variance;      ///< along each
  Real chi2;
};

/// Least squares by Gram-Schmidt, from the hits' 1, u, w and v.
template <class Real, int kHits>
PIXTRACK_INLINE PlaneFit<Real> fitPlane(const RadialCovariance<Real, kHits>& covariance,
                                        std::array<std::array<Real, kHits>, 4> columns) {
  PIXTRACK_UNROLL
  for (auto& column : columns) covariance.decorrelate(column);
  std::array<Real, 3> variance;
  std::array<std::array<Real, 4>, 3> share;  // of each column in the later ones
  PIXTRACK_UNROLL
  for (int p = 0; p < 3; ++p) {
    variance[p] = 1.0 / covariance.product(columns[p], columns[p]);
    PIXTRACK_UNROLL
    for (int q = p + 1; q < 4; ++q) {
      share[p][q] = covariance.product(columns[p], columns[q]) * variance[p];
      PIXTRACK_UNROLL
      for (int i = 0; i < kHits; ++i) columns[q][i] = columns[q][i] - share[p][q] * columns[p][i];
    }
  }
  const Real zero(0.0), one(1.0), c = share[2][3], b = share[1][3] - c * share[1][2];
  return {.best = {share[0][3] - b * share[0][1] - c * share[0][2], b, c},
          .error = {{{one, zero, zero},
                     {-share[0][1], one, zero},
                     {share[0][1] * share[1][2] - share[0][2], -share[1][2], one}}},
          .variance = variance,
          .chi2 = covariance.product(columns[3], columns[3])};
}

/// The circle as seen from the beam, of a plane whose frame has this origin and these axes.
template <class Real>
PIXTRACK_INLINE CircleFit<Real> circleOf(const PlaneFit<Real>& plane, Vector2<Real> origin, Vector2<Real> u,
                                         Vector2<Real> v) {
  // The circle is c |P|² + normal . P + offset = 0, and on it the left side's gradient has length `steepness`.
  const auto [a, b, c] = plane.best;
  const Vector2<Real> normal = b * u - v - 2.0 * c * origin;
  const Real offset = a - dot(b * u - v, origin) + c * norm2(origin);
  const Real steepness = squareRoot(1.0 + b * b - 4.0 * a * c), length = squareRoot(norm2(normal));
  const Real perSteepness = 1.0 / steepness, perLength = 1.0 / length, perSum = 1.0 / (length + steepness);
  const Real tip = 2.0 * offset * perSum, curvature = 2.0 * c * perSteepness;

  std::array<Real, 3> dPhi, dTip, dCurvature;
  PIXTRACK_UNROLL
  for (int i = 0; i < 3; ++i) {
    const auto [da, db, dc] = plane.error[i];
    const Vector2<Real> dNormal = db * u - 2.0 * dc * origin;
    const Real dOffset = da - db * dot(u, origin) + dc * norm2(origin);
    const Real dSteepness = (b * db - 2.0 * (a * dc + c * da)) * perSteepness;
    dPhi[i] = cross(normal, dNormal) * square(perLength);
    dTip[i] = (2.0 * dOffset - tip * (dot(normal, dNormal) * perLength + dSteepness)) * perSum;
    dCurvature[i] = (2.0 * dc - curvature * dSteepness) * perSteepness;
  }
  const auto covariance = [&](const std::array<Real, 3>& f, const std::array<Real, 3>& g) {
    return f[0] * plane.variance[0] * g[0] + f[1] * plane.variance[1] * g[1] + f[2] * plane.variance[2] * g[2];
  };
  return {.phi = arcTangent(-normal.x, normal.y),
          .tip = tip,
          .curvature = curvature,
          .chi2 = plane.chi2,
          .varPhi = covariance(dPhi, dPhi),
          .covPhiTip = covariance(dPhi, dTip),
          .covPhiCurvature = covariance(dPhi, dCurvature),
          .varTip = covariance(dTip, dTip),
          .covTipCurvature = covariance(dTip, dCurvature),
          .varCurvature = covariance(dCurvature, dCurvature)};
}

template <class Real, int kHits>
PIXTRACK_INLINE CircleFit<Real> fitRiemannCircle(const ReferenceHelix<Real, kHits>& helix,
                                                 const std::array<FitHit<Real>, kHits>& hits) {
  const Vector2<Real> origin = hits[0].xy(), radial = helix.radial[0];
  const Real side = select(cross(radial, hits[1].xy() - origin) > 0.0, Real(1.0), Real(-1.0));
  const Vector2<Real> v = side * radial, u{-v.y, v.x};  // v points to the track's right
  std::array<std::array<Real, kHits>, 4> columns;
  PIXTRACK_UNROLL
  for (int i = 0; i < kHits; ++i) {
    const Vector2<Real> point = hits[i].xy() - origin;
    columns[0][i] = Real(1.0);
    columns[1][i] = dot(u, point);
    columns[2][i] = norm2(point);
    columns[3][i] = dot(v, point);
  }
  return circleOf(fitPlane<Real, kHits>({helix, hits}, columns), origin, u, v);
}

}  // namespace pixtrack
