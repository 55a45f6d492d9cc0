#include "serial/hit_lists.h"

#include <numeric>

#include "serial/lanes.h"
#include "serial/stages.h"

namespace pixtrack {
namespace {

/// A counting sort of the rows `begin` to `end` of `hits` into `sorted`, from row 0.
void sortLayer(const Hits hits, int32_t begin, int32_t end, const SortedHits sorted, int32_t* binStart) {
  const auto binOf = [&](int32_t hit) { return static_cast<uint16_t>(hits.iphi[hit]) >> kPhiBinShift; };
  std::array<int32_t, kPhiBins> cursor{};
  for (int32_t hit = begin; hit < end; ++hit) ++cursor[binOf(hit)];
  std::exclusive_scan(cursor.begin(), cursor.end(), cursor.begin(), 0);
  std::ranges::copy(cursor, binStart);
  for (int32_t hit = begin; hit < end; ++hit) {
    const int32_t row = cursor[binOf(hit)]++;
    sorted.z[row] = hits.z[hit];
    sorted.r[row] = hits.r[hit];
    sorted.phi[row] = static_cast<uint16_t>(hits.iphi[hit]);
    sorted.clusterSize[row] = cutSize(hits.sizeY[hit]);
    sorted.hit[row] = hit;
  }
}

/// Copies the first `count` rows of `layer` that pass `filter` to `rows` from `size` on, and returns the new size.
int32_t appendFiltered(const SortedHits layer, int32_t count, const HitFilter filter, float turn, const SortedHits rows,
                       int32_t size) {
  for (int32_t i = 0; i < count; i += kLanes) {
    const Floats z = Floats::load(layer.z + i), clusterSize = Floats::load(layer.clusterSize + i);
    const auto passes = filter(z, clusterSize) && Ints::from(i) < count;
    z.compress(passes, rows.z + size);
    clusterSize.compress(passes, rows.clusterSize + size);
    Floats::load(layer.r + i).compress(passes, rows.r + size);
    (Floats::load(layer.phi + i) + turn).compress(passes, rows.phi + size);
    Ints::load(layer.hit + i).compress(passes, rows.hit + size);
    size += passes.count();
  }
  return size;
}

/// For each bin, the first of the rows `begin` to `end` that is in it or after it.
void indexBins(const float* phi, int32_t begin, int32_t end, int32_t* binStart, int32_t bins) {
  std::fill_n(binStart, bins, end);
  for (int32_t row = end - 1; row >= begin; --row) binStart[toInt(phi[row]) >> kPhiBinShift] = row;
  for (int32_t bin = bins - 1, first = end; bin >= 0; --bin) binStart[bin] = first = std::min(first, binStart[bin]);
}

}  // namespace

std::array<int32_t, kLayers + 1> layerStarts(const Hits& hits) {
  std::array<int32_t, kLayers + 1> starts;
  for (int layer = 0; layer <= kLayers; ++layer) {
    starts[layer] = std::lower_bound(hits.module, hits.module + hits.size, firstModule(layer)) - hits.module;
  }
  return starts;
}

HitLists sortHits(const SearchPlan& plan, const Hits& hits, Arena& arena) {
  const auto starts = layerStarts(hits);
  int32_t largestLayer = 0;
  for (int layer = 0; layer < kLayers; ++layer)
    largestLayer = std::max(largestLayer, starts[layer + 1] - starts[layer]);
  const auto layerRows = arena.table<SortedHits>(largestLayer);
  HitLists lists{arena.table<SortedHits>(size_t{2} * hits.size + plan.listCount * kLanes), {}};
  int32_t size = 0;
  for (int layer = 0; layer < kLayers; ++layer) {
    std::array<int32_t, kPhiBins> layerBins;
    sortLayer(hits, starts[layer], starts[layer + 1], layerRows, layerBins.data());
    const int32_t count = starts[layer + 1] - starts[layer], repeated = layerBins[plan.repeatedBins];
    for (int list = 0; list < plan.listCount; ++list) {
      if (plan.lists[list].layer != layer) continue;
      reserveRows(arena, lists.rows, size, size + count + repeated + kLanes);
      const int32_t begin = size;
      size = appendFiltered(layerRows, count, plan.lists[list].filter, 0, lists.rows, size);
      size = appendFiltered(layerRows, repeated, plan.lists[list].filter, kFullCircle, lists.rows, size);
      auto* binStart = arena.array<int32_t>(plan.binStarts());
      indexBins(lists.rows.phi, begin, size, binStart, plan.binStarts());
      lists.binStart[list] = binStart;
      for (float* column : {lists.rows.z, lists.rows.r, lists.rows.phi, lists.rows.clusterSize}) {
        Floats(4.0F * kFullCircle).store(column + size);
      }
      size += kLanes;
    }
  }
  return lists;
}

}  // namespace pixtrack
