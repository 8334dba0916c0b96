// A stream-K fix-up. Workgroup 0 owns the tile, and adds each other workgroup's part once its flag is up.
// The parts and the flags are all read and written at device scope, so no cache operation is needed.
//
// gpus: gfx1201 gfx1250
// mistake 1: the wait before the flag is for loads, not stores [global-race] https://github.com/ROCm/rocm-libraries/issues/12341
#include "hand_off.h"

BUILT_IN unsigned scalar_load(unsigned* at) {
  unsigned value;
  asm volatile("s_load_b32 %0, %1, 0 scope:SCOPE_DEV\n s_wait_kmcnt 0" : "=s"(value) : "s"(at) : "memory");
  return value;
}

KERNEL(stream_k_store_wait) {
  unsigned thread = threadIdx.x, group = blockIdx.x;
  unsigned sum = in[group * THREADS + thread];
  if (group != 0) {
    store_relaxed(work + group * THREADS + thread, sum);
#if MISTAKE == 1
    asm volatile("s_wait_loadcnt 0" ::: "memory");
#else
    asm volatile("s_wait_storecnt 0" ::: "memory");
#endif
    __builtin_amdgcn_s_barrier();
    if (thread == 0) store_relaxed(flags + group, 1);
    return;
  }
  for (unsigned other = 1; other < gridDim.x; ++other) {
    while (scalar_load(flags + other) != 1) {}
    sum += load_relaxed(work + other * THREADS + thread);
  }
  out[thread] = sum;
}
