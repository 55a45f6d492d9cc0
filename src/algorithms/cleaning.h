#pragma once

#include "algorithms/ntuplets.h"
#include "physics/quality.h"

namespace pixtrack {

/// A loose track's claim to one of its doublets.
struct alignas(8) Claim {
  int32_t doublet, track;
};

struct CleaningScratch {
  int32_t* counters;  ///< `kCleaningCounters`
  int32_t* loose;     ///< one for each fit
  Claim* claims;      ///< `kMaxTrackDoublets` for each fit
  int32_t* holder;    ///< one for each doublet or hit, whichever are more
};

inline constexpr int kCleaningCounters = kLayerPairs + 1;

/// Sets every track's quality, and turns loose tracks that share too much with a better one into duplicates.
template <class Team>
class Cleaner {
 public:
  PIXTRACK_INLINE Cleaner(Team& team, const Tracks& tracks, const Fits& fits, const CleaningScratch& scratch,
                          const Qualities& qualities)
      : team_(team), tracks_(tracks), fits_(fits), scratch_(scratch), quality_(qualities.quality) {}

  PIXTRACK_INLINE void run(const Doublets& doublets, const TrackDoublets& trackDoublets, int32_t hits) {
    int32_t& looseCount = scratch_.counters[kLayerPairs];
    team_.forEach(kCleaningCounters, [&](int32_t i) { scratch_.counters[i] = 0; });
    team_.forEach(tracks_.size, [&](int32_t track) {
      const int32_t fit = tracks_.fit[track];
      const bool fitted = fit != kNone, loose = fitted & (fits_.status[greater(fit, 0)] == FitStatus::kAccepted);
      quality_[track] = loose ? Quality::kLoose : fitted ? Quality::kBad : Quality::kDuplicate;
      Team::appendIf(loose, looseCount, [&](int32_t row) { scratch_.loose[row] = track; });
    });
    settleDoublets(looseCount, doublets, trackDoublets);
    settleHits(looseCount, hits);
  }

 private:
  PIXTRACK_INLINE bool isBetter(int32_t a, int32_t b) const {
    const float tipA = magnitude(fits_.tip[tracks_.fit[a]]), tipB = magnitude(fits_.tip[tracks_.fit[b]]);
    return tipA != tipB ? tipA < tipB : winsTie(tracks_, a, b);
  }

  /// Leaves in `holder` the track that beats all others that contend for it.
  template <class Beats>
  static PIXTRACK_INLINE void contend(int32_t& holder, int32_t track, Beats&& beats) {
    for (int32_t expected = kNone;;) {
      const int32_t found = Team::replace(holder, expected, track);
      if (found == expected || !beats(track, found)) return;
      expected = found;
    }
  }

  /// One layer pair after another, each doublet goes to the best of its tracks that are still loose.
  PIXTRACK_INLINE void settleDoublets(int32_t looseCount, const Doublets& doublets,
                                      const TrackDoublets& trackDoublets) {
    int32_t* pairEnd = scratch_.counters;
    const auto forEachClaim = [&](auto&& f) {
      team_.forEach(looseCount, [&](int32_t row) {
        const int32_t track = scratch_.loose[row];
        PIXTRACK_UNROLL
        for (int i = 0; i < kMaxTrackDoublets; ++i) {
          const int32_t doublet = trackDoublets.doublet[i][track];
          if (i >= kMinTrackHits - 1 && doublet == kNone) break;
          f(Claim{doublet, track}, Team::add(pairEnd[doublets.pair(doublet)], 1));
        }
      });
    };
    forEachClaim([&](Claim claim, int32_t) { scratch_.holder[claim.doublet] = kNone; });
    team_.exclusiveScan(pairEnd, kLayerPairs);
    forEachClaim([&](Claim claim, int32_t row) { scratch_.claims[row] = claim; });

    for (int32_t pair = 0, begin = 0; pair < kLayerPairs; begin = pairEnd[pair++]) {
      const Claim* claims = scratch_.claims + begin;
      team_.forEach(pairEnd[pair] - begin, [&](int32_t i) {
        if (quality_[claims[i].track] != Quality::kLoose) return;
        contend(scratch_.holder[claims[i].doublet], claims[i].track,
                [&](int32_t a, int32_t b) { return isBetter(a, b); });
      });
      team_.forEach(pairEnd[pair] - begin, [&](int32_t i) {
        const auto [doublet, track] = claims[i];
        quality_[track] = scratch_.holder[doublet] == track ? Quality::kLoose : Quality::kDuplicate;
      });
    }
  }

  /// A track loses to a longer one on any of its hits, and a triplet also to a better triplet.
  PIXTRACK_INLINE void settleHits(int32_t looseCount, int32_t hits) {
    const auto forEachHitOfLooseTracks = [&](auto&& f) {
      team_.forEach(looseCount, [&](int32_t row) {
        const int32_t track = scratch_.loose[row];
        if (quality_[track] != Quality::kLoose) return;
        PIXTRACK_UNROLL
        for (int i = 0; i < kMaxTrackHits; ++i) {
          if (i >= kMinTrackHits && tracks_.hit[i][track] == kNone) break;
          f(scratch_.holder[tracks_.hit[i][track]], track);
        }
      });
    };
    const auto beats = [&](int32_t a, int32_t b) {
      const int length = tracks_.nHits[a];
      return length != tracks_.nHits[b] ? length > tracks_.nHits[b] : length == kMinTrackHits && isBetter(a, b);
    };
    team_.forEach(hits, [&](int32_t hit) { scratch_.holder[hit] = kNone; });
    forEachHitOfLooseTracks([&](int32_t& holder, int32_t track) { contend(holder, track, beats); });
    forEachHitOfLooseTracks([&](int32_t holder, int32_t track) {
      if (holder != track && beats(holder, track)) quality_[track] = Quality::kDuplicate;
    });
  }

  Team& team_;
  const Tracks& tracks_;
  const Fits& fits_;
  const CleaningScratch& scratch_;
  Quality* quality_;
};

}  // namespace pixtrack
