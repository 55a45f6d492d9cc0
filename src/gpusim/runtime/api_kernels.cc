// The runtime's functions for kernels, with the hidden ones that nvcc's own code calls.

#include "gpusim/runtime/runtime.h"

using namespace gpusim;

namespace {

constexpr uint64_t kMaxThreads = 1024;

struct Configuration {
  dim3 grid, block;
  size_t sharedBytes;
  cudaStream_t stream;
};

/// Of the <<<...>>> being evaluated. Their arguments can hold further launches.
std::vector<Configuration>& configurations() {
  thread_local std::vector<Configuration> stack;
  return stack;
}

LoadedKernel& kernelAt(Runtime& runtime, const void* function) {
  LoadedKernel* loaded = runtime.modules.kernel(function, Runtime::thread().device);
  require(loaded, cudaErrorInvalidDeviceFunction);
  return *loaded;
}

uint64_t maxThreadsOf(const Runtime& runtime, const LoadedKernel& loaded) {
  uint64_t threads = loaded.kernel.maxThreads ? loaded.kernel.maxThreads : kMaxThreads;
  while (threads > kLanes && runtime.settings.gpu.residentBlocks(threads, loaded.registers, 0) == 0) threads -= kLanes;
  return threads;
}

void checkShape(const Runtime& runtime, const LoadedKernel& loaded, const Launch& launch) {
  const auto within = [](const Extent& extent, const Extent& limit) {
    return volume(extent) > 0 && extent[0] <= limit[0] && extent[1] <= limit[1] && extent[2] <= limit[2];
  };
  const uint64_t threads = volume(launch.block);
  require(within(launch.grid, {INT32_MAX, 65535, 65535}) && within(launch.block, {1024, 1024, 64}) &&
              threads <= kMaxThreads,
          cudaErrorInvalidConfiguration);
  require(!loaded.kernel.maxThreads || threads <= loaded.kernel.maxThreads);
  require(threads <= maxThreadsOf(runtime, loaded), cudaErrorLaunchOutOfResources);
  require(launch.dynamicSharedBytes <= loaded.maxDynamicSharedBytes);
}

cudaError_t launchKernel(const void* function, const Configuration& configuration, void** arguments) {
  return enter("cudaLaunchKernel", [&](Runtime& runtime) {
    Stream& stream = runtime.stream(configuration.stream);
    require(stream.device == Runtime::thread().device, cudaErrorInvalidResourceHandle);
    const unsigned sharedBytes = std::min<size_t>(configuration.sharedBytes, UINT32_MAX);
    runtime.streams.enqueue(stream, kernelWork(runtime, {const_cast<void*>(function), configuration.grid,
                                                         configuration.block, sharedBytes, arguments, nullptr}));
  });
}

cudaError_t occupancy(std::string_view call, int* blocks, const void* function, int threads, size_t dynamicBytes) {
  return enter(call, [&](Runtime& runtime) {
    const LoadedKernel& loaded = kernelAt(runtime, function);
    require(threads > 0);
    const bool fits =
        uint64_t(threads) <= maxThreadsOf(runtime, loaded) && dynamicBytes <= loaded.maxDynamicSharedBytes;
    give(blocks, fits ? runtime.settings.gpu.residentBlocks(threads, loaded.registers,
                                                            loaded.kernel.staticSharedBytes + dynamicBytes)
                      : 0);
  });
}

void nameSymbol(void** module, const void* host, const char* name) {
  Runtime& runtime = Runtime::instance();
  const std::scoped_lock lock(runtime.mutex);
  runtime.modules.name(reinterpret_cast<Modules::Module*>(module), host, name);
}

}  // namespace

Node gpusim::kernelWork(Runtime& runtime, const cudaKernelNodeParams& call) {
  const LoadedKernel& loaded = kernelAt(runtime, call.func);
  Launch launch;
  launch.kernel = &loaded.kernel;
  launch.grid = {call.gridDim.x, call.gridDim.y, call.gridDim.z};
  launch.block = {call.blockDim.x, call.blockDim.y, call.blockDim.z};
  launch.dynamicSharedBytes = call.sharedMemBytes;
  launch.device = Runtime::thread().device;
  checkShape(runtime, loaded, launch);
  launch.parameters.resize(loaded.kernel.parameterBytes);
  void** argument = call.kernelParams;
  for (Slot slot : loaded.kernel.entry->signature.arguments) {
    require(argument);
    std::memcpy(launch.parameters.data() + slot.offset, *argument++, slot.bytes);
  }
  return runtime.work(cudaGraphNodeTypeKernel, [&runtime, &loaded, launch](uint64_t number) {
    return runtime.runKernel(loaded, launch, number);
  });
}

extern "C" {

void** __cudaRegisterFatBinary(void* fatbin) {
  Runtime& runtime = Runtime::instance();
  const std::scoped_lock lock(runtime.mutex);
  return reinterpret_cast<void**>(runtime.modules.add(fatbin));
}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void** module, const char* host, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*,
                            int*) {
  nameSymbol(module, host, name);
}

void __cudaRegisterVar(void** module, char* host, char*, const char* name, int, size_t, int, int) {
  nameSymbol(module, host, name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  configurations().push_back({grid, block, sharedBytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, cudaStream_t* stream) {
  if (configurations().empty()) return cudaErrorMissingConfiguration;
  const Configuration top = configurations().back();
  configurations().pop_back();
  std::tie(*grid, *block, *sharedBytes, *stream) = std::tie(top.grid, top.block, top.sharedBytes, top.stream);
  return cudaSuccess;
}

// A kernel's handle is the address of its stand-in on the host.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream) {
  return launchKernel(kernel, {grid, block, sharedBytes, stream}, arguments);
}

}  // extern "C"

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) { return __cudaGetKernel(kernel, function); }

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return launchKernel(function, {grid, block, sharedBytes, stream}, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  if (!config) return cudaErrorInvalidValue;
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    const bool cooperative = attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative;
    if (cooperative || attribute.id == cudaLaunchAttributeClusterDimension) {
      stop("the program launches a cooperative kernel or a cluster, which gpusim lacks");
    }
  }
  return launchKernel(function, {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                      arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return enter(__func__, [&](Runtime& runtime) {
    const LoadedKernel& loaded = kernelAt(runtime, function);
    give(attributes, cudaFuncAttributes{});
    attributes->sharedSizeBytes = loaded.kernel.staticSharedBytes;
    attributes->localSizeBytes = loaded.kernel.entry->frameBytes;
    attributes->maxThreadsPerBlock = maxThreadsOf(runtime, loaded);
    attributes->numRegs = loaded.registers;
    attributes->ptxVersion = attributes->binaryVersion = loaded.architecture;
    attributes->maxDynamicSharedSizeBytes = loaded.maxDynamicSharedBytes;
    attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return enter(__func__, [&](Runtime& runtime) {
    LoadedKernel& loaded = kernelAt(runtime, function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) require(value >= -1 && value <= 100);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    require(value >= 0 && loaded.kernel.staticSharedBytes + value <= runtime.settings.gpu.maxSharedBytesPerBlock());
    loaded.maxDynamicSharedBytes = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache) {
  return enter(__func__, [&](Runtime& runtime) { kernelAt(runtime, function); });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return enter(__func__, [&](Runtime& runtime) { give(name, kernelAt(runtime, function).mangledName.c_str()); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t dynamicBytes) {
  return occupancy(__func__, blocks, function, threads, dynamicBytes);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t dynamicBytes, unsigned) {
  return occupancy(__func__, blocks, function, threads, dynamicBytes);
}
