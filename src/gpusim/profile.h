#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpusim/machine/launch.h"

namespace gpusim {

struct KernelProfile {
  std::string name;
  uint64_t launches = 0;
  uint64_t blocks = 0;
  uint64_t warps = 0;
  Work work;
};

/// What a run has done so far.
struct Profile {
  std::vector<KernelProfile> kernels;  ///< in the order of their first launch
  std::map<std::string, uint64_t, std::less<>> calls;
  uint64_t runtimeCalls = 0;
  uint64_t peakDeviceBytes = 0;
  uint64_t bytesToDevice = 0;
  uint64_t bytesToHost = 0;

  KernelProfile& addLaunch(const std::string& name, uint64_t blocks, uint64_t warpsPerBlock, const Work& work);
  std::string json() const;
};

}  // namespace gpusim
