#pragma once

#include "algorithms/team.h"
#include "physics/fishbone.h"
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

/// A row for each doublet.
struct Fishbones {
  int32_t size = 0;
  float *x{}, *y{}, *z{}, *length2{};
  int32_t* negatedLimit{};  ///< the order of the first later doublet that is parallel and shorter

  template <class Memory>
  PIXTRACK_INLINE auto vector(int32_t row) const {
    return DoubletVector<decltype(Memory::load(x))>{Memory::load(x + row), Memory::load(y + row), Memory::load(z + row),
                                                    Memory::load(length2 + row)};
  }
  PIXTRACK_INLINE void columns(auto&& f) { f(x, y, z, length2, negatedLimit); }
};

struct GraphScratch {
  int32_t* slots;  ///< `hashSlots(links)`
  uint64_t* keys;  ///< two for each link, as are the next two
  int32_t *firstEnd, *rank;
  int32_t* firstDoublet;  ///< one for each hit, and one more
  Fishbones fishbones;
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
  // An end is a link's number, plus the number of links for its outer doublet.
  const auto keyOf = [](int32_t inner, int32_t outer) { return uint64_t(outer) << 32 | inner; };
  uint64_t* keys = scratch.keys;
  const uint32_t slots = hashSlots(links.size);
  const auto slotOf = [&](uint64_t key) -> uint32_t { return (key * 0x9E3779B97F4A7C15U >> 32) * slots >> 32; };
  team.forEach(slots, [&](int32_t slot) { scratch.slots[slot] = kNone; });
  team.forEach(hits.size + 1, [&](int32_t hit) { scratch.firstDoublet[hit] = 0; });

  // The first end to reach the hash table stands for its doublet, and takes a rank among its outer hit's doublets.
  team.forEach(links.size, [&](int32_t link) {
    keys[link] = keyOf(links.inner[link], links.middle[link]);
    keys[links.size + link] = keyOf(links.middle[link], links.outer[link]);
  });
  team.forEach(2 * links.size, [&](int32_t end) {
    constexpr int32_t kAhead = 16;
    Team::prefetch([&] { return &scratch.slots[slotOf(keys[end + kAhead])]; });
    const uint64_t key = keys[end];
    uint32_t slot = slotOf(key);
    int32_t first = Team::occupy(scratch.slots[slot], end);
    while (keys[first] != key) first = Team::occupy(scratch.slots[++slot & (slots - 1)], end);
    scratch.firstEnd[end] = first;
    scratch.rank[end] = Team::add(scratch.firstDoublet[key >> 32], first == end);
  });
  team.exclusiveScan(scratch.firstDoublet, hits.size + 1);

  team.forEach(links.size, [&](int32_t link) {
    const auto place = [&](int32_t end, int32_t inner, int32_t outer) {
      const int32_t doublet = scratch.firstDoublet[outer] + scratch.rank[scratch.firstEnd[end]];
      // Every end of this doublet writes the same.
      doublets.order[doublet] = inner;
      doublets.outer[doublet] = outer;
      return doublet;
    };
    edges.from[link] = place(link, links.inner[link], links.middle[link]);
    edges.to[link] = place(links.size + link, links.middle[link], links.outer[link]);
  });

  const int32_t count = scratch.firstDoublet[hits.size];
  const Fishbones& fishbones = scratch.fishbones;
  team.forEach(count, [&](int32_t doublet) {
    const int32_t inner = doublets.order[doublet], outer = doublets.outer[doublet];
    const int pair = rules.pairOf(hits.module[inner], hits.module[outer]);
    const float x = hits.x[outer] - hits.x[inner], y = hits.y[outer] - hits.y[inner], z = hits.z[outer] - hits.z[inner];
    fishbones.x[doublet] = x;
    fishbones.y[doublet] = y;
    fishbones.z[doublet] = z;
    fishbones.length2[doublet] = x * x + y * y + z * z;
    fishbones.negatedLimit[doublet] = -INT32_MAX;
    doublets.order[doublet] = pair * kMaxHits + inner;
    doublets.firstLink[doublet] = kNone;
    doublets.longest[doublet] = 0;
    doublets.killed[doublet] = 0;
  });
  return count;
}

/// Of two doublets along the same line to the same hit, the longer is killed. Each looks at the later parallel ones in
/// order and kills them, until it meets a shorter one and is killed itself. That needs no sorting: find the first
/// shorter one, then kill those before it. `forEachParallel(f)` calls `f` with each parallel pair on the same hit.
template <class Team, class ForEachParallel>
PIXTRACK_INLINE void killFishbones(const Hits& hits, const Doublets& doublets, const Fishbones& fishbones,
                                   ForEachParallel&& forEachParallel) {
  const auto inOrder = [&](auto&& f) {
    forEachParallel([&](int32_t a, int32_t b) {
      if (hits.module[doublets.inner(a)] == hits.module[doublets.inner(b)]) return;
      const int32_t swap = (a ^ b) & -int32_t{doublets.order[b] < doublets.order[a]};
      f(a ^ swap, b ^ swap);
    });
  };
  inOrder([&](int32_t earlier, int32_t later) {
    const bool shorter = fishbones.length2[later] < fishbones.length2[earlier];
    Team::raise(fishbones.negatedLimit[earlier], -(doublets.order[later] | INT32_MAX * !shorter));
  });
  inOrder([&](int32_t earlier, int32_t later) {
    const int32_t limit = -fishbones.negatedLimit[earlier];
    doublets.killed[doublets.order[later] < limit ? later : earlier] = 1;
  });
}

/// Lists the links between living doublets in `living`, and each doublet's own.
template <class Team>
PIXTRACK_INLINE void connectDoublets(Team& team, const Doublets& doublets, const Edges& edges, int32_t* living,
                                     int32_t& livingCount) {
  team.filter(edges.size, living, livingCount, [&](int32_t link) {
    return Kept{(doublets.killed[edges.from[link]] | doublets.killed[edges.to[link]]) == 0, link};
  });
  team.forEach(livingCount, [&](int32_t i) {
    const int32_t link = living[i];
    edges.next[link] = Team::exchange(doublets.firstLink[edges.from[link]], link);
  });
}

}  // namespace pixtrack
