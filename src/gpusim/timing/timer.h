#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "gpusim/settings.h"
#include "gpusim/timing/model.h"

namespace gpusim {

/// Feeds the timing model: all of a launch's blocks or a sample, on this thread or another. The model sees the same
/// blocks in the same order either way.
class Timer : public TraceSink {
 public:
  Timer(const Timing& timing, const Gpu& gpu) : timing_(timing), gpu_(gpu), model_(gpu) {}
  ~Timer() override { drain(); }

  void begin(const LaunchShape& shape);
  bool wants(uint64_t block) const override;
  void add(std::shared_ptr<const BlockTrace> block) override;
  /// Scaled up to the whole launch, if it was sampled.
  Counts end();
  /// Waits until the model has taken all the blocks.
  void drain();

 private:
  void work();

  const Timing& timing_;
  const Gpu& gpu_;
  TimingModel model_;
  uint64_t warps_ = 0;
  uint64_t stride_ = 1;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::shared_ptr<const BlockTrace>> queue_;  // a null ends the launch
  std::thread worker_;
};

}  // namespace gpusim
