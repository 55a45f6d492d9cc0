// Comparisons and selection.

#include "gpusim/ops/rounding.h"

namespace gpusim {
namespace {

enum class Test { kEqual, kLess, kLessOrEqual, kDifferent, kOrdered };
enum CompareMode : uint32_t { kInvert = 1, kSwap = 2, kAnd = 8, kOr = 16, kXor = 32 };

struct Relation {
  Test test;
  uint32_t mode;
};

// Every relation is one of five tests, perhaps with swapped operands or the opposite result.
Relation takeRelation(Decoder& decoder, Type type) {
  using enum Test;
  constexpr Relation kRelations[] = {{kEqual, 0},
                                     {kDifferent, 0},
                                     {kLess, 0},
                                     {kLessOrEqual, 0},
                                     {kLess, kSwap},
                                     {kLessOrEqual, kSwap},
                                     {kDifferent, kInvert},
                                     {kEqual, kInvert},
                                     {kLessOrEqual, kSwap | kInvert},
                                     {kLess, kSwap | kInvert},
                                     {kLessOrEqual, kInvert},
                                     {kLess, kInvert},
                                     {kOrdered, 0},
                                     {kOrdered, kInvert}};
  int index =
      decoder.takeOneOf({"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
  if (const int unsignedIndex = decoder.takeOneOf({"lo", "ls", "hi", "hs"}); unsignedIndex >= 0)
    index = 2 + unsignedIndex;
  if (index < 0 || (index > 5 && type.kind != 'f')) fail("it lacks this comparison");
  const Relation relation = kRelations[index];
  if (type.kind == 'f' || relation.test == kEqual || relation.test == kLess) return relation;
  return relation.test == kDifferent ? Relation{kEqual, kInvert} : Relation{kLess, relation.mode ^ (kSwap | kInvert)};
}

template <Test kTest, class T>
bool passes(T a, T b) {
  if constexpr (kTest == Test::kEqual) return a == b;
  if constexpr (kTest == Test::kLess) return a < b;
  if constexpr (kTest == Test::kLessOrEqual) return a <= b;
  if constexpr (kTest == Test::kDifferent) return (a < b) | (b < a);
  if constexpr (kTest == Test::kOrdered) return !std::isunordered(a, b);
}

[[gnu::noinline]] void deliver(Warp& warp, const Instruction& instruction, Mask result, Mask mask) {
  const uint32_t mode = instruction.mode;
  const Mask other = instruction.inputs == 3 ? warp.predicate(instruction.in[2]) : 0;
  for (const Operand& out : instruction.destinations()) {
    const Mask combined = mode & kAnd ? result & other : mode & kOr ? result | other : result ^ other;
    if (out.width == 0) {
      warp.setPredicate(out, combined, mask);
    } else {
      forLanes(mask, [&](int lane) { warp.setBits(out, lane, combined >> lane & 1 ? instruction.immediate : 0); });
    }
    result = ~result;
  }
}

template <Test kTest, class T>
void compare(Warp& warp, const Instruction& instruction, Mask mask) {
  const Stored<T>* a = warp.read<T>(instruction.in[0]);
  const Stored<T>* b = warp.read<T>(instruction.in[1]);
  Mask result = lanesWhere<T>([&](int lane) { return passes<kTest, T>(a[lane], b[lane]); });
  if constexpr (std::is_same_v<T, float>) {
    if (instruction.mode & kFlush) {
      result = lanesWhere<T>([&](int lane) { return passes<kTest>(flushed(a[lane]), flushed(b[lane])); });
    }
  }
  result ^= -(instruction.mode & kInvert);
  if (instruction.outputs == 1 && instruction.inputs == 2 && instruction.out[0].width == 0) {
    return warp.setPredicate(instruction.out[0], result, mask);
  }
  deliver(warp, instruction, result, mask);
}

void compareRule(Decoder& decoder) {
  Instruction& instruction = decoder.instruction();
  const Type result = decoder.base() == "set" ? decoder.takeType() : ptx::kPredicate, type = decoder.takeType();
  const Relation relation = takeRelation(decoder, type);
  const int combination = decoder.takeOneOf({"and", "or", "xor"});
  instruction.mode = relation.mode | (decoder.take("ftz") ? kFlush : 0u) | (combination < 0 ? 0u : kAnd << combination);
  instruction.immediate = result.kind == 'f' ? std::bit_cast<uint32_t>(1.f) : ~0u;
  for (const ptx::Operand& out : decoder.items(0)) decoder.output(out, result);
  decoder.input(decoder.operand(relation.mode & kSwap ? 2 : 1), type);
  decoder.input(decoder.operand(relation.mode & kSwap ? 1 : 2), type);
  if (combination >= 0) decoder.input(decoder.operand(3), ptx::kPredicate);
  using enum Test;
  const int test = int(relation.test);
  const auto ofFloats = [&]<class T>(T) {
    return std::array{compare<kEqual, T>, compare<kLess, T>, compare<kLessOrEqual, T>, compare<kDifferent, T>,
                      compare<kOrdered, T>}[test];
  };
  const auto ofIntegers = [&]<class T>(T) { return std::array{compare<kEqual, T>, compare<kLess, T>}[test]; };
  instruction.run = type.kind == 'f' ? forFloat(type, ofFloats) : forInteger(type, ofIntegers);
}

template <class T>
void choose(Warp& warp, const Instruction& instruction, Mask mask) {
  alignas(32) Lanes<T> out;
  select(out.data(), warp.predicate(instruction.in[2]), warp.read<T>(instruction.in[0]),
         warp.read<T>(instruction.in[1]));
  warp.write(instruction.out[0], out.data(), mask);
}

void chooseRule(Decoder& decoder) {
  const Type type = decoder.takeType();
  decoder.operands(type, {type, type, ptx::kPredicate});
  decoder.instruction().run = forStorage(type, []<class T>(T) { return choose<T>; });
}

template <class T>
void classify(Warp& warp, const Instruction& instruction, Mask mask) {
  const T* values = warp.read<T>(instruction.in[0]);
  const Mask result = lanesWhere<T>([&](int lane) {
    const T x = values[lane];
    const bool subnormal = std::fpclassify(x) == FP_SUBNORMAL;
    return std::array{std::isfinite(x), std::isinf(x), !std::isnan(x), std::isnan(x), std::isfinite(x) && !subnormal,
                      subnormal}[instruction.mode];
  });
  warp.setPredicate(instruction.out[0], result, mask);
}

void classifyRule(Decoder& decoder) {
  const int test = decoder.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (test < 0) fail("it lacks this test");
  const Type type = decoder.takeType();
  decoder.operands(ptx::kPredicate, {type});
  decoder.instruction().mode = test;
  decoder.instruction().run = forFloat(type, []<class T>(T) { return classify<T>; });
}

}  // namespace

Decoder::Rules compareRules() {
  return {{"setp", compareRule}, {"set", compareRule}, {"selp", chooseRule}, {"testp", classifyRule}};
}

}  // namespace gpusim
