// Integer arithmetic.

#include "gpusim/ops/ops.h"

namespace gpusim {
namespace {

template <class T>
using Unsigned = Bits<T>;

/// An integer of twice the width.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

template <class T>
Unsigned<T> highHalf(T a, T b) {
  return Wide<T>(a) * b >> 8 * sizeof(T);
}

// Wrapping arithmetic is the same for signed numbers, and on the low bits of a wider register.
template <class Op>
void wrapping(Decoder& decoder) {
  decoder.instruction().run = forStorage(uniformOperands(decoder, 2), []<class T>(T) { return dense<T, T, T>(Op{}); });
}

enum CarryMode : uint32_t { kSubtract = 1, kCarryIn = 2, kLowProduct = 4, kHighProduct = 8 };

void withCarry(Warp& warp, const Instruction& instruction, Mask mask) {
  const uint32_t mode = instruction.mode;
  const Type type = instruction.types[0];
  const Mask carryIn = mode & kCarryIn ? warp.predicate(instruction.sources().back()) : 0;
  Mask carryOut = 0;
  forLanes(mask, [&](int lane) {
    const auto in = [&](int index) { return warp.bits(instruction.in[index], lane); };
    __uint128_t a = in(0), b = in(1);
    if (mode & (kLowProduct | kHighProduct)) {
      const auto whole = [&](uint64_t x) { return type.kind == 's' ? __uint128_t(int64_t(extend(x, type))) : x; };
      a = whole(a) * whole(b) >> (mode & kHighProduct ? type.bits : 0) & lowBits(type.bits);
      b = in(2);
    }
    b += carryIn >> lane & 1;
    const __uint128_t result = mode & kSubtract ? a - b : a + b;
    warp.setBits(instruction.out[0], lane, result);
    carryOut |= Mask(result >> type.bits & 1) << lane;
  });
  if (instruction.outputs == 2) warp.setPredicate(instruction.out[1], carryOut, mask);
}

/// Decodes the forms that read or write the carry flag, if this is one.
bool decodeCarry(Decoder& decoder, uint32_t mode) {
  const bool writes = decoder.take("cc"), reads = decoder.base().ends_with('c');
  if (!writes && !reads) return false;
  if (decoder.base().starts_with("mad")) mode = decoder.takeOneOf({"lo", "hi"}) == 1 ? kHighProduct : kLowProduct;
  Instruction& instruction = decoder.instruction();
  instruction.types[0] = uniformOperands(decoder, mode > kSubtract ? 3 : 2);
  instruction.mode = mode | (reads ? kCarryIn : 0u);
  instruction.run = withCarry;
  ptx::Operand carry;
  carry.kind = ptx::Operand::Kind::kName;
  carry.name = kCarry;
  if (reads) decoder.input(carry, ptx::kPredicate);
  if (writes) decoder.output(carry, ptx::kPredicate);
  return true;
}

void add(Decoder& decoder) {
  if (!decodeCarry(decoder, 0)) wrapping<std::plus<>>(decoder);
}

void subtract(Decoder& decoder) {
  if (!decodeCarry(decoder, kSubtract)) wrapping<std::minus<>>(decoder);
}

/// mul is mad with nothing to add.
void multiplyOperands(Decoder& decoder, Type result, Type factor) {
  if (decoder.base().starts_with("mad")) return decoder.operands(result, {factor, factor, result});
  decoder.operands(result, {factor, factor});
  decoder.inputConstant(0, result);
}

void multiply(Decoder& decoder) {
  if (decodeCarry(decoder, 0)) return;
  const int part = decoder.takeOneOf({"hi", "wide", "lo"});
  const Type type = decoder.takeType();
  if (part == 1 && type.bits == 64) fail("it lacks this type");
  multiplyOperands(decoder, part == 1 ? Type{type.kind, 2 * type.bits} : type, type);
  decoder.instruction().run = forInteger(type, [&]<class T>(T) {
    using U = Unsigned<T>;
    using Twice = std::conditional_t<sizeof(T) == 2, uint32_t, uint64_t>;
    if (part == 0) return dense<U, T, T, U>([](T a, T b, U c) { return highHalf(a, b) + c; });
    if (part == 1) return dense<Twice, T, T, Twice>([](T a, T b, Twice c) { return Twice(Wide<T>(a) * b) + c; });
    return dense<U, U, U, U>([](U a, U b, U c) { return a * b + c; });
  });
}

template <bool kSigned, int kShift>
Handler multiply24() {
  return dense<uint32_t, uint32_t, uint32_t, uint32_t>([](uint32_t a, uint32_t b, uint32_t c) {
    constexpr Type kFactor{kSigned ? 's' : 'u', 24};
    return uint32_t(extend(a, kFactor) * extend(b, kFactor) >> kShift) + c;
  });
}

void multiply24(Decoder& decoder) {
  const bool high = decoder.takeOneOf({"lo", "hi"}) == 1, isSigned = decoder.takeType().kind == 's';
  multiplyOperands(decoder, ptx::kU32, ptx::kU32);
  decoder.instruction().run = isSigned ? (high ? multiply24<true, 16>() : multiply24<true, 0>())
                                       : (high ? multiply24<false, 16>() : multiply24<false, 0>());
}

// A GPU does not trap on a zero divisor or an overflow.
template <bool kRemainder>
void divide(Decoder& decoder) {
  decoder.instruction().run = forInteger(uniformOperands(decoder, 2), []<class T>(T) {
    return sparse<T, T, T>([](T a, T b) -> T {
      if (b == 0) return T(-1);
      if (std::is_signed_v<T> && b == T(-1)) return kRemainder ? 0 : -Unsigned<T>(a);
      return kRemainder ? a % b : a / b;
    });
  });
}

template <bool kMaximum>
void extreme(Decoder& decoder) {
  decoder.instruction().run = forInteger(uniformOperands(decoder, 2), []<class T>(T) {
    return dense<T, T, T>([](T a, T b) { return (a < b) == kMaximum ? b : a; });
  });
}

template <bool kOnlyNegatives>
void negate(Decoder& decoder) {
  decoder.instruction().run = forWidth(uniformOperands(decoder, 1), []<class T>(T) {
    using S = std::make_signed_t<T>;
    return dense<T, S>([](S a) { return T(kOnlyNegatives && a >= 0 ? T(a) : -T(a)); });
  });
}

void absoluteDifference(Decoder& decoder) {
  decoder.instruction().run = forInteger(uniformOperands(decoder, 3), []<class T>(T) {
    using U = Unsigned<T>;
    return sparse<U, T, T, U>([](T a, T b, U c) { return c + (a < b ? U(b) - U(a) : U(a) - U(b)); });
  });
}

void dotProduct(Warp& warp, const Instruction& instruction, Mask mask) {
  forLanes(mask, [&](int lane) {
    const auto byte = [&](int index, int shift) {
      return extend(warp.bits(instruction.in[index], lane) >> shift, {instruction.types[index].kind, 8});
    };
    uint64_t sum = warp.bits(instruction.in[2], lane);
    for (int shift = 0; shift < 32; shift += 8) sum += byte(0, shift) * byte(1, shift);
    warp.setBits(instruction.out[0], lane, sum);
  });
}

void dotProduct(Decoder& decoder) {
  decoder.instruction().types = {decoder.takeType(), uniformOperands(decoder, 3)};
  decoder.instruction().run = dotProduct;
}

}  // namespace

Decoder::Rules integerRules() {
  return {{"add", add},           {"addc", add},          {"sub", subtract},           {"subc", subtract},
          {"mul", multiply},      {"mad", multiply},      {"madc", multiply},          {"mul24", multiply24},
          {"mad24", multiply24},  {"div", divide<false>}, {"rem", divide<true>},       {"min", extreme<false>},
          {"max", extreme<true>}, {"neg", negate<false>}, {"sad", absoluteDifference}, {"abs", negate<true>},
          {"dp4a", dotProduct}};
}

}  // namespace gpusim
