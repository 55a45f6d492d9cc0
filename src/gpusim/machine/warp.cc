// A warp's flow of control: branches, reconvergence and waits.

#include "gpusim/machine/warp.h"

#include <tuple>
#include <utility>

#include "gpusim/error.h"
#include "gpusim/machine/block.h"

namespace gpusim {
namespace {

constexpr int kPollFuel = 16;
constexpr int kStarvingPolls = 4096;

auto urgency(const Path& path) { return std::tuple(path.frame->depth, path.frame->number, ~path.pc); }

bool isBarrier(const Path& path) { return path.instruction().control == Control::kBarrier; }

}  // namespace

Warp::Warp(Block& block, int index) : block(block), grid(block.grid), index(index), stackBytes_(grid.stackBytes) {
  const Launch& launch = grid.launch;
  for (int lane = 0; lane < kLanes && uint64_t(index) * kLanes + lane < volume(launch.block); ++lane) {
    const Extent position = coordinates(index * kLanes + lane, launch.block);
    for (int axis = 0; axis < 3; ++axis) threadIndex[axis][lane] = position[axis];
    threads_ |= laneBit(lane);
  }
  stack.resize(kLanes * stackBytes_);
  if (launch.checks.unwritten) stackShadow.resize(stack.size());
  banks_[1] = reinterpret_cast<std::byte*>(const_cast<Storage*>(kernel().constants.data()));
}

const Kernel& Warp::kernel() const { return *grid.launch.kernel; }

void Warp::start() {
  live_ = threads_;
  lastStoreLanes_ = starvation_ = 0;
  ready_ = {{&openFrame(*kernel().entry, {nullptr, 0, live_}), 0, live_}};
}

bool Warp::run(int fuel) {
  fuel_ = fuel;
  while (!ready_.empty() || resolveWaits()) {
    if (fuel_ <= 0) {
      relieveStarvedLanes();
      return true;
    }
    const Path path = ready_.back();
    ready_.pop_back();
    grid.launch.observer ? follow<true>(path) : follow<false>(path);
  }
  return false;
}

void Warp::enter(Frame& frame) {
  frame_ = &frame;
  banks_[0] = reinterpret_cast<std::byte*>(frame.registers.data());
}

// The interpreter's inner loop: follows one path until it splits, waits or meets the next.
template <bool kObserved>
void Warp::follow(Path path) {
  enter(*path.frame);
  const Instruction* const code = path.frame->function->code.data();
  const bool joins = !ready_.empty() && ready_.back().frame == path.frame;
  const Instruction* const join = code + (joins ? ready_.back().pc : path.frame->function->code.size());
  const Instruction* at = code + path.pc;
  const Mask active = path.lanes;
  uint64_t count = 0;
  Mask enabled = 0;
  bool steers = false;
  while (at < join) {
    enabled = at->guarded ? active & predicate(at->guard) : active;
    const bool jumps = at->control == Control::kBranch && enabled == active;
    steers = at->control != Control::kNone && enabled && !jumps;
    if (steers) break;
    ++count;
    if constexpr (kObserved) grid.launch.observer->issue(*this, *at, active, enabled);
    if (!jumps) {
      if (enabled) at->run(*this, *at, enabled);
      ++at;
    } else if (const Instruction* from = std::exchange(at, code + at->immediate); at <= from && --fuel_ <= 0) {
      break;
    }
  }
  grid.work.warpInstructions += count;
  grid.work.laneInstructions += count * std::popcount(active);
  path.pc = at - code;
  steers ? steer(path, *at, enabled) : schedule(path);
}

void Warp::issue(const Instruction& instruction, Mask active, Mask enabled) {
  ++grid.work.warpInstructions;
  grid.work.laneInstructions += std::popcount(active);
  if (grid.launch.observer) grid.launch.observer->issue(*this, instruction, active, enabled);
}

void Warp::steer(Path path, const Instruction& instruction, Mask enabled) {
  const Control control = instruction.control;
  if (control < Control::kCollective) issue(instruction, path.lanes, enabled);
  schedule({path.frame, path.pc + 1, path.lanes & ~enabled});
  path.lanes = enabled;
  switch (control) {
    case Control::kBranch:
      fuel_ -= instruction.immediate <= path.pc;
      return schedule({path.frame, uint32_t(instruction.immediate), enabled});
    case Control::kTableBranch:
      --fuel_;
      return forLanes(enabled, [&](int lane) {
        const auto& targets = path.frame->function->branchTables[instruction.immediate];
        const uint64_t choice = bits(instruction.in[0], lane);
        if (choice >= targets.size()) fault(instruction, lane, "branch beyond the end of its table");
        schedule({path.frame, targets[choice], laneBit(lane)});
      });
    case Control::kCall:
      return call(path, instruction);
    case Control::kReturn:
      return path.frame->caller ? leave(path) : exit(enabled);
    case Control::kExit:
      return exit(enabled);
    case Control::kBarrier:
      return wait(path);
    default:
      return gather(path, instruction);
  }
}

void Warp::schedule(Path path) {
  if (!path.lanes) return;
  auto place = ready_.end();
  while (place != ready_.begin() && urgency(place[-1]) > urgency(path)) --place;
  if (place != ready_.begin() && place[-1].meets(path)) {
    place[-1].lanes |= path.lanes;
  } else {
    ready_.insert(place, path);
  }
}

void Warp::wait(Path path) {
  const auto same = std::ranges::find_if(waiting_, [&](const Path& other) { return other.meets(path); });
  if (same != waiting_.end()) {
    same->lanes |= path.lanes;
  } else if (path.lanes) {
    waiting_.push_back(path);
  }
}

/// Those of `lanes` whose members are all present or have exited.
Mask Warp::readyLanes(const Instruction& instruction, Mask lanes, Mask present) const {
  const Mask* members = read<Mask>(instruction.sources().back());
  const Mask strangers = lanes & lanesWhere<Mask>([&](int lane) { return !(members[lane] & kLaneBit<Mask>[lane]); });
  if (strangers) {
    fault(instruction, firstLane(strangers),
          fmt::format("the lane is not in its own mask of members, {:#010x}", members[firstLane(strangers)]));
  }
  const Mask absent = live_ & ~present;
  return absent ? lanes & lanesWhere<Mask>([&](int lane) { return !(members[lane] & absent); }) : lanes;
}

void Warp::gather(Path path, const Instruction& instruction) {
  std::erase_if(waiting_, [&](const Path& other) {
    if (other.meets(path)) path.lanes |= other.lanes;
    return other.meets(path);
  });
  const Mask ready = readyLanes(instruction, path.lanes, path.lanes);
  wait({path.frame, path.pc, path.lanes & ~ready});
  if (ready) resume({path.frame, path.pc, ready});
}

void Warp::resume(Path path) {
  enter(*path.frame);
  const Instruction& instruction = path.instruction();
  issue(instruction, path.lanes, path.lanes);
  instruction.run(*this, instruction, path.lanes);
  schedule({path.frame, path.pc + 1, path.lanes});
}

// With no path ready, lanes may still be waiting for others that have exited since, or that stand at another
// __syncwarp. Anything else that is not a barrier is a deadlock.
bool Warp::resolveWaits() {
  for (const Path& path : std::exchange(resting_, {})) schedule(path);
  if (!ready_.empty() || std::ranges::all_of(waiting_, isBarrier)) return !ready_.empty();
  Mask syncing = 0;
  for (const Path& path : waiting_) syncing |= path.instruction().control == Control::kWarpSync ? path.lanes : 0;
  for (const Path& path : std::exchange(waiting_, {})) {
    enter(*path.frame);
    const Mask present = path.lanes & syncing ? syncing : path.lanes;
    const Mask ready = isBarrier(path) ? 0 : readyLanes(path.instruction(), path.lanes, present);
    wait({path.frame, path.pc, path.lanes & ~ready});
    if (ready) resume({path.frame, path.pc, ready});
  }
  if (!ready_.empty()) return true;
  const Path& stuck = *std::ranges::find_if_not(waiting_, isBarrier);
  const Path& other = &stuck == waiting_.data() ? waiting_.back() : waiting_.front();
  fault(stuck.instruction(), firstLane(stuck.lanes),
        fmt::format("divergent warp: this waits for lanes that never come; lanes {:#010x} wait at {}", other.lanes,
                    kernel().module->describe(other.instruction().location)));
}

Mask Warp::votes(const Path& path) {
  enter(*path.frame);
  return path.instruction().inputs ? predicate(path.instruction().in[0]) & path.lanes : 0;
}

void Warp::passBarrier() {
  for (const Path& path : waiting_) resume(path);
  waiting_.clear();
}

void Warp::poll() {
  fuel_ -= kPollFuel;
  starvation_ = ready_.empty() && resting_.empty() ? 0 : starvation_ + 1;
}

// Lanes may spin on a lock that a lane further on holds. They then rest until the others have had their turn.
void Warp::relieveStarvedLanes() {
  if (starvation_ < kStarvingPolls) return;
  starvation_ = 0;
  resting_.push_back(ready_.back());
  ready_.pop_back();
}

void Warp::exit(Mask lanes) {
  live_ &= ~lanes;
  if (lastStoreLanes_ & lanes) block.noteLastStore(*lastStore_);
  if (live_) return;
  for (const auto& frame : frames_) frame->lanes = 0;
}

std::string Warp::describe(const Instruction& instruction, int lane) const {
  return fmt::format("kernel {} at {}\n  block ({}, {}, {}), thread ({}, {}, {}), instruction {}", kernel().name,
                     kernel().module->describe(instruction.location), block.position[0], block.position[1],
                     block.position[2], threadIndex[0][lane], threadIndex[1][lane], threadIndex[2][lane],
                     instruction.opcode);
}

void Warp::fault(const Instruction& instruction, int lane, std::string_view problem) const {
  fail("{}\n  in {}", problem, describe(instruction, lane));
}

}  // namespace gpusim
