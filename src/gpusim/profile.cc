#include "gpusim/profile.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "gpusim/output_file.h"

namespace gpusim {
namespace {

using Json = nlohmann::ordered_json;

double ratio(double part, double whole) { return whole ? part / whole : 0; }

Json timingOf(const Counts& counts, const Gpu& gpu) {
  const auto stalls = std::span(counts).subspan(kStallCycles);
  const double stalled = std::accumulate(stalls.begin(), stalls.end(), 0.);
  Json shares;
  for (size_t cause = 0; cause < kStalls; ++cause)
    shares[std::string(kStallNames[cause])] = ratio(stalls[cause], stalled);
  return {{"timed_launches", counts[kTimedLaunches]},
          {"sampled", counts[kSampledLaunches] > 0},
          {"cycles", counts[kCycles]},
          {"time_us", double(counts[kCycles]) / gpu.coreMHz},
          {"ipc", ratio(counts[kInstructions], counts[kSmCycles])},
          {"achieved_occupancy", ratio(counts[kWarpCycles], counts[kSmCycles] * gpu.maxWarps)},
          {"l1_hit_rate", ratio(counts[kL1Hits], counts[kL1Reads])},
          {"l2_hit_rate", ratio(counts[kL2Hits], counts[kL2Reads])},
          {"timed_warps", counts[kTimedWarps]},
          {"inst_executed", counts[kInstructions]},
          {"inst_per_warp", ratio(counts[kInstructions], counts[kTimedWarps])},
          {"inst_fp_64", counts[kFp64Lanes]},
          {"l2_read_transactions", counts[kL2Reads]},
          {"l2_write_transactions", counts[kL2Writes]},
          {"dram_read_transactions", counts[kDramReads]},
          {"dram_write_transactions", counts[kDramWrites]},
          {"shared_load_transactions", counts[kSharedLoads]},
          {"shared_store_transactions", counts[kSharedStores]},
          {"main_stall", kStallNames[std::ranges::max_element(stalls) - stalls.begin()]},
          {"stalls", shares}};
}

Json jsonOf(const KernelProfile& kernel, const Gpu& gpu) {
  Json json{{"name", kernel.name}, {"launches", kernel.launches}};
  if (const auto& work = kernel.work) {
    json.update({{"warp_instructions", work->warpInstructions},
                 {"active_lanes", ratio(work->laneInstructions, work->warpInstructions)},
                 {"sectors", work->sectors}});
  }
  json.update({{"blocks", kernel.blocks}, {"warps", kernel.warps}, {"registers", kernel.registers}});
  if (kernel.counts[kTimedLaunches]) json.update(timingOf(kernel.counts, gpu));
  return json;
}

void printTable(std::vector<KernelProfile> kernels, const Gpu& gpu) {
  std::erase_if(kernels, [](const KernelProfile& kernel) { return kernel.counts[kTimedLaunches] == 0; });
  std::ranges::sort(kernels, {},
                    [](const KernelProfile& kernel) { return std::pair(~kernel.counts[kCycles], kernel.name); });
  uint64_t cycles = 0, sampled = 0;
  for (const KernelProfile& kernel : kernels) {
    cycles += kernel.counts[kCycles];
    sampled += kernel.counts[kSampledLaunches];
  }
  fmt::print("\nModelled by gpusim, not measured: {} at {} MHz, memory at {} MHz, one launch at a time\n", gpu.name,
             gpu.coreMHz, gpu.memoryMHz);
  fmt::print(
      "launches   time/us  share   IPC  occupancy  L1 hits  L2 hits     L2/MB   DRAM/MB  main stall    kernel\n");
  for (const KernelProfile& kernel : kernels) {
    const Counts& counts = kernel.counts;
    const Json timing = timingOf(counts, gpu);
    const auto percent = [&](const char* field) { return 100 * timing[field].get<double>(); };
    const auto megabytes = [&](Count reads, Count writes) {
      return (counts[reads] + counts[writes]) * kSectorBytes / 1e6;
    };
    fmt::print("{:8} {:9.1f}{}{:5.1f}% {:5.2f} {:9.0f}% {:7.0f}% {:7.0f}% {:9.2f} {:9.2f}  {:12}  {}\n",
               counts[kTimedLaunches], timing["time_us"].get<double>(), counts[kSampledLaunches] ? '*' : ' ',
               100 * ratio(counts[kCycles], cycles), timing["ipc"].get<double>(), percent("achieved_occupancy"),
               percent("l1_hit_rate"), percent("l2_hit_rate"), megabytes(kL2Reads, kL2Writes),
               megabytes(kDramReads, kDramWrites), timing["main_stall"].get<std::string>(), kernel.name);
  }
  fmt::print("{:>8} {:9.1f}\n", "total", double(cycles) / gpu.coreMHz);
  if (sampled) fmt::print("* scaled up from a sample of the blocks\n");
  if (std::fflush(stdout) != 0) fail("cannot print the table: {}", std::strerror(errno));
}

}  // namespace

void Profile::addLaunch(const LaunchShape& shape, const std::optional<Work>& work, const Counts& counts) {
  const auto found = std::ranges::find(kernels, shape.name, &KernelProfile::name);
  KernelProfile& kernel = found == kernels.end() ? kernels.emplace_back() : *found;
  kernel.name = shape.name;
  kernel.registers = shape.registers;
  ++kernel.launches;
  kernel.blocks += shape.blocks;
  kernel.warps += shape.blocks * shape.warps();
  std::ranges::transform(kernel.counts, counts, kernel.counts.begin(), std::plus{});
  if (!work) return;
  Work& total = kernel.work ? *kernel.work : kernel.work.emplace();
  total.warpInstructions += work->warpInstructions;
  total.laneInstructions += work->laneInstructions;
  total.sectors += work->sectors;
  bytesToDevice += work->bytesFromHost;
  bytesToHost += work->bytesToHost;
}

void Profile::report(const Settings& settings) const {
  if (!settings.counters.empty()) {
    Json list = Json::array();
    for (const KernelProfile& kernel : kernels) list.push_back(jsonOf(kernel, settings.gpu));
    Json all{{"kernels", list},
             {"runtime_calls", runtimeCalls},
             {"peak_device_bytes", peakDeviceBytes},
             {"bytes_to_device", bytesToDevice},
             {"bytes_to_host", bytesToHost},
             {"calls", calls}};
    if (settings.timing.enabled) all["gpu"] = Json::parse(serialize(settings))["gpu"];
    OutputFile(settings.counters).commit(all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  }
  if (settings.timing.enabled) printTable(kernels, settings.gpu);
}

}  // namespace gpusim
