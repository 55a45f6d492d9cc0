#pragma once

#include <optional>
#include <vector>

#include "gpusim/machine/program.h"

namespace gpusim {

/// Finds two accesses to a block's shared memory, one of them a write, that no barrier or warp sync orders.
class RaceDetector {
 public:
  struct Conflict {
    int lane;
    int otherThread;
    int otherLocation;
    bool otherWrote;
  };

  /// `grain` is the size of the kernel's smallest access, at most 4.
  RaceDetector(uint64_t bytes, int grain, int warps);

  void syncBlock() { blockSync_ = ++now_; }
  void syncWarp(int warp, Mask lanes, bool whole);

  /// `changed` has the lanes whose write altered memory. Threads may all write the same value.
  std::optional<Conflict> access(int warp, const Instruction& instruction, const Lanes<uint64_t>& offsets, Mask lanes,
                                 Mask changed);

 private:
  struct Touch {
    uint32_t time = 0;
    int location = -1;
    uint16_t thread = 0;
    bool strong = false;
  };

  struct Cell {
    Touch write;
    Touch read;
    Touch otherWarpsRead;
    Mask readers = 0;  // in the warp of `read`
  };

  struct WarpClock {
    uint32_t whole = 0;
    uint32_t partial = 0;
    Lanes<Lanes<uint32_t>> pairs{};
  };

  bool ordered(uint32_t time, int earlier, int thread) const;
  Mask unorderedReaders(const Cell& cell, int thread) const;
  void noteRead(Cell& cell, const Touch& touch) const;

  int shift_;
  std::vector<Cell> cells_;
  std::vector<WarpClock> warps_;
  uint32_t now_ = 1;
  uint32_t blockSync_ = 1;
};

}  // namespace gpusim
