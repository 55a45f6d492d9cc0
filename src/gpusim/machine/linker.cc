#include <cxxabi.h>

#include <algorithm>
#include <memory>
#include <set>

#include "gpusim/machine/decoder.h"
#include "gpusim/machine/memory.h"

namespace gpusim {
namespace {

/// Left empty around each shared variable, so that an overrun shows. A multiple of all 32 banks.
constexpr uint64_t kSharedGuardBytes = 256;

std::string readableName(std::string_view mangled) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(std::string(mangled).c_str(), nullptr, nullptr, nullptr), std::free);
  if (!plain || !mangled.starts_with("_Z")) return std::string(mangled);
  std::string name = plain.get();
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  if (name.starts_with("void ")) name.erase(0, 5);
  for (int depth = 0; !name.empty() && (depth > 0 || name.back() == ')');) {
    depth += (name.back() == ')') - (name.back() == '(');
    name.pop_back();
  }
  return name;
}

/// The functions and shared variables that a kernel can reach, in the order of their first mention.
class Reach {
 public:
  Reach(const ptx::Module& module, const ptx::Function& entry) : module_(module), seen_{entry.name} {
    functions.push_back(&entry);
    for (size_t next = 0; next < functions.size(); ++next) visit(*functions[next]);
  }

  std::vector<const ptx::Function*> functions;
  std::vector<const ptx::Variable*> shared;

 private:
  void visit(const ptx::Function& function) {
    for (const ptx::Scope& scope : function.scopes) {
      for (const auto& [name, variable] : scope.variables) {
        if (variable.space == Space::kShared) shared.push_back(&variable);
      }
    }
    for (const ptx::Statement& statement : function.statements) {
      for (const ptx::Operand& operand : statement.operands) mention(operand.name);
      if (statement.opcode == "call") mentionTables();
    }
  }

  // A call that is not marked uniform may go through a pointer that another kernel stored.
  void mentionTables() {
    for (const auto& [name, variable] : module_.variables) {
      for (const ptx::Operand& value : variable.initial) mention(value.name);
    }
  }

  void mention(std::string_view name) {
    if (name.empty() || name[0] == '%' || !seen_.insert(name).second) return;
    const auto function = module_.functions.find(name);
    if (function != module_.functions.end() && !function->second.isKernel) functions.push_back(&function->second);
    const auto variable = module_.variables.find(name);
    if (variable != module_.variables.end() && variable->second.space == Space::kShared) {
      shared.push_back(&variable->second);
    }
  }

  const ptx::Module& module_;
  std::set<std::string_view> seen_;
};

void layOutSharedMemory(Linkage& linkage, std::span<const ptx::Variable* const> variables) {
  Kernel& kernel = linkage.kernel;
  uint64_t end = kSharedGuardBytes;
  for (const ptx::Variable* variable : variables) {
    if (variable->external) continue;
    end = linkage.sharedOffsets[variable] = roundUp(end, variable->alignment);
    kernel.sharedVariables.push_back({end, variable->bytes});
    kernel.staticSharedBytes = roundUp(kernel.staticSharedBytes, variable->alignment) + variable->bytes;
    end += variable->bytes + kSharedGuardBytes;
  }
  kernel.dynamicSharedOffset = roundUp(end, 1024);
  for (const ptx::Variable* variable : variables) {
    if (variable->external) linkage.sharedOffsets[variable] = kernel.dynamicSharedOffset;
  }
}

}  // namespace

std::optional<uint64_t> functionAddress(const ptx::Module& module, std::string_view name) {
  const auto found = module.functions.find(name);
  if (found == module.functions.end()) return {};
  return kCodeWindow + 16 * std::distance(module.functions.begin(), found);
}

void link(Kernel& kernel, const ptx::Module& module, const ptx::Function& entry, const Globals& globals) {
  kernel.module = &module;
  kernel.name = readableName(entry.name);
  kernel.maxThreads = entry.maxThreads;
  const Reach reach(module, entry);
  Linkage linkage{kernel, globals, {}, {}};
  layOutSharedMemory(linkage, reach.shared);
  for (const ptx::Function* source : reach.functions) {
    Function& function = kernel.functions[*functionAddress(module, source->name)];
    Decoder(linkage, *source, function).decodeAll();
    if (source == &entry) kernel.entry = &function;
  }
}

}  // namespace gpusim
