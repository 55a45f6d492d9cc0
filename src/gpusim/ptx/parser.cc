#include <array>
#include <bit>
#include <charconv>

#include "gpusim/ptx/lexer.h"
#include "gpusim/ptx/syntax.h"

namespace gpusim::ptx {
namespace {

constexpr uint64_t kMaxVariableBytes = uint64_t(1) << 34;
constexpr uint64_t kMaxAlignment = 1 << 16;
constexpr int kMaxNesting = 64;

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Module parse() && {
    while (!in_.done()) topLevel();
    return std::move(module_);
  }

 private:
  using Position = std::array<uint64_t, 3>;

  void topLevel() {
    if (in_.take(".visible") || in_.take(".weak") || in_.take(".common")) return;
    const bool external = in_.take(".extern");
    if (in_.take(".version") || in_.take(".address_size") || in_.take(".target")) {
      separated([&] { in_.word(); });
    } else if (in_.take(".file")) {
      file();
    } else if (in_.take(".section")) {
      skipPast("}");
    } else if (in_.take(".pragma") || in_.take(".alias")) {
      skipPast(";");
    } else if (in_.peek() == ".entry" || in_.peek() == ".func") {
      function();
    } else {
      declarations(module_.variables, external);
    }
  }

  template <class Item>
  void separated(Item item) {
    do item();
    while (in_.take(","));
  }

  void skipPast(std::string_view token) {
    while (in_.next() != token) {
    }
  }

  void file() {
    const uint64_t index = integer();
    if (in_.peek().size() < 2 || in_.peek()[0] != '"') in_.refuse("a quoted path");
    const std::string_view quoted = in_.next();
    module_.files[index] = quoted.substr(1, quoted.size() - 2);
    while (in_.take(",")) integer();
  }

  bool atNumber() const { return !in_.done() && in_.peek()[0] >= '0' && in_.peek()[0] <= '9'; }

  template <class T, class... Base>
  T digits(std::string_view text, Base... base) {
    T value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
    if (error != std::errc() || end != text.end()) in_.refuse("a number");
    in_.next();
    return value;
  }

  uint64_t integer() {
    std::string_view text = in_.peek();
    if (text.ends_with('U')) text.remove_suffix(1);
    if (text.starts_with("0x") || text.starts_with("0X")) return digits<uint64_t>(text.substr(2), 16);
    if (text.starts_with("0b")) return digits<uint64_t>(text.substr(2), 2);
    return digits<uint64_t>(text, text.starts_with('0') ? 8 : 10);
  }

  Operand number() {
    const bool minus = in_.take("-");
    const std::string_view text = in_.peek();
    const char form = text.size() > 2 && text[0] == '0' ? char(text[1] | ' ') : '\0';
    Operand result;
    if (form == 'f' || form == 'd') {
      result.kind = form == 'f' ? Operand::Kind::kFloat : Operand::Kind::kDouble;
      result.value = digits<uint64_t>(text.substr(2), 16) ^ uint64_t(minus) << (form == 'f' ? 31 : 63);
    } else if (text.find('.') != std::string_view::npos) {
      result.kind = Operand::Kind::kDouble;
      result.value = std::bit_cast<uint64_t>(digits<double>(text)) ^ uint64_t(minus) << 63;
    } else {
      result.value = minus ? -integer() : integer();
    }
    return result;
  }

  /// A number, or a name with an optional offset.
  Operand scalar() {
    if (atNumber() || in_.peek() == "-") return number();
    Operand result;
    result.kind = Operand::Kind::kName;
    result.negated = in_.take("!");
    result.name = in_.word();
    if (result.name == "generic" && in_.take("(")) {
      result.name = in_.word();
      in_.expect(")");
    }
    if (in_.take("+") || in_.peek() == "-") result.value = number().value;
    return result;
  }

  Operand operand(int depth = 0) {
    if (depth > kMaxNesting) in_.refuse("less nesting");
    Operand list;
    list.kind = Operand::Kind::kList;
    for (const auto& [open, close] : {std::pair{"{", "}"}, {"(", ")"}, {"[", "]"}}) {
      if (!in_.take(open)) continue;
      if (in_.peek() != close) separated([&] { list.items.push_back(operand(depth + 1)); });
      in_.expect(close);
      return *open == '[' && list.items.size() == 1 ? list.items[0] : list;
    }
    Operand first = scalar();
    if (!in_.take("|")) return first;
    list.items = {first, scalar()};
    return list;
  }

