#include "physics/search_plan.h"

#include <algorithm>

namespace pixtrack {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr HitFilter kEveryHit{-kInfinity, kInfinity, 0};
constexpr std::array<Layer, SearchPlan::kMiddleLayers> kMiddles{kB2, kB3, kF1Plus, kF1Minus, kF2Plus, kF2Minus};

int builtPairs(const DoubletConfig& config) { return config.quadrupletsOnly ? 13 : config.forwardJumps ? 19 : 15; }

SizeRule sizeRuleOf(const DoubletConfig& config, LayerPair layers) {
  if (!config.sizeCut || !isBarrel(layers.inner)) return SizeRule::kNone;
  return isBarrel(layers.outer) ? SizeRule::kSimilar : SizeRule::kFromSlope;
}

HitFilter innerFilter(const DoubletConfig& config, int pair) {
  const Layer inner = kPairLayers[pair].inner;
  const int minSize = inner == kB1 ? config.minSizeToEndcapB1 : inner == kB2 ? config.minSizeToEndcapB2 : 0;
  const bool toEndcap = sizeRuleOf(config, kPairLayers[pair]) == SizeRule::kFromSlope;
  return {config.pairs[pair].minZ, config.pairs[pair].maxZ, toEndcap ? toFloat(minSize) : 0};
}

PairCuts pairCuts(const DoubletConfig& config, int pair) {
  const SizeRule rule = sizeRuleOf(config, kPairLayers[pair]);
  const int maxSizeChange = kPairLayers[pair].inner == kB1 ? config.maxSizeChangeB1 : config.maxSizeChange;
  return {.maxDphi2 = square(toFloat(config.pairs[pair].maxDphi)),
          .maxDr = config.z0Cut ? config.pairs[pair].maxDr : kInfinity,
          .maxZ0 = config.maxZ0,
          .z0Slack = config.z0Cut ? 0 : kInfinity,
          .diameter2 = config.ptCut ? square(2 * config.minPt * config.radiusPerPt) : 0,
          .maxSizeGap = toFloat(rule == SizeRule::kSimilar ? maxSizeChange : config.maxSizeMisprediction),
          .sizePerSlope = config.sizePerSlope,
          .sizeRule = rule};
}

int32_t addList(SearchPlan& plan, HitList list) {
  const auto begin = plan.lists.begin();
  const int32_t index = std::find(begin, begin + plan.listCount, list) - begin;
  if (index == plan.listCount) plan.lists[plan.listCount++] = list;
  return index;
}

}  // namespace

SearchPlan planSearches(const Config& config) {
  const DoubletConfig& doublets = config.doublets;
  SearchPlan plan;
  int32_t searches = 0;
  const auto addSearches = [&](Layer middle, bool inward) {
    for (int pair = 0; pair < builtPairs(doublets); ++pair) {
      const auto [inner, outer] = kPairLayers[pair];
      if ((inward ? outer : inner) != middle) continue;
      const HitFilter filter = innerFilter(doublets, pair);
      const int32_t maxDphi = doublets.pairs[pair].maxDphi;
      plan.searches[searches++] = {pairCuts(doublets, pair), inward ? kEveryHit : filter, maxDphi,
                                   addList(plan, inward ? HitList{inner, filter} : HitList{outer, kEveryHit}),
                                   inward || std::ranges::find(kMiddles, outer) == kMiddles.end()};
      plan.repeatedBins = std::max(plan.repeatedBins, (2 * maxDphi >> kPhiBinShift) + 1);
    }
    return searches;
  };
  for (size_t i = 0; i < kMiddles.size(); ++i) {
    const Layer layer = kMiddles[i];
    plan.middles[i] = {addList(plan, {layer, kEveryHit}), searches, addSearches(layer, true), addSearches(layer, false),
                       isBarrel(layer) ? config.links.thetaBarrel : config.links.thetaEndcap};
  }
  return plan;
}

ChainRules chainRules(const Config& config) {
  const DoubletConfig& doublets = config.doublets;
  ChainRules rules{.minHits = doublets.quadrupletsOnly ? 4 : 3, .fishbone = config.fishbone};
  for (int pair = 0; pair < kLayerPairs; ++pair) {
    rules.pairOfLayers[kPairLayers[pair].inner * kLayers + kPairLayers[pair].outer] = pair;
    if (doublets.pairs[pair].startsTracks && (pair < 3 || !doublets.quadrupletsOnly)) rules.startingPairs |= 1U << pair;
  }
  for (size_t i = 0; i < rules.layerOfModules.size(); ++i)
    rules.layerOfModules[i] = layerOf(i * ChainRules::kModulesPerLayerEntry);
  return rules;
}

}  // namespace pixtrack
