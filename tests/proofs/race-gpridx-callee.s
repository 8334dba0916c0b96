; Index mode is on across a call, so the callee's v_mov writes v5, not v4, with the other wave's address.
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 256, v1
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
v_mov_b32 v5, v1
s_set_gpr_idx_on 1, gpr_idx(DST)
s_getpc_b64 s[16:17]
s_add_u32 s16, s16, f@rel32@lo+4
s_addc_u32 s17, s17, f@rel32@hi+12
s_swappc_b64 s[30:31], s[16:17]
s_set_gpr_idx_off
ds_read_b32 v3, v5
s_waitcnt lgkmcnt(0)
v_add_f32 v9, v3, v3
s_endpgm
.type f,@function
f:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
v_mov_b32 v4, v2
s_setpc_b64 s[30:31]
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
