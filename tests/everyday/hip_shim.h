// What the kernels use of hip_runtime.h, so that they compile without ROCm.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __noinline__ __attribute__((noinline))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define BUILT_IN __device__ __forceinline__

struct dim3 {
  unsigned x, y, z;
};
struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

#define BLOCK_COUNTS ((const unsigned __attribute__((address_space(4)))*)__builtin_amdgcn_implicitarg_ptr())
#define threadIdx \
  (dim3{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z()})
#define blockIdx \
  (dim3{__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z()})
#define blockDim \
  (dim3{__builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(), __builtin_amdgcn_workgroup_size_z()})
#define gridDim (dim3{BLOCK_COUNTS[0], BLOCK_COUNTS[1], BLOCK_COUNTS[2]})
#define warpSize ((int)__builtin_amdgcn_wavefrontsize())
#define INFINITY __builtin_inff()

BUILT_IN void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
BUILT_IN void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

BUILT_IN int __lane_id() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }
BUILT_IN unsigned long long __ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
BUILT_IN int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }

template <class T>
BUILT_IN T from_lane(T value, int lane) {
  return __builtin_bit_cast(T, __builtin_amdgcn_ds_bpermute(lane << 2, __builtin_bit_cast(int, value)));
}
template <class T>
BUILT_IN T __shfl(T value, int lane, int width = warpSize) {
  return from_lane(value, (lane & (width - 1)) + (__lane_id() & ~(width - 1)));
}
template <class T>
BUILT_IN T __shfl_up(T value, int delta, int width = warpSize) {
  int self = __lane_id();
  return from_lane(value, self - delta < (self & ~(width - 1)) ? self : self - delta);
}
template <class T>
BUILT_IN T __shfl_down(T value, int delta, int width = warpSize) {
  int self = __lane_id();
  return from_lane(value, (self & (width - 1)) + delta >= width ? self : self + delta);
}
template <class T>
BUILT_IN T __shfl_xor(T value, int mask, int width = warpSize) {
  int self = __lane_id();
  return from_lane(value, (self ^ mask) >= ((self + width) & ~(width - 1)) ? self : self ^ mask);
}

template <class T>
BUILT_IN T atomicAdd(T* at, T value) {
  return __hip_atomic_fetch_add(at, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
template <class T>
BUILT_IN T atomicMax(T* at, T value) {
  return __hip_atomic_fetch_max(at, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
template <class T>
BUILT_IN T atomicCAS(T* at, T expected, T value) {
  __hip_atomic_compare_exchange_strong(at, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return expected;
}

BUILT_IN int min(int a, int b) { return a < b ? a : b; }
BUILT_IN int max(int a, int b) { return a > b ? a : b; }
BUILT_IN float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
BUILT_IN float fabsf(float x) { return __builtin_fabsf(x); }
BUILT_IN float rsqrtf(float x) { return __builtin_amdgcn_rsqf(x); }
BUILT_IN float __expf(float x) { return __builtin_amdgcn_exp2f(x * 1.44269504f); }
BUILT_IN float __sinf(float x) { return __builtin_amdgcn_sinf(x * 0.15915494f); }
BUILT_IN float __cosf(float x) { return __builtin_amdgcn_cosf(x * 0.15915494f); }
BUILT_IN int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
BUILT_IN float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
