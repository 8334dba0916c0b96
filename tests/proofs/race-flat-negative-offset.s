; A flat store to LDS with a negative offset writes lds[tid]; the other wave reads it with no barrier.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 128, v1
s_mov_b64 s[4:5], src_shared_base
v_mov_b32 v5, s5
v_add_nc_u32 v4, 272, v1
flat_store_b32 v[4:5], v0 offset:-16
s_wait_storecnt_dscnt 0
ds_read_b32 v3, v2 offset:256
s_wait_dscnt 0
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
