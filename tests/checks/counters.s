;; read-after-load gfx900
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[0:1]
  s_waitcnt vmcnt(2)
  s_waitcnt vmcnt(1) ; cure
  v_add_f32 v3, v1, v1 ; expect: missing-wait => s_waitcnt vmcnt(1)

;; stores-count-on-vmcnt-before-gfx10 gfx900 -xnack
  global_load_dword v1, v0, s[0:1]
  global_store_dword v0, v2, s[0:1]
  s_waitcnt vmcnt(1) ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait => s_waitcnt vmcnt(1)

;; stores-give-no-credit-from-gfx10 gfx1030
  global_load_dword v1, v0, s[0:1]
  global_store_dword v0, v2, s[0:1]
  s_waitcnt vmcnt(1)
  s_waitcnt_vmcnt null, 0 ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait => s_waitcnt vmcnt(0)

;; threshold-in-a-register-gives-no-credit gfx1030
  global_load_dword v1, v0, s[0:1]
  s_waitcnt_vmcnt s4, 0
  s_waitcnt 0 ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait

;; numeric-waits-gfx9 gfx900
  global_load_dword v1, v0, s[0:1]
  s_waitcnt 0xc07f
  s_waitcnt 0x4f70
  s_waitcnt 0x0f70 ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait

;; numeric-waits-gfx11 gfx1100
  ds_load_b32 v1, v0
  s_waitcnt 0x3f7
  s_waitcnt 0xfc07 ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait => s_waitcnt lgkmcnt(0)

;; legacy-wait-drains-gfx12 gfx1200
  s_load_b32 s4, s[0:1], 0
  global_load_b32 v1, v0, s[0:1]
  s_waitcnt lgkmcnt(5) ; cure
  v_add_f32 v3, s4, v1 ; expect: missing-wait

;; combined-wait gfx1200
  global_load_b32 v1, v0, s[0:1]
  global_load_b32 v2, v0, s[0:1]
  ds_load_b32 v3, v0
  s_wait_loadcnt_dscnt 0x100 ; cure
  v_add_f32 v4, v1, v3 ; expect: missing-wait => s_wait_loadcnt_dscnt 0x100

;; scalar-load-gives-lds-no-credit gfx900
  ds_read_b32 v1, v0
  s_load_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(1)
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait

;; scalar-load-does-lds-no-harm gfx900
  s_load_dword s4, s[0:1], 0
  ds_read_b32 v1, v0
  ds_read_b32 v2, v0
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v3, v1

;; scalar-load-over-scalar-load gfx1030
  s_load_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(0) ; cure
  s_load_dword s4, s[0:1], 4 ; expect: missing-wait

;; vcc-is-read-implicitly gfx900
  s_load_dwordx2 vcc, s[0:1], 0
  s_waitcnt lgkmcnt(0) ; cure
  v_cndmask_b32 v0, v1, v2, vcc ; expect: missing-wait

;; wave32-leaves-vcc-hi-alone gfx1030
  s_load_dword vcc_hi, s[0:1], 0
  v_cmp_eq_u32 vcc_lo, v0, v1
  v_cndmask_b32 v0, v1, v2, vcc_lo

;; wave64-is-recognised gfx1030
  s_load_dword vcc_hi, s[0:1], 0
  s_waitcnt lgkmcnt(0) ; cure
  v_cmp_eq_u32 vcc, v0, v1 ; expect: missing-wait

;; flat-is-unordered-on-gfx9 gfx900
  flat_load_dword v2, v[0:1]
  flat_load_dword v3, v[0:1]
  s_waitcnt vmcnt(1) lgkmcnt(1)
  s_waitcnt vmcnt(0) lgkmcnt(0) ; cure
  v_mov_b32 v4, v2 ; expect: missing-wait => s_waitcnt vmcnt(0) lgkmcnt(0)

;; flat-is-ordered-from-gfx10 gfx1030
  flat_load_dword v2, v[0:1]
  flat_load_dword v3, v[0:1]
  s_waitcnt vmcnt(1) lgkmcnt(1) ; cure
  v_mov_b32 v4, v2 ; expect: missing-wait => s_waitcnt vmcnt(1) lgkmcnt(1)

;; flat-is-global-on-gfx8 gfx803
  flat_load_dword v2, v[0:1]
  flat_load_dword v3, v[0:1]
  s_waitcnt vmcnt(1) ; cure
  v_mov_b32 v4, v2 ; expect: missing-wait => s_waitcnt vmcnt(1)

;; flat-is-global-by-flag gfx942 flat-is-global
  flat_load_dword v2, v[0:1]
  flat_load_dword v3, v[0:1]
  s_waitcnt vmcnt(1)
  v_mov_b32 v4, v2

