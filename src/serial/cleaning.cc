#include "algorithms/cleaning.h"

#include "algorithms/team.h"
#include "serial/stages.h"

namespace pixtrack {

void cleanTracks(const Hits& hits, const Tracks& tracks, const Ntuplets& ntuplets, const Fits& fits, Arena& arena,
                 Qualities& qualities) {
  qualities = arena.table<Qualities>(tracks.size);
  const Arena::Scope scope(arena);
  std::array<int32_t, kCleaningCounters> counters;
  const CleaningScratch scratch{counters.data(), arena.array<uint32_t>(tracks.size),
                                arena.array<int32_t>(size_t{2} * fits.size),
                                arena.array<Claim>(size_t{kMaxTrackDoublets} * fits.size),
                                arena.array<Bid>(std::max(ntuplets.doublets.size, hits.size))};
  SoloTeam team;
  Cleaner(team, tracks, scratch)
      .run(Doublets(ntuplets.doublets), TrackDoublets(ntuplets.trackDoublets), FitQueue(ntuplets.fitQueue), Fits(fits),
           Qualities(qualities));
}

}  // namespace pixtrack
