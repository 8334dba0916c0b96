; On gfx8 the low address bits are ignored, so the dword store at 4*tid+2 covers byte 4*tid, which the other wave reads.
.amdgcn_target "amdgcn-amd-amdhsa--gfx803"
.text
k:
s_mov_b32 m0, -1
v_lshlrev_b32 v1, 3, v0
v_xor_b32 v2, 512, v1
ds_write_b32 v1, v0 offset:2
ds_read_u8 v3, v2
s_waitcnt lgkmcnt(0)
v_mov_b32 v4, s0
v_mov_b32 v5, s1
flat_store_dword v[4:5], v3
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
