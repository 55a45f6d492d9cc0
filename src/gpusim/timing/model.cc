// ptxas orders the instructions between two branches so that loads go early and chains interleave, and the trace has
// PTX's order. So arithmetic here takes its slot without waiting for its operands, and only its result is late.
// Accesses to memory wait for theirs, and branches and barriers for everything before them.

#include "gpusim/timing/model.h"

#include "gpusim/error.h"

namespace gpusim {
namespace {

using enum Opcode;

/// An SM fetches a kernel from the L2 cache in stretches, each once in a launch.
constexpr uint64_t kFetchBytes = 512, kMaxStretches = 1 << 14;

constexpr int kWarpBits = 22, kCauseBits = 4;
static_assert(kStalls <= 1 << kCauseBits);

constexpr uint64_t moment(uint64_t cycle, Stall cause) { return cycle << kCauseBits | cause; }
constexpr uint64_t cycleOf(uint64_t moment) { return moment >> kCauseBits; }
constexpr Stall causeOf(uint64_t moment) { return Stall(moment & ((1 << kCauseBits) - 1)); }

bool isOneOf(Opcode opcode, std::initializer_list<Opcode> set) { return std::ranges::find(set, opcode) != set.end(); }

}  // namespace

TimingModel::Unit TimingModel::unitOf(Opcode opcode) {
  if (isOneOf(opcode, {MOV, NOP})) return kFree;
  if (isOneOf(opcode, {BRA, CALL, RET, EXIT, BAR, MEMBAR})) return kFlow;
  if (isOneOf(opcode, {SHFL, MATCH})) return kShuffle;
  if (opcode >= LD && opcode <= RED) return kMemory;
  if (isOneOf(opcode, {MUFU, FLO, POPC, F2F, F2I, I2F, S2R})) return kSpecial;
  if (opcode >= DADD && opcode <= DSETP) return kFp64;
  return isOneOf(opcode, {FADD, FFMA, FMUL, IMAD}) ? kFp32 : kInteger;
}

TimingModel::TimingModel(const Gpu& gpu)
    : gpu_(gpu),
      pipes_{gpu.integer, gpu.fp32, gpu.fp64, gpu.special, gpu.shuffle},
      memory_(gpu),
      sms_(gpu.sms),
      schedulers_(gpu.sms * gpu.schedulers) {
  for (size_t opcode = 0; opcode < units_.size(); ++opcode) units_[opcode] = unitOf(Opcode(opcode));
}

void TimingModel::begin(const LaunchShape& shape) {
  const uint64_t resident = gpu_.residentBlocks(shape.threads, shape.registers, shape.sharedBytes);
  if (resident == 0) fail("a block of {} does not fit on an SM of the {}", shape.name, gpu_.name);
  warpsPerBlock_ = shape.warps();
  blocks_.assign(resident * gpu_.sms, {});
  warps_.resize(blocks_.size() * warpsPerBlock_);
  freeBlocks_.clear();
  for (uint32_t block = 0; block < blocks_.size(); ++block) freeBlocks_.push_back(block);
  for (Sm& sm : sms_) sm.code.clear();
  counts_ = {};
  start_ = now_ = dispatched_ = finished_;
  memory_.beginLaunch((uint64_t(gpu_.l1KiB) << 10) - resident * (shape.sharedBytes + gpu_.reservedSharedBytes()),
                      counts_);
}

// The GPU starts one block in a cycle, at first on each SM in turn.
void TimingModel::add(std::shared_ptr<const BlockTrace> trace) {
  while (freeBlocks_.empty()) advance();
  const uint32_t block = freeBlocks_.front(), sm = block % gpu_.sms;
  freeBlocks_.pop_front();
  dispatched_ = std::max(dispatched_, now_) + 1;
  if (sms_[sm].blocks++ == 0) sms_[sm].busySince = dispatched_;
  for (uint32_t index = 0; index < warpsPerBlock_; ++index) {
    WarpState& warp = warps_[block * warpsPerBlock_ + index];
    warp.next = trace->warps[index].data();
    warp.scheduler = &schedulers_[sm * gpu_.schedulers + (block / gpu_.sms * warpsPerBlock_ + index) % gpu_.schedulers];
    warp.block = block;
    warp.sm = sm;
    warp.registers.clear();
    wake(warp, dispatched_);
  }
  blocks_[block] = {std::move(trace), dispatched_, warpsPerBlock_, 0};
  counts_[kTimedWarps] += warpsPerBlock_;
}

Counts TimingModel::end() {
  while (!events_.empty()) advance();
  counts_[kCycles] = finished_ - start_;
  return counts_;
}

void TimingModel::wake(const WarpState& warp, uint64_t cycle) {
  events_.push(cycle << kWarpBits | (&warp - warps_.data()));
}

/// Lets the warp that is due first act, until it has to wait.
void TimingModel::advance() {
  WarpState& warp = warps_[events_.top() & ((1 << kWarpBits) - 1)];
  uint64_t now = now_ = events_.top() >> kWarpBits;
  events_.pop();
  while (step(warp, now)) {
    if (now > now_) return wake(warp, now);
  }
}

inline void TimingModel::stall(uint64_t& now, uint64_t until, Stall cause) {
  if (until <= now) return;
  counts_[kStallCycles + int(cause)] += until - now;
  now = until;
}

inline void TimingModel::issue(WarpState& warp, uint64_t& now) {
  stall(now, warp.scheduler->issue.reserve(now, 1), kIssue);
  ++counts_[kInstructions];
}

inline void TimingModel::produce(WarpState& warp, const Operation& operation, Moment ready) {
  for (int i = 0; i < operation.outputs; ++i) {
    if (operation.out[i] >= warp.registers.size()) warp.registers.resize(operation.out[i] + 16);
    warp.registers[operation.out[i]] = ready;
  }
}

/// Says whether the instruction is at hand.
inline bool TimingModel::fetch(const WarpState& warp, uint64_t pc, uint64_t& now) {
  std::vector<uint64_t>& code = sms_[warp.sm].code;
  const uint64_t stretch = pc / kFetchBytes % kMaxStretches;
  if (stretch >= code.size()) code.resize(stretch + 1);
  if (code[stretch] == 0) code[stretch] = now + gpu_.l2Latency;
  if (code[stretch] <= now) return true;
  stall(now, code[stretch], kFetch);
  return false;
}

/// Returns false if the warp has finished or waits at a barrier.
inline bool TimingModel::step(WarpState& warp, uint64_t& now) {
  const Operation& operation = *warp.next->operation;
  const Unit unit = units_[uint8_t(operation.opcode)];
  if (unit != kFree && warp.next->active && operation.opcode != EXIT && !fetch(warp, operation.pc, now)) return true;
  Moment operands = 0;
  for (int i = 0; i < operation.inputs; ++i) {
    if (operation.in[i] < warp.registers.size()) operands = std::max(operands, warp.registers[operation.in[i]]);
  }
  if (unit == kFlow) {
    // A predicate takes longer to reach the branch unit than to reach the next arithmetic.
    const int detour = std::max(gpu_.branchLatency - gpu_.integer.latency, 0);
    operands = std::max(operands + moment(detour, Stall{}), warp.backlog);
  }
  if (unit == kFree) {
    produce(warp, operation, operands);
    ++warp.next;
  } else if (unit < kUnits) {
    compute(warp, unit, operands, now);
  } else if (cycleOf(operands) > now) {
    stall(now, cycleOf(operands), causeOf(operands));
  } else if (unit == kMemory) {
    accessMemory(warp, now);
  } else {
    return steer(warp, now);
  }
  return true;
}

inline void TimingModel::compute(WarpState& warp, Unit unit, Moment operands, uint64_t& now) {
  const Step& step = *warp.next++;
  const Pipe pipe = pipes_[unit];
  const uint64_t unitFree = warp.scheduler->units[unit].reserve(now, double(kLanes * gpu_.schedulers) / pipe.lanes);
  issue(warp, now);
  stall(now, unitFree, kPipe);
  // A chain that hangs on a load still counts as waiting for memory.
  const Moment start = std::max(operands, moment(now, kDependency));
  warp.backlog = std::max(warp.backlog, start);
  produce(warp, *step.operation, start + moment(pipe.latency, Stall{}));
  if (unit == kFp64) counts_[kFp64Lanes] += std::popcount(step.active);
  ++now;
}

// The data path takes a cycle for each line or pass, and an atomic update of shared memory two.
void TimingModel::accessMemory(WarpState& warp, uint64_t& now) {
  const Operation& first = *warp.next->operation;
  const uint64_t arrival = now;
  Sm& sm = sms_[warp.sm];
  Moment ready = 0;
  uint64_t accepted = now;
  do {
    const Step& step = *warp.next++;
    const Opcode opcode = step.operation->opcode;
    if (opcode == LDC) {
      accepted = sm.constants.reserve(arrival, 1);
      ready = std::max(ready, moment(accepted + gpu_.constantLatency, kDependency));
      continue;
    }
    const bool shared = opcode == LDS || opcode == STS || opcode == ATOMS;
    const uint64_t turn = sm.dataPath.reserve(arrival, shared && step.operation->atomic ? 2 : 1);
    accepted = std::max(accepted, turn);
    if (shared) {
      ++counts_[opcode == STS ? kSharedStores : kSharedLoads];
      ready = std::max(ready, moment(turn + gpu_.sharedLatency, kSharedMemory));
      continue;
    }
    const bool loads = opcode < ST;
    const MemorySystem::Reply reply = loads           ? memory_.load(warp.sm, step, arrival)
                                      : opcode < ATOM ? memory_.store(warp.sm, step, arrival)
                                                      : memory_.atomic(warp.sm, step, arrival);
    ready = std::max({ready, moment(reply.done, kMemoryLatency), moment(turn + gpu_.l1Latency, kMemoryLatency)});
    if (!loads) warp.storesDone = std::max(warp.storesDone, reply.done);
    // The queues on the way hold about one round trip's worth of requests.
    accepted = std::max(accepted + gpu_.l2Latency, reply.served) - gpu_.l2Latency;
  } while (warp.next->continues);
  produce(warp, first, ready);
  issue(warp, now);
  stall(now, accepted, causeOf(ready) == kSharedMemory ? kSharedMemory : kMemoryQueue);
  ++now;
}

bool TimingModel::steer(WarpState& warp, uint64_t& now) {
  const Step& step = *warp.next++;
  const Opcode opcode = step.operation->opcode;
  issue(warp, now);
  ++now;
  if (opcode == MEMBAR) stall(now, std::max(warp.storesDone, now + gpu_.l2Latency), kMemoryLatency);
  if (step.taken) stall(now, now - 1 + gpu_.branchLatency, kBranch);
  if (opcode == BAR) arrive(warp, now);
  if (opcode == EXIT) retire(warp, now);
  return opcode != BAR && opcode != EXIT;
}

void TimingModel::arrive(WarpState& warp, uint64_t now) {
  warp.since = now;
  BlockState& block = blocks_[warp.block];
  if (++block.atBarrier < warpsPerBlock_) return;
  block.atBarrier = 0;
  const auto members = std::span(warps_).subspan(warp.block * warpsPerBlock_, warpsPerBlock_);
  const uint64_t release = std::ranges::max_element(members, {}, &WarpState::since)->since + gpu_.barrierLatency;
  for (WarpState& member : members) {
    // A warp that left early passes barriers only in the trace, with no lanes.
    if (member.next[-1].active) counts_[kStallCycles + int(kBarrier)] += release - member.since;
    wake(member, release);
  }
}

void TimingModel::retire(WarpState& warp, uint64_t now) {
  BlockState& block = blocks_[warp.block];
  counts_[kWarpCycles] += now - block.start;
  finished_ = std::max({finished_, now, warp.storesDone});
  if (--block.running) return;
  block.trace = nullptr;
  freeBlocks_.push_back(warp.block);
  Sm& sm = sms_[warp.sm];
  if (--sm.blocks == 0) counts_[kSmCycles] += now - sm.busySince;
}

}  // namespace gpusim
