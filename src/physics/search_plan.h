#pragma once

#include <array>

#include "physics/config.h"
#include "physics/doublets.h"

// Links are found from their middle hit: its doublets inward and outward are built, tested against each other and
// forgotten. Nine in ten never get a link, so none is stored. The partners come from lists in azimuth order.
namespace pixtrack {

inline constexpr int kFullCircle = 1 << 16;
inline constexpr int kPhiBinShift = 7;
inline constexpr int kPhiBins = kFullCircle >> kPhiBinShift;

/// The hits of a layer that pass a filter, by azimuth bin. The first bins come again at the end, a full circle on.
struct HitList {
  Layer layer;
  HitFilter filter;

  bool operator==(const HitList&) const = default;
};

/// The doublets of one layer pair, as seen from its hits on a middle layer.
struct Search {
  PairCuts cuts;
  HitFilter middleFilter;
  int32_t maxDphi;
  int32_t list;  ///< of the partners
  bool counted;  ///< a pair between two middle layers is searched from both, and counted from one
};

struct MiddleLayer {
  int32_t list;
  int32_t firstInward, firstOutward, end;  ///< in `SearchPlan::searches`
  float theta;
};

struct SearchPlan {
  static constexpr int kMiddleLayers = 6;
  static constexpr int kMaxLists = kLayerPairs + kLayers;

  int32_t listCount = 0;
  int32_t repeatedBins = 0;
  std::array<HitList, kMaxLists> lists{};
  std::array<MiddleLayer, kMiddleLayers> middles{};
  std::array<Search, 2 * kLayerPairs> searches{};

  /// A list has the start of every bin, and its end.
  PIXTRACK_INLINE int32_t binStarts() const { return kPhiBins + repeatedBins + 1; }
};

SearchPlan planSearches(const Config& config);

/// The bins that can hold a hit's partners, and its azimuth as they count it.
struct PhiWindow {
  int32_t firstBin, endBin;
  float phi;
};

/// `phi` is from 0 to 65535.
PIXTRACK_INLINE PhiWindow windowAround(int32_t phi, int32_t maxDphi) {
  phi += phi < maxDphi ? kFullCircle : 0;
  return {(phi - maxDphi) >> kPhiBinShift, ((phi + maxDphi) >> kPhiBinShift) + 1, toFloat(phi)};
}

/// Which doublets make tracks.
struct ChainRules {
  std::array<uint8_t, kLayers * kLayers> pairOfLayers{};
  uint32_t startingPairs = 0;  ///< a bit for each
  int32_t minHits = 0;
  FishboneConfig fishbone;
};

ChainRules chainRules(const Config& config);

}  // namespace pixtrack
