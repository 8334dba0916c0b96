; The two halves of a wave share v64, so the first wave's low lanes store at 128 to 255, as the second's do.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 0x100, v1
s_load_dword s8, s[0:1], 0
s_load_dwordx2 s[6:7], s[0:1], 8
s_waitcnt lgkmcnt(0)
v_mov_b32 v64, v1
s_mov_b32 exec_hi, 0
v_cmp_gt_u32 vcc, 64, v0
v_add_nc_u32 v5, 0xffffff80, v1
v_cndmask_b32 v5, v5, v64, vcc
ds_write_b32 v5, v0
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 0
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 32
  .amdhsa_wavefront_size32 0
  .amdhsa_shared_vgpr_count 1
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
