#include "hip_shim.h"

// kernel: matmul_tiled
// launch: --workgroup-size 16,16 --grid 2,2 --buffer 0=random:f32:800 --buffer 8=random:f32:800 --buffer 16=zeros:f32:400
// launch: --arg 24=20 --arg 28=20 --arg 32=24
// mistake 1: no barrier before the next tiles are loaded [lds-race]
// mistake 2: threads outside the result return early [unset-lds barrier-divergence]
// mistake 3: no barrier after the tiles are loaded [lds-race]
extern "C" __global__ void matmul_tiled(const float* A, const float* B, float* C, int M, int N, int K) {
  constexpr int TILE = 16;
  __shared__ float As[TILE][TILE], Bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  if (MISTAKE == 2 && (row >= M || col >= N)) return;
  float sum = 0;
  for (int k0 = 0; k0 < K; k0 += TILE) {
    if (row < M && k0 + tx < K) As[ty][tx] = A[row * K + k0 + tx];
    else As[ty][tx] = 0;
    if (col < N && k0 + ty < K) Bs[ty][tx] = B[(k0 + ty) * N + col];
    else Bs[ty][tx] = 0;
    if (MISTAKE != 3) __syncthreads();
    for (int k = 0; k < TILE; k++) sum += As[ty][k] * Bs[k][tx];
    if (MISTAKE != 1) __syncthreads();
  }
  if (row < M && col < N) C[row * N + col] = sum;
}

// The sizes are multiples of the tile's.
// kernel: matmul_blocked
// launch: --workgroup-size 256 --buffer 0=random:f32:1024 --buffer 8=random:f32:1024 --buffer 16=zeros:f32:4096
// launch: --arg 24=64 --arg 28=16 --arg 32=1.0 --arg 36=0.5
// mistake 1: no barrier after the tiles are loaded [lds-race]
// mistake 2: only half of each tile is loaded [unset-lds]
// mistake 3: the accumulators start unset [unset-register]
extern "C" __global__ __launch_bounds__(256) void matmul_blocked(const float* A, const float* B, float* C, int N, int K, float alpha,
                                                                 float beta) {
  constexpr int BM = 64, BN = 64, BK = 8;
  __shared__ float As[BK][BM], Bs[BK][BN];
  int row = threadIdx.x / 16 * 4, col = threadIdx.x % 16 * 4;
  A += blockIdx.y * BM * K, B += blockIdx.x * BN, C += blockIdx.y * BM * N + blockIdx.x * BN;
  float acc[4][4];
  if (MISTAKE != 3) __builtin_memset(acc, 0, sizeof acc);
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int i = threadIdx.x; i < (MISTAKE == 2 ? 256 : BM * BK); i += 256) {
      As[i % BK][i / BK] = A[i / BK * K + k0 + i % BK];
      Bs[i / BN][i % BN] = B[(k0 + i / BN) * N + i % BN];
    }
    if (MISTAKE != 1) __syncthreads();
#pragma unroll 2
    for (int k = 0; k < BK; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) acc[i][j] += As[k][row + i] * Bs[k][col + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) C[(row + i) * N + col + j] = alpha * acc[i][j] + beta * C[(row + i) * N + col + j];
}

// The matrices are square, and their width is a multiple of 16.
// kernel: matmul_double_buffered
// launch: --workgroup-size 16,16 --buffer 0=random:f32:2304 --arg 8=48 --buffer 16=random:f32:2304 --arg 24=48
// launch: --buffer 32=zeros:f32:2304 --arg 40=48
// mistake 1: no barrier after the first tiles are loaded [lds-race]
// mistake 2: the next tiles go into the buffer that is in use [lds-race unset-lds]
struct Matrix {
  float* elements;
  int width;
};
extern "C" __global__ void matmul_double_buffered(Matrix A, Matrix B, Matrix C) {
  __shared__ float As[2][16][16], Bs[2][16][16];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx, tiles = A.width / 16;
  As[0][ty][tx] = A.elements[row * A.width + tx];
  Bs[0][ty][tx] = B.elements[ty * B.width + col];
  if (MISTAKE != 1) __syncthreads();
  float sum = 0;
  for (int t = 0; t < tiles; t++) {
    int now = t & 1, next = MISTAKE == 2 ? now : now ^ 1;
    if (t + 1 < tiles) {
      As[next][ty][tx] = A.elements[row * A.width + (t + 1) * 16 + tx];
      Bs[next][ty][tx] = B.elements[((t + 1) * 16 + ty) * B.width + col];
    }
    for (int k = 0; k < 16; k++) sum += As[now][ty][k] * Bs[now][k][tx];
    __syncthreads();
  }
  C.elements[row * C.width + col] = sum;
}