;; load-over-load-is-ordered gfx1100
  global_load_b32 v1, v0, s[0:1]
  buffer_load_b32 v1, v0, s[4:7], 0 offen
  ds_load_b32 v2, v0
  ds_load_b32 v2, v0 offset:4

;; sample-over-load gfx1030
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0) ; cure
  image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D ; expect: missing-wait

;; sample-over-flat-is-ordered-on-gcn gfx803
  flat_load_dword v2, v[0:1]
  image_sample v2, v0, s[0:7], s[8:11] dmask:1

;; point-sample-over-sample gfx1151
  image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
  s_waitcnt vmcnt(0) ; cure
  image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D ; expect: missing-wait

;; samplers-apart-without-memory-ordered gfx1030
  global_load_dword v1, v0, s[0:1]
  image_sample v2, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
  s_waitcnt vmcnt(1)
  s_waitcnt vmcnt(0) ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait
  s_endpgm
.amdhsa_kernel k
  .amdhsa_user_sgpr_count 12
  .amdhsa_memory_ordered 0
.end_amdhsa_kernel

;; sample-and-bvh-counters gfx1200
  image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
  image_bvh_intersect_ray v[4:7], [v9, v10, v[11:13], v[14:16], v[17:19]], s[4:7]
  s_wait_loadcnt 0
  s_wait_samplecnt 0 ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait => s_wait_samplecnt 0x0
  s_wait_bvhcnt 0 ; cure
  v_mov_b32 v2, v7 ; expect: missing-wait => s_wait_bvhcnt 0x0

;; opposite-halves gfx1200
  global_load_d16_b16 v1, v0, s[0:1]
  global_load_d16_hi_b16 v1, v0, s[0:1]
  s_wait_loadcnt 1
  s_wait_loadcnt 0 ; cure
  v_add_f16 v2.l, v1.l, v1.l ; expect: missing-wait

;; tfe-adds-a-register gfx1030
  buffer_load_dword v[2:3], v0, s[0:3], 0 offen tfe
  s_waitcnt vmcnt(0) ; cure
  v_mov_b32 v4, v3 ; expect: missing-wait

;; image-tfe-reads-its-destination gfx1030
  global_load_dword v3, v0, s[0:1]
  s_waitcnt vmcnt(0) ; cure
  image_load v[2:3], v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D tfe ; expect: missing-wait

;; only-a-returning-atomic-writes gfx1030
  buffer_atomic_add v1, v0, s[0:3], 0 offen
  v_mov_b32 v1, 0
  buffer_atomic_cmpswap v[2:3], v0, s[0:3], 0 offen glc
  v_mov_b32 v3, 0
  s_waitcnt vmcnt(0) ; cure
  v_mov_b32 v4, v2 ; expect: missing-wait

;; accumulators gfx90a
  ds_read_b32 a1, v0
  v_mov_b32 v1, 0
  s_waitcnt lgkmcnt(0) ; cure
  v_accvgpr_read_b32 v2, a1 ; expect: missing-wait

;; second-half-of-a-dual gfx1100
  ds_load_b32 v3, v0
  s_waitcnt lgkmcnt(0) ; cure
  v_dual_mov_b32 v2, v0 :: v_dual_fmac_f32 v3, v5, v6 ; expect: missing-wait

;; direct-load-counts-on-vmcnt gfx942
  global_load_dword v2, v[0:1], off
  global_load_lds_dword v[0:1], off
  s_waitcnt vmcnt(1) ; cure
  v_mov_b32 v3, v2 ; expect: missing-wait => s_waitcnt vmcnt(1)

;; uncounted-cache-operation gfx1030
  global_load_dword v1, v0, s[0:1]
  buffer_gl0_inv
  s_waitcnt vmcnt(1)
  s_waitcnt vmcnt(0) ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait

;; one-short-of-saturation gfx942
  ds_read_b32 v1, v0
.rept 14
  ds_write_b32 v0, v0
.endr
  ds_write_b32 v0, v0 ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait => s_waitcnt lgkmcnt(14)

;; export-holds-its-sources gfx1030
  exp pos0 v0, v1, v2, v3
  exp param0 v4, v5, v6, v7
  s_waitcnt expcnt(1)
  s_waitcnt expcnt(0) ; cure
  v_mov_b32 v1, 0 ; expect: missing-wait => s_waitcnt expcnt(0)

;; export-holds-exec gfx1030
  exp mrt0 v0, v1, v2, v3
  s_waitcnt expcnt(0) ; cure
  s_mov_b32 exec_lo, -1 ; expect: missing-wait

;; gds-sources-are-free-once-it-is-done gfx900
  ds_add_u32 v0, v1 gds
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v1, 0 ; expect: missing-wait => s_waitcnt expcnt(0)

