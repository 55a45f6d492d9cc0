#pragma once

#include <map>
#include <string_view>

namespace gpusim {

/// What one translation unit holds for one GPU.
struct DeviceCode {
  std::string_view ptx;
  int architecture = 0;
  std::map<std::string_view, int> registers;  ///< of each kernel, if there is machine code too
};

/// Takes the newest PTX that the GPU could run, or else the oldest.
DeviceCode unpackFatbin(const void* wrapper, int computeCapability);

}  // namespace gpusim
