#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "framework/ranks.h"

namespace pixtrack {

/// Counters of which each stream fills its own copy. Being integers, their sums do not depend on the schedule.
class Tally {
 public:
  /// For a plugin to hold by value: each copy gets counters of its own when it is first used.
  class Share {
   public:
    explicit Share(Tally& tally) : tally_(&tally) {}
    Share(const Share& other) : tally_(other.tally_) {}
    Share& operator=(const Share&) = delete;

    std::span<uint64_t> counters() {
      if (counters_.empty()) counters_ = tally_->addCopy();
      return counters_;
    }
    uint64_t& operator[](size_t index) { return counters()[index]; }

   private:
    Tally* tally_;
    std::span<uint64_t> counters_;
  };

  explicit Tally(size_t size) : size_(size) {}

  Share share() { return Share(*this); }
  /// The sums over all streams of all ranks. Call it when no stream is running.
  std::vector<uint64_t> total(Ranks& ranks) const;

 private:
  std::span<uint64_t> addCopy();

  size_t size_;
  std::mutex mutex_;
  std::list<std::vector<uint64_t>> copies_;
};

}  // namespace pixtrack
