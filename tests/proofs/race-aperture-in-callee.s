; gfx803: the callee reads hidden_shared_base through the implicit-argument pointer; its flat store to LDS races with the other wave's read.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx803"
	.amdhsa_code_object_version 6
	.text
	.p2align	2                               ; -- Begin function put
	.type	put,@function
put:                                    ; @put
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_load_dword s4, s[8:9], 0xc4
	s_movk_i32 s5, 0x3e7
	v_cmp_ne_u32_e32 vcc, -1, v0
	v_cndmask_b32_e32 v0, 0, v0, vcc
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v4, s4
	v_cndmask_b32_e32 v4, 0, v4, vcc
	v_cmp_gt_u32_e32 vcc, s5, v1
	v_cndmask_b32_e32 v3, v3, v4, vcc
	v_cndmask_b32_e32 v2, v2, v0, vcc
	flat_store_dword v[2:3], v1
	s_waitcnt vmcnt(0) lgkmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	put, .Lfunc_end0-put
                                        ; -- End function
	.set .Lput.num_vgpr, 5
	.set .Lput.num_agpr, 0
	.set .Lput.numbered_sgpr, 32
	.set .Lput.num_named_barrier, 0
	.set .Lput.private_seg_size, 0
	.set .Lput.uses_vcc, 1
	.set .Lput.uses_flat_scratch, 0
	.set .Lput.has_dyn_sized_stack, 0
	.set .Lput.has_recursion, 0
	.set .Lput.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 72
; TotalNumSgprs: 34
; NumVgprs: 5
; ScratchSize: 0
; MemoryBound: 0
	.text
	.protected	k                       ; -- Begin function k
	.globl	k
	.p2align	8
	.type	k,@function
k:                                      ; @k
; %bb.0:
	s_add_u32 s0, s0, s7
	s_load_dword s10, s[4:5], 0x8
	s_load_dwordx2 s[6:7], s[4:5], 0x0
	s_addc_u32 s1, s1, 0
	v_mov_b32_e32 v1, v0
	s_add_u32 s8, s4, 16
	v_lshlrev_b32_e32 v5, 2, v1
	s_addc_u32 s9, s5, 0
	s_waitcnt lgkmcnt(0)
	v_add_u32_e32 v0, vcc, s10, v5
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, put@rel32@lo+4
	s_addc_u32 s5, s5, put@rel32@hi+12
	v_mov_b32_e32 v2, s6
	v_mov_b32_e32 v3, s7
	s_mov_b32 s32, 0
	s_swappc_b64 s[30:31], s[4:5]
	v_xor_b32_e32 v0, 64, v1
	v_lshlrev_b32_e32 v0, 2, v0
	v_add_u32_e32 v0, vcc, s10, v0
	s_mov_b32 m0, -1
	ds_read_b32 v2, v0
	v_mov_b32_e32 v1, s7
	v_add_u32_e32 v0, vcc, s6, v5
	v_addc_u32_e32 v1, vcc, 0, v1, vcc
	s_waitcnt lgkmcnt(0)
	flat_store_dword v[0:1], v2
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel k
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 272
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 29
		.amdhsa_next_free_sgpr 63
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 0
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end1:
	.size	k, .Lfunc_end1-k
                                        ; -- End function
	.set k.num_vgpr, max(6, .Lput.num_vgpr)
	.set k.num_agpr, max(0, .Lput.num_agpr)
	.set k.numbered_sgpr, max(33, .Lput.numbered_sgpr)
	.set k.num_named_barrier, max(0, .Lput.num_named_barrier)
	.set k.private_seg_size, 0+max(.Lput.private_seg_size)
	.set k.uses_vcc, or(1, .Lput.uses_vcc)
	.set k.uses_flat_scratch, or(0, .Lput.uses_flat_scratch)
	.set k.has_dyn_sized_stack, or(0, .Lput.has_dyn_sized_stack)
	.set k.has_recursion, or(0, .Lput.has_recursion)
	.set k.has_indirect_call, or(0, .Lput.has_indirect_call)
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 136
; TotalNumSgprs: 35
; NumVgprs: 6
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 192
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 8
; VGPRBlocks: 7
; NumSGPRsForWavesPerEU: 65
; NumVGPRsForWavesPerEU: 29
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.text
	.protected	__clang_ocl_kern_imp_k  ; -- Begin function __clang_ocl_kern_imp_k
	.globl	__clang_ocl_kern_imp_k
	.p2align	2
	.type	__clang_ocl_kern_imp_k,@function
