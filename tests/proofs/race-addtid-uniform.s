; global_load_addtid gives each lane its own dword. If they differ, the waves write and read with no barrier.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 128, v1
s_load_dwordx2 s[6:7], s[0:1], 8
s_waitcnt lgkmcnt(0)
global_load_addtid_b32 v4, s[6:7]
s_waitcnt vmcnt(0)
v_readfirstlane_b32 s9, v4
s_nop 4
v_cmp_ne_u32 vcc_lo, s9, v4
s_cbranch_vccz .Le
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
v_add_f32 v9, v3, v3
.Le:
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
