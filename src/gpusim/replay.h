#pragma once

#include "gpusim/settings.h"

namespace gpusim {

/// Times the chosen launches of a saved trace, and reports as a live run does.
void replay(const std::string& trace, const Settings& settings);

/// Prints the chosen launches and instructions of a saved trace.
void dump(const std::string& trace, const Settings& settings);

}  // namespace gpusim
