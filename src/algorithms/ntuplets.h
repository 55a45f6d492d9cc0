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

/// Makes a track of every chain, and counts them in `count`. If that ends above `tracks.size`, the tables were too
/// small; the counting stops at several times their size, so that an event with too many chains is refused quickly.
template <class Team>
PIXTRACK_INLINE void followChains(Team& team, const ChainRules& rules, const Doublets& doublets, const Edges& edges,
                                  const Tracks& tracks, const TrackDoublets& trackDoublets, int32_t& count) {
  const int64_t giveUpAt = lesser(int64_t{8} * tracks.size + 1024, int64_t{1} << 30);
  const auto emit = [&](auto... chain) {
    constexpr int kLength = sizeof...(chain) + 1;
    if (kLength < rules.minHits) return true;
    const int32_t track = Team::add(count, 1);
    if (track >= tracks.size) return track < giveUpAt;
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

  team.forEach(edges.size, [&](int32_t link) {
    const int32_t first = edges.from[link], second = edges.to[link];
    const bool starts = (rules.startingPairs >> doublets.pair(first) & 1) != 0;
    if (!starts || (doublets.killed[first] | doublets.killed[second]) != 0) return;
    if (doublets.firstLink[second] == kNone && !emit(first, second)) return;
    for (int32_t toThird = doublets.firstLink[second]; toThird != kNone; toThird = edges.next[toThird]) {
      const int32_t third = edges.to[toThird];
      if (doublets.firstLink[third] == kNone && !emit(first, second, third)) return;
      for (int32_t toFourth = doublets.firstLink[third]; toFourth != kNone; toFourth = edges.next[toFourth]) {
        if (!emit(first, second, third, edges.to[toFourth])) return;
      }
    }
  });
}

/// Gives a fit to each track that shares no doublet with a longer one. `counts` must start at 0.
template <class Team>
PIXTRACK_INLINE void queueFits(Team& team, const Doublets& doublets, const Tracks& tracks,
                               const TrackDoublets& trackDoublets, FitCounts& counts, const FitQueue& queue) {
  team.forEach(tracks.size, [&](int32_t track) {
    const int length = tracks.nHits[track];
    // The longest tracks cannot lose, so three doublets are enough to look at.
    const int32_t first = trackDoublets.doublet[0][track], third = trackDoublets.doublet[2][track];
    const int longest = greater(greater(doublets.longest[first], doublets.longest[trackDoublets.doublet[1][track]]),
                                doublets.longest[third == kNone ? first : third]);
    const int32_t rank = Team::add(counts.byLength[length - kMinTrackHits], longest == length);
    tracks.fit[track] = longest == length ? rank : kNone;
  });
  const FitCounts totals = counts;
  team.forEach(tracks.size, [&](int32_t track) {
    if (tracks.fit[track] == kNone) return;
    tracks.fit[track] += totals.before(tracks.nHits[track]);
    queue.track[tracks.fit[track]] = track;
  });
}

template <class Team>
PIXTRACK_INLINE void countDoubletFates(Team& team, const Doublets& doublets, DoubletCounts& counts) {
  team.forEach(doublets.size, [&](int32_t doublet) {
    Team::add(counts.killed, doublets.killed[doublet]);
    Team::add(counts.inTracks, doublets.longest[doublet] > 0);
  });
}

}  // namespace pixtrack
