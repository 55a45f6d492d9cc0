#pragma once

#include "gpusim/options.h"

namespace gpusim {

/// Runs each line of a suite file under gpusim, and gathers the counters in one CSV file. Says whether all passed.
bool runSuite(const Options& options);

}  // namespace gpusim
