#pragma once

#include "physics/config.h"
#include "physics/math.h"

namespace pixtrack {

/// The limit that `isStraight` takes.
PIXTRACK_INLINE float straightness(const LinkConfig& config, float theta) { return square(theta / config.minPt); }

/// Whether two doublets, each given as (dr, dz) from its inner hit to its outer, are in line in r-z.
template <class Real>
PIXTRACK_INLINE auto isStraight(float limit, Vector2<Real> inner, Vector2<Real> outer) {
  const Vector2<Real> chord = inner + outer;
  const Real dr2 = chord.x * chord.x;
  return square(cross(inner, outer)) <= (dr2 + chord.y * chord.y) * (limit * dr2);
}

/// Whether the circle through three hits is wide enough and passes near the beam. Hits in a line give a NaN, or a
/// curvature of 0, and fail.
template <class Real>
PIXTRACK_INLINE auto isCircleFromBeam(const LinkConfig& config, Real maxDca, Vector2<Real> inner, Vector2<Real> middle,
                                      Vector2<Real> outer) {
  const Vector2<Real> a = inner - middle, b = outer - middle;
  const Vector2<Real> toCentre{norm2(a) * b.y - norm2(b) * a.y, norm2(b) * a.x - norm2(a) * b.x};
  const Real inverseLength = 1.0F / squareRoot(norm2(toCentre));
  const Real curvature = 2.0F * cross(a, b) * inverseLength;
  const Real centreDistance = squareRoot(norm2(curvature * middle + inverseLength * toCentre));  // in radii
  return curvature <= config.maxCurvature && magnitude(centreDistance - 1.0F) < maxDca * magnitude(curvature);
}

}  // namespace pixtrack
