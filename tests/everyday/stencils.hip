#include "hip_shim.h"

// The input is padded by the radius at both ends.
// kernel: stencil_1d
// launch: --workgroup-size 256 --buffer 0=random:i32:262 --buffer 8=zeros:i32:256
// mistake 1: no barrier [lds-race]
// mistake 2: the right halo is not loaded [unset-lds]
// mistake 3: the array has room for one halo [lds-bounds]
extern "C" __global__ void stencil_1d(const int* in, int* out) {
  constexpr int BLOCK = 256, RADIUS = 3;
  __shared__ int window[BLOCK + (MISTAKE == 3 ? 1 : 2) * RADIUS];
  int g = blockIdx.x * blockDim.x + threadIdx.x + RADIUS, l = threadIdx.x + RADIUS;
  window[l] = in[g];
  if (threadIdx.x < RADIUS) {
    window[l - RADIUS] = in[g - RADIUS];
    if (MISTAKE != 2) window[l + BLOCK] = in[g + BLOCK];
  }
  if (MISTAKE != 1) __syncthreads();
  int sum = 0;
  for (int d = -RADIUS; d <= RADIUS; d++) sum += window[l + d];
  out[g - RADIUS] = sum;
}

// The radius is at most 8.
// kernel: convolve_1d
// launch: --workgroup-size 128 --grid 2 --buffer 0=random:f32:200 --buffer 8=random:f32:11 --buffer 16=zeros:f32:200
// launch: --arg 24=200 --arg 28=5
// mistake 1: no barrier [lds-race]
// mistake 2: what lies outside the signal is not set [unset-lds]
// mistake 3: the load stops one halo short [unset-lds]
extern "C" __global__ void convolve_1d(const float* in, const float* taps, float* out, int n, int radius) {
  __shared__ float window[128 + 2 * 8];
  int first = blockIdx.x * 128, g = first + threadIdx.x;
  for (int i = threadIdx.x; i < 128 + (MISTAKE == 3 ? 1 : 2) * radius; i += 128) {
    int from = first + i - radius;
    if (from >= 0 && from < n) window[i] = in[from];
    else if (MISTAKE != 2) window[i] = 0;
  }
  if (MISTAKE != 1) __syncthreads();
  if (g >= n) return;
  float sum = 0;
  for (int k = 0; k <= 2 * radius; k++) sum += taps[k] * window[threadIdx.x + k];
  out[g] = sum;
}

// The sides are multiples of 16.
// kernel: heat_2d
// launch: --workgroup-size 16,16 --grid 2,2 --buffer 0=random:f32:1024 --buffer 8=zeros:f32:1024 --arg 16=32 --arg 20=32 --arg 24=0.1
// mistake 1: no barrier [lds-race]
// mistake 2: the bottom halo is not loaded [unset-lds]
// mistake 3: the tile has no row for the bottom halo [lds-bounds]
extern "C" __global__ void heat_2d(const float* u, float* next, int nx, int ny, float rate) {
  __shared__ float tile[MISTAKE == 3 ? 17 : 18][18];
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, at = y * nx + x;
  int i = threadIdx.x + 1, j = threadIdx.y + 1;
  tile[j][i] = u[at];
  if (threadIdx.x == 0) tile[j][0] = x > 0 ? u[at - 1] : 0;
  if (threadIdx.x == blockDim.x - 1) tile[j][i + 1] = x < nx - 1 ? u[at + 1] : 0;
  if (threadIdx.y == 0) tile[0][i] = y > 0 ? u[at - nx] : 0;
  if (MISTAKE != 2 && threadIdx.y == blockDim.y - 1) tile[j + 1][i] = y < ny - 1 ? u[at + nx] : 0;
  if (MISTAKE != 1) __syncthreads();
  next[at] = tile[j][i] + rate * (tile[j][i - 1] + tile[j][i + 1] + tile[j - 1][i] + tile[j + 1][i] - 4 * tile[j][i]);
}

