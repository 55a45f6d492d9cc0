#include "gpusim/machine/races.h"

namespace gpusim {

RaceDetector::RaceDetector(uint64_t bytes, int grain, int warps)
    : shift_(std::countr_zero(unsigned(grain))), cells_((bytes >> shift_) + 1), warps_(warps) {}

void RaceDetector::syncWarp(int warp, Mask lanes, bool whole) {
  WarpClock& clock = warps_[warp];
  (whole ? clock.whole : clock.partial) = ++now_;
  if (whole) return;
  forLanes(lanes, [&](int a) { forLanes(lanes, [&](int b) { clock.pairs[a][b] = now_; }); });
}

inline bool RaceDetector::ordered(uint32_t time, int earlier, int thread) const {
  if (time < blockSync_ || earlier == thread) return true;
  if (earlier / kLanes != thread / kLanes) return false;
  const WarpClock& clock = warps_[thread / kLanes];
  return time < clock.whole || time < clock.pairs[earlier % kLanes][thread % kLanes];
}

inline Mask RaceDetector::unorderedReaders(const Cell& cell, int thread) const {
  if (cell.read.time < blockSync_) return 0;
  if (cell.read.thread / kLanes != thread / kLanes) return cell.readers;
  const WarpClock& clock = warps_[thread / kLanes];
  if (cell.read.time < clock.whole) return 0;
  Mask readers = cell.readers & ~laneBit(thread % kLanes);
  if (cell.read.time < clock.partial) {
    readers &= lanesWhere<uint32_t>([&](int lane) { return cell.read.time >= clock.pairs[thread % kLanes][lane]; });
  }
  return readers;
}

inline void RaceDetector::noteRead(Cell& cell, const Touch& touch) const {
  const bool sameWarp = cell.read.thread / kLanes == touch.thread / kLanes;
  if (!sameWarp) cell.otherWarpsRead = cell.read;
  cell.readers = (sameWarp ? unorderedReaders(cell, touch.thread) : 0) | laneBit(touch.thread % kLanes);
  cell.read = touch;
}

std::optional<RaceDetector::Conflict> RaceDetector::access(int warp, const Instruction& instruction,
                                                           const Lanes<uint64_t>& offsets, Mask lanes, Mask changed) {
  const bool reads = instruction.access == Access::kLoad;
  if (reads && instruction.strong) return {};
  const int span = instruction.bytes >> shift_;
  for (; lanes; lanes &= lanes - 1) {
    const int lane = firstLane(lanes), thread = warp * kLanes + lane;
    const Touch touch{now_, instruction.location, uint16_t(thread), instruction.strong};
    for (Cell& cell : std::span(&cells_[uint32_t(offsets[lane]) >> shift_], span)) {
      if (!ordered(cell.write.time, cell.write.thread, thread)) {
        const bool harmless = !reads && ((touch.strong && cell.write.strong) || !(changed & laneBit(lane)));
        if (!harmless) return Conflict{lane, cell.write.thread, cell.write.location, true};
      }
      if (reads) {
        noteRead(cell, touch);
        continue;
      }
      if (const Mask readers = unorderedReaders(cell, thread)) {
        return Conflict{lane, cell.read.thread / kLanes * kLanes + firstLane(readers), cell.read.location, false};
      }
      if (cell.otherWarpsRead.time >= blockSync_) {
        return Conflict{lane, cell.otherWarpsRead.thread, cell.otherWarpsRead.location, false};
      }
      cell.write = touch;
    }
  }
  return {};
}

}  // namespace gpusim
