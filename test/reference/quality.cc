#include <cmath>
#include <map>
#include <tuple>

#include "reference/layers.h"
#include "reference/reference.h"

namespace pixtrack::reference {
namespace {

using namespace test;

/// The tracks that have each run of `length` hits.
std::map<HitList, std::vector<int>> tracksSharing(int length, const std::vector<Track>& tracks) {
  std::map<HitList, std::vector<int>> groups;
  for (size_t t = 0; t < tracks.size(); ++t) {
    const HitList& hits = tracks[t].hits;
    for (auto first = hits.begin(); hits.end() - first >= length; ++first) groups[{first, first + length}].push_back(t);
  }
  return groups;
}

bool isBetter(const Track& a, const Track& b) {
  const float tipA = std::abs(a.fit[kTip]), tipB = std::abs(b.fit[kTip]);
  return std::tie(tipA, a.hits[0], a.hits[1], b.hits) < std::tie(tipB, b.hits[0], b.hits[1], a.hits);
}

}  // namespace

std::vector<bool> findShorterCopies(const std::vector<Track>& tracks) {
  std::vector<bool> shorter(tracks.size());
  for (const auto& [doublet, group] : tracksSharing(2, tracks)) {
    size_t longest = 0;
    for (int t : group) longest = std::max(longest, tracks[t].hits.size());
    for (int t : group) shorter[t] = shorter[t] || tracks[t].hits.size() < longest;
  }
  return shorter;
}

bool passesQuality(const QualityConfig& config, const Track& track, double slack) {
  const double p = std::min(track.fit[kPt], config.chi2MaxPt);
  const auto [c0, c1, c2, c3] = config.chi2Coefficients;
  const TrackLimits& limits = track.hits.size() == 3 ? config.triplet : config.longer;
  return 3.0 * track.fit[kChi2] < config.chi2Scale * (c0 + c1 * p + c2 * p * p + c3 * p * p * p) * (1 + slack) &&
         track.fit[kPt] > limits.minPt && std::abs(track.fit[kTip]) < limits.maxTip &&
         std::abs(track.fit[kZip]) < limits.maxZip;
}

std::vector<Quality> clean(const std::vector<Hit>& hits, const std::vector<Track>& tracks) {
  using enum Quality;
  std::vector<Quality> quality(tracks.size(), kDuplicate);
  for (size_t t = 0; t < tracks.size(); ++t) {
    if (tracks[t].fitted) quality[t] = tracks[t].status == FitStatus::kAccepted ? kLoose : kBad;
  }

  const auto demote = [&](std::vector<int> group, const std::vector<Quality>& state, auto beats) {
    std::erase_if(group, [&](int t) { return state[t] != kLoose; });
    for (int t : group) {
      if (std::ranges::any_of(group, [&](int other) { return beats(tracks[other], tracks[t]); }))
        quality[t] = kDuplicate;
    }
  };

  const auto byDoublet = tracksSharing(2, tracks);
  for (const auto& pair : kPairs) {
    for (const auto& [doublet, group] : byDoublet) {
      if (pair == std::pair(layerOfModule(hits[doublet[0]].module), layerOfModule(hits[doublet[1]].module))) {
        demote(group, quality, isBetter);
      }
    }
  }

  const std::vector<Quality> afterFirstPass = quality;
  for (const auto& [hit, group] : tracksSharing(1, tracks)) {
    demote(group, afterFirstPass, [](const Track& a, const Track& b) {
      return a.hits.size() > b.hits.size() || (a.hits.size() == 3 && b.hits.size() == 3 && isBetter(a, b));
    });
  }
  return quality;
}

}  // namespace pixtrack::reference
