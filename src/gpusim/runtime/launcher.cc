#include "gpusim/runtime/launcher.h"

#include <fmt/core.h>

#include "gpusim/trace/recorder.h"

namespace gpusim {

Launcher::Launcher(const Settings& settings, Memory& memory, Profile& profile)
    : settings_(settings), memory_(memory), profile_(profile) {
  if (settings.timing.enabled) timer_.emplace(settings.timing, settings.gpu);
  if (!settings.tracing.folder.empty()) writer_.emplace(settings.tracing, settings.gpu);
}

double Launcher::run(const LoadedKernel& loaded, Launch launch, uint64_t taskNumber) {
  constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;
  const Kernel& kernel = loaded.kernel;
  const LaunchShape shape{kernel.name, volume(launch.grid), volume(launch.block), loaded.registers,
                          kernel.staticSharedBytes + launch.dynamicSharedBytes};
  launch.seed = settings_.seed ? (settings_.seed * kSpread + taskNumber) * kSpread | 1 : 0;
  launch.checks = settings_.checks;
  launch.countSectors = !settings_.counters.empty();
  const bool chosen = settings_.kernels.contains(++launches_, kernel.name);
  const bool timed = chosen && timer_, traced = chosen && writer_;
  try {
    std::vector<TraceSink*> sinks;
    if (timed) sinks.push_back(&*timer_);
    if (traced) sinks.push_back(&*writer_);
    std::optional<Recorder> recorder;
    if (!sinks.empty())
      launch.observer = &recorder.emplace(launch, lowerings_.try_emplace(&kernel, kernel).first->second, sinks);
    if (traced) writer_->begin(shape);
    if (timed) timer_->begin(shape);
    const Work work = gpusim::run(launch, memory_);
    const Counts counts = timed ? timer_->end() : Counts{};
    if (traced) writer_->end();
    profile_.addLaunch(shape, work, counts);
    return counts[kCycles] * 1e-6 / settings_.gpu.coreMHz;
  } catch (...) {
    writer_.reset();  // leaves no half of a trace behind
    throw;
  }
}

void Launcher::finish() {
  profile_.report(settings_);
  if (writer_) fmt::print(stderr, "gpusim: {}\n", writer_->commit());
  writer_.reset();
}

}  // namespace gpusim
