# Turns CUDA on, and sets PIXTRACK_CUDA, if CUDA_BASE holds a toolkit.
set(CUDA_BASE "/usr/local/cuda" CACHE PATH "The CUDA toolkit's folder")
set(CUDA_ARCH "75 90" CACHE STRING "Compute capabilities to build for, each with PTX")
set(USER_CUDAFLAGS "" CACHE STRING "Extra flags for nvcc")

if(NOT EXISTS "${CUDA_BASE}/bin/nvcc")
  message(STATUS "No nvcc in ${CUDA_BASE}/bin: building the CPU programs only (set CUDA_BASE to change that)")
  set(PIXTRACK_CUDA OFF)
  return()
endif()

set(PIXTRACK_CUDA ON)
set(CMAKE_CUDA_COMPILER "${CUDA_BASE}/bin/nvcc")
set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
separate_arguments(CMAKE_CUDA_ARCHITECTURES UNIX_COMMAND "${CUDA_ARCH}")
set(CMAKE_CUDA_STANDARD 20)
# gpusim needs a shared runtime and readable PTX; identical bits need contraction off.
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
set(CMAKE_CUDA_FLAGS "--no-compress --fmad=false -lineinfo --expt-relaxed-constexpr")
string(APPEND CMAKE_CUDA_FLAGS " -Xcompiler=-Wall,-Wextra,-ffp-contract=off ${USER_CUDAFLAGS}")
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
# CMake before 3.25.2 does not know nvcc's flag.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
