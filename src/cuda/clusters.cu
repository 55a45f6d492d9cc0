#include "cuda/stages.h"
#include "cuda/warp.cuh"
#include "physics/clusters.h"

namespace pixtrack {
namespace kernels {

/// A warp's pixels and its work on them.
template <class Index>
struct PixelGroup {
  int32_t size = 0;
  int32_t* key{};
  uint16_t* charge{};
  int32_t* next{};  ///< a cluster is a list that starts at its root
  Index *parent{}, *root{};

  PIXTRACK_INLINE void columns(auto&& f) { f(key, charge, next, parent, root); }
};

/// Groups with more pixels work in global memory.
constexpr int kSharedPixels = 448;
using SpilledPixels = PixelGroup<int32_t>;

struct ClusterOutput {
  Clusters clusters;
  int32_t* rankInGroup;
  int32_t& count;
};

/// Copies the pixels of the modules in `occupied`, a bit each, as far as they fit. Returns their number.
/// Lane i has the range of module `firstModule + i`.
template <class Index>
__device__ __forceinline__ int32_t gatherPixels(const Pixels& pixels, int firstModule, unsigned occupied,
                                                ModuleRange range, const PixelGroup<Index>& group) {
  int32_t count = 0;
  for (; occupied != 0; occupied &= occupied - 1) {
    const int which = __ffs(occupied) - 1;
    const uint32_t end = __shfl_sync(kWholeWarp, range.end, which);
#pragma unroll 1
    for (uint32_t first = ~__shfl_sync(kWholeWarp, range.invertedBegin, which); first < end; first += kWarpSize) {
      const uint32_t row = min(first + laneIndex(), end - 1);
      const int32_t key = __ldg(pixels.key + row);
      const uint16_t charge = __ldg(pixels.charge + row);
      const bool belongs = key >> kKeyModuleShift == firstModule + which && first + laneIndex() < end;
      const unsigned takers = __ballot_sync(kWholeWarp, belongs);
      const int32_t place = count + __popc(takers & lanesBefore());
      if (belongs && place < group.size) {
        group.key[place] = key;
        group.charge[place] = charge;
      }
      count += __popc(takers);
    }
  }
  __syncwarp();  // other lanes read these pixels
  return count;
}

template <class Index>
__device__ __forceinline__ void sortIfNeeded(const PixelGroup<Index>& group) {
  bool disordered = false;
#pragma unroll 1
  for (int32_t i = 1 + laneIndex(); i < group.size; i += kWarpSize) disordered |= group.key[i - 1] > group.key[i];
  if (!__any_sync(kWholeWarp, disordered)) return;
  __syncwarp();  // the swaps follow every lane's check
  const auto order = [&](uint32_t i, uint32_t j) {
    if (group.key[i] <= group.key[j]) return;
    group.key[i] = std::exchange(group.key[j], group.key[i]);
    group.charge[i] = std::exchange(group.charge[j], group.charge[i]);
  };
  bitonicSort(group.size, laneIndex(), kWarpSize, order, [] { __syncwarp(); });
}

struct Neighbours {
  int32_t parent;  ///< an earlier pixel that it touches, or itself
  int32_t bridge;  ///< another that may not yet be connected to that one, or `kNone`
};

__device__ __forceinline__ Neighbours earlierNeighbours(const int32_t* keys, int32_t i) {
  const int32_t key = keys[i], step = i > 0 ? key - keys[i - 1] : kKeyColumnStep;
  int32_t touched = i, diagonal = kNone;
  bool beside = false;
  // A second copy of a pixel has nothing new to touch.
#pragma unroll 1
  for (int32_t j = step > 0 ? i - 1 : -1; j >= 0; --j) {
    const int32_t gap = key - keys[j];
    if (gap > kFarthestInLastColumn) break;
    touched = gap >= kNearestInLastColumn ? j : touched;
    diagonal = gap == kNearestInLastColumn ? j : diagonal;
    beside |= gap == kKeyColumnStep;
  }
  const int32_t parent = step <= 1 ? i - 1 : touched;
  return {parent, beside || diagonal == parent ? kNone : diagonal};
}

/// Builds the forest of `rootOf`.
template <class Index>
__device__ __forceinline__ void connectPixels(const PixelGroup<Index>& group) {
#pragma unroll 1
  for (int32_t first = 0; first < group.size; first += kWarpSize) {
    const int32_t i = first + laneIndex();
    auto [parent, bridge] = i < group.size ? earlierNeighbours(group.key, i) : Neighbours{i, kNone};
    if (parent < first) parent = group.parent[parent];
    // Five doublings cross the warp, and keep the trees flat.
    for (int jump = 0; jump < 5; ++jump) {
      const int32_t further = __shfl_sync(kWholeWarp, parent, parent);
      parent = parent >= first ? further : parent;
    }
    if (i < group.size) {
      group.parent[i] = parent;
      group.next[i] = kNone;
    }
    __syncwarp();  // later pixels read these parents
    if (bridge != kNone && group.parent[bridge] == parent) bridge = kNone;
    // Bridges are rare, so they can take turns and need no atomics.
    for (unsigned waiting = __ballot_sync(kWholeWarp, bridge != kNone); waiting != 0; waiting &= waiting - 1) {
      __syncwarp();  // no lane is still reading
      if (laneIndex() == __ffs(waiting) - 1) unite(group.parent, i, bridge);
      __syncwarp();  // the next lane reads what this one changed
    }
  }
}

/// Strings each pixel on its root's list, and returns the number of roots.
template <class Index>
__device__ __forceinline__ int32_t listClusters(const PixelGroup<Index>& group) {
  int32_t roots = 0;
#pragma unroll 1
  for (int32_t first = 0; first < group.size; first += kWarpSize) {
    const int32_t i = first + laneIndex(), root = i < group.size ? rootOf(group.parent, i) : kNone;
    const unsigned areRoots = __ballot_sync(kWholeWarp, root == i);
    if (root == i) {
      group.root[roots + __popc(areRoots & lanesBefore())] = i;
    } else if (root != kNone) {
      group.next[i] = atomicExch(&group.next[root], i);
    }
    roots += __popc(areRoots);
  }
  __syncwarp();  // a lane walks what others listed
  return roots;
}

/// Returns the number of clusters kept.
template <class Sum, class Index>
__device__ __forceinline__ int32_t clusterGroup(const PixelConfig& config, const PixelGroup<Index>& group,
                                                const ClusterOutput& output) {
  sortIfNeeded(group);
  connectPixels(group);
  const int32_t roots = listClusters(group);
  int32_t kept = 0;
#pragma unroll 1
  for (int32_t first = 0; first < roots; first += kWarpSize) {
    const bool present = first + laneIndex() < roots;
    Sum edge[kEdges] = {kNoEdge, kNoEdge, kNoEdge, kNoEdge}, edgeCharge[kEdges] = {}, total = 0;
#pragma unroll 1
    for (int32_t i = present ? group.root[first + laneIndex()] : kNone; i != kNone; i = group.next[i]) {
      const int32_t key = group.key[i];
      const Sum charge = group.charge[i];
      for (int k = 0; k < kEdges; ++k)
        addToEdge<Sum>(edge[k], edgeCharge[k], (key ^ edgeFlip(k)) & edgeMask(k), charge);
      total += charge;
    }
    const bool keep = present && passesChargeCut(config, edge[2], total);
    const unsigned keepers = __ballot_sync(kWholeWarp, keep);
    const int32_t rank = __popc(keepers & lanesBefore());
    const int32_t row = reserveForWarp(output.count, __popc(keepers)) + rank;
    if (keep && row < output.clusters.size) {
      storeCluster(output.clusters, row, edge, edgeCharge, total);
      output.rankInGroup[row] = kept + rank;
    }
    kept += __popc(keepers);
  }
  return kept;
}

/// A warp for each group of modules.
__global__ void __launch_bounds__(kWarpSize, kLoneWarpsPerSm)
    findClusters(const __grid_constant__ PixelConfig config, const Device<Pixels> allPixels,
                 const PerEvent<ModuleRange> ranges, const Device<SpilledPixels> spill, const Device<Clusters> clusters,
                 const ClusterRanks ranks, const Counters<DigiCounts> counts) {
  __shared__ int32_t key[kSharedPixels], next[kSharedPixels];
  __shared__ uint16_t charge[kSharedPixels], parent[kSharedPixels], root[kSharedPixels];
  static_assert(kSharedPixels <= kPixelsIn32Bits);
  // The busiest groups of all events start first.
  const uint32_t slot = blockIdx.x, index = blockIdx.y;
  const int first = firstModuleOfGroup(index), module = first + laneIndex();
  const ModuleRange range = module < firstModuleOfGroup(index + 1) ? ranges[slot][module] : ModuleRange{};
  const unsigned occupied = __ballot_sync(kWholeWarp, range.end > 0);
  const Pixels pixels = allPixels.room(slot);
  const ClusterOutput output{clusters.room(slot), ranks.rankInGroup[slot], clusters.rows[slot]};

  PixelGroup<uint16_t> group{kSharedPixels, key, charge, next, parent, root};
  const int32_t size = gatherPixels(pixels, first, occupied, range, group);
  int32_t kept = 0;
  if (size <= kSharedPixels) {
    group.size = size;
    kept = clusterGroup<int32_t>(config, group, output);
  } else if (const int32_t begin = reserveForWarp(spill.rows[slot], size); begin + size <= spill.capacity()) {
    SpilledPixels large = spill.room(slot);
    large.size = size;
    large.columns([&](auto*&... column) { ((column += begin), ...); });
    gatherPixels(pixels, first, occupied, range, large);
    kept = clusterGroup<int64_t>(config, large, output);
  }
  if (laneIndex() == 0) {
    ranks.groupSize[slot][index] = kept;
    atomicAdd(&counts[slot].modules, __popc(occupied));
    atomicAdd(&counts[slot].clusters, kept);
  }
}

}  // namespace kernels

void findClusters(const Setup& setup, const Device<Pixels>& pixels, const PerEvent<ModuleRange>& ranges, Batch& batch,
                  Device<Clusters>& clusters, ClusterRanks& ranks, const Counters<DigiCounts>& counts) {
  const auto spill = batch.scratchTable<kernels::SpilledPixels>({"pixels", 60'000});
  clusters = batch.table<Clusters>({"hits", 26'000, kMaxHits});
  ranks = {batch.array<int32_t>(clusters.capacity()), batch.array<int32_t>(kModuleGroups)};
  batch.launch("findClusters", kernels::findClusters, {{batch.slots(), kModuleGroups}, kWarpSize}, setup.config.pixels,
               pixels, ranges, spill, clusters, ranks, counts);
}

}  // namespace pixtrack
