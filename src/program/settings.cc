#include "program/settings.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "formats/numbers.h"
#include "program/text.h"

namespace pixtrack {
namespace {

constexpr std::array<const char*, kLayers> kLayerNames{"B1",  "B2",  "B3",  "B4",  "F1p",
                                                       "F2p", "F3p", "F1m", "F2m", "F3m"};

std::string pairSection(int pair) {
  return fmt::format("pair_{}_{}", kLayerNames[kPairLayers[pair].inner], kLayerNames[kPairLayers[pair].outer]);
}

// The position of `text` among `names`, whatever its case, or -1.
int indexOf(std::string_view text, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(names, [text](const std::string& name) {
    return name.size() == text.size() && strncasecmp(name.data(), text.data(), text.size()) == 0;
  });
  return found == names.end() ? -1 : found - names.begin();
}

/// Adds the settings of one section to a list.
class Section {
 public:
  Section(std::vector<Setting>& list, std::string name) : list_(list), name_(std::move(name)) {}

  template <class T>
  Section& number(std::string_view name, T& field, std::type_identity_t<T> lowest, std::type_identity_t<T> highest,
                  std::string_view meaning) {
    const std::string key = keyOf(name);
    list_.push_back({key, fmt::format("{}; {} to {}", meaning, lowest, highest),
                     [&field] { return fmt::to_string(field); },
                     [=, &field](std::string_view text) { field = parseNumber(key, text, lowest, highest); }});
    return *this;
  }

  Section& flag(std::string_view name, bool& field, std::string_view meaning) {
    const std::string key = keyOf(name);
    list_.push_back({key, std::string(meaning), [&field] { return fmt::to_string(field); },
                     [key, &field](std::string_view text) {
                       const int index = indexOf(text, {"false", "true", "no", "yes", "off", "on", "0", "1"});
                       if (index < 0) throw Error("{} takes true or false, not '{}'", key, text);
                       field = index % 2 == 1;
                     }});
    return *this;
  }

  /// `names` are in the order of the enumeration.
  template <class Enum>
  Section& choice(std::string_view name, Enum& field, const std::vector<std::string>& names) {
    const std::string key = keyOf(name), all = fmt::format("{}", fmt::join(names, " or "));
    list_.push_back({key, all, [names, &field] { return names[static_cast<int>(field)]; },
                     [=, &field](std::string_view text) {
                       const int index = indexOf(text, names);
                       if (index < 0) throw Error("{} takes {}, not '{}'{}", key, all, text, suggestion(text, names));
                       field = static_cast<Enum>(index);
                     }});
    return *this;
  }

 private:
  std::string keyOf(std::string_view name) const { return fmt::format("{}.{}", name_, name); }

