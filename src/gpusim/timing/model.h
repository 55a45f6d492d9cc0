#pragma once

#include <deque>
#include <queue>

#include "gpusim/timing/memory_system.h"
#include "gpusim/trace/trace.h"

namespace gpusim {

/// Times launches, one after another, cycle by cycle. Only cycles in which a warp can act are visited.
class TimingModel {
 public:
  explicit TimingModel(const Gpu& gpu);

  void begin(const LaunchShape& shape);
  /// Runs until there is room for the block, and places it.
  void add(std::shared_ptr<const BlockTrace> block);
  /// Runs the launch to its end. The cycles leave out the fixed cost of a launch.
  Counts end();

 private:
  /// A cycle, and in the low bits what it is the end of a wait for. The later of two is the greater.
  using Moment = uint64_t;

  enum Unit : uint8_t { kInteger, kFp32, kFp64, kSpecial, kShuffle, kUnits, kFree, kMemory, kFlow };

  struct Scheduler {
    Server issue;
    std::array<Server, kUnits> units;
  };

  struct Sm {
    Server dataPath;  // to the L1 cache and shared memory
    Server constants;
    std::vector<uint64_t> code;  // when each stretch of the kernel arrives, once asked for
    int blocks = 0;
    uint64_t busySince = 0;
  };

  struct WarpState {
    const Step* next = nullptr;
    Scheduler* scheduler = nullptr;
    uint32_t block = 0;
    uint32_t sm = 0;
    uint64_t since = 0;  // its start, or its arrival at a barrier
    Moment backlog = 0;  // when all that it has issued has its operands
    uint64_t storesDone = 0;
    std::vector<Moment> registers;
  };

  struct BlockState {
    std::shared_ptr<const BlockTrace> trace;
    uint64_t start = 0;
    uint32_t running = 0;
    uint32_t atBarrier = 0;
  };

  static Unit unitOf(Opcode opcode);
  void advance();
  bool step(WarpState& warp, uint64_t& now);
  bool fetch(const WarpState& warp, uint64_t pc, uint64_t& now);
  void compute(WarpState& warp, Unit unit, Moment operands, uint64_t& now);
  void accessMemory(WarpState& warp, uint64_t& now);
  bool steer(WarpState& warp, uint64_t& now);
  void arrive(WarpState& warp, uint64_t now);
  void retire(WarpState& warp, uint64_t now);
  void issue(WarpState& warp, uint64_t& now);
  void stall(uint64_t& now, uint64_t until, Stall cause);
  void wake(const WarpState& warp, uint64_t cycle);
  static void produce(WarpState& warp, const Operation& operation, Moment ready);

  const Gpu& gpu_;
  std::array<Pipe, kUnits> pipes_;
  std::array<Unit, 256> units_;
  MemorySystem memory_;
  std::vector<Sm> sms_;
  std::vector<Scheduler> schedulers_;
  std::vector<WarpState> warps_;
  std::vector<BlockState> blocks_;
  std::deque<uint32_t> freeBlocks_;
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> events_;  // the cycle, then the warp
  uint32_t warpsPerBlock_ = 0;
  uint64_t start_ = 0;
  uint64_t now_ = 0;
  uint64_t dispatched_ = 0;
  uint64_t finished_ = 0;
  Counts counts_{};
};

}  // namespace gpusim
