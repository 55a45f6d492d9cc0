#pragma once

#include <cstdint>
#include <string>

namespace gpusim {

/// A kind of execution unit.
struct Pipe {
  int latency = 0;  ///< cycles until a dependent instruction can issue
  int lanes = 0;    ///< results per cycle and SM
};

/// What gpusim knows of a GPU. Cycles are the core's, and latencies of memory run from issue to use.
struct Gpu {
  std::string name;
  int computeCapability = 0;  ///< 90 for 9.0
  int sms = 0;
  int coreMHz = 0;
  int memoryMHz = 0;
  int dramBytesPerMemoryCycle = 0;

  int schedulers = 0;  ///< this and the rest of the paragraph are for one SM
  int maxWarps = 0;
  int maxBlocks = 0;
  int registers = 0;
  int sharedKiB = 0;
  int l1KiB = 0;  ///< shared memory included

  Pipe integer, fp32, fp64, special, shuffle;
  int branchLatency = 0;
  int barrierLatency = 0;
  int constantLatency = 0;
  int sharedLatency = 0;
  int l1Latency = 0;
  int l2Latency = 0;
  int dramNanoseconds = 0;  ///< on top of the L2's latency
  int l2KiB = 0;
  int l2BytesPerCycle = 0;
  int smBytesPerCycle = 0;  ///< between one SM and the L2
  int hostGBPerSecond = 0;
  int hostNanoseconds = 0;
  int launchNanoseconds = 0;  ///< the duration of an empty kernel

  /// The driver keeps some of each block's shared memory from compute capability 8.0 on.
  uint64_t reservedSharedBytes() const { return computeCapability >= 80 ? 1024 : 0; }
  uint64_t maxSharedBytesPerBlock() const { return uint64_t(sharedKiB) * 1024 - reservedSharedBytes(); }
  uint64_t cyclesIn(uint64_t nanoseconds) const { return nanoseconds * coreMHz / 1000; }
  /// How many blocks one SM holds at once.
  int residentBlocks(uint64_t threads, int registersPerThread, uint64_t sharedBytes) const;
};

/// A description that gpusim ships, by name, or else one in a JSON file.
Gpu loadGpu(const std::string& nameOrPath);

}  // namespace gpusim
