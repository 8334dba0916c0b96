#include "hip_shim.h"

// kernel: sum_tree
// launch: --workgroup-size 256 --grid 2 --buffer 0=random:f32:400 --buffer 8=zeros:8 --arg 16=400
// mistake 1: no barrier after the load [lds-race]
// mistake 2: the loop's barrier is inside the if [barrier-divergence lds-race]
// mistake 3: threads past the end store nothing [unset-lds]
extern "C" __global__ void sum_tree(const float* in, float* out, int n) {
  __shared__ float partial[256];
  int tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
  if (i < n) partial[tid] = in[i];
  else if (MISTAKE != 3) partial[tid] = 0;
  if (MISTAKE != 1) __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s >>= 1) {
    if (tid < s) {
      partial[tid] += partial[tid + s];
      if (MISTAKE == 2) __syncthreads();
    }
    if (MISTAKE != 2) __syncthreads();
  }
  if (MISTAKE == 2) out[blockIdx.x] = partial[0];
  else if (tid == 0) out[blockIdx.x] = partial[0];
}

// kernel: sum_interleaved
// launch: --workgroup-size 128 --lds 512 --grid 2 --buffer 0=random:i32:200 --buffer 8=zeros:8 --arg 16=200
// mistake 1: no barrier in the loop [lds-race]
// mistake 2: threads past the end return early [unset-lds barrier-divergence]
// mistake 3: the loop runs one step too many [lds-bounds unset-lds]
extern "C" __global__ void sum_interleaved(const int* in, int* out, unsigned n) {
  extern __shared__ int terms[];
  unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
  if (MISTAKE == 2 && i >= n) return;
  terms[tid] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned s = 1; MISTAKE == 3 ? s <= blockDim.x : s < blockDim.x; s *= 2) {
    if (tid % (2 * s) == 0) terms[tid] += terms[tid + s];
    if (MISTAKE != 1) __syncthreads();
  }
  if (tid == 0) out[blockIdx.x] = terms[0];
}

// kernel: sum_unrolled_tail
// launch: --workgroup-size 512 --buffer 0=random:f32:2000 --buffer 8=zeros:4 --arg 16=2000
// mistake 1: the tail without barriers takes a wave to have 64 lanes [lds-race] on gfx1100 gfx1201
// mistake 2: the sum starts unset [unset-register]
// mistake 3: no barrier in the loop [lds-race]
extern "C" __global__ void sum_unrolled_tail(const float* in, float* out, int n) {
  constexpr int BLOCK = 512;
  __shared__ float partial[BLOCK];
  const int tid = threadIdx.x, wave = MISTAKE == 1 ? 64 : warpSize;
  float sum;
  if (MISTAKE != 2) sum = 0;
  for (int i = blockIdx.x * BLOCK + tid; i < n; i += gridDim.x * BLOCK) sum += in[i];
  partial[tid] = sum;
  __syncthreads();
  for (int s = BLOCK / 2; s > wave; s >>= 1) {
    if (tid < s) partial[tid] += partial[tid + s];
    if (MISTAKE != 3) __syncthreads();
  }
  if (tid < wave) {
    volatile float* v = partial;
    for (int s = wave; s > 0; s >>= 1) v[tid] += v[tid + s];
  }
  if (tid == 0) out[blockIdx.x] = partial[0];
}

// kernel: dot_shuffle
// launch: --workgroup-size 256 --buffer 0=random:f32:1000 --buffer 8=random:f32:1000 --buffer 16=zeros:4 --arg 24=1000
// mistake 1: no barrier before the first wave gathers the sums [lds-race]
// mistake 2: the first wave reads more sums than there are waves [unset-lds lds-bounds]
// mistake 3: the shuffle is 64 lanes wide [lane-range] on gfx1100 gfx1201
__device__ __forceinline__ float wave_sum(float v, int width = warpSize) {
  for (int offset = width / 2; offset > 0; offset /= 2) v += __shfl_down(v, offset, width);
  return v;
}
extern "C" __global__ void dot_shuffle(const float* a, const float* b, float* result, int n) {
  __shared__ float sums[32];
  int lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize;
  float v = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) v += a[i] * b[i];
  v = wave_sum(v, MISTAKE == 3 ? 64 : warpSize);
  if (lane == 0) sums[wave] = v;
  if (MISTAKE != 1) __syncthreads();
  if (wave == 0) {
    v = wave_sum(MISTAKE == 2 || threadIdx.x < blockDim.x / warpSize ? sums[lane] : 0);
    if (lane == 0) atomicAdd(result, v);
  }
}

