#include <fmt/core.h>
#include <xxhash.h>

#include <bit>

#include "formats/products.h"
#include "framework/tally.h"
#include "validation/monitors.h"

namespace pixtrack {
namespace {

template <class T>
uint64_t hash(const T* values, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(values, size * sizeof(T), seed);
}

uint64_t hashTable(auto table, uint64_t seed) {
  table.columns([&](const auto*... column) { ((seed = hash(column, table.size, seed)), ...); });
  return seed;
}

// A sum over the tracks, as their order and that of their fits differ from run to run.
uint64_t hashTracks(const Tracks& tracks, const Fits& fits, const Qualities& qualities, const TrackVertices& vertices) {
  const auto values = fits.values();
  uint64_t sum = 0;
  for (int32_t track = 0; track < tracks.size; ++track) {
    std::array<int32_t, kMaxTrackHits + 3 + Fits::kValues> words;
    size_t size = 0;
    for (const int32_t* hit : tracks.hit) words[size++] = hit[track];
    words[size++] = static_cast<int32_t>(qualities.quality[track]);
    words[size++] = vertices.vertex[track];
    if (const int32_t fit = tracks.fit[track]; fit != kNone) {
      words[size++] = static_cast<int32_t>(fits.status[fit]);
      for (const float* value : values) words[size++] = std::bit_cast<int32_t>(value[fit]);
    }
    sum += hash(words.data(), size, 0);
  }
  return sum;
}

class Digest : public Monitor {
 public:
  void addPlugin(Registry& registry) override {
    registry.add("digest", [share = tally_.share()](const Event& event, const Hits& hits, const Tracks& tracks,
                                                    const Fits& fits, const Qualities& qualities,
                                                    const Vertices& vertices, const TrackVertices& owners) mutable {
      uint64_t& sum = share[0];
      if (event.warmup) return;
      // The event's number keys its hash, so the sum depends on the order of the events and ranks can add up.
      const std::array<uint64_t, 4> parts{static_cast<uint64_t>(event.number), hashTable(hits, 0),
                                          hashTracks(tracks, fits, qualities, owners), hashTable(vertices, 0)};
      sum += hash(parts.data(), parts.size(), 0);
    });
  }

  void finish(Ranks& ranks, Report& report) override {
    report.digest = fmt::format("{:016x}", tally_.total(ranks)[0]);
    report.text += fmt::format("Result digest: {}\n", report.digest);
  }

 private:
  Tally tally_{1};
};

}  // namespace

std::unique_ptr<Monitor> makeDigest() { return std::make_unique<Digest>(); }

}  // namespace pixtrack
