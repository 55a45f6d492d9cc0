#pragma once

// Marks code that the CPU and the GPU share. It is always inlined, so that each caller's instruction set applies.
#ifdef __CUDACC__
#define PIXTRACK_INLINE __host__ __device__ __forceinline__
#define PIXTRACK_UNROLL _Pragma("unroll")
#else
#define PIXTRACK_INLINE inline __attribute__((always_inline))
#define PIXTRACK_UNROLL _Pragma("GCC unroll 16")
#endif
