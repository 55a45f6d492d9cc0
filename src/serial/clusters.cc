#include "physics/clusters.h"

#include <utility>

#include "formats/error.h"
#include "serial/lanes.h"
#include "serial/stages.h"

// Modules are taken in order and packed into chunks that fit the first-level cache. Each step is one loop over a whole
// chunk, with few branches that depend on the data: a module alone has too few pixels to pay for a loop's exit.
namespace pixtrack {
namespace {

constexpr int32_t kChunkPixels = 768;
/// More than a column away from every key, and from it by no more than an int32 holds.
constexpr int32_t kNoKey = -2 * kKeyColumnStep;

/// Where each module's pixels lie: nearly always in a single segment.
class ModuleSegments {
 public:
  ModuleSegments(const Pixels& pixels, Arena& arena) : begin_(arena.array<int32_t>(pixels.size + 1)) {
    int32_t count = pixels.size > 0 ? 1 : 0;
    begin_[0] = 0;
    for (int32_t i = 1; i < pixels.size; i += kLanes) {
      const Ints index = Ints::from(i), module = Ints::load(pixels.key + i) >> kKeyModuleShift;
      const auto starts = index < pixels.size && !(module == Ints::load(pixels.key + i - 1) >> kKeyModuleShift);
      index.compress(starts, begin_ + count);
      count += starts.count();
    }
    begin_[count] = pixels.size;
    next_ = arena.array<int32_t>(count);
    first_.fill(kNone);
    for (int32_t segment = count - 1; segment >= 0; --segment) {
      const int module = pixels.key[begin_[segment]] >> kKeyModuleShift;
      next_[segment] = std::exchange(first_[module], segment);
      size_[module] += begin_[segment + 1] - begin_[segment];
    }
  }

  int32_t modules() const { return kModules - std::ranges::count(size_, 0); }
  int32_t largest() const { return std::ranges::max(size_); }

  template <class F>
  void forEach(int module, F&& f) const {
    for (int32_t segment = first_[module]; segment != kNone; segment = next_[segment]) {
      f(begin_[segment], begin_[segment + 1] - begin_[segment]);
    }
  }

 private:
  int32_t *begin_, *next_;
  std::array<int32_t, kModules> first_, size_{};
};

class Chunk {
 public:
  Chunk(int32_t capacity, Arena& arena)
      : key_(withLeadIn(capacity, arena)),
        runFirst_(withLeadIn(capacity, arena)),
        runLast_(withLeadIn(capacity + 1, arena)),
        charge_(arena.array<uint16_t>(capacity)),
        parent_(arena.array<int32_t>(capacity)),
        lastTouched_(arena.array<int32_t>(capacity)),
        bridges_(arena.array<int32_t>(capacity)),
        sums_(arena.array<Sums<int64_t>>(capacity)) {}

  int32_t size() const { return size_; }

  void append(const Pixels& pixels, int32_t begin, int32_t count) {
    // A fixed length, which most modules fit in, saves a misprediction.
    constexpr int32_t kStep = Arena::kSlack;
    for (int32_t i = 0; i < count; i += kStep) {
      std::memcpy(key_ + size_ + i, pixels.key + begin + i, kStep * sizeof *key_);
      std::memcpy(charge_ + size_ + i, pixels.charge + begin + i, kStep * sizeof *charge_);
    }
    size_ += count;
  }

  /// Appends the chunk's clusters to the first `count` of `clusters`, and empties it. Returns the new count.
  int32_t flush(const PixelConfig& config, Arena& arena, Clusters& clusters, int32_t count) {
    if (!findRuns()) {
      sortPixels();
      findRuns();
    }
    connectRuns();
    const int32_t found = labelRuns();
    reserveRows(arena, clusters, count, count + found);
    count = size_ <= kPixelsIn32Bits ? sumClusters<int32_t>(config, found, clusters, count)
                                     : sumClusters<int64_t>(config, found, clusters, count);
    size_ = 0;
    return count;
  }

 private:
  template <class Int>
  struct Sums {
    using Four __attribute__((vector_size(kEdges * sizeof(Int)))) = Int;
    Four edge, edgeCharge;
    Int charge;
  };

  /// `connectRuns` looks back by a vector, and by the runs of at most one column of the longest lane.
  static int32_t* withLeadIn(int32_t capacity, Arena& arena) {
    constexpr int32_t kLeadIn = 2 * kLanes + 16;
    int32_t* keys = arena.array<int32_t>(kLeadIn + capacity);
    return std::fill_n(keys, kLeadIn, kNoKey);
  }

  /// A run is a stretch of touching pixels in one column. Returns false if the pixels are not in order.
  bool findRuns() {
    const int32_t size = size_;
    int32_t runs = 0;
    Ints(INT32_MAX / 2).store(key_ + size);
    Ints smallestStep = 0;
    for (int32_t i = 0; i <= size; i += kLanes) {
      const Ints key = Ints::load(key_ + i), previous = Ints::load(key_ + i - 1), step = key - previous;
      const auto starts = step > 1;
      key.compress(starts, runFirst_ + runs);
      previous.compress(starts, runLast_ + runs - 1);
      runs += starts.count();
      smallestStep = lesser(smallestStep, step);
    }
    runs_ = runs - 1;  // the last is the sentinel's
    return !(smallestStep < 0).any();
  }

