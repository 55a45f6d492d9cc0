// Conversions between numeric types.

#include <algorithm>

#include "gpusim/ops/rounding.h"

namespace gpusim {
namespace {

/// Holds every 64-bit integer and every double exactly.
using Exact = long double;

template <class To, class From>
void resize(Warp& warp, const Instruction& instruction, Mask mask) {
  const auto [toType, fromType] = instruction.types;
  const From* in = warp.read<From>(instruction.in[0]);
  const To fromBits = lowBits(fromType.bits), fromSign = signBit(fromType);
  const To toBits = lowBits(toType.bits), toSign = signBit(toType);
  alignas(32) Lanes<To> out;
  for (int lane = 0; lane < kLanes; ++lane) {
    const To value = ((To(in[lane]) & fromBits) ^ fromSign) - fromSign;
    out[lane] = ((value & toBits) ^ toSign) - toSign;
  }
  warp.write(instruction.out[0], out.data(), mask);
}

double toWhole(double value, uint32_t mode) {
  switch (mode & kRoundingBits) {
    case kTowardZero:
      return std::trunc(value);
    case kDownward:
      return std::floor(value);
    case kUpward:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

Exact valueOf(uint64_t bits, Type type, uint32_t mode) {
  if (type.kind == 's') return int64_t(extend(bits, type));
  if (type.kind != 'f') return extend(bits, type);
  const float narrow = std::bit_cast<float>(uint32_t(bits));
  const double value = type.bits == 64 ? std::bit_cast<double>(bits) : mode & kFlush ? flushed(narrow) : narrow;
  return mode & kToWhole ? toWhole(value, mode) : value;
}

template <class T>
uint64_t toFloat(Exact exact, uint32_t mode) {
  uint32_t rounding = mode & kRoundingBits;
  if (rounding == kTowardZero) rounding = exact < 0 ? kUpward : kDownward;
  T value = T(exact);
  if (rounding == kDownward && value > exact) value = std::nextafter(value, T(-INFINITY));
  if (rounding == kUpward && value < exact) value = std::nextafter(value, T(INFINITY));
  if (mode & kFlush && sizeof(T) == 4) value = flushed(value);
  return std::bit_cast<Bits<T>>(mode & kSaturate ? saturated(value) : canonical(value));
}

uint64_t toInteger(Exact value, Type to, Type from) {
  if (std::isnan(value)) return from.bits == 64 || to.bits == 64 ? extend(uint64_t(1) << (to.bits - 1), to) : 0;
  const Exact highest = lowBits(to.bits - (to.kind == 's'));
  return to.kind == 's' ? int64_t(std::clamp(value, -highest - 1, highest))
                        : uint64_t(std::clamp<Exact>(value, 0, highest));
}

void convert(Warp& warp, const Instruction& instruction, Mask mask) {
  const Type to = instruction.types[0], from = instruction.types[1];
  const uint32_t mode = instruction.mode;
  forLanes(mask, [&](int lane) {
    const Exact value = valueOf(warp.bits(instruction.in[0], lane), from, mode);
    warp.setBits(instruction.out[0], lane,
                 to.kind != 'f'  ? toInteger(value, to, from)
                 : to.bits == 64 ? toFloat<double>(value, mode)
                                 : toFloat<float>(value, mode));
  });
}

template <class To, class From>
Handler cast() {
  return dense<To, From>([](From value) { return canonical(To(value)); });
}

/// The common conversions, which the host does in one instruction.
Handler shortcut(const Instruction& instruction) {
  const auto [to, from] = instruction.types;
  const bool natural = instruction.in[0].width == std::max(from.bytes(), 4) && instruction.out[0].width == to.bytes();
  if (instruction.mode || to.kind != 'f' || !natural || from.bits < 16) return nullptr;
  return forFloat(to, [type = from]<class To>(To) {
    const auto make = []<class From>(From) { return cast<To, From>(); };
    return type.kind == 'f' ? forFloat(type, make) : forInteger(type, make);
  });
}

void convertRule(Decoder& decoder) {
  Instruction& instruction = decoder.instruction();
  const Type to = decoder.takeType(), from = decoder.takeType();
  if (to.kind == 'p' || from.kind == 'p') fail("it lacks this type");
  instruction.types = {to, from};
  instruction.mode = takeFloatMode(decoder);
  if (const int whole = decoder.takeOneOf({"rni", "rzi", "rmi", "rpi"}); whole >= 0)
    instruction.mode |= kToWhole | whole;
  decoder.output(decoder.operand(0), to, true);
  decoder.input(decoder.operand(1), from, true);
  if (to.kind == 'f' || from.kind == 'f' || instruction.mode) {
    const Handler quick = shortcut(instruction);
    instruction.run = quick ? quick : convert;
  } else if (instruction.out[0].width == 8) {
    instruction.run = instruction.in[0].width == 8 ? resize<uint64_t, uint64_t> : resize<uint64_t, uint32_t>;
  } else {
    instruction.run = instruction.in[0].width == 8 ? resize<uint32_t, uint64_t> : resize<uint32_t, uint32_t>;
  }
}

}  // namespace

Decoder::Rules convertRules() { return {{"cvt", convertRule}}; }

}  // namespace gpusim
