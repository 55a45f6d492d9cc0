#pragma once

#include <initializer_list>
#include <map>

#include "gpusim/error.h"
#include "gpusim/machine/program.h"

namespace gpusim {

/// What the functions of one kernel have in common while they are decoded.
struct Linkage {
  Kernel& kernel;
  const Globals& globals;
  std::map<const ptx::Variable*, uint64_t> sharedOffsets;
  std::map<std::pair<int, uint64_t>, uint32_t> constantOffsets;
};

/// Turns one function's statements into instructions. An opcode's rule consumes the modifiers and operands.
class Decoder {
 public:
  using Rule = void (*)(Decoder&);
  using Rules = std::map<std::string_view, Rule>;

  Decoder(Linkage& linkage, const ptx::Function& source, Function& function);
  void decodeAll();

  Instruction& instruction() { return instruction_; }
  Function& function() { return function_; }
  const Kernel& kernel() const { return linkage_.kernel; }
  std::string_view base() const { return base_; }

  bool take(std::string_view modifier);
  /// The index of the one that is present, or -1.
  int takeOneOf(std::initializer_list<std::string_view> modifiers);
  /// Drops every modifier that begins with one of these.
  void ignore(std::initializer_list<std::string_view> prefixes);
  Type takeType();
  Space takeSpace();

  size_t operandCount() const { return statement_->operands.size(); }
  const ptx::Operand& operand(size_t index) const;
  /// The items of a list, or the operand alone.
  std::span<const ptx::Operand> items(size_t index) const;

  /// With `orWider`, a 64-bit register may hold a narrower type.
  void output(const ptx::Operand& operand, Type type, bool orWider = false);
  void input(const ptx::Operand& operand, Type type, bool orWider = false);
  void inputConstant(uint64_t bits, Type type);
  /// The usual form: one destination, then the sources.
  void operands(Type destination, std::initializer_list<Type> sources);
  /// Makes an address the first input.
  void address(const ptx::Operand& operand);

  /// The variable that an operand names, if any.
  const ptx::Variable* variable(const ptx::Operand& operand) const;
  bool inFrame(const ptx::Variable& variable) const { return frame_.contains(&variable); }
  Slot frameSlot(const ptx::Operand& operand) const;
  uint32_t label(const ptx::Operand& operand) const;
  std::vector<uint32_t> branchTable(const ptx::Operand& operand) const;

 private:
  void layOutVariables();
  void decode();
  Operand value(const ptx::Operand& operand, Type type, bool orWider);
  Operand constant(uint64_t bits, Type type);
  Operand registerNamed(const ptx::Variable* declaration, std::string_view name, Type type);
  uint64_t addressOf(const ptx::Operand& operand) const;

  template <class Value>
  const Value* lookUp(std::map<std::string_view, Value> ptx::Scope::* table, std::string_view name) const;

  Linkage& linkage_;
  const ptx::Function& source_;
  Function& function_;
  std::map<const ptx::Variable*, uint64_t> frame_;
  std::map<const ptx::Variable*, uint64_t> kernelParameters_;
  std::map<std::pair<const ptx::Variable*, std::string_view>, uint32_t> registers_;
  std::vector<uint8_t> widths_;

  const ptx::Statement* statement_ = nullptr;
  std::string_view base_;
  std::vector<std::string_view> modifiers_;
  Instruction instruction_;
};

/// The name of the carry flag, which is kept as a predicate.
inline constexpr std::string_view kCarry = "<carry>";

/// The rule for an opcode, or null.
Decoder::Rule findRule(std::string_view base, bool onFloats);

}  // namespace gpusim
