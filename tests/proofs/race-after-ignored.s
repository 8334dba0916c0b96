; Only the first read is excused. The second races with the same write.
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
.text
.globl k
.p2align 8
.type k,@function
k:
s_load_dwordx4 s[4:7], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
v_xor_b32 v2, 256, v1
ds_write_b32 v1, v0
s_nop 0
s_barrier
ds_read_b32 v4, v2 ; wavecnt: ignore=lds-race
s_barrier
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
v_mad_u32_u24 v3, v3, 7, v4
global_store_dword v1, v3, s[6:7]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 32
  .amdhsa_group_segment_fixed_size 1024
.amdhsa_accum_offset 32
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, .group_segment_fixed_size: 1024, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 32, .vgpr_count: 64, .max_flat_workgroup_size: 128, .reqd_workgroup_size: [128, 1, 1]}
...
.end_amdgpu_metadata
