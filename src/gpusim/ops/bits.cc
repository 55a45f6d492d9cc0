// Logic, shifts and bit fields.

#include <algorithm>

#include "gpusim/ops/ops.h"

namespace gpusim {
namespace {

using ptx::kU32;
using U32 = uint32_t;

template <class T>
constexpr U32 kWidth = 8 * sizeof(T);

template <class Op>
void onPredicates(Warp& warp, const Instruction& instruction, Mask mask) {
  warp.setPredicate(instruction.out[0], Op{}(warp.predicate(instruction.in[0]), warp.predicate(instruction.in[1])),
                    mask);
}

template <class Op>
Handler logicHandler(Type type) {
  return type.kind == 'p' ? onPredicates<Op> : forStorage(type, []<class T>(T) { return dense<T, T, T>(Op{}); });
}

template <class Op>
void logic(Decoder& decoder) {
  decoder.instruction().run = logicHandler<Op>(uniformOperands(decoder, 2));
}

void invert(Decoder& decoder) {
  const Type type = uniformOperands(decoder, 1);
  decoder.inputConstant(~uint64_t(0), type);
  decoder.instruction().run = logicHandler<std::bit_xor<>>(type);
}

void isZero(Decoder& decoder) {
  decoder.instruction().run =
      forWidth(uniformOperands(decoder, 1), []<class T>(T) { return dense<T, T>([](T a) { return T(a == 0); }); });
}

void lookUpLogic(Decoder& decoder) {
  decoder.takeType();
  decoder.operands(kU32, {kU32, kU32, kU32, kU32});
  decoder.instruction().run = dense<U32, U32, U32, U32, U32>([](U32 a, U32 b, U32 c, U32 table) {
    U32 result = 0;
    for (int row = 0; row < 8; ++row) {
      result |= -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return result;
  });
}

void shiftLeft(Decoder& decoder) {
  const Type type = decoder.takeType();
  decoder.operands(type, {type, kU32});
  decoder.instruction().run = forStorage(type, []<class T>(T) {
    return dense<T, T, U32>([](T a, U32 count) { return a << T(count % kWidth<T>) & -T(count < kWidth<T>); });
  });
}

void shiftRight(Decoder& decoder) {
  const Type type = decoder.takeType();
  decoder.operands(type, {type, kU32});
  decoder.instruction().run = forInteger(type, []<class T>(T) {
    return dense<T, T, U32>([](T a, U32 count) {
      using W = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Bits<T>>, Bits<T>>;
      return W(a) >> W(std::min(count, kWidth<W> - 1)) & -W(std::is_signed_v<T> || count < kWidth<W>);
    });
  });
}

template <bool kLeft, bool kClamp>
Handler funnel() {
  return dense<U32, U32, U32, U32>([](U32 low, U32 high, U32 count) {
    const uint64_t both = uint64_t(high) << 32 | low, by = kClamp ? std::min(count, 32u) : count % 32;
    return U32(kLeft ? both << by >> 32 : both >> by);
  });
}

void funnelShift(Decoder& decoder) {
  const bool left = decoder.takeOneOf({"r", "l"}) == 1, clamp = decoder.takeOneOf({"wrap", "clamp"}) == 1;
  decoder.takeType();
  decoder.operands(kU32, {kU32, kU32, kU32});
  decoder.instruction().run = left ? (clamp ? funnel<true, true>() : funnel<true, false>())
                                   : (clamp ? funnel<false, true>() : funnel<false, false>());
}

template <class Op>
void countBits(Decoder& decoder) {
  const Type type = decoder.takeType();
  decoder.operands(kU32, {type});
  decoder.instruction().run = forStorage(type, []<class T>(T) { return sparse<U32, T>(Op{}); });
}

struct Ones {
  U32 operator()(auto a) const { return std::popcount(a); }
};

struct LeadingZeros {
  U32 operator()(auto a) const { return std::countl_zero(a); }
};

void reverse(Decoder& decoder) {
  decoder.instruction().run = forStorage(uniformOperands(decoder, 1), []<class T>(T) {
    return dense<T, T>([](T a) {
#pragma GCC unroll 6
      for (U32 step = kWidth<T> / 2; step; step /= 2) {
        const T even = T(~T(0)) / ((T(1) << step) + 1);
        a = (a >> step & even) | (a & even) << step;
      }
      return a;
    });
  });
}

void findHighest(Decoder& decoder) {
  const bool asShift = decoder.take("shiftamt");
  const Type type = decoder.takeType();
  decoder.operands(kU32, {type});
  decoder.inputConstant(asShift, kU32);
  decoder.instruction().run = forInteger(type, []<class T>(T) {
    return sparse<U32, T, U32>([](T a, U32 shift) {
      const U32 width = std::bit_width(Bits<T>(std::cmp_less(a, 0) ? ~a : a));
      return shift && width ? kWidth<T> - width : width - 1;
    });
  });
}

void findNth(Decoder& decoder) {
  decoder.takeType();
  decoder.operands(kU32, {kU32, kU32, kU32});
  decoder.instruction().run = sparse<U32, U32, U32, int32_t>([](U32 bits, U32 base, int32_t offset) {
    if (offset == 0) return base < 32 && (bits >> base & 1) ? base : ~0u;
    int64_t left = std::abs(int64_t(offset));
    for (U32 at = base; at < 32; at += offset > 0 ? 1 : -1) {
      if ((bits >> at & 1) && --left == 0) return at;
    }
    return ~0u;
  });
}

void extractField(Decoder& decoder) {
  const Type type = decoder.takeType();
  decoder.operands(type, {type, kU32, kU32});
  decoder.instruction().run = forInteger(type, []<class T>(T) {
    return sparse<T, T, uint8_t, uint8_t>([](T a, U32 start, U32 length) -> T {
      if (length == 0) return 0;
      const T shifted = start < kWidth<T> ? T(a >> start) : T(-std::cmp_less(a, 0));
      return extend(shifted, {std::is_signed_v<T> ? 's' : 'u', int(std::min(length, 64u))});
    });
  });
}

void insertField(Decoder& decoder) {
  const Type type = decoder.takeType();
  decoder.operands(type, {type, type, kU32, kU32});
  decoder.instruction().run = forStorage(type, []<class T>(T) {
    return sparse<T, T, T, uint8_t, uint8_t>([](T field, T into, U32 start, U32 length) {
      if (start >= kWidth<T>) return into;
      const T place = lowBits(length) << start;
      return (into & ~place) | (field << start & place);
    });
  });
}

/// Decodes d, a, b, and adds the modifier .clamp as a third source.
Type clampedOperands(Decoder& decoder) {
  const bool clamp = decoder.takeOneOf({"wrap", "clamp"}) == 1;
  const Type type = decoder.takeType();
  decoder.operands(kU32, {kU32, kU32});
  decoder.inputConstant(clamp, kU32);
  return type;
}

U32 limited(U32 count, U32 clamp) { return clamp ? std::min(count, 32u) : count % 32; }

void makeMask(Decoder& decoder) {
  clampedOperands(decoder);
  decoder.instruction().run = sparse<U32, U32, U32, U32>(
      [](U32 start, U32 length, U32 clamp) { return U32(lowBits(limited(length, clamp)) << limited(start, clamp)); });
}

void extendField(Decoder& decoder) {
  decoder.inputConstant(clampedOperands(decoder).kind, kU32);
  decoder.instruction().run = sparse<U32, U32, U32, U32, U32>([](U32 a, U32 length, U32 clamp, U32 kind) {
    length = limited(length, clamp);
    return length ? U32(extend(a, {char(kind), int(length)})) : 0;
  });
}

void permute(Decoder& decoder) {
  decoder.takeType();
  decoder.operands(kU32, {kU32, kU32, kU32});
  decoder.instruction().run = dense<U32, U32, U32, U32>([](U32 a, U32 b, U32 selectors) {
    U32 result = 0;
    for (int i = 0; i < 4; ++i) {
      const U32 selector = selectors >> 4 * i, byte = (selector & 4 ? b : a) >> 8 * (selector & 3) & 255;
      result |= (selector & 8 ? (byte >> 7) * 255 : byte) << 8 * i;
    }
    return result;
  });
}

}  // namespace

Decoder::Rules bitRules() {
  return {{"and", logic<std::bit_and<>>},
          {"or", logic<std::bit_or<>>},
          {"xor", logic<std::bit_xor<>>},
          {"not", invert},
          {"cnot", isZero},
          {"lop3", lookUpLogic},
          {"shl", shiftLeft},
          {"shr", shiftRight},
          {"shf", funnelShift},
          {"popc", countBits<Ones>},
          {"clz", countBits<LeadingZeros>},
          {"brev", reverse},
          {"bfind", findHighest},
          {"fns", findNth},
          {"bfe", extractField},
          {"bfi", insertField},
          {"bmsk", makeMask},
          {"szext", extendField},
          {"prmt", permute}};
}

}  // namespace gpusim
