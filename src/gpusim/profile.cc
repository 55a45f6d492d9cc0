#include "gpusim/profile.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gpusim {
namespace {

using Json = nlohmann::ordered_json;

double ratio(double part, double whole) { return whole ? part / whole : 0; }

}  // namespace

KernelProfile& Profile::addLaunch(const std::string& name, uint64_t blocks, uint64_t warpsPerBlock, const Work& work) {
  const auto found = std::ranges::find(kernels, name, &KernelProfile::name);
  KernelProfile& kernel = found == kernels.end() ? kernels.emplace_back() : *found;
  kernel.name = name;
  ++kernel.launches;
  kernel.blocks += blocks;
  kernel.warps += blocks * warpsPerBlock;
  kernel.work.warpInstructions += work.warpInstructions;
  kernel.work.laneInstructions += work.laneInstructions;
  kernel.work.sectors += work.sectors;
  bytesToDevice += work.bytesFromHost;
  bytesToHost += work.bytesToHost;
  return kernel;
}

std::string Profile::json() const {
  Json list = Json::array();
  for (const KernelProfile& kernel : kernels) {
    list.push_back({{"name", kernel.name},
                    {"launches", kernel.launches},
                    {"warp_instructions", kernel.work.warpInstructions},
                    {"active_lanes", ratio(kernel.work.laneInstructions, kernel.work.warpInstructions)},
                    {"sectors", kernel.work.sectors},
                    {"blocks", kernel.blocks},
                    {"warps", kernel.warps}});
  }
  const Json all{{"kernels", list},
                 {"runtime_calls", runtimeCalls},
                 {"peak_device_bytes", peakDeviceBytes},
                 {"bytes_to_device", bytesToDevice},
                 {"bytes_to_host", bytesToHost},
                 {"calls", calls}};
  return all.dump(2) + "\n";
}

}  // namespace gpusim
