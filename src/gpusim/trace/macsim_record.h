#pragma once

#include "gpusim/trace/trace.h"

namespace gpusim {

/// One instruction in Macsim's NVBit format. gpusim keeps what else it needs in fields that Macsim ignores.
struct MacsimRecord {
  enum Flag : uint8_t { kContinues = 1, kOnHost = 2, kAtomic = 4, kBypassesL1 = 8 };

  Opcode opcode;
  uint8_t isFloat;
  uint8_t isLoad;
  uint8_t flow;
  uint8_t inputs;
  uint8_t outputs;
  std::array<uint16_t, 4> in;
  std::array<uint16_t, 4> out;
  uint16_t size;
  Mask active;
  Mask taken;
  uint64_t pc;
  uint64_t target;
  uint64_t address;
  uint16_t accessBytes;
  uint16_t repeats;  ///< Macsim's count of a barrier's threads
  uint8_t space;
  uint8_t sectors;  ///< its cache level
  uint8_t flags;    ///< its cache operator
  uint8_t padding;

  static MacsimRecord of(const Step& step);
  Operation operation() const;
  Step step(const Operation& operation) const;
};
static_assert(sizeof(MacsimRecord) == 64 && std::has_unique_object_representations_v<MacsimRecord>);

inline constexpr uint64_t kWarpIdsPerBlock = 65536;
inline constexpr std::string_view kMacsimHeader = "nvbit\n14\n";

}  // namespace gpusim
