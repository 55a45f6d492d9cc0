#include "gpusim/timing/timer.h"

#include <utility>

namespace gpusim {
namespace {

/// Neighbouring blocks share data, so a sample takes them in runs.
constexpr uint64_t kSampleRun = 8;
/// Scaling up holds only if the sample fills the GPU several times over.
constexpr uint64_t kLeastWaves = 4;
constexpr size_t kQueuedBlocks = 256;

}  // namespace

void Timer::begin(const LaunchShape& shape) {
  model_.begin(shape);
  warps_ = shape.blocks * shape.warps();
  const uint64_t wave = uint64_t(gpu_.sms) * gpu_.residentBlocks(shape.threads, shape.registers, shape.sharedBytes);
  stride_ = timing_.sampleBlocks
                ? std::max<uint64_t>(shape.blocks / std::max(timing_.sampleBlocks, kLeastWaves * wave), 1)
                : 1;
  if (timing_.threads > 1) worker_ = std::thread([this] { work(); });
}

bool Timer::wants(uint64_t block) const { return block / kSampleRun % stride_ == 0; }

void Timer::add(std::shared_ptr<const BlockTrace> block) {
  if (!worker_.joinable()) return model_.add(std::move(block));
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queue_.size() < kQueuedBlocks; });
  queue_.push_back(std::move(block));
  changed_.notify_all();
}

void Timer::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !queue_.empty(); });
    auto blocks = std::exchange(queue_, {});
    changed_.notify_all();
    lock.unlock();
    for (auto& block : blocks) {
      if (!block) return;
      model_.add(std::move(block));
    }
  }
}

void Timer::drain() {
  if (!worker_.joinable()) return;
  add(nullptr);
  worker_.join();
}

Counts Timer::end() {
  drain();
  Counts counts = model_.end();
  const double scale = double(warps_) / counts[kTimedWarps];
  for (uint64_t& count : counts) count = std::llround(count * scale);
  counts[kTimedLaunches] = 1;
  counts[kSampledLaunches] = stride_ > 1;
  counts[kCycles] += gpu_.cyclesIn(gpu_.launchNanoseconds);
  return counts;
}

}  // namespace gpusim