__clang_ocl_kern_imp_k:                 ; @__clang_ocl_kern_imp_k
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 s6, s33
	s_mov_b32 s33, s32
	s_xor_saveexec_b64 s[4:5], -1
	buffer_store_dword v9, off, s[0:3], s33 ; 4-byte Folded Spill
	s_mov_b64 exec, s[4:5]
	v_mov_b32_e32 v6, v1
	v_and_b32_e32 v1, 0x3ff, v31
	s_addk_i32 s32, 0x400
	v_mov_b32_e32 v5, v2
	v_mov_b32_e32 v7, v0
	v_lshlrev_b32_e32 v8, 2, v1
	v_writelane_b32 v9, s30, 0
	v_add_u32_e32 v0, vcc, v5, v8
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, put@rel32@lo+4
	s_addc_u32 s5, s5, put@rel32@hi+12
	v_mov_b32_e32 v2, v7
	v_mov_b32_e32 v3, v6
	v_writelane_b32 v9, s31, 1
	s_swappc_b64 s[30:31], s[4:5]
	v_xor_b32_e32 v0, 64, v1
	v_lshlrev_b32_e32 v0, 2, v0
	v_add_u32_e32 v0, vcc, v5, v0
	s_mov_b32 m0, -1
	ds_read_b32 v2, v0
	v_add_u32_e32 v0, vcc, v7, v8
	v_addc_u32_e32 v1, vcc, 0, v6, vcc
	s_waitcnt lgkmcnt(0)
	flat_store_dword v[0:1], v2
	v_readlane_b32 s31, v9, 1
	v_readlane_b32 s30, v9, 0
	s_mov_b32 s32, s33
	s_xor_saveexec_b64 s[4:5], -1
	buffer_load_dword v9, off, s[0:3], s33  ; 4-byte Folded Reload
	s_mov_b64 exec, s[4:5]
	s_mov_b32 s33, s6
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end2:
	.size	__clang_ocl_kern_imp_k, .Lfunc_end2-__clang_ocl_kern_imp_k
                                        ; -- End function
	.set __clang_ocl_kern_imp_k.num_vgpr, max(32, .Lput.num_vgpr)
	.set __clang_ocl_kern_imp_k.num_agpr, max(0, .Lput.num_agpr)
	.set __clang_ocl_kern_imp_k.numbered_sgpr, max(34, .Lput.numbered_sgpr)
	.set __clang_ocl_kern_imp_k.num_named_barrier, max(0, .Lput.num_named_barrier)
	.set __clang_ocl_kern_imp_k.private_seg_size, 16+max(.Lput.private_seg_size)
	.set __clang_ocl_kern_imp_k.uses_vcc, or(1, .Lput.uses_vcc)
	.set __clang_ocl_kern_imp_k.uses_flat_scratch, or(0, .Lput.uses_flat_scratch)
	.set __clang_ocl_kern_imp_k.has_dyn_sized_stack, or(0, .Lput.has_dyn_sized_stack)
	.set __clang_ocl_kern_imp_k.has_recursion, or(0, .Lput.has_recursion)
	.set __clang_ocl_kern_imp_k.has_indirect_call, or(0, .Lput.has_indirect_call)
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 200
; TotalNumSgprs: 36
; NumVgprs: 32
; ScratchSize: 16
; MemoryBound: 0
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 32
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 34
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.ident	"Debian clang version 22.1.8 (1~deb12u1)"
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .type_name:      'int*'
        .value_kind:     global_buffer
      - .address_space:  local
        .offset:         8
        .pointee_align:  4
        .size:           4
        .type_name:      'int*'
        .value_kind:     dynamic_shared_pointer
      - .offset:         16
        .size:           4
        .value_kind:     hidden_block_count_x
      - .offset:         20
        .size:           4
        .value_kind:     hidden_block_count_y
      - .offset:         24
        .size:           4
        .value_kind:     hidden_block_count_z
      - .offset:         28
        .size:           2
        .value_kind:     hidden_group_size_x
      - .offset:         30
        .size:           2
        .value_kind:     hidden_group_size_y
      - .offset:         32
        .size:           2
        .value_kind:     hidden_group_size_z
      - .offset:         34
        .size:           2
        .value_kind:     hidden_remainder_x
      - .offset:         36
        .size:           2
        .value_kind:     hidden_remainder_y
      - .offset:         38
        .size:           2
        .value_kind:     hidden_remainder_z
      - .offset:         56
        .size:           8
        .value_kind:     hidden_global_offset_x
      - .offset:         64
        .size:           8
        .value_kind:     hidden_global_offset_y
      - .offset:         72
        .size:           8
        .value_kind:     hidden_global_offset_z
      - .offset:         80
        .size:           2
        .value_kind:     hidden_grid_dims
      - .offset:         136
        .size:           4
        .value_kind:     hidden_dynamic_lds_size
      - .offset:         208
        .size:           4
        .value_kind:     hidden_private_base
      - .offset:         212
        .size:           4
        .value_kind:     hidden_shared_base
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 272
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 128
    .name:           k
    .private_segment_fixed_size: 0
    .reqd_workgroup_size:
      - 128
      - 1
      - 1
    .sgpr_count:     35
    .sgpr_spill_count: 0
    .symbol:         k.kd
    .uses_dynamic_stack: false
    .vgpr_count:     6
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx803
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
