// A weak stub for every function of the CUDA runtime, so that calling one that gpusim lacks names it.

namespace gpusim {
void lack(const char* call);
}

#define GPUSIM_STUB(name) \
  extern "C" [[gnu::weak]] void name() { gpusim::lack(#name); }
#define GPUSIM_CALL(name) GPUSIM_STUB(name) GPUSIM_STUB(name##_ptsz) GPUSIM_STUB(name##_ptds)
#include "cuda_calls.inc"
GPUSIM_STUB(__cudaRegisterManagedVar)
GPUSIM_STUB(__cudaInitModule)
