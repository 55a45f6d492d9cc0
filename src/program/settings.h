#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "physics/config.h"

namespace pixtrack {

/// A field of a `Config`, by name.
struct Setting {
  std::string key;      ///< section.name
  std::string meaning;  ///< with its unit and the values that it takes
  std::function<std::string()> get;
  std::function<void(std::string_view)> set;  ///< throws an `Error` for a senseless value
};

/// Every field of `config`, which must outlive them.
std::vector<Setting> settingsOf(Config& config);

/// Throws an `Error` if two settings contradict each other.
void checkSettings(const Config& config);

}  // namespace pixtrack
