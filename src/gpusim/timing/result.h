#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpusim {

/// What a warp waits for.
enum Stall : uint8_t {
  kDependency,
  kIssue,
  kPipe,
  kBranch,
  kFetch,
  kBarrier,
  kSharedMemory,
  kMemoryQueue,
  kMemoryLatency,
  kStalls
};

inline constexpr std::array<std::string_view, kStalls> kStallNames{
    "dependency", "issue", "pipe", "branch", "fetch", "barrier", "shared", "memory_queue", "memory"};

/// What the timing model counts. Transactions are sectors, or for shared memory passes over the banks.
enum Count : uint8_t {
  kTimedLaunches,
  kSampledLaunches,
  kTimedWarps,
  kCycles,
  kSmCycles,
  kWarpCycles,
  kInstructions,
  kFp64Lanes,
  kL1Reads,
  kL1Hits,
  kL2Reads,
  kL2Writes,
  kL2Hits,
  kDramReads,
  kDramWrites,
  kSharedLoads,
  kSharedStores,
  kStallCycles,  ///< the first of one for each Stall
  kCounts = kStallCycles + int(kStalls)
};

using Counts = std::array<uint64_t, kCounts>;

}  // namespace gpusim
