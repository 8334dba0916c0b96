// What the kernels of this folder share. -DMISTAKE=N switches on a kernel's Nth mistake, and 0 none.
#pragma once

#include "hip_shim.h"

constexpr unsigned THREADS = 128;

#define KERNEL(name)                                                                                              \
  extern "C" __global__ __launch_bounds__(THREADS) void name(const unsigned* in, unsigned* work, unsigned* flags, \
                                                             unsigned* out)

BUILT_IN unsigned load_relaxed(unsigned* at) {
  return __scoped_atomic_load_n(at, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
BUILT_IN void store_relaxed(unsigned* at, unsigned value) {
  __scoped_atomic_store_n(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// Thread 0 counts its workgroup as arrived, and tells the other threads whether it was the last.
BUILT_IN bool arrives_last(unsigned* counter) {
  __shared__ bool last;
  __syncthreads();
  if (threadIdx.x == 0) last = atomicAdd(counter, 1u) == gridDim.x - 1;
  __syncthreads();
  return last;
}

BUILT_IN unsigned sum_of_parts(unsigned* parts) {
  unsigned sum = 0;
#pragma nounroll
  for (unsigned group = 0; group < gridDim.x; ++group) sum += parts[group * THREADS + threadIdx.x];
  return sum;
}
