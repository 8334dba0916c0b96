; The low bits of the base and of the offset are dropped apart, so s9 comes from offset 4, and need not equal s10.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 0x100, v1
s_load_dword s8, s[0:1], 0
s_load_dwordx2 s[6:7], s[0:1], 8
s_waitcnt lgkmcnt(0)
s_add_u32 s4, s0, 6
s_addc_u32 s5, s1, 0
s_load_dword s9, s[4:5], 2
s_load_dword s10, s[0:1], 8
s_waitcnt lgkmcnt(0)
ds_write_b32 v1, v0
s_waitcnt lgkmcnt(0)
s_cmp_eq_u32 s9, s10
s_cbranch_scc0 1
s_barrier
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
global_store_dword v1, v3, s[6:7]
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
