#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/conditions_files.h"

namespace pixtrack::generator {

/// What `--validation` expects of an event.
struct ReferenceCounts {
  uint32_t modules, digis, clusters, tracks, vertices;
};

/// The counts that pixeltrack-standalone found in the default sample, which data/reference/sample.csv records.
class RecordedCounts {
 public:
  explicit RecordedCounts(const ConditionsFiles& files);

  /// Nothing, unless the conditions and the bytes of event `number` are those that were counted.
  std::optional<ReferenceCounts> find(int64_t number, std::string_view raw) const;

 private:
  uint32_t conditionsChecksum_ = 0;
};

}  // namespace pixtrack::generator
