#pragma once

#include "algorithms/vertex_seeds.h"

namespace pixtrack {

struct VertexFit {
  float z, weight, chi2, pt2;
  int32_t ndof;  ///< -1 if no track is left
};

/// Fits and splits the vertex of one founder, whose tracks are among rows `begin` to `end`.
template <class Group>
class VertexFitter {
 public:
  PIXTRACK_INLINE VertexFitter(const Group& group, const VertexConfig& config, const VertexTracks& input,
                               int32_t founder, int32_t begin, int32_t end)
      : group_(group), config_(config), in_(input), founder_(founder), begin_(begin), end_(end) {}

  /// Fits the tracks on one side. Those beyond `maxChi2` leave for good, without a new mean.
  PIXTRACK_INLINE VertexFit fit(int32_t side, float maxChi2) const {
    const auto moments = sums<2>([&](int32_t i) {
      const float weight = in_.side[i] == side ? in_.weight[i] : 0;
      return std::array{weight, weight * in_.z[i]};
    });
    const float z = moments[1] / moments[0];
    const auto [chi2, pt2, count] = sums<3>([&](int32_t i) {
      if (in_.side[i] != side) return std::array<float, 3>{};
      const float pull2 = square(in_.z[i] - z) * in_.weight[i];
      if (pull2 <= maxChi2) return std::array{pull2, in_.pt2[i], 1.0F};
      in_.side[i] = kNone;
      return std::array<float, 3>{};
    });
    const float ndof = count - 1;
    return {z, chi2 > 0 && ndof > 0 ? moments[0] * (ndof / chi2) : moments[0], chi2, pt2, toInt(ndof)};
  }

  /// Moves tracks to side 1 if a poor vertex is really two.
  PIXTRACK_INLINE bool split(const VertexFit& whole) const {
    if (whole.ndof < config_.splitMinNdof || whole.chi2 < config_.splitMinChi2PerNdof * toFloat(whole.ndof))
      return false;
    assign([&](float z) { return z >= whole.z; });
    float separation = 0;
    for (int iteration = 0; iteration < config_.splitIterations; ++iteration) {
      const auto moments = sums<4>([&](int32_t i) {
        const float low = in_.side[i] == 0 ? in_.weight[i] : 0, high = in_.side[i] == 1 ? in_.weight[i] : 0;
        return std::array{low, low * in_.z[i], high, high * in_.z[i]};
      });
      separation = -1;
      if (moments[0] == 0 || moments[2] == 0) break;
      const float low = moments[1] / moments[0], high = moments[3] / moments[2];
      separation = square(low - high) / (1 / moments[0] + 1 / moments[2]);
      if (!assign([&](float z) { return magnitude(z - low) >= magnitude(z - high); })) break;
    }
    if (separation >= config_.splitMinSeparation) return true;
    assign([](float) { return false; });
    return false;
  }

 private:
  template <size_t kTerms, class F>
  PIXTRACK_INLINE std::array<float, kTerms> sums(F&& terms) const {
    return group_.sums(begin_, end_,
                       [&](int32_t i) { return in_.founder[i] == founder_ ? terms(i) : std::array<float, kTerms>{}; });
  }

  /// Returns whether a track moved.
  template <class SideOf>
  PIXTRACK_INLINE bool assign(SideOf&& sideOf) const {
    const auto moves = sums<1>([&](int32_t i) {
      const int32_t side = sideOf(in_.z[i]);
      const bool moved = in_.side[i] != kNone && in_.side[i] != side;
      if (moved) in_.side[i] = side;
      return std::array{moved ? 1.0F : 0.0F};
    });
    return moves[0] > 0;
  }

  const Group& group_;
  const VertexConfig& config_;
  const VertexTracks& in_;
  int32_t founder_, begin_, end_;
};

}  // namespace pixtrack
