#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <list>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/files.h"

namespace pixtrack {

/// Writes the events' texts to a set of files in the order of the events, whichever thread has them first.
class OrderedWriter {
 public:
  /// A thread that is ahead leaves a copy of its text, or waits if `maxParkedBytes` are already left.
  OrderedWriter(std::span<const std::filesystem::path> paths, int64_t firstEvent, size_t maxParkedBytes = 128 << 20);

  /// Takes a text for each file, or none for a skipped event. Each thread must give its events in rising order, so
  /// that the one with the next event is never waiting. A second call for an event does nothing.
  void write(int64_t event, std::span<const std::string_view> texts);
  /// Releases the waiting threads, and drops whatever comes later.
  void cancel();
  std::list<OutputFile>& files() { return files_; }

 private:
  void append(const auto& texts);

  std::list<OutputFile> files_;
  size_t maxParkedBytes_;
  std::mutex mutex_;
  std::condition_variable advanced_;
  int64_t next_;
  std::map<int64_t, std::vector<std::string>> parked_;
  size_t parkedBytes_ = 0;
  bool cancelled_ = false;
};

}  // namespace pixtrack