// kernel: blur_5x5
// launch: --workgroup-size 32,8 --grid 2,2 --buffer 0=random:u8:480 --buffer 8=zeros:u8:480 --arg 16=40 --arg 20=12
// mistake 1: no barrier [lds-race]
// mistake 2: threads outside the image return before they have loaded their share [unset-lds barrier-divergence]
// mistake 3: each thread loads one pixel, which leaves out the last rows [unset-lds]
extern "C" __global__ void blur_5x5(const unsigned char* in, unsigned char* out, int width, int height) {
  constexpr int W = 32 + 4, H = 8 + 4;
  __shared__ unsigned char tile[H][W];
  int left = blockIdx.x * 32, top = blockIdx.y * 8, x = left + threadIdx.x, y = top + threadIdx.y;
  if (MISTAKE == 2 && (x >= width || y >= height)) return;
  for (int i = threadIdx.y * 32 + threadIdx.x; i < (MISTAKE == 3 ? 256 : W * H); i += 256)
    tile[i / W][i % W] = in[min(max(top + i / W - 2, 0), height - 1) * width + min(max(left + i % W - 2, 0), width - 1)];
  if (MISTAKE != 1) __syncthreads();
  int sum = 0;
  for (int dy = 0; dy < 5; dy++)
    for (int dx = 0; dx < 5; dx++) sum += tile[threadIdx.y + dy][threadIdx.x + dx];
  if (x < width && y < height) out[y * width + x] = sum / 25;
}

// The volume is padded by one cell on every side.
// kernel: laplace_3d
// launch: --workgroup-size 8,8,4 --buffer 0=random:f32:600 --buffer 8=zeros:f32:600 --arg 16=10 --arg 20=10
// mistake 1: no barrier [lds-race]
// mistake 2: the halos in z are not loaded [unset-lds]
extern "C" __global__ void laplace_3d(const float* u, float* out, int nx, int ny) {
  __shared__ float s[6][10][10];
  int i = threadIdx.x + 1, j = threadIdx.y + 1, k = threadIdx.z + 1, plane = nx * ny;
  int at = (blockIdx.z * 4 + k) * plane + (blockIdx.y * 8 + j) * nx + blockIdx.x * 8 + i;
  s[k][j][i] = u[at];
  if (i == 1) s[k][j][0] = u[at - 1], s[k][j][9] = u[at + 8];
  if (j == 1) s[k][0][i] = u[at - nx], s[k][9][i] = u[at + 8 * nx];
  if (MISTAKE != 2 && k == 1) s[0][j][i] = u[at - plane], s[5][j][i] = u[at + 4 * plane];
  if (MISTAKE != 1) __syncthreads();
  out[at] = s[k][j][i - 1] + s[k][j][i + 1] + s[k][j - 1][i] + s[k][j + 1][i] + s[k - 1][j][i] + s[k + 1][j][i] - 6 * s[k][j][i];
}

// kernel: relax_steps
// launch: --workgroup-size 192 --buffer 0=random:f32:192 --arg 8=3 --arg 12=0.5
// mistake 1: no barrier between a step's reads and its writes [lds-race]
// mistake 2: no barrier at the end of a step [lds-race]
// mistake 3: the last thread reads past the end [lds-bounds]
extern "C" __global__ void relax_steps(float* rods, int steps, float damping) {
  constexpr int CELLS = 192;
  __shared__ float rod[CELLS];
  int t = threadIdx.x;
  rod[t] = rods[blockIdx.x * CELLS + t];
  __syncthreads();
  if (damping > 0.0f && damping < 1.0f) {
    for (int step = 0; step < steps; step++) {
      float left = t > 0 ? rod[t - 1] : 0, right = MISTAKE == 3 || t < CELLS - 1 ? rod[t + 1] : 0;
      if (MISTAKE != 1) __syncthreads();
      rod[t] += damping * (0.5f * (left + right) - rod[t]);
      if (MISTAKE != 2) __syncthreads();
    }
  }
  rods[blockIdx.x * CELLS + t] = rod[t];
}

// kernel: differences
// launch: --workgroup-size 512 --lds 2052 --buffer 0=random:f32:500 --buffer 8=zeros:f32:500 --arg 16=500
// mistake 1: no barrier [lds-race]
// mistake 2: the first word is not set [unset-lds]
extern "C" __global__ void differences(const float* in, float* out, int n) {
  extern __shared__ float shifted[];
  int t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
  if (g < n) shifted[t + 1] = in[g];
  if (MISTAKE != 2 && t == 0) shifted[0] = g > 0 ? in[g - 1] : 0;
  if (MISTAKE != 1) __syncthreads();
  if (g < n) out[g] = shifted[t + 1] - shifted[t];
}
