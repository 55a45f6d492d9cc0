#include "gpusim/trace/lowering.h"

#include <algorithm>

namespace gpusim {
namespace {

using enum Opcode;
using Recipe = std::vector<Opcode>;

constexpr uint64_t kFirstPc = 0x1000, kInstructionBytes = 16;
constexpr int kMacsimTemporary = 256;
constexpr std::array kGenericTargets{Space::kGlobal, Space::kShared, Space::kLocal, Space::kConst};

Recipe refined(Recipe start, size_t steps, Opcode step) {
  start.insert(start.end(), steps, step);
  return start;
}

class Mnemonic {
 public:
  explicit Mnemonic(std::string_view text) : text_(text), base_(text.substr(0, text.find('.'))) {}
  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, base_) != names.end();
  }
  bool has(std::string_view part) const { return text_.find(part) != std::string_view::npos; }

 private:
  std::string_view text_, base_;
};

// MOV stands for all that ptxas folds into other instructions. Exact division and roots refine an estimate.
Recipe floatRecipe(const Mnemonic& name, bool wide) {
  if (name.is({"neg", "abs"})) return {MOV};
  if (name.is({"add", "sub"})) return {wide ? DADD : FADD};
  if (name.is({"mul"})) return {wide ? DMUL : FMUL};
  if (name.is({"fma", "mad"})) return {wide ? DFMA : FFMA};
  if (name.is({"setp", "set", "testp"})) return {wide ? DSETP : FSETP};
  if (name.is({"min", "max"})) return wide ? Recipe{DSETP, SEL, SEL} : Recipe{FMNMX};
  if (name.is({"copysign"})) return {LOP3};
  if (name.has(".approx") || name.has(".full")) return {MUFU, FMUL};
  return refined({MUFU}, name.is({"div"}) ? 8 : 6, wide ? DFMA : FFMA);
}

Recipe integerRecipe(const Mnemonic& name, bool wide) {
  if (name.is({"div", "rem"})) return refined({I2F, MUFU, F2I}, 14, IMAD);
  if (name.is({"mul", "mad", "madc", "mul24", "mad24", "dp4a"})) return Recipe(wide ? 3 : 1, IMAD);
  if (name.is({"clz", "bfind", "brev"})) return Recipe(1 + wide, FLO);
  if (name.is({"popc"})) return Recipe(1 + wide, POPC);
  if (name.is({"fns"})) return refined(Recipe(5, POPC), 20, LOP3);
  if (name.is({"setp", "set"})) return Recipe(1 + wide, ISETP);
  if (name.is({"min", "max"})) return Recipe(wide ? 4 : 1, IMNMX);
  if (name.is({"and", "or", "xor", "lop3"})) return Recipe(1 + wide, LOP3);
  // Most 64-bit sums and left shifts are addresses, which take two instructions for both.
  if (name.is({"shl", "shr", "shf", "prmt", "bfe", "bfi"})) return {SHF};
  return {name.is({"not"}) ? MOV : IADD3};
}

Recipe conversionRecipe(const Instruction& instruction) {
  const auto [to, from] = instruction.types;
  if (from.kind == 'f') return {to.kind == 'f' ? F2F : F2I};
  if (to.kind == 'f') return {I2F};
  return {from.kind == 's' && to.bits > from.bits ? SHF : MOV};
}

Recipe recipeFor(const Instruction& instruction) {
  const Mnemonic name(instruction.opcode);
  if (instruction.control == Control::kBarrier) return {BAR};
  if (instruction.control == Control::kWarpSync) return {WARPSYNC};
  if (name.is({"bra", "brx", "ret", "exit"})) return {BRA};
  if (name.is({"call"})) return {CALL};
  if (name.is({"membar", "fence"})) return {MEMBAR};
  if (name.is({"shfl", "redux"})) return {SHFL};
  if (name.is({"match"})) return {MATCH};
  if (name.is({"vote", "activemask"})) return {VOTE};
  if (instruction.outputs == 0 && instruction.access == Access::kNone) return {NOP};
  if (name.is({"mov"})) return {instruction.inputs ? MOV : S2R};
  if (name.is({"cvta", "ld", "st"})) return {MOV};
  if (name.is({"cvt"})) return conversionRecipe(instruction);
  if (name.is({"selp"})) return Recipe(1 + name.has("64"), SEL);
  return name.has(".f32") || name.has(".f64") ? floatRecipe(name, name.has("64")) : integerRecipe(name, name.has("64"));
}

