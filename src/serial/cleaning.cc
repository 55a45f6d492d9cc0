#include "algorithms/cleaning.h"

#include "algorithms/team.h"
#include "serial/stages.h"

namespace pixtrack {

void cleanTracks(const Hits& hits, const Tracks& tracks, const Ntuplets& ntuplets, const Fits& fits, Arena& arena,
                 Qualities& qualities) {
  qualities = arena.table<Qualities>(tracks.size);
  const Arena::Scope scope(arena);
  std::array<int32_t, kCleaningCounters> counters;
  const CleaningScratch scratch{counters.data(), arena.array<int32_t>(fits.size),
                                arena.array<Claim>(size_t{kMaxTrackDoublets} * fits.size),
                                arena.array<int32_t>(std::max(ntuplets.doublets.size, hits.size))};
  SoloTeam team;
  Cleaner(team, Tracks(tracks), Fits(fits), scratch, qualities)
      .run(ntuplets.doublets, ntuplets.trackDoublets, hits.size);
}

}  // namespace pixtrack
