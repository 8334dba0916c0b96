// Kernels that were written once the advice was built. tests/advised_kernels.py says what the labels mean.
#include "hip_shim.h"

// kernel: move_particles
// launch: --grid 8192 --workgroup-size 256 --arg 8=0x3c23d70a
// advice: coalescing
struct Particle {
  float x, y, z, mass, vx, vy, vz, charge;
};
extern "C" __global__ void move_particles(Particle* particles, float dt) {
  int i = blockIdx.x * 256 + threadIdx.x;
#if FOLLOWED
  float* fields = (float*)particles;
  fields[i] += dt * fields[4 * gridDim.x * 256 + i];
#else
  particles[i].x += dt * particles[i].vx;
#endif
}

// kernel: transpose_plain
// launch: --grid 64,256 --workgroup-size 32,8 --arg 16=2048
// followed launch: --grid 64,64
// gpu: gfx1201
// advice: coalescing
extern "C" __global__ void transpose_plain(const float* in, float* out, int n) {
#if FOLLOWED
  __shared__ float tile[32][33];
  int x = threadIdx.x;
  for (int i = 0, y = threadIdx.y; i < 4; ++i, y += 8) tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x];
  __syncthreads();
  for (int i = 0, y = threadIdx.y; i < 4; ++i, y += 8)
    out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y];
#else
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  out[x * n + y] = in[y * n + x];
#endif
}

// kernel: blur_columns
// launch: --grid 64,64 --workgroup-size 16,16 --arg 16=1024
// followed launch: --grid 32,128 --workgroup-size 32,8
// gpu: gfx1030
// advice: coalescing
extern "C" __global__ void blur_columns(const float* in, float* out, int width) {
  int x = blockIdx.x * (FOLLOWED ? 32 : 16) + threadIdx.x, y = blockIdx.y * (FOLLOWED ? 8 : 16) + threadIdx.y;
  int row = FOLLOWED ? y : x, column = FOLLOWED ? x : y;
  float sum = 0;
  for (int i = 0; i < 5; ++i) sum += in[(row + i) * width + column];
  out[row * width + column] = sum / 5;
}

// kernel: tiled_product
// launch: --grid 32,32 --workgroup-size 32,32 --arg 24=1024
// gpu: gfx90a
// advice: bank-conflict
extern "C" __global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32][32], right[32][FOLLOWED ? 36 : 32];
  int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k += 32) {
    left[y][x] = a[(blockIdx.y * 32 + y) * n + k + x];
    right[y][x] = b[(blockIdx.x * 32 + y) * n + k + x];
    __syncthreads();
    for (int i = 0; i < 32; ++i) sum += left[y][i] * right[x][i];
    __syncthreads();
  }
  c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}

// kernel: scan_rows
// launch: --grid 4096 --workgroup-size 64
// gpu: gfx1201
// advice: bank-conflict
extern "C" __global__ __launch_bounds__(64) void scan_rows(const float* in, float* out) {
  __shared__ float rows[64][32];
  int t = threadIdx.x, first = blockIdx.x * 2048;
  auto at = [&](int r, int c) -> float& { return rows[r][FOLLOWED ? c ^ r % 32 : c]; };
  for (int i = t; i < 2048; i += 64) at(i / 32, i % 32) = in[first + i];
  __syncthreads();
#pragma nounroll
  for (int i = 1; i < 32; ++i) at(t, i) += at(t, i - 1);
  __syncthreads();
  for (int i = t; i < 2048; i += 64) out[first + i] = at(i / 32, i % 32);
}

// kernel: filter_taps
// launch: --grid 2048 --workgroup-size 256
// advice: spills
extern "C" __global__ __launch_bounds__(256) void filter_taps(const float* in, float* out) {
  int i = blockIdx.x * 256 + threadIdx.x, count = gridDim.x * 256;
  float window[48];
#pragma unroll FOLLOWED ? 48 : 1
  for (int k = 0; k < 48; ++k) window[k] = in[k * count + i];
  float sum = 0;
#pragma unroll FOLLOWED ? 48 : 1
  for (int k = 0; k < 48; ++k) sum += window[k] * window[47 - k];
  out[i] = sum;
}

// kernel: outer_products
// launch: --grid 880 --workgroup-size 128 --arg 24=32
// gpu: gfx90a
// advice: spills
extern "C" __global__ __launch_bounds__(FOLLOWED ? 128 : 1024)
void outer_products(const float* a, const float* b, float* out, int depth) {
  int i = blockIdx.x * 128 + threadIdx.x, count = gridDim.x * 128;
  float sums[12][12] = {};
  for (int k = 0; k < depth; ++k) {
    float left[12], right[12];
#pragma unroll
    for (int j = 0; j < 12; ++j)
      left[j] = a[(k * 12 + j) * 128 + threadIdx.x], right[j] = b[(k * 12 + j) * 128 + threadIdx.x];
#pragma unroll
    for (int j = 0; j < 144; ++j) sums[j / 12][j % 12] += left[j / 12] * right[j % 12];
  }
#pragma unroll
  for (int j = 0; j < 144; ++j) out[j * count + i] = sums[j / 12][j % 12];
}

// kernel: block_maximum
// launch: --grid 8192 --workgroup-size 128
// advice: occupancy
extern "C" __global__ __launch_bounds__(128) void block_maximum(const float* in, float* out) {
  __shared__ float best[FOLLOWED ? 4096 : 6144];
  int t = threadIdx.x;
  best[t] = fmaxf(in[blockIdx.x * 256 + t], in[blockIdx.x * 256 + 128 + t]);
  for (int half = 64; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) best[t] = fmaxf(best[t], best[t + half]);
  }
  if (t == 0) out[blockIdx.x] = best[0];
}

// kernel: reverse_blocks
// launch: --grid 2048 --workgroup-size 256
// gpu: gfx950
// advice: fence
extern "C" __global__ void reverse_blocks(const float* in, float* staging, float* out) {
  int first = blockIdx.x * 256, t = threadIdx.x;
  staging[first + t] = in[first + t] + 1;
  if (!FOLLOWED) __threadfence();
  __syncthreads();
  out[first + t] = staging[first + 255 - t];
}

// kernel: orbit_steps
// launch: --grid 100 --workgroup-size 1024 --arg 8=960
// followed launch: --grid 96 --arg 8=1000
// gpu: gfx1100
// advice: tail
extern "C" __global__ void orbit_steps(float* out, int samples) {
  int thread = blockIdx.x * 1024 + threadIdx.x;
  float sum = 0;
  for (int sample = 0; sample < samples; ++sample) sum += __sinf(thread + sample * 0.01f) * __cosf(sample * 0.02f);
  out[thread] = sum;
}
