;; vmem-to-scalar-write gfx1010
  global_load_dword v1, v0, s[0:1]
  s_waitcnt_depctr depctr_vm_vsrc(0) ; cure
  s_mov_b32 s0, 0 ; expect: missing-wait-alu vmem-to-scalar-write

;; smem-to-vector-write gfx1010
  s_load_dword s4, s[0:1], 0
  s_mov_b32 null, 0 ; cure
  v_readfirstlane_b32 s0, v0 ; expect: missing-nop smem-to-vector-write

;; exec-read-to-vector-write gfx1010
  s_mov_b32 s0, exec_lo
  s_waitcnt_depctr depctr_sa_sdst(0) ; cure
  v_cmpx_eq_u32 v0, v1 ; expect: missing-wait-alu exec-read-to-vector-write

;; lds-branch-vmem gfx1010
  ds_write_b32 v0, v0
  s_branch .Lnext
.Lnext:
  s_waitcnt_vscnt null, 0 ; cure
  global_load_dword v1, v0, s[0:1] ; expect: missing-nop lds-branch-vmem

;; vmem-branch-lds gfx1010
  global_load_dword v1, v0, s[0:1]
  s_branch .Lnext
.Lnext:
  s_waitcnt_vscnt null, 0 ; cure
  ds_write_b32 v0, v0 ; expect: missing-nop vmem-branch-lds

;; nsa-to-buffer gfx1010
  image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
  s_nop 0 ; cure
  buffer_load_dword v20, off, s[0:3], 0 offset:2 ; expect: missing-nop nsa-to-buffer

;; writelane-to-nsa gfx1010
  v_writelane_b32 v20, s0, 1
  s_nop 0 ; cure
  image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D ; expect: missing-nop writelane-to-nsa

;; exec-to-nsa gfx1030
  s_mov_b32 exec_lo, -1
  s_nop 0 ; cure
  image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D ; expect: missing-nop exec-to-nsa

;; nsa-in-clause gfx1010
  s_clause 1
  global_load_dword v20, v0, s[0:1]
  global_load_dword v21, v0, s[0:1] ; cure
  image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D ; expect: missing-nop nsa-in-clause

;; float-atomic-to-denorm-mode gfx1030
  global_atomic_fmax v0, v1, s[0:1]
  s_nop 1
  s_nop 0 ; cure
  s_denorm_mode 0 ; expect: missing-nop float-atomic-to-denorm-mode

;; cmpx-to-permlane-gfx10 gfx1010
  v_cmpx_eq_u32 v0, v1
  v_nop
  v_mov_b32 v3, v3 ; cure
  v_permlane16_b32 v2, v3, s0, s1 ; expect: missing-nop cmpx-to-permlane-gfx10

;; cmpx-to-permlane gfx1100
  v_cmpx_eq_u32 v0, v1
  s_nop 7
  v_nop ; cure
  v_permlane16_b32 v2, v3, s0, s1 ; expect: missing-nop cmpx-to-permlane

;; trans-use gfx1100
  v_rcp_f32 v1, v0
  s_waitcnt_depctr depctr_va_vdst(0) ; cure
  v_add_f32 v2, v1, v1 ; expect: missing-wait-alu trans-use

;; trans-use-expires gfx1100
  v_rcp_f32 v1, v0
  v_nop
  v_nop
  v_nop
  v_nop
  v_nop
  v_nop ; cure
  v_add_f32 v2, v1, v1 ; expect: missing-wait-alu trans-use

;; trans-use-two-more gfx1100
  v_rcp_f32 v1, v0
  v_rcp_f32 v3, v0
  v_rcp_f32 v4, v0 ; cure
  v_add_f32 v2, v1, v1 ; expect: missing-wait-alu trans-use

;; valu-to-param-load gfx1100
  v_add_f32 v2, v1, v1
  v_nop
  v_nop ; cure
  lds_param_load v1, attr0.x wait_vdst:2 ; expect: missing-wait-alu valu-to-param-load

;; vmem-to-param-load gfx1200
  ds_store_b32 v0, v1
  s_wait_alu depctr_vm_vsrc(0) ; cure
  ds_param_load v1, attr0.x wait_va_vdst:15 wait_vm_vsrc:1 ; expect: missing-wait-alu vmem-to-param-load

