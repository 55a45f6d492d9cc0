// Branches, calls, and the functions that the driver supplies: printf and assert.

#include <cstdio>

#include "gpusim/machine/access.h"
#include "gpusim/machine/launch.h"
#include "gpusim/ops/ops.h"

namespace gpusim {
namespace {

/// One lane's view of a call to a built-in function.
class Caller {
 public:
  Caller(Warp& warp, const Instruction& instruction, int lane)
      : warp_(warp),
        instruction_(instruction),
        site_(warp.frame().function->calls[instruction.immediate]),
        lane_(lane) {}

  uint64_t argument(size_t index) {
    if (index >= site_.arguments.size()) warp_.fault(instruction_, lane_, "too few arguments");
    uint64_t value = 0;
    std::memcpy(&value, warp_.local(lane_, site_.arguments[index]),
                std::min<uint64_t>(site_.arguments[index].bytes, 8));
    return value;
  }

  void giveBack(uint64_t value) {
    for (Slot slot : site_.results) {
      std::memcpy(warp_.local(lane_, slot), &value, std::min<uint64_t>(slot.bytes, 8));
      warp_.markWritten(lane_, slot);
    }
  }

  uint64_t read(uint64_t address, int bytes) { return peek(warp_, instruction_, lane_, address, bytes); }

  std::string text(uint64_t address) {
    std::string result;
    while (const char c = char(read(address++, 1))) result += c;
    return result;
  }

 private:
  Warp& warp_;
  const Instruction& instruction_;
  const CallSite& site_;
  int lane_;
};

void printFor(Caller caller) {
  const std::string format = caller.text(caller.argument(0));
  uint64_t cursor = caller.argument(1), count = 0;
  const auto next = [&](int bytes) {
    ++count;
    cursor = roundUp(cursor, bytes) + bytes;
    return caller.read(cursor - bytes, bytes);
  };
  for (size_t at = 0; at < format.size(); ++at) {
    const size_t end = format[at] == '%' ? format.find_first_not_of("-+ #0123456789.hlzjt", at + 1) : std::string::npos;
    if (end == std::string::npos) {
      std::putchar(format[at]);
      continue;
    }
    const std::string field = format.substr(at, end + 1 - at);
    const auto isOneOf = [&](std::string_view letters) { return letters.find(format[end]) != std::string_view::npos; };
    if (isOneOf("s")) {
      std::printf(field.c_str(), caller.text(next(8)).c_str());
    } else if (isOneOf("fFeEgGaA")) {
      std::printf(field.c_str(), std::bit_cast<double>(next(8)));
    } else if (isOneOf("diuoxXcp")) {
      std::printf(field.c_str(), next(field.find_first_of("lzjtp") == std::string::npos ? 4 : 8));
    } else {
      std::fputs(isOneOf("%") ? "%" : field.c_str(), stdout);
    }
    at = end;
  }
  caller.giveBack(count);
}

void print(Warp& warp, const Instruction& instruction, Mask mask) {
  forLanes(mask, [&](int lane) { printFor({warp, instruction, lane}); });
}

void failAssertion(Warp& warp, const Instruction& instruction, Mask mask) {
  Caller caller(warp, instruction, firstLane(mask));
  throw Trap(
      fmt::format("assertion '{}' failed at {}:{}\n  in {}", caller.text(caller.argument(0)),
                  caller.text(caller.argument(1)), caller.argument(2), warp.describe(instruction, firstLane(mask))),
      true);
}

void trap(Decoder& decoder) {
  decoder.instruction().run = [](Warp& warp, const Instruction& instruction, Mask mask) {
    throw Trap("trap in " + warp.describe(instruction, firstLane(mask)), false);
  };
}

template <Control kControl>
Instruction& transfer(Decoder& decoder) {
  decoder.take("uni");
  decoder.instruction().control = kControl;
  return decoder.instruction();
}

void branch(Decoder& decoder) { transfer<Control::kBranch>(decoder).immediate = decoder.label(decoder.operand(0)); }

void tableBranch(Decoder& decoder) {
  auto& tables = decoder.function().branchTables;
  decoder.take("idx");
  decoder.input(decoder.operand(0), ptx::kU32);
  transfer<Control::kTableBranch>(decoder).immediate = tables.size();
  tables.push_back(decoder.branchTable(decoder.operand(1)));
}

void call(Decoder& decoder) {
  const auto slots = [&](size_t index) {
    std::vector<Slot> result;
    if (index >= decoder.operandCount()) return result;
    for (const ptx::Operand& item : decoder.operand(index).items) result.push_back(decoder.frameSlot(item));
    return result;
  };
  const size_t calleeIndex = decoder.operand(0).kind == ptx::Operand::Kind::kList;
  const ptx::Operand& callee = decoder.operand(calleeIndex);
  Instruction& instruction = transfer<Control::kCall>(decoder);
  instruction.immediate = decoder.function().calls.size();
  decoder.function().calls.push_back({slots(0), slots(calleeIndex + 1)});
  if (callee.name != "vprintf" && callee.name != "__assertfail") return decoder.input(callee, ptx::kU64);
  instruction.control = Control::kNone;
  instruction.run = callee.name == "vprintf" ? print : failAssertion;
}

}  // namespace

Decoder::Rules controlRules() {
  return {{"bra", branch},
          {"brx", tableBranch},
          {"call", call},
          {"trap", trap},
          {"ret", [](Decoder& decoder) { transfer<Control::kReturn>(decoder); }},
          {"exit", [](Decoder& decoder) { transfer<Control::kExit>(decoder); }}};
}

Decoder::Rule findRule(std::string_view base, bool onFloats) {
  // Never destroyed, as a program may still launch kernels while it exits.
  static const auto& floats = *new Decoder::Rules(floatRules());
  static const auto& others = *[] {
    auto* all = new Decoder::Rules;
    for (auto family :
         {integerRules, bitRules, compareRules, moveRules, convertRules, memoryRules, collectiveRules, controlRules}) {
      all->merge(family());
    }
    return all;
  }();
  const Decoder::Rules& rules = onFloats && floats.contains(base) ? floats : others;
  const auto found = rules.find(base);
  return found == rules.end() ? nullptr : found->second;
}

}  // namespace gpusim
