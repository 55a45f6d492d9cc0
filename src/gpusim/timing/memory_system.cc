#include "gpusim/timing/memory_system.h"

namespace gpusim {
namespace {

constexpr int kL1Ways = 4, kL2Ways = 16;
constexpr int kSliceBytesPerCycle = 64;
constexpr int kChannels = 32;

/// Traces from elsewhere do not say which sectors.
unsigned sectorsOf(const Step& step) { return step.sectors ? step.sectors : 15; }

}  // namespace

MemorySystem::MemorySystem(const Gpu& gpu)
    : gpu_(gpu),
      l2_(uint64_t(gpu.l2KiB) << 10, kL2Ways),
      links_(gpu.sms),
      slices_(std::max(gpu.l2BytesPerCycle / kSliceBytesPerCycle, 1)),
      channels_(kChannels),
      dramSectorCycles_(double(kSectorBytes) * kChannels / gpu.dramBytesPerMemoryCycle * gpu.coreMHz / gpu.memoryMHz),
      hostSectorCycles_(kSectorBytes * 1e-3 * gpu.coreMHz / gpu.hostGBPerSecond),
      dramLatency_(gpu.cyclesIn(gpu.dramNanoseconds)),
      hostLatency_(gpu.cyclesIn(gpu.hostNanoseconds)) {}

void MemorySystem::beginLaunch(uint64_t l1Bytes, Counts& counts) {
  l1_.assign(gpu_.sms, Cache(l1Bytes, kL1Ways));
  counts_ = &counts;
}

MemorySystem::Reply MemorySystem::load(int sm, const Step& step, uint64_t now) {
  const unsigned sectors = sectorsOf(step);
  if (step.operation->bypassesL1) return beyondL1(sm, step, sectors, Use::kRead, now);
  unsigned evicted = 0;
  Cache::Line& line = l1_[sm].touch(step.address / kLineBytes, evicted);
  (*counts_)[kL1Reads] += std::popcount(sectors);
  (*counts_)[kL1Hits] += std::popcount(sectors & unsigned(line.valid));
  Reply reply{now, now + gpu_.l1Latency};
  if (const unsigned missing = sectors & ~line.valid) reply = beyondL1(sm, step, missing, Use::kRead, now);
  reply.done = std::max<uint64_t>(reply.done, line.readyAt);
  if (sectors & ~line.valid) line.readyAt = reply.done;
  line.valid |= sectors;
  return reply;
}

// Stores write through the L1 cache, and leave their sectors in it.
MemorySystem::Reply MemorySystem::store(int sm, const Step& step, uint64_t now) {
  unsigned evicted = 0;
  l1_[sm].touch(step.address / kLineBytes, evicted).valid |= sectorsOf(step);
  return beyondL1(sm, step, sectorsOf(step), Use::kWrite, now);
}

MemorySystem::Reply MemorySystem::atomic(int sm, const Step& step, uint64_t now) {
  return beyondL1(sm, step, sectorsOf(step), Use::kUpdate, now);
}

uint64_t MemorySystem::dram(uint64_t line, unsigned sectors, uint64_t now) {
  return channels_[scatter(line, kChannels)].reserve(now, std::popcount(sectors) * dramSectorCycles_);
}

// A request joins all the queues on its way at once, and the longest wait counts.
MemorySystem::Reply MemorySystem::beyondL1(int sm, const Step& step, unsigned sectors, Use use, uint64_t now) {
  Counts& counts = *counts_;
  const uint64_t number = step.address / kLineBytes;
  const int count = std::popcount(sectors);
  const double bytes = count * kSectorBytes;
  uint64_t served = links_[sm][use == Use::kRead].reserve(now, bytes / gpu_.smBytesPerCycle);
  if (step.onHost) {
    served = std::max(served, bus_[use == Use::kRead].reserve(now, count * hostSectorCycles_));
    return {served, served + hostLatency_};
  }

  // A slice makes one atomic update of a sector in a cycle.
  const double sliceCycles =
      use == Use::kUpdate ? std::max<int>(count, step.repeats) : bytes * slices_.size() / gpu_.l2BytesPerCycle;
  served = std::max(served, slices_[scatter(number, slices_.size())].reserve(now, sliceCycles));
  unsigned evicted = 0;
  Cache::Line& line = l2_.touch(number, evicted);
  const unsigned missing = use == Use::kWrite ? 0 : sectors & ~line.valid;
  if (use != Use::kWrite) counts[kL2Reads] += count;
  if (use != Use::kRead) counts[kL2Writes] += count;
  if (use != Use::kWrite) counts[kL2Hits] += count - std::popcount(missing);
  counts[kDramReads] += std::popcount(missing);
  counts[kDramWrites] += std::popcount(evicted);
  if (missing | evicted) served = std::max(served, dram(number, missing | evicted << 4, now));
  if (missing) line.readyAt = served + dramLatency_;
  line.valid |= sectors;
  if (use != Use::kRead) line.dirty |= sectors;
  return {served, std::max<uint64_t>(served, line.readyAt) + gpu_.l2Latency};
}

}  // namespace gpusim
