#include "gpusim/trace/recorder.h"

#include <algorithm>
#include <utility>

#include "gpusim/machine/block.h"

namespace gpusim {
namespace {

constexpr int kBanks = 32, kWordBytes = 4;
/// Local memory belongs to a place for a warp on the GPU, so later warps use it again.
constexpr uint64_t kLocalPlaces = 16384;

Mask sameAs(const Lanes<uint64_t>& addresses, uint64_t address, uint64_t grain) {
  return lanesWhere<uint64_t>([&](int lane) { return (addresses[lane] ^ address) < grain; });
}

/// ptxas makes one update of those that a whole warp aims at one address.
int repeatsAmong(const Lanes<uint64_t>& addresses, Mask lanes, Mask request) {
  int most = 1;
  for (Mask same = 0; lanes; lanes &= ~same) {
    same = lanes & sameAs(addresses, addresses[firstLane(lanes)], 1);
    if (same != request) most = std::max(most, std::popcount(same));
  }
  return most;
}

}  // namespace

void Recorder::follow(const Warp& warp) {
  const uint64_t block = warp.block.index;
  const auto [entry, added] = pending_.try_emplace(block);
  std::shared_ptr<BlockTrace>& trace = entry->second.trace;
  if (added && std::ranges::any_of(sinks_, [&](const TraceSink* sink) { return sink->wants(block); })) {
    trace = std::make_shared<BlockTrace>();
    trace->index = block;
    trace->warps.resize(launch_.warpsPerBlock());
  }
  warp_ = &warp;
  steps_ = trace ? &trace->warps[warp.index] : nullptr;
}

void Recorder::issue(const Warp& warp, const Instruction& instruction, Mask active, Mask enabled) {
  if (&warp != warp_) follow(warp);
  if (!steps_) return;
  instruction_ = &instruction;
  active_ = active;
  continues_ = false;
  const bool leaves =
      instruction.control == Control::kExit || (instruction.control == Control::kReturn && !warp.frame().caller);
  if (leaves && enabled == warp.live()) return;
  for (const Operation& operation : lowering_.issued(instruction, enabled)) {
    const bool jumps = operation.opcode == Opcode::BRA || operation.opcode == Opcode::CALL;
    steps_->push_back({.operation = &operation, .active = active, .taken = jumps && enabled});
  }
}

void Recorder::add(Step step) {
  step.continues = std::exchange(continues_, true);
  steps_->push_back(step);
}

void Recorder::access(const Warp& warp, Space space, bool onHost, const Lanes<uint64_t>& addresses, Mask lanes) {
  if (!steps_) return;
  Step step{.operation = lowering_.access(*instruction_, space), .active = active_, .onHost = onHost};
  if (!step.operation) return;
  if (space == Space::kGlobal) return addLines(step, addresses, lanes);
  if (space == Space::kLocal) return addLocal(step, warp, addresses, lanes);
  if (space == Space::kShared) return addBankPasses(step, addresses, lanes);
  // The constant cache serves one address at a time.
  for (; lanes; lanes &= ~sameAs(addresses, addresses[firstLane(lanes)], 1)) {
    step.address = addresses[firstLane(lanes)] + (space == Space::kParam ? kParameterWindow : 0);
    add(step);
  }
}

void Recorder::addLines(Step step, const Lanes<uint64_t>& addresses, Mask request) {
  for (Mask lanes = request, together = 0; lanes; lanes &= ~together) {
    step.address = addresses[firstLane(lanes)] / kLineBytes * kLineBytes;
    together = lanes & sameAs(addresses, step.address, kLineBytes);
    step.sectors = 0;
    forLanes(together, [&](int lane) { step.sectors |= 1 << addresses[lane] % kLineBytes / kSectorBytes; });
    if (step.operation->atomic) step.repeats = repeatsAmong(addresses, together, request);
    add(step);
  }
}

// The lanes' stacks are interleaved word by word.
void Recorder::addLocal(Step step, const Warp& warp, const Lanes<uint64_t>& offsets, Mask lanes) {
  const uint64_t place = (warp.block.index * launch_.warpsPerBlock() + warp.index) % kLocalPlaces;
  const uint64_t base = kLocalWindow + place * warp.stack.size();
  for (int part = 0; part < instruction_->bytes; part += kWordBytes) {
    Lanes<uint64_t> addresses;
    for (int lane = 0; lane < kLanes; ++lane)
      addresses[lane] = base + (offsets[lane] + part) / kWordBytes * kLineBytes + lane * kWordBytes;
    addLines(step, addresses, lanes);
  }
}

// A bank gives one word in each pass. Lanes can share a word, unless they update it.
void Recorder::addBankPasses(Step step, const Lanes<uint64_t>& offsets, Mask request) {
  const uint64_t grain = std::max<int>(instruction_->bytes, kWordBytes);
  std::array<int, kBanks> words{};
  int passes = 0;
  for (Mask lanes = request, same = 0; lanes; lanes &= ~same) {
    const uint64_t offset = offsets[firstLane(lanes)];
    same = lanes & sameAs(offsets, offset, grain);
    const int uses = step.operation->atomic && same != request ? std::popcount(same) : 1;
    passes = std::max(passes, words[offset / kWordBytes % kBanks] += uses);
  }
  step.address = offsets[firstLane(request)];
  while (passes--) add(step);
}

void Recorder::finishBlock(uint64_t block) {
  warp_ = nullptr;
  Pending& done = pending_.at(block);
  done.finished = true;
  if (done.trace) finishWarps(*done.trace, lowering_.barrier(), lowering_.exit());
  for (auto next = pending_.begin(); next != pending_.end() && next->first == delivered_ && next->second.finished;
       ++delivered_) {
    for (TraceSink* sink : sinks_) {
      if (sink->wants(delivered_)) sink->add(next->second.trace);
    }
    next = pending_.erase(next);
  }
}

}  // namespace gpusim
