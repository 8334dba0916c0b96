#include "hip_shim.h"

// kernel: scan_in_place
// launch: --workgroup-size 512 --buffer 0=random:i32:500 --arg 8=500
// mistake 1: no barrier between a step's reads and its writes [lds-race]
// mistake 2: both barriers are under the condition [barrier-divergence lds-race]
// mistake 3: the read is not guarded [lds-bounds]
extern "C" __global__ void scan_in_place(int* data, int n) {
  __shared__ int sums[512];
  int tid = threadIdx.x, g = blockIdx.x * blockDim.x + tid;
  sums[tid] = g < n ? data[g] : 0;
  __syncthreads();
  for (int offset = 1; offset < blockDim.x; offset <<= 1) {
    if (MISTAKE == 2 && tid < offset) continue;
    int left = MISTAKE == 3 || tid >= offset ? sums[tid - offset] : 0;
    if (MISTAKE != 1) __syncthreads();
    sums[tid] += left;
    __syncthreads();
  }
  if (g < n) data[g] = sums[tid];
}

// n is a power of two, and twice the block's size.
// kernel: scan_blelloch
// launch: --workgroup-size 256 --lds 2048 --buffer 0=random:f32:512 --buffer 8=zeros:f32:512 --arg 16=512
// mistake 1: no barrier in the sweep up [lds-race]
// mistake 2: no barrier before the results are read [lds-race]
// mistake 3: the root is cleared one past the end [lds-bounds]
extern "C" __global__ void scan_blelloch(const float* in, float* out, int n) {
  extern __shared__ float tree[];
  int tid = threadIdx.x, stride = 1;
  tree[tid] = in[tid];
  tree[tid + n / 2] = in[tid + n / 2];
  for (int active = n >> 1; active > 0; active >>= 1, stride *= 2) {
    if (MISTAKE != 1) __syncthreads();
    if (tid < active) tree[stride * (2 * tid + 2) - 1] += tree[stride * (2 * tid + 1) - 1];
  }
  if (tid == 0) tree[MISTAKE == 3 ? n : n - 1] = 0;
  for (int active = 1; active < n; active *= 2) {
    stride >>= 1;
    __syncthreads();
    if (tid < active) {
      int left = stride * (2 * tid + 1) - 1, right = left + stride;
      float carried = tree[left];
      tree[left] = tree[right];
      tree[right] += carried;
    }
  }
  if (MISTAKE != 2) __syncthreads();
  out[tid] = tree[tid];
  out[tid + n / 2] = tree[tid + n / 2];
}

// kernel: scan_by_waves
// launch: --workgroup-size 256 --buffer 0=random:i32:700 --buffer 8=zeros:i32:700 --arg 16=700
// mistake 1: no barrier before the next chunk reuses the totals [lds-race]
// mistake 2: a wave is taken to have 64 lanes where the totals are stored [unset-lds] on gfx1100 gfx1201
// mistake 3: no barrier after the totals are stored [lds-race]
extern "C" __global__ __launch_bounds__(256) void scan_by_waves(const int* in, int* out, int n) {
  __shared__ int totals[8];
  int lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize, carry = 0;
  for (int base = 0; base < n; base += 256) {
    int i = base + threadIdx.x, v = i < n ? in[i] : 0;
    for (int d = 1; d < warpSize; d *= 2) {
      int up = __shfl_up(v, d);
      if (lane >= d) v += up;
    }
    const int width = MISTAKE == 2 ? 64 : warpSize;
    if (threadIdx.x % width == width - 1) totals[threadIdx.x / width] = v;
    if (MISTAKE != 3) __syncthreads();
    v += carry;
    for (int w = 0; w < 256 / warpSize; w++) {
      if (w < wave) v += totals[w];
      carry += totals[w];
    }
    if (i < n) out[i] = v;
    if (MISTAKE != 1) __syncthreads();
  }
}

// kernel: keep_above
// launch: --workgroup-size 256 --buffer 0=random:f32:250 --buffer 8=zeros:f32:250 --buffer 16=zeros:4 --arg 24=250 --arg 28=0.25
// mistake 1: the count is not cleared [unset-lds]
// mistake 2: the slot is taken without an atomic [lds-race]
// mistake 3: no barrier after the block's place is reserved [lds-race]
extern "C" __global__ void keep_above(const float* in, float* out, int* kept, int n, float threshold) {
  __shared__ float staged[256];
  __shared__ int count, start;
  int tid = threadIdx.x, g = blockIdx.x * blockDim.x + tid;
  if (MISTAKE != 1 && tid == 0) count = 0;
  __syncthreads();
  if (g < n && in[g] > threshold) staged[MISTAKE == 2 ? count++ : atomicAdd(&count, 1)] = in[g];
  __syncthreads();
  if (tid == 0) start = atomicAdd(kept, count);
  if (MISTAKE != 3) __syncthreads();
  if (tid < count) out[start + tid] = staged[tid];
}

