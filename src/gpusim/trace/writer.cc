#include "gpusim/trace/writer.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "gpusim/output_file.h"
#include "gpusim/trace/macsim_record.h"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxBlocks = 65536;
constexpr size_t kFetchWidth = 4, kReadBatch = 1000;  // Macsim's

// Below the kernels' own PCs.
constexpr Operation kBarrier{.opcode = Opcode::BAR, .pc = 0xfd0, .target = 0xfe0};
constexpr Operation kPadding{.opcode = Opcode::NOP, .pc = 0xfe0, .target = 0xff0};
constexpr Operation kExit{.opcode = Opcode::EXIT, .pc = 0xff0, .target = 0x1000};

BlockTrace excerpt(const BlockTrace& block, Range range) {
  BlockTrace part{block.index, {}};
  for (const auto& steps : block.warps) {
    auto& kept = part.warps.emplace_back();
    uint64_t number = 0;
    for (const Step& step : std::span(steps).first(steps.size() - 1)) {
      number += !step.continues;
      if (range.contains(number)) kept.push_back(step);
    }
  }
  finishWarps(part, kBarrier, kExit);
  return part;
}

/// Macsim crashes on two barriers in one fetch, and runs the last record if that is alone in its batch. NOPs avoid
/// both.
std::vector<MacsimRecord> recordsOf(const std::vector<Step>& steps) {
  const MacsimRecord padding = MacsimRecord::of({.operation = &kPadding});
  std::vector<MacsimRecord> records;
  size_t nextBarrier = 0;
  for (const Step& step : steps) {
    if (step.operation->opcode == Opcode::BAR) {
      records.resize(std::max(records.size(), nextBarrier), padding);
      nextBarrier = records.size() + kFetchWidth;
    }
    records.push_back(MacsimRecord::of(step));
  }
  if (records.size() % kReadBatch == 1) records.insert(records.end() - 1, padding);
  return records;
}

/// Macsim holds at most 128 cores, reads clocks to a tenth of a GHz, and wants a power of two of sets.
std::string parametersFor(const Gpu& gpu, int residentBlocks) {
  constexpr int kSlices = 16, kL1Ways = 8, kL2Ways = 16, kControllers = 8, kChannels = 4;
  const int cores = std::min(gpu.sms, 128);
  const double gigahertz = std::max((gpu.coreMHz + 50) / 100, 1) / 10.;
  const auto sets = [](int kibibytes, int ways) {
    return std::bit_floor(std::max(kibibytes * 1024u / kLineBytes / ways, 1u));
  };
  const int l2Sets = sets(gpu.l2KiB / kSlices, kL2Ways);
  const double dramBytesPerCycle = gpu.dramBytesPerMemoryCycle * (gpu.memoryMHz / 1e3) / gigahertz;
  return fmt::format(
      R"(# After gpusim's description of the {name}. All clocks are the core's, so CYC_COUNT_TOT is proportional to time.
core_type nvbit
num_sim_cores {cores}
num_sim_small_cores {cores}
num_sim_medium_cores 0
num_sim_large_cores 0
max_threads_per_core {warps}
max_block_per_core {blocks}
num_warp_scheduler {schedulers}
clock_cpu {clock:.1f}
clock_gpu {clock:.1f}
clock_llc {clock:.1f}
clock_noc {clock:.1f}
clock_mc {clock:.1f}
width {width}
fetch_wdith {width}
rob_size 1024
schedule ooo
gpu_sched 1
mt_no_fetch_br 1
memory_type l2_decoupled_network
shared_mem_size {sharedBytes}
shared_mem_banks 32
shared_mem_cycles {sharedLatency}
shared_mem_ports 1
l1_small_line_size 128
l1_small_num_set {l1Sets}
l1_small_assoc {l1Ways}
l1_small_latency {l1Latency}
num_llc {slices}
llc_line_size 128
llc_num_set {l2Sets}
llc_assoc {l2Ways}
llc_latency {l2Latency}
dram_num_mc {controllers}
dram_num_channel {channels}
dram_num_banks 16
dram_bus_width {busBytes}
dram_scheduling_policy FRFCFS
noc_topology simple_noc
noc_dimension 0
link_width 32
max_insts 2000000000
sim_cycle_count 0
forward_progress_limit 10000000
debug_trace_read 0
debug_print_trace 0
)",
      fmt::arg("name", gpu.name), fmt::arg("width", kFetchWidth), fmt::arg("cores", cores),
      fmt::arg("warps", gpu.maxWarps), fmt::arg("blocks", residentBlocks), fmt::arg("schedulers", gpu.schedulers),
      fmt::arg("clock", gigahertz), fmt::arg("sharedBytes", std::bit_ceil(gpu.sharedKiB * 1024u)),
      fmt::arg("sharedLatency", gpu.sharedLatency), fmt::arg("l1Sets", sets(gpu.l1KiB, kL1Ways)),
      fmt::arg("l1Ways", kL1Ways), fmt::arg("l1Latency", gpu.l1Latency), fmt::arg("slices", kSlices),
      fmt::arg("l2Sets", l2Sets), fmt::arg("l2Ways", std::max(gpu.l2KiB * 1024 / kLineBytes / kSlices / l2Sets, 1)),
      fmt::arg("l2Latency", std::max(gpu.l2Latency - gpu.l1Latency, 1)), fmt::arg("controllers", kControllers),
      fmt::arg("channels", kChannels),
      fmt::arg("busBytes", std::max(std::lround(dramBytesPerCycle / kControllers / kChannels), 1L)));
}

