; The GEMM of rank_configs.py from Triton 3.6, with blocks of 128x128x32 and 4 warps. Launch it with --lds 16384.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5
	.text
	.globl	gemm                            ; -- Begin function gemm
	.p2align	8
	.type	gemm,@function
gemm:                                   ; @gemm
.Lfunc_begin0:
	.cfi_sections .debug_frame
	.cfi_startproc
; %bb.19:
	.file	1 "examples/triton" "rank_configs.py"
	.loc	1 30 0 prologue_end             ; rank_configs.py:30:0
	s_load_dwordx2 s[2:3], s[0:1], 0x0
	s_load_dwordx8 s[4:11], s[0:1], 0x8
	s_load_dwordx2 s[12:13], s[0:1], 0x28
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_0
	.loc	1 0 0 is_stmt 0                 ; :0:0
.Ltmp0:
	.p2align	8
; %bb.20:
.LBB0_0:
.Ltmp1:
	.loc	1 32 30 is_stmt 1               ; rank_configs.py:32:30
	s_lshl_b32 s12, s14, 7
	.loc	1 32 48 is_stmt 0               ; rank_configs.py:32:48
	v_lshrrev_b32_e32 v1, 2, v0
	.loc	1 32 35                         ; rank_configs.py:32:35
	v_or_b32_e32 v2, s12, v1
	.loc	1 34 25 is_stmt 1               ; rank_configs.py:34:25
	v_lshlrev_b32_e32 v3, 3, v0
	.loc	1 37 43                         ; rank_configs.py:37:43
	v_mul_lo_u32 v2, s9, v2
	.loc	1 34 25                         ; rank_configs.py:34:25
	v_and_b32_e32 v35, 24, v3
	.loc	1 37 27                         ; rank_configs.py:37:27
	v_ashrrev_i32_e32 v3, 31, v2
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_cmp_gt_i32 s9, 0
	.loc	1 37 27                         ; rank_configs.py:37:27
	v_lshl_add_u64 v[18:19], v[2:3], 1, s[2:3]
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_cselect_b64 s[10:11], -1, 0
	s_cmp_lt_i32 s9, 1
	.loc	1 37 47                         ; rank_configs.py:37:47
	v_mov_b32_e32 v27, 0
	v_lshlrev_b32_e32 v26, 1, v35
	.loc	1 37 23 is_stmt 0               ; rank_configs.py:37:23
	s_cbranch_scc1 .LBB0_2
; %bb.1:
	.loc	1 0 23                          ; rank_configs.py:0:23
	v_lshl_add_u64 v[2:3], v[18:19], 0, v[26:27]
	.loc	1 37 23                         ; rank_configs.py:37:23
	global_load_dwordx4 v[2:5], v[2:3], off
	s_branch .LBB0_3
.LBB0_2:
	.loc	1 0 23                          ; rank_configs.py:0:23
	v_mov_b32_e32 v2, 0
	v_mov_b32_e32 v3, 0
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v5, 0
.LBB0_3:
	.loc	1 32 48 is_stmt 1               ; rank_configs.py:32:48
	v_or_b32_e32 v14, 64, v1
	.loc	1 32 35 is_stmt 0               ; rank_configs.py:32:35
	v_or_b32_e32 v6, s12, v14
	.loc	1 37 43 is_stmt 1               ; rank_configs.py:37:43
	v_mul_lo_u32 v6, s9, v6
	.loc	1 37 27 is_stmt 0               ; rank_configs.py:37:27
	v_ashrrev_i32_e32 v7, 31, v6
	v_lshl_add_u64 v[20:21], v[6:7], 1, s[2:3]
	.loc	1 37 23                         ; rank_configs.py:37:23
	v_cndmask_b32_e64 v6, 0, 1, s[10:11]
	v_cmp_ne_u32_e64 s[0:1], 1, v6
	s_andn2_b64 vcc, exec, s[10:11]
	.loc	1 37 47                         ; rank_configs.py:37:47
	v_lshl_add_u64 v[28:29], v[20:21], 0, v[26:27]
	.loc	1 37 23                         ; rank_configs.py:37:23
	s_cbranch_vccnz .LBB0_5
; %bb.4:
	global_load_dwordx4 v[6:9], v[28:29], off
	s_branch .LBB0_6
.LBB0_5:
	.loc	1 0 23                          ; rank_configs.py:0:23
	v_mov_b32_e32 v6, 0
	v_mov_b32_e32 v7, v6
	v_mov_b32_e32 v8, v6
	v_mov_b32_e32 v9, v6
.LBB0_6:
	.loc	1 33 33 is_stmt 1               ; rank_configs.py:33:33
	s_lshl_b32 s2, s15, 7
	.loc	1 33 38 is_stmt 0               ; rank_configs.py:33:38
	v_or_b32_e32 v1, s2, v1
	.loc	1 38 47 is_stmt 1               ; rank_configs.py:38:47
	v_mul_lo_u32 v10, s9, v1
	.loc	1 38 28 is_stmt 0               ; rank_configs.py:38:28
	v_ashrrev_i32_e32 v11, 31, v10
	.loc	1 38 24                         ; rank_configs.py:38:24
	s_and_b64 vcc, exec, s[0:1]
	.loc	1 38 28                         ; rank_configs.py:38:28
	v_lshl_add_u64 v[22:23], v[10:11], 1, s[4:5]
	.loc	1 38 24                         ; rank_configs.py:38:24
	s_cbranch_vccnz .LBB0_8
