#pragma once

#include <cmath>
#include <limits>

#include "gpusim/ops/ops.h"

namespace gpusim {

/// The bits of a floating-point instruction's mode.
enum FloatMode : uint32_t {
  kToNearest = 0,
  kTowardZero = 1,
  kDownward = 2,
  kUpward = 3,
  kRoundingBits = 3,
  kFlush = 4,
  kSaturate = 8,
  kToWhole = 16,
};

inline uint32_t takeFloatMode(Decoder& decoder) {
  const int rounding = decoder.takeOneOf({"rn", "rz", "rm", "rp"});
  return std::max(rounding, 0) | (decoder.take("ftz") ? kFlush : 0u) | (decoder.take("sat") ? kSaturate : 0u);
}

template <class T>
T flushed(T value) {
  return std::abs(value) < std::numeric_limits<T>::min() ? std::copysign(T(0), value) : value;
}

template <class T>
T saturated(T value) {
  return value > 0 ? std::min(value, T(1)) : 0;
}

/// Single precision has one NaN on a GPU.
template <class T>
T canonical(T value) {
  if constexpr (sizeof(T) == 4) return std::isnan(value) ? std::bit_cast<float>(0x7fffffff) : value;
  return value;
}

}  // namespace gpusim
