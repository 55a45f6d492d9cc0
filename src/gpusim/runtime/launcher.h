#pragma once

#include "gpusim/profile.h"
#include "gpusim/runtime/modules.h"
#include "gpusim/timing/timer.h"
#include "gpusim/trace/lowering.h"
#include "gpusim/trace/writer.h"

namespace gpusim {

/// Runs launches, and counts, times and traces them as the settings ask.
class Launcher {
 public:
  Launcher(const Settings& settings, Memory& memory, Profile& profile);

  /// Returns the modelled seconds, or 0.
  double run(const LoadedKernel& loaded, Launch launch, uint64_t taskNumber);
  void finish();

 private:
  const Settings& settings_;
  Memory& memory_;
  Profile& profile_;
  std::map<const Kernel*, Lowering> lowerings_;
  std::optional<Timer> timer_;
  std::optional<TraceWriter> writer_;
  uint64_t launches_ = 0;
};

}  // namespace gpusim
