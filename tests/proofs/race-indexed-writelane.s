; If n is even the index picks v11, and the write takes the second wave's base away.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 0x100, v1
s_load_dword s8, s[0:1], 0
s_load_dwordx2 s[6:7], s[0:1], 8
s_waitcnt lgkmcnt(0)
v_readfirstlane_b32 s4, v0
s_lshl_b32 s5, s4, 2
s_mov_b32 s9, 0
v_writelane_b32 v11, s5, 0
s_and_b32 s8, s8, 1
s_xor_b32 s8, s8, 1
s_set_gpr_idx_on s8, gpr_idx(DST)
v_writelane_b32 v10, s9, 0
s_set_gpr_idx_off
v_readlane_b32 s10, v11, 0
s_nop 4
v_and_b32 v1, 255, v1
v_add_u32 v1, s10, v1
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 0
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 32
  .amdhsa_accum_offset 32
.amdhsa_group_segment_fixed_size 8192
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
    .vgpr_count: 64
    .args: [{.name: n, .offset: 0, .size: 4, .value_kind: by_value}, {.name: p, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .max_flat_workgroup_size: 128
    .reqd_workgroup_size: [128, 1, 1]
...
.end_amdgpu_metadata
