#include "physics/quality.h"
#include "physics/track_fit.h"
#include "serial/lanes.h"
#include "serial/stages.h"

namespace pixtrack {
namespace {

template <class T>
void prefetch(const T* values, size_t size) {
  for (size_t byte = 0; byte < size * sizeof(T); byte += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(values) + byte, 0, 2);
}

/// Fits rows `begin` to `end` of the queue, one in each lane. It may overwrite the rows just after them.
template <FitMethod kMethod, int kHits>
__attribute__((noinline)) void fitRows(const Setup& setup, const Hits hits, const Tracks tracks, const FitQueue queue,
                                       int32_t begin, int32_t end, const Fits fits) {
  const FitConfig config = setup.config.fit;
  const ModuleGeometry* modules = setup.conditions.modules.data();
  for (int32_t row = begin; row < end; row += kLanes) {
    alignas(64) float inputs[kHits][kFitInputs][kLanes], results[Fits::kValues][kLanes];
    for (int32_t lane = 0; lane < kLanes; ++lane) {
      const int32_t track = queue.track[std::min(row + lane, end - 1)];
      for (int i = 0; i < kHits; ++i) {
        const auto input = fitInputs(hits, modules, tracks.hit[i][track]);
        for (int k = 0; k < kFitInputs; ++k) inputs[i][k][lane] = input[k];
      }
    }
    for (int32_t lane = 0; lane < kLanes; lane += Doubles::kCount) {
      std::array<FitHit<Doubles>, kHits> fitHits;
      for (int i = 0; i < kHits; ++i) {
        for (int k = 0; k < kFitInputs; ++k) fitHits[i].input[k] = loadWidened<double>(&inputs[i][k][lane]);
      }
      const FitValues<Doubles> values = fitTrack<kMethod, kHits>(config, fitHits);
      for (int k = 0; k < Fits::kValues; ++k) values[k].store(&results[k][lane]);
    }
    FitValues<Floats> values;
    for (int k = 0; k < Fits::kValues; ++k) values[k] = Floats::load(results[k]);
    storeFit<VectorMemory>(setup.config.quality, kHits == kMinTrackHits, values, fits, row);
  }
}

}  // namespace

void fitTracks(const Setup& setup, const Hits& hits, const Tracks& tracks, const Ntuplets& ntuplets, Arena& arena,
               Fits& fits) {
  fits = arena.table<Fits>(ntuplets.fitQueue.size);
  // The fits read these all over, and they have left the cache since the hits were built.
  prefetch(hits.varX, hits.size);
  prefetch(hits.varY, hits.size);
  prefetch(setup.conditions.modules.data(), kModules);
  forEachFitGroup(setup.config.fit, [&](auto method, auto fitted, int shortest, int longest) {
    fitRows<method(), fitted()>(setup, hits, tracks, ntuplets.fitQueue, ntuplets.fitCounts.before(shortest),
                                ntuplets.fitCounts.before(longest + 1), fits);
  });
}

}  // namespace pixtrack
