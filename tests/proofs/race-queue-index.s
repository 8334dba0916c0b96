.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
k:
s_load_dword s8, s[0:1], 0x38 glc
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 256, v1
s_waitcnt lgkmcnt(0)
s_bitcmp1_b32 s8, 0
s_cbranch_scc1 .La
s_barrier
.La:
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
s_barrier
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
global_store_dword v1, v3, s[2:3]
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_queue_ptr 1
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 0
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 32
  .amdhsa_accum_offset 32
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
    .wavefront_size: 64
    .sgpr_count: 32
    .vgpr_count: 32
    .args: [{.name: n, .offset: 0, .size: 4, .value_kind: by_value}]
    .max_flat_workgroup_size: 128
    .reqd_workgroup_size: [128, 1, 1]
...
.end_amdgpu_metadata
