#pragma once

#include <cstdint>
#include <string>

#include "formats/conditions_files.h"
#include "formats/truth.h"
#include "generator/built_in_conditions.h"
#include "generator/fed_packer.h"
#include "generator/transport.h"

namespace pixtrack::generator {

inline constexpr double kDefaultPileup = 50, kHighestPileup = 500;
inline constexpr uint64_t kDefaultSeed = 1;

struct GeneratedEvent {
  std::string raw;  ///< its part of a raw.bin, which `RawEvents` reads
  EventTruth truth;
};

/// Simulates events in a detector. Any number of threads may share one.
class EventGenerator {
 public:
  explicit EventGenerator(const ConditionsFiles& files = builtInConditions());

  /// A hard collision with, on average, `pileup` soft ones. The same arguments give the same bytes on any machine.
  GeneratedEvent operator()(int64_t number, double pileup = kDefaultPileup, uint64_t seed = kDefaultSeed) const;

  const Conditions& conditions() const { return conditions_; }
  const FedPacker& packer() const { return packer_; }

 private:
  Conditions conditions_;
  Vector3 beamSize_;
  Transport transport_;
  FedPacker packer_;
};

}  // namespace pixtrack::generator
