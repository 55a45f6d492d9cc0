#pragma once

#include <array>
#include <cstdint>

#include "formats/detector.h"

// Every cut of the reconstruction, with the benchmark's defaults. Units are cm, GeV and electrons.
namespace pixtrack {

struct ChargeConfig {
  float scale, offset;       ///< from calibrated ADC counts to electrons
  int32_t clusterThreshold;  ///< a cluster needs more than this
};

struct PixelConfig {
  ChargeConfig innermost{50, -670, 2000};  ///< B1
  ChargeConfig elsewhere{47, -60, 4000};
  int32_t minCharge = 100;    ///< at least 1
  int32_t maxCharge = 65535;  ///< at most 65535
};

struct HitConfig {
  float edgeErrorX = 0.0050F;
  float edgeErrorY = 0.0085F;
};

inline constexpr int kLayerPairs = 19;
inline constexpr int kLargestDphi = 16384;

struct LayerPair {
  Layer inner, outer;
};

inline constexpr std::array<LayerPair, kLayerPairs> kPairLayers{{
    {kB1, kB2},      {kB1, kF1Plus},     {kB1, kF1Minus},      {kB2, kB3},           {kB2, kF1Plus},
    {kB2, kF1Minus}, {kF1Plus, kF2Plus}, {kF1Minus, kF2Minus}, {kB3, kB4},           {kB3, kF1Plus},
    {kB3, kF1Minus}, {kF2Plus, kF3Plus}, {kF2Minus, kF3Minus}, {kB1, kB3},           {kB2, kB4},
    {kB1, kF2Plus},  {kB1, kF2Minus},    {kF1Plus, kF3Plus},   {kF1Minus, kF3Minus},
}};

struct PairConfig {
  int32_t maxDphi;   ///< 32768 is pi; at most `kLargestDphi`
  float minZ, maxZ;  ///< of the inner hit
  float maxDr;
  bool startsTracks;
};

struct DoubletConfig {
  /// In the order of `kPairLayers`.
  std::array<PairConfig, kLayerPairs> pairs{{
      {522, -20, 20, 20, true},  {730, 0, 30, 9, true},    {730, -30, 0, 9, true},    {522, -22, 22, 20, true},
      {626, 10, 30, 7, true},    {626, -30, -10, 7, true}, {522, -70, 70, 5, true},   {522, -70, 70, 5, true},
      {626, -22, 22, 20, false}, {626, 15, 30, 6, false},  {626, -30, -15, 6, false}, {522, -70, 70, 5, false},
      {522, -70, 70, 5, false},  {522, -20, 20, 20, true}, {522, -22, 22, 20, true},  {522, 0, 30, 9, true},
      {522, -30, 0, 9, true},    {522, -70, 70, 9, true},  {522, -70, 70, 9, true},
  }};
  bool quadrupletsOnly = false;  ///< builds pairs 0-12, starts tracks on pairs 0-2, and asks for 4 hits
  bool forwardJumps = true;      ///< builds pairs 15-18
  bool z0Cut = true;             ///< includes the limits on dr
  bool ptCut = true;
  bool sizeCut = true;
  float maxZ0 = 12;  ///< positive
  float minPt = 0.5F;
  float radiusPerPt = 87.78F;  ///< cm/GeV
  // Cluster sizes along y, in eighths of a pixel.
  int32_t maxSizeChangeB1 = 28;
  int32_t maxSizeChange = 20;
  int32_t minSizeToEndcapB1 = 36;
  int32_t minSizeToEndcapB2 = 28;
  int32_t maxSizeMisprediction = 20;
  float sizePerSlope = 15.2F;
};

struct LinkConfig {
  float minPt = 0.9F;  ///< the momentum to which the r-z tolerances refer; positive
  float thetaBarrel = 0.002F;
  float thetaEndcap = 0.003F;
  float maxCurvature = 0.0328407224959F;  ///< 1/cm
  float maxDcaB1 = 0.15F;
  float maxDca = 0.25F;
};

struct FishboneConfig {
  bool enabled = true;
  float minCosineSquared = 0.99999F;
};

enum class FitMethod : int32_t { kBrokenLine, kRiemann };

struct FitConfig {
  FitMethod method = FitMethod::kBrokenLine;
  bool allFiveHits = false;
  double field = 0.0114256972711507;  ///< GeV/cm
  double radiationLengthsPerCm = 0.06 / 16;
  double scatteringScale = 0.7;            ///< of the broken line
  double riemannScatteringEnergy = 0.015;  ///< GeV
  double maxScatteringPt = 20;
};

struct TrackLimits {
  float minPt, maxTip, maxZip;
};

struct QualityConfig {
  float chi2Scale = 30;
  float chi2MaxPt = 10;
  std::array<float, 4> chi2Coefficients{0.68177776F, 0.74609577F, -0.08035491F, 0.00315399F};
  TrackLimits triplet{0.5F, 0.3F, 12};
  TrackLimits longer{0.3F, 0.5F, 12};
};

enum class VertexMethod : int32_t { kDensity, kDbscan, kIterative };

struct VertexConfig {
  VertexMethod method = VertexMethod::kDensity;
  int32_t minHits = 4;
  float minPt = 0.5F;
  float maxDz = 0.07F;
  float maxNearChi2 = 9;
  float maxSeedError = 0.01F;
  int32_t minNeighbours = 2;
  float maxChi2FirstFit = 50;
  float maxChi2FinalFit = 5000;
  int32_t splitMinNdof = 4;
  float splitMinChi2PerNdof = 9;
  int32_t splitIterations = 20;
  float splitMinSeparation = 4;  ///< a chi2
};

struct Config {
  PixelConfig pixels;
  HitConfig hits;
  DoubletConfig doublets;
  LinkConfig links;
  FishboneConfig fishbone;
  FitConfig fit;
  QualityConfig quality;
  VertexConfig vertices;
};

}  // namespace pixtrack
