// Split-K in which every workgroup adds to the tile with buffer atomics. The compiler emits their cache bits as they are given.
//
// gpus: gfx1250
// mistake 1: the bits are 0, which is the scope of one compute unit [global-race] https://github.com/ROCm/rocm-libraries/pull/10378
#include "hand_off.h"

constexpr int SCOPE_CU = 0, SCOPE_DEV = 2 << 3;

KERNEL(atomic_split_k) {
  auto tile = __builtin_amdgcn_make_buffer_rsrc(out, 0, 4 * THREADS, 0);
  unsigned part = in[blockIdx.x * THREADS + threadIdx.x];
  __builtin_amdgcn_raw_ptr_buffer_atomic_add_i32(part, tile, 4 * threadIdx.x, 0, MISTAKE == 1 ? SCOPE_CU : SCOPE_DEV);
}
