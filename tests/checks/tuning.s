;; one-field-can-never-stall gfx942 tune
  ds_read_b32 v1, v0
  s_waitcnt vmcnt(0) lgkmcnt(0) ; expect: redundant-wait
  v_mov_b32 v2, v1

;; a-later-wait-does-the-work gfx1200 tune
  ds_load_b32 v1, v0
  ds_load_b32 v2, v0
  s_wait_dscnt 1 ; expect: redundant-wait
  v_mov_b32 v3, 0
  s_wait_dscnt 0
  v_add_f32 v3, v1, v2

;; split-into-steps gfx942 tune
  global_load_dword v1, v0, s[0:1]
  global_load_dwordx4 v[4:7], v0, s[0:1]
  s_waitcnt vmcnt(0) ; expect: excessive-wait
  v_rcp_f32 v2, v1
  v_mul_f32 v1, v1, v1
  v_add_f32 v3, v4, v1

;; later gfx1030 tune
  s_load_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(0) ; expect: excessive-wait
  v_mul_f32 v1, v0, v0
  v_mul_f32 v2, v0, v0
  v_add_f32 v3, s4, v1

;; value-from-before-a-nested-loop gfx942 tune
.Louter: ; wavecnt: trip=4
  global_load_dword v1, v0, s[0:1]
.Linner: ; wavecnt: trip=50
  s_waitcnt vmcnt(0) ; expect: loop-wait
  v_add_f32 v2, v2, v1
  s_barrier
  s_cbranch_scc1 .Linner
  s_cbranch_vccz .Louter

;; a-load-that-looks-plain-may-acquire gfx942 tune
  ds_read_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v2, v0, s[0:1]

;; volatile-store-and-coherent-load gfx942 tune
  global_store_dword v0, v1, s[0:1] sc0 sc1
  s_waitcnt vmcnt(0)
  v_mov_b32 v2, 0
  global_load_dword v1, v0, s[0:1] sc0 sc1
  s_waitcnt vmcnt(0)
  v_mov_b32 v2, 0
  s_endpgm

;; uncounted-cache-operation gfx1030 tune
  buffer_gl0_inv
  s_waitcnt vmcnt(0)
  v_mov_b32 v2, 0

;; kept gfx942 tune
  v_mov_b32 v2, 0
  s_waitcnt vmcnt(0) ; wavecnt: keep
  s_nop 0 ; wavecnt: keep
  v_mov_b32 v2, 0

;; a-wait-that-is-also-a-wait-state gfx942 tune
  v_rcp_f32 v1, v0
  s_waitcnt vmcnt(0)
  v_mov_b32 v2, v1

;; only-the-spare-nop-goes gfx942 tune
  v_rcp_f32 v1, v0
  s_nop 0 ; expect: redundant-nop
  s_nop 0
  v_mov_b32 v2, v1
  v_nop

;; a-shadow-ends gfx942 tune
  v_rcp_f32 v1, v0
  v_mov_b32 v2, 0
  v_mov_b32 v2, 0
  v_mov_b32 v2, 0
  v_mov_b32 v2, 0
  v_mov_b32 v2, 0
  v_mov_b32 v2, 0
  s_nop 7 ; expect: redundant-nop
  s_endpgm

;; padding-of-no-known-purpose-in-a-shadow gfx942 tune
  v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]
  s_nop 3
  v_mov_b32 v8, 0
  s_nop 7
  v_mov_b32 v8, v0

;; a-shadow-reaches-round-a-loop gfx942 tune
.Lloop:
  s_nop 1
  v_mov_b32 v8, 0
  v_mov_b32_dpp v1, v0 row_shr:1
  s_cbranch_scc1 .Lloop

;; errata-are-still-coming-in gfx1250 tune
  v_mov_b32 v2, 0
  s_nop 0
  v_nop
  v_mov_b32 v2, 0

;; another-caller-needs-the-wait gfx942 tune
  s_call_b64 s[10:11], .Lroutine
  ds_read_b32 v1, v0
  s_call_b64 s[10:11], .Lroutine
  s_endpgm
.Lroutine:
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v2, v1
  s_setpc_b64 s[10:11]

;; past-a-load-that-stays-in-order gfx942 tune
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0) ; expect: excessive-wait
  global_load_dword v2, v0, s[0:1] offset:1024
  v_add_f32 v3, v1, v1
  s_endpgm

;; past-a-store-to-lds gfx1100 tune
  ds_load_b32 v1, v0
  s_waitcnt lgkmcnt(0) ; expect: excessive-wait
  ds_store_b32 v0, v2 offset:1024
  v_mul_f32 v3, v2, v2
  v_mul_f32 v3, v1, v1
  s_endpgm

;; not-past-a-store-that-may-release gfx90a tune
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  global_store_dword v0, v2, s[2:3]
  v_mov_b32 v3, v1
  s_endpgm

;; not-into-a-clause gfx1100 tune
  global_load_b32 v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  s_clause 1
  global_load_b32 v2, v0, s[0:1]
  global_load_b32 v3, v1, s[0:1]
  s_endpgm

;; past-a-plain-store-and-a-branch gfx1030 plain
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0) ; expect: excessive-wait
  global_store_dword v0, v2, s[2:3]
  s_cbranch_scc1 .Lskip
  v_mul_f32 v3, v2, v2
.Lskip:
  v_mul_f32 v4, v2, v2
  v_mul_f32 v3, v1, v1
  s_endpgm

;; nothing-orders-a-plain-store gfx1200 plain
  global_store_b32 v0, v2, s[2:3]
  s_wait_storecnt 0 ; expect: redundant-wait
  global_load_b32 v1, v0, s[0:1]
  s_endpgm

;; plain-accesses-are-still-ordered-at-these gfx90a plain
  global_store_dword v0, v2, s[2:3]
  s_waitcnt vmcnt(0)
  global_atomic_add v0, v2, s[0:1]
  s_waitcnt vmcnt(0)
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  global_load_dword v3, v0, s[0:1] glc
  s_waitcnt vmcnt(0)
  ds_write_b32 v0, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  global_store_dword v0, v2, s[2:3]
  s_waitcnt vmcnt(0)
  s_sendmsg sendmsg(MSG_INTERRUPT)
  s_endpgm

;; the-scalar-cache-keeps-no-order-with-stores gfx1030 plain
  s_load_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, v2, s[0:1]
  s_waitcnt_vscnt null, 0
  s_load_dword s5, s[0:1], 0
  s_endpgm
