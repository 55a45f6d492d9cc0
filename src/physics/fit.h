#pragma once

#include <array>

#include "formats/conditions.h"
#include "formats/products.h"
#include "physics/config.h"
#include "physics/math.h"

// What every fit starts from and ends with.
namespace pixtrack {

/// A hit's position, its two local variances and its module's two axes.
inline constexpr int kFitInputs = 11;

PIXTRACK_INLINE std::array<float, kFitInputs> fitInputs(const Hits& hits, const ModuleGeometry* modules, int32_t hit) {
  const auto &u = modules[hits.module[hit]].x.direction, &v = modules[hits.module[hit]].y.direction;
  return {hits.x[hit], hits.y[hit], hits.z[hit], hits.varX[hit], hits.varY[hit], u[0], u[1], u[2], v[0], v[1], v[2]};
}

template <class Real>
struct FitHit {
  std::array<Real, kFitInputs> input;

  PIXTRACK_INLINE Vector2<Real> xy() const { return {input[0], input[1]}; }
  PIXTRACK_INLINE Real z() const { return input[2]; }
  /// The variances along `radial`, and along `tilt * tangent + lift * z`.
  PIXTRACK_INLINE std::array<Real, 2> variances(Vector2<Real> radial, Vector2<Real> tangent, Real tilt,
                                                Real lift) const {
    const Vector2<Real> u{input[5], input[6]}, v{input[8], input[9]};
    return {input[3] * square(dot(u, radial)) + input[4] * square(dot(v, radial)),
            input[3] * square(tilt * dot(u, tangent) + lift * input[7]) +
                input[4] * square(tilt * dot(v, tangent) + lift * input[10])};
  }
};

/// Highland's formula: the variance of the angle after `length` of material. `scale` is a constant over p².
template <class Real>
PIXTRACK_INLINE Real scatteringOver(const FitConfig& config, Real scale, Real length) {
  const Real thickness = magnitude(length) * config.radiationLengthsPerCm;
  return scale * thickness * square(1.0 + 0.038 * logarithm(thickness));
}

/// The helix through the first, middle and last hit, and each hit as seen from it.
template <class Real, int kHits>
struct ReferenceHelix {
  Real charge, radius, inverseMomentum2;
  Real cosine, sine;                                           ///< of the dip angle
  std::array<Vector2<Real>, kHits> radial;                     ///< unit vectors from the centre
  std::array<Real, kHits> arc, radialOffset, radialVariance;   ///< in x-y
  std::array<Real, kHits> path, normalOffset, normalVariance;  ///< along the track, and across it in s-z
  std::array<Real, kHits - 1> scattering;                      ///< the variance of the angle that each segment adds

  PIXTRACK_INLINE ReferenceHelix(const FitConfig& config, const std::array<FitHit<Real>, kHits>& hits) {
    constexpr double kPi = std::numbers::pi;
    const Vector2<Real> first = hits[0].xy(), last = hits[kHits - 1].xy();
    const Vector2<Real> a = hits[kHits / 2].xy() - first, b = last - first;
    const Vector2<Real> toCentre =
        0.5 / cross(a, b) * Vector2<Real>{norm2(a) * b.y - norm2(b) * a.y, norm2(b) * a.x - norm2(a) * b.x};
    const Vector2<Real> centre = first + toCentre;
    radius = squareRoot(norm2(toCentre));
    charge = select(cross(hits[1].xy() - first, last - hits[kHits - 2].xy()) > 0.0, Real(-1.0), Real(1.0));

    std::array<Real, kHits> angle;
    PIXTRACK_UNROLL
    for (int i = 0; i < kHits; ++i) {
      const Vector2<Real> rho = hits[i].xy() - centre;
      const Real distance = squareRoot(norm2(rho));
      angle[i] = arcTangent(cross(centre, rho), -dot(centre, rho));
      radial[i] = 1.0 / distance * rho;
      radialOffset[i] = distance - radius;
      arc[i] = charge * radius * angle[i];
    }
    Real turn = angle[kHits - 1] - angle[0];
    turn = turn + select(turn > kPi, Real(-2 * kPi), select(turn < -kPi, Real(2 * kPi), Real(0.0)));
    const Real slope = (hits[kHits - 1].z() - hits[0].z()) / (charge * radius * turn);
    cosine = 1.0 / squareRoot(1.0 + slope * slope);
    sine = slope * cosine;

    PIXTRACK_UNROLL
    for (int i = 0; i < kHits; ++i) {
      path[i] = cosine * arc[i] + sine * hits[i].z();
      normalOffset[i] = cosine * hits[i].z() - sine * arc[i];
      // The benchmark takes this tangent for either charge.
      const auto variances = hits[i].variances(radial[i], {-radial[i].y, radial[i].x}, sine, cosine);
      radialVariance[i] = variances[0];
      normalVariance[i] = variances[1];
    }

    inverseMomentum2 = square(cosine / lesser(config.field * radius, Real(config.maxScatteringPt)));
    const Real scale = config.scatteringScale * square(0.0136) * inverseMomentum2;
    PIXTRACK_UNROLL
    for (int i = 0; i < kHits - 1; ++i) scattering[i] = scatteringOver(config, scale, path[i + 1] - path[i]);
  }
};

template <class Real>
struct CircleFit {
  Real phi, tip, curvature, chi2;
  Real varPhi, covPhiTip, covPhiCurvature, varTip, covTipCurvature, varCurvature;
};

template <class Real>
struct LineFit {
  Real cotTheta, zip, chi2;
  Real varCot, covCotZip, varZip;
};

/// A line in s-z, from its offset from the reference helix at `path` and its slope against it.
template <class Real>
struct LineAtBeam {
  Real cotTheta, zip;
  Real cotPerSlope, zipPerSlope, zipPerOffset;

  template <int kHits>
  PIXTRACK_INLINE LineAtBeam(const ReferenceHelix<Real, kHits>& helix, Real path, Real offset, Real slope) {
    const Real scale = 1.0 / (helix.cosine - slope * helix.sine);
    cotTheta = (helix.sine + slope * helix.cosine) * scale;
    zip = (offset - slope * path) * scale;
    cotPerSlope = scale * scale;
    zipPerSlope = (zip * helix.sine - path) * scale;
    zipPerOffset = scale;
  }
};

/// In the order of `Fits::values`.
template <class Real>
using FitValues = std::array<Real, Fits::kValues>;

template <int kHits, class Real>
PIXTRACK_INLINE FitValues<Real> fitValues(const FitConfig& config, const CircleFit<Real>& circle,
                                          const LineFit<Real>& line) {
  const double perField = 1 / config.field;
  return {circle.phi,
          circle.tip,
          circle.curvature * perField,
          line.cotTheta,
          line.zip,
          config.field / magnitude(circle.curvature),
          inverseSinh(line.cotTheta),
          (circle.chi2 + line.chi2) * (1.0 / (2 * kHits - 5)),
          circle.varPhi,
          circle.covPhiTip,
          circle.covPhiCurvature * perField,
          circle.varTip,
          circle.covTipCurvature * perField,
          circle.varCurvature * square(perField),
          line.varCot,
          line.covCotZip,
          line.varZip};
}

}  // namespace pixtrack
