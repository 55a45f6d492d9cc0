#include "gpusim/replay.h"

#include <fmt/format.h>

#include <span>

#include "gpusim/error.h"
#include "gpusim/profile.h"
#include "gpusim/timing/timer.h"
#include "gpusim/trace/reader.h"

namespace gpusim {
namespace {

template <class Visit>
void forLaunches(const std::string& trace, const Settings& settings, const Visit& visit) {
  uint64_t number = 0, chosen = 0;
  for (const auto& folder : SavedLaunch::list(trace)) {
    SavedLaunch launch(folder);
    if (!settings.kernels.contains(++number, launch.shape().name)) continue;
    visit(launch, number);
    ++chosen;
  }
  if (chosen == 0) fail("none of the {} launches in '{}' was chosen", number, trace);
}

std::string describe(const Step& step) {
  const Operation& operation = *step.operation;
  const auto list = [](const auto& registers, size_t count) {
    return count ? fmt::format("r{}", fmt::join(std::span(registers).first(count), " r")) : "";
  };
  std::string text = fmt::format("{:06x} {:08x} {:8} {}{}{}", operation.pc, step.active, nameOf(operation.opcode),
                                 list(operation.out, operation.outputs), operation.outputs ? " <- " : "",
                                 list(operation.in, operation.inputs));
  if (step.address) text += fmt::format(" [{:#x}]", step.address);
  if (step.sectors) text += fmt::format(" sectors {:04b}", step.sectors);
  if (step.taken) text += fmt::format(" -> {:06x}", operation.target);
  return text;
}

}  // namespace

void replay(const std::string& trace, const Settings& settings) {
  Profile profile;
  Timer timer(settings.timing, settings.gpu);
  forLaunches(trace, settings, [&](SavedLaunch& launch, uint64_t) {
    const LaunchShape& shape = launch.shape();
    timer.begin(shape);
    try {
      for (uint64_t block = 0; block < shape.blocks; ++block) {
        if (timer.wants(block)) timer.add(launch.block(block));
      }
    } catch (const Error&) {
      timer.drain();  // its thread reads the launch's operations
      throw;
    }
    profile.addLaunch(shape, std::nullopt, timer.end());
  });
  profile.report(settings);
}

void dump(const std::string& trace, const Settings& settings) {
  forLaunches(trace, settings, [&](SavedLaunch& launch, uint64_t number) {
    const LaunchShape& shape = launch.shape();
    fmt::print("launch {}: {}, {} blocks of {} threads\n", number, shape.name, shape.blocks, shape.threads);
    for (uint64_t index = 0; index < shape.blocks; ++index) {
      const auto block = launch.block(index);
      for (size_t warp = 0; warp < block->warps.size(); ++warp) {
        fmt::print("block {}, warp {}\n", index, warp);
        uint64_t instruction = 0;
        for (const Step& step : block->warps[warp]) {
          instruction += !step.continues;
          if (settings.tracing.instructions.contains(instruction)) fmt::print("{:7} {}\n", instruction, describe(step));
        }
      }
    }
  });
}

}  // namespace gpusim
