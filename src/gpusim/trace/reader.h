#pragma once

#include <filesystem>
#include <unordered_map>

#include "gpusim/trace/trace.h"

namespace gpusim {

/// One launch of a saved trace.
class SavedLaunch {
 public:
  /// The folders of a trace's launches, in order.
  static std::vector<std::filesystem::path> list(const std::filesystem::path& trace);

  explicit SavedLaunch(const std::filesystem::path& folder);
  const LaunchShape& shape() const { return shape_; }
  std::shared_ptr<BlockTrace> block(uint64_t index);

 private:
  std::vector<Step> warp(uint64_t id);

  std::filesystem::path folder_;
  LaunchShape shape_;
  std::unordered_map<uint64_t, Operation> operations_;  // by PC
};

}  // namespace gpusim