; %bb.7:
	.loc	1 0 24                          ; rank_configs.py:0:24
	v_mov_b32_e32 v27, 0
	v_lshl_add_u64 v[10:11], v[22:23], 0, v[26:27]
	.loc	1 38 24                         ; rank_configs.py:38:24
	global_load_dwordx4 v[10:13], v[10:11], off
	s_branch .LBB0_9
.LBB0_8:
	.loc	1 0 24                          ; rank_configs.py:0:24
	v_mov_b32_e32 v10, 0
	v_mov_b32_e32 v11, v10
	v_mov_b32_e32 v12, v10
	v_mov_b32_e32 v13, v10
.LBB0_9:
	.loc	1 33 38 is_stmt 1               ; rank_configs.py:33:38
	v_or_b32_e32 v1, s2, v14
	.loc	1 38 47                         ; rank_configs.py:38:47
	v_mul_lo_u32 v14, s9, v1
	.loc	1 38 28 is_stmt 0               ; rank_configs.py:38:28
	v_ashrrev_i32_e32 v15, 31, v14
	v_lshl_add_u64 v[24:25], v[14:15], 1, s[4:5]
	.loc	1 38 51                         ; rank_configs.py:38:51
	v_mov_b32_e32 v27, 0
	.loc	1 35 31 is_stmt 1               ; rank_configs.py:35:31
	v_accvgpr_write_b32 a63, 0
	v_accvgpr_write_b32 a62, 0
	v_accvgpr_write_b32 a61, 0
	v_accvgpr_write_b32 a60, 0
	v_accvgpr_write_b32 a59, 0
	v_accvgpr_write_b32 a58, 0
	v_accvgpr_write_b32 a57, 0
	v_accvgpr_write_b32 a56, 0
	v_accvgpr_write_b32 a55, 0
	v_accvgpr_write_b32 a54, 0
	v_accvgpr_write_b32 a53, 0
	v_accvgpr_write_b32 a52, 0
	v_accvgpr_write_b32 a51, 0
	v_accvgpr_write_b32 a50, 0
	v_accvgpr_write_b32 a49, 0
	v_accvgpr_write_b32 a48, 0
	v_accvgpr_write_b32 a47, 0
	v_accvgpr_write_b32 a46, 0
	v_accvgpr_write_b32 a45, 0
	v_accvgpr_write_b32 a44, 0
	v_accvgpr_write_b32 a43, 0
	v_accvgpr_write_b32 a42, 0
	v_accvgpr_write_b32 a41, 0
	v_accvgpr_write_b32 a40, 0
	v_accvgpr_write_b32 a39, 0
	v_accvgpr_write_b32 a38, 0
	v_accvgpr_write_b32 a37, 0
	v_accvgpr_write_b32 a36, 0
	v_accvgpr_write_b32 a35, 0
	v_accvgpr_write_b32 a34, 0
	v_accvgpr_write_b32 a33, 0
	v_accvgpr_write_b32 a32, 0
	v_accvgpr_write_b32 a31, 0
	v_accvgpr_write_b32 a30, 0
	v_accvgpr_write_b32 a29, 0
	v_accvgpr_write_b32 a28, 0
	v_accvgpr_write_b32 a27, 0
	v_accvgpr_write_b32 a26, 0
	v_accvgpr_write_b32 a25, 0
	v_accvgpr_write_b32 a24, 0
	v_accvgpr_write_b32 a23, 0
	v_accvgpr_write_b32 a22, 0
	v_accvgpr_write_b32 a21, 0
	v_accvgpr_write_b32 a20, 0
	v_accvgpr_write_b32 a19, 0
	v_accvgpr_write_b32 a18, 0
	v_accvgpr_write_b32 a17, 0
	v_accvgpr_write_b32 a16, 0
	v_accvgpr_write_b32 a15, 0
	v_accvgpr_write_b32 a14, 0
	v_accvgpr_write_b32 a13, 0
	v_accvgpr_write_b32 a12, 0
	v_accvgpr_write_b32 a11, 0
	v_accvgpr_write_b32 a10, 0
	v_accvgpr_write_b32 a9, 0
	v_accvgpr_write_b32 a8, 0
	v_accvgpr_write_b32 a7, 0
	v_accvgpr_write_b32 a6, 0
	v_accvgpr_write_b32 a5, 0
	v_accvgpr_write_b32 a4, 0
	v_accvgpr_write_b32 a3, 0
	v_accvgpr_write_b32 a2, 0
	v_accvgpr_write_b32 a1, 0
	v_accvgpr_write_b32 a0, 0
	.loc	1 38 24                         ; rank_configs.py:38:24
	s_and_b64 vcc, exec, s[0:1]
	.loc	1 38 51 is_stmt 0               ; rank_configs.py:38:51
	v_lshl_add_u64 v[30:31], v[24:25], 0, v[26:27]
	.loc	1 38 24                         ; rank_configs.py:38:24
	s_cbranch_vccnz .LBB0_11
; %bb.10:
	global_load_dwordx4 v[14:17], v[30:31], off
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v27, v14
	s_branch .LBB0_12
.LBB0_11:
	.loc	1 0 24                          ; rank_configs.py:0:24
	v_mov_b32_e32 v15, 0
	v_mov_b32_e32 v16, 0
	v_mov_b32_e32 v17, 0
