#pragma once

#include "physics/broken_line.h"
#include "physics/riemann.h"

namespace pixtrack {

template <FitMethod kMethod, int kHits, class Real>
PIXTRACK_INLINE FitValues<Real> fitTrack(const FitConfig& config, const std::array<FitHit<Real>, kHits>& hits) {
  const ReferenceHelix<Real, kHits> helix(config, hits);
  if constexpr (kMethod == FitMethod::kRiemann) {
    return fitValues<kHits>(config, fitRiemannCircle<Real, kHits>(config, helix, hits),
                            fitStraightLine<Real, kHits>(config, helix, hits));
  } else {
    return fitValues<kHits>(config, fitBrokenCircle<Real, kHits>(helix, hits), fitBrokenLine(helix));
  }
}

/// Calls `f(method, hits, shortest, longest)` for each group of tracks, by their lengths, that is fitted with the same
/// number of hits. The first two are compile-time constants.
template <class F>
void forEachFitGroup(const FitConfig& config, F&& f) {
  const auto withMethod = [&](auto method) {
    f(method, std::integral_constant<int, 3>{}, 3, 3);
    f(method, std::integral_constant<int, 4>{}, 4, config.allFiveHits ? 4 : 5);
    if (config.allFiveHits) f(method, std::integral_constant<int, 5>{}, 5, 5);
  };
  if (config.method == FitMethod::kRiemann) {
    withMethod(std::integral_constant<FitMethod, FitMethod::kRiemann>{});
  } else {
    withMethod(std::integral_constant<FitMethod, FitMethod::kBrokenLine>{});
  }
}

}  // namespace pixtrack
