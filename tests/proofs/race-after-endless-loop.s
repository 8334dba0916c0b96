; The first wave leaves if the loaded word is 0, and would spin otherwise. The other two then race.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 0x100, v1
s_load_dword s8, s[0:1], 0
s_load_dwordx2 s[6:7], s[0:1], 8
s_waitcnt lgkmcnt(0)
v_readfirstlane_b32 s4, v0
s_load_dword s9, s[6:7], 0
s_waitcnt lgkmcnt(0)
s_cmp_eq_u32 s4, 0
s_cbranch_scc0 .Lo
s_cmp_eq_u32 s9, 0
s_cbranch_scc1 .Lend
.Lspin:
ds_read_b32 v9, v1 offset:4096
s_cmp_eq_u32 s4, 0
s_cbranch_scc1 .Lspin
.Lo:
s_barrier
v_and_b32 v1, 255, v1
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
.Lend:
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
    .max_flat_workgroup_size: 192
    .reqd_workgroup_size: [192, 1, 1]
...
.end_amdgpu_metadata
