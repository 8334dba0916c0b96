// Each workgroup adds to one histogram. Thread 0 counts it as arrived, with a release, and waits for all the others.
// The report is of CUDA code.
//
// gpus: gfx1100 gfx1201
// mistake 1: no barrier lets the release cover the other waves [global-race] https://github.com/flashinfer-ai/flashinfer/pull/5251
#include "hand_off.h"

KERNEL(histogram_release) {
  unsigned thread = threadIdx.x, element = blockIdx.x * THREADS + thread;
  atomicAdd(work + thread, in[element]);
#if MISTAKE != 1
  __syncthreads();
#endif
  if (thread == 0) {
    __scoped_atomic_fetch_add(flags, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
    while (__scoped_atomic_load_n(flags, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) < gridDim.x) {}
  }
  __syncthreads();
  out[element] = work[thread];
}
