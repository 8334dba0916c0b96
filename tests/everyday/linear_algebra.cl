#include "opencl_shim.h"

// kernel: reduce_min
// launch: --workgroup-size 256 --buffer in=random:f32:1000 --buffer out=zeros:f32:1 --arg scratch=1024 --arg n=1000
// mistake 1: no barrier in the loop [lds-race]
// mistake 2: no barrier before the loop [lds-race]
kernel void reduce_min(global const float* in, global float* out, local float* scratch, int n) {
  int lid = get_local_id(0);
  float least = INFINITY;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) least = fmin(least, in[i]);
  scratch[lid] = least;
  if (MISTAKE != 2) barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = get_local_size(0) / 2; offset > 0; offset /= 2) {
    if (lid < offset) scratch[lid] = fmin(scratch[lid], scratch[lid + offset]);
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) out[get_group_id(0)] = scratch[0];
}

// kernel: dot_serial_tail
// launch: --workgroup-size 128 --buffer a=random:f32:100 --buffer b=random:f32:100 --buffer out=zeros:f32:1 --arg n=100
// mistake 1: no barrier [lds-race]
// mistake 2: threads past the end store nothing [unset-lds]
kernel void dot_serial_tail(global const float* a, global const float* b, global float* out, uint n) {
  local float products[128];
  size_t gid = get_global_id(0), lid = get_local_id(0);
  if (gid < n) products[lid] = a[gid] * b[gid];
  else if (MISTAKE != 2) products[lid] = 0;
  if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  if (lid == 0) {
    float sum = 0;
    for (size_t i = 0; i < get_local_size(0); i++) sum += products[i];
    out[get_group_id(0)] = sum;
  }
}

// n is a multiple of 16.
// kernel: sgemm_local
// launch: --workgroup-size 16,16 --buffer A=random:f32:1024 --buffer B=random:f32:1024 --buffer C=zeros:f32:1024 --arg n=32
// launch: --arg As=1024 --arg Bs=1024
// mistake 1: no barrier after the tiles are loaded [lds-race]
// mistake 2: no barrier before the next tiles are loaded [lds-race]
kernel void sgemm_local(global const float* A, global const float* B, global float* C, int n, local float* As, local float* Bs) {
  const int tx = get_local_id(0), ty = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < n / 16; t++) {
    As[ty * 16 + tx] = A[row * n + t * 16 + tx];
    Bs[ty * 16 + tx] = B[(t * 16 + ty) * n + col];
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) sum += As[ty * 16 + k] * Bs[k * 16 + tx];
    if (MISTAKE != 2) barrier(CLK_LOCAL_MEM_FENCE);
  }
  C[row * n + col] = sum;
}

// kernel: transpose_16x16
// launch: --workgroup-size 16,16 --grid 2,2 --buffer in=random:f32:600 --buffer out=zeros:f32:600 --arg width=30 --arg height=20
// mistake 1: no barrier [lds-race]
// mistake 2: the rows are padded, but the array is not [lds-bounds]
kernel void transpose_16x16(global const float* in, global float* out, uint width, uint height) {
  local float block[16 * (MISTAKE == 2 ? 16 : 17)];
  uint x = get_global_id(0), y = get_global_id(1), lx = get_local_id(0), ly = get_local_id(1);
  if (x < width && y < height) block[ly * 17 + lx] = in[y * width + x];
  if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  x = get_group_id(1) * 16 + lx, y = get_group_id(0) * 16 + ly;
  if (x < height && y < width) out[y * height + x] = block[lx * 17 + ly];
}

// 32 threads take a row, so the last steps need no barrier on any GPU.
// kernel: spmv_vector
// launch: --workgroup-size 128 --buffer starts=random:i32:5 --buffer columns=random:i32:128 --buffer values=random:f32:128
// launch: --buffer x=random:f32:128 --buffer y=zeros:f32:4 --arg rows=4
// mistake 1: 64 threads take a row [lds-race] on gfx1100 gfx1201
// mistake 2: the sum starts unset [unset-register] on gfx1100 gfx1201
kernel void spmv_vector(global const int* starts, global const int* columns, global const float* values, global const float* x,
                        global float* y, int rows) {
  const int width = MISTAKE == 1 ? 64 : 32;
  local volatile float partial[128];
  int t = get_local_id(0), lane = t & (width - 1), row = get_global_id(0) / width;
  if (row < rows) {
    float sum;
    if (MISTAKE != 2) sum = 0;
    for (int j = starts[row] + lane; j < starts[row + 1]; j += width) sum += values[j] * x[columns[j]];
    partial[t] = sum;
    for (int s = width / 2; s > 0; s /= 2)
      if (lane < s) partial[t] += partial[t + s];
    if (lane == 0) y[row] = partial[t];
  }
}

