#include "gpusim/timing/gpu.h"

#include <algorithm>

#include "gpusim/machine/lanes.h"

namespace gpusim {

// Registers go to a warp in units of 256 from its scheduler's share, and shared memory to a block in units of 128
// bytes.
int Gpu::residentBlocks(uint64_t threads, int registersPerThread, uint64_t sharedBytes) const {
  const uint64_t warps = roundUp(threads, kLanes) / kLanes;
  const uint64_t warpsByRegisters =
      registers / schedulers / roundUp(std::max(registersPerThread, 1) * kLanes, 256) * schedulers;
  const uint64_t blockBytes = std::max<uint64_t>(roundUp(sharedBytes + reservedSharedBytes(), 128), 1);
  return std::min(
      {uint64_t(maxBlocks), maxWarps / warps, warpsByRegisters / warps, uint64_t(sharedKiB) * 1024 / blockBytes});
}

}  // namespace gpusim
