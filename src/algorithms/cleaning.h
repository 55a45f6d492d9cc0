#pragma once

#include "algorithms/ntuplets.h"
#include "physics/quality.h"

namespace pixtrack {

/// A loose track's claim to one of its doublets.
struct alignas(8) Claim {
  int32_t doublet, track;
};

/// A track in the low half, and in the high half a score of which the lowest wins.
using Bid = uint64_t;

struct CleaningScratch {
  int32_t* counters;  ///< `kCleaningCounters`
  uint32_t* score;    ///< one for each track
  int32_t* loose;     ///< two for each fit
  Claim* claims;      ///< `kMaxTrackDoublets` for each fit
  Bid* best;          ///< one for each doublet or hit, whichever are more
};

inline constexpr int kCleaningCounters = kLayerPairs + 2;

/// Sets every track's quality, and turns loose tracks that share too much with a better one into duplicates.
/// Tracks are taken in the order of their fits, so that neighbours have the same length.
template <class Team>
class Cleaner {
 public:
  PIXTRACK_INLINE Cleaner(Team& team, const Tracks& tracks, const CleaningScratch& scratch)
      : team_(team), tracks_(tracks), scratch_(scratch) {}

  PIXTRACK_INLINE void run(const Doublets& doublets, const TrackDoublets& trackDoublets, const FitQueue& queue,
                           const Fits& fits, const Qualities& qualities) {
    team_.forEach(kCleaningCounters, [&](int32_t i) { scratch_.counters[i] = 0; });
    team_.forEach(tracks_.size, [&](int32_t track) { qualities.quality[track] = Quality::kDuplicate; });
    int32_t *loose = scratch_.loose, &looseCount = scratch_.counters[kLayerPairs];
    team_.filter(fits.size, loose, looseCount, [&](int32_t fit) {
      const int32_t track = queue.track[fit];
      const bool accepted = fits.status[fit] == FitStatus::kAccepted;
      qualities.quality[track] = accepted ? Quality::kDuplicate : Quality::kBad;
      scratch_.score[track] = sameBits<uint32_t>(magnitude(fits.tip[fit]));
      return Kept{accepted, track};
    });
    settleDoublets(loose, looseCount, doublets, trackDoublets);

    int32_t *left = loose + fits.size, &leftCount = scratch_.counters[kLayerPairs + 1];
    team_.filter(looseCount, left, leftCount,
                 [&](int32_t i) { return Kept{scratch_.score[loose[i]] != kOut, loose[i]}; });
    settleHits(left, leftCount, qualities);
  }

 private:
  /// The score of a duplicate. It loses even to `kNoBid`.
  static constexpr uint32_t kOut = UINT32_MAX;
  static constexpr Bid kNoBid = Bid{kOut - 1} << 32;

  static PIXTRACK_INLINE int32_t trackOf(Bid bid) { return static_cast<int32_t>(bid); }

  PIXTRACK_INLINE void place(Bid& best, uint32_t score, int32_t track) const {
    Team::keepBest(best, Bid{score} << 32 | track, [&](Bid a, Bid b) {
      if (a >> 32 == b >> 32) [[unlikely]] {
        return winsTie(tracks_, trackOf(a), trackOf(b));
      }
      return a < b;
    });
  }

  /// Calls `f` with each of a track's `entries`, of which it has at least `kLeast`.
  template <int kLeast, size_t kMost, class F>
  static PIXTRACK_INLINE void forEachOf(const std::array<int32_t*, kMost>& entries, int32_t track, F&& f) {
    PIXTRACK_UNROLL
    for (size_t i = 0; i < kMost; ++i) {
      const int32_t entry = entries[i][track];
      if (i >= kLeast && entry == kNone) break;
      f(entry);
    }
  }

  /// One layer pair after another, each doublet goes to the best of its tracks that are still loose.
  PIXTRACK_INLINE void settleDoublets(const int32_t* loose, int32_t looseCount, const Doublets& doublets,
                                      const TrackDoublets& trackDoublets) {
    int32_t* pairEnd = scratch_.counters;
    const auto forEachClaim = [&](auto&& f) {
      team_.forEach(looseCount, [&](int32_t i) {
        const int32_t track = loose[i];
        forEachOf<kMinTrackHits - 1>(trackDoublets.doublet, track, [&](int32_t doublet) {
          f(Claim{doublet, track}, Team::add(pairEnd[doublets.pair(doublet)], 1));
        });
      });
    };
    forEachClaim([&](Claim claim, int32_t) { scratch_.best[claim.doublet] = kNoBid; });
    team_.exclusiveScan(pairEnd, kLayerPairs);
    forEachClaim([&](Claim claim, int32_t row) { scratch_.claims[row] = claim; });

    for (int32_t pair = 0, begin = 0; pair < kLayerPairs; begin = pairEnd[pair++]) {
      const Claim* claims = scratch_.claims + begin;
      team_.forEach(pairEnd[pair] - begin, [&](int32_t i) {
        const auto [doublet, track] = claims[i];
        place(scratch_.best[doublet], scratch_.score[track], track);
      });
      team_.forEach(pairEnd[pair] - begin, [&](int32_t i) {
        const auto [doublet, track] = claims[i];
        scratch_.score[track] |= kOut * (trackOf(scratch_.best[doublet]) != track);
      });
    }
  }

  /// A track loses to a longer one on any of its hits, and a triplet also to a better triplet.
  PIXTRACK_INLINE void settleHits(const int32_t* loose, int32_t looseCount, const Qualities& qualities) {
    const auto forEachHit = [&](int32_t track, auto&& f) {
      forEachOf<kMinTrackHits>(tracks_.hit, track, [&](int32_t hit) { f(scratch_.best[hit]); });
    };
    const auto scoreOf = [&](int32_t track) -> uint32_t {
      const int length = tracks_.nHits[track];
      return kMaxTrackHits - length + (length == kMinTrackHits ? scratch_.score[track] : 0);
    };
    team_.forEach(looseCount, [&](int32_t i) { forEachHit(loose[i], [](Bid& best) { best = kNoBid; }); });
    team_.forEach(looseCount, [&](int32_t i) {
      const int32_t track = loose[i];
      forEachHit(track, [&, score = scoreOf(track)](Bid& best) { place(best, score, track); });
    });
    team_.forEach(looseCount, [&](int32_t i) {
      const int32_t track = loose[i];
      const bool triplet = tracks_.nHits[track] == kMinTrackHits;
      bool loses = false;
      forEachHit(track, [&, score = scoreOf(track)](Bid best) {
        loses |= triplet ? trackOf(best) != track : best >> 32 < score;
      });
      qualities.quality[track] = loses ? Quality::kDuplicate : Quality::kLoose;
    });
  }

  Team& team_;
  const Tracks tracks_;
  const CleaningScratch scratch_;
};

}  // namespace pixtrack
