// What a program calls when it is compiled with --default-stream per-thread: the null stream is the thread's own.

#include <cuda_runtime_api.h>

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);

namespace {

template <class T>
T redirect(T argument) {
  return argument;
}

cudaStream_t redirect(cudaStream_t stream) { return stream ? stream : cudaStreamPerThread; }

template <auto kFunction, class... Arguments>
auto forwarder(cudaError_t (*)(Arguments...)) {
  return +[](Arguments... arguments) { return kFunction(redirect(arguments)...); };
}

}  // namespace

// An indirect function lets the compiler work out each signature.
#define GPUSIM_PER_THREAD(name)                                                           \
  extern "C" {                                                                            \
  [[gnu::used]] static decltype(name)* resolve_##name() { return forwarder<name>(name); } \
  [[gnu::ifunc("resolve_" #name)]] decltype(name) name##_ptsz;                            \
  }

GPUSIM_PER_THREAD(__cudaLaunchKernel)
GPUSIM_PER_THREAD(cudaLaunchKernel)
GPUSIM_PER_THREAD(cudaLaunchHostFunc)
GPUSIM_PER_THREAD(cudaMallocAsync)
GPUSIM_PER_THREAD(cudaFreeAsync)
GPUSIM_PER_THREAD(cudaMemcpyAsync)
GPUSIM_PER_THREAD(cudaMemcpy2DAsync)
GPUSIM_PER_THREAD(cudaMemcpyBatchAsync)
GPUSIM_PER_THREAD(cudaMemcpyToSymbolAsync)
GPUSIM_PER_THREAD(cudaMemcpyFromSymbolAsync)
GPUSIM_PER_THREAD(cudaMemsetAsync)
GPUSIM_PER_THREAD(cudaStreamQuery)
GPUSIM_PER_THREAD(cudaStreamSynchronize)
GPUSIM_PER_THREAD(cudaStreamWaitEvent)
GPUSIM_PER_THREAD(cudaStreamAddCallback)
GPUSIM_PER_THREAD(cudaStreamGetFlags)
GPUSIM_PER_THREAD(cudaStreamGetPriority)
GPUSIM_PER_THREAD(cudaStreamGetDevice)
GPUSIM_PER_THREAD(cudaStreamBeginCapture)
GPUSIM_PER_THREAD(cudaStreamEndCapture)
GPUSIM_PER_THREAD(cudaStreamIsCapturing)
GPUSIM_PER_THREAD(cudaStreamGetCaptureInfo)
GPUSIM_PER_THREAD(cudaEventRecord)
GPUSIM_PER_THREAD(cudaEventRecordWithFlags)
GPUSIM_PER_THREAD(cudaGraphUpload)
GPUSIM_PER_THREAD(cudaGraphLaunch)

extern "C" cudaError_t cudaLaunchKernelExC_ptsz(const cudaLaunchConfig_t* config, const void* function,
                                                void** arguments) {
  if (!config) return cudaErrorInvalidValue;
  cudaLaunchConfig_t own = *config;
  own.stream = redirect(own.stream);
  return cudaLaunchKernelExC(&own, function, arguments);
}