;; gfx6-store-holds-its-data gfx600
  buffer_store_dword v1, v0, s[0:3], 0 offen
  v_mov_b32 v0, 0
  s_waitcnt expcnt(0) ; cure
  v_mov_b32 v1, 0 ; expect: missing-wait => s_waitcnt expcnt(0)

;; embedded-wait gfx1100
  lds_param_load v1, attr0.x wait_vdst:15
  lds_param_load v2, attr0.y wait_vdst:15
  v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1
  s_waitcnt expcnt(0) ; cure
  v_interp_p10_f32 v4, v2, v0, v2 wait_exp:7 ; expect: missing-wait

;; message-result gfx1100
  s_sendmsg_rtn_b32 s4, sendmsg(MSG_RTN_GET_DOORBELL)
  s_waitcnt lgkmcnt(0) ; cure
  s_mov_b32 s5, s4 ; expect: missing-wait

;; late-scc gfx1200
  s_barrier_signal_isfirst -1
  s_barrier_wait -1 ; cure
  s_cselect_b32 s0, 1, 0 ; expect: missing-wait => s_wait_kmcnt 0x0

;; scratch-store-at-deallocation gfx1100
  scratch_store_b32 off, v0, s0
  global_store_b32 v0, v0, s[0:1]
  s_waitcnt_vscnt null, 1 ; cure
  s_nop 0
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) ; expect: missing-wait => s_waitcnt_vscnt null, 0x1

;; translation-holds-sources gfx1250
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
  global_store_b32 v0, v1, s[0:1]
  global_store_b32 v2, v3, s[2:3]
  s_wait_xcnt 1 ; cure
  s_mov_b32 s0, 0 ; expect: missing-wait => s_wait_xcnt 0x1

;; finished-load-is-translated gfx1250
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
  global_store_b32 v0, v1, s[0:1]
  global_load_b32 v3, v2, s[0:1]
  s_wait_loadcnt 0 ; cure
  v_mov_b32 v0, 0 ; expect: missing-wait

;; single-group-replay-drains-by-itself gfx1250
  global_store_b32 v0, v1, s[0:1]
  v_mov_b32 v0, 0

;; only-a-taken-branch-drains-translations gfx1250
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
  global_store_b32 v0, v1, s[0:1]
  s_cbranch_scc1 .Ltaken
  s_wait_xcnt 0 ; cure
  v_mov_b32 v0, 0 ; expect: missing-wait
  s_endpgm
.Ltaken:
  v_mov_b32 v0, 0

;; vgpr-msb gfx1250
  s_set_vgpr_msb 0x40
  ds_load_b32 v1, v0
  s_set_vgpr_msb 0
  v_mov_b32 v2, v1
  s_set_vgpr_msb 0x10
  v_add_f32 v2, v1, v1
  s_wait_dscnt 0 ; cure
  v_fmamk_f32 v2, v0, 1.0, v1 ; expect: missing-wait

;; vgpr-msb-differs-by-path gfx1250
  s_cbranch_scc1 .Ljoin
  s_set_vgpr_msb 1
.Ljoin:
  s_set_vgpr_msb 0 ; cure
  v_mov_b32 v2, v1 ; expect: unchecked

;; known-index gfx1030
  ds_read_b32 v6, v0
  s_mov_b32 m0, 2
  v_movrels_b32 v1, v5
  s_waitcnt lgkmcnt(0) ; cure
  v_movrels_b32 v1, v4 ; expect: missing-wait

;; unknown-index gfx900
  ds_read_b32 v6, v0
  s_waitcnt lgkmcnt(0) ; cure
  s_set_gpr_idx_on s4, gpr_idx(SRC0)
  v_mov_b32 v1, v4 ; expect: unchecked
  s_set_gpr_idx_off

;; no-replay-needs-no-xcnt gfx1250 -xnack
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
  global_store_b32 v0, v1, s[0:1]
  v_mov_b32 v0, 0

;; getreg-drains-translations gfx1250
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
  global_store_b32 v0, v1, s[0:1]
  s_getreg_b32 s2, hwreg(HW_REG_WAVE_MODE)
  v_mov_b32 v0, 0

;; replayed-atomic gfx1250
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
  global_load_b32 v2, v0, s[0:1]
  s_wait_loadcnt 0
  global_atomic_add_u32 v0, v1, s[2:3]
  global_atomic_add_u32 v0, v1, s[2:3]
  global_store_b32 v0, v1, s[0:1]
  s_wait_xcnt 0 ; cure
  global_atomic_add_u32 v0, v1, s[2:3] ; expect: missing-wait replayed-atomic

;; replay-before-prefetch gfx1250
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
  global_store_b32 v0, v1, s[0:1]
  s_wait_xcnt 0 ; cure
  s_prefetch_data s[0:1], 0, null, 0 ; expect: missing-wait replay-before-prefetch
