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
  static constexpr int kMaxSearchesOneWay = 4;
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
template <class Int>
struct PhiWindow {
  Int firstBin, endBin, phi;
};

/// `phi` is from 0 to 65535.
template <class Int>
PIXTRACK_INLINE PhiWindow<Int> windowAround(Int phi, int32_t maxDphi) {
  phi = select(phi < maxDphi, phi + kFullCircle, phi);
  return {(phi - maxDphi) >> kPhiBinShift, ((phi + maxDphi) >> kPhiBinShift) + 1, phi};
}

/// Which doublets make tracks.
struct ChainRules {
  static constexpr int kModulesPerLayerEntry = 16;

  std::array<uint8_t, kLayers * kLayers> pairOfLayers{};
  std::array<uint8_t, kModules / kModulesPerLayerEntry> layerOfModules{};
  uint32_t startingPairs = 0;  ///< a bit for each
  int32_t minHits = 0;
  FishboneConfig fishbone;

  PIXTRACK_INLINE int pairOf(uint32_t innerModule, uint32_t outerModule) const {
    return pairOfLayers[layerOfModules[innerModule / kModulesPerLayerEntry] * kLayers +
                        layerOfModules[outerModule / kModulesPerLayerEntry]];
  }
};

ChainRules chainRules(const Config& config);

}  // namespace pixtrack
