#include "cuda/gpu_stream.h"

#include <cuda_profiler_api.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace pixtrack {
namespace {

/// Enough for nearly all events at the benchmark's pile-up.
constexpr int64_t kStartingWords = 100'000;

/// With a margin, so that a slightly larger event does not make the stream start over.
int64_t withMargin(int64_t rows) { return alignedCapacity(rows + rows / 4); }

int64_t totalRows(const Capacities& capacities) {
  return std::accumulate(capacities.tables.begin(), capacities.tables.end(), capacities.words);
}

}  // namespace

GpuStream::GpuStream(int device, const GpuOptions& options, const Setup& setup, const ConditionsView& conditions,
                     const std::vector<Plugin>& plan)
    : device_(device),
      options_(options),
      setup_(setup),
      deviceChain_(setup, conditions, plan, store_, options.graph),
      hostChain_(setup, plan, withServices()),
      starting_(startingCapacities()) {
  resize(starting_);
}

GpuStream::~GpuStream() {
  if (device_ != kOnlyDevice) cudaSetDevice(device_);
  if (profiling_) cudaProfilerStop();
}

Store& GpuStream::withServices() {
  store_.provide(finished_);
  return store_;
}

void GpuStream::selectDevice() const {
  if (device_ != kOnlyDevice) check(cudaSetDevice(device_), "select a GPU");
}

/// The usual ones, or the least if the memory limit is below those.
Capacities GpuStream::startingCapacities() {
  Capacities capacities{.words = setup_.startingRows > 0 ? alignedCapacity(setup_.startingRows) : kStartingWords,
                        .tables = {}};
  if (slotsThatFit(capacities) > 0) return capacities;
  return {alignedCapacity(1), std::vector(capacities.tables.size(), alignedCapacity(1))};
}

uint32_t GpuStream::slotsThatFit(Capacities& capacities) {
  // Kernels index a batch's rows with 32 bits.
  size_t rows = capacities.words;
  const size_t bytes = deviceChain_.bytesFor(1, capacities);
  for (const int32_t capacity : capacities.tables) rows = std::max<size_t>(rows, capacity);
  return std::min({size_t(options_.batchSize), setup_.streamMemory / bytes, INT32_MAX / (2 * rows)});
}

void GpuStream::resize(Capacities capacities) {
  deviceChain_.resize(std::max(slotsThatFit(capacities), 1U), capacities);
}

uint32_t GpuStream::rowsNeeded(uint32_t slot, size_t table) const {
  return deviceChain_.finished(slot).hostCounters[slot * kCounterWords + deviceChain_.growingTables()[table].counter];
}

bool GpuStream::fits(uint32_t slot) const {
  const auto& capacities = deviceChain_.capacities().tables;
  for (size_t i = 0; i < capacities.size(); ++i) {
    if (rowsNeeded(slot, i) > uint32_t(capacities[i])) return false;
  }
  return true;
}

void GpuStream::growFor(Capacities& capacities, const Event& event) const {
  if (event.raw.size > capacities.words) capacities.words = withMargin(event.raw.size);
}

void GpuStream::growFor(Capacities& capacities, uint32_t slot) const {
  const auto& tables = deviceChain_.growingTables();
  for (size_t i = 0; i < tables.size(); ++i) {
    const int64_t rows = rowsNeeded(slot, i), maxRows = tables[i].growth.maxRows;
    if (rows > capacities.tables[i] && rows <= maxRows) capacities.tables[i] = std::min(withMargin(rows), maxRows);
  }
}

/// Resizes for the pending events, or if that is too much for the first alone. The slots given hold the counts of the
/// first ones. Returns why the first is refused, if it is.
std::optional<std::string> GpuStream::makeRoom(uint32_t firstSlot, uint32_t endSlot) {
  Capacities forAll = deviceChain_.capacities(), forFirst = starting_;
  for (const Event& event : pending_) growFor(forAll, event);
  for (uint32_t slot = firstSlot; slot < endSlot; ++slot) growFor(forAll, slot);
  growFor(forFirst, pending_.front());

  std::optional<std::string> refusal;
  if (firstSlot < endSlot) {
    growFor(forFirst, firstSlot);
    for (size_t i = 0; i < forFirst.tables.size(); ++i) {
      const Growth growth = deviceChain_.growingTables()[i].growth;
      if (rowsNeeded(firstSlot, i) <= uint32_t(growth.maxRows)) continue;
      refusal = fmt::format("it has more than the limit of {} {}", growth.maxRows, growth.what);
    }
  }
  Capacities& chosen = slotsThatFit(forAll) > 0 ? forAll : forFirst;
  if (!refusal && slotsThatFit(chosen) == 0) {
    refusal =
        fmt::format("it needs more than the {} MB that --maxMemory leaves to a stream", setup_.streamMemory >> 20);
  }
  resize(refusal ? starting_ : chosen);
  return refusal;
}

/// Launches as many of the pending events as fit, which may be none.
void GpuStream::launchPending() {
  const auto candidates = pending_.first(std::min<size_t>(pending_.size(), deviceChain_.slots()));
  const auto tooLong = [&](const Event& event) { return event.raw.size > deviceChain_.capacities().words; };
  inFlight_ = std::ranges::find_if(candidates, tooLong) - candidates.begin();
  if (inFlight_ > 0) deviceChain_.launch(pending_.first(inFlight_));
}

void GpuStream::start(std::span<const Event> events) {
  selectDevice();
  if (options_.profile && !events.empty() && !events.back().warmup && !std::exchange(profiling_, true)) {
    check(cudaProfilerStart(), "start the profiler");
  }
  pending_ = events;
  launchPending();
}

void GpuStream::finish(const RefusalHandler& onRefusal) {
  selectDevice();
  while (!pending_.empty()) {
    if (inFlight_ > 0) deviceChain_.wait();
    uint32_t slot = 0;
    for (; slot < inFlight_ && fits(slot); ++slot) {
      finished_ = deviceChain_.finished(slot);
      hostChain_.run(pending_[slot], onRefusal);
    }
    const auto finished = pending_.first(slot);
    pending_ = pending_.subspan(slot);
    if (slot < inFlight_ || inFlight_ == 0) {
      if (const auto refusal = makeRoom(slot, inFlight_)) {
        onRefusal(pending_.front(), *refusal);
        pending_ = pending_.subspan(1);
      }
    } else if (deviceChain_.slots() < uint32_t(options_.batchSize)) {
      shrinkAfterGiant(finished);
    }
    launchPending();
  }
}

/// Goes back to larger batches once the events that made them small are past.
void GpuStream::shrinkAfterGiant(std::span<const Event> finished) {
  Capacities needed = starting_;
  for (uint32_t slot = 0; slot < finished.size(); ++slot) growFor(needed, slot);
  for (const Event& event : finished) growFor(needed, event);
  if (4 * totalRows(needed) < totalRows(deviceChain_.capacities())) resize(needed);
}

std::vector<Timing> GpuStream::timings() const {
  std::vector<Timing> timings = deviceChain_.timings();
  timings.insert(timings.end(), hostChain_.timings().begin(), hostChain_.timings().end());
  return timings;
}

}  // namespace pixtrack
