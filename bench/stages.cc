// Times each CPU plugin, for each instruction set, on generated events.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "formats/raw_file.h"
#include "generator/event_generator.h"
#include "serial/backend.h"

namespace pixtrack {
namespace {

/// Enough that neither the caches nor the branch predictor can learn them.
constexpr int kEvents = 32;
constexpr uint64_t kSeed = 2718;

struct Sample {
  Setup setup;
  RawEvents events;
};

Sample generateSample() {
  const generator::EventGenerator generate;
  std::string bytes;
  for (int number = 1; number <= kEvents; ++number) bytes += generate(number, generator::kDefaultPileup, kSeed).raw;
  return {{.conditions = generate.conditions(), .timing = true}, RawEvents(bytes)};
}

std::vector<Plugin> planOf(const Backend& backend) {
  Registry registry;
  backend.addPlugins(registry);
  return registry.plan();
}

/// Runs the whole chain and counts one plugin's time, so that it finds the caches as it does in a job.
void timePlugin(benchmark::State& state, const Sample& sample, Backend& backend, size_t plugin) {
  const auto stream = backend.makeStream(0, sample.setup, planOf(backend));
  int64_t number = 0;
  const auto runEvent = [&] {
    const double before = stream->timings()[plugin].seconds;
    const Event event{.raw = sample.events[number++ % kEvents]};
    stream->start({&event, 1});
    stream->finish([&](const Event&, const std::string& cause) { state.SkipWithError(cause.c_str()); });
    return stream->timings()[plugin].seconds - before;
  };
  while (number < kEvents) runEvent();
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(runEvent());
}

}  // namespace
}  // namespace pixtrack

int main(int argc, char** argv) {
  using namespace pixtrack;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  const Sample sample = generateSample();
  for (const std::string& instructionSet : usableInstructionSets()) {
    const std::shared_ptr<Backend> backend = makeCpuBackend(instructionSet);
    const std::vector<Plugin> plan = planOf(*backend);
    for (size_t plugin = 0; plugin < plan.size(); ++plugin) {
      benchmark::RegisterBenchmark(fmt::format("{}/{}", instructionSet, plan[plugin].name).c_str(),
                                   [&, backend, plugin](auto& state) { timePlugin(state, sample, *backend, plugin); })
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
