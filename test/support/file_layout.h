#pragma once

#include <cstring>
#include <stdexcept>
#include <string>

// Where the fields of the conditions files lie, in bytes, stated apart from the readers that are under test.
namespace pixtrack::test {

template <class T>
T peek(const std::string& bytes, size_t at) {
  if (at + sizeof(T) > bytes.size()) throw std::out_of_range("a field lies past the end of its file");
  T value;
  std::memcpy(&value, bytes.data() + at, sizeof(T));
  return value;
}

template <class T>
void poke(std::string& bytes, size_t at, T value) {
  bytes.replace(at, sizeof(T), reinterpret_cast<const char*>(&value), sizeof(T));
}

namespace cabling {
inline constexpr size_t kEntries = 57600;
inline constexpr uint32_t kNoChip = 9999;
constexpr int64_t index(int64_t fed, int link, int chip) { return (fed - 1200) * 384 + (link - 1) * 8 + chip; }
constexpr size_t detectorId(size_t index) { return 4 * (3 * kEntries + index); }
constexpr size_t chipInModule(size_t index) { return 4 * (4 * kEntries + index); }
constexpr size_t module(size_t index) { return 4 * (5 * kEntries + index); }
constexpr size_t badChip(size_t index) { return 24 * kEntries + index; }
inline constexpr size_t kSize = 25 * kEntries;
inline constexpr size_t kFlagCount = 1440128;
constexpr size_t doNotUnpack(size_t index) { return kFlagCount + 4 + index; }
}  // namespace cabling

namespace gain {
constexpr size_t begin(size_t module) { return 8 + 12 * module; }
constexpr size_t end(size_t module) { return begin(module) + 4; }
constexpr size_t columns(size_t module) { return begin(module) + 8; }
inline constexpr size_t kLowestPedestal = begin(2000), kLowestGain = kLowestPedestal + 8;
inline constexpr size_t kPedestalStep = kLowestPedestal + 16, kGainStep = kLowestPedestal + 20;
inline constexpr size_t kRowsInBlock = kLowestPedestal + 24, kDeadCode = kRowsInBlock + 8, kNoisyCode = kDeadCode + 4;
inline constexpr size_t kByteCount = kNoisyCode + 4, kCodes = kByteCount + 4;

/// Of a pixel's gain code. Its pedestal code follows.
inline size_t codes(const std::string& file, int module, int row, int column) {
  const size_t first = peek<uint32_t>(file, begin(module)), last = peek<uint32_t>(file, end(module));
  return kCodes + first + column * ((last - first) / peek<int32_t>(file, columns(module))) +
         2 * (row / peek<uint32_t>(file, kRowsInBlock));
}
}  // namespace gain

namespace geometry {
inline constexpr size_t kBarrelThickness = 0, kEndcapThickness = 4, kPitch = 8, kModuleCount = 16;
constexpr size_t module(size_t index) { return 20 + 112 * index; }
// Within a module. The value for x comes first.
inline constexpr size_t kIsBarrel = 0, kShift = 12, kChargeWidth = 20, kOrigin = 28, kErrors = 40, kCentre = 64;
inline constexpr size_t kAxes = 76;
inline constexpr size_t kFirstModules = module(1856) + 4 * 890;
}  // namespace geometry

}  // namespace pixtrack::test
