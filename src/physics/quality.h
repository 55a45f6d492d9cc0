#pragma once

#include "physics/fit.h"

namespace pixtrack {

template <class Real>
PIXTRACK_INLINE auto allFinite(const FitValues<Real>& values) {
  Real poison(0.0F);
  PIXTRACK_UNROLL
  for (int i = 0; i < Fits::kValues; ++i) poison = poison + values[i] * 0.0F;
  return poison == 0.0F;
}

template <class Real>
PIXTRACK_INLINE auto passesQualityCuts(const QualityConfig& config, bool triplet, const FitValues<Real>& values) {
  const Real tip = values[1], zip = values[4], pt = values[5], chi2 = values[7];
  const TrackLimits limits = triplet ? config.triplet : config.longer;
  const auto& c = config.chi2Coefficients;
  const Real maxChi2 = config.chi2Scale * polynomial(lesser(pt, Real(config.chi2MaxPt)), c[0], c[1], c[2], c[3]);
  return 3.0F * chi2 < maxChi2 && pt > limits.minPt && magnitude(tip) < limits.maxTip && magnitude(zip) < limits.maxZip;
}

/// Judges and stores fit `row`, and as many after it as `Memory` stores at once.
template <class Memory, class Real>
PIXTRACK_INLINE void storeFit(const QualityConfig& config, bool triplet, const FitValues<Real>& values,
                              const Fits& fits, int32_t row) {
  using Int = decltype(toInt(values[0]));
  const auto finite = allFinite(values);
  const auto columns = fits.values();
  PIXTRACK_UNROLL
  for (int i = 0; i < Fits::kValues; ++i) Memory::store(select(finite, values[i], Real(0.0F)), columns[i] + row);
  const auto code = [](FitStatus status) { return Int(static_cast<int32_t>(status)); };
  const Int verdict =
      select(passesQualityCuts(config, triplet, values), code(FitStatus::kAccepted), code(FitStatus::kRejected));
  Memory::store(select(finite, verdict, code(FitStatus::kFailed)), reinterpret_cast<uint8_t*>(fits.status) + row);
}

/// Compares hit numbers, from the inside out. A list comes before its own extensions.
PIXTRACK_INLINE bool hasEarlierHits(const Tracks& tracks, int32_t a, int32_t b) {
  PIXTRACK_UNROLL
  for (int i = 0; i < kMaxTrackHits; ++i) {
    if (tracks.hit[i][a] != tracks.hit[i][b]) return tracks.hit[i][a] < tracks.hit[i][b];
  }
  return false;
}

/// Of two tracks with the same |tip|, whether `a` is the better. That is common, as a fifth hit is not fitted.
PIXTRACK_INLINE bool winsTie(const Tracks& tracks, int32_t a, int32_t b) {
  const bool sameStart = tracks.hit[0][a] == tracks.hit[0][b] && tracks.hit[1][a] == tracks.hit[1][b];
  return hasEarlierHits(tracks, sameStart ? b : a, sameStart ? a : b);
}

}  // namespace pixtrack
