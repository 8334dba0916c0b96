; In wave32 lane 32 is lane 0, so s9 is 1 and the barrier is skipped.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 128, v1
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
v_writelane_b32 v8, 0, 0
v_writelane_b32 v8, 1, 32
v_readlane_b32 s9, v8, 0
s_cmp_eq_u32 s9, 1
s_cbranch_scc1 .Ls
s_barrier
.Ls:
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
v_add_f32 v9, v3, v3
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
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
...
.end_amdgpu_metadata
