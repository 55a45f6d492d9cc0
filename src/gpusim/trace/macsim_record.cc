#include "gpusim/trace/macsim_record.h"

namespace gpusim {
namespace {

using enum Opcode;

enum AddressSpace : uint8_t { kNone, kLocal, kGeneric, kGlobal, kShared, kConstant };
enum Flow : uint8_t { kStraight, kJump, kConditional, kCall };

AddressSpace spaceOf(Opcode opcode) {
  if (opcode == LDG || opcode == STG || opcode == ATOMG || opcode == RED) return kGlobal;
  if (opcode == LDS || opcode == STS) return kShared;
  if (opcode == LDL || opcode == STL) return kLocal;
  return opcode == LDC ? kConstant : kNone;
}

}  // namespace

MacsimRecord MacsimRecord::of(const Step& step) {
  const Operation& operation = *step.operation;
  const Opcode opcode = operation.opcode;
  const AddressSpace space = spaceOf(opcode);
  return {.opcode = opcode,
          .isFloat = opcode <= DSETP,
          .isLoad = space != kNone && opcode != STG && opcode != STS && opcode != STL,
          .flow = opcode == BRA    ? kConditional
                  : opcode == CALL ? kCall
                                   : kStraight,
          .inputs = operation.inputs,
          .outputs = operation.outputs,
          .in = operation.in,
          .out = operation.out,
          .size = 16,
          .active = step.active,
          .taken = step.taken ? step.active : 0,
          .pc = operation.pc,
          .target = operation.target,
          .address = step.address,
          .accessBytes = uint16_t(step.sectors     ? std::popcount(step.sectors) * kSectorBytes
                                  : space != kNone ? 4
                                                   : 0),
          .repeats = step.repeats,
          .space = space,
          .sectors = step.sectors,
          .flags = uint8_t(step.continues * kContinues | step.onHost * kOnHost | operation.atomic * kAtomic |
                           operation.bypassesL1 * kBypassesL1),
          .padding = 0};
}

Operation MacsimRecord::operation() const {
  constexpr uint8_t kUnknownCount = 255;
  const auto count = [](uint8_t given) { return given == kUnknownCount ? uint8_t(0) : given; };
  return {opcode, count(inputs), count(outputs), bool(flags & kAtomic), bool(flags & kBypassesL1), in, out, pc, target};
}

Step MacsimRecord::step(const Operation& operation) const {
  return {&operation,
          address,
          active,
          uint8_t(sectors & 15),
          uint8_t(repeats),
          bool(flags & kContinues),
          bool(flags & kOnHost),
          taken != 0};
}

}  // namespace gpusim
