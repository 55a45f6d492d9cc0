#pragma once

#include <cmath>

#include "gpusim/timing/cache.h"
#include "gpusim/timing/gpu.h"
#include "gpusim/timing/result.h"

namespace gpusim {

/// Something that serves requests one after another.
class Server {
 public:
  /// Returns the cycle in which the request's turn comes. Requests must arrive in the order of `now`.
  uint64_t reserve(uint64_t now, double cycles) {
    const double start = std::max(freeAt_, double(now));
    freeAt_ = start + cycles;
    return start;
  }

 private:
  double freeAt_ = 0;
};

/// The caches, DRAM and the bus to the host. The L2 cache stays warm from one launch to the next.
class MemorySystem {
 public:
  struct Reply {
    uint64_t served;  ///< when the last queue on the way has let the request through
    uint64_t done;
  };

  explicit MemorySystem(const Gpu& gpu);

  void beginLaunch(uint64_t l1Bytes, Counts& counts);
  Reply load(int sm, const Step& step, uint64_t now);
  Reply store(int sm, const Step& step, uint64_t now);
  Reply atomic(int sm, const Step& step, uint64_t now);

 private:
  enum class Use { kRead, kWrite, kUpdate };

  Reply beyondL1(int sm, const Step& step, unsigned sectors, Use use, uint64_t now);
  uint64_t dram(uint64_t line, unsigned sectors, uint64_t now);

  const Gpu& gpu_;
  std::vector<Cache> l1_;
  Cache l2_;
  std::vector<std::array<Server, 2>> links_;  // from and to each SM
  std::vector<Server> slices_, channels_;
  std::array<Server, 2> bus_;
  double dramSectorCycles_, hostSectorCycles_;
  uint64_t dramLatency_, hostLatency_;
  Counts* counts_ = nullptr;
};

}  // namespace gpusim