// kernel: argmax_rows
// launch: --workgroup-size 128 --buffer 0=random:f32:300 --buffer 8=zeros:4 --arg 16=300
// mistake 1: no barrier in the loop [lds-race] on gfx1100 gfx1201
// mistake 2: the first stride is the whole block [lds-bounds unset-lds lds-race]
// mistake 3: no barrier before the loop [lds-race]
extern "C" __global__ void argmax_rows(const float* x, int* out, int cols) {
  __shared__ float value[128];
  __shared__ int index[128];
  const float* row = x + (long)blockIdx.x * cols;
  int tid = threadIdx.x, at = 0;
  float best = -INFINITY;
  for (int c = tid; c < cols; c += 128)
    if (row[c] > best) best = row[c], at = c;
  value[tid] = best;
  index[tid] = at;
  if (MISTAKE != 3) __syncthreads();
  for (int s = MISTAKE == 2 ? 128 : 64; s > 0; s /= 2) {
    if (tid < s && value[tid + s] > value[tid]) {
      value[tid] = value[tid + s];
      index[tid] = index[tid + s];
    }
    if (MISTAKE != 1) __syncthreads();
  }
  if (tid == 0) out[blockIdx.x] = index[0];
}

// kernel: softmax_rows
// launch: --workgroup-size 256 --lds 1024 --buffer 0=random:f32:700 --buffer 8=zeros:f32:700 --arg 16=700
// mistake 1: no barrier before the buffer is reused for the sum [lds-race]
// mistake 2: no barrier in the loop that sums [lds-race]
// mistake 3: the maximum starts unset [unset-register]
extern "C" __global__ void softmax_rows(const float* x, float* y, int cols) {
  extern __shared__ float buffer[];
  int tid = threadIdx.x;
  x += blockIdx.x * cols, y += blockIdx.x * cols;
  float top;
  if (MISTAKE != 3) top = -INFINITY;
  for (int c = tid; c < cols; c += blockDim.x) top = fmaxf(top, x[c]);
  buffer[tid] = top;
  __syncthreads();
  for (int s = blockDim.x >> 1; s; s >>= 1) {
    if (tid < s) buffer[tid] = fmaxf(buffer[tid], buffer[tid + s]);
    __syncthreads();
  }
  top = buffer[0];
  if (MISTAKE != 1) __syncthreads();
  float sum = 0;
  for (int c = tid; c < cols; c += blockDim.x) sum += __expf(x[c] - top);
  buffer[tid] = sum;
  __syncthreads();
  for (int s = blockDim.x >> 1; s; s >>= 1) {
    if (tid < s) buffer[tid] += buffer[tid + s];
    if (MISTAKE != 2) __syncthreads();
  }
  for (int c = tid; c < cols; c += blockDim.x) y[c] = __expf(x[c] - top) / buffer[0];
}

// kernel: layernorm
// calls: block_sum
// launch: --workgroup-size 192 --buffer 0=random:f32:768 --buffer 8=zeros:f32:768 --arg 16=768 --arg 20=1e-5
// mistake 1: the helper has no barrier before its second call reuses the sums [lds-race]
// mistake 2: the helper has no barrier between the stores and the reads [lds-race]
// mistake 3: the helper adds up eight sums, however many waves there are [unset-lds]
extern "C" __device__ __noinline__ float block_sum(float v) {
  __shared__ float sums[32];
  for (int mask = warpSize / 2; mask > 0; mask >>= 1) v += __shfl_xor(v, mask);
  if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = v;
  if (MISTAKE != 2) __syncthreads();
  float total = 0;
  for (int w = 0; w < (MISTAKE == 3 ? 8 : blockDim.x / warpSize); w++) total += sums[w];
  if (MISTAKE != 1) __syncthreads();
  return total;
}
extern "C" __global__ void layernorm(const float* x, float* y, int width, float epsilon) {
  x += blockIdx.x * width, y += blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += x[i];
  float mean = block_sum(sum) / width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) squares += (x[i] - mean) * (x[i] - mean);
  float scale = rsqrtf(block_sum(squares) / width + epsilon);
  for (int i = threadIdx.x; i < width; i += blockDim.x) y[i] = (x[i] - mean) * scale;
}

// kernel: clip_by_norm
// launch: --workgroup-size 1024 --buffer 0=random:f32:1500 --arg 8=1500 --arg 12=2.0
// mistake 1: no barrier after the total is cleared [lds-race]
// mistake 2: the total is not cleared [unset-lds]
// mistake 3: the total is updated without an atomic [lds-race]
extern "C" __global__ void clip_by_norm(float* gradient, int n, float limit) {
  __shared__ float total;
  if (limit <= 0.0f) return;
  if (MISTAKE != 2 && threadIdx.x == 0) total = 0;
  if (MISTAKE != 1) __syncthreads();
  float squares = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) squares += gradient[i] * gradient[i];
  squares = wave_sum(squares);
  if (threadIdx.x % warpSize == 0) {
    if (MISTAKE == 3) total += squares;
    else atomicAdd(&total, squares);
  }
  __syncthreads();
  if (total > limit * limit)
    for (int i = threadIdx.x; i < n; i += blockDim.x) gradient[i] *= limit * rsqrtf(total);
}

