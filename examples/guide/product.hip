// c = a * transpose(b), for n by n matrices. It has two faults, which docs/guide-hip.md mends.
extern "C" __global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[32][32];
  __shared__ float tile_b[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k += 32) {
    tile_a[y][x] = a[(blockIdx.y * 32 + y) * n + k + x];
    tile_b[y][x] = b[(blockIdx.x * 32 + y) * n + k + x];
    __syncthreads();
    for (int i = 0; i < 32; ++i) sum += tile_a[y][i] * tile_b[x][i];
  }
  c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}