.LBB0_12:
	.loc	1 37 23 is_stmt 1               ; rank_configs.py:37:23
	v_lshlrev_b32_e32 v14, 4, v0
	v_and_b32_e32 v36, 56, v0
	v_xor_b32_e32 v14, v14, v36
	v_add_u32_e32 v36, 0, v14
	.loc	1 32 48                         ; rank_configs.py:32:48
	v_and_b32_e32 v33, 32, v0
	.loc	1 37 23                         ; rank_configs.py:37:23
	s_waitcnt vmcnt(0)
	ds_write2st64_b64 v36, v[2:3], v[6:7] offset1:8
	v_xor_b32_e32 v2, 8, v14
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_sub_i32 s0, s9, 32
	.loc	1 32 48                         ; rank_configs.py:32:48
	v_and_b32_e32 v1, 31, v0
	v_and_b32_e32 v32, 0x80, v0
	v_and_b32_e32 v34, 64, v0
	.loc	1 37 23                         ; rank_configs.py:37:23
	v_add_u32_e32 v3, 0, v2
	.loc	1 38 24                         ; rank_configs.py:38:24
	v_mov_b32_e32 v14, v27
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_cmp_lt_i32 s0, 1
	v_lshlrev_b32_e32 v2, 2, v0
	v_lshrrev_b32_e32 v0, 2, v33
	.loc	1 37 23                         ; rank_configs.py:37:23
	ds_write2st64_b64 v3, v[4:5], v[8:9] offset1:8
	.loc	1 38 24                         ; rank_configs.py:38:24
	ds_write2st64_b64 v36, v[10:11], v[14:15] offset0:16 offset1:24
	ds_write2st64_b64 v3, v[12:13], v[16:17] offset0:16 offset1:24
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_cbranch_scc1 .LBB0_16
; %bb.13:                               ; %.lr.ph
	.loc	1 0 25 is_stmt 0                ; rank_configs.py:0:25
	v_and_b32_e32 v4, 56, v2
	v_lshl_or_b32 v4, v1, 6, v4
	v_xor_b32_e32 v8, v4, v0
	v_lshl_or_b32 v7, v32, 4, v8
	v_add_u32_e32 v4, 0, v7
	v_xor_b32_e32 v5, 16, v7
	v_xor_b32_e32 v6, 32, v7
	v_xor_b32_e32 v7, 48, v7
	v_add_u32_e32 v5, 0, v5
	v_add_u32_e32 v6, 0, v6
	v_add_u32_e32 v7, 0, v7
	.loc	1 37 23 is_stmt 1               ; rank_configs.py:37:23
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read2st64_b64 v[12:15], v4 offset1:8
	ds_read2st64_b64 v[38:41], v5 offset1:8
	ds_read2st64_b64 v[42:45], v6 offset1:8
	ds_read2st64_b64 v[46:49], v7 offset1:8
	v_lshl_or_b32 v10, v34, 5, v8
	.loc	1 37 47 is_stmt 0               ; rank_configs.py:37:47
	v_mov_b32_e32 v27, 0
	v_xor_b32_e32 v11, 16, v10
	v_lshl_add_u64 v[8:9], v[18:19], 0, v[26:27]
	v_xor_b32_e32 v16, 32, v10
	v_xor_b32_e32 v17, 48, v10
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	s_setprio 1
	.loc	1 37 23                         ; rank_configs.py:37:23
	global_load_dwordx4 v[50:53], v[8:9], off offset:64
	global_load_dwordx4 v[54:57], v[28:29], off offset:64
	; sched_barrier mask(0x00000000)
	.loc	1 38 24                         ; rank_configs.py:38:24
	v_add_u32_e32 v8, 0, v10
	v_add_u32_e32 v9, 0, v11
	v_add_u32_e32 v10, 0, v16
	v_add_u32_e32 v11, 0, v17
	ds_read2st64_b64 v[58:61], v8 offset0:16 offset1:24
	ds_read2st64_b64 v[62:65], v9 offset0:16 offset1:24
	ds_read2st64_b64 v[66:69], v10 offset0:16 offset1:24
	ds_read2st64_b64 v[70:73], v11 offset0:16 offset1:24
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_setprio 0
	.loc	1 38 51                         ; rank_configs.py:38:51
	v_lshl_add_u64 v[16:17], v[22:23], 0, v[26:27]
	.loc	1 38 24 is_stmt 0               ; rank_configs.py:38:24
	global_load_dwordx4 v[26:29], v[16:17], off offset:64
	global_load_dwordx4 v[74:77], v[30:31], off offset:64
	.loc	1 39 36 is_stmt 1               ; rank_configs.py:39:36
	s_waitcnt lgkmcnt(3)
	v_mfma_f32_32x32x8_f16 a[0:15], v[58:59], v[12:13], 0
	; sched_barrier mask(0x00000001)
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_setprio 1
	.loc	1 39 36                         ; rank_configs.py:39:36
	v_mfma_f32_32x32x8_f16 a[16:31], v[60:61], v[12:13], 0
	v_mfma_f32_32x32x8_f16 a[32:47], v[58:59], v[14:15], 0
	v_mfma_f32_32x32x8_f16 a[48:63], v[60:61], v[14:15], 0
	s_waitcnt lgkmcnt(2)
	v_mfma_f32_32x32x8_f16 a[0:15], v[62:63], v[38:39], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[64:65], v[38:39], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[62:63], v[40:41], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[64:65], v[40:41], a[48:63]
	s_waitcnt lgkmcnt(1)
	v_mfma_f32_32x32x8_f16 a[0:15], v[66:67], v[42:43], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[68:69], v[42:43], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[66:67], v[44:45], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[68:69], v[44:45], a[48:63]
	s_waitcnt lgkmcnt(0)
	v_mfma_f32_32x32x8_f16 a[0:15], v[70:71], v[46:47], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[72:73], v[46:47], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[70:71], v[48:49], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[72:73], v[48:49], a[48:63]
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_setprio 0
	s_cmp_lt_u32 s0, 33
	.loc	1 37 23                         ; rank_configs.py:37:23
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(2)
	ds_write2st64_b64 v36, v[50:51], v[54:55] offset1:8
	ds_write2st64_b64 v3, v[52:53], v[56:57] offset1:8
	.loc	1 38 24                         ; rank_configs.py:38:24
	s_waitcnt vmcnt(0)
	ds_write2st64_b64 v36, v[26:27], v[74:75] offset0:16 offset1:24
	ds_write2st64_b64 v3, v[28:29], v[76:77] offset0:16 offset1:24
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_cbranch_scc1 .LBB0_16
; %bb.14:                               ; %.peel.next
	.loc	1 0 25 is_stmt 0                ; rank_configs.py:0:25
	s_mov_b32 s1, 32
