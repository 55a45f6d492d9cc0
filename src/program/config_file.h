#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "physics/config.h"

namespace pixtrack {

/// The defaults, changed by each INI file in turn and then by each `key=value`.
/// Throws an `Error` that names the file and line of an unknown key or a senseless value.
Config readConfig(const std::vector<std::filesystem::path>& files, const std::vector<std::string>& assignments);

/// An INI file that `readConfig` turns into exactly this `config`.
std::string formatConfig(Config config);

/// `key=value` for each setting that is not at its default.
std::vector<std::string> changedSettings(Config config);

}  // namespace pixtrack
