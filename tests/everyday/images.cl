#include "opencl_shim.h"

// kernel: sobel
// launch: --workgroup-size 16,16 --buffer in=random:f32:256 --buffer out=zeros:f32:256 --arg width=16 --arg height=16
// mistake 1: no barrier [lds-race]
// mistake 2: the load leaves out the last row and column [unset-lds]
// mistake 3: the load runs one row too far [lds-bounds]
kernel void sobel(global const float* in, global float* out, int width, int height) {
  local float tile[18][18];
  int lx = get_local_id(0), ly = get_local_id(1), left = get_group_id(0) * 16 - 1, top = get_group_id(1) * 16 - 1;
  const int side = MISTAKE == 2 ? 17 : 18;
  for (int j = ly; j < side + (MISTAKE == 3); j += get_local_size(1))
    for (int i = lx; i < side; i += get_local_size(0))
      tile[j][i] = in[clamp(top + j, 0, height - 1) * width + clamp(left + i, 0, width - 1)];
  if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  float gx = tile[ly][lx + 2] + 2 * tile[ly + 1][lx + 2] + tile[ly + 2][lx + 2] - tile[ly][lx] - 2 * tile[ly + 1][lx] - tile[ly + 2][lx];
  float gy = tile[ly + 2][lx] + 2 * tile[ly + 2][lx + 1] + tile[ly + 2][lx + 2] - tile[ly][lx] - 2 * tile[ly][lx + 1] - tile[ly][lx + 2];
  if (get_global_id(0) < width && get_global_id(1) < height) out[get_global_id(1) * width + get_global_id(0)] = fabs(gx) + fabs(gy);
}

// The radius is at most the workgroup's size, and the buffer has room for both halos.
// kernel: blur_rows
// launch: --workgroup-size 128 --buffer in=random:f32:128 --buffer out=zeros:f32:128 --buffer weights=random:f32:9
// launch: --arg width=128 --arg radius=4 --arg line=544
// mistake 1: no barrier [lds-race]
// mistake 2: the left halo is not loaded [unset-lds]
kernel void blur_rows(global const float* in, global float* out, constant float* weights, int width, int radius, local float* line) {
  int lid = get_local_id(0), size = get_local_size(0), x = get_global_id(0), y = get_global_id(1);
  in += y * width;
  line[radius + lid] = in[min(x, width - 1)];
  if (lid < radius) {
    if (MISTAKE != 2) line[lid] = in[max(x - radius, 0)];
    line[radius + size + lid] = in[min(x + size, width - 1)];
  }
  if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  if (x >= width) return;
  float sum = 0;
  for (int k = 0; k <= 2 * radius; k++) sum += weights[k] * line[lid + k];
  out[y * width + x] = sum;
}

// kernel: dct_8x8
// launch: --workgroup-size 8,8 --buffer image=random:f32:64 --buffer basis=random:f32:64 --arg width=8
// mistake 1: no barrier between the two passes [lds-race] on gfx1100 gfx1201
// mistake 2: the second pass has one term too many [lds-bounds]
kernel void dct_8x8(global float* image, constant float* basis, int width) {
  local float rows[64];
  int u = get_local_id(0), v = get_local_id(1);
  global float* line = image + get_global_id(1) * width + get_group_id(0) * 8;
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += line[k] * basis[u * 8 + k];
  rows[v * 8 + u] = sum;
  if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int k = 0; k < 8 + (MISTAKE == 2); k++) sum += rows[k * 8 + u] * basis[(v * 8 + k) & 63];
  line[u] = sum;
}

