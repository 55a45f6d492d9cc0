#include "cuda/device_chain.h"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <mutex>

namespace pixtrack {
namespace {

/// A named stretch of time in a profiler.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name) { nvtxRangePushA(name); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { nvtxRangePop(); }
};

size_t counterBytes(uint32_t slots) { return size_t{slots} * kCounterWords * sizeof(int32_t); }

}  // namespace

DeviceChain::DeviceChain(const Setup& setup, const ConditionsView& conditions, const std::vector<Plugin>& plan,
                         Store& store, bool useGraph)
    : setup_(setup), useGraph_(useGraph && !setup.timing) {
  input_.conditions = conditions;
  store.provide(setup);
  store.provide(batch_);
  store.provide(input_);
  for (const Plugin& plugin : plan) {
    if (plugin.place == Place::kDevice) steps_.push_back({plugin.name, plugin.bind(store)});
  }
}

// Work may be in flight if the job failed.
DeviceChain::~DeviceChain() { cudaStreamSynchronize(stream_.get()); }

void DeviceChain::runPlugins(uint32_t slots, Capacities& capacities, Batch::Regions regions) {
  Batch::LaunchObserver afterLaunch;
  if (timed_) afterLaunch = [this](const char* kernel) { mark(currentStep_->name, kernel); };
  batch_.begin(slots, capacities.tables, setup_.startingRows, regions, stream_.get(), afterLaunch);
  input_.places = batch_.counters<RawPlace>();
  input_.words = batch_.array<uint32_t>(capacities.words).first;
  input_.maxWords = capacities.words;
  for (const Step& step : steps_) {
    const ProfilerRange range(step.name.c_str());
    currentStep_ = &step;
    step.queue();
    batch_.endPlugin();
  }
}

size_t DeviceChain::bytesFor(uint32_t slots, Capacities& capacities) {
  runPlugins(slots, capacities, {});
  return counterBytes(slots) + batch_.sizes().lasting + batch_.sizes().scratch;
}

void DeviceChain::resize(uint32_t slots, const Capacities& capacities) {
  const ProfilerRange range("resize");
  // Freeing memory may wait for the whole GPU, which CUDA forbids while any thread captures on it.
  static std::mutex oneAtATime;
  const std::scoped_lock lock(oneAtATime);
  graph_.reset();
  memory_.reset();
  pinned_.reset();
  slots_ = slots;
  capacities_ = capacities;
  memory_ = allocateDevice(bytesFor(slots, capacities_));
  const Batch::Sizes sizes = batch_.sizes();
  pinned_ = allocatePinned(2 * counterBytes(slots) + sizes.pinned);
  std::fill_n(pinned_.get(), 2 * counterBytes(slots), std::byte{});
  regions_ = {.lasting = memory_.get(),
              .scratch = memory_.get() + sizes.lasting,
              .pinned = pinned_.get() + 2 * counterBytes(slots),
              .counters = reinterpret_cast<int32_t*>(memory_.get() + sizes.lasting + sizes.scratch)};
  if (useGraph_) capture();
}

void DeviceChain::capture() {
  check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeThreadLocal), "begin a graph");
  cudaGraph_t captured = nullptr;
  try {
    queueChain();
  } catch (...) {
    cudaStreamEndCapture(stream_.get(), &captured);
    const OwnedGraph discarded(captured);
    throw;
  }
  check(cudaStreamEndCapture(stream_.get(), &captured), "capture a graph");
  const OwnedGraph graph(captured);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph.get()), "instantiate a graph");
  graph_.reset(executable);
}

void DeviceChain::queueChain() {
  check(cudaMemcpyAsync(regions_.counters, pinnedCounters(0), counterBytes(slots_), cudaMemcpyHostToDevice,
                        stream_.get()),
        "upload the counters");
  if (timed_) mark("input", "upload");
  runPlugins(slots_, capacities_, regions_);
  check(cudaMemcpyAsync(pinnedCounters(1), regions_.counters, counterBytes(slots_), cudaMemcpyDeviceToHost,
                        stream_.get()),
        "download the counters");
}

void DeviceChain::upload(std::span<const Event> events) {
  // The words are the first array, and the places the first counters.
  auto* words = reinterpret_cast<uint32_t*>(regions_.lasting);
  const Counters<RawPlace> places{pinnedCounters(0)};
  uint32_t end = 0, copied = 0;
  for (uint32_t slot = 0; slot < events.size(); ++slot) {
    const RawEvent raw = events[slot].raw;
    places[slot] = {end, raw.size};
    end += raw.size;
    if (slot + 1 < events.size() && events[slot + 1].raw.words == raw.words + raw.size) continue;
    // One copy takes a whole run of events that are neighbours in memory.
    check(cudaMemcpyAsync(words + copied, raw.words + raw.size - (end - copied), (end - copied) * sizeof(uint32_t),
                          cudaMemcpyHostToDevice, stream_.get()),
          "upload events");
    copied = end;
  }
  for (uint32_t slot = events.size(); slot < slots_; ++slot) places[slot] = {0, 0};
}

void DeviceChain::launch(std::span<const Event> events) {
  const ProfilerRange range("launch");
  timed_ = setup_.timing && !events.back().warmup;
  marksUsed_ = 0;
  if (timed_) mark({}, nullptr);
  upload(events);
  if (useGraph_) {
    check(cudaGraphLaunch(graph_.get(), stream_.get()), "launch a graph");
  } else {
    queueChain();
  }
  check(cudaEventRecord(done_.get(), stream_.get()), "record an event");
}

void DeviceChain::mark(const std::string& plugin, const char* kernel) {
  if (marksUsed_ == marks_.size()) {
    marks_.push_back(makeCudaEvent(cudaEventDefault));
    if (kernel != nullptr) timings_.push_back({plugin, kernel});
  }
  check(cudaEventRecord(marks_[marksUsed_++].get(), stream_.get()), "record an event");
}

void DeviceChain::wait() {
  const ProfilerRange range("wait");
  check(cudaEventSynchronize(done_.get()), "run a batch");
  for (size_t i = 1; i < marksUsed_; ++i) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, marks_[i - 1].get(), marks_[i].get()), "time a kernel");
    timings_[i - 1].seconds += milliseconds * 1e-3;
  }
}

}  // namespace pixtrack
