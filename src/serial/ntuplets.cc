#include "algorithms/team.h"
#include "serial/stages.h"

namespace pixtrack {

void findTracks(const Setup& setup, const Hits& hits, const Links& links, const LinkCounts& linkCounts, Arena& arena,
                Tracks& tracks, Ntuplets& ntuplets, DoubletCounts& counts) {
  SoloTeam team;
  const ChainRules rules = chainRules(setup.config);
  const size_t ends = size_t{2} * links.size;
  auto doublets = arena.table<Doublets>(ends);
  const auto edges = arena.table<Edges>(links.size);
  {
    const Arena::Scope scope(arena);
    const GraphScratch scratch{arena.array<int32_t>(hashSlots(links.size)), arena.array<int32_t>(ends),
                               arena.array<int32_t>(hits.size + 1), arena.array<DoubletVector>(ends)};
    buildDoubletGraph(team, rules, hits, links, scratch, doublets, edges);
  }

  int32_t count = startingRows(setup, links.size + links.size / 2);
  do {
    tracks = arena.table<Tracks>(count);
    ntuplets.trackDoublets = arena.table<TrackDoublets>(count);
    count = 0;
    followChains(team, rules, doublets, edges, Tracks(tracks), TrackDoublets(ntuplets.trackDoublets), count);
  } while (count > tracks.size);
  tracks.size = ntuplets.trackDoublets.size = count;

  FitCounts fitCounts;
  ntuplets.fitQueue = arena.table<FitQueue>(count);
  queueFits(team, doublets, Tracks(tracks), ntuplets.trackDoublets, fitCounts, ntuplets.fitQueue);
  ntuplets.fitQueue.size = fitCounts.total();
  ntuplets.fitCounts = fitCounts;
  ntuplets.doublets = doublets;

  counts = {.all = linkCounts.doublets, .links = links.size, .linked = doublets.size};
  if (setup.countDoublets) countDoubletFates(team, doublets, counts);
}

}  // namespace pixtrack