// kernel: luminance_histogram
// launch: --workgroup-size 16,16 --buffer pixels=random:u8:1024 --buffer histogram=zeros:u32:64 --arg width=16 --arg height=16
// mistake 1: no barrier after the bins are cleared [lds-race]
// mistake 2: the bins are counted without atomics [lds-race]
// mistake 3: the bins are not cleared [unset-lds]
kernel void luminance_histogram(global const uchar4* pixels, global uint* histogram, int width, int height) {
  local uint bins[64];
  int x = get_global_id(0), y = get_global_id(1), lid = get_local_id(1) * get_local_size(0) + get_local_id(0);
  if (MISTAKE != 3 && lid < 64) bins[lid] = 0;
  if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  if (x < width && y < height) {
    uchar4 p = pixels[y * width + x];
    int bin = (77 * p.x + 150 * p.y + 29 * p.z) >> 10;
    if (MISTAKE == 2) bins[bin]++;
    else atomic_inc(&bins[bin]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < 64) atomic_add(&histogram[lid], bins[lid]);
}

// kernel: apply_curve
// launch: --workgroup-size 256 --buffer pixels=random:u8:200 --buffer curve=random:u8:256 --arg n=200
// mistake 1: no barrier [lds-race]
// mistake 2: the barrier is under the guard, and so is the load of the table [unset-lds barrier-divergence]
kernel void apply_curve(global uchar* pixels, global const uchar* curve, uint n) {
  local uchar table[256];
  size_t gid = get_global_id(0);
  if (MISTAKE == 2 && gid >= n) return;
  table[get_local_id(0)] = curve[get_local_id(0)];
  if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  if (gid < n) pixels[gid] = table[255 - pixels[gid]];
}

// The grid is padded by one cell on every side.
// kernel: wave_planes
// launch: --workgroup-size 32,4 --buffer u=random:f32:1020 --buffer out=zeros:f32:1020 --arg nx=34 --arg ny=6 --arg nz=5
// mistake 1: no barrier before the next plane is stored [lds-race]
// mistake 2: the halos in x are not loaded [unset-lds]
// mistake 3: no barrier after the plane is stored [lds-race]
kernel void wave_planes(global const float* u, global float* out, int nx, int ny, int nz) {
  local float plane[6][34];
  int i = get_local_id(0) + 1, j = get_local_id(1) + 1, at = (get_global_id(1) + 1) * nx + get_global_id(0) + 1, step = nx * ny;
  float behind = u[at], here = u[at + step];
  for (int z = 1; z < nz - 1; z++) {
    at += step;
    float ahead = u[at + step];
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
    plane[j][i] = here;
    if (j == 1) plane[0][i] = u[at - nx], plane[5][i] = u[at + 4 * nx];
    if (MISTAKE != 2 && i == 1) plane[j][0] = u[at - 1], plane[j][33] = u[at + 32];
    if (MISTAKE != 3) barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = behind + ahead + plane[j - 1][i] + plane[j + 1][i] + plane[j][i - 1] + plane[j][i + 1] - 6 * here;
    behind = here, here = ahead;
  }
}

// kernel: median_by_sorting
// launch: --workgroup-size 128 --buffer samples=random:f32:256 --buffer medians=zeros:f32:1
// mistake 1: no barrier between the phases [lds-race]
// mistake 2: the last thread's odd phase reaches past the end [lds-bounds]
kernel __attribute__((reqd_work_group_size(128, 1, 1))) void median_by_sorting(global const float* samples, global float* medians) {
  local float s[256];
  int lid = get_local_id(0);
  s[2 * lid] = samples[2 * get_global_id(0)];
  s[2 * lid + 1] = samples[2 * get_global_id(0) + 1];
  for (int phase = 0; phase < 256; phase++) {
    int i = 2 * lid + (phase & 1);
    if ((MISTAKE == 2 || i + 1 < 256) && s[i] > s[i + 1]) {
      float larger = s[i];
      s[i] = s[i + 1], s[i + 1] = larger;
    }
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) medians[get_group_id(0)] = s[128];
}

// A workgroup finds the cheapest seam down a strip of the image.
// kernel: seam_costs
// launch: --workgroup-size 256 --buffer energy=random:i32:1024 --buffer costs=zeros:i32:256 --arg 16=256 --arg 20=4
// mistake 1: no barrier between a row's reads and its writes [lds-race]
// mistake 2: the left neighbour is not clamped [lds-bounds]
typedef struct {
  int width, height;
} Extent;
kernel void seam_costs(global const int* energy, global int* costs, Extent extent) {
  local int above[256];
  int lid = get_local_id(0), x = get_global_id(0), last = get_local_size(0) - 1;
  above[lid] = energy[x];
  for (int y = 1; y < extent.height; y++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int cheapest = min(above[lid], min(above[MISTAKE == 2 ? lid - 1 : max(lid - 1, 0)], above[min(lid + 1, last)]));
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
    above[lid] = cheapest + energy[y * extent.width + x];
  }
  costs[x] = above[lid];
}

// kernel: flood_labels
// launch: --workgroup-size 16,16 --buffer mask=random:u8:256 --buffer labels=zeros:i32:256 --arg width=16
// mistake 1: no barrier between the test of the flag and its clearing [lds-race barrier-divergence]
// mistake 2: no barrier before the flag is tested [lds-race barrier-divergence]
kernel void flood_labels(global const uchar* mask, global int* labels, int width) {
  local int label[16][16];
  local int changed;
  int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * width + get_global_id(0);
  int mine = mask[at] > 64 ? y * 16 + x : INT_MAX;
  label[y][x] = mine;
  bool again;
  do {
    if (x == 0 && y == 0) changed = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int least = min(min(label[y][max(x - 1, 0)], label[y][min(x + 1, 15)]), min(label[max(y - 1, 0)][x], label[min(y + 1, 15)][x]));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (mine != INT_MAX && least < mine) label[y][x] = mine = least, changed = 1;
    if (MISTAKE != 2) barrier(CLK_LOCAL_MEM_FENCE);
    again = changed;
    if (MISTAKE != 1) barrier(CLK_LOCAL_MEM_FENCE);
  } while (again);
  labels[at] = mine;
}