/// A call's parameters are registers, and a kernel's, at a fixed place, are operands.
bool reachesMemory(const Instruction& instruction) {
  return instruction.access != Access::kNone &&
         !(Mnemonic(instruction.opcode).has(".param") && instruction.in[0].constant);
}

Opcode accessOpcode(const Instruction& instruction, Space space) {
  const bool stores = instruction.access == Access::kStore;
  if (space == Space::kConst || space == Space::kParam) return LDC;
  if (space == Space::kShared) return stores ? STS : LDS;  // Macsim would send ATOMS to the L1 cache
  if (space == Space::kLocal) return stores ? STL : LDL;
  if (instruction.access == Access::kAtomic) return instruction.outputs ? ATOMG : RED;
  return stores ? STG : LDG;
}

}  // namespace

Lowering::Lowering(const Kernel& kernel) : ranges_(kernel.instructions) {
  for (const auto& [address, function] : kernel.functions) lower(function);
  append(BAR);
  append(EXIT);
}

Operation& Lowering::append(Opcode opcode) {
  Operation& operation = operations_.emplace_back();
  operation.opcode = opcode;
  operation.pc = kFirstPc + kInstructionBytes * (operations_.size() - 1);
  operation.target = operation.pc + kInstructionBytes;
  return operation;
}

// An access has an operation for each space that it may reach, and then a NOP for when no lane takes part.
void Lowering::lower(const Function& function) {
  std::map<uint32_t, uint16_t> numbers;
  const auto list = [&](const Operand& operand, std::array<uint16_t, 4>& registers, uint8_t& count) {
    if (operand.constant || count == registers.size()) return;
    const auto [entry, added] = numbers.try_emplace(operand.offset);
    if (added) entry->second = 1 + registers_++ % (kMaxRegisters - 2);
    registers[count++] = entry->second + (entry->second >= kMacsimTemporary);
  };
  for (const Instruction& instruction : function.code) {
    Range& range = ranges_[instruction.id] = {uint32_t(operations_.size()), 0, reachesMemory(instruction)};
    Recipe recipe = range.accesses ? Recipe{} : recipeFor(instruction);
    if (range.accesses && instruction.space != Space::kGeneric) recipe = {accessOpcode(instruction, instruction.space)};
    if (recipe.empty()) {
      for (Space space : kGenericTargets) recipe.push_back(accessOpcode(instruction, space));
    }
    for (Opcode opcode : recipe) {
      const bool chained = !range.accesses && operations_.size() > range.begin;
      Operation& operation = append(opcode);
      list(instruction.guard, operation.in, operation.inputs);
      for (const Operand& in : chained ? instruction.destinations() : instruction.sources())
        list(in, operation.in, operation.inputs);
      for (const Operand& out : instruction.destinations()) list(out, operation.out, operation.outputs);
      const Mnemonic name(instruction.opcode);
      operation.atomic = instruction.access == Access::kAtomic;
      operation.bypassesL1 = instruction.strong || name.has(".cg") || name.has(".cv.");
    }
    if (range.accesses && instruction.guarded) append(NOP);
    range.end = operations_.size();
  }
  for (const Instruction& instruction : function.code) {
    if (instruction.control != Control::kBranch) continue;
    operations_[ranges_[instruction.id].begin].target =
        operations_[ranges_[function.code[instruction.immediate].id].begin].pc;
  }
}

std::span<const Operation> Lowering::issued(const Instruction& instruction, bool enabled) const {
  const Range range = ranges_[instruction.id];
  const std::span all(&operations_[range.begin], range.end - range.begin);
  return range.accesses ? all.last(!enabled) : all;
}

const Operation* Lowering::access(const Instruction& instruction, Space space) const {
  const Range range = ranges_[instruction.id];
  if (!range.accesses) return nullptr;
  if (instruction.space != Space::kGeneric) return &operations_[range.begin];
  const auto* target = std::ranges::find(kGenericTargets, space == Space::kParam ? Space::kConst : space);
  return &operations_[range.begin + (target - kGenericTargets.begin())];
}

}  // namespace gpusim
