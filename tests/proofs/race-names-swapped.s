; The metadata entries are tied to kernels by .symbol; their .name is the other. k has 128 threads and races.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 256, v1
ds_write_b32 v1, v0

ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
global_store_dword v1, v3, s[0:1]
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 0
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 32
  .amdhsa_accum_offset 32
.end_amdhsa_kernel
.text
.p2align 8
k2:
s_nop 0
  s_endpgm
.rodata
.amdhsa_kernel k2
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
  - .name: k2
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
  - .name: k
    .symbol: k2.kd
    .kernarg_segment_size: 64
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 32
    .vgpr_count: 32
    .args: [{.name: n, .offset: 0, .size: 4, .value_kind: by_value}]
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
...
.end_amdgpu_metadata
