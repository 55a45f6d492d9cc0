#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

/// The test program runs the scenario that its first argument names.
using Scenario = void (*)();

inline std::map<std::string, Scenario>& scenarios() {
  static std::map<std::string, Scenario> all;
  return all;
}

#define SCENARIO(name)                                                         \
  static void name##Scenario();                                                \
  static const bool name##Known = (scenarios()[#name] = name##Scenario, true); \
  static void name##Scenario()

inline void expect(bool condition, const char* text, int line) {
  if (condition) return;
  std::fprintf(stderr, "line %d: expected %s; the last error is %s\n", line, text,
               cudaGetErrorName(cudaGetLastError()));
  std::exit(1);
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == cudaSuccess)

template <class T = int>
T* allocate(size_t count) {
  T* pointer = nullptr;
  OK(cudaMalloc(&pointer, count * sizeof(T)));
  return pointer;
}

template <class T = int>
T* zeros(size_t count) {
  T* pointer = allocate<T>(count);
  OK(cudaMemset(pointer, 0, count * sizeof(T)));
  OK(cudaDeviceSynchronize());
  return pointer;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* pointer = allocate<T>(values.size());
  OK(cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return pointer;
}

template <class T>
std::vector<T> download(const T* pointer, size_t count) {
  std::vector<T> values(count);
  OK(cudaMemcpy(values.data(), pointer, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}
