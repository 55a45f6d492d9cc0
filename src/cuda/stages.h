#pragma once

#include "algorithms/ntuplets.h"
#include "cuda/batch.h"
#include "framework/setup.h"

// The GPU plugins, and the products that only they share.
namespace pixtrack {

// A warp clusters a group of modules: fewer where they are busier, for about 150 pixels. No group spans two layers.
inline constexpr int kB2Groups = (firstModule(kB3) - firstModule(kB2)) / 2;
inline constexpr int kModulesPerOuterGroup = 8;
inline constexpr int kInnerGroups = firstModule(kB2) + kB2Groups;
inline constexpr int kModuleGroups = kInnerGroups + (kModules - firstModule(kB3)) / kModulesPerOuterGroup;

PIXTRACK_INLINE constexpr int firstModuleOfGroup(int group) {
  if (group >= kInnerGroups) return firstModule(kB3) + (group - kInnerGroups) * kModulesPerOuterGroup;
  return group + (group > firstModule(kB2) ? group - firstModule(kB2) : 0);
}

PIXTRACK_INLINE constexpr int groupOfModule(int module) {
  if (module >= firstModule(kB3)) return kInnerGroups + (module - firstModule(kB3)) / kModulesPerOuterGroup;
  return module >= firstModule(kB2) ? (module + firstModule(kB2)) / 2 : module;
}

/// The clusters are in any order. A cluster's hit is its rank plus the sizes of the groups before its own.
struct ClusterRanks {
  PerEvent<int32_t> rankInGroup;
  PerEvent<int32_t> groupSize;
};

/// The first hit of each layer, and the number of hits.
struct LayerStarts {
  PerEvent<int32_t> hit;
};

struct DeviceNtuplets {
  Device<Doublets> doublets;
  Device<TrackDoublets> trackDoublets;
  Counters<FitCounts> fitCounts;
  Device<FitQueue> fitQueue;
};

struct DeviceLinkCounts {
  Counters<int64_t> doublets;
};

/// A row for each word of the FEDs, and the stretch of rows that holds each module's pixels.
struct ModuleRange {
  uint32_t invertedBegin, end;  ///< so that both start at 0 and only rise
};

void decodePixels(const Setup& setup, const DeviceInput& input, Batch& batch, Device<Pixels>& pixels,
                  const PerEvent<ModuleRange>& ranges, const Counters<DigiCounts>& counts);
void findClusters(const Setup& setup, const Device<Pixels>& pixels, const PerEvent<ModuleRange>& ranges, Batch& batch,
                  Device<Clusters>& clusters, ClusterRanks& ranks, const Counters<DigiCounts>& counts);
void buildHits(const Setup& setup, const DeviceInput& input, const Device<Clusters>& clusters,
               const ClusterRanks& ranks, Batch& batch, Device<Hits>& hits, LayerStarts& layerStarts);
void findLinks(const Setup& setup, const Device<Hits>& hits, const LayerStarts& layerStarts, Batch& batch,
               Device<Links>& links, DeviceLinkCounts& counts);
void findTracks(const Setup& setup, const Device<Hits>& hits, const Device<Links>& links,
                const DeviceLinkCounts& linkCounts, Batch& batch, Device<Tracks>& tracks, DeviceNtuplets& ntuplets,
                Counters<DoubletCounts>& counts);
void fitTracks(const Setup& setup, const DeviceInput& input, const Device<Hits>& hits, const Device<Tracks>& tracks,
               const DeviceNtuplets& ntuplets, Batch& batch, Device<Fits>& fits);
void cleanTracks(const Device<Hits>& hits, const Device<Tracks>& tracks, const DeviceNtuplets& ntuplets,
                 const Device<Fits>& fits, Batch& batch, Device<Qualities>& qualities);
void findVertices(const Setup& setup, const Device<Tracks>& tracks, const Device<Fits>& fits,
                  const Device<Qualities>& qualities, Batch& batch, Device<Vertices>& vertices,
                  Device<TrackVertices>& trackVertices);

class Registry;
void addGpuPlugins(Registry& registry);

}  // namespace pixtrack
