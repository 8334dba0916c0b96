// Kernels whose time depends on what their buffers hold.
#include "hip_shim.h"

extern "C" __global__ __launch_bounds__(256) void gather(float* out, const float* table, const int* indices) {
  int i = blockIdx.x * 256 + threadIdx.x;
  out[i] = table[indices[i]];
}

// One workgroup for each sequence, whose rows lie in pages.
extern "C" __global__ __launch_bounds__(256) void paged_sum(float* out, const float4* rows, const int* pages,
                                                            const int* lengths, int most_pages) {
  float sum = 0;
#pragma nounroll
  for (int page = 0; page < lengths[blockIdx.x]; ++page) {
    float4 row = rows[pages[blockIdx.x * most_pages + page] * 256 + threadIdx.x];
    sum += row.x + row.y + row.z + row.w;
  }
  out[blockIdx.x * 256 + threadIdx.x] = sum;
}

// The indices reach the lanes that use them through LDS.
extern "C" __global__ __launch_bounds__(256) void look_up_in_lds(float* out, const int* indices) {
  __shared__ float table[2048];
  __shared__ int staged[256];
  for (int i = threadIdx.x; i < 2048; i += 256) table[i] = i;
  staged[threadIdx.x] = indices[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = table[staged[threadIdx.x ^ 64]];
}

// It counts its own data down, so a second run on the same memory would end at once.
extern "C" __global__ __launch_bounds__(64) void count_down(volatile int* counts) {
  int i = blockIdx.x * 64 + threadIdx.x;
#pragma nounroll
  while (counts[i] > 0) counts[i] = counts[i] - 1;
}

extern "C" __global__ __launch_bounds__(64) void take_tickets(float* out, int* counter, int tiles) {
  for (;;) {
    int tile = threadIdx.x == 0 ? atomicAdd(counter, 1) : 0;
    tile = __builtin_amdgcn_readfirstlane(tile);
    if (tile >= tiles) return;
    out[tile * 64 + threadIdx.x] = tile;
  }
}

// Each workgroup waits for the one before.
extern "C" __global__ __launch_bounds__(64) void relay(int* flags) {
  while (__hip_atomic_load(flags + blockIdx.x, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) == 0) {
  }
  __hip_atomic_store(flags + blockIdx.x + 1, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ __noinline__ float twice(float x) { return x + x; }
__device__ __noinline__ float root(float x) { return __builtin_sqrtf(x); }

extern "C" __global__ __launch_bounds__(64) void call_by_pointer(float* values, const int* choice) {
  float (*volatile function)(float) = *choice ? root : twice;
  values[threadIdx.x] = function(values[threadIdx.x]);
}

extern "C" __global__ __launch_bounds__(256) void copy(float* out, const float* in) {
  out[blockIdx.x * 256 + threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
}

extern "C" __global__ __launch_bounds__(256) void embed(float* out, const float* table, const int* rows, int width) {
  for (int i = threadIdx.x; i < width / 64; i += 256) out[blockIdx.x * width + i] = table[rows[blockIdx.x] * width + i];
}

extern "C" __global__ __launch_bounds__(256) void if_heavy(float* out, const int* indices, const float* weights) {
  if (weights[threadIdx.x] > 0.5f) out[indices[threadIdx.x]] = 1;
}

// Only a workgroup near the end looks at the data.
extern "C" __global__ __launch_bounds__(64) void one_loops(volatile float* out, const int* length) {
  for (int i = 0; blockIdx.x == gridDim.x - 3 && i < *length; ++i) out[threadIdx.x] = i;
}

extern "C" __global__ __launch_bounds__(256) void last_block(volatile float* parts, unsigned* arrived) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = 1;
    __threadfence();
    is_last = atomicAdd(arrived, 1u) == gridDim.x - 1;
  }
  __syncthreads();
  for (int i = threadIdx.x; is_last && i < gridDim.x; i += 256) parts[i] = parts[i] + 1;
}
