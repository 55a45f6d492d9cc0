// A warp's calls and returns.

#include "gpusim/machine/block.h"

namespace gpusim {
namespace {

constexpr int kMaxCallDepth = 1024;

}  // namespace

Frame& Warp::openFrame(const Function& function, const Path& from) {
  auto free = std::ranges::find_if(frames_, [](const auto& frame) { return frame->lanes == 0; });
  if (free == frames_.end()) free = frames_.insert(free, std::make_unique<Frame>());
  Frame& frame = **free;
  frame.function = &function;
  frame.caller = from.frame;
  frame.callPc = from.pc;
  frame.depth = from.frame ? from.frame->depth + 1 : 0;
  frame.number = free - frames_.begin();
  frame.lanes = from.lanes;
  frame.stackOffset = from.frame ? from.frame->stackOffset + from.frame->function->frameBytes : 0;
  frame.registers.resize(std::max(frame.registers.size(), function.registerBytes / sizeof(Storage)));
  if (frame.stackOffset + function.frameBytes > stackBytes_ || frame.depth > kMaxCallDepth) {
    fault(from.instruction(), firstLane(from.lanes), "stack overflow");
  }
  if (!stackShadow.empty()) {
    forLanes(from.lanes, [&](int lane) {
      std::fill_n(stackShadow.data() + stackAt(frame, lane), function.frameBytes, kUnwritten);
    });
  }
  return frame;
}

void Warp::markWritten(int lane, Slot slot) {
  if (!stackShadow.empty()) std::fill_n(&stackShadow[stackAt(*frame_, lane) + slot.offset], slot.bytes, kWritten);
}

void Warp::pass(std::span<const Slot> to, const Frame& toFrame, std::span<const Slot> from, const Frame& fromFrame,
                Mask lanes) {
  for (size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    const uint64_t bytes = std::min(to[i].bytes, from[i].bytes);
    forLanes(lanes, [&](int lane) {
      const uint64_t target = stackAt(toFrame, lane) + to[i].offset;
      std::copy_n(stack.data() + stackAt(fromFrame, lane) + from[i].offset, bytes, stack.data() + target);
      if (!stackShadow.empty()) std::fill_n(stackShadow.data() + target, bytes, kWritten);
    });
  }
}

void Warp::call(Path path, const Instruction& instruction) {
  const CallSite& site = path.frame->function->calls[instruction.immediate];
  const uint64_t* addresses = read<uint64_t>(instruction.in[0]);
  for (Mask left = path.lanes; left; left &= ~path.lanes) {
    const uint64_t address = addresses[firstLane(left)];
    path.lanes = left & lanesWhere<uint64_t>([&](int lane) { return addresses[lane] == address; });
    const auto callee = kernel().functions.find(address);
    if (callee == kernel().functions.end())
      fault(instruction, firstLane(left), "call of something that is no function");
    Frame& frame = openFrame(callee->second, path);
    pass(callee->second.signature.arguments, frame, site.arguments, *path.frame, path.lanes);
    schedule({&frame, 0, path.lanes});
  }
}

void Warp::leave(Path path) {
  Frame& frame = *path.frame;
  const Function& caller = *frame.caller->function;
  const CallSite& site = caller.calls[caller.code[frame.callPc].immediate];
  pass(site.results, *frame.caller, frame.function->signature.results, frame, path.lanes);
  frame.lanes &= ~path.lanes;
  schedule({frame.caller, frame.callPc + 1, path.lanes});
}

}  // namespace gpusim