// kernel: bitonic_sort
// launch: --workgroup-size 256 --buffer 0=random:f32:256
// mistake 1: the barrier is only in the outer loop [lds-race]
// mistake 2: the barrier is under the test of the partner [barrier-divergence lds-race]
extern "C" __global__ void bitonic_sort(float* keys) {
  constexpr unsigned N = 256;
  __shared__ float s[N];
  unsigned tid = threadIdx.x;
  s[tid] = keys[blockIdx.x * N + tid];
  __syncthreads();
  for (unsigned k = 2; k <= N; k <<= 1) {
    for (unsigned j = k >> 1; j > 0; j >>= 1) {
      unsigned partner = tid ^ j;
      if (partner > tid) {
        float a = s[tid], b = s[partner];
        if ((a > b) == ((tid & k) == 0)) s[tid] = b, s[partner] = a;
        if (MISTAKE == 2) __syncthreads();
      }
      if (MISTAKE != 1 && MISTAKE != 2) __syncthreads();
    }
    if (MISTAKE == 1) __syncthreads();
  }
  keys[blockIdx.x * N + tid] = s[tid];
}

// kernel: radix_sort
// calls: count_through
// launch: --workgroup-size 128 --buffer 0=random:u32:128 --arg 8=7
// mistake 1: no barrier after the keys are scattered [lds-race]
// mistake 2: the helper has no barrier between its reads and its writes [lds-race]
// mistake 3: the rank is one too high [lds-bounds unset-lds lds-race]
extern "C" __device__ __noinline__ int count_through(int* counts, int flag) {
  int t = threadIdx.x;
  counts[t] = flag;
  __syncthreads();
  for (int d = 1; d < 128; d *= 2) {
    int before = t >= d ? counts[t - d] : 0;
    if (MISTAKE != 2) __syncthreads();
    counts[t] += before;
    __syncthreads();
  }
  return counts[t];
}
extern "C" __global__ void radix_sort(unsigned* data, int bits) {
  __shared__ unsigned keys[128];
  __shared__ int counts[128];
  int t = threadIdx.x;
  unsigned key = data[blockIdx.x * 128 + t];
  for (int bit = 0; bit < bits; bit++) {
    int one = key >> bit & 1, ones = count_through(counts, one), zeros = 128 - counts[127];
    keys[one ? zeros + ones - (MISTAKE != 3) : t - ones] = key;
    if (MISTAKE != 1) __syncthreads();
    key = keys[t];
  }
  data[blockIdx.x * 128 + t] = key;
}

// kernel: top_k
// launch: --workgroup-size 128 --buffer 0=random:f32:100 --buffer 8=zeros:i32:4 --arg 16=100 --arg 20=4
// mistake 1: no barrier after the winner is struck out [lds-race]
// mistake 2: the scores past the end are not set [unset-lds]
extern "C" __global__ void top_k(const float* logits, int* chosen, int experts, int k) {
  __shared__ float score[128];
  __shared__ int best[128];
  int t = threadIdx.x;
  if (t < experts) score[t] = logits[blockIdx.x * experts + t];
  else if (MISTAKE != 2) score[t] = -INFINITY;
  for (int round = 0; round < k; round++) {
    best[t] = t;
    __syncthreads();
    for (int s = 64; s > 0; s >>= 1) {
      if (t < s && score[best[t + s]] > score[best[t]]) best[t] = best[t + s];
      __syncthreads();
    }
    int winner = best[0];
    if (t == winner) score[t] = -INFINITY, chosen[blockIdx.x * k + round] = winner;
    if (MISTAKE != 1) __syncthreads();
  }
}

