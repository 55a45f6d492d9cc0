#pragma once

#include <bit>

#include "formats/products.h"
#include "physics/math.h"
#include "physics/search_plan.h"

namespace pixtrack {

/// The doublets that have a link, grouped by their outer hit. At most two for each link.
struct Doublets {
  int32_t size = 0;
  int32_t* order{};  ///< the pair number times `kMaxHits`, plus the inner hit
  int32_t* outer{};
  int32_t* firstLink{};  ///< to a living doublet further out, or `kNone`
  int32_t* longest{};    ///< the most hits in a track that has it
  uint8_t* killed{};

  PIXTRACK_INLINE int32_t pair(int32_t doublet) const { return static_cast<uint32_t>(order[doublet]) / kMaxHits; }
  PIXTRACK_INLINE int32_t inner(int32_t doublet) const { return order[doublet] & (kMaxHits - 1); }
  PIXTRACK_INLINE void columns(auto&& f) { f(order, outer, firstLink, longest, killed); }
};

/// A row for each link.
struct Edges {
  int32_t size = 0;
  int32_t *from{}, *to{};  ///< doublets
  int32_t* next{};         ///< another link from the same doublet, or `kNone`

  PIXTRACK_INLINE void columns(auto&& f) { f(from, to, next); }
};

struct alignas(16) DoubletVector {
  float x, y, z, length2;
};

struct GraphScratch {
  int32_t* slots;            ///< `hashSlots(links)`
  int32_t* rank;             ///< two for each link
  int32_t* firstDoublet;     ///< one for each hit, and one more
  DoubletVector* direction;  ///< two for each link
};

/// A power of two that leaves the table at most half full.
PIXTRACK_INLINE uint32_t hashSlots(int32_t links) {
  uint32_t slots = 1;
  while (slots < 4U * links) slots *= 2;
  return slots;
}

/// Gives the doublets at the ends of the links their numbers. Returns how many there are.
template <class Team>
PIXTRACK_INLINE int32_t numberDoublets(Team& team, const ChainRules& rules, const Hits& hits, const Links& links,
                                       const GraphScratch& scratch, const Doublets& doublets, const Edges& edges) {
  // An end is a link's number times two, plus one for its outer doublet.
  const auto innerHit = [&](int32_t end) { return ((end & 1) != 0 ? links.middle : links.inner)[end >> 1]; };
  const auto outerHit = [&](int32_t end) { return ((end & 1) != 0 ? links.outer : links.middle)[end >> 1]; };
  const uint32_t slots = hashSlots(links.size);
  team.forEach(slots, [&](int32_t slot) { scratch.slots[slot] = kNone; });
  team.forEach(hits.size + 1, [&](int32_t hit) { scratch.firstDoublet[hit] = 0; });

  // The first end to reach the hash table gets a rank among its outer hit's doublets. Later ones point to it.
  team.forEach(2 * links.size, [&](int32_t end) {
    const int32_t inner = innerHit(end), outer = outerHit(end);
    const uint32_t hash = inner * 0x9E3779B1U + outer * 0x85EBCA6BU;
    for (uint32_t slot = uint64_t{hash} * slots >> 32;; slot = (slot + 1) & (slots - 1)) {
      const int32_t other = Team::replace(scratch.slots[slot], kNone, end);
      if (other != kNone && (innerHit(other) != inner || outerHit(other) != outer)) continue;
      scratch.rank[end] = other == kNone ? Team::add(scratch.firstDoublet[outer], 1) : ~other;
      return;
    }
  });
  team.exclusiveScan(scratch.firstDoublet, hits.size + 1);

  team.forEach(links.size, [&](int32_t link) {
    const auto place = [&](int32_t end, int32_t inner, int32_t outer) {
      const int32_t rank = scratch.rank[end];
      const int32_t doublet = scratch.firstDoublet[outer] + scratch.rank[rank >= 0 ? end : ~rank];
      // Every end of this doublet writes the same.
      doublets.order[doublet] = inner;
      doublets.outer[doublet] = outer;
      return doublet;
    };
    edges.from[link] = place(2 * link, links.inner[link], links.middle[link]);
    edges.to[link] = place(2 * link + 1, links.middle[link], links.outer[link]);
  });

  const int32_t count = scratch.firstDoublet[hits.size];
  team.forEach(count, [&](int32_t doublet) {
    const int32_t inner = doublets.order[doublet], outer = doublets.outer[doublet];
    const int pair = rules.pairOfLayers[layerOf(hits.module[inner]) * kLayers + layerOf(hits.module[outer])];
    const float x = hits.x[outer] - hits.x[inner], y = hits.y[outer] - hits.y[inner], z = hits.z[outer] - hits.z[inner];
    scratch.direction[doublet] = {x, y, z, x * x + y * y + z * z};
    doublets.order[doublet] = pair * kMaxHits + inner;
    doublets.firstLink[doublet] = kNone;
    doublets.longest[doublet] = 0;
    doublets.killed[doublet] = 0;
  });
  return count;
}

/// Of two doublets along the same line to the same hit, the longer is killed. Each looks at the later parallel ones in
/// order and kills them, until it meets a shorter one and is killed itself. That needs no sorting: find the first
/// shorter one, then kill those before it.
template <class Team>
PIXTRACK_INLINE void killFishbones(Team& team, const FishboneConfig& config, const Hits& hits,
                                   const GraphScratch& scratch, const Doublets& doublets) {
  team.forEach(doublets.size, [&](int32_t doublet) {
    const int32_t begin = scratch.firstDoublet[doublets.outer[doublet]];
    const int32_t end = scratch.firstDoublet[doublets.outer[doublet] + 1];
    const DoubletVector a = scratch.direction[doublet];
    const int32_t order = doublets.order[doublet];
    const auto isLaterParallel = [&](int32_t other) {
      const DoubletVector b = scratch.direction[other];
      const bool parallel =
          square(a.x * b.x + a.y * b.y + a.z * b.z) >= config.minCosineSquared * (a.length2 * b.length2);
      const bool later = doublets.order[other] > order;
      return (parallel & later) && hits.module[doublets.inner(other)] != hits.module[doublets.inner(doublet)];
    };

    int32_t firstShorter = INT32_MAX;
    bool anyLonger = false;
    for (int32_t other = begin; other < end; ++other) {
      if (!isLaterParallel(other)) continue;
      const bool shorter = scratch.direction[other].length2 < a.length2;
      firstShorter = shorter ? lesser(firstShorter, doublets.order[other]) : firstShorter;
      anyLonger |= !shorter;
    }
    if (firstShorter != INT32_MAX) doublets.killed[doublet] = 1;
    for (int32_t other = begin; anyLonger && other < end; ++other) {
      if (doublets.order[other] < firstShorter && isLaterParallel(other)) doublets.killed[other] = 1;
    }
  });
}

/// Turns the links into a graph of the living doublets. Sets the size of `doublets`.
template <class Team>
PIXTRACK_INLINE void buildDoubletGraph(Team& team, const ChainRules& rules, const Hits& hits, const Links& links,
                                       const GraphScratch& scratch, Doublets& doublets, const Edges& edges) {
  doublets.size = numberDoublets(team, rules, hits, links, scratch, doublets, edges);
  if (rules.fishbone.enabled) killFishbones(team, rules.fishbone, hits, scratch, doublets);
  team.forEach(links.size, [&](int32_t link) {
    if (doublets.killed[edges.to[link]] != 0) return;
    edges.next[link] = Team::exchange(doublets.firstLink[edges.from[link]], link);
  });
}

}  // namespace pixtrack