int residentBlocks(const Gpu& gpu, const LaunchShape& shape) {
  return gpu.residentBlocks(shape.threads, shape.registers, shape.sharedBytes);
}

}  // namespace

void checkTraceFolder(const Tracing& tracing) {
  const fs::path folder = tracing.folder;
  if (!fs::is_directory(folder.parent_path())) fail("--trace: there is no folder '{}'", folder.parent_path().string());
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder)) fail("--trace: '{}' is not a folder", tracing.folder);
  if (fs::is_empty(folder)) return;
  if (!fs::exists(folder / "kernel_config.txt"))
    fail("--trace: '{}' holds something other than a trace", tracing.folder);
  if (!tracing.overwrite) fail("--trace: '{}' holds a trace already; --overwrite replaces it", tracing.folder);
}

TraceWriter::TraceWriter(const Tracing& tracing, const Gpu& gpu)
    : tracing_(tracing), gpu_(gpu), draft_(fmt::format("{}.{}.part", tracing.folder, getpid())) {}

TraceWriter::~TraceWriter() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

fs::path TraceWriter::kernelFolder() const { return fmt::format("Kernel{}", launches_.size() - 1); }

void TraceWriter::writeText(const fs::path& name, std::string_view text) { OutputFile(draft_ / name).commit(text); }

void TraceWriter::begin(const LaunchShape& shape) {
  if (shape.blocks > kMaxBlocks)
    fail("--trace: {} has {} blocks, and the format holds {}", shape.name, shape.blocks, kMaxBlocks);
  if (shape.blocks * shape.warps() > tracing_.maxWarps) {
    fail(
        "--trace: {} has {} warps, over the limit of {}, and Macsim keeps a file open for each. Choose other launches "
        "with "
        "--kernels, or raise --maxWarps",
        shape.name, shape.blocks * shape.warps(), tracing_.maxWarps);
  }
  launches_.push_back(shape);
  fs::create_directories(draft_ / kernelFolder());
  warpList_ = warpLengths_ = "";
}

void TraceWriter::add(std::shared_ptr<const BlockTrace> block) {
  uint64_t id = block->index * kWarpIdsPerBlock;
  for (const auto& steps : excerpt(*block, tracing_.instructions).warps) writeWarp(id++, steps);
}

void TraceWriter::writeWarp(uint64_t id, const std::vector<Step>& steps) {
  const std::vector<MacsimRecord> records = recordsOf(steps);

  const fs::path path = draft_ / kernelFolder() / fmt::format("trace_{}.raw", id);
  gzFile file = gzopen(path.c_str(), "wb1");
  const bool written = file && gzfwrite(records.data(), sizeof(MacsimRecord), records.size(), file) == records.size();
  if (gzclose(file) != Z_OK || !written) fail("cannot write '{}': {}", path.string(), std::strerror(errno));
  warpList_ += fmt::format("{} 0\n", id);
  warpLengths_ += fmt::format("{} {}\n", id, records.size());
  ++warps_;
  records_ += records.size();
  bytes_ += fs::file_size(path);
  if (bytes_ > tracing_.maxBytes) {
    fail(
        "--trace: the trace passes its limit of {} bytes in {}. Narrow it with --kernels or --instructions, or raise "
        "--maxTraceSize",
        tracing_.maxBytes, launches_.back().name);
  }
}

void TraceWriter::end() {
  const LaunchShape& shape = launches_.back();
  writeText(kernelFolder() / "trace.txt", fmt::format("{}{}\n{}\n{}", kMacsimHeader, residentBlocks(gpu_, shape),
                                                      shape.blocks * shape.warps(), warpList_));
  writeText(kernelFolder() / "trace_info.txt", warpLengths_);
  writeText(kernelFolder() / "launch.txt",
            fmt::format("{}\n{} {} {}\n", shape.name, shape.threads, shape.registers, shape.sharedBytes));
}

std::string TraceWriter::commit() {
  if (launches_.empty()) fail("--trace: no launch was traced");
  std::string config = fmt::format("{}-1\n", kMacsimHeader), names;
  int blocks = gpu_.maxBlocks;
  for (size_t index = 0; index < launches_.size(); ++index) {
    config += fmt::format("./Kernel{}/trace.txt\n", index);
    names += fmt::format("Kernel{} {}\n", index, launches_[index].name);
    blocks = std::min(blocks, residentBlocks(gpu_, launches_[index]));
  }
  writeText("kernel_config.txt", config);
  writeText("kernel_names.txt", names);
  writeText("trace_file_list", "1\n./kernel_config.txt\n");
  writeText("params.in", parametersFor(gpu_, blocks));
  checkTraceFolder(tracing_);
  if (!fs::exists(tracing_.folder)) {
    fs::rename(draft_, tracing_.folder);
  } else {
    // Only a trace's own files are replaced. Results and notes beside them stay.
    for (size_t index = 0; fs::remove_all(fs::path(tracing_.folder) / fmt::format("Kernel{}", index)); ++index) {
    }
    for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(draft_), {})) {
      fs::rename(entry, tracing_.folder / entry.filename());
    }
  }
  return fmt::format("wrote {} records of {} warps in {} launches to {} ({} bytes)", records_, warps_, launches_.size(),
                     tracing_.folder, bytes_);
}

}  // namespace gpusim
