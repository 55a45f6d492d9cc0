#include <cub/block/block_scan.cuh>

#include "cuda/stages.h"
#include "physics/hits.h"

namespace pixtrack {
namespace kernels {

constexpr int kHitThreads = 256;

/// A thread for each cluster. Every block first works out where each group's hits start, which saves a launch.
__global__ void __launch_bounds__(kHitThreads)
    buildHits(const HitConfig config, const ConditionsView conditions, const Device<Clusters> input,
              const ClusterRanks ranks, const Device<Hits> output, const LayerStarts layerStarts) {
  constexpr int kItems = kModuleGroups / kHitThreads + 1;
  using Scan = cub::BlockScan<int32_t, kHitThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ int32_t groupStart[kItems * kHitThreads];
  const uint32_t slot = blockIdx.y;
  const Clusters clusters = input.filled(slot);
  const Hits hits = output.room(slot);

  int32_t items[kItems];
  for (int i = 0; i < kItems; ++i) {
    const int group = threadIdx.x * kItems + i;
    items[i] = group < kModuleGroups && clusters.size > 0 ? ranks.groupSize[slot][group] : 0;
  }
  Scan(storage).ExclusiveSum(items, items);
  for (int i = 0; i < kItems; ++i) groupStart[threadIdx.x * kItems + i] = items[i];
  __syncthreads();  // any thread may need any group's start
  if (blockIdx.x == 0 && threadIdx.x <= kLayers) {
    layerStarts.hit[slot][threadIdx.x] = groupStart[groupOfModule(firstModule(threadIdx.x))];
  }

#pragma unroll 1
  for (int32_t row = blockIdx.x * kHitThreads + threadIdx.x; row < clusters.size; row += gridDim.x * kHitThreads) {
    const int module = clusters.low[row] >> kKeyModuleShift;
    const int32_t hit = groupStart[groupOfModule(module)] + ranks.rankInGroup[slot][row];
    const int64_t charge = clusters.charge[row];
    const ModuleGeometry geometry = conditions.modules[module];
    buildHit<ThreadMemory>(config, conditions.layout, geometry, clusters, row, hits, hit);
    hits.charge[hit] = charge;
  }
}

}  // namespace kernels

void buildHits(const Setup& setup, const DeviceInput& input, const Device<Clusters>& clusters,
               const ClusterRanks& ranks, Batch& batch, Device<Hits>& hits, LayerStarts& layerStarts) {
  hits = batch.tableBeside<Hits>(clusters);
  layerStarts.hit = batch.array<int32_t>(kLayers + 1);
  batch.launch("buildHits", kernels::buildHits, {{batch.width(16, 64), batch.slots()}, kernels::kHitThreads},
               setup.config.hits, input.conditions, clusters, ranks, hits, layerStarts);
}

}  // namespace pixtrack