.LBB0_15:                               ; =>This Inner Loop Header: Depth=1
	.loc	1 37 23 is_stmt 1               ; rank_configs.py:37:23
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read2st64_b64 v[12:15], v4 offset1:8
	ds_read2st64_b64 v[26:29], v5 offset1:8
	ds_read2st64_b64 v[38:41], v6 offset1:8
	ds_read2st64_b64 v[42:45], v7 offset1:8
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_add_i32 s1, s1, 32
	.loc	1 37 47                         ; rank_configs.py:37:47
	v_add_u32_e32 v16, s1, v35
	v_ashrrev_i32_e32 v17, 31, v16
	v_lshlrev_b64 v[16:17], 1, v[16:17]
	v_lshl_add_u64 v[30:31], v[18:19], 0, v[16:17]
	v_lshl_add_u64 v[54:55], v[20:21], 0, v[16:17]
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_setprio 1
	.loc	1 37 23                         ; rank_configs.py:37:23
	global_load_dwordx4 v[46:49], v[30:31], off
	global_load_dwordx4 v[50:53], v[54:55], off
	; sched_barrier mask(0x00000000)
	.loc	1 38 24                         ; rank_configs.py:38:24
	ds_read2st64_b64 v[54:57], v8 offset0:16 offset1:24
	ds_read2st64_b64 v[58:61], v9 offset0:16 offset1:24
	ds_read2st64_b64 v[62:65], v10 offset0:16 offset1:24
	ds_read2st64_b64 v[66:69], v11 offset0:16 offset1:24
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_setprio 0
	.loc	1 38 51                         ; rank_configs.py:38:51
	v_lshl_add_u64 v[30:31], v[22:23], 0, v[16:17]
	v_lshl_add_u64 v[16:17], v[24:25], 0, v[16:17]
	.loc	1 38 24 is_stmt 0               ; rank_configs.py:38:24
	global_load_dwordx4 v[70:73], v[30:31], off
	global_load_dwordx4 v[74:77], v[16:17], off
	.loc	1 39 36 is_stmt 1               ; rank_configs.py:39:36
	s_waitcnt lgkmcnt(3)
	v_mfma_f32_32x32x8_f16 a[0:15], v[54:55], v[12:13], a[0:15]
	; sched_barrier mask(0x00000001)
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_setprio 1
	.loc	1 39 36                         ; rank_configs.py:39:36
	v_mfma_f32_32x32x8_f16 a[16:31], v[56:57], v[12:13], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[54:55], v[14:15], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[56:57], v[14:15], a[48:63]
	s_waitcnt lgkmcnt(2)
	v_mfma_f32_32x32x8_f16 a[0:15], v[58:59], v[26:27], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[60:61], v[26:27], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[58:59], v[28:29], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[60:61], v[28:29], a[48:63]
	s_waitcnt lgkmcnt(1)
	v_mfma_f32_32x32x8_f16 a[0:15], v[62:63], v[38:39], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[64:65], v[38:39], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[62:63], v[40:41], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[64:65], v[40:41], a[48:63]
	s_waitcnt lgkmcnt(0)
	v_mfma_f32_32x32x8_f16 a[0:15], v[66:67], v[42:43], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[68:69], v[42:43], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[66:67], v[44:45], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[68:69], v[44:45], a[48:63]
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_setprio 0
	s_cmp_lt_i32 s1, s0
	.loc	1 37 23                         ; rank_configs.py:37:23
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(2)
	ds_write2st64_b64 v36, v[46:47], v[50:51] offset1:8
	ds_write2st64_b64 v3, v[48:49], v[52:53] offset1:8
	.loc	1 38 24                         ; rank_configs.py:38:24
	s_waitcnt vmcnt(0)
	ds_write2st64_b64 v36, v[70:71], v[74:75] offset0:16 offset1:24
	ds_write2st64_b64 v3, v[72:73], v[76:77] offset0:16 offset1:24
	.loc	1 36 25                         ; rank_configs.py:36:25
	s_cbranch_scc1 .LBB0_15
.LBB0_16:                               ; %._crit_edge
	s_add_i32 s9, s9, 31
	s_cmp_lt_i32 s9, 32
	.loc	1 37 23                         ; rank_configs.py:37:23
	s_waitcnt lgkmcnt(0)
	s_barrier
	.loc	1 39 36                         ; rank_configs.py:39:36
	s_cbranch_scc1 .LBB0_18
