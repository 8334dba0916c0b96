// The kernels that the advice was built on. tests/advised_kernels.py says what the labels mean.
#include "hip_shim.h"

// kernel: transpose_tile
// launch: --grid 64,64 --workgroup-size 32,32 --arg 16=2048
// gpu: gfx1100
// advice: bank-conflict
extern "C" __global__ void transpose_tile(const float* in, float* out, int n) {
  __shared__ float tile[32][FOLLOWED ? 33 : 32];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x];
  __syncthreads();
  out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y];
}

// kernel: gram_matrix
// launch: --grid 32,38 --workgroup-size 64,4 --arg 16=256
// advice: bank-conflict
extern "C" __global__ __launch_bounds__(256) void gram_matrix(const float* in, float* out, int depth) {
  __shared__ float left[64][64], right[64][64];
  int x = threadIdx.x, y = threadIdx.y;
  float sums[4] = {};
  for (int k = 0; k < depth; k += 64) {
    for (int row = y; row < 64; row += 4) {
      left[row][x] = in[(blockIdx.y * 64 + row) * depth + k + x];
      right[row][FOLLOWED ? x ^ row % 32 : x] = in[(blockIdx.x * 64 + row) * depth + k + x];
    }
    __syncthreads();
#pragma nounroll
    for (int i = 0; i < 64; ++i)
      for (int part = 0; part < 4; ++part) sums[part] += left[4 * y + part][i] * right[x][FOLLOWED ? i ^ x % 32 : i];
    __syncthreads();
  }
  for (int part = 0; part < 4; ++part)
    out[((blockIdx.y * 16 + 4 * y + part) * gridDim.x + blockIdx.x) * 64 + x] = sums[part];
}

// kernel: row_sums
// launch: --grid 608 --workgroup-size 256 --arg 16=128 --arg 20=155648
// advice: coalescing
extern "C" __global__ void row_sums(const float* in, float* out, int columns, int rows) {
  int row = blockIdx.x * 256 + threadIdx.x;
  float sum = 0;
  for (int column = 0; column < columns; ++column) sum += in[FOLLOWED ? column * rows + row : row * columns + column];
  out[row] = sum;
}

// kernel: many_sums
// launch: --grid 1216 --workgroup-size 256 --arg 16=16
// advice: spills
extern "C" __global__ __launch_bounds__(FOLLOWED ? 256 : 1024)
void many_sums(const float* in, float* out, int steps) {
  int thread = blockIdx.x * 256 + threadIdx.x;
  float sums[160] = {};
  for (int step = 0; step < steps; ++step) {
    float value = in[step * gridDim.x * 256 + thread];
#pragma unroll
    for (int i = 0; i < 160; ++i) sums[i] = sums[i] * value + (i + 1);
  }
  float total = 0;
#pragma unroll
  for (int i = 0; i < 160; ++i) total = total * total + sums[i];
  out[thread] = total;
}

// kernel: staged_scale
// launch: --grid 4864 --workgroup-size 256 --lds 36864
// followed launch: --lds 32768
// advice: occupancy
extern "C" __global__ void staged_scale(const float* in, float* out) {
  extern __shared__ float stage[];
  int at = blockIdx.x * 256 + threadIdx.x;
  stage[threadIdx.x] = in[at];
  __syncthreads();
  out[at] = 2 * stage[255 - threadIdx.x];
}

// kernel: publish_sums
// launch: --grid 608 --workgroup-size 256
// advice: fence
extern "C" __global__ void publish_sums(const float* in, float* out, int* done) {
  int at = blockIdx.x * 256 + threadIdx.x;
  out[at] = 2 * in[at];
  if (FOLLOWED)
    __builtin_amdgcn_s_waitcnt(0);
  else
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (FOLLOWED) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  atomicAdd(done, 1);
}

// kernel: iterate_map
// launch: --grid 320 --workgroup-size 1024 --arg 8=380
// followed launch: --grid 304 --arg 8=400
// advice: tail
extern "C" __global__ void iterate_map(float* out, int steps) {
  float value = threadIdx.x;
  for (int step = 0; step < steps; ++step) value = 3.7f * value * (1 - value);
  out[blockIdx.x * 1024 + threadIdx.x] = value;
}

// kernel: masked_copies
// launch: --grid 304 --workgroup-size 256 --arg 16=1024 --arg 20=1
// gpu: gfx950
// advice: waits
extern "C" __global__ void masked_copies(float* out, const unsigned long* peers, int n, int me) {
  typedef const __attribute__((address_space(1))) float* Source;
  int t = threadIdx.x;
#pragma nounroll
  for (int step = 1; step < 8; step++) {
    Source from = (Source)peers[(me + step + t) & 7];
    if (FOLLOWED) __builtin_amdgcn_s_waitcnt(0x0f70);
#pragma unroll
    for (int part = 0; part < 4; part++)
      if (t + part * 256 < n) out[step * 1024 + part * 256 + t] = from[part * 256 + t];
  }
}
