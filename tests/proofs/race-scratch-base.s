.amdgcn_target "amdgcn-amd-amdhsa--gfx906:xnack-"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_and_b32 v2, 255, v1
s_add_u32 s0, s0, s7
s_addc_u32 s1, s1, 0
buffer_store_dword v2, off, s[0:3], 0 offset:4
s_add_u32 s0, s0, 256
s_addc_u32 s1, s1, 0
buffer_store_dword v1, off, s[0:3], 0 offset:4
s_sub_u32 s0, s0, 256
s_subb_u32 s1, s1, 0
buffer_load_dword v3, off, s[0:3], 0 offset:4
s_waitcnt vmcnt(0)
ds_write_b32 v3, v0
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_private_segment_buffer 1
  .amdhsa_private_segment_fixed_size 64
  .amdhsa_system_sgpr_private_segment_wavefront_offset 1
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 0
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 32
  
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
    .private_segment_fixed_size: 64
    .wavefront_size: 64
    .sgpr_count: 32
    .vgpr_count: 32
    .args: [{.name: n, .offset: 0, .size: 4, .value_kind: by_value}]
    .max_flat_workgroup_size: 128
    .reqd_workgroup_size: [128, 1, 1]
...
.end_amdgpu_metadata