// kernel: transpose_32x8
// launch: --workgroup-size 32,8 --grid 2,2 --buffer 0=random:f32:2000 --buffer 8=zeros:f32:2000 --arg 16=50 --arg 20=40
// mistake 1: no barrier [lds-race]
// mistake 2: the tile has only as many rows as the block [lds-bounds]
// mistake 3: the load covers only the block's own rows [unset-lds]
extern "C" __global__ void transpose_32x8(const float* in, float* out, int width, int height) {
  __shared__ float tile[MISTAKE == 2 ? 8 : 32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < (MISTAKE == 3 ? 8 : 32); j += 8)
    if (x < width && y + j < height) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
  if (MISTAKE != 1) __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8)
    if (x < height && y + j < width) out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

// n is a multiple of 32.
// kernel: transpose_batches
// launch: --workgroup-size 32,32 --buffer 0=random:f64:2048 --buffer 8=zeros:f64:2048 --arg 16=32 --arg 20=2
// mistake 1: no barrier before the next matrix is loaded [lds-race]
// mistake 2: the rows are padded, but the array is not [lds-bounds]
extern "C" __global__ void transpose_batches(const double* in, double* out, int n, int batches) {
  __shared__ double tile[32 * (MISTAKE == 2 ? 32 : 33)];
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int b = 0; b < batches; b++, in += n * n, out += n * n) {
    tile[ty * 33 + tx] = in[(blockIdx.y * 32 + ty) * n + blockIdx.x * 32 + tx];
    __syncthreads();
    out[(blockIdx.x * 32 + ty) * n + blockIdx.y * 32 + tx] = tile[tx * 33 + ty];
    if (MISTAKE != 1) __syncthreads();
  }
}

// kernel: gemv_cached
// launch: --workgroup-size 128 --lds 1200 --buffer 0=random:f32:30000 --buffer 8=random:f32:300 --buffer 16=zeros:f32:100
// launch: --arg 24=100 --arg 28=300
// mistake 1: no barrier [lds-race]
// mistake 2: threads with no row return before they have loaded their share [unset-lds barrier-divergence]
extern "C" __global__ void gemv_cached(const float* A, const float* x, float* y, int rows, int cols) {
  extern __shared__ float cached[];
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (MISTAKE == 2 && row >= rows) return;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) cached[c] = x[c];
  if (MISTAKE != 1) __syncthreads();
  if (row >= rows) return;
  float sum = 0;
  for (int c = 0; c < cols; c++) sum += A[row * cols + c] * cached[c];
  y[row] = sum;
}

// A wave takes a row.
// kernel: spmv_shuffle
// launch: --workgroup-size 256 --buffer 0=random:i32:9 --buffer 8=random:i32:128 --buffer 16=random:f32:128
// launch: --buffer 24=random:f32:128 --buffer 32=zeros:f32:8 --arg 40=8
// mistake 1: the shuffle is 64 lanes wide [lane-range] on gfx1100 gfx1201
extern "C" __global__ void spmv_shuffle(const int* starts, const int* columns, const float* values, const float* x, float* y, int rows) {
  int g = blockIdx.x * blockDim.x + threadIdx.x, row = g / warpSize, lane = g % warpSize, width = MISTAKE == 1 ? 64 : warpSize;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row] + lane; j < starts[row + 1]; j += warpSize) sum += values[j] * x[columns[j]];
  for (int mask = width / 2; mask > 0; mask /= 2) sum += __shfl_xor(sum, mask, width);
  if (lane == 0) y[row] = sum;
}

// A thread takes a query. The length is a multiple of 32.
// kernel: attention_tiles
// launch: --workgroup-size 128 --buffer 0=random:f32:1024 --buffer 8=random:f32:1024 --buffer 16=random:f32:1024
// launch: --buffer 24=zeros:f32:1024 --arg 32=128 --arg 36=0.35
// mistake 1: no barrier before the next keys are loaded [lds-race]
// mistake 2: the causal mask skips the tile's last barrier too [barrier-divergence lds-race]
// mistake 3: no barrier after the keys are loaded [lds-race]
extern "C" __global__ void attention_tiles(const float* Q, const float* K, const float* V, float* O, int length, float scale) {
  constexpr int D = 8, KEYS = 32;
  __shared__ float Ks[KEYS * D], Vs[KEYS * D];
  int query = blockIdx.x * blockDim.x + threadIdx.x;
  float q[D], o[D] = {}, top = -INFINITY, weight = 0;
  for (int d = 0; d < D; d++) q[d] = Q[query * D + d] * scale;
  for (int first = 0; first < length; first += KEYS) {
    for (int i = threadIdx.x; i < KEYS * D; i += blockDim.x) Ks[i] = K[first * D + i], Vs[i] = V[first * D + i];
    if (MISTAKE != 3) __syncthreads();
    if (MISTAKE == 2 && first > query) continue;
    for (int j = 0; j < KEYS && first + j <= query; j++) {
      float score = 0;
      for (int d = 0; d < D; d++) score += q[d] * Ks[j * D + d];
      float higher = fmaxf(top, score), decay = __expf(top - higher), p = __expf(score - higher);
      for (int d = 0; d < D; d++) o[d] = o[d] * decay + p * Vs[j * D + d];
      weight = weight * decay + p, top = higher;
    }
    if (MISTAKE != 1) __syncthreads();
  }
  for (int d = 0; d < D; d++) O[query * D + d] = o[d] / weight;
}

