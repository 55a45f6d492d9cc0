#include "cuda/stages.h"
#include "physics/quality.h"
#include "physics/track_fit.h"

namespace pixtrack {
namespace kernels {

constexpr int kFitThreads = 64;

struct FitInput {
  const ModuleGeometry* modules;
  Device<Hits> hits;
  Device<Tracks> tracks;
  Device<FitQueue> queue;
  Counters<FitCounts> counts;
  int shortest, longest;
};

/// A thread for each track whose length is from `shortest` to `longest`.
template <FitMethod kMethod, int kHits>
__global__ void __launch_bounds__(kFitThreads)
    fitTracks(const FitConfig config, const QualityConfig quality, const FitInput input, const Device<Fits> output) {
  const uint32_t slot = blockIdx.y;
  const FitCounts counts = input.counts[slot];
  const int32_t first = counts.before(input.shortest) + blockIdx.x * kFitThreads + threadIdx.x;
#pragma unroll 1
  for (int32_t row = first; row < counts.before(input.longest + 1); row += gridDim.x * kFitThreads) {
    const int32_t track = input.queue.room(slot).track[row];
    std::array<FitHit<double>, kHits> hits;
#pragma unroll
    for (int i = 0; i < kHits; ++i) {
      const auto values = fitInputs(input.hits.room(slot), input.modules, input.tracks.room(slot).hit[i][track]);
      for (int k = 0; k < kFitInputs; ++k) hits[i].input[k] = values[k];
    }
    const FitValues<double> precise = fitTrack<kMethod, kHits>(config, hits);
    FitValues<float> values;
    for (int k = 0; k < Fits::kValues; ++k) values[k] = precise[k];
    storeFit<ThreadMemory>(quality, kHits == kMinTrackHits, values, output.room(slot), row);
  }
}

}  // namespace kernels

void fitTracks(const Setup& setup, const DeviceInput& input, const Device<Hits>& hits, const Device<Tracks>& tracks,
               const DeviceNtuplets& ntuplets, Batch& batch, Device<Fits>& fits) {
  constexpr const char* kNames[] = {"fitTracks<3>", "fitTracks<4>", "fitTracks<5>"};
  fits = batch.tableBeside<Fits>(ntuplets.fitQueue);
  forEachFitGroup(setup.config.fit, [&](auto method, auto fitted, int shortest, int longest) {
    batch.launch(kNames[fitted() - kMinTrackHits], kernels::fitTracks<method(), fitted()>,
                 {{batch.width(fitted() == kMinTrackHits ? 32 : 16, 128), batch.slots()}, kernels::kFitThreads},
                 setup.config.fit, setup.config.quality,
                 {input.conditions.modules, hits, tracks, ntuplets.fitQueue, ntuplets.fitCounts, shortest, longest},
                 fits);
  });
}

}  // namespace pixtrack
