// Kernels whose offsets overflow on large tensors, and kernels that only seem to. tests/overflow_test.py has the launches.
#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
typedef unsigned long size_t;

KERNEL signed_product(float* p, int n, int stride) {
  int i = INDEX;
  if (i < n) p[i * stride] = 1;
}

KERNEL unsigned_product(float* p, unsigned n, unsigned stride) {
  unsigned i = INDEX;
  if (i < n) p[i * stride] = 1;
}

KERNEL late_cast(float* p, int n, int stride) {
  if (blockIdx.x < n) p[(size_t)(blockIdx.x * stride) + threadIdx.x] = 1;
}

KERNEL signed_index(char* p, unsigned n) {
  int i = INDEX;
  if ((unsigned)i < n) p[i] = 1;
}

KERNEL unsigned_start(char* p, unsigned n, unsigned start) {
  unsigned i = INDEX;
  if (i < n) p[start + i] = 1;
}

KERNEL byte_shift(char* p, unsigned n) {
  unsigned i = INDEX;
  if (i < n) *(float*)(p + (i << 4)) = 1;
}

KERNEL short_factor(char* p, unsigned n, unsigned stride) {
  unsigned i = INDEX;
  if (i < n) p[(i & 0xffffff) * (stride & 0xffffff)] = 1;
}

KERNEL scalar_row(const int* __restrict__ p, int* __restrict__ out, int stride) {
  out[threadIdx.x] = p[(int)blockIdx.x * stride];
}

KERNEL halved(char* p, int n, unsigned stride) {
  unsigned i = INDEX;
  if (i < n) p[i * stride / 2] = 1;
}

KERNEL divided(float* p, int n, int width, int stride) {
  int i = INDEX;
  if (i < n) p[i / width * stride + i % width] = 1;
}

KERNEL long_loop(const float* p, float* out, unsigned k, unsigned stride) {
  float sum = 0;
  for (unsigned j = 0; j < k; ++j) sum += p[j * stride + threadIdx.x];
  out[threadIdx.x] = sum;
}

KERNEL nested_loops(const float* p, float* out, unsigned rows, unsigned columns) {
  float sum = 0;
#pragma nounroll
  for (unsigned row = 0; row < rows; ++row) {
#pragma nounroll
    for (unsigned column = threadIdx.x; column < columns; column += 256) sum += p[row * columns + column];
  }
  out[threadIdx.x] = sum;
}

KERNEL grid_stride(float* p, unsigned n, unsigned stride) {
  for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) p[i * stride] = 1;
}

// The last workgroup has the first tile of its group.
KERNEL swizzled(float* p, int stride) {
  int tile = blockIdx.x ^ 0x155;
  p[tile * stride + (int)threadIdx.x] = 1;
}

KERNEL behind_data(const float* in, float* p, int n, int stride) {
  int i = INDEX;
  if (i < n && in[i] >= 0) p[i * stride] = 1;
}

KERNEL before_start(float* p) {
  unsigned i = INDEX;
  p[i] = p[i - 1];
}

KERNEL wide(float* p, int n, int stride, long far) {
  int i = INDEX;
  if (i < n) p[(size_t)i * stride - 4] = p[i * far + (long)blockIdx.x * stride * n];
}

KERNEL wide_loop(float* p, size_t n, size_t width, size_t start) {
  for (size_t i = start + INDEX; i < n; i += gridDim.x * blockDim.x) p[i / width * (width + 3) + i % width] = p[(int)((i - start) % 4096)];
}

KERNEL neighbours(float* p, int n, int stride) {
  int i = INDEX;
  unsigned left = i - 1;
  if (left < n) p[i] = p[left] + p[i - 1] + (p - 4)[-i] + p[(i - 700) * -3] + p[(long)(i - 700) * stride];
}

KERNEL quotients(float* p, unsigned n, int stride) {
  unsigned i = INDEX;
  if (i < n) p[i / 7 + i % 1000] = p[i / stride + i % stride] + p[(long)(i / 641) * -12] + p[(int)i / 3 % 5];
}

KERNEL hashes(float* p, unsigned n, int size) {
  unsigned i = INDEX;
  unsigned h = i * 2654435761u;
  int g = (int)(i * 1103515245u + 12345);
  size_t w = i * 6364136223846793005ul + 1442695040888963407ul;
  p[h >> 20] = p[h & 1023] + p[h % size] + p[h % 1009] + p[g % size] + p[g % 64] + p[(h ^ h >> 15) % 12289] + p[w % size] +
               p[w >> 40] + p[(size_t)h * size >> 32] + p[(i * 31 * n + 7) % 1000] + p[(h & 0xffffff) * 3] + p[(i - 1) % size];
}

KERNEL ring(const float* p, float* out, int k, int stride) {
  float sum = 0;
  unsigned at = threadIdx.x;
#pragma nounroll
  for (int j = 0; j < k; ++j, at = (at + stride) & 0xfffffff) sum += p[at];
  out[threadIdx.x] = sum;
}

KERNEL gather(const int* index, float* p, int n, int stride) {
  int i = INDEX;
  if (i >= n) return;
  int j = 0;
  while (index[j] != 5) ++j;
  p[(index[i] + 4096) * stride] = p[(unsigned)index[i] - 2] + p[j * stride];
}
