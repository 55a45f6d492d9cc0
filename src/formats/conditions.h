#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "formats/detector.h"
#include "formats/portable.h"

namespace pixtrack {

/// A FED's id has 12 bits.
inline constexpr uint32_t kFedIds = 4096;

/// A FED's cabling has an entry for every value of a word's link and chip fields, so one look-up also vets them.
inline constexpr int kChipEntriesPerFed = 64 * 32;

template <class Int>
PIXTRACK_INLINE Int chipEntryIndex(Int link, Int chip) {
  return (chip << 6) | link;
}

// An entry is the key of the chip's first column with these flags, or `kChipSkipped` with a `RawError`.
inline constexpr int32_t kChipUpper = 1 << 28;      ///< holds rows 80 to 159, counted downwards
inline constexpr int32_t kChipRowColumn = 1 << 29;  ///< addresses pixels as B1 does
inline constexpr int32_t kChipSkipped = 1 << 30;
inline constexpr int32_t kChipKeyMask = kChipUpper - 1;

/// Gain and pedestal codes, a byte each, are stored for each column and half of a module.
inline constexpr int kGainEntries = 2 * (kModules << (kKeyModuleShift - kKeyColumnShift));

struct GainScale {
  float lowestPedestal, pedestalStep, lowestGain, gainStep;
  int32_t deadCode, noisyCode;
};

/// What a hit's position along one of a module's two directions depends on.
struct ModuleAxis {
  float shift;  ///< Lorentz drift
  float chargeWidth;
  float origin;  ///< of the detector, in the module's frame
  float errorLong, errorSingle, errorSingleWide;
  std::array<float, 3> direction;
};

struct alignas(16) ModuleGeometry {
  ModuleAxis x, y;
  std::array<float, 3> centre;
  float thickness;
  float originZ;
};

struct SensorLayout {
  float pitchX, pitchY;
  std::array<float, 3> beamSpot;
};

/// The conditions, in the memory of the processor that reads them.
struct ConditionsView {
  const int32_t* fedCabling;  ///< by FED id: its first entry in `chips`, or -1 if it is not to be read
  const int32_t* chips;
  const uint16_t* gainCodes;
  const ModuleGeometry* modules;
  GainScale gainScale;
  SensorLayout layout;
};

/// The detector's cabling, calibration and geometry, checked and laid out for look-up.
struct Conditions {
  std::vector<int32_t> fedCabling;
  std::vector<int32_t> chips;
  std::vector<uint16_t> gainCodes;
  std::vector<ModuleGeometry> modules;
  GainScale gainScale{};
  SensorLayout layout{};

  ConditionsView view() const {
    return {fedCabling.data(), chips.data(), gainCodes.data(), modules.data(), gainScale, layout};
  }
};

}  // namespace pixtrack
