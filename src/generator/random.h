#pragma once

#include <cmath>
#include <cstdint>

#include "generator/vector3.h"
#include "physics/math.h"

namespace pixtrack::generator {

/// Random numbers that are the same on every machine, which the standard library's distributions are not.
/// Draw at most once in an expression, or in a braced list: C++ leaves any other order to the compiler.
class Random {
 public:
  /// Each `sequence` of a seed is independent of the others.
  Random(uint64_t seed, uint64_t sequence) : state_(mix(mix(seed) + sequence)) {}

  /// Between 0 and 1, both excluded.
  double uniform() { return (static_cast<int64_t>(mix(state_ += 0x9E3779B97F4A7C15) >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  int below(int end) { return static_cast<int>(end * uniform()); }
  bool chance(double probability) { return uniform() < probability; }
  int sign() { return chance(0.5) ? 1 : -1; }

  /// The sum of `shape` exponentials of mean 1.
  double gamma(int shape) {
    double product = 1;
    for (int i = 0; i < shape; ++i) product *= uniform();
    return std::abs(logarithm(product));
  }

  /// Takes time in proportion to `mean`.
  int poisson(double mean) {
    int count = 0;
    while ((mean -= gamma(1)) > 0) ++count;
    return count;
  }

  /// A unit vector in the x-y plane.
  Vector3 azimuth() { return unit(inDisk()); }

  /// Marsaglia's polar method.
  double normal() {
    const Vector3 point = inDisk();
    const double radius2 = dot(point, point);
    return point.x * std::sqrt(2 * std::abs(logarithm(radius2)) / radius2);
  }

  Vector3 anyDirection() { return smeared({}, 1); }

  /// The unit vector `direction`, turned by about `angle` in each of two planes.
  Vector3 smeared(Vector3 direction, double angle) {
    return unit(direction + angle * Vector3{normal(), normal(), normal()});
  }

 private:
  /// SplitMix64 (Steele, Lea and Flood, 2014).
  static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  Vector3 inDisk() {
    while (true) {
      const Vector3 point{uniform(-1, 1), uniform(-1, 1), 0};
      if (dot(point, point) < 1) return point;
    }
  }

  uint64_t state_;
};

}  // namespace pixtrack::generator
