#pragma once

#include "formats/conditions.h"
#include "formats/products.h"
#include "physics/config.h"
#include "physics/math.h"

namespace pixtrack {

// Pixels at a chip's inner border are twice as wide. `lowerEdge` is in pitches.
struct Rows {
  static constexpr int kLast = kModuleRows - 1;
  static constexpr float kCentre = 81;

  template <class Int>
  static PIXTRACK_INLINE Int indexOf(Int key) {
    return key & kKeyRowMask;
  }
  template <class Int>
  static PIXTRACK_INLINE Int lowerEdge(Int row) {
    return row + lesser(greater(row - (kChipRows - 1), Int(0)), Int(2));
  }
};

struct Columns {
  static constexpr int kLast = kModuleColumns - 1;
  static constexpr float kCentre = 216;

  template <class Int>
  static PIXTRACK_INLINE Int indexOf(Int key) {
    return (key & kKeyColumnMask) >> kKeyColumnShift;
  }
  template <class Int>
  static PIXTRACK_INLINE Int lowerEdge(Int column) {
    const Int chip = (column * 1261) >> 16;  // column / 52, which vector units cannot divide
    return column + (chip << 1) + lesser(column - chip * kChipColumns, Int(1));
  }
};

template <class Real, class Int>
struct AxisMeasurement {
  Real position, variance;
  Int size;
};

/// A cluster's position along its rows or columns, from its corners' keys and the charges on its two edges.
template <class Direction, class Real, class Int>
PIXTRACK_INLINE AxisMeasurement<Real, Int> measure(const ModuleGeometry& module, const ModuleAxis& axis, float pitch,
                                                   float edgeError, Int lowKey, Int highKey, Real lowCharge,
                                                   Real highCharge) {
  const Int low = Direction::indexOf(lowKey), high = Direction::indexOf(highKey);
  const Int begin = Direction::lowerEdge(low), innerBegin = Direction::lowerEdge(low + 1);
  const Int innerEnd = Direction::lowerEdge(high), end = Direction::lowerEdge(high + 1);
  const Int edgePitches = (innerBegin - begin) + (end - innerEnd);
  const auto single = low == high, atEdge = low == 0 || high == Direction::kLast;

  const Real middle = axis.shift + pitch * (toFloat(innerBegin + innerEnd) * 0.5F - Direction::kCentre);
  const Real drift =
      magnitude(module.thickness * ((middle - axis.origin) * (-1.0F / module.originZ)) - axis.chargeWidth);
  const Real width = select(high == low + 1 && drift <= pitch, drift, pitch * (toFloat(edgePitches) * 0.5F));
  const Real imbalance = (highCharge - lowCharge) / (highCharge + lowCharge);

  const Int size = lesser(((end - begin) << 3) - toInt(8.0F * magnitude(imbalance)), Int(1023));
  const Real singleError = select(edgePitches > 2, Real(axis.errorSingleWide), Real(axis.errorSingle));
  const Real error = select(atEdge, Real(edgeError), select(single, singleError, Real(axis.errorLong)));
  // A single pixel's imbalance is 0.
  return {middle + 0.5F * width * imbalance, error * error, select(atEdge, -size, size)};
}

/// 32768 is pi. The result is in the range of a 16-bit integer.
template <class Real>
PIXTRACK_INLINE auto integerAzimuth(Real x, Real y) {
  using Int = decltype(toInt(x));
  const Real sum = magnitude(x) + magnitude(y);
  const Real ratio = select(sum > 0.0F, (magnitude(x) - magnitude(y)) / sum, Real(0.0F));
  const Real t = select(x < 0.0F, -ratio, ratio);
  const Real offset =
      t * polynomial(t * t, -10422.177734375F, 3349.97412109375F, -1525.589599609375F, 406.64190673828125F);
  const Int azimuth = select(x < 0.0F, Int(24576), Int(8192)) + toInt(offset);
  return ((select(y < 0.0F, -azimuth, azimuth) + 32768) & 65535) - 32768;
}

/// Makes hit `hit` of cluster `cluster`, and as many after them as `Memory` loads and stores at once.
template <class Memory>
PIXTRACK_INLINE void buildHit(const HitConfig& config, const SensorLayout& layout, const ModuleGeometry& module,
                              const Clusters& clusters, int32_t cluster, const Hits& hits, int32_t hit) {
  const auto low = Memory::load(clusters.low + cluster), high = Memory::load(clusters.high + cluster);
  const auto across =
      measure<Rows>(module, module.x, layout.pitchX, config.edgeErrorX, low, high,
                    Memory::load(clusters.chargeLowRow + cluster), Memory::load(clusters.chargeHighRow + cluster));
  const auto along = measure<Columns>(module, module.y, layout.pitchY, config.edgeErrorY, low, high,
                                      Memory::load(clusters.chargeLowColumn + cluster),
                                      Memory::load(clusters.chargeHighColumn + cluster));
  const auto global = [&](int i) {
    return across.position * module.x.direction[i] + along.position * module.y.direction[i] + module.centre[i] -
           layout.beamSpot[i];
  };
  const auto x = global(0), y = global(1), z = global(2);
  Memory::store(low >> kKeyModuleShift, hits.module + hit);
  Memory::store(across.position, hits.xLocal + hit);
  Memory::store(along.position, hits.yLocal + hit);
  Memory::store(across.variance, hits.varX + hit);
  Memory::store(along.variance, hits.varY + hit);
  Memory::store(across.size, hits.sizeX + hit);
  Memory::store(along.size, hits.sizeY + hit);
  Memory::store(x, hits.x + hit);
  Memory::store(y, hits.y + hit);
  Memory::store(z, hits.z + hit);
  Memory::store(squareRoot(x * x + y * y), hits.r + hit);
  Memory::store(integerAzimuth(x, y), hits.iphi + hit);
}

}  // namespace pixtrack
