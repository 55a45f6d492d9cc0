#pragma once

#include <span>

#include "cuda/batch.h"
#include "cuda/runtime.h"
#include "framework/stream.h"

namespace pixtrack {

/// The rows that a slot has, or that an event needs.
struct Capacities {
  int64_t words = 0;
  std::vector<int32_t> tables;  ///< as `Batch::growingTables`; empty for their starting sizes
};

/// A stream's GPU plugins, their memory and their graph. It provides the services `Batch` and `DeviceInput`.
class DeviceChain {
 public:
  DeviceChain(const Setup& setup, const ConditionsView& conditions, const std::vector<Plugin>& plan, Store& store,
              bool useGraph);
  ~DeviceChain();

  /// The device memory that `resize` would take. It fills in the starting sizes, and spoils the products' views.
  size_t bytesFor(uint32_t slots, Capacities& capacities);
  void resize(uint32_t slots, const Capacities& capacities);

  /// Queues the upload, the kernels and the download of at most `slots()` events that fit the word capacity.
  void launch(std::span<const Event> events);
  void wait();

  uint32_t slots() const { return slots_; }
  const Capacities& capacities() const { return capacities_; }
  const std::vector<Batch::GrowingTable>& growingTables() const { return batch_.growingTables(); }
  FinishedSlot finished(uint32_t slot) const { return {slot, regions_.counters, pinnedCounters(1)}; }
  const std::vector<Timing>& timings() const { return timings_; }

 private:
  struct Step {
    std::string name;
    std::function<void()> queue;
  };

  void runPlugins(uint32_t slots, Capacities& capacities, Batch::Regions regions);
  void upload(std::span<const Event> events);
  void queueChain();
  void capture();
  void mark(const std::string& plugin, const char* kernel);
  /// 0 goes up, with the events' places; 1 comes back.
  int32_t* pinnedCounters(int which) const {
    return reinterpret_cast<int32_t*>(pinned_.get()) + size_t{slots_} * kCounterWords * which;
  }

  const Setup& setup_;
  const bool useGraph_;
  Batch batch_;
  DeviceInput input_{};
  std::vector<Step> steps_;
  const Step* currentStep_ = nullptr;

  uint32_t slots_ = 0;
  Capacities capacities_;
  DeviceMemory memory_;
  PinnedMemory pinned_;
  Batch::Regions regions_;
  OwnedStream stream_ = makeCudaStream();
  OwnedEvent done_ = makeCudaEvent(cudaEventBlockingSync | cudaEventDisableTiming);
  OwnedGraphExec graph_;

  // With timing on, a mark follows each launch.
  bool timed_ = false;
  size_t marksUsed_ = 0;
  std::vector<OwnedEvent> marks_;
  std::vector<Timing> timings_;
};

}  // namespace pixtrack