// kernel: lu_block
// launch: --workgroup-size 16,16 --buffer m=random:f32:256 --arg stride=16
// mistake 1: no barrier after the column is scaled [lds-race]
// mistake 2: threads that are done leave the loop [barrier-divergence lds-race]
kernel __attribute__((reqd_work_group_size(16, 16, 1))) void lu_block(global float* m, int stride) {
  local float a[16][16];
  int row = get_local_id(0), col = get_local_id(1);
  a[row][col] = m[col * stride + row];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < (MISTAKE == 2 ? min(col + 1, 15) : 15); k++) {
    if (col == k && row > k) a[row][k] /= a[k][k];
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
    if (row > k && col > k) a[row][col] -= a[row][k] * a[k][col];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  m[col * stride + row] = a[row][col];
}

// kernel: normalize_rows
// calls: group_sum
// launch: --workgroup-size 64 --buffer x=random:f32:50 --arg cols=50 --arg epsilon=1e-6
// mistake 1: the helper has no barrier in its loop [lds-race] on gfx1100 gfx1201
// mistake 2: only threads with a column call the helper [unset-lds barrier-divergence]
__attribute__((noinline)) float group_sum(local float* terms, float mine) {
  int lid = get_local_id(0);
  terms[lid] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = 32; s > 0; s >>= 1) {
    if (lid < s) terms[lid] += terms[lid + s];
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  }
  return terms[0];
}
kernel void normalize_rows(global float* x, int cols, float epsilon) {
  local float terms[64];
  global float* row = x + get_group_id(0) * cols;
  if (MISTAKE == 2 && get_local_id(0) >= cols) return;
  float squares = 0;
  for (int c = get_local_id(0); c < cols; c += 64) squares += row[c] * row[c];
  float scale = native_rsqrt(group_sum(terms, squares) + epsilon);
  for (int c = get_local_id(0); c < cols; c += 64) row[c] *= scale;
}

// kernel: scan_ping_pong
// launch: --workgroup-size 256 --buffer in=random:i32:256 --buffer out=zeros:i32:256 --arg halves=2048
// mistake 1: no barrier in the loop [lds-race]
// mistake 2: threads below the offset do not copy their sum [unset-lds]
kernel void scan_ping_pong(global const int* in, global int* out, local int* halves) {
  int lid = get_local_id(0), size = get_local_size(0);
  local int *from = halves, *to = halves + size;
  from[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < size; offset *= 2) {
    if (lid >= offset) to[lid] = from[lid] + from[lid - offset];
    else if (MISTAKE != 2) to[lid] = from[lid];
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
    local int* done = from;
    from = to, to = done;
  }
  out[get_global_id(0)] = from[lid];
}

// kernel: nearest_point
// launch: --workgroup-size 256 --buffer points=random:f32:400 --buffer nearest=zeros:i32:1 --arg n=200 --arg x=0.5 --arg y=0.5
// mistake 1: the minimum is updated without an atomic [lds-race]
// mistake 2: the minimum starts unset [unset-lds]
// mistake 3: no barrier before the minimum is read [lds-race]
kernel void nearest_point(global const float2* points, global int* nearest, int n, float x, float y) {
  local int least;
  int gid = get_global_id(0), distance = INT_MAX;
  if (MISTAKE != 2 && get_local_id(0) == 0) least = INT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (gid < n) {
    distance = as_int(fabs(points[gid].x - x) + fabs(points[gid].y - y));
    if (MISTAKE != 1) atomic_min(&least, distance);
    else if (distance < least) least = distance;
  }
  if (MISTAKE != 3) barrier(CLK_LOCAL_MEM_FENCE);
  if (gid < n && distance == least) nearest[get_group_id(0)] = gid;
}
