#include "gpusim/options.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/program_options.hpp>
#include <charconv>
#include <filesystem>
#include <sstream>

#include "gpusim/error.h"
#include "gpusim/output_file.h"

namespace gpusim {
namespace {

namespace po = boost::program_options;

constexpr uint64_t kAny = ~uint64_t(0);
constexpr uint64_t kMaxDevices = 64;

uint64_t wholeNumber(std::string_view option, std::string_view text, uint64_t least, uint64_t most = kAny) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) {
    fail("--{}: '{}' is not a whole number from {}{}", option, text, least,
         most == kAny ? " up" : fmt::format(" to {}", most));
  }
  return value;
}

uint64_t byteCount(std::string_view option, const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string unit = boost::to_upper_copy(boost::trim_copy(std::string(end)));
  bool known = unit.empty() || unit == "B";
  double scale = 1;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    scale *= known ? 1 : 1024;
    known |= unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
  }
  if (error != std::errc() || !known || !(value * scale >= 1 && value * scale < 1e15)) {
    fail("--{}: '{}' is not a size such as 4096, 512M or 1.5G", option, text);
  }
  return value * scale;
}

std::vector<std::string> split(const std::string& text, const char* separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separator));
  for (std::string& part : parts) boost::trim(part);
  return parts;
}

void allow(Checks& checks, const std::string& names) {
  for (const std::string& name : split(names, ",")) {
    bool* check = name == "unwritten"  ? &checks.unwritten
                  : name == "races"    ? &checks.races
                  : name == "barriers" ? &checks.barriers
                                       : nullptr;
    if (!check) fail("--allow: '{}' is not unwritten, races or barriers", name);
    *check = false;
  }
}

void failCall(Injection& injection, const std::string& text) {
  const std::vector<std::string> parts = split(text, ":");
  if (parts.size() > 3 || parts[0].empty()) fail("--failCall: '{}' is not NAME[:N[:ERROR]]", text);
  injection.call = parts[0];
  injection.callCount = parts.size() > 1 ? wholeNumber("failCall", parts[1], 1) : 1;
  injection.error = parts.size() > 2 ? parts[2] : "cudaErrorUnknown";
}

/// Absolute, since the program may change its folder, and tried now, since the run may be long.
std::string outputPath(const std::string& path) {
  const OutputFile trial(path);
  return std::filesystem::absolute(path);
}

class Description {
 public:
  using Read = std::function<void(const std::string&)>;

  void text(const char* name, const char* placeholder, const char* help, const Read& read) {
    all.add_options()(name, po::value<std::string>()->value_name(placeholder)->notifier(read), help);
  }

  template <class T>
  void number(const char* name, const char* help, T& value, uint64_t least, uint64_t most = kAny) {
    text(name, "N", help, [=, &value](const auto& text) { value = wholeNumber(name, text, least, most); });
  }

  void size(const char* name, const char* help, uint64_t& value) {
    text(name, "SIZE", help, [=, &value](const auto& text) { value = byteCount(name, text); });
  }

  void flag(const char* name, const char* help, const std::function<void()>& set) {
    all.add_options()(name, po::bool_switch()->notifier([=](bool given) { given ? set() : void(); }), help);
  }

  po::options_description all{"Options", 110};
};

void describeRunning(Description& add, Settings& settings) {
  add.number("seed", "shuffle blocks, warps and streams (default 0: no shuffling)", settings.seed, 0);
  add.number("devices", "the number of GPUs (default 1)", settings.devices, 0, kMaxDevices);
  add.size("deviceMemory", "each GPU's memory, such as 512M (default 16G)", settings.deviceBytes);
  add.flag("noChecks", "check only bounds and alignment", [&] { settings.checks = {false, false, false}; });
  add.text("allow", "LIST", "turn off some of the checks unwritten, races and barriers",
           [&](const auto& names) { allow(settings.checks, names); });
  add.text("counters", "FILE", "write each kernel's counts as JSON",
           [&](const auto& path) { settings.counters = outputPath(path); });
  Injection& injection = settings.injection;
  add.text("failCall", "NAME[:N[:ERROR]]", "make the Nth call of a runtime function, or of 'any', return an error",
           [&](const auto& text) { failCall(injection, text); });
  add.number("failAllocation", "fail the Nth allocation of device or pinned memory, and all later ones",
             injection.allocation, 1);
  add.number("failKernel", "crash the Nth kernel with cudaErrorLaunchFailure", injection.kernel, 1);
}

}  // namespace

Options parseOptions(const std::vector<std::string>& arguments) {
  Options options;
  options.settings.deviceBytes = uint64_t(16) << 30;
  options.settings.gpu = loadGpu("H100");
  bool help = false;
  Description add;
  add.flag("help,h", "print this", [&] { help = true; });
  describeRunning(add, options.settings);

  const auto divider = std::ranges::find(arguments, "--");
  if (divider != arguments.end()) options.command.assign(divider + 1, arguments.end());
  const po::parsed_options parsed =
      po::command_line_parser(std::vector(arguments.begin(), divider))
          .options(add.all)
          .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
          .run();
  for (const std::string& stray : po::collect_unrecognized(parsed.options, po::include_positional)) {
    fail("'{}' is not an option: put -- before the program", stray);
  }
  po::variables_map values;
  po::store(parsed, values);
  po::notify(values);
  if (help) {
    options.help = (std::ostringstream() << "Runs a CUDA program on the CPU.\n\n  gpusim [options] -- PROGRAM ARGS\n\n"
                                         << add.all)
                       .str();
  } else if (options.command.empty()) {
    fail("no program to run: gpusim [options] -- PROGRAM ARGS (see --help)");
  }
  return options;
}

}  // namespace gpusim
