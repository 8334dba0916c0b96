// A scan with decoupled look-back. Each workgroup publishes the sum of its tile, and then that of all tiles up to its own.
// The report is of Julia code, which failed on an NVIDIA GPU.
//
// gpus: gfx90a gfx942 gfx1100
// mistake 1: the sums are plain and unfenced [global-race] https://github.com/JuliaGPU/AcceleratedKernels.jl/pull/98
#include "hand_off.h"

enum Status : unsigned { NOTHING, OWN_SUM, PREFIX };

BUILT_IN unsigned* slot(unsigned* sums, unsigned group, unsigned status) { return sums + 2 * group + (status == PREFIX); }

BUILT_IN void publish(unsigned* sums, unsigned* flags, Status status, unsigned sum) {
#if MISTAKE == 1
  *slot(sums, blockIdx.x, status) = sum;
#else
  store_relaxed(slot(sums, blockIdx.x, status), sum);
  __threadfence();
#endif
  store_relaxed(flags + blockIdx.x, status);
}

BUILT_IN unsigned look_back(unsigned* sums, unsigned* flags) {
  unsigned before = 0, status = NOTHING;
  for (unsigned other = blockIdx.x; other-- > 0 && status != PREFIX;) {
    while ((status = load_relaxed(flags + other)) == NOTHING) {}
#if MISTAKE == 1
    before += *slot(sums, other, status);
#else
    __threadfence();
    before += load_relaxed(slot(sums, other, status));
#endif
  }
  return before;
}

KERNEL(look_back_scan) {
  __shared__ unsigned tile[THREADS], before;
  unsigned thread = threadIdx.x, element = blockIdx.x * THREADS + thread;
  tile[thread] = in[element];
  __syncthreads();
  unsigned sum = 0;
#pragma nounroll
  for (unsigned other = 0; other <= thread; ++other) sum += tile[other];
  if (thread == blockDim.x - 1) {
    publish(work, flags, OWN_SUM, sum);
    before = look_back(work, flags);
    publish(work, flags, PREFIX, before + sum);
  }
  __syncthreads();
  out[element] = before + sum;
}
