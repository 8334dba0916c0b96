// The OpenCL built-ins that the kernels use, inlined as ROCm's device libraries would be, so that they compile without
// those.
#pragma once

#define BY_DIMENSION(name, d) ((size_t)((d) == 0 ? name##_x() : (d) == 1 ? name##_y() : name##_z()))
#define HIDDEN(type, offset) ((constant type*)((constant char*)__builtin_amdgcn_implicitarg_ptr() + (offset)))

#define get_local_id(d) BY_DIMENSION(__builtin_amdgcn_workitem_id, d)
#define get_group_id(d) BY_DIMENSION(__builtin_amdgcn_workgroup_id, d)
#define get_local_size(d) BY_DIMENSION(__builtin_amdgcn_workgroup_size, d)
#define get_num_groups(d) ((size_t)HIDDEN(uint, 0)[d])
#define get_global_offset(d) HIDDEN(size_t, 40)[d]
#define get_global_size(d) (get_num_groups(d) * get_local_size(d))
#define get_global_id(d) (get_global_offset(d) + (uint)(get_group_id(d) * get_local_size(d) + get_local_id(d)))

#define barrier(flags)                                                                           \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local"), __builtin_amdgcn_s_barrier(), \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local"))

#define atomic_add(at, value) __scoped_atomic_fetch_add(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define atomic_min(at, value) __scoped_atomic_fetch_min(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define atomic_inc(at) atomic_add(at, 1)

#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define clamp(x, low, high) min(max(x, low), high)
#define fmin __builtin_fminf
#define fmax __builtin_fmaxf
#define fabs __builtin_fabsf
#define native_rsqrt __builtin_amdgcn_rsqf
