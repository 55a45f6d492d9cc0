#include <cub/block/block_scan.cuh>

#include "cuda/hit_lists.h"

namespace pixtrack {
namespace kernels {

constexpr int kSortThreads = 256;

/// A block for each list: a counting sort by azimuth bin.
__global__ void __launch_bounds__(kSortThreads)
    sortHits(const __grid_constant__ SearchPlan plan, const Device<Hits> allHits, const LayerStarts layerStarts,
             const HitLists lists) {
  constexpr int kItems = kPhiBins / kSortThreads;
  using Scan = cub::BlockScan<int32_t, kSortThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ int32_t cursor[kPhiBins], firstRow, endRow;
  const uint32_t slot = blockIdx.x, index = blockIdx.y;
  const HitList list = plan.lists[index];
  const Hits hits = allHits.room(slot);
  const int32_t begin = layerStarts.hit[slot][list.layer], end = layerStarts.hit[slot][list.layer + 1];
  const auto forEachHit = [&](auto&& f) {
#pragma unroll 2
    for (int32_t hit = begin + threadIdx.x; hit < end; hit += kSortThreads) {
      const float z = __ldg(hits.z + hit), size = cutSize(__ldg(hits.sizeY + hit));
      const int32_t phi = static_cast<uint16_t>(__ldg(hits.iphi + hit));
      if (list.filter(z, size)) f(hit, phi, z, size);
    }
  };

  for (int i = 0; i < kItems; ++i) cursor[threadIdx.x * kItems + i] = 0;
  __syncthreads();  // counting starts from zeros
  forEachHit([&](int32_t, int32_t phi, float, float) { atomicAdd(&cursor[phi >> kPhiBinShift], 1); });
  __syncthreads();  // the scan reads the counts
  int32_t start[kItems], total;
  for (int i = 0; i < kItems; ++i) start[i] = cursor[threadIdx.x * kItems + i];
  Scan(storage).ExclusiveSum(start, start, total);
  for (int i = 0; i < kItems; ++i) {
    const int bin = threadIdx.x * kItems + i;
    cursor[bin] = start[i];
    if (bin == plan.repeatedBins) {
      firstRow = atomicAdd(&lists.rows.rows[slot], total + start[i]);
      endRow = firstRow + total + start[i];
    }
  }
  __syncthreads();  // every thread needs the cursors and the list's place
  if (endRow > lists.rows.capacity()) return;

  const int32_t first = firstRow;
  int32_t* binStart = lists.binStart[slot] + index * plan.binStarts();
  for (int i = 0; i < kItems; ++i) {
    const int bin = threadIdx.x * kItems + i;
    binStart[bin] = first + start[i];
    if (bin <= plan.repeatedBins) binStart[kPhiBins + bin] = first + total + start[i];
  }
  const SortedHits sorted = lists.rows.room(slot);
  forEachHit([&](int32_t hit, int32_t phi, float z, float size) {
    const float r = __ldg(hits.r + hit);
    const int32_t row = first + atomicAdd(&cursor[phi >> kPhiBinShift], 1);
    sorted.row[row] = {{z, r, toFloat(phi), size}};
    sorted.hit[row] = hit;
    if (phi >> kPhiBinShift >= plan.repeatedBins) return;
    sorted.row[row + total] = {{z, r, toFloat(phi + kFullCircle), size}};
    sorted.hit[row + total] = hit;
  });
}

}  // namespace kernels

HitLists sortHits(const SearchPlan& plan, const Device<Hits>& hits, const LayerStarts& layerStarts, Batch& batch) {
  const HitLists lists{batch.scratchTable<SortedHits>({"sorted hits", 44'000}),
                       batch.scratchArray<int32_t>(plan.listCount * plan.binStarts())};
  batch.launch("sortHits", kernels::sortHits, {{batch.slots(), unsigned(plan.listCount)}, kernels::kSortThreads}, plan,
               hits, layerStarts, lists);
  return lists;
}

}  // namespace pixtrack
