;; the-arms-as-llvm-writes-them gfx900
  s_and_saveexec_b64 s[4:5], vcc
  s_xor_b64 s[4:5], exec, s[4:5]
  global_load_dword v3, v0, s[0:1]
  s_or_saveexec_b64 s[4:5], s[4:5]
  s_xor_b64 exec, exec, s[4:5]
  v_add_f32 v3, v3, v3
  s_or_b64 exec, exec, s[4:5]
  s_waitcnt vmcnt(0) ; cure
  v_mov_b32 v4, v3 ; expect: missing-wait

;; nested-arms gfx1030
  s_mov_b32 s6, exec_lo
  v_cmpx_gt_u32 s8, v1
  s_mov_b32 s7, exec_lo
  v_cmpx_gt_u32 s9, v1
  s_andn2_b32 exec_lo, s7, exec_lo
  ds_read_b32 v3, v0
  s_andn2_b32 exec_lo, s6, s7
  v_cmpx_gt_u32 s9, v1
  v_mov_b32 v3, 0

;; another-lane-is-read gfx1030
  s_mov_b32 s6, exec_lo
  v_cmpx_gt_u32 s8, v1
  ds_read_b32 v3, v0
  s_andn2_b32 exec_lo, s6, exec_lo
  s_waitcnt lgkmcnt(0) ; cure
  v_readlane_b32 s0, v3, 0 ; expect: missing-wait

;; an-earlier-load-has-all-lanes gfx1030
  s_mov_b32 s6, exec_lo
  ds_read_b32 v3, v0
  v_cmpx_gt_u32 s8, v1
  ds_read_b32 v3, v0
  s_andn2_b32 exec_lo, s6, exec_lo
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v3, 0 ; expect: missing-wait

;; the-next-iteration-has-other-lanes gfx1030
.Lloop:
  s_mov_b32 s6, exec_lo
  v_cmpx_gt_u32 s8, v1
  ds_read_b32 v3, v0
  s_andn2_b32 exec_lo, s6, exec_lo
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v3, 0 ; expect: missing-wait
  s_mov_b32 exec_lo, s6
  s_cbranch_scc1 .Lloop

;; both-arms-have-waited gfx1030
  ds_read_b32 v3, v0
  s_mov_b32 s6, exec_lo
  v_cmpx_gt_u32 s8, v1
  s_cbranch_execz .Lelse
  s_waitcnt lgkmcnt(0)
.Lelse:
  s_andn2_b32 exec_lo, s6, exec_lo
  s_cbranch_execz .Lmerge
  s_waitcnt lgkmcnt(0)
.Lmerge:
  s_mov_b32 exec_lo, s6
  v_mov_b32 v4, v3

;; only-a-load-is-spared-from-gfx11 gfx1200
  s_mov_b32 s6, exec_lo
  v_cmpx_gt_u32 v2, v1
  global_load_b32 v3, v0, s[0:1]
  s_and_not1_b32 exec_lo, s6, exec_lo
  global_load_b32 v3, v0, s[0:1]
  s_mov_b32 exec_lo, s6
  s_wait_loadcnt 0
  v_cmpx_gt_u32 v2, v1
  global_load_b32 v3, v0, s[0:1]
  s_and_not1_b32 exec_lo, s6, exec_lo
  s_wait_loadcnt 0 ; cure
  v_mov_b32 v3, 0 ; expect: missing-wait
