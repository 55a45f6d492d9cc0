// Moves: of values, special registers, addresses and the parts of a register.

#include "gpusim/machine/access.h"
#include "gpusim/machine/block.h"
#include "gpusim/ops/ops.h"

namespace gpusim {
namespace {

template <class T>
void copy(Warp& warp, const Instruction& instruction, Mask mask) {
  warp.write(instruction.out[0], warp.read<T>(instruction.in[0]), mask);
}

void copyPredicate(Warp& warp, const Instruction& instruction, Mask mask) {
  warp.setPredicate(instruction.out[0], warp.predicate(instruction.in[0]), mask);
}

void spread(Warp& warp, const Operand& out, uint64_t value, Mask mask) {
  out.width == 8 ? warp.broadcast<uint64_t>(out, value, mask) : warp.broadcast<uint32_t>(out, value, mask);
}

/// A special register that the whole warp shares. The mode is the axis.
template <class Get>
Handler uniform(Get) {
  return [](Warp& warp, const Instruction& instruction, Mask mask) {
    spread(warp, instruction.out[0], Get{}(warp, instruction.mode), mask);
  };
}

template <class Get>
Handler byLane(Get) {
  return [](Warp& warp, const Instruction& instruction, Mask mask) {
    Lanes<uint32_t> values;
    for (int lane = 0; lane < kLanes; ++lane) values[lane] = Get{}(warp, instruction.mode, lane);
    if (instruction.out[0].width == 4) return warp.write(instruction.out[0], values.data(), mask);
    forLanes(mask, [&](int lane) { warp.setBits(instruction.out[0], lane, values[lane]); });
  };
}

Handler specialRegister(std::string_view name) {
  const Handler clock = uniform([](const Warp& warp, int) { return warp.grid.work.warpInstructions; });
  static const auto& handlers = *new std::map<std::string_view, Handler>{
      {"%tid", byLane([](const Warp& warp, int axis, int lane) { return warp.threadIndex[axis][lane]; })},
      {"%ntid", uniform([](const Warp& warp, int axis) { return warp.grid.launch.block[axis]; })},
      {"%ctaid", uniform([](const Warp& warp, int axis) { return warp.block.position[axis]; })},
      {"%nctaid", uniform([](const Warp& warp, int axis) { return warp.grid.launch.grid[axis]; })},
      {"%warpid", uniform([](const Warp& warp, int) { return warp.index; })},
      {"%smid", uniform([](const Warp&, int) { return 0; })},
      {"%dynamic_smem_size", uniform([](const Warp& warp, int) { return warp.grid.launch.dynamicSharedBytes; })},
      {"%clock", clock},
      {"%clock64", clock},
      {"%globaltimer", clock},
      {"%laneid", byLane([](const Warp&, int, int lane) { return lane; })},
      {"%lanemask_eq", byLane([](const Warp&, int, int lane) { return laneBit(lane); })},
      {"%lanemask_lt", byLane([](const Warp&, int, int lane) { return laneBit(lane) - 1; })},
      {"%lanemask_le", byLane([](const Warp&, int, int lane) { return 2 * laneBit(lane) - 1; })},
      {"%lanemask_ge", byLane([](const Warp&, int, int lane) { return -laneBit(lane); })},
      {"%lanemask_gt", byLane([](const Warp&, int, int lane) { return -2 * laneBit(lane); })}};
  const auto found = handlers.find(name.substr(0, name.find('.')));
  return found == handlers.end() ? nullptr : found->second;
}

void frameAddress(Warp& warp, const Instruction& instruction, Mask mask) {
  spread(warp, instruction.out[0], warp.frame().stackOffset + instruction.immediate, mask);
}

/// Decodes the address of a local variable, if the source is one.
bool decodeFrameAddress(Decoder& decoder, Type type, uint64_t window) {
  const ptx::Operand& source = decoder.operand(1);
  const ptx::Variable* variable = decoder.variable(source);
  if (!variable || !decoder.inFrame(*variable) || type.kind == 'p') return false;
  decoder.output(decoder.operand(0), type);
  decoder.instruction().immediate = window + decoder.frameSlot(source).offset + source.value;
  decoder.instruction().run = frameAddress;
  return true;
}

// In both, the mode is the width of a part.
void pack(Warp& warp, const Instruction& instruction, Mask mask) {
  forLanes(mask, [&](int lane) {
    uint64_t whole = 0;
    for (int i = 0; i < instruction.inputs; ++i) {
      whole |= (warp.bits(instruction.in[i], lane) & lowBits(instruction.mode)) << i * instruction.mode;
    }
    warp.setBits(instruction.out[0], lane, whole);
  });
}

void unpack(Warp& warp, const Instruction& instruction, Mask mask) {
  forLanes(mask, [&](int lane) {
    const uint64_t whole = warp.bits(instruction.in[0], lane);
    for (int i = 0; i < instruction.outputs; ++i) warp.setBits(instruction.out[i], lane, whole >> i * instruction.mode);
  });
}

void decodeParts(Decoder& decoder, Type type) {
  const auto outputs = decoder.items(0), inputs = decoder.items(1);
  if (std::min(outputs.size(), inputs.size()) != 1 || type.kind == 'p') fail("it lacks this form");
  const Type part{'b', type.bits / int(outputs.size() * inputs.size())};
  for (const ptx::Operand& out : outputs) decoder.output(out, outputs.size() > 1 ? part : type);
  for (const ptx::Operand& in : inputs) decoder.input(in, inputs.size() > 1 ? part : type);
  decoder.instruction().mode = part.bits;
  decoder.instruction().run = inputs.size() > 1 ? pack : unpack;
}

void move(Decoder& decoder) {
  Instruction& instruction = decoder.instruction();
  const Type type = decoder.takeType();
  if (decoder.items(0).size() != 1 || decoder.items(1).size() != 1) return decodeParts(decoder, type);
  if (decodeFrameAddress(decoder, type, 0)) return;
  const std::string_view name = decoder.operand(1).name;
  if (const Handler special = specialRegister(name); special && type.kind != 'p') {
    decoder.output(decoder.operand(0), type);
    instruction.mode = name.ends_with(".y") ? 1 : name.ends_with(".z") ? 2 : 0;
    instruction.run = special;
    return;
  }
  decoder.output(decoder.items(0)[0], type);
  decoder.input(decoder.items(1)[0], type);
  instruction.run = type.kind == 'p' ? copyPredicate : forStorage(type, []<class T>(T) { return copy<T>; });
}

void convertAddress(Decoder& decoder) {
  const bool fromGeneric = decoder.take("to");
  const uint64_t window = windowOf(decoder.takeSpace());
  if (decoder.takeType().bits != 64) fail("it lacks 32-bit generic addresses");
  if (decodeFrameAddress(decoder, ptx::kU64, kLocalWindow)) return;
  decoder.operands(ptx::kU64, {ptx::kU64});
  decoder.inputConstant(fromGeneric ? -window : window, ptx::kU64);
  decoder.instruction().run = window ? dense<uint64_t, uint64_t, uint64_t>(std::plus{}) : copy<uint64_t>;
}

void isInSpace(Warp& warp, const Instruction& instruction, Mask mask) {
  const uint64_t* addresses = warp.read<uint64_t>(instruction.in[0]);
  const Mask result = lanesWhere<uint64_t>([&](int lane) {
    const uint64_t window = addresses[lane] / kWindowBytes * kWindowBytes;
    return (window == kSharedWindow || window == kLocalWindow ? window : 0) == instruction.immediate;
  });
  warp.setPredicate(instruction.out[0], result, mask);
}

void testSpace(Decoder& decoder) {
  const Space space = decoder.takeSpace();
  if (space != Space::kGlobal && !windowOf(space)) fail("it lacks this space");
  decoder.operands(ptx::kPredicate, {ptx::kU64});
  decoder.instruction().immediate = windowOf(space);
  decoder.instruction().run = isInSpace;
}

}  // namespace

Decoder::Rules moveRules() { return {{"mov", move}, {"cvta", convertAddress}, {"isspacep", testSpace}}; }

}  // namespace gpusim
