; The flag is set at the second target of the jump, with a store in flight.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl k
.p2align 8
.type k,@function
k:
s_load_dwordx4 s[4:7], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
global_store_dword v1, v0, s[6:7] sc0 sc1
s_barrier
v_readfirstlane_b32 s8, v0
s_getpc_b64 s[10:11]
.Lpc:
s_mov_b32 s12, .La-.Lpc
s_mov_b32 s13, .Lb-.Lpc
s_cmp_eq_u32 s8, 0
s_cselect_b32 s12, s12, s13
s_add_u32 s10, s10, s12
s_addc_u32 s11, s11, 0
s_setpc_b64 s[10:11]
.La:
s_nop 0
s_endpgm
.Lb:
global_atomic_add v1, v0, s[6:7] offset:2048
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
