#include "algorithms/cleaning.h"
#include "cuda/stages.h"
#include "cuda/team.cuh"

namespace pixtrack {
namespace kernels {

constexpr int kCleaningThreads = 512;

struct CleaningArrays {
  PerEvent<int32_t> loose, holder;
  PerEvent<Claim> claims;
};

/// A block for each event.
__global__ void __launch_bounds__(kCleaningThreads, 2)
    cleanTracks(const Device<Hits> hits, const Device<Tracks> allTracks, const DeviceNtuplets ntuplets,
                const Device<Fits> allFits, const CleaningArrays arrays, const Device<Qualities> qualities) {
  __shared__ int32_t counters[kCleaningCounters];
  BlockTeam<kCleaningThreads> team;
  const uint32_t slot = blockIdx.x;
  const Tracks tracks = allTracks.filled(slot);
  const Fits fits = allFits.filled(slot);
  const CleaningScratch scratch{counters, arrays.loose[slot], arrays.claims[slot], arrays.holder[slot]};
  Cleaner(team, tracks, fits, scratch, qualities.room(slot))
      .run(ntuplets.doublets.filled(slot), ntuplets.trackDoublets.filled(slot), hits.filled(slot).size);
}

}  // namespace kernels

void cleanTracks(const Device<Hits>& hits, const Device<Tracks>& tracks, const DeviceNtuplets& ntuplets,
                 const Device<Fits>& fits, Batch& batch, Device<Qualities>& qualities) {
  qualities = batch.tableBeside<Qualities>(tracks);
  const kernels::CleaningArrays arrays{
      batch.scratchArray<int32_t>(fits.capacity()),
      batch.scratchArray<int32_t>(std::max(ntuplets.doublets.capacity(), hits.capacity())),
      batch.scratchArray<Claim>(kMaxTrackDoublets * fits.capacity())};
  batch.launch("cleanTracks", kernels::cleanTracks, {batch.slots(), kernels::kCleaningThreads}, hits, tracks, ntuplets,
               fits, arrays, qualities);
}

}  // namespace pixtrack
