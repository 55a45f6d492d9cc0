#include <cmath>
#include <numbers>

#include "reference/layers.h"
#include "reference/reference.h"

// The cuts are worked out in double precision. Each takes a `slack`, the relative error to allow in the cut's favour,
// and a decision is doubtful if it differs between `kRounding` and its negative.
namespace pixtrack::reference {
namespace {

constexpr double kRounding = 4e-7;  // a few roundings in single precision

double square(double x) { return x * x; }

bool sizesMatch(const DoubletConfig& config, int innerLayer, int outerLayer, const Hit& i, const Hit& o, double slack) {
  if (innerLayer > 3 || i.sizeY <= 0) return true;
  if (outerLayer <= 3) {
    return o.sizeY <= 0 ||
           std::abs(o.sizeY - i.sizeY) <= (innerLayer == 0 ? config.maxSizeChangeB1 : config.maxSizeChange);
  }
  if (innerLayer == 0 && i.sizeY < config.minSizeToEndcapB1) return false;
  if (innerLayer == 1 && i.sizeY < config.minSizeToEndcapB2) return false;
  const double predicted = std::abs((i.z - o.z) / double{o.r - i.r}) * config.sizePerSlope + 0.5;
  return std::trunc(predicted * (1 - slack)) <= i.sizeY + config.maxSizeMisprediction &&
         std::trunc(predicted * (1 + slack)) >= i.sizeY - config.maxSizeMisprediction;
}

bool isDoublet(const DoubletConfig& config, int pair, const Hit& i, const Hit& o, double slack) {
  const PairConfig& limits = config.pairs[pair];
  const int dphi = std::abs(static_cast<int16_t>(o.iphi - i.iphi));
  if (dphi > limits.maxDphi || i.z < limits.minZ || i.z > limits.maxZ) return false;
  const double dr = o.r - i.r, ri = i.r, ro = o.r;
  if (config.z0Cut) {
    if (dr < 0 || dr > limits.maxDr) return false;
    const double error = slack * (std::abs(i.z * ro) + std::abs(ri * o.z));
    if (std::abs(i.z * ro - ri * o.z) > config.maxZ0 * dr + error) return false;
  }
  const double diameter = 2.0 * config.minPt * config.radiusPerPt;
  const double bend = square(dphi * std::numbers::pi / 32768) * (square(diameter) - ri * ro);
  if (config.ptCut && bend > square(dr) * (1 + 2 * slack)) return false;
  return !config.sizeCut || sizesMatch(config, kPairs[pair].first, kPairs[pair].second, i, o, slack);
}

bool isLink(const LinkConfig& config, const Hit& h1, const Hit& h2, const Hit& h3, double slack) {
  const double r1 = h1.r, r2 = h2.r, r3 = h3.r, z1 = h1.z, z2 = h2.z, z3 = h3.z;
  const double d = std::abs(r1 - r3), h = square(d) + square(z1 - z3);
  const double theta = layerOfModule(h2.module) <= 3 ? config.thetaBarrel : config.thetaEndcap;
  const double area = std::abs(z1 * (r2 - r3) + z2 * (r3 - r1) + z3 * (r1 - r2));
  const double areaError = slack * (std::abs(z1 * (r2 - r3)) + std::abs(z2 * (r3 - r1)) + std::abs(z3 * (r1 - r2)));
  if ((area - areaError) * config.minPt * std::sqrt(h) > theta * h * d * (1 + slack)) return false;

  const double ax = h1.x - h2.x, ay = h1.y - h2.y, bx = h3.x - h2.x, by = h3.y - h2.y;
  const double a2 = ax * ax + ay * ay, b2 = bx * bx + by * by;
  const double u = a2 * by - b2 * ay, v = b2 * ax - a2 * bx, n = std::hypot(u, v), k = 2 * (ax * by - ay * bx) / n;
  if (ax * by == ay * bx) return false;
  const double dca = layerOfModule(h1.module) == 0 ? config.maxDcaB1 : config.maxDca;
  return k <= config.maxCurvature + slack &&
         std::abs(std::hypot(k * h2.x + u / n, k * h2.y + v / n) - 1) < dca * std::abs(k) + 2 * slack;
}

struct Doublet {
  int pair, inner, outer;
  bool exists, sure;  ///< with no slack, and with negative slack
  bool linked = false, mayBeLinked = false, killed = false, inTrack = false;
  std::vector<Doublet*> next{};
};

struct Search {
  const Config& config;
  const std::vector<Hit>& hits;
  std::vector<Doublet> doublets{};  ///< by pair, then by inner hit
  std::vector<std::vector<Doublet*>> endingOn{hits.size()};
  std::set<int> doubtfulEnds{};  ///< hits whose fishbone may go either way
  Candidates out{};

