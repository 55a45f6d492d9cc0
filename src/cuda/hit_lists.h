#pragma once

#include "cuda/stages.h"

namespace pixtrack {

struct alignas(16) SortedHit : DoubletHit<float> {};

/// All of a plan's lists, in any order.
struct SortedHits {
  int32_t size = 0;
  SortedHit* row{};
  int32_t* hit{};

  PIXTRACK_INLINE void columns(auto&& f) { f(row, hit); }
};

struct HitLists {
  Device<SortedHits> rows;
  PerEvent<int32_t> binStart;  ///< `SearchPlan::binStarts` for each list
};

/// The lists are scratch of the calling plugin.
HitLists sortHits(const SearchPlan& plan, const Device<Hits>& hits, const LayerStarts& layerStarts, Batch& batch);

}  // namespace pixtrack