  std::vector<Setting>& list_;
  std::string name_;
};

void addPixels(std::vector<Setting>& list, PixelConfig& pixels, HitConfig& hits) {
  Section(list, "pixels")
      .number("scaleB1", pixels.innermost.scale, 0.001, 1000, "electrons for each calibrated ADC count, in B1")
      .number("offsetB1", pixels.innermost.offset, -1e5, 1e5, "electrons added to a pixel in B1")
      .number("scale", pixels.elsewhere.scale, 0.001, 1000, "electrons for each calibrated ADC count, elsewhere")
      .number("offset", pixels.elsewhere.offset, -1e5, 1e5, "electrons added to a pixel elsewhere")
      .number("minCharge", pixels.minCharge, 1, 65535, "electrons; a pixel's charge is raised to this")
      .number("maxCharge", pixels.maxCharge, 1, 65535, "electrons; a pixel's charge is lowered to this");
  Section(list, "clusters")
      .number("thresholdB1", pixels.innermost.clusterThreshold, 0, 10'000'000, "electrons; B1 clusters need more")
      .number("threshold", pixels.elsewhere.clusterThreshold, 0, 10'000'000, "electrons; other clusters need more");
  Section(list, "hits")
      .number("edgeErrorX", hits.edgeErrorX, 1e-5, 1, "cm; the error in x at a module's edge")
      .number("edgeErrorY", hits.edgeErrorY, 1e-5, 1, "cm; the error in y at a module's edge");
}

void addDoublets(std::vector<Setting>& list, DoubletConfig& doublets) {
  constexpr int kLargestSize = 1023;
  Section(list, "doublets")
      .flag("quadrupletsOnly", doublets.quadrupletsOnly, "adjacent layers only, from B1, and at least 4 hits")
      .flag("forwardJumps", doublets.forwardJumps, "build the pairs that jump over an endcap disk")
      .flag("z0Cut", doublets.z0Cut, "apply maxZ0 and each pair's maxDr")
      .flag("ptCut", doublets.ptCut, "apply minPt")
      .flag("sizeCut", doublets.sizeCut, "apply the cuts on cluster sizes")
      .number("maxZ0", doublets.maxZ0, 0.001, 1000, "cm; from the beam spot, along the beam")
      .number("minPt", doublets.minPt, 0, 1000, "GeV")
      .number("radiusPerPt", doublets.radiusPerPt, 1, 1e4, "cm/GeV; the radius of a track's circle")
      .number("maxSizeChangeB1", doublets.maxSizeChangeB1, 0, kLargestSize, "eighths of a pixel; barrel, from B1")
      .number("maxSizeChange", doublets.maxSizeChange, 0, kLargestSize, "eighths of a pixel; other barrel pairs")
      .number("minSizeToEndcapB1", doublets.minSizeToEndcapB1, 0, kLargestSize, "eighths of a pixel; B1 to an endcap")
      .number("minSizeToEndcapB2", doublets.minSizeToEndcapB2, 0, kLargestSize, "eighths of a pixel; B2 to an endcap")
      .number("maxSizeMisprediction", doublets.maxSizeMisprediction, 0, kLargestSize,
              "eighths of a pixel; barrel to endcap")
      .number("sizePerSlope", doublets.sizePerSlope, 0, 1000, "eighths of a pixel for each unit of dz/dr");
}

void addPairs(std::vector<Setting>& list, DoubletConfig& doublets) {
  for (int index = 0; PairConfig & pair : doublets.pairs) {
    Section(list, pairSection(index++))
        .number("maxDphi", pair.maxDphi, 0, kLargestDphi, "pi/32768")
        .number("minZ", pair.minZ, -1000, 1000, "cm; of the inner hit")
        .number("maxZ", pair.maxZ, -1000, 1000, "cm; of the inner hit")
        .number("maxDr", pair.maxDr, 0, 1000, "cm")
        .flag("startsTracks", pair.startsTracks, "a track may start on this pair");
  }
}

void addTracks(std::vector<Setting>& list, LinkConfig& links, FishboneConfig& fishbone, FitConfig& fit) {
  Section(list, "links")
      .number("minPt", links.minPt, 0.001, 1000, "GeV; the momentum to which the r-z tolerances refer")
      .number("thetaBarrel", links.thetaBarrel, 0, 1, "rad; r-z tolerance with the middle hit in the barrel")
      .number("thetaEndcap", links.thetaEndcap, 0, 1, "rad; r-z tolerance with the middle hit in an endcap")
      .number("maxCurvature", links.maxCurvature, 0, 10, "1/cm")
      .number("maxDcaB1", links.maxDcaB1, 0, 100, "cm; of the circle from the beam, with the first hit in B1")
      .number("maxDca", links.maxDca, 0, 100, "cm; of the circle from the beam, otherwise");
  Section(list, "fishbone")
      .flag("enabled", fishbone.enabled, "kill the longer of two parallel doublets")
      .number("minCosineSquared", fishbone.minCosineSquared, 0, 1, "of the angle between parallel doublets");
  Section(list, "fit")
      .choice("method", fit.method, {"brokenLine", "riemann"})
      .flag("allFiveHits", fit.allFiveHits, "fit the fifth hit of a track too")
      .number("field", fit.field, 1e-5, 1, "GeV/cm; pT over the radius")
      .number("radiationLengthsPerCm", fit.radiationLengthsPerCm, 1e-6, 1, "1/cm")
      .number("scatteringScale", fit.scatteringScale, 0.001, 1000, "a factor on the broken line's scattering variance")
      .number("riemannScatteringEnergy", fit.riemannScatteringEnergy, 1e-4, 1, "GeV, in Highland's formula")
      .number("maxScatteringPt", fit.maxScatteringPt, 0.001, 1e4, "GeV; harder tracks scatter like this");
}

void addQuality(std::vector<Setting>& list, QualityConfig& quality) {
  Section section(list, "quality");
  section.number("chi2Scale", quality.chi2Scale, 0, 1e9, "3 chi2 must be below this times a polynomial in pT")
      .number("chi2MaxPt", quality.chi2MaxPt, 0, 1e4, "GeV; the polynomial is constant from here on");
  for (int power = 0; float& coefficient : quality.chi2Coefficients) {
    section.number(fmt::format("chi2Coefficient{}", power), coefficient, -1e6, 1e6, fmt::format("1/GeV^{}", power));
    ++power;
  }
  for (const auto& [name, limits] : {std::pair{"triplets", &quality.triplet}, {"longerTracks", &quality.longer}}) {
    Section(list, name)
        .number("minPt", limits->minPt, 0, 1e4, "GeV; of a good track")
        .number("maxTip", limits->maxTip, 0, 1000, "cm; transverse impact parameter")
        .number("maxZip", limits->maxZip, 0, 1000, "cm; longitudinal impact parameter");
  }
}

void addVertices(std::vector<Setting>& list, VertexConfig& vertices) {
  Section(list, "vertices")
      .choice("method", vertices.method, {"density", "dbscan", "iterative"})
      .number("minHits", vertices.minHits, 3, 5, "hits of an input track")
      .number("minPt", vertices.minPt, 0, 1e4, "GeV; of an input track")
      .number("maxDz", vertices.maxDz, 0, 100, "cm; between near tracks")
      .number("maxNearChi2", vertices.maxNearChi2, 0, 1e9, "chi2 between near tracks")
      .number("maxSeedError", vertices.maxSeedError, 0, 100, "cm; the error in z of a track that may seed")
      .number("minNeighbours", vertices.minNeighbours, 0, 1000, "near tracks of a seed")
      .number("maxChi2FirstFit", vertices.maxChi2FirstFit, 0, 1e9, "chi2 of a track in the first fit")
      .number("maxChi2FinalFit", vertices.maxChi2FinalFit, 0, 1e9, "chi2 of a track in the final fit")
      .number("splitMinNdof", vertices.splitMinNdof, 1, 1'000'000, "ndof of a vertex to split")
      .number("splitMinChi2PerNdof", vertices.splitMinChi2PerNdof, 0, 1e9, "chi2/ndof of a vertex to split")
      .number("splitIterations", vertices.splitIterations, 1, 1000, "the most rounds of a split")
      .number("splitMinSeparation", vertices.splitMinSeparation, 0, 1e9, "chi2 between the halves of a split");
}

}  // namespace

std::vector<Setting> settingsOf(Config& config) {
  std::vector<Setting> list;
  addPixels(list, config.pixels, config.hits);
  addDoublets(list, config.doublets);
  addTracks(list, config.links, config.fishbone, config.fit);
  addQuality(list, config.quality);
  addVertices(list, config.vertices);
  addPairs(list, config.doublets);
  return list;
}

void checkSettings(const Config& config) {
  if (const PixelConfig& pixels = config.pixels; pixels.minCharge > pixels.maxCharge) {
    throw Error("pixels.minCharge ({}) is above pixels.maxCharge ({})", pixels.minCharge, pixels.maxCharge);
  }
  for (int index = 0; index < kLayerPairs; ++index) {
    if (const PairConfig& pair = config.doublets.pairs[index]; pair.minZ > pair.maxZ) {
      throw Error("{0}.minZ ({1}) is above {0}.maxZ ({2})", pairSection(index), pair.minZ, pair.maxZ);
    }
  }
}

}  // namespace pixtrack
