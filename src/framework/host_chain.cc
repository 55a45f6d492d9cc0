#include "framework/host_chain.h"

#include <chrono>

#include "formats/error.h"

namespace pixtrack {

HostChain::HostChain(const Setup& setup, const std::vector<Plugin>& plan, Store& store)
    : timing_(setup.timing), arena_(setup.streamMemory) {
  store.provide(setup);
  store.provide(event_);
  store.provide(arena_);
  for (const Plugin& plugin : plan) {
    if (plugin.place != Place::kHost) continue;
    steps_.push_back(plugin.bind(store));
    timings_.push_back({plugin.name, {}});
  }
}

void HostChain::run(const Event& event, const RefusalHandler& onRefusal) {
  using Clock = std::chrono::steady_clock;
  const bool timed = timing_ && !event.warmup;
  event_ = event;
  arena_.reset();
  try {
    for (size_t step = 0; step < steps_.size(); ++step) {
      const auto start = timed ? Clock::now() : Clock::time_point{};
      steps_[step]();
      if (timed) timings_[step].seconds += std::chrono::duration<double>(Clock::now() - start).count();
    }
  } catch (const EventRefused& refusal) {
    arena_.reset();
    onRefusal(event, refusal.what());
  }
}

}  // namespace pixtrack
