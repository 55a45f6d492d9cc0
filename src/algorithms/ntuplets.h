#pragma once

#include "algorithms/doublet_graph.h"

namespace pixtrack {

/// A row for each track.
struct TrackDoublets {
  int32_t size = 0;
  std::array<int32_t*, kMaxTrackDoublets> doublet{};  ///< from the inside out, then `kNone`

  PIXTRACK_INLINE void columns(auto&& f) { f(doublet[0], doublet[1], doublet[2], doublet[3]); }
};

/// A row for each fit. Shorter tracks come first, so that neighbouring fits run the same code.
struct FitQueue {
  int32_t size = 0;
  int32_t* track{};

  PIXTRACK_INLINE void columns(auto&& f) { f(track); }
};

struct FitCounts {
  std::array<int32_t, kMaxTrackHits - kMinTrackHits + 1> byLength{};

  /// The number of fits of tracks with fewer hits than `length`.
  PIXTRACK_INLINE int32_t before(int length) const {
    return (length > 3 ? byLength[0] : 0) + (length > 4 ? byLength[1] : 0) + (length > 5 ? byLength[2] : 0);
  }
  PIXTRACK_INLINE int32_t total() const { return before(kMaxTrackHits + 1); }
};

/// Lists of links, each with room for all, and their sizes, which start at 0.
struct ChainStarts {
  int32_t *living, *ending, *continuing;
  int32_t &livingCount, &endingCount, &continuingCount;
};

/// Sorts the links that start chains by whether they are a whole track, as most are.
template <class Team>
PIXTRACK_INLINE void findChainStarts(Team& team, const ChainRules& rules, const Doublets& doublets, const Edges& edges,
                                     const ChainStarts& starts) {
  connectDoublets(team, doublets, edges, starts.living, starts.livingCount);
  const auto select = [&](bool ends, int32_t* list, int32_t& size) {
    team.filter(starts.livingCount, list, size, [&](int32_t i) {
      const int32_t link = starts.living[i];
      const bool mayStart = (rules.startingPairs >> doublets.pair(edges.from[link]) & 1) != 0;
      return Kept{bool(mayStart & (ends == (doublets.firstLink[edges.to[link]] == kNone))), link};
    });
  };
  if (rules.minHits == kMinTrackHits) select(true, starts.ending, starts.endingCount);
  select(false, starts.continuing, starts.continuingCount);
}

/// Makes a track of every chain, the triplets first, and returns their number. If that is above `tracks.size`, the
/// tables were too small; the counting stops at several times their size, so that too many chains are refused quickly.
/// `longer` must start at 0.
template <class Team>
PIXTRACK_INLINE int32_t followChains(Team& team, const Doublets& doublets, const Edges& edges,
                                     const ChainStarts& starts, const Tracks& tracks,
                                     const TrackDoublets& trackDoublets, int32_t& longer) {
  const int32_t triplets = starts.endingCount;
  const int64_t giveUpAt = lesser(int64_t{8} * tracks.size + 1024, int64_t{1} << 30);
  const auto emit = [&](int32_t track, auto... chain) {
    constexpr int kLength = sizeof...(chain) + 1;
    if (track >= tracks.size) [[unlikely]] {
      return track < giveUpAt;
    }
    const int32_t ids[] = {chain...};
    tracks.nHits[track] = kLength;
    tracks.hit[0][track] = doublets.inner(ids[0]);
    PIXTRACK_UNROLL
    for (int i = 0; i < kMaxTrackDoublets; ++i) {
      const bool present = i < kLength - 1;
      tracks.hit[i + 1][track] = present ? doublets.outer[ids[i]] : kNone;
      trackDoublets.doublet[i][track] = present ? ids[i] : kNone;
      if (present) Team::raise(doublets.longest[ids[i]], kLength);
    }
    return true;
  };

  team.forEach(triplets, [&](int32_t i) { emit(i, edges.from[starts.ending[i]], edges.to[starts.ending[i]]); });
  team.forEach(starts.continuingCount, [&](int32_t i) {
    const int32_t first = edges.from[starts.continuing[i]], second = edges.to[starts.continuing[i]];
    const auto append = [&](auto... rest) { return emit(triplets + Team::add(longer, 1), first, second, rest...); };
    for (int32_t toThird = doublets.firstLink[second]; toThird != kNone; toThird = edges.next[toThird]) {
      const int32_t third = edges.to[toThird];
      if (doublets.firstLink[third] == kNone && !append(third)) return;
      for (int32_t toFourth = doublets.firstLink[third]; toFourth != kNone; toFourth = edges.next[toFourth]) {
        if (!append(third, edges.to[toFourth])) return;
      }
    }
  });
  return triplets + longer;
}

/// Gives a fit to each track that shares no doublet with a longer one. `counts` must start at 0.
template <class Team>
PIXTRACK_INLINE void queueFits(Team& team, const Doublets& doublets, const Tracks& tracks, int32_t triplets,
                               const TrackDoublets& trackDoublets, FitCounts& counts, const FitQueue& queue) {
  const auto queueLength = [&](int length, int32_t begin, int32_t end) {
    team.filter(end - begin, queue.track + counts.before(length), counts.byLength[length - kMinTrackHits],
                [&](int32_t i) {
                  const int32_t track = begin + i;
                  bool wanted = tracks.nHits[track] == length;
                  for (int k = 0; k < length - 1 && length < kMaxTrackHits; ++k) {
                    wanted &= doublets.longest[trackDoublets.doublet[k][track]] == length;
                  }
                  tracks.fit[track] = kNone;
                  return Kept{wanted, track};
                });
  };
  queueLength(3, 0, triplets);
  queueLength(4, triplets, tracks.size);
  queueLength(5, triplets, tracks.size);
  team.forEach(counts.total(), [&](int32_t fit) { tracks.fit[queue.track[fit]] = fit; });
}

template <class Team>
PIXTRACK_INLINE void countDoubletFates(Team& team, const Doublets& doublets, DoubletCounts& counts) {
  team.forEach(doublets.size, [&](int32_t doublet) {
    Team::add(counts.killed, doublets.killed[doublet]);
    Team::add(counts.inTracks, doublets.longest[doublet] > 0);
  });
}

}  // namespace pixtrack
