// The tiled matrix product that benchmark_run.py gives to wavecnt, Oclgrind and PoCL. n is a multiple of TILE.
#define TILE 16

#ifdef __AMDGCN__
// So that it needs none of ROCm's device libraries.
#define get_local_id(side) ((side) == 0 ? __builtin_amdgcn_workitem_id_x() : __builtin_amdgcn_workitem_id_y())
#define get_group_id(side) ((side) == 0 ? __builtin_amdgcn_workgroup_id_x() : __builtin_amdgcn_workgroup_id_y())
#define barrier(flags)                                           \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local"); \
  __builtin_amdgcn_s_barrier();                                  \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local")
#endif

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void product(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int row = get_group_id(1) * TILE + y;
  const int column = get_group_id(0) * TILE + x;
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    a_tile[y][x] = a[row * n + first + x];
    b_tile[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