  void sortPixels() {
    auto* packed = reinterpret_cast<std::byte*>(sums_);
    auto* pixels = new (packed) uint64_t[size_];
    for (int32_t i = 0; i < size_; ++i) pixels[i] = uint64_t(key_[i]) << 16 | charge_[i];
    std::sort(pixels, pixels + size_);
    for (int32_t i = 0; i < size_; ++i) {
      key_[i] = pixels[i] >> 16;
      charge_[i] = pixels[i];
    }
  }

  /// Makes each run a child of the first that it touches in the column before, and joins any others to that one.
  void connectRuns() {
    const int32_t runs = runs_;
    int32_t bridges = 0;
    for (int32_t i = 0; i < runs; i += kLanes) {
      const Ints run = Ints::from(i);
      const Ints below = Ints::load(runFirst_ + i) - (kFarthestInLastColumn + 1);
      const Ints above = Ints::load(runLast_ + i) - (kNearestInLastColumn - 1);
      Ints inReach = 0, passedOver = 0;
      const auto look = [&](int32_t back) {
        const auto reaches = Ints::load(runLast_ + i - back) > below && run < runs;
        inReach = inReach + select(reaches, Ints(1), 0);
        passedOver = passedOver + select(reaches && !(Ints::load(runFirst_ + i - back) < above), Ints(1), 0);
        return reaches.any();
      };
      look(1);
      look(2);
      for (int32_t back = 3; look(back);) ++back;
      select(inReach > passedOver, run - inReach, run).store(parent_ + i);
      (run - passedOver - 1).store(lastTouched_ + i);
      const auto isBridge = inReach > passedOver + 1;
      run.compress(isBridge, bridges_ + bridges);
      bridges += isBridge.count();
    }
    // Uniting may redirect a later bridge's parent, so each takes the range that it touches from the keys.
    for (int32_t i = 0; i < bridges; ++i) {
      const int32_t run = bridges_[i], below = runFirst_[run] - kFarthestInLastColumn;
      for (int32_t other = lastTouched_[run]; runLast_[other] >= below; --other) unite(parent_, run, other);
    }
  }

  /// Replaces each run's parent by its cluster's number, and returns the number of clusters.
  int32_t labelRuns() {
    int32_t* label = parent_;
    int32_t clusters = 0;
    for (int32_t run = 0, runs = runs_; run < runs; ++run) {
      const int32_t parent = label[run];
      label[run] = clusters;
      label[run] = label[parent];
      clusters += parent == run;
    }
    return clusters;
  }

  template <class Int>
  int32_t sumClusters(const PixelConfig config, int32_t found, const Clusters clusters, int32_t count) {
    using Four = typename Sums<Int>::Four;
    constexpr Four kFlip{edgeFlip(0), edgeFlip(1), edgeFlip(2), edgeFlip(3)};
    constexpr Four kMask{edgeMask(0), edgeMask(1), edgeMask(2), edgeMask(3)};
    auto* sums = new (sums_) Sums<Int>[found];
    std::fill_n(sums, found, Sums<Int>{Four{} + kNoEdge, Four{}, 0});
    const int32_t* keys = key_;
    const uint16_t* charges = charge_;
    const auto add = [&](size_t pixel, int32_t label) {
      Sums<Int>& cluster = sums[label];
      const Int charge = charges[pixel];
      addToEdge<Four>(cluster.edge, cluster.edgeCharge, (keys[pixel] ^ kFlip) & kMask, Four{} + charge);
      cluster.charge += charge;
    };
    // A pixel waits for the last one of its cluster, so two are taken at a time, one from each end.
    const int32_t *forward = parent_, *backward = parent_ + runs_ - 1;
    int64_t low = 0, high = size_ - 1;
    for (; low < high; ++low, --high) {
      add(low, *forward);
      add(high, *backward);
      forward += keys[low + 1] - keys[low] > 1;
      backward -= keys[high] - keys[high - 1] > 1;
    }
    if (low == high) add(low, *forward);
    for (int32_t i = 0; i < found; ++i) {
      storeCluster(clusters, count, sums[i].edge, sums[i].edgeCharge, sums[i].charge);
      count += passesChargeCut(config, sums[i].edge[2], sums[i].charge);
    }
    return count;
  }

  int32_t size_ = 0, runs_ = 0;
  int32_t *key_, *runFirst_, *runLast_;
  uint16_t* charge_;
  int32_t *parent_, *lastTouched_, *bridges_;
  void* sums_;
};

}  // namespace

void findClusters(const Setup& setup, const Pixels& pixels, Arena& arena, Clusters& clusters, DigiCounts& counts) {
  clusters = arena.table<Clusters>(startingRows(setup, pixels.size / 3 + kChunkPixels));
  const ModuleSegments segments(pixels, arena);
  Chunk chunk(kChunkPixels + segments.largest(), arena);
  int32_t count = 0;
  for (int module = 0; module < kModules; ++module) {
    segments.forEach(module, [&](int32_t begin, int32_t size) { chunk.append(pixels, begin, size); });
    if (chunk.size() < kChunkPixels && module < kModules - 1) continue;
    count = chunk.flush(setup.config.pixels, arena, clusters, count);
    if (count > kMaxHits) throw EventRefused("it has more than the limit of {} hits", kMaxHits);
  }
  counts.modules = segments.modules();
  counts.clusters = clusters.size = count;
}

}  // namespace pixtrack
