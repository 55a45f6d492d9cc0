#include "serial/lanes.h"
#include "serial/stages.h"

namespace pixtrack {
namespace {

/// Compares each vector of doublets with itself, shifted, for as long as any lane stays on the same outer hit.
template <class F>
__attribute__((noinline)) void forEachParallel(const FishboneConfig config, const Doublets doublets,
                                               const Fishbones fishbones, F f) {
  constexpr int32_t kBatch = 256;
  std::array<int32_t, kBatch + kLanes> first, second;
  int32_t count = 0;
  const auto flush = [&] {
    for (int32_t i = 0; i < count; ++i) f(first[i], second[i]);
    count = 0;
  };
  for (int32_t a = 0; a < doublets.size; a += kLanes) {
    const auto vector = fishbones.vector<VectorMemory>(a);
    const Ints outer = Ints::load(doublets.outer + a);
    for (int32_t b = a + 1;; ++b) {
      const auto sameHit = outer == Ints::load(doublets.outer + b) && Ints::from(b) < doublets.size;
      if (!sameHit.any()) break;
      const auto parallel = sameHit && areParallel(config, vector, fishbones.vector<VectorMemory>(b));
      Ints::from(a).compress(parallel, &first[count]);
      Ints::from(b).compress(parallel, &second[count]);
      count += parallel.count();
      if (count >= kBatch) flush();
    }
  }
  flush();
}

// Tables are passed by value here, so that the stores through them cannot alias them.
__attribute__((noinline)) int32_t buildGraph(const ChainRules& rules, const Hits hits, const Links links, Arena& arena,
                                             Doublets doublets, const Edges edges) {
  const Arena::Scope scope(arena);
  SoloTeam team;
  const size_t ends = doublets.size;
  const GraphScratch scratch{arena.array<int32_t>(hashSlots(links.size)),
                             arena.array<uint64_t>(ends),
                             arena.array<int32_t>(ends),
                             arena.array<int32_t>(ends),
                             arena.array<int32_t>(hits.size + 1),
                             arena.table<Fishbones>(ends)};
  doublets.size = numberDoublets(team, rules, hits, links, scratch, doublets, edges);
  if (rules.fishbone.enabled) {
    killFishbones<SoloTeam>(hits, doublets, scratch.fishbones,
                            [&](auto f) { forEachParallel(rules.fishbone, doublets, scratch.fishbones, f); });
  }
  return doublets.size;
}

}  // namespace

void findTracks(const Setup& setup, const Hits& hits, const Links& links, const LinkCounts& linkCounts, Arena& arena,
                Tracks& output, Ntuplets& ntuplets, DoubletCounts& counts) {
  SoloTeam team;
  const ChainRules rules = chainRules(setup.config);
  auto doublets = arena.table<Doublets>(size_t{2} * links.size);
  const auto edges = arena.table<Edges>(links.size);
  doublets.size = buildGraph(rules, hits, links, arena, doublets, edges);

  int32_t living = 0, ending = 0, continuing = 0;
  const auto list = [&] { return arena.array<int32_t>(links.size); };
  const ChainStarts starts{list(), list(), list(), living, ending, continuing};
  findChainStarts(team, rules, doublets, edges, starts);

  Tracks tracks;
  TrackDoublets trackDoublets;
  int32_t count = startingRows(setup, ending + size_t{3} * continuing);
  do {
    tracks = arena.table<Tracks>(count);
    trackDoublets = arena.table<TrackDoublets>(count);
    int32_t longer = 0;
    count = followChains(team, doublets, edges, starts, tracks, trackDoublets, longer);
  } while (count > tracks.size);
  tracks.size = trackDoublets.size = count;

  FitCounts fitCounts;
  auto queue = arena.table<FitQueue>(count);
  queueFits(team, doublets, tracks, ending, trackDoublets, fitCounts, queue);
  queue.size = fitCounts.total();
  output = tracks;
  ntuplets = {doublets, trackDoublets, fitCounts, queue};
  counts = {.all = linkCounts.doublets, .links = links.size, .linked = doublets.size};
  if (setup.countDoublets) countDoubletFates(team, doublets, counts);
}

}  // namespace pixtrack
