#include "framework/plugin.h"
#include "serial/stages.h"

namespace pixtrack {
namespace {

void rawToCluster(const Setup& setup, const Event& event, Arena& arena, Pixels& pixels, Clusters& clusters,
                  DigiCounts& counts) {
  counts = {};
  decodePixels(setup, event.raw, arena, pixels, counts);
  findClusters(setup, pixels, arena, clusters, counts);
}

}  // namespace

// The one symbol that an instruction set's library exports.
extern "C" __attribute__((visibility("default"))) void PIXTRACK_ADD_PLUGINS(Registry& registry) {
  registry.add("rawToCluster", rawToCluster);
  registry.add("recHits", buildHits);
  registry.add("links", findLinks);
  registry.add("ntuplets", findTracks);
  registry.add("fitter", fitTracks);
  registry.add("cleaner", cleanTracks);
  registry.add("vertexing", findVertices);
}

}  // namespace pixtrack
