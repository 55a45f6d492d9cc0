// Any text is either refused with an Error, or parsed, decoded and lowered.

#include <filesystem>

#include "gpusim/error.h"
#include "gpusim/trace/lowering.h"

// Random bytes would take hours to become a kernel, so every run starts from one.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  static std::string seed = "-seed_inputs=" + std::filesystem::path(__FILE__).replace_extension("ptx").string();
  static std::vector<char*> extended(*arguments, *arguments + *count + 1);
  extended.insert(extended.begin() + 1, seed.data());
  *arguments = extended.data();
  ++*count;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gpusim;
  try {
    const ptx::Module module = ptx::parse({reinterpret_cast<const char*>(data), size});
    for (const auto& [name, function] : module.functions) {
      if (!function.isKernel) continue;
      Kernel kernel;
      link(kernel, module, function, {});
      const Lowering lowering(kernel);
      module.describe(kernel.entry->code[0].location);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
