// The classic last-block reduction. The report is of CUDA code.
//
// gpus: gfx90a gfx942 gfx1100
// mistake 1: there is a fence before the counter, and none after it [global-race] https://github.com/pytorch/pytorch/pull/128455
#include "hand_off.h"

KERNEL(two_stage_reduction) {
  unsigned element = blockIdx.x * THREADS + threadIdx.x;
  work[element] = in[element];
  __threadfence();
  if (!arrives_last(flags)) return;
#if MISTAKE != 1
  __threadfence();
#endif
  out[threadIdx.x] = sum_of_parts(work);
}
