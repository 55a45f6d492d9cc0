#include <algorithm>
#include <cmath>
#include <map>

#include "reference/reference.h"
#include "support/file_layout.h"

namespace pixtrack::reference {
namespace {

using namespace test;
using Cluster = std::vector<Pixel>;

/// By module, then by their first pixel.
std::vector<Cluster> connectedSets(const std::vector<Pixel>& pixels) {
  std::map<std::array<int, 3>, int64_t> left;
  for (const Pixel& pixel : pixels) left[{pixel.module, pixel.column, pixel.row}] += pixel.charge;
  std::vector<Cluster> clusters;
  while (!left.empty()) {
    Cluster& cluster = clusters.emplace_back();
    const auto take = [&](std::array<int, 3> place) {
      if (auto node = left.extract(place)) cluster.push_back({place[0], place[1], place[2], node.mapped()});
    };
    take(left.begin()->first);
    for (size_t next = 0; next < cluster.size(); ++next) {
      const Pixel from = cluster[next];
      for (int column : {-1, 0, 1}) {
        for (int row : {-1, 0, 1}) take({from.module, from.column + column, from.row + row});
      }
    }
  }
  return clusters;
}

struct Direction {
  int axis;
  int Pixel::* index;
  int centre, last;
  int (*wide)(int);
  int (*lowerEdge)(int);
};

constexpr Direction kRows{0,
                          &Pixel::row,
                          81,
                          159,
                          [](int i) -> int { return i == 79 || i == 80; },
                          [](int i) { return i + (i > 79) + (i > 80); }};
constexpr Direction kColumns{1,
                             &Pixel::column,
                             216,
                             415,
                             [](int i) -> int { return i % 52 == 0 || i % 52 == 51; },
                             [](int i) { return i + 2 * (i / 52) + (i % 52 > 0); }};

struct Measurement {
  double position, error;
  int size;
};

Measurement measure(const std::string& file, const Cluster& cluster, const Direction& direction, float edgeError) {
  const auto [axis, index, centre, last, wide, lowerEdge] = direction;
  const size_t module = geometry::module(cluster[0].module);
  const auto value = [&](size_t offset, int i) -> double { return peek<float>(file, module + offset + 4 * i); };
  const int a = std::ranges::min(cluster, {}, index).*index, b = std::ranges::max(cluster, {}, index).*index;
  double qa = 0, qb = 0;
  for (const Pixel& pixel : cluster) {
    if (pixel.*index == a) qa += pixel.charge;
    if (pixel.*index == b) qb += pixel.charge;
  }

  const double pitch = peek<float>(file, geometry::kPitch + 4 * axis);
  const double mid = value(geometry::kShift, axis) + pitch * ((lowerEdge(a + 1) + lowerEdge(b)) / 2.0 - centre);
  double width = pitch * (2 + wide(a) + wide(b)) / 2;
  if (b == a + 1) {
    const bool barrel = file[module + geometry::kIsBarrel];
    const double thickness = peek<float>(file, barrel ? geometry::kBarrelThickness : geometry::kEndcapThickness);
    const double slope = (mid - value(geometry::kOrigin, axis)) * (-1 / value(geometry::kOrigin, 2));
    const double predicted = std::abs(thickness * slope - value(geometry::kChargeWidth, axis));
    if (predicted <= pitch) width = predicted;
  }

  const bool atEdge = a == 0 || b == last;
  const int eighths = 8 * (lowerEdge(b) - lowerEdge(a + 1) + 2 + wide(a) + wide(b));
  const int size = std::min(1023, eighths - static_cast<int>(8 * std::abs(qa - qb) / (qa + qb)));
  const double error = value(geometry::kErrors, 3 * axis + (b > a ? 0 : wide(a) ? 2 : 1));
  return {a == b ? mid : mid + width / 2 * (qb - qa) / (qb + qa), atEdge ? edgeError : error, atEdge ? -size : size};
}

}  // namespace

std::vector<Hit> findHits(const ConditionsFiles& files, const Config& config, const std::vector<Pixel>& pixels) {
  std::vector<Hit> hits;
  for (const Cluster& cluster : connectedSets(pixels)) {
    const int module = cluster[0].module;
    int64_t charge = 0;
    for (const Pixel& pixel : cluster) charge += pixel.charge;
    if (charge <= (module < 96 ? config.pixels.innermost : config.pixels.elsewhere).clusterThreshold) continue;

    const Measurement x = measure(files.cpeFast, cluster, kRows, config.hits.edgeErrorX);
    const Measurement y = measure(files.cpeFast, cluster, kColumns, config.hits.edgeErrorY);
    const auto global = [&](int i) -> float {
      const auto value = [&](size_t at) { return peek<float>(files.cpeFast, geometry::module(module) + at + 4 * i); };
      return value(geometry::kCentre) + x.position * value(geometry::kAxes) + y.position * value(geometry::kAxes + 12) -
             peek<float>(files.beamSpot, 4 * i);
    };
    hits.push_back({module, float(x.position), float(y.position), float(x.error * x.error), float(y.error * y.error),
                    global(0), global(1), global(2), std::hypot(global(0), global(1)), 0, x.size, y.size, charge});
  }
  return hits;
}

int azimuth(float x, float y) {
  constexpr float kC1 = -10422.177734375, kC3 = 3349.97412109375, kC5 = -1525.589599609375, kC7 = 406.64190673828125;
  const float t = (x < 0 ? -1 : 1) * (std::abs(x) - std::abs(y)) / (std::abs(x) + std::abs(y)), t2 = t * t;
  const int angle = (x >= 0 ? 8192 : 24576) + static_cast<int>(t * (kC1 + t2 * (kC3 + t2 * (kC5 + t2 * kC7))));
  return static_cast<int16_t>(y < 0 ? -angle : angle);
}

}  // namespace pixtrack::reference
