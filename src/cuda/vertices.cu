#include "algorithms/vertices.h"
#include "cuda/stages.h"
#include "cuda/team.cuh"

namespace pixtrack {
namespace kernels {

constexpr int kVertexThreads = 512;

struct VertexInput {
  Device<Tracks> tracks;
  Device<Fits> fits;
  Device<Qualities> qualities;
};

struct VertexScratch {
  Device<VertexTracks> tracks;
  PerEvent<VertexSeed> seeds;
  Counters<VertexCounts> counts;
};

/// A block for each event.
__global__ void __launch_bounds__(kVertexThreads, 2)
    findVertices(const VertexConfig config, const VertexInput input, const VertexScratch scratch,
                 const Device<Vertices> vertices, const Device<TrackVertices> trackVertices) {
  BlockTeam<kVertexThreads> team;
  const uint32_t slot = blockIdx.x;
  const Tracks tracks = input.tracks.filled(slot);
  const Fits fits = input.fits.filled(slot);
  selectVertexTracks(team, config, tracks, fits, input.qualities.filled(slot), scratch.tracks.room(slot),
                     scratch.tracks.rows[slot]);
  buildVertices(team, config, tracks, fits, scratch.tracks.filled(slot), scratch.seeds[slot], scratch.counts[slot],
                vertices.room(slot), vertices.rows[slot], trackVertices.room(slot));
}

}  // namespace kernels

void findVertices(const Setup& setup, const Device<Tracks>& tracks, const Device<Fits>& fits,
                  const Device<Qualities>& qualities, Batch& batch, Device<Vertices>& vertices,
                  Device<TrackVertices>& trackVertices) {
  const auto input = batch.scratchTable<VertexTracks>({"tracks for vertices", 2048});
  const kernels::VertexScratch scratch{input, batch.scratchArray<VertexSeed>(input.capacity()),
                                       batch.counters<VertexCounts>()};
  vertices = batch.table<Vertices>(input.capacity());
  trackVertices = batch.tableBeside<TrackVertices>(tracks);
  batch.launch("findVertices", kernels::findVertices, {batch.slots(), kernels::kVertexThreads}, setup.config.vertices,
               {tracks, fits, qualities}, scratch, vertices, trackVertices);
}

}  // namespace pixtrack
