#pragma once

#include <cstdint>

#include "formats/portable.h"

// The fixed shape of the CMS Phase-1 pixel detector.
namespace pixtrack {

inline constexpr int kModules = 1856;
inline constexpr int kModuleRows = 160;
inline constexpr int kModuleColumns = 416;
inline constexpr int kChipRows = 80;
inline constexpr int kChipColumns = 52;

/// Four barrel layers, then three disks at positive z and three at negative z.
enum Layer : int { kB1, kB2, kB3, kB4, kF1Plus, kF2Plus, kF3Plus, kF1Minus, kF2Minus, kF3Minus, kLayers };

PIXTRACK_INLINE constexpr bool isBarrel(int layer) { return layer <= kB4; }

inline constexpr int kBarrelModules = 1184;
inline constexpr int kDiskModules = 112;

/// `kLayers` gives the number of modules.
PIXTRACK_INLINE constexpr int firstModule(int layer) {
  if (!isBarrel(layer)) return kBarrelModules + (layer - kF1Plus) * kDiskModules;
  return layer == kB1 ? 0 : layer == kB2 ? 96 : layer == kB3 ? 320 : 672;
}

PIXTRACK_INLINE constexpr int layerOf(int module) {
  int layer = kB1;
  while (module >= firstModule(layer + 1)) ++layer;
  return layer;
}

// A pixel's key orders it by module, column and row, with gaps that keep the edges from looking like neighbours.
inline constexpr int kKeyColumnShift = 8;
inline constexpr int kKeyModuleShift = 17;
inline constexpr int kKeyColumnStep = 1 << kKeyColumnShift;
inline constexpr int kKeyRowMask = kKeyColumnStep - 1;
inline constexpr int kKeyColumnMask = (1 << kKeyModuleShift) - kKeyColumnStep;

PIXTRACK_INLINE constexpr int32_t pixelKey(int module, int column, int row) {
  return module << kKeyModuleShift | column << kKeyColumnShift | row;
}

/// Raw-data errors, as CMS numbers them. Types 25 to 31 are status words.
enum RawError : int {
  kNoRawError = 0,
  kFirstStatusWord = 25,
  kTrailerStatus = 30,
  kWrongFedId = 32,
  kMissingTrailer = 33,
  kWrongLength = 34,
  kNoSuchLink = 35,
  kNoSuchChip = 36,
  kNoSuchPixel = 37,
  kFailedCrc = 39,
  kOverflowStatus = 40,
  kRawErrorEnd = 41,
};

}  // namespace pixtrack
