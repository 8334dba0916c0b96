;; valu-dependency gfx1100 perf
  v_add_f32 v1, v0, v0
  v_add_f32 v2, v0, v0
  s_delay_alu instid0(VALU_DEP_2) ; cure
  v_add_f32 v3, v1, v1 ; expect: missing-delay-alu => s_delay_alu instid0(VALU_DEP_2)

;; second-half-and-skip gfx1200 perf
  v_add_f32 v1, v0, v0
  s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
  v_add_f32 v2, v1, v1
  s_mov_b32 s0, 0
  v_add_f32 v3, v2, v2

;; second-half-crosses-a-label gfx1100 perf
  v_add_f32 v1, v0, v0
  s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
  v_add_f32 v2, v1, v1
.Lloop:
  v_add_f32 v3, v2, v2
  s_cbranch_scc1 .Lloop

;; a-new-delay-cancels-the-old gfx1100 perf
  v_add_f32 v1, v0, v0
  s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_1) ; expect: redundant-delay-alu
  v_add_f32 v2, v1, v1
  s_delay_alu instid0(VALU_DEP_1)
  v_add_f32 v3, v2, v2
  v_add_f32 v4, v3, v3 ; expect: missing-delay-alu

;; across-a-back-edge gfx1100 perf
.Lloop:
  s_delay_alu instid0(VALU_DEP_1) ; cure
  v_add_f32 v1, v1, v1 ; expect: missing-delay-alu
  s_cbranch_scc1 .Lloop

;; wrong-producer gfx1100 perf
  v_add_f32 v1, v0, v0
  v_add_f32 v2, v0, v0
  s_delay_alu instid0(VALU_DEP_1) ; expect: redundant-delay-alu
  v_add_f32 v3, v1, v1

;; transcendental-and-scalar gfx1200 perf
  v_rcp_f32 v1, v0
  s_mov_b32 s0, 1
  s_delay_alu instid0(TRANS32_DEP_1) | instid1(SALU_CYCLE_1) ; cure
  v_add_f32 v3, s0, v1 ; expect: missing-delay-alu => s_delay_alu instid0(TRANS32_DEP_1) | instid1(SALU_CYCLE_1)

;; scalar-load-waits-for-valu-sgprs gfx1100 perf
  v_readfirstlane_b32 s2, v1
  s_load_b32 s8, s[0:1], 0
  s_delay_alu instid0(VALU_DEP_1) ; expect: redundant-delay-alu
  v_add_nc_u32 v2, s2, v0

;; nop-and-alu-wait-give-no-credit gfx1100 perf
  v_readfirstlane_b32 s2, v1
  s_nop 0
  s_waitcnt_depctr depctr_sa_sdst(0)
  s_delay_alu instid0(VALU_DEP_1) ; cure
  v_add_nc_u32 v2, s2, v0 ; expect: missing-delay-alu

;; carry-is-forwarded gfx1100 perf
  v_add_co_u32 v2, s0, v0, v1
  v_add_co_ci_u32 v3, null, v4, v5, s0

;; memory-waits-for-the-valu gfx1100 perf
  v_add_f32 v1, v0, v0
  ds_store_b32 v0, v0
  v_add_f32 v2, v1, v1