// kernel: abs_max
// launch: --workgroup-size 256 --buffer 0=random:f32:256 --buffer 8=zeros:4 --buffer 16=zeros:f32:256 --arg 24=256
// mistake 1: no barrier between the swap loop and the use of the block's maximum [lds-race]
// mistake 2: every thread writes the block's maximum [lds-race]
extern "C" __global__ __launch_bounds__(256) void abs_max(const float* x, int* global_max, float* scaled, int n) {
  __shared__ float magnitudes[256];
  __shared__ float block_max;
  int tid = threadIdx.x, g = blockIdx.x * 256 + tid;
  float v = g < n ? x[g] : 0.0f;
  magnitudes[tid] = fabsf(v);
  __syncthreads();
  for (int s = 128; s > 0; s >>= 1) {
    if (tid < s) magnitudes[tid] = fmaxf(magnitudes[tid], magnitudes[tid + s]);
    __syncthreads();
  }
  if (tid == 0) {
    int seen = *global_max, expected;
    do {
      expected = seen;
      seen = atomicCAS(global_max, expected, __float_as_int(fmaxf(__int_as_float(expected), magnitudes[0])));
    } while (seen != expected);
  }
  if (MISTAKE == 2 || tid == 0) block_max = magnitudes[tid];
  if (MISTAKE != 1) __syncthreads();
  if (g < n) scaled[g] = v / block_max;
}

// kernel: column_sums
// launch: --workgroup-size 64,4 --buffer 0=random:f32:500 --buffer 8=zeros:f32:50 --arg 16=10 --arg 20=50
// mistake 1: no barrier [lds-race]
// mistake 2: the last loop reads one row too many [lds-bounds]
extern "C" __global__ void column_sums(const float* m, float* sums, int rows, int cols) {
  __shared__ float part[4][64];
  int c = blockIdx.x * 64 + threadIdx.x;
  float sum = 0;
  if (c < cols)
    for (int r = threadIdx.y; r < rows; r += blockDim.y) sum += m[r * cols + c];
  part[threadIdx.y][threadIdx.x] = sum;
  if (MISTAKE != 1) __syncthreads();
  if (threadIdx.y == 0 && c < cols) {
    for (int y = 1; y < blockDim.y + (MISTAKE == 2); y++) sum += part[y][threadIdx.x];
    sums[c] = sum;
  }
}

// kernel: row_means
// launch: --workgroup-size 64 --buffer 0=random:f32:200 --buffer 8=zeros:4 --arg 16=200
// mistake 1: no barriers, since the block is taken to be one wave [lds-race] on gfx1100 gfx1201
// mistake 2: the array has room for 32 threads [lds-bounds]
extern "C" __global__ void row_means(const float* x, float* means, int cols) {
  __shared__ volatile float part[MISTAKE == 2 ? 32 : 64];
  int t = threadIdx.x;
  float sum = 0;
  for (int c = t; c < cols; c += 64) sum += x[blockIdx.x * cols + c];
  part[t] = sum;
  for (int s = 32; s > 0; s >>= 1) {
    if (MISTAKE != 1) __syncthreads();
    if (t < s) part[t] += part[t + s];
  }
  if (t == 0) means[blockIdx.x] = part[0] / cols;
}

// kernel: sum_last_block
// launch: --workgroup-size 128 --grid 3 --buffer 0=random:i32:384 --buffer 8=zeros:12 --buffer 16=zeros:4 --buffer 24=zeros:4
// mistake 1: no barrier before the flag is read [lds-race unset-lds]
// mistake 2: the flag is set only in the last block [unset-lds]
extern "C" __global__ void sum_last_block(const int* in, int* partials, unsigned* done, int* total) {
  __shared__ int terms[128];
  __shared__ int role;
  int tid = threadIdx.x;
  terms[tid] = in[blockIdx.x * 128 + tid];
  __syncthreads();
  for (int s = 64; s > 0; s >>= 1) {
    if (tid < s) terms[tid] += terms[tid + s];
    __syncthreads();
  }
  if (tid == 0) {
    partials[blockIdx.x] = terms[0];
    __threadfence();
    bool last = atomicAdd(done, 1u) == gridDim.x - 1;
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    if (MISTAKE != 2 || last) role = last;
  }
  if (MISTAKE != 1) __syncthreads();
  if (role)
    for (int b = tid; b < gridDim.x; b += 128) atomicAdd(total, partials[b]);
}
