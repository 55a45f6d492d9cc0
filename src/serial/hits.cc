#include "physics/hits.h"

#include "serial/lanes.h"
#include "serial/stages.h"

namespace pixtrack {

void buildHits(const Setup& setup, const Clusters& input, Arena& arena, Hits& output) {
  output = arena.table<Hits>(input.size);
  // Copies, which the stores cannot alias.
  const Clusters clusters = input;
  const Hits hits = output;
  const HitConfig config = setup.config.hits;
  const SensorLayout layout = setup.conditions.layout;
  std::copy_n(clusters.charge, clusters.size, hits.charge);
  // Each step fills a whole vector from one module's geometry, and the next overwrites what was not that module's.
  for (int32_t hit = 0; hit < clusters.size;) {
    const int module = clusters.low[hit] >> kKeyModuleShift;
    buildHit<VectorMemory>(config, layout, setup.conditions.modules[module], clusters, hit, hits, hit);
    hit += ((Ints::load(clusters.low + hit) >> kKeyModuleShift) == module && Ints::from(hit) < clusters.size).count();
  }
}

}  // namespace pixtrack
