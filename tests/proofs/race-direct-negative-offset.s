; M0=0x28000 with offset:-4096 loads to 0x27000, which the other wave reads with no barrier.
.amdgcn_target "amdgcn-amd-amdhsa--gfx950"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 256, v1
s_load_dwordx2 s[6:7], s[0:1], 8
s_waitcnt lgkmcnt(0)
s_mov_b32 m0, 0x28000
s_nop 0
v_cmp_gt_u32 vcc, 64, v0
s_nop 4
s_cbranch_vccz .Lr
global_load_lds_dword v1, s[6:7] offset:-4096
s_waitcnt vmcnt(0)
s_endpgm
.Lr:
v_add_u32 v2, 0x27000, v2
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