// kernel: histogram_bytes
// launch: --workgroup-size 256 --buffer 0=random:u8:2000 --buffer 8=zeros:u32:256 --arg 16=2000
// mistake 1: the bins are not cleared [unset-lds]
// mistake 2: no barrier before the bins are merged [lds-race]
// mistake 3: the bins are counted without atomics [lds-race]
extern "C" __global__ void histogram_bytes(const unsigned char* data, unsigned* histogram, long n) {
  __shared__ unsigned bins[256];
  if (MISTAKE != 1) bins[threadIdx.x] = 0;
  __syncthreads();
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    if (MISTAKE == 3) bins[data[i]]++;
    else atomicAdd(&bins[data[i]], 1u);
  }
  if (MISTAKE != 2) __syncthreads();
  atomicAdd(&histogram[threadIdx.x], bins[threadIdx.x]);
}

// There are at most 256 bins.
// kernel: histogram_range
// launch: --workgroup-size 128 --buffer 0=random:f32:1000 --buffer 8=zeros:i32:200 --arg 16=1000 --arg 20=200
// launch: --arg 24=-1.0 --arg 28=1.0
// mistake 1: no barrier after the bins are cleared [lds-race]
// mistake 2: each thread clears one bin, though there may be more bins than threads [unset-lds]
extern "C" __global__ void histogram_range(const float* x, int* histogram, int n, int bin_count, float low, float high) {
  __shared__ int bins[256];
  if (!(high > low)) return;
  for (int b = threadIdx.x; b < bin_count; b += blockDim.x) {
    bins[b] = 0;
    if (MISTAKE == 2) break;
  }
  if (MISTAKE != 1) __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    if (x[i] >= low && x[i] < high) atomicAdd(&bins[min((int)((x[i] - low) / (high - low) * bin_count), bin_count - 1)], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < bin_count; b += blockDim.x)
    if (bins[b] != 0) atomicAdd(&histogram[b], bins[b]);
}

// No key is -1.
// kernel: count_by_key
// launch: --workgroup-size 256 --buffer 0=random:i32:256 --buffer 8=zeros:i32:256 --arg 16=256
// mistake 1: no barrier between the inserts and the look-ups [lds-race]
// mistake 2: only half of the table is cleared [unset-lds]
// mistake 3: no barrier after the table is cleared [lds-race]
extern "C" __global__ void count_by_key(const int* keys, int* repeats, int n) {
  constexpr int SLOTS = 512, EMPTY = -1;
  __shared__ int slot_key[SLOTS], slot_count[SLOTS];
  int g = blockIdx.x * 256 + threadIdx.x;
  for (int i = threadIdx.x; i < (MISTAKE == 2 ? 256 : SLOTS); i += 256) slot_key[i] = EMPTY, slot_count[i] = 0;
  if (MISTAKE != 3) __syncthreads();
  int key = g < n ? keys[g] : 0;
  unsigned slot = key * 2654435761u >> 23;
  if (g < n) {
    for (int probe = 0; probe < SLOTS; probe++, slot = (slot + 1) % SLOTS) {
      int held = atomicCAS(&slot_key[slot], EMPTY, key);
      if (held == EMPTY || held == key) break;
    }
    atomicAdd(&slot_count[slot], 1);
  }
  if (MISTAKE != 1) __syncthreads();
  if (g < n) repeats[g] = slot_count[slot];
}

// kernel: bucketize
// launch: --workgroup-size 256 --buffer 0=random:f32:256 --buffer 8=random:f32:256 --buffer 16=zeros:i32:256
// mistake 1: no barrier before the search [lds-race]
// mistake 2: no barrier after the search, before the edges' room is reused [lds-race]
extern "C" __global__ void bucketize(const float* edges, const float* x, int* reversed) {
  __shared__ float s[256];
  int t = threadIdx.x, g = blockIdx.x * 256 + t, low = 0, high = 256;
  s[t] = edges[t];
  if (MISTAKE != 1) __syncthreads();
  while (low < high) {
    int middle = (low + high) / 2;
    if (s[middle] < x[g]) low = middle + 1;
    else high = middle;
  }
  if (MISTAKE != 2) __syncthreads();
  s[t] = low;
  __syncthreads();
  reversed[g] = s[255 - t];
}

// kernel: rank_in_warp
// launch: --workgroup-size 32 --buffer 0=random:f32:32 --buffer 8=zeros:i32:32
// mistake 1: the loop reads one key too many [lds-bounds]
extern "C" __global__ void rank_in_warp(const float* keys, int* ranks) {
  __shared__ float s[32];
  int g = blockIdx.x * blockDim.x + threadIdx.x, rank = 0;
  s[threadIdx.x] = keys[g];
  __syncthreads();
  for (int i = 0; i < blockDim.x + (MISTAKE == 1); i++) rank += s[i] < s[threadIdx.x];
  ranks[g] = rank;
}
