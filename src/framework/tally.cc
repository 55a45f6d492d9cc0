#include "framework/tally.h"

namespace pixtrack {
namespace {

// Unused counters on both sides keep two streams off one cache line.
constexpr size_t kMargin = 16;

}  // namespace

std::span<uint64_t> Tally::addCopy() {
  const std::lock_guard lock(mutex_);
  return std::span(copies_.emplace_back(size_ + 2 * kMargin)).subspan(kMargin, size_);
}

std::vector<uint64_t> Tally::total(Ranks& ranks) const {
  std::vector<uint64_t> sums(size_);
  for (const std::vector<uint64_t>& copy : copies_) {
    for (size_t index = 0; index < size_; ++index) sums[index] += copy[kMargin + index];
  }
  ranks.sum(sums);
  return sums;
}

}  // namespace pixtrack
