#pragma once

#include <algorithm>
#include <cstddef>

// How a job's memory is shared out. These are limits: a stream takes only what its events need.
namespace pixtrack {

/// Without --maxMemory: a process's limit on the host.
inline size_t defaultHostBudget(size_t available, int ranksOnNode) { return available / 4 * 3 / ranksOnNode; }

/// Without --maxMemory: a job's limit on a GPU. It is an eighth, so that eight jobs fit, but grows up to a half if
/// that would leave a stream too little for pile-up 200.
inline size_t defaultGpuBudget(size_t free, int streamsOnGpu) {
  constexpr size_t kComfortable = size_t{256} << 20;
  return std::clamp(streamsOnGpu * kComfortable, free / 8, free / 2);
}

/// A larger input is streamed.
inline size_t largestHeldInput(size_t hostBudget) { return hostBudget / 2; }

}  // namespace pixtrack
