; s_setreg sets MODE.VSKIP, so the v_mov is skipped and v5 stays the other wave's address.
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 256, v1
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
v_mov_b32 v5, v2
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1
s_nop 3
v_mov_b32 v5, v1
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0
s_nop 3
ds_read_b32 v3, v5
s_waitcnt lgkmcnt(0)
v_add_f32 v9, v3, v3
  s_endpgm
.rodata
.amdhsa_kernel k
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
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 32
    .vgpr_count: 32
    .args: [{.name: n, .offset: 0, .size: 4, .value_kind: by_value}]
    .max_flat_workgroup_size: 128
    .reqd_workgroup_size: [128, 1, 1]
...
.end_amdgpu_metadata
