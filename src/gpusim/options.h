#pragma once

#include <string>
#include <vector>

#include "gpusim/settings.h"

namespace gpusim {

struct Options {
  Settings settings;
  std::vector<std::string> command;
  std::string replay, dump, suite, csv;
  std::vector<std::string> passedOn;  ///< the options that apply to each program of a suite
  std::string help;                   ///< set if that is all that was asked for
};

/// Throws an exception that names the bad option.
Options parseOptions(const std::vector<std::string>& arguments);

/// For exec and spawn.
std::vector<char*> argumentVector(std::vector<std::string>& words);

}  // namespace gpusim
