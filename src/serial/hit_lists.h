#pragma once

#include "formats/products.h"
#include "framework/arena.h"
#include "physics/search_plan.h"

namespace pixtrack {

/// All of a plan's lists, one after another. Each ends with a vector's worth of rows that pass no cut.
struct SortedHits {
  int32_t size = 0;
  float *z{}, *r{}, *phi{}, *clusterSize{};
  int32_t* hit{};

  void columns(auto&& f) { f(z, r, phi, clusterSize, hit); }
};

struct HitLists {
  SortedHits rows;
  std::array<const int32_t*, SearchPlan::kMaxLists> binStart;
};

/// The first hit of each layer, and the number of hits.
std::array<int32_t, kLayers + 1> layerStarts(const Hits& hits);

HitLists sortHits(const SearchPlan& plan, const Hits& hits, Arena& arena);

}  // namespace pixtrack
