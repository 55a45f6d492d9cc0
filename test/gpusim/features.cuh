// Correct programs, each of which needs something that is easy to get wrong.

#pragma once

#include <algorithm>
#include <cmath>
#include <cub/block/block_radix_sort.cuh>
#include <numeric>

#include "gpusim/scenario.cuh"

__global__ void sortBlock(int* keys) {
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  __shared__ Sort::TempStorage scratch;
  int mine[2] = {keys[2 * threadIdx.x], keys[2 * threadIdx.x + 1]};
  Sort(scratch).Sort(mine);
  reinterpret_cast<int2*>(keys)[threadIdx.x] = {mine[0], mine[1]};
}

SCENARIO(blockSort) {
  std::vector<int> keys(128);
  for (unsigned i = 0; i < keys.size(); ++i) keys[i] = int(i * 2654435761u);
  int* device = upload(keys);
  sortBlock<<<1, 64>>>(device);
  std::sort(keys.begin(), keys.end());
  EXPECT(download(device, keys.size()) == keys);
}

struct Table {
  int values[1000];
  int* out;
};

__constant__ int kOffsets[2] = {100, 200};
__device__ int scale = 1;

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ int lookUp(const Table& table, int i) { return table.values[i * 9]; }
__device__ int twice(int x) { return 2 * x; }
__device__ int negative(int x) { return -x; }
__device__ int (*functions[2])(int) = {twice, negative};

__global__ void callAll(const __grid_constant__ Table table) {
  extern __shared__ int staged[];
  const int t = threadIdx.x;
  if (t >= 40) return;
  staged[t] = fibonacci(t % 10) + lookUp(table, t);
  __syncthreads();
  if (__syncthreads_count(1) != 40) __trap();
  table.out[t] = functions[t % 2](staged[39 - t]) * scale + kOffsets[t % 2];
}

SCENARIO(calls) {
  Table table{{}, allocate(40)};
  std::iota(table.values, table.values + 1000, 0);
  const int three = 3, numbers[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34};
  OK(cudaMemcpyToSymbol(scale, &three, sizeof three));
  callAll<<<1, 96, 40 * sizeof(int)>>>(table);
  const auto out = download(table.out, 40);
  for (int t = 0; t < 40; ++t)
    EXPECT(out[t] == (numbers[(39 - t) % 10] + (39 - t) * 9) * (t % 2 ? -3 : 6) + (t % 2 ? 200 : 100));
}

__global__ void library(double* x) {
  x[threadIdx.x] = sin(x[threadIdx.x]) + expf(threadIdx.x) * atan2f(threadIdx.x, -2);
}

SCENARIO(mathLibrary) {
  const std::vector<double> x{0.5, -3, 1e6, 1e22};
  double* device = upload(x);
  library<<<1, 4>>>(device);
  const auto out = download(device, 4);
  for (int t = 0; t < 4; ++t) EXPECT(std::abs(out[t] - std::sin(x[t]) - std::exp(t) * std::atan2(t, -2)) < 1e-4);
}

/// Every thread takes a lock, and then each block waits for the one before it.
__global__ void waitForOthers(volatile int* state) {
  while (atomicCAS(const_cast<int*>(state), 0, 1) != 0) {
  }
  state[1] = state[1] + 1;
  __threadfence();
  state[0] = 0;
  if (threadIdx.x > 0) return;
  while (state[2] != int(blockIdx.x)) {
  }
  state[2] = blockIdx.x + 1;
}

SCENARIO(spinning) {
  int* state = zeros(3);
  waitForOthers<<<5, 34>>>(state);
  EXPECT(download(state, 3) == std::vector({0, 5 * 34, 5}));
}

__global__ void greet() { printf("%s %d %5.2f %lld%%\n", "thread", threadIdx.x, 0.5f, 1ll << 40); }

SCENARIO(print) { greet<<<1, 2>>>(); }

__global__ void takeTickets(int* tickets) {
  tickets[1 + atomicAdd(tickets, 1)] = blockIdx.x * blockDim.x + threadIdx.x;
}

SCENARIO(order) {
  int* tickets = zeros(513);
  takeTickets<<<8, 64>>>(tickets);
  for (int thread : download(tickets + 1, 512)) std::printf("%d\n", thread);
}
