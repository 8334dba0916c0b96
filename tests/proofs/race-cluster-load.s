; M0=3 multicasts into the other workgroup's LDS, which may still be reading those bytes: only the workgroup barrier stands between.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
.text
k:
v_lshlrev_b32 v1, 2, v0
ds_load_b32 v3, v1
s_wait_dscnt 0
global_store_b32 v1, v3, s[0:1]
s_barrier_signal -1
s_barrier_wait -1
s_mov_b32 m0, 3
cluster_load_async_to_lds_b32 v1, v1, s[0:1]
s_wait_asynccnt 0
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 0
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 32
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 64
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 32
    .vgpr_count: 32
    .args: [{.name: n, .offset: 0, .size: 4, .value_kind: by_value}]
    .max_flat_workgroup_size: 128
    .reqd_workgroup_size: [128, 1, 1]
...
.end_amdgpu_metadata
