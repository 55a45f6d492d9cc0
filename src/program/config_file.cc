#include "program/config_file.h"

#include <algorithm>
#include <map>

#include "formats/error.h"
#include "formats/files.h"
#include "program/settings.h"
#include "program/text.h"

namespace pixtrack {
namespace {

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// Applies `name = value` within `section`, and returns the whole key.
std::string assign(const std::vector<Setting>& settings, std::string_view section, std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw Error("'{}' is not of the form key=value", assignment);
  std::string key = fmt::format("{}{}{}", section, section.empty() ? "" : ".", trimmed(assignment.substr(0, equals)));
  const auto setting = std::ranges::find(settings, key, &Setting::key);
  if (setting == settings.end()) {
    std::vector<std::string> keys(settings.size());
    std::ranges::transform(settings, keys.begin(), &Setting::key);
    const std::string hint = suggestion(key, keys);
    throw Error("there is no setting '{}'{}", key, hint.empty() ? "; --printConfig lists them" : hint);
  }
  setting->set(unquoted(trimmed(assignment.substr(equals + 1))));
  return key;
}

// Windows programs start a file with a byte-order mark, and some save it as UTF-16. Keys and values are ASCII.
std::string withoutWindowsEncoding(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  const bool littleEndian = bytes.starts_with("\xFF\xFE");
  if (!littleEndian && !bytes.starts_with("\xFE\xFF")) return bytes;
  std::string text;
  for (size_t unit = 2; unit + 1 < bytes.size(); unit += 2) {
    text += bytes[unit + littleEndian] == 0 ? bytes[unit + !littleEndian] : '?';
  }
  return text;
}

void applyFile(const std::vector<Setting>& settings, const std::filesystem::path& file) {
  std::string section;
  std::map<std::string, int> lineOfKey;
  for (int number = 0; const std::string_view whole : linesOf(withoutWindowsEncoding(readFile(file)))) {
    try {
      ++number;
      const std::string_view line = trimmed(whole.substr(0, whole.find_first_of("#;")));
      if (line.starts_with('[') && line.ends_with(']')) {
        section = trimmed(line.substr(1, line.size() - 2));
      } else if (!line.empty()) {
        const auto [first, isNew] = lineOfKey.emplace(assign(settings, section, line), number);
        if (!isNew) throw Error("{} is already set on line {}", first->first, first->second);
      }
    } catch (const Error& error) {
      throw Error("{}, line {}: {}", file.string(), number, error.what());
    }
  }
}

}  // namespace

Config readConfig(const std::vector<std::filesystem::path>& files, const std::vector<std::string>& assignments) {
  Config config;
  const std::vector<Setting> settings = settingsOf(config);
  for (const std::filesystem::path& file : files) applyFile(settings, file);
  for (const std::string& assignment : assignments) assign(settings, "", assignment);
  checkSettings(config);
  return config;
}

std::string formatConfig(Config config) {
  std::string text, current;
  for (const Setting& setting : settingsOf(config)) {
    const size_t dot = setting.key.find('.');
    if (const std::string section = setting.key.substr(0, dot); section != current) {
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", section);
      current = section;
    }
    text += fmt::format("{:<32} # {}\n", setting.key.substr(dot + 1) + " = " + setting.get(), setting.meaning);
  }
  return text;
}

std::vector<std::string> changedSettings(Config config) {
  Config defaults;
  const std::vector<Setting> before = settingsOf(defaults), after = settingsOf(config);
  std::vector<std::string> changes;
  for (size_t index = 0; index < after.size(); ++index) {
    if (after[index].get() != before[index].get()) changes.push_back(after[index].key + '=' + after[index].get());
  }
  return changes;
}

}  // namespace pixtrack
