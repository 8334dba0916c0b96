// A last-block reduction that needs no release, since each wave writes its part through to memory and waits for it.
//
// gpus: gfx942
// mistake 1: the acquire was dropped with the release [global-race] https://github.com/pytorch/pytorch/pull/193321
#include "hand_off.h"

KERNEL(committed_stores) {
  unsigned element = blockIdx.x * THREADS + threadIdx.x;
  store_relaxed(work + element, in[element]);
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
  if (!arrives_last(flags)) return;
#if MISTAKE != 1
  __threadfence();
#endif
  out[threadIdx.x] = sum_of_parts(work);
}
