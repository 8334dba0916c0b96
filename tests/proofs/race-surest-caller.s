; Of the kernels that still have the race, only the last states its shape.
; Both kernels call a function that lacks a barrier. `small` is meant for one wave, and `big` has two.
.amdgcn_target "amdgcn-amd-amdhsa--gfx906:xnack-"
.text
.type f,@function
f:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
ds_write_b32 v1, v0
v_and_b32 v2, 255, v1
s_waitcnt lgkmcnt(0)
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
s_setpc_b64 s[30:31]
.globl small
.p2align 8
.type small,@function
small:
s_load_dwordx4 s[4:7], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
s_getpc_b64 s[10:11]
s_add_u32 s10, s10, f@rel32@lo+4
s_addc_u32 s11, s11, f@rel32@hi+12
s_swappc_b64 s[30:31], s[10:11]
global_store_dword v1, v3, s[6:7]
s_endpgm
.globl mid
.p2align 8
.type mid,@function
mid:
s_load_dwordx4 s[4:7], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
s_getpc_b64 s[10:11]
s_add_u32 s10, s10, f@rel32@lo+4
s_addc_u32 s11, s11, f@rel32@hi+12
s_swappc_b64 s[30:31], s[10:11]
global_store_dword v1, v3, s[6:7]
s_endpgm
.globl big
.p2align 8
.type big,@function
big:
s_load_dwordx4 s[4:7], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
s_getpc_b64 s[10:11]
s_add_u32 s10, s10, f@rel32@lo+4
s_addc_u32 s11, s11, f@rel32@hi+12
s_swappc_b64 s[30:31], s[10:11]
global_store_dword v1, v3, s[6:7]
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel small
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr 64
.amdhsa_next_free_sgpr 40
.amdhsa_group_segment_fixed_size 256
.end_amdhsa_kernel
.p2align 6
.amdhsa_kernel big
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr 64
.amdhsa_next_free_sgpr 40
.amdhsa_group_segment_fixed_size 512
.end_amdhsa_kernel
.p2align 6
.amdhsa_kernel mid
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr 64
.amdhsa_next_free_sgpr 40
.amdhsa_group_segment_fixed_size 512
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: small, .symbol: small.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, .group_segment_fixed_size: 256, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 40, .vgpr_count: 64, .args: [{.name: a, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}, {.name: b, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}], .max_flat_workgroup_size: 256}
  - {.name: big, .symbol: big.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, .group_segment_fixed_size: 512, .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 40, .vgpr_count: 64, .args: [{.name: a, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}, {.name: b, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}], .max_flat_workgroup_size: 128, .reqd_workgroup_size: [128, 1, 1]}
...
.end_amdgpu_metadata