; %bb.17:
	.loc	1 37 23                         ; rank_configs.py:37:23
	v_and_b32_e32 v2, 56, v2
	v_lshl_or_b32 v2, v1, 6, v2
	v_xor_b32_e32 v0, v2, v0
	.loc	1 38 24                         ; rank_configs.py:38:24
	v_lshl_or_b32 v2, v34, 5, v0
	v_add_u32_e32 v3, 0, v2
	ds_read2st64_b64 v[20:23], v3 offset0:16 offset1:24
	.loc	1 37 23                         ; rank_configs.py:37:23
	v_lshl_or_b32 v0, v32, 4, v0
	v_add_u32_e32 v3, 0, v0
	ds_read2st64_b64 v[24:27], v3 offset1:8
	.loc	1 0 0 is_stmt 0                 ; rank_configs.py:0
	v_accvgpr_read_b32 v19, a63
	v_accvgpr_read_b32 v36, a32
	v_accvgpr_read_b32 v52, a16
	v_accvgpr_read_b32 v68, a0
	v_accvgpr_read_b32 v18, a62
	v_accvgpr_read_b32 v17, a61
	v_accvgpr_read_b32 v16, a60
	v_accvgpr_read_b32 v15, a59
	v_accvgpr_read_b32 v14, a58
	v_accvgpr_read_b32 v13, a57
	v_accvgpr_read_b32 v12, a56
	v_accvgpr_read_b32 v11, a55
	v_accvgpr_read_b32 v10, a54
	v_accvgpr_read_b32 v9, a53
	v_accvgpr_read_b32 v8, a52
	v_accvgpr_read_b32 v7, a51
	v_accvgpr_read_b32 v6, a50
	v_accvgpr_read_b32 v5, a49
	v_accvgpr_read_b32 v4, a48
	v_accvgpr_read_b32 v51, a47
	v_accvgpr_read_b32 v50, a46
	v_accvgpr_read_b32 v49, a45
	v_accvgpr_read_b32 v48, a44
	v_accvgpr_read_b32 v47, a43
	v_accvgpr_read_b32 v46, a42
	v_accvgpr_read_b32 v45, a41
	v_accvgpr_read_b32 v44, a40
	v_accvgpr_read_b32 v43, a39
	v_accvgpr_read_b32 v42, a38
	v_accvgpr_read_b32 v41, a37
	v_accvgpr_read_b32 v40, a36
	v_accvgpr_read_b32 v39, a35
	v_accvgpr_read_b32 v38, a34
	v_accvgpr_read_b32 v37, a33
	v_accvgpr_read_b32 v67, a31
	v_accvgpr_read_b32 v66, a30
	v_accvgpr_read_b32 v65, a29
	v_accvgpr_read_b32 v64, a28
	v_accvgpr_read_b32 v63, a27
	v_accvgpr_read_b32 v62, a26
	v_accvgpr_read_b32 v61, a25
	v_accvgpr_read_b32 v60, a24
	v_accvgpr_read_b32 v59, a23
	v_accvgpr_read_b32 v58, a22
	v_accvgpr_read_b32 v57, a21
	v_accvgpr_read_b32 v56, a20
	v_accvgpr_read_b32 v55, a19
	v_accvgpr_read_b32 v54, a18
	v_accvgpr_read_b32 v53, a17
	v_accvgpr_read_b32 v83, a15
	v_accvgpr_read_b32 v82, a14
	v_accvgpr_read_b32 v81, a13
	v_accvgpr_read_b32 v80, a12
	v_accvgpr_read_b32 v79, a11
	v_accvgpr_read_b32 v78, a10
	v_accvgpr_read_b32 v77, a9
	v_accvgpr_read_b32 v76, a8
	v_accvgpr_read_b32 v75, a7
	v_accvgpr_read_b32 v74, a6
	v_accvgpr_read_b32 v73, a5
	v_accvgpr_read_b32 v72, a4
	v_accvgpr_read_b32 v71, a3
	v_accvgpr_read_b32 v70, a2
	v_accvgpr_read_b32 v69, a1
	.loc	1 39 36 is_stmt 1               ; rank_configs.py:39:36
	v_accvgpr_write_b32 a0, v68
	.loc	1 38 24                         ; rank_configs.py:38:24
	v_xad_u32 v3, v2, 16, 0
	.loc	1 39 36                         ; rank_configs.py:39:36
	v_accvgpr_write_b32 a16, v52
	v_accvgpr_write_b32 a32, v36
	v_accvgpr_write_b32 a63, v19
	v_accvgpr_write_b32 a1, v69
	v_accvgpr_write_b32 a2, v70
	v_accvgpr_write_b32 a3, v71
	v_accvgpr_write_b32 a4, v72
	v_accvgpr_write_b32 a5, v73
	v_accvgpr_write_b32 a6, v74
	v_accvgpr_write_b32 a7, v75
	v_accvgpr_write_b32 a8, v76
	v_accvgpr_write_b32 a9, v77
	v_accvgpr_write_b32 a10, v78
	v_accvgpr_write_b32 a11, v79
	v_accvgpr_write_b32 a12, v80
	v_accvgpr_write_b32 a13, v81
	v_accvgpr_write_b32 a14, v82
	v_accvgpr_write_b32 a15, v83
	.loc	1 38 24                         ; rank_configs.py:38:24
	ds_read2st64_b64 v[28:31], v3 offset0:16 offset1:24
	.loc	1 39 36                         ; rank_configs.py:39:36
	v_accvgpr_write_b32 a17, v53
	v_accvgpr_write_b32 a18, v54
	v_accvgpr_write_b32 a19, v55
	v_accvgpr_write_b32 a20, v56
	v_accvgpr_write_b32 a21, v57
	v_accvgpr_write_b32 a22, v58
	v_accvgpr_write_b32 a23, v59
	v_accvgpr_write_b32 a24, v60
	v_accvgpr_write_b32 a25, v61
	v_accvgpr_write_b32 a26, v62
	v_accvgpr_write_b32 a27, v63
	v_accvgpr_write_b32 a28, v64
	v_accvgpr_write_b32 a29, v65
	v_accvgpr_write_b32 a30, v66
	v_accvgpr_write_b32 a31, v67
	v_accvgpr_write_b32 a33, v37
	v_accvgpr_write_b32 a34, v38
	v_accvgpr_write_b32 a35, v39
	v_accvgpr_write_b32 a36, v40
	v_accvgpr_write_b32 a37, v41
	v_accvgpr_write_b32 a38, v42
	v_accvgpr_write_b32 a39, v43
	v_accvgpr_write_b32 a40, v44
	v_accvgpr_write_b32 a41, v45
	v_accvgpr_write_b32 a42, v46
	v_accvgpr_write_b32 a43, v47
	v_accvgpr_write_b32 a44, v48
	v_accvgpr_write_b32 a45, v49
	v_accvgpr_write_b32 a46, v50
	v_accvgpr_write_b32 a47, v51
	v_accvgpr_write_b32 a62, v18
	v_accvgpr_write_b32 a61, v17
	v_accvgpr_write_b32 a60, v16
	v_accvgpr_write_b32 a59, v15
	v_accvgpr_write_b32 a58, v14
	v_accvgpr_write_b32 a57, v13
	v_accvgpr_write_b32 a56, v12
	v_accvgpr_write_b32 a55, v11
	v_accvgpr_write_b32 a54, v10
	v_accvgpr_write_b32 a53, v9
	v_accvgpr_write_b32 a52, v8
	v_accvgpr_write_b32 a51, v7
	v_accvgpr_write_b32 a50, v6
	v_accvgpr_write_b32 a49, v5
	v_accvgpr_write_b32 a48, v4
	s_waitcnt lgkmcnt(1)
	v_mfma_f32_32x32x8_f16 a[0:15], v[20:21], v[24:25], a[0:15]
	.loc	1 37 23                         ; rank_configs.py:37:23
	v_xad_u32 v3, v0, 16, 0
	ds_read2st64_b64 v[68:71], v3 offset1:8
	.loc	1 38 24                         ; rank_configs.py:38:24
	v_xad_u32 v3, v2, 32, 0
	ds_read2st64_b64 v[72:75], v3 offset0:16 offset1:24
	.loc	1 37 23                         ; rank_configs.py:37:23
	v_xad_u32 v3, v0, 32, 0
	ds_read2st64_b64 v[76:79], v3 offset1:8
	.loc	1 38 24                         ; rank_configs.py:38:24
	v_xad_u32 v2, v2, 48, 0
	.loc	1 39 36                         ; rank_configs.py:39:36
	v_mfma_f32_32x32x8_f16 a[16:31], v[22:23], v[24:25], a[16:31]
	.loc	1 38 24                         ; rank_configs.py:38:24
	ds_read2st64_b64 v[80:83], v2 offset0:16 offset1:24
	.loc	1 37 23                         ; rank_configs.py:37:23
	v_xad_u32 v0, v0, 48, 0
	ds_read2st64_b64 v[84:87], v0 offset1:8
	.loc	1 39 36                         ; rank_configs.py:39:36
	v_mfma_f32_32x32x8_f16 a[32:47], v[20:21], v[26:27], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[22:23], v[26:27], a[48:63]
	s_waitcnt lgkmcnt(4)
	v_mfma_f32_32x32x8_f16 a[0:15], v[28:29], v[68:69], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[30:31], v[68:69], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[28:29], v[70:71], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[30:31], v[70:71], a[48:63]
	s_waitcnt lgkmcnt(2)
	v_mfma_f32_32x32x8_f16 a[0:15], v[72:73], v[76:77], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[74:75], v[76:77], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[72:73], v[78:79], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[74:75], v[78:79], a[48:63]
	s_waitcnt lgkmcnt(0)
	v_mfma_f32_32x32x8_f16 a[0:15], v[80:81], v[84:85], a[0:15]
	v_mfma_f32_32x32x8_f16 a[16:31], v[82:83], v[84:85], a[16:31]
	v_mfma_f32_32x32x8_f16 a[32:47], v[80:81], v[86:87], a[32:47]
	v_mfma_f32_32x32x8_f16 a[48:63], v[82:83], v[86:87], a[48:63]
