#include "cuda/stages.h"
#include "cuda/team.cuh"

namespace pixtrack {
namespace kernels {

constexpr int kTrackThreads = 1024;

struct TrackScratch {
  PerEvent<int32_t> slots, rank, firstDoublet, from, to, next;
  PerEvent<DoubletVector> direction;
};

struct TrackInput {
  Device<Hits> hits;
  Device<Links> links;
  DeviceLinkCounts linkCounts;
  bool countDoublets;
};

/// A block for each event.
__global__ void __launch_bounds__(kTrackThreads)
    findTracks(const __grid_constant__ ChainRules rules, const TrackInput input, const TrackScratch scratch,
               const Device<Tracks> output, const DeviceNtuplets ntuplets, const Counters<DoubletCounts> allCounts) {
  __shared__ int32_t trackCount, fitsByLength[sizeof(FitCounts) / sizeof(int32_t)];
  BlockTeam<kTrackThreads> team;
  const uint32_t slot = blockIdx.x;
  const Links links = input.links.filled(slot);
  auto& fitCounts = reinterpret_cast<FitCounts&>(fitsByLength);
  if (threadIdx.x == 0) {
    trackCount = 0;
    fitCounts = {};
  }

  Doublets doublets = ntuplets.doublets.room(slot);
  const Edges edges{links.size, scratch.from[slot], scratch.to[slot], scratch.next[slot]};
  buildDoubletGraph(team, rules, input.hits.filled(slot), links,
                    {scratch.slots[slot], scratch.rank[slot], scratch.firstDoublet[slot], scratch.direction[slot]},
                    doublets, edges);

  Tracks tracks = output.room(slot);
  const TrackDoublets trackDoublets = ntuplets.trackDoublets.room(slot);
  followChains(team, rules, doublets, edges, tracks, trackDoublets, trackCount);
  tracks.size = trackCount <= tracks.size ? trackCount : 0;
  queueFits(team, doublets, tracks, trackDoublets, fitCounts, ntuplets.fitQueue.room(slot));

  DoubletCounts& counts = allCounts[slot];
  if (threadIdx.x == 0) {
    output.rows[slot] = trackCount;
    ntuplets.doublets.rows[slot] = counts.linked = doublets.size;
    ntuplets.fitCounts[slot] = fitCounts;
    ntuplets.fitQueue.rows[slot] = fitCounts.total();
    counts.all = input.linkCounts.doublets[slot];
    counts.links = links.size;
  }
  if (input.countDoublets) countDoubletFates(team, doublets, counts);
}

}  // namespace kernels

void findTracks(const Setup& setup, const Device<Hits>& hits, const Device<Links>& links,
                const DeviceLinkCounts& linkCounts, Batch& batch, Device<Tracks>& tracks, DeviceNtuplets& ntuplets,
                Counters<DoubletCounts>& counts) {
  const int32_t edges = links.capacity(), ends = 2 * edges;
  const auto integers = [&](uint32_t size) { return batch.scratchArray<int32_t>(size); };
  const kernels::TrackScratch scratch{integers(hashSlots(edges)),
                                      integers(ends),
                                      integers(hits.capacity() + 1),
                                      integers(edges),
                                      integers(edges),
                                      integers(edges),
                                      batch.scratchArray<DoubletVector>(ends)};
  tracks = batch.table<Tracks>({"tracks", 16'000});
  ntuplets = {batch.table<Doublets>(ends), batch.tableBeside<TrackDoublets>(tracks), batch.counters<FitCounts>(),
              batch.table<FitQueue>(tracks.capacity())};
  counts = batch.counters<DoubletCounts>();
  batch.launch("findTracks", kernels::findTracks, {batch.slots(), kernels::kTrackThreads}, chainRules(setup.config),
               {hits, links, linkCounts, setup.countDoublets}, scratch, tracks, ntuplets, counts);
}

}  // namespace pixtrack
