#include "program/backend_choice.h"

#include <algorithm>

#include "formats/error.h"
#include "serial/backend.h"

namespace pixtrack {
namespace {

constexpr const char* kCpuNote = " (on the CPU, not on a GPU)";

GpuOptions gpuOptions(const Program& program, const Options& options, const Ranks& ranks, int64_t mostEvents) {
  const int batchSize = options.batchSize > 0 ? options.batchSize : program.defaultBatchSize;
  return {.batchSize = static_cast<int>(std::clamp<int64_t>(mostEvents, 1, batchSize)),
          .graph = program.defaultBatchSize > 1 && !options.noGraph,
          .onlyDevice = ranks.size() > 1 ? ranks.rankOnNode() : -1,
          .profile = options.profile};
}

[[noreturn]] void failWithoutGpu(const Program& program, const std::exception& cause) {
  throw Error(
      "no usable GPU: {}\nWithout one, run ./serial, add --backend cpu, or simulate a GPU with ./gpusim -- ./{}",
      cause.what(), program.name);
}

}  // namespace

ChosenBackend chooseBackend(const Program& program, const Options& options, const Ranks& ranks, int64_t mostEvents) {
  if (options.batchSize > 1 && program.defaultBatchSize == 1) {
    throw Error("{} takes one event at a time; for --batchSize, run cudadev", program.name);
  }
  if (program.makeGpuBackend == nullptr) {
    if (options.backend == BackendChoice::kCuda) throw Error("{} has no CUDA back end; run cudadev", program.name);
    return {makeCpuBackend(options.simd), "", ""};
  }
  if (options.backend == BackendChoice::kCpu) {
    return {makeCpuBackend(options.simd), "Using no GPU: running the CPU plugins, as --backend cpu asks\n", kCpuNote};
  }

  std::unique_ptr<Backend> gpu;
  try {
    gpu = program.makeGpuBackend(gpuOptions(program, options, ranks, mostEvents));
  } catch (const NoGpu& cause) {
    const bool mayFallBack = options.backend == BackendChoice::kDefault && (options.validation || options.listPlugins);
    if (!mayFallBack) failWithoutGpu(program, cause);
    return {makeCpuBackend(options.simd),
            fmt::format("Found 0 devices ({}): running the CPU plugins instead\n", cause.what()), kCpuNote};
  } catch (const Error& cause) {
    failWithoutGpu(program, cause);
  }
  if (!options.simd.empty()) throw Error("--simd chooses the CPU's instructions; add --backend cpu, or leave it out");
  std::string firstLine = fmt::format("Found {} devices\n", gpu->devices().size());
  return {std::move(gpu), std::move(firstLine), ""};
}

}  // namespace pixtrack
