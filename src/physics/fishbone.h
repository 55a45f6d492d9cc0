#pragma once

#include "physics/config.h"
#include "physics/math.h"

namespace pixtrack {

template <class Real>
struct DoubletVector {
  Real x, y, z, length2;
};

template <class Real>
PIXTRACK_INLINE auto areParallel(const FishboneConfig& config, const DoubletVector<Real>& a,
                                 const DoubletVector<Real>& b) {
  return square(a.x * b.x + a.y * b.y + a.z * b.z) >= config.minCosineSquared * (a.length2 * b.length2);
}

}  // namespace pixtrack
