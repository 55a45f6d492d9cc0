#pragma once

#include <utility>

#include "gpusim/machine/decoder.h"
#include "gpusim/machine/warp.h"

/// The opcodes. Each family has its handlers, and rules that decode its statements into them.
namespace gpusim {

Decoder::Rules integerRules();
Decoder::Rules bitRules();
Decoder::Rules floatRules();
Decoder::Rules compareRules();
Decoder::Rules moveRules();
Decoder::Rules convertRules();
Decoder::Rules memoryRules();
Decoder::Rules collectiveRules();
Decoder::Rules controlRules();

/// Applies Op to all 32 lanes, which vectorises, or with kSparse only to the enabled ones.
template <bool kSparse, class Op, class Out, class... In>
[[gnu::flatten]] void applyOp(Warp& warp, const Instruction& instruction, Mask mask) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    [&](const Stored<In>*... in) {
      if constexpr (kSparse) {
        Stored<Out>* out = warp.target<Out>(instruction.out[0]);
        forLanes(mask, [&](int lane) { out[lane] = Op{}(In(in[lane])...); });
      } else {
        alignas(32) Lanes<Stored<Out>> out;
        for (int lane = 0; lane < kLanes; ++lane) out[lane] = Op{}(In(in[lane])...);
        warp.write(instruction.out[0], out.data(), mask);
      }
    }(warp.read<In>(instruction.in[kIndex])...);
  }(std::index_sequence_for<In...>{});
}

template <class Out, class... In, class Op>
Handler dense(Op) {
  return applyOp<false, Op, Out, In...>;
}

template <class Out, class... In, class Op>
Handler sparse(Op) {
  return applyOp<true, Op, Out, In...>;
}

/// Calls `make` with a value of the unsigned type that has the width of `type`.
template <class Make>
Handler forWidth(Type type, Make make) {
  if (type.bits == 16) return make(uint16_t{});
  if (type.bits == 32) return make(uint32_t{});
  if (type.bits == 64) return make(uint64_t{});
  fail("it lacks this type");
}

/// Calls `make` with a value of the integer type that `type` names.
template <class Make>
Handler forInteger(Type type, Make make) {
  return forWidth(type, [&]<class T>(T) { return type.kind == 's' ? make(std::make_signed_t<T>{}) : make(T{}); });
}

/// Calls `make` with a value of the type that a register for `type` holds.
template <class Make>
Handler forStorage(Type type, Make make) {
  if (type.kind == 'p') fail("it lacks this type");
  return type.bits == 64 ? make(uint64_t{}) : make(uint32_t{});
}

template <class Make>
Handler forFloat(Type type, Make make) {
  if (type.kind != 'f') fail("it lacks this type");
  return type.bits == 64 ? make(double{}) : make(float{});
}

/// Decodes the usual form, with all operands of one type.
inline Type uniformOperands(Decoder& decoder, size_t sources) {
  const Type type = decoder.takeType();
  if (decoder.operandCount() != sources + 1) fail("it expects {} operands", sources + 1);
  decoder.output(decoder.operand(0), type);
  for (size_t i = 1; i <= sources; ++i) decoder.input(decoder.operand(i), type);
  return type;
}

constexpr uint64_t lowBits(unsigned count) { return count >= 64 ? ~uint64_t(0) : (uint64_t(1) << count) - 1; }

constexpr uint64_t signBit(Type type) { return uint64_t(type.kind == 's') << (type.bits - 1); }

/// Extends a value of an integer type to 64 bits.
constexpr uint64_t extend(uint64_t bits, Type type) {
  return ((bits & lowBits(type.bits)) ^ signBit(type)) - signBit(type);
}

inline void doNothing(Warp&, const Instruction&, Mask) {}

}  // namespace gpusim