  /// What stands before a variable's name.
  Variable attributes() {
    Variable variable;
    const auto space = in_.peek().starts_with('.') ? spaceNamed(in_.peek().substr(1)) : std::nullopt;
    if (!space) in_.refuse("a declaration");
    in_.next();
    variable.space = *space;
    uint64_t elements = 1;
    bool pointee = false;
    while (in_.peek().starts_with('.')) {
      const std::string_view word = in_.next().substr(1);
      pointee |= word.starts_with("ptr");
      if (word.ends_with("align")) {
        const uint64_t alignment = integer();
        if (!std::has_single_bit(alignment) || alignment > kMaxAlignment) in_.refuse("a power of two before this");
        if (!pointee) variable.alignment = alignment;
      } else if (word == "attribute") {
        skipPast(")");
      } else if (word == "v2" || word == "v4") {
        elements = word[1] - '0';
      } else if (const auto type = typeNamed(word)) {
        variable.type = *type;
      }
    }
    variable.bytes = elements * variable.type.bytes();
    variable.alignment = std::max(variable.alignment, variable.bytes);
    return variable;
  }

  Variable declarator(Variable variable) {
    variable.name = in_.word();
    if (in_.take("<")) {
      variable.range = integer();
      in_.expect(">");
    }
    bool unsized = false;
    while (in_.take("[")) {
      unsized = in_.peek() == "]";
      const uint64_t count = unsized ? 0 : integer();
      if (variable.bytes && count > kMaxVariableBytes / variable.bytes) in_.refuse("a smaller array before this");
      variable.bytes *= count;
      in_.expect("]");
    }
    if (in_.take("=")) flatten(operand(), variable.initial);
    const uint64_t filled = variable.initial.size() * variable.type.bytes();
    if (unsized) variable.bytes = filled;
    if (filled > variable.bytes) in_.refuse("fewer initial values before this");
    return variable;
  }

  static void flatten(const Operand& tree, std::vector<Operand>& leaves) {
    if (tree.kind != Operand::Kind::kList) leaves.push_back(tree);
    for (const Operand& item : tree.items) flatten(item, leaves);
  }

  void declarations(std::map<std::string_view, Variable>& into, bool external) {
    Variable common = attributes();
    common.external = external;
    separated([&] {
      const Variable variable = declarator(common);
      into[variable.name] = variable;
    });
    in_.expect(";");
  }

  std::vector<std::string_view> parameters(Scope& scope) {
    std::vector<std::string_view> names;
    if (!in_.take("(") || in_.take(")")) return names;
    separated([&] {
      const Variable variable = declarator(attributes());
      scope.variables[variable.name] = variable;
      names.push_back(variable.name);
    });
    in_.expect(")");
    return names;
  }

  void function() {
    Function function;
    function.isKernel = in_.next() == ".entry";
    Scope& signature = function.scopes.emplace_back();
    function.results = parameters(signature);
    function.name = in_.word();
    function.parameters = parameters(signature);
    while (!in_.take("{")) {
      if (in_.take(";")) return;
      if (in_.take(".maxntid") || in_.take(".reqntid")) {
        function.maxThreads = 1;
        separated([&] { function.maxThreads *= integer(); });
      } else if (in_.take(".pragma")) {
        skipPast(";");
      } else {
        in_.next();
      }
    }
    location_ = -1;
    block(function, 0, 0);
    module_.functions[function.name] = std::move(function);
  }

  void block(Function& function, int parent, int depth) {
    if (depth > kMaxNesting) in_.refuse("less nesting");
    const int scope = function.scopes.size();
    function.scopes.emplace_back().parent = parent;
    while (!in_.take("}")) {
      if (in_.take("{")) {
        block(function, scope, depth + 1);
      } else if (in_.take(".loc")) {
        location();
      } else if (in_.take(".pragma")) {
        skipPast(";");
      } else if (in_.peek().starts_with('.')) {
        declarations(function.scopes[scope].variables, false);
      } else {
        statement(function, scope);
      }
    }
  }

  Position position() { return {integer(), integer(), integer()}; }

  void location() {
    const Position here = position();
    Location result{here[0], here[1]};
    while (in_.take(",")) {
      if (in_.take("inlined_at")) {
        const auto caller = latestAt_.find(position());
        if (caller != latestAt_.end()) result.inlinedAt = caller->second;
      } else {
        in_.expect("function_name");
        scalar();
      }
    }
    latestAt_[here] = location_ = module_.locations.size();
    module_.locations.push_back(result);
  }

  void label(Scope& scope, std::string_view name, uint32_t next) {
    if (in_.take(".callprototype") || in_.take(".calltargets")) {
      skipPast(";");
    } else if (in_.take(".branchtargets")) {
      separated([&] { scope.branchTables[name].push_back(scalar()); });
      in_.expect(";");
    } else {
      scope.labels[name] = next;
    }
  }

  void statement(Function& function, int scope) {
    Statement result;
    if (in_.take("@")) result.guard = scalar();
    result.opcode = in_.word();
    if (in_.take(":")) return label(function.scopes[scope], result.opcode, function.statements.size());
    if (in_.peek() != ";") separated([&] { result.operands.push_back(operand()); });
    in_.expect(";");
    result.scope = scope;
    result.location = location_;
    function.statements.push_back(std::move(result));
  }

  Lexer in_;
  Module module_;
  int location_ = -1;
  std::map<Position, int> latestAt_;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text).parse(); }

}  // namespace gpusim::ptx