.LBB0_18:                               ; %._crit_edge._crit_edge
	.loc	1 32 48                         ; rank_configs.py:32:48
	v_lshrrev_b32_e32 v0, 3, v33
	v_lshrrev_b32_e32 v2, 1, v34
	.loc	1 33 38                         ; rank_configs.py:33:38
	v_or3_b32 v0, v0, v2, s2
	.loc	1 32 48                         ; rank_configs.py:32:48
	v_lshrrev_b32_e32 v2, 2, v32
	.loc	1 32 35 is_stmt 0               ; rank_configs.py:32:35
	v_or3_b32 v1, v2, v1, s12
	.loc	1 40 33 is_stmt 1               ; rank_configs.py:40:33
	v_mul_lo_u32 v2, s8, v1
	v_lshl_add_u32 v4, s8, 6, v2
	.loc	1 40 17 is_stmt 0               ; rank_configs.py:40:17
	v_ashrrev_i32_e32 v3, 31, v2
	v_ashrrev_i32_e32 v5, 31, v4
	.loc	1 40 37                         ; rank_configs.py:40:37
	v_ashrrev_i32_e32 v1, 31, v0
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v6, a0
	v_accvgpr_read_b32 v7, a1
	v_accvgpr_read_b32 v8, a2
	v_accvgpr_read_b32 v9, a3
	.loc	1 40 17                         ; rank_configs.py:40:17
	v_lshl_add_u64 v[2:3], v[2:3], 1, s[6:7]
	v_lshl_add_u64 v[4:5], v[4:5], 1, s[6:7]
	.loc	1 40 37 is_stmt 0               ; rank_configs.py:40:37
	v_lshlrev_b64 v[0:1], 1, v[0:1]
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v10, a4
	v_accvgpr_read_b32 v11, a5
	v_accvgpr_read_b32 v12, a6
	v_accvgpr_read_b32 v13, a7
	.loc	1 40 37                         ; rank_configs.py:40:37
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[0:1]
	v_lshl_add_u64 v[0:1], v[4:5], 0, v[0:1]
	.loc	1 40 64 is_stmt 0               ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v4, v6
	v_cvt_f16_f32_e32 v6, v7
	v_cvt_f16_f32_e32 v5, v8
	v_cvt_f16_f32_e32 v7, v9
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v14, a8
	v_accvgpr_read_b32 v15, a9
	v_accvgpr_read_b32 v16, a10
	v_accvgpr_read_b32 v17, a11
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v8, v10
	v_cvt_f16_f32_e32 v9, v11
	v_cvt_f16_f32_e32 v10, v12
	v_cvt_f16_f32_e32 v11, v13
	.loc	1 36 25                         ; rank_configs.py:36:25
	v_accvgpr_read_b32 v18, a12
	v_accvgpr_read_b32 v19, a13
	v_accvgpr_read_b32 v20, a14
	v_accvgpr_read_b32 v21, a15
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v12, v14
	v_cvt_f16_f32_e32 v13, v15
	v_cvt_f16_f32_e32 v14, v16
	v_cvt_f16_f32_e32 v15, v17
	.loc	1 36 25                         ; rank_configs.py:36:25
	v_accvgpr_read_b32 v22, a16
	v_accvgpr_read_b32 v23, a17
	v_accvgpr_read_b32 v24, a18
	v_accvgpr_read_b32 v25, a19
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v16, v18
	v_cvt_f16_f32_e32 v17, v19
	v_cvt_f16_f32_e32 v18, v20
	v_cvt_f16_f32_e32 v19, v21
	.loc	1 36 25                         ; rank_configs.py:36:25
	v_accvgpr_read_b32 v26, a20
	v_accvgpr_read_b32 v27, a21
	v_accvgpr_read_b32 v28, a22
	v_accvgpr_read_b32 v29, a23
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v20, v22
	v_cvt_f16_f32_e32 v21, v23
	v_cvt_f16_f32_e32 v22, v24
	v_cvt_f16_f32_e32 v23, v25
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	v_pack_b32_f16 v5, v5, v7
	v_pack_b32_f16 v4, v4, v6
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v30, a24
	v_accvgpr_read_b32 v31, a25
	v_accvgpr_read_b32 v35, a26
	v_accvgpr_read_b32 v36, a27
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v24, v26
	v_cvt_f16_f32_e32 v25, v27
	v_cvt_f16_f32_e32 v26, v28
	v_cvt_f16_f32_e32 v27, v29
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off
	v_pack_b32_f16 v5, v10, v11
	v_pack_b32_f16 v4, v8, v9
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v37, a28
	v_accvgpr_read_b32 v38, a29
	v_accvgpr_read_b32 v39, a30
	v_accvgpr_read_b32 v40, a31
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v28, v30
	v_cvt_f16_f32_e32 v29, v31
	v_cvt_f16_f32_e32 v30, v35
	v_cvt_f16_f32_e32 v31, v36
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off offset:16
	v_pack_b32_f16 v5, v14, v15
	v_pack_b32_f16 v4, v12, v13
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v41, a32
	v_accvgpr_read_b32 v42, a33
	v_accvgpr_read_b32 v43, a34
	v_accvgpr_read_b32 v44, a35
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v32, v37
	v_cvt_f16_f32_e32 v33, v38
	v_cvt_f16_f32_e32 v34, v39
	v_cvt_f16_f32_e32 v35, v40
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off offset:32
	v_pack_b32_f16 v5, v18, v19
	v_pack_b32_f16 v4, v16, v17
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v45, a36
	v_accvgpr_read_b32 v46, a37
	v_accvgpr_read_b32 v47, a38
	v_accvgpr_read_b32 v48, a39
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v36, v41
	v_cvt_f16_f32_e32 v37, v42
	v_cvt_f16_f32_e32 v38, v43
	v_cvt_f16_f32_e32 v39, v44
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off offset:48
	v_pack_b32_f16 v5, v22, v23
	v_pack_b32_f16 v4, v20, v21
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v49, a40
	v_accvgpr_read_b32 v50, a41
	v_accvgpr_read_b32 v51, a42
	v_accvgpr_read_b32 v52, a43
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v40, v45
	v_cvt_f16_f32_e32 v41, v46
	v_cvt_f16_f32_e32 v42, v47
	v_cvt_f16_f32_e32 v43, v48
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off offset:128
	v_pack_b32_f16 v5, v26, v27
	v_pack_b32_f16 v4, v24, v25
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v53, a44
	v_accvgpr_read_b32 v54, a45
	v_accvgpr_read_b32 v55, a46
	v_accvgpr_read_b32 v56, a47
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v44, v49
	v_cvt_f16_f32_e32 v45, v50
	v_cvt_f16_f32_e32 v46, v51
	v_cvt_f16_f32_e32 v47, v52
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off offset:144
	v_pack_b32_f16 v5, v30, v31
	v_pack_b32_f16 v4, v28, v29
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v57, a48
	v_accvgpr_read_b32 v58, a49
	v_accvgpr_read_b32 v59, a50
	v_accvgpr_read_b32 v60, a51
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v48, v53
	v_cvt_f16_f32_e32 v49, v54
	v_cvt_f16_f32_e32 v50, v55
	v_cvt_f16_f32_e32 v51, v56
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off offset:160
	v_pack_b32_f16 v5, v34, v35
	v_pack_b32_f16 v4, v32, v33
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v61, a52
	v_accvgpr_read_b32 v62, a53
	v_accvgpr_read_b32 v63, a54
	v_accvgpr_read_b32 v64, a55
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v52, v57
	v_cvt_f16_f32_e32 v53, v58
	v_cvt_f16_f32_e32 v54, v59
	v_cvt_f16_f32_e32 v55, v60
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[2:3], v[4:5], off offset:176
	v_pack_b32_f16 v3, v38, v39
	v_pack_b32_f16 v2, v36, v37
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v65, a56
	v_accvgpr_read_b32 v66, a57
	v_accvgpr_read_b32 v67, a58
	v_accvgpr_read_b32 v68, a59
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v56, v61
	v_cvt_f16_f32_e32 v57, v62
	v_cvt_f16_f32_e32 v58, v63
	v_cvt_f16_f32_e32 v59, v64
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[0:1], v[2:3], off
	v_pack_b32_f16 v3, v42, v43
	v_pack_b32_f16 v2, v40, v41
	.loc	1 36 25 is_stmt 1               ; rank_configs.py:36:25
	v_accvgpr_read_b32 v69, a60
	v_accvgpr_read_b32 v70, a61
	v_accvgpr_read_b32 v71, a62
	v_accvgpr_read_b32 v72, a63
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v60, v65
	v_cvt_f16_f32_e32 v61, v66
	v_cvt_f16_f32_e32 v62, v67
	v_cvt_f16_f32_e32 v63, v68
	.loc	1 40 55 is_stmt 0               ; rank_configs.py:40:55
	global_store_dwordx2 v[0:1], v[2:3], off offset:16
	v_pack_b32_f16 v3, v46, v47
	v_pack_b32_f16 v2, v44, v45
	.loc	1 40 64                         ; rank_configs.py:40:64
	v_cvt_f16_f32_e32 v64, v69
	v_cvt_f16_f32_e32 v65, v70
	v_cvt_f16_f32_e32 v66, v71
	v_cvt_f16_f32_e32 v67, v72
	.loc	1 40 55                         ; rank_configs.py:40:55
	global_store_dwordx2 v[0:1], v[2:3], off offset:32
	v_pack_b32_f16 v3, v50, v51
	v_pack_b32_f16 v2, v48, v49
	global_store_dwordx2 v[0:1], v[2:3], off offset:48
	v_pack_b32_f16 v3, v54, v55
	v_pack_b32_f16 v2, v52, v53
	global_store_dwordx2 v[0:1], v[2:3], off offset:128
	v_pack_b32_f16 v3, v58, v59
	v_pack_b32_f16 v2, v56, v57
	global_store_dwordx2 v[0:1], v[2:3], off offset:144
	v_pack_b32_f16 v3, v62, v63
	v_pack_b32_f16 v2, v60, v61
	global_store_dwordx2 v[0:1], v[2:3], off offset:160
	v_pack_b32_f16 v3, v66, v67
	v_pack_b32_f16 v2, v64, v65
	global_store_dwordx2 v[0:1], v[2:3], off offset:176
	.loc	1 40 4                          ; rank_configs.py:40:4
	s_endpgm