;; dealloc-without-nop gfx1200
  global_store_b32 v0, v1, s[0:1]
  s_nop 0 ; cure
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) ; expect: missing-nop dealloc-without-nop

;; export-priority gfx1151
  exp mrt0 v0, v0, v0, v0 done
  s_setprio 0 ; cure
  s_nop 0 ; cure
  s_nop 0 ; cure
  s_endpgm ; expect: missing-nop export-priority

;; export-priority-nops gfx1151
  exp mrt0 v0, v0, v0, v0 done
  s_setprio 0
  s_nop 0
  s_nop 0 ; cure
  s_endpgm ; expect: missing-nop export-priority-nops

;; trans-overlap-result gfx1250
  v_rcp_f32 v1, v0
  v_nop ; cure
  v_add_f32 v2, v1, v1 ; expect: missing-nop trans-overlap-result

;; trans-overlap-source gfx1250
  v_rcp_f32 v1, v0
  v_nop ; cure
  v_mov_b32 v0, 0 ; expect: missing-nop trans-overlap-source

;; valu-to-set-mode gfx1250
  v_mov_b32 v0, 0
  v_nop
  v_nop ; cure
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 1), 0 ; expect: missing-nop valu-to-set-mode

;; set-mode-to-vgpr-msb gfx1250
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 1), 0
  s_nop 0 ; cure
  s_set_vgpr_msb 1 ; expect: missing-nop set-mode-to-vgpr-msb

;; gfx1251-keeps-vgpr-msb gfx1251
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 1), 0
  s_set_vgpr_msb 1

;; alu-to-get-status gfx1250
  v_mov_b32 v0, 0
  s_wait_alu 0 ; cure
  s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS) ; expect: missing-wait-alu alu-to-get-status

;; before-async-arrive gfx1250
  ds_store_b32 v0, v1
  s_wait_alu depctr_vm_vsrc(0) ; cure
  ds_atomic_async_barrier_arrive_b64 v0 ; expect: missing-wait-alu before-async-arrive

;; after-async-arrive gfx1250
  ds_atomic_async_barrier_arrive_b64 v0
  s_wait_alu depctr_vm_vsrc(0) ; cure
  s_endpgm ; expect: missing-wait-alu after-async-arrive

;; scratch-base-forwarding gfx1250
  s_mov_b32 s102, 0
  s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0) ; cure
  s_mov_b32 s0, src_flat_scratch_base_lo ; expect: missing-wait-alu scratch-base-forwarding

;; mask-write gfx1100
  v_cndmask_b32 v0, v1, v2, s[0:1]
  s_mov_b64 s[0:1], 0
  s_waitcnt_depctr depctr_sa_sdst(0) ; cure
  s_mov_b64 s[2:3], s[0:1] ; expect: missing-wait-alu mask-write

;; mask-write-by-valu gfx1151
  v_cndmask_b32 v0, v1, v2, s[0:1]
  v_cmp_eq_u32 s[0:1], v0, v1
  s_waitcnt_depctr depctr_va_sdst(0) ; cure
  v_cndmask_b32 v0, v1, v2, s[0:1] ; expect: missing-wait-alu mask-write

;; partial-forwarding gfx1100
  v_mov_b32 v0, 0
  s_and_saveexec_b64 s[0:1], vcc
  s_cbranch_vccz k
  v_cmp_eq_u32 vcc, v5, v6
  v_mov_b32 v1, 0
  s_waitcnt_depctr depctr_va_vdst(0) ; cure
  v_add_f32 v2, v0, v1 ; expect: missing-wait-alu partial-forwarding

;; sgpr-read gfx1200
  v_mov_b32 v0, s1
  v_readfirstlane_b32 s0, v0
  s_wait_alu depctr_va_sdst(0) ; cure
  v_mov_b32 v1, s0 ; expect: missing-wait-alu sgpr-read

