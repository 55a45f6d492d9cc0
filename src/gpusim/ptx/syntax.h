#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// PTX as written. Every name is a view of the text that was parsed.
namespace gpusim::ptx {

struct Type {
  char kind = 'b';  ///< b, u, s, f, or p for a predicate
  int bits = 0;

  int bytes() const { return bits / 8; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type kPredicate{'p', 1};
inline constexpr Type kU32{'u', 32};
inline constexpr Type kU64{'u', 64};

std::optional<Type> typeNamed(std::string_view name);

enum class Space : uint8_t { kGeneric, kGlobal, kConst, kShared, kLocal, kParam, kRegister };

std::optional<Space> spaceNamed(std::string_view name);

struct Operand {
  enum class Kind { kName, kInteger, kFloat, kDouble, kList };
  Kind kind = Kind::kInteger;
  std::string_view name;
  uint64_t value = 0;  ///< a number's bits, or the offset from a name
  bool negated = false;
  std::vector<Operand> items;  ///< of {a, b}, (a, b) or a|b

  /// The bits of a number as a value of the given type.
  uint64_t bitsAs(Type type) const;
};

struct Variable {
  std::string_view name;
  Space space = Space::kGlobal;
  Type type;
  uint64_t bytes = 0;
  uint64_t alignment = 1;
  uint64_t range = 0;  ///< N of the registers name<N>
  bool external = false;
  std::vector<Operand> initial;
};

struct Location {
  uint64_t file = 0;
  uint64_t line = 0;
  int inlinedAt = -1;
};

struct Statement {
  std::string_view opcode;  ///< with its modifiers
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  int scope = 0;
  int location = -1;
};

struct Scope {
  int parent = -1;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, uint32_t> labels;
  std::map<std::string_view, std::vector<Operand>> branchTables;
};

struct Function {
  std::string_view name;
  bool isKernel = false;
  uint64_t maxThreads = 0;  ///< from launch bounds, if any
  std::vector<std::string_view> results;
  std::vector<std::string_view> parameters;
  std::vector<Scope> scopes;  ///< the first holds the parameters and results
  std::vector<Statement> statements;
};

struct Module {
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, Function> functions;
  std::map<uint64_t, std::string_view> files;
  std::vector<Location> locations;

  /// "file:line", followed by the places that it was inlined at.
  std::string describe(int location) const;
};

/// Throws an Error that gives the line of malformed text.
Module parse(std::string_view text);

}  // namespace gpusim::ptx