// kernel: fft_512
// launch: --workgroup-size 256 --buffer 0=random:f32:1024 --arg 8=-1.0
// mistake 1: no barrier between the stages [lds-race]
// mistake 2: no barrier after the load in bit-reversed order [lds-race]
// mistake 3: there is one stage too many [lds-bounds]
extern "C" __global__ void fft_512(float2* signal, float direction) {
  constexpr int N = 512;
  __shared__ float2 s[N];
  int t = threadIdx.x;
  signal += blockIdx.x * N;
  for (int i = t; i < N; i += N / 2) s[__builtin_bitreverse32(i) >> 23] = signal[i];
  if (MISTAKE != 2) __syncthreads();
  for (int half = 1; half < N + (MISTAKE == 3); half *= 2) {
    int k = t & (half - 1), i = (t - k) * 2 + k;
    float angle = direction * 3.14159265f * k / half, c = __cosf(angle), d = __sinf(angle);
    float2 a = s[i], b = s[i + half], turned = {b.x * c - b.y * d, b.x * d + b.y * c};
    s[i] = {a.x + turned.x, a.y + turned.y};
    s[i + half] = {a.x - turned.x, a.y - turned.y};
    if (MISTAKE != 1) __syncthreads();
  }
  for (int i = t; i < N; i += N / 2) signal[i] = s[i];
}

// n is a multiple of the block's size.
// kernel: nbody_forces
// launch: --workgroup-size 128 --lds 2048 --buffer 0=random:f32:1024 --buffer 8=zeros:f32:1024 --arg 16=256 --arg 20=0.01
// mistake 1: no barrier before the next bodies are loaded [lds-race]
// mistake 2: no barrier after the bodies are loaded [lds-race]
// mistake 3: the acceleration starts unset [unset-register]
extern "C" __global__ void nbody_forces(const float4* bodies, float4* accelerations, int n, float softening) {
  extern __shared__ float4 others[];
  int g = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = bodies[g];
  float ax, ay, az;
  if (MISTAKE != 3) ax = ay = az = 0;
  for (int tile = 0; tile < n / blockDim.x; tile++) {
    others[threadIdx.x] = bodies[tile * blockDim.x + threadIdx.x];
    if (MISTAKE != 2) __syncthreads();
    for (int j = 0; j < blockDim.x; j++) {
      float dx = others[j].x - me.x, dy = others[j].y - me.y, dz = others[j].z - me.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening), pull = others[j].w * inverse * inverse * inverse;
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    if (MISTAKE != 1) __syncthreads();
  }
  accelerations[g] = {ax, ay, az, 0};
}

// There are at most 32 clusters.
// kernel: kmeans_assign
// launch: --workgroup-size 256 --buffer 0=random:f32:500 --buffer 8=random:f32:24 --buffer 16=zeros:i32:250
// launch: --buffer 24=zeros:i32:12 --arg 32=250 --arg 36=12
// mistake 1: no barrier after the centres are loaded [lds-race]
// mistake 2: the sizes are not cleared [unset-lds]
// mistake 3: no barrier before the sizes are merged [lds-race]
struct Clustering {
  const float2 *points, *centres;
  int *labels, *sizes;
  int n, k;
};
extern "C" __global__ void kmeans_assign(Clustering job) {
  __shared__ float2 centres[32];
  __shared__ int sizes[32];
  int t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
  if (t < job.k) {
    centres[t] = job.centres[t];
    if (MISTAKE != 2) sizes[t] = 0;
  }
  if (MISTAKE != 1) __syncthreads();
  if (g < job.n) {
    float2 p = job.points[g];
    float least = INFINITY;
    int nearest = 0;
    for (int c = 0; c < job.k; c++) {
      float dx = p.x - centres[c].x, dy = p.y - centres[c].y;
      if (dx * dx + dy * dy < least) least = dx * dx + dy * dy, nearest = c;
    }
    job.labels[g] = nearest;
    atomicAdd(&sizes[nearest], 1);
  }
  if (MISTAKE != 3) __syncthreads();
  if (t < job.k) atomicAdd(&job.sizes[t], sizes[t]);
}
