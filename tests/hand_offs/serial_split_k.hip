// Split-K in which the workgroups add to the tile in turn, and a semaphore says whose turn it is. The report is of CUDA code.
//
// gpus: gfx90a gfx942
// mistake 1: a barrier comes before the semaphore, but no fence [global-race] https://github.com/NVIDIA/Fuser/pull/2391
#include "hand_off.h"

KERNEL(serial_split_k) {
  unsigned thread = threadIdx.x, group = blockIdx.x;
  if (thread == 0) {
    while (__scoped_atomic_load_n(flags, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) != group) {}
  }
  __syncthreads();
  out[thread] += in[group * THREADS + thread];
#if MISTAKE != 1
  __threadfence();
#endif
  __syncthreads();
  if (thread == 0) store_relaxed(flags, group + 1);
}
