#pragma once

#include <cstdint>

namespace pixtrack {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kWholeWarp = ~0U;

/// The most blocks that a multiprocessor holds, for kernels whose block is one warp.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
inline constexpr int kLoneWarpsPerSm = 32;
#else
inline constexpr int kLoneWarpsPerSm = 16;
#endif

__device__ __forceinline__ int laneIndex() { return threadIdx.x % kWarpSize; }
__device__ __forceinline__ unsigned lanesBefore() { return (1U << laneIndex()) - 1; }

/// Takes `rows` rows of a table for the whole warp, and returns the first.
__device__ __forceinline__ uint32_t reserveForWarp(int32_t& count, int32_t rows) {
  return __shfl_sync(kWholeWarp, laneIndex() == 0 ? atomicAdd(&count, rows) : 0, 0);
}

/// Sorts any number of items. `order(i, j)`, with i < j, must swap the two if they are out of order.
template <class Order, class Barrier>
__device__ __forceinline__ void bitonicSort(uint32_t count, uint32_t thread, uint32_t threads, Order&& order,
                                            Barrier&& barrier) {
  for (uint32_t sorted = 1; sorted < count; sorted *= 2) {
    for (uint32_t gap = sorted; gap > 0; gap /= 2) {
      // The first step mirrors, so that every step orders upwards and missing items can count as the largest.
      const uint32_t partner = gap == sorted ? 2 * gap - 1 : gap;
      for (uint32_t pair = thread;; pair += threads) {
        const uint32_t i = 2 * pair - (pair & (gap - 1));
        if (i >= count) break;
        if ((i ^ partner) < count) order(i, i ^ partner);
      }
      barrier();  // the next step reads what other threads swapped
    }
  }
}

}  // namespace pixtrack
