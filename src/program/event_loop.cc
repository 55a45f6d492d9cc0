#include "program/event_loop.h"

#include <algorithm>

namespace pixtrack {

EventLoop::EventLoop(const EventSource& source, std::vector<std::unique_ptr<Stream>> streams, int batchSize,
                     int threads, Parallel parallel)
    : batchSize_(batchSize), tasks_(std::min<int>(threads, streams.size())), parallel_(std::move(parallel)) {
  slots_.reserve(streams.size());
  for (std::unique_ptr<Stream>& stream : streams) {
    slots_.push_back({EventSource::Reader(source), {}, std::move(stream)});
    slots_.back().events.reserve(batchSize);
  }
}

PassResult EventLoop::run(const Pass& pass) {
  taken_ = 0;
  for (Slot& slot : slots_) {
    slot.onBatch = pass.onBatch;
    slot.result = {};
  }
  std::exception_ptr failure;
  parallel_(tasks_, [&](int task) {
    try {
      serve(pass, task);
    } catch (...) {
      if (failed_.exchange(true)) return;
      failure = std::current_exception();
      pass.onFailure();
    }
  });
  if (failure) std::rethrow_exception(failure);

  PassResult total;
  for (const Slot& slot : slots_) {
    total.processed += slot.result.processed;
    total.refused += slot.result.refused;
  }
  return total;
}

void EventLoop::serve(const Pass& pass, size_t firstSlot) {
  for (bool busy = true; busy;) {
    busy = false;
    for (size_t index = firstSlot; index < slots_.size(); index += tasks_) {
      if (!slots_[index].events.empty()) finish(pass, slots_[index]);
      busy |= start(pass, slots_[index]);
    }
  }
}

bool EventLoop::start(const Pass& pass, Slot& slot) {
  slot.started = Clock::now();
  if (failed_ || slot.started >= pass.deadline || (pass.interrupted != nullptr && *pass.interrupted)) return false;
  const int64_t before = taken_.fetch_add(batchSize_, std::memory_order_relaxed);
  if (before >= pass.count) return false;
  slot.events.resize(std::min<int64_t>(batchSize_, pass.count - before));
  slot.reader.fetch(pass.first + before, pass.warmup, slot.events);
  slot.stream->start(slot.events);
  return true;
}

void EventLoop::finish(const Pass& pass, Slot& slot) {
  slot.result.processed += std::ssize(slot.events);
  slot.stream->finish([&](const Event& event, const std::string& cause) {
    --slot.result.processed;
    ++slot.result.refused;
    pass.onRefusal(event, cause);
  });
  if (slot.onBatch) slot.onBatch(slot.events.size(), Clock::now() - slot.started);
  slot.events.clear();
}

std::vector<Timing> EventLoop::timings() const {
  std::vector<Timing> all;
  for (const Slot& slot : slots_) std::ranges::copy(slot.stream->timings(), std::back_inserter(all));
  return all;
}

}  // namespace pixtrack
