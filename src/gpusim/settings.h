#pragma once

#include <cstdint>
#include <string>

#include "gpusim/checks.h"
#include "gpusim/timing/gpu.h"

namespace gpusim {

/// Faults to inject. Each count starts from 1, and 0 means never.
struct Injection {
  std::string call;  ///< a runtime function's name, or "any"
  uint64_t callCount = 0;
  std::string error;
  uint64_t allocation = 0;
  uint64_t kernel = 0;
};

/// The command line, as `gpusim` hands it to the stand-in runtime.
struct Settings {
  Checks checks;
  uint64_t seed = 0;
  int devices = 1;
  uint64_t deviceBytes = 0;
  std::string counters;
  Injection injection;
  Gpu gpu;
};

inline constexpr const char* kSettingsVariable = "GPUSIM_SETTINGS";

std::string serialize(const Settings& settings);
Settings deserializeSettings(const std::string& text);

}  // namespace gpusim
