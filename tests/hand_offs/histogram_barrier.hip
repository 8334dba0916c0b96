// Each workgroup adds to one histogram, waits at a barrier of the whole grid, and reads the histogram back, as a radix select does.
//
// gpus: gfx942 gfx950
// mistake 1: the other waves' atomics are in flight as thread 0 arrives [global-race] https://github.com/ROCm/aiter/pull/4841
// mistake 2: the last workgroup releases the others, and never acquires [global-race] https://github.com/ROCm/aiter/pull/4841
// mistake 3: both, as it was shipped [global-race] https://github.com/ROCm/aiter/pull/4841
#include "hand_off.h"

KERNEL(histogram_barrier) {
  unsigned thread = threadIdx.x, element = blockIdx.x * THREADS + thread;
  unsigned *arrivals = flags, *done = flags + 32;
  atomicAdd(work + thread, in[element]);
#if MISTAKE != 1 && MISTAKE != 3
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
  if (arrives_last(arrivals)) {
    if (thread == 0) __atomic_store_n(done, 1, __ATOMIC_RELEASE);
#if MISTAKE != 2 && MISTAKE != 3
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    __syncthreads();
#endif
  } else {
    if (thread == 0) {
      while (__atomic_load_n(done, __ATOMIC_ACQUIRE) == 0) __builtin_amdgcn_s_sleep(1);
    }
    __syncthreads();
  }
  out[element] = work[thread];
}
