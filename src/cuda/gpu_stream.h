#pragma once

#include <optional>

#include "cuda/device_chain.h"
#include "framework/host_chain.h"

namespace pixtrack {

/// Runs batches on one GPU. When an event outgrows a table, it and those after it run again with larger tables, and
/// in smaller batches if the memory limit asks for that.
class GpuStream final : public Stream {
 public:
  /// For a process that sees a single GPU, which is always the current one.
  static constexpr int kOnlyDevice = -1;

  /// `device` must be the current one.
  GpuStream(int device, const GpuOptions& options, const Setup& setup, const ConditionsView& conditions,
            const std::vector<Plugin>& plan);
  ~GpuStream() override;

  void start(std::span<const Event> events) override;
  void finish(const RefusalHandler& onRefusal) override;
  std::vector<Timing> timings() const override;

 private:
  Store& withServices();
  void selectDevice() const;
  uint32_t rowsNeeded(uint32_t slot, size_t table) const;
  bool fits(uint32_t slot) const;
  Capacities startingCapacities();
  void growFor(Capacities& capacities, const Event& event) const;
  void growFor(Capacities& capacities, uint32_t slot) const;
  uint32_t slotsThatFit(Capacities& capacities);
  std::optional<std::string> makeRoom(uint32_t firstSlot, uint32_t endSlot);
  void resize(Capacities capacities);
  void shrinkAfterGiant(std::span<const Event> finished);
  void launchPending();

  const int device_;
  const GpuOptions options_;
  const Setup& setup_;
  Store store_;
  FinishedSlot finished_;
  DeviceChain deviceChain_;
  HostChain hostChain_;
  const Capacities starting_;
  std::span<const Event> pending_;
  uint32_t inFlight_ = 0;  ///< the first of those pending
  bool profiling_ = false;
};

}  // namespace pixtrack
