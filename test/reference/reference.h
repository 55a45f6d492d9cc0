#pragma once

#include <array>
#include <set>
#include <vector>

#include "formats/conditions_files.h"
#include "physics/config.h"
#include "support/feds.h"
#include "support/result.h"

// Each stage's rule, stated plainly and by brute force. It reads the conditions' bytes itself, and shares no formula
// with src/: that is what makes it a check.
namespace pixtrack::reference {

using test::Hit;
using test::HitList;
using test::Track;

struct Pixel {
  int module, column, row;
  int64_t charge;
};

struct Decoded {
  DigiCounts counts;  ///< without the clusters
  std::vector<Pixel> pixels;
};

Decoded decode(const ConditionsFiles& files, const PixelConfig& config, const test::Feds& feds);

/// Their `iphi` is left to `azimuth`.
std::vector<Hit> findHits(const ConditionsFiles& files, const Config& config, const std::vector<Pixel>& pixels);
int azimuth(float x, float y);

/// A count, with every decision that rounding could turn taken one way and then the other.
struct CountRange {
  int64_t least = 0, most = 0;
};

struct Candidates {
  std::set<HitList> tracks;
  std::set<int> doubtfulHits;  ///< rounding at a cut may add or remove a track only if it has one of these
  CountRange doublets, links;
  int linked = 0, killed = 0, inTracks = 0;  ///< doublets; exact if no hit is doubtful
};

Candidates findCandidates(const Config& config, const std::vector<Hit>& hits);

/// For each track, whether it shares a doublet with a longer one.
std::vector<bool> findShorterCopies(const std::vector<Track>& tracks);

using FitValues = std::array<double, Fits::kValues>;

FitValues fit(const ConditionsFiles& files, const FitConfig& config, const std::vector<Hit>& hits, HitList track);

/// `slack` widens the limit on chi2 by that fraction.
bool passesQuality(const QualityConfig& config, const Track& track, double slack);

/// From the tracks' `fitted`, `status` and tip.
std::vector<Quality> clean(const std::vector<Hit>& hits, const std::vector<Track>& tracks);

struct Vertex {
  std::vector<int> tracks;
  double z = 0, totalWeight = 0, chi2 = 0, weight = 0, pt2 = 0;
  int ndof = 0;
};

/// In any order, from the tracks' quality and fit.
std::vector<Vertex> findVertices(const VertexConfig& config, const std::vector<Track>& tracks);

/// Checks each stage of `result` against its rule, applied to that stage's own input so that rounding cannot cascade.
/// Describes what is wrong, and is empty if nothing is.
std::string audit(const ConditionsFiles& files, const Config& config, const test::Feds& feds,
                  const test::Result& result);

}  // namespace pixtrack::reference