  void buildDoublets() {
    const DoubletConfig& cuts = config.doublets;
    std::array<std::vector<int>, 10> layers;
    for (size_t i = 0; i < hits.size(); ++i) layers[layerOfModule(hits[i].module)].push_back(i);
    for (int pair = 0; pair <= (cuts.quadrupletsOnly ? 12 : cuts.forwardJumps ? 18 : 14); ++pair) {
      for (int i : layers[kPairs[pair].first]) {
        for (int o : layers[kPairs[pair].second]) {
          const auto passes = [&](double slack) { return isDoublet(cuts, pair, hits[i], hits[o], slack); };
          if (passes(kRounding)) doublets.push_back({pair, i, o, passes(0), passes(-kRounding)});
        }
      }
    }
    for (Doublet& doublet : doublets) endingOn[doublet.outer].push_back(&doublet);
    out.doublets = {std::ranges::count_if(doublets, &Doublet::sure), std::ssize(doublets)};
  }

  void link(Doublet& a, Doublet& b) {
    const auto passes = [&](double slack) {
      return isLink(config.links, hits[a.inner], hits[a.outer], hits[b.outer], slack);
    };
    if (!passes(kRounding)) return;
    a.mayBeLinked = b.mayBeLinked = true;
    ++out.links.most;
    if (a.sure && b.sure && passes(-kRounding)) {
      ++out.links.least;
    } else {
      doubtfulEnds.insert({a.outer, b.outer});
    }
    if (!a.exists || !b.exists || !passes(0)) return;
    a.next.push_back(&b);
    a.linked = b.linked = true;
  }

  double dot(const Doublet& a, const Doublet& b) const {
    double sum = 0;
    for (float Hit::* axis : {&Hit::x, &Hit::y, &Hit::z}) {
      sum += double{hits[a.outer].*axis - hits[a.inner].*axis} * (hits[b.outer].*axis - hits[b.inner].*axis);
    }
    return sum;
  }

  void fishbone(std::vector<Doublet*> list) {
    std::erase_if(list, [](const Doublet* doublet) { return !doublet->linked; });
    for (size_t i = 0; i < list.size(); ++i) {
      for (size_t j = i + 1; j < list.size(); ++j) {
        Doublet &a = *list[i], &b = *list[j];
        if (hits[a.inner].module == hits[b.inner].module) continue;
        const double excess = square(dot(a, b)) / (dot(a, a) * dot(b, b)) - config.fishbone.minCosineSquared;
        if (std::abs(excess) < kRounding) doubtfulEnds.insert(a.outer);
        if (excess < 0) continue;
        if (std::abs(dot(b, b) / dot(a, a) - 1) < kRounding) doubtfulEnds.insert(a.outer);
        if (dot(b, b) < dot(a, a)) {
          a.killed = true;
          break;
        }
        b.killed = true;
      }
    }
  }

  void follow(std::vector<Doublet*> chain) {
    bool ended = true;
    for (Doublet* next : chain.back()->next) {
      if (next->killed || chain.size() == 4) continue;
      ended = false;
      chain.push_back(next);
      follow(chain);
      chain.pop_back();
    }
    if (!ended || chain.size() < (config.doublets.quadrupletsOnly ? 3 : 2)) return;
    HitList track{chain[0]->inner};
    for (Doublet* doublet : chain) {
      track.push_back(doublet->outer);
      doublet->inTrack = true;
    }
    out.tracks.insert(track);
  }

  bool startsTracks(int pair) const {
    return config.doublets.pairs[pair].startsTracks && (!config.doublets.quadrupletsOnly || pair <= 2);
  }
};

}  // namespace

Candidates findCandidates(const Config& config, const std::vector<Hit>& hits) {
  Search search{config, hits};
  search.buildDoublets();
  for (Doublet& outer : search.doublets) {
    for (Doublet* inner : search.endingOn[outer.inner]) search.link(*inner, outer);
  }
  if (config.fishbone.enabled) {
    for (const auto& list : search.endingOn) search.fishbone(list);
  }
  for (Doublet& doublet : search.doublets) {
    if (doublet.linked && !doublet.killed && search.startsTracks(doublet.pair)) search.follow({&doublet});
  }

  Candidates& out = search.out;
  for (const Doublet& doublet : search.doublets) {
    if (doublet.mayBeLinked && search.doubtfulEnds.contains(doublet.outer)) out.doubtfulHits.insert(doublet.inner);
    out.linked += doublet.linked;
    out.killed += doublet.killed;
    out.inTracks += doublet.inTrack;
  }
  return out;
}

}  // namespace pixtrack::reference
