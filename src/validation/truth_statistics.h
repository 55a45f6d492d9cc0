#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "framework/ranks.h"

// These only count, so the order of events and tracks changes no figure. With no entry, a figure is NaN.
namespace pixtrack {

class Rate {
 public:
  void add(bool passes) { ++counts_[passes]; }
  void sumOver(Ranks& ranks) { ranks.sum(counts_); }

  uint64_t total() const { return counts_[0] + counts_[1]; }
  double value() const { return total() > 0 ? static_cast<double>(counts_[1]) / total() : NAN; }

 private:
  std::array<uint64_t, 2> counts_{};
};

/// How far values lie from zero.
class Spread {
 public:
  void add(float value) { ++counts_[std::clamp(binOf(std::abs(value)), kFirstBin, kLastBin) - kFirstBin]; }
  void sumOver(Ranks& ranks) { ranks.sum(counts_); }

  /// The half-width that holds 68.3% of the values.
  double resolution() const { return quantile(0.6827); }
  /// The sigma of a Gaussian with the same median magnitude, which the tails hardly move.
  double coreWidth() const { return quantile(0.5) / 0.6745; }

 private:
  // A float's leading bits number the bins: 32 for each factor of two, from 2^-24 to 2^8.
  static constexpr int kShift = 18;
  static constexpr int kFirstBin = (127 - 24) << 5, kLastBin = (127 + 8) << 5;
  static int binOf(float magnitude) { return std::bit_cast<int32_t>(magnitude) >> kShift; }
  static double lowEdge(int bin) { return std::bit_cast<float>(bin << kShift); }

  double quantile(double fraction) const {
    double left = fraction * std::accumulate(counts_.begin(), counts_.end(), 0.0);
    for (int bin = kFirstBin; bin <= kLastBin; ++bin) {
      const double count = counts_[bin - kFirstBin];
      if (count > 0 && left <= count) return std::lerp(lowEdge(bin), lowEdge(bin + 1), left / count);
      left -= count;
    }
    return NAN;
  }

  std::vector<uint64_t> counts_ = std::vector<uint64_t>(kLastBin - kFirstBin + 1);
};

}  // namespace pixtrack
