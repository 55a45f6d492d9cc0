#include "program/loader.h"

#include <dlfcn.h>

#include <cstdlib>

#include "formats/error.h"
#include "program/mpi/module.h"

namespace pixtrack {
namespace {

template <class Function>
Function* loadFunction(const std::string& library, const char* name, int visibility) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | visibility);
  if (handle == nullptr) throw Error("cannot load {}", dlerror());
  void* function = dlsym(handle, name);
  if (function == nullptr) throw Error("{} does not define extern \"C\" {}", library, name);
  return reinterpret_cast<Function*>(function);
}

// Open MPI, MPICH and its kin, and Slurm with PMIx.
bool launchedWithOthers() {
  const auto several = [](const char* name) {
    return std::getenv(name) != nullptr && std::atoi(std::getenv(name)) > 1;
  };
  return several("OMPI_COMM_WORLD_SIZE") || several("PMI_SIZE") ||
         (std::getenv("PMIX_RANK") != nullptr && several("SLURM_STEP_NUM_TASKS"));
}

}  // namespace

void loadPlugins(const std::filesystem::path& library, Registry& registry) {
  // A bare name would not be looked for in the current folder.
  const std::string path = std::filesystem::exists(library) ? std::filesystem::absolute(library) : library;
  loadFunction<decltype(pixtrackAddPlugins)>(path, "pixtrackAddPlugins", RTLD_LOCAL)(registry);
}

std::unique_ptr<Ranks> joinRanks() {
  if (!launchedWithOthers()) return std::make_unique<Ranks>();
  try {
    // MPI's own modules need to see its symbols.
    return std::unique_ptr<Ranks>(
        loadFunction<decltype(pixtrackJoinRanks)>("libpixtrack_mpi.so", "pixtrackJoinRanks", RTLD_GLOBAL)());
  } catch (const Error& error) {
    throw Error("several ranks need a build with MPI (install libopenmpi-dev and run make again): {}", error.what());
  }
}

}  // namespace pixtrack
