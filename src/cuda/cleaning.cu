#include "algorithms/cleaning.h"
#include "cuda/stages.h"
#include "cuda/team.cuh"

namespace pixtrack {
namespace kernels {

constexpr int kCleaningThreads = 1024;

struct CleaningArrays {
  PerEvent<uint32_t> score;
  PerEvent<int32_t> loose;
  PerEvent<Claim> claims;
  PerEvent<Bid> best;
};

/// A block for each event.
__global__ void __launch_bounds__(kCleaningThreads, 1)
    cleanTracks(const Device<Tracks> allTracks, const DeviceNtuplets ntuplets, const Device<Fits> allFits,
                const CleaningArrays arrays, const Device<Qualities> qualities) {
  __shared__ int32_t counters[kCleaningCounters];
  BlockTeam<kCleaningThreads> team;
  const uint32_t slot = blockIdx.x;
  const Tracks tracks = allTracks.filled(slot);
  const Fits fits = allFits.filled(slot);
  const CleaningScratch scratch{counters, arrays.score[slot], arrays.loose[slot], arrays.claims[slot],
                                arrays.best[slot]};
  Cleaner(team, tracks, scratch)
      .run(ntuplets.doublets.room(slot), ntuplets.trackDoublets.room(slot), ntuplets.fitQueue.room(slot), fits,
           qualities.room(slot));
}

}  // namespace kernels

void cleanTracks(const Device<Hits>& hits, const Device<Tracks>& tracks, const DeviceNtuplets& ntuplets,
                 const Device<Fits>& fits, Batch& batch, Device<Qualities>& qualities) {
  qualities = batch.tableBeside<Qualities>(tracks);
  const kernels::CleaningArrays arrays{
      batch.scratchArray<uint32_t>(tracks.capacity()), batch.scratchArray<int32_t>(2 * fits.capacity()),
      batch.scratchArray<Claim>(kMaxTrackDoublets * fits.capacity()),
      batch.scratchArray<Bid>(std::max(ntuplets.doublets.capacity(), hits.capacity()))};
  batch.launch("cleanTracks", kernels::cleanTracks, {batch.slots(), kernels::kCleaningThreads}, tracks, ntuplets, fits,
               arrays, qualities);
}

}  // namespace pixtrack
