;; direct-load-is-counted-on-lgkmcnt gfx1030
  ds_read_b32 v2, v3
  global_load_dword v[0:1], off lds
  s_waitcnt lgkmcnt(1)
  v_add_f32 v4, v4, v2 ; expect: missing-wait

;; barrier-wait-is-lost-on-a-back-edge gfx1200
.Lloop:
  s_barrier_signal -1 ; expect: barrier-wait
  s_barrier_wait -1
  ds_load_b32 v1, v0
  s_cbranch_scc0 .Lloop

;; acquire-wait-is-lost-on-a-back-edge gfx1200
.Lloop:
  global_inv scope:SCOPE_SE ; expect: invalidate-wait
  s_wait_loadcnt 1
  global_atomic_add_u32 v7, v[3:4], v0, off th:TH_ATOMIC_RETURN scope:SCOPE_DEV
  s_cbranch_scc0 .Lloop

;; saveexec-is-not-seen-as-a-write gfx1010
  ds_read_b32 v1, v0
  s_andn2_saveexec_b32 s3, s3 ; expect: missing-wait-alu vmem-to-scalar-write

;; dual-is-not-seen-as-a-write gfx1250
  v_rcp_f32 v26, v6
  v_dual_max_num_f32 v7, 0, v8 :: v_dual_max_num_f32 v6, 0, v25 ; expect: missing-nop trans-overlap-source

;; transcendental-is-not-seen-beside-wmma gfx1250
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]
  v_rcp_f32 v17, v30 ; expect: missing-nop wmma-overlap-result

;; only-one-field-of-mode-is-padded gfx1250
  v_frexp_mant_f32 v3, v4
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 2, 2), 0 ; expect: missing-nop valu-to-set-mode

;; long-soft-clause gfx900
  global_store_dword v[62:63], v0, off
.irp reg, v10, v11, v12, v13, v14, v15, v16, v17, v18, v19, v20, v21, v22, v23, v24, v25, v26, v27, v28, v29
  buffer_load_dword \reg, off, s[0:3], s33
.endr
  buffer_load_dword v63, off, s[0:3], s33 ; expect: missing-nop soft-clause

;; shorter-arm-of-a-diamond gfx942
  v_dot4c_i32_i8 v62, v62, v72
  s_cbranch_scc1 .Ljoin
  s_nop 3
.Ljoin:
  s_nop 0
  v_mov_b32 v3, v62 ; expect: missing-nop dot-result

;; chain-of-unequal-mfmas gfx950
  v_mfma_f32_16x16x32_fp8_fp8 v[50:53], v[68:69], v[68:69], v[50:53]
  v_mfma_f32_16x16x4_f32 v[54:57], v61, v58, v[50:53] ; expect: missing-nop mfma-to-accumulator

;; only-the-nearest-mfma-is-seen gfx942
  v_mfma_f32_32x32x2_f32 v[22:37], v128, v131, v[6:21]
  v_mfma_f32_4x4x1_16b_f32 v[26:29], v67, v67, v[84:87]
  s_nop 1
  v_mfma_f32_4x4x1_16b_f32 v[112:115], v128, v67, v[26:29] ; expect: missing-nop mfma-to-accumulator

;; mixhi-is-not-seen-as-a-partial-write gfx950
  v_fma_mixhi_f16 v3, v57, v11, 0
  v_cvt_f64_f32 v[2:3], v3 ; expect: missing-nop partial-write-forwarding

;; expert-mode-misses-a-valu-read gfx1200
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
  v_cmpx_gt_i32 4, v3
  global_load_b32 v3, v[0:1], off ; expect: missing-wait-alu expert-valu

;; expert-mode-takes-a-load-wait-for-a-store gfx1200
  s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
  global_load_b32 v1, v[2:3], off
  flat_store_b32 v[22:23], v41
  s_wait_loadcnt 0
  v_add_f32 v23, v44, v29 ; expect: missing-wait-alu expert-source