;; sgpr-read-vcc gfx1200
  v_cndmask_b32 v0, v1, v2, vcc_lo
  v_cmp_eq_u32 vcc_lo, v0, v1
  s_wait_alu depctr_va_vcc(0) ; cure
  v_cndmask_b32 v0, v1, v2, vcc_lo ; expect: missing-wait-alu sgpr-read

;; sgpr-read-at-return gfx1200
  s_wait_idle
  s_mov_b32 s0, 0
  s_wait_alu depctr_sa_sdst(0) ; cure
  s_setpc_b64 s[30:31] ; expect: missing-wait-alu sgpr-read

;; expert-valu gfx1200
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0
  v_rcp_f32 v3, v4
  s_wait_alu depctr_va_vdst(2)
  s_wait_alu depctr_va_vdst(1) ; cure
  ds_store_b32 v0, v1 ; expect: missing-wait-alu expert-valu

;; expert-source gfx1200
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
  ds_load_b32 v1, v0
  s_wait_dscnt 0 ; cure
  v_mov_b32 v0, 0 ; expect: missing-wait-alu expert-source

;; nsa-first-in-clause gfx1010
  s_clause 1
  s_nop 0 ; cure
  image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D ; expect: missing-nop nsa-in-clause
  global_load_dword v20, v30, s[0:1]

;; a-sample-has-its-own-counter gfx1200
  image_sample v[4:7], v0, s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_1D
  s_wait_loadcnt 0
  s_wait_samplecnt 0 ; cure
  ds_param_load v0, attr0.x wait_va_vdst:15 wait_vm_vsrc:1 ; expect: missing-wait-alu vmem-to-param-load

;; dual-source-parity gfx1100
  v_mov_b32 v0, 1
  v_dual_add_f32 v8, v14, v23 :: v_dual_add_f32 v9, v13, v0
  v_dual_fmamk_f32 v8, v14, 1.0, v22 :: v_dual_add_f32 v9, v13, v0
  s_waitcnt_depctr 0xfff ; cure
  v_dual_add_f32 v8, v14, v22 :: v_dual_add_f32 v9, v13, v0 ; expect: missing-wait-alu dual-source-parity

;; priority-to-get-status gfx1250
  s_wait_alu 0
  s_setprio 1
  s_nop 0 ; cure
  s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATE_PRIV) ; expect: missing-nop priority-to-get-status

;; after-perm-pk16 gfx1250
  v_perm_pk16_b4_u4 v[0:1], v2, v3, v[4:5]
  v_mov_b32 v6, 0
  v_perm_pk16_b4_u4 v[0:1], v2, v3, v[4:5]
  v_nop ; cure
  v_add_f64 v[6:7], v[8:9], v[8:9] ; expect: missing-nop after-perm-pk16

;; tensor-drain gfx1250
  tensor_load_to_lds s[0:3], s[4:11]
  s_wait_tensorcnt 11
  s_wait_tensorcnt 10 ; cure
  tensor_load_to_lds s[0:3], s[4:11] ; expect: missing-nop tensor-drain

;; a-mask-write-lands-by-implied-waits gfx1100
  v_cndmask_b32 v0, v1, v2, s[4:5]
  s_mov_b64 s[4:5], 0
  v_cmp_eq_u32 s[6:7], v1, v2
  v_cndmask_b32 v0, v1, v2, s[4:5]
  v_cmp_eq_u32 s[4:5], v1, v2
  ds_store_b32 v1, v2 ; cure
  v_cndmask_b32 v0, v1, v2, s[4:5] ; expect: missing-wait-alu mask-write

;; any-compare-into-exec gfx1100
  v_cmp_eq_u32_e64 exec_lo, v0, v1
  v_nop ; cure
  v_permlane16_b32 v2, v3, s0, s1 ; expect: missing-nop cmpx-to-permlane

;; a-transcendentals-scalar-source gfx1250
  v_sqrt_f32 v0, s16
  v_nop ; cure
  v_readfirstlane_b32 s16, v1 ; expect: missing-nop trans-overlap-source

;; a-scalar-load-in-a-run-overwrites-its-own-address gfx1250
  s_load_b32 s20, s[16:17], 0
  s_nop 0 ; cure
  s_load_b64 s[4:5], s[4:5], 0 ; expect: missing-nop soft-clause