.Ltmp2:
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel gemm
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 48
		.amdhsa_user_sgpr_count 14
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 12
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 152
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 88
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	gemm, .Lfunc_end0-gemm
	.cfi_endproc
                                        ; -- End function
	.set gemm.num_vgpr, 88
	.set gemm.num_agpr, 64
	.set gemm.numbered_sgpr, 16
	.set gemm.num_named_barrier, 0
	.set gemm.private_seg_size, 0
	.set gemm.uses_vcc, 1
	.set gemm.uses_flat_scratch, 0
	.set gemm.has_dyn_sized_stack, 0
	.set gemm.has_recursion, 0
	.set gemm.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 4608
; TotalNumSgprs: 22
; NumVgprs: 88
; NumAgprs: 64
; TotalNumVgprs: 152
; ScratchSize: 0
; MemoryBound: 1
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 18
; NumSGPRsForWavesPerEU: 22
; NumVGPRsForWavesPerEU: 152
; AccumOffset: 88
; Occupancy: 3
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 14
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 21
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.text
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     64
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         16
        .size:           8
        .value_kind:     global_buffer
      - .offset:         24
        .size:           4
        .value_kind:     by_value
      - .offset:         28
        .size:           4
        .value_kind:     by_value
      - .address_space:  global
        .offset:         32
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         40
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 48
    .max_flat_workgroup_size: 256
    .name:           gemm
    .private_segment_fixed_size: 0
    .sgpr_count:     22
    .sgpr_spill_count: 0
    .symbol:         gemm.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     152
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
