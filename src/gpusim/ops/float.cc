// Floating-point arithmetic. The approximate instructions give the host's result, which is closer than a GPU's.

#include <cfenv>

#include "gpusim/ops/rounding.h"

namespace gpusim {
namespace {

template <class T, class Op, size_t kArity>
[[gnu::noinline]] void evaluate(Lanes<T>& __restrict out, const std::array<Lanes<T>, kArity>& in) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    for (int lane = 0; lane < kLanes; ++lane) out[lane] = canonical<T>(Op{}(in[kIndex][lane]...));
  }(std::make_index_sequence<kArity>{});
}

template <class T>
[[gnu::noinline]] void flush(Lanes<T>& values) {
  for (T& value : values) value = flushed(value);
}

template <class T, size_t kArity>
[[gnu::noinline]] void compute(Warp& warp, const Instruction& instruction, Mask mask,
                               void (*op)(Lanes<T>&, const std::array<Lanes<T>, kArity>&)) {
  constexpr std::array kHostRounding{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const uint32_t mode = instruction.mode;
  alignas(32) std::array<Lanes<T>, kArity> in;
  alignas(32) Lanes<T> out, ones;
  ones.fill(1);
  for (size_t i = 0; i < kArity; ++i) {
    // Idle lanes become 1, since the leftovers in them can be subnormal, and slow.
    select(in[i].data(), mask, warp.read<T>(instruction.in[i]), ones.data());
    if (mode & kFlush) flush(in[i]);
  }
  if (mode & kRoundingBits) std::fesetround(kHostRounding[mode & kRoundingBits]);
  op(out, in);
  if (mode & kRoundingBits) std::fesetround(FE_TONEAREST);
  if (mode & kFlush) flush(out);
  if (mode & kSaturate) {
    for (T& value : out) value = saturated(value);
  }
  warp.write(instruction.out[0], out.data(), mask);
}

template <size_t kArity, class Op>
Decoder::Rule arithmetic(Op) {
  return [](Decoder& decoder) {
    decoder.takeOneOf({"approx", "full"});
    decoder.instruction().mode = takeFloatMode(decoder);
    decoder.instruction().run = forFloat(uniformOperands(decoder, kArity), []<class T>(T) -> Handler {
      return [](Warp& warp, const Instruction& instruction, Mask mask) {
        compute<T, kArity>(warp, instruction, mask, evaluate<T, Op, kArity>);
      };
    });
  };
}

/// A NaN loses to a number, and -0 is less than +0.
template <bool kMaximum, class T>
T extreme(T a, T b) {
  const Bits<T> x = std::bit_cast<Bits<T>>(a), y = std::bit_cast<Bits<T>>(b);
  const T ofEquals = std::bit_cast<T>(kMaximum ? x & y : x | y);
  return a == b ? ofEquals : (std::isnan(a) || (kMaximum ? a < b : b < a)) ? b : a;
}

void copySign(Decoder& decoder) {
  decoder.instruction().run = forFloat(uniformOperands(decoder, 2), []<class T>(T) {
    return dense<T, T, T>([](T sign, T size) { return std::copysign(size, sign); });
  });
}

}  // namespace

Decoder::Rules floatRules() {
  const auto fused = arithmetic<3>([](auto a, auto b, auto c) { return std::fma(a, b, c); });
  return {{"add", arithmetic<2>(std::plus{})},
          {"sub", arithmetic<2>(std::minus{})},
          {"mul", arithmetic<2>(std::multiplies{})},
          {"div", arithmetic<2>(std::divides{})},
          {"fma", fused},
          {"mad", fused},
          {"min", arithmetic<2>([](auto a, auto b) { return extreme<false>(a, b); })},
          {"max", arithmetic<2>([](auto a, auto b) { return extreme<true>(a, b); })},
          {"neg", arithmetic<1>(std::negate{})},
          {"abs", arithmetic<1>([](auto a) { return std::abs(a); })},
          {"rcp", arithmetic<1>([](auto a) { return 1 / a; })},
          {"sqrt", arithmetic<1>([](auto a) { return std::sqrt(a); })},
          {"rsqrt", arithmetic<1>([](double a) { return 1 / std::sqrt(a); })},
          {"sin", arithmetic<1>([](auto a) { return std::sin(a); })},
          {"cos", arithmetic<1>([](auto a) { return std::cos(a); })},
          {"tanh", arithmetic<1>([](auto a) { return std::tanh(a); })},
          {"ex2", arithmetic<1>([](auto a) { return std::exp2(a); })},
          {"lg2", arithmetic<1>([](auto a) { return std::log2(a); })},
          {"copysign", copySign}};
}

}  // namespace gpusim
