#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// Raw events in a form that tests can take apart.
namespace pixtrack::test {

struct Fed {
  uint32_t id;
  std::vector<uint64_t> words;

  /// The 32-bit words between a single header and a single trailer.
  std::vector<uint32_t> payload() const;
};

using Feds = std::vector<Fed>;

inline constexpr uint64_t kAnotherWord = 1 << 3;  ///< of a header or a trailer
inline constexpr uint64_t kCrcFailed = 1 << 2;

constexpr uint64_t header(uint64_t fedId) { return uint64_t{0x5} << 60 | fedId << 8; }
constexpr uint64_t trailer(uint64_t length) { return uint64_t{0xA} << 60 | length << 32; }

constexpr uint32_t payloadWord(uint32_t link, uint32_t chip, uint32_t address, uint32_t adc = 100) {
  return link << 26 | chip << 21 | address << 8 | adc;
}

/// A sound frame, padded to a whole word.
Fed frame(uint32_t id, std::span<const uint32_t> payload);

/// To and from an event's part of a raw.bin.
std::string toBytes(const Feds& feds);
Feds toFeds(const std::string& bytes);

}  // namespace pixtrack::test
