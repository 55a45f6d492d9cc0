#include "gpusim/ptx/syntax.h"

#include <bit>

#include "gpusim/error.h"

namespace gpusim::ptx {

std::optional<Type> typeNamed(std::string_view name) {
  if (name == "pred") return kPredicate;
  if (name.empty() || std::string_view("busf").find(name[0]) == std::string_view::npos) return {};
  int bits = 8;
  for (std::string_view width : {"8", "16", "32", "64"}) {
    if (name.substr(1) == width) return Type{name[0], bits};
    bits *= 2;
  }
  return {};
}

std::optional<Space> spaceNamed(std::string_view name) {
  if (name == "global") return Space::kGlobal;
  if (name == "const") return Space::kConst;
  if (name == "shared" || name == "shared::cta") return Space::kShared;
  if (name == "local") return Space::kLocal;
  if (name == "param") return Space::kParam;
  if (name == "reg") return Space::kRegister;
  return {};
}

uint64_t Operand::bitsAs(Type type) const {
  if (type.kind != 'f' || (kind == Kind::kFloat && type.bits == 32)) return value;
  const double real = kind == Kind::kDouble  ? std::bit_cast<double>(value)
                      : kind == Kind::kFloat ? std::bit_cast<float>(uint32_t(value))
                                             : double(int64_t(value));
  return type.bits == 64 ? std::bit_cast<uint64_t>(real) : std::bit_cast<uint32_t>(float(real));
}

std::string Module::describe(int location) const {
  if (location < 0) return "an unknown line (compile with -lineinfo)";
  std::string text;
  for (; location >= 0; location = locations[location].inlinedAt) {
    const auto file = files.find(locations[location].file);
    text += fmt::format("{}{}:{}", text.empty() ? "" : ", inlined at ", file == files.end() ? "?" : file->second,
                        locations[location].line);
  }
  return text;
}

}  // namespace gpusim::ptx
