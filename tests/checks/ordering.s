;; writeback-before-scoped-store gfx942
  buffer_wbl2 sc1
  s_waitcnt vmcnt(0) ; cure
  global_store_dword v0, v1, s[0:1] sc1 ; expect: writeback-wait error => s_waitcnt vmcnt(0)

;; writeback-before-plain-store gfx1200
  global_wbinv scope:SCOPE_SYS
  s_wait_loadcnt 0
  s_wait_storecnt 0 ; cure
  global_store_b32 v0, v1, s[0:1] ; expect: writeback-wait warning => s_wait_storecnt 0x0

;; writeback-counts-among-stores gfx1200
  scratch_store_b32 off, v0, s0
  global_wb scope:SCOPE_SYS
  s_nop 0
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) ; expect: missing-wait => s_wait_storecnt 0x1

;; atomic-that-returns-nothing-acquires gfx1030
  global_atomic_add v0, v1, s[0:1]
  s_waitcnt vmcnt(0)
  s_waitcnt_vscnt null, 0 ; cure
  buffer_gl1_inv ; expect: invalidate-wait warning => s_waitcnt_vscnt null, 0x0
  buffer_gl0_inv

;; a-later-load-is-the-acquire gfx1030
  global_atomic_add v0, v1, s[0:1]
  global_load_dword v2, v0, s[0:1] glc
  s_waitcnt vmcnt(0)
  buffer_gl0_inv

;; split-barrier gfx1200
  ds_store_b32 v0, v1
  s_wait_dscnt 0 ; cure
  s_barrier_signal -1 ; expect: barrier-wait warning => s_wait_dscnt 0x0
  ds_store_b32 v0, v1
  s_barrier_wait -1

;; permutes-touch-no-lds gfx942
  ds_bpermute_b32 v2, v0, v1
  s_barrier

;; a-warning-hides-no-error gfx942
  ds_read_b32 v1, v0
  s_waitcnt lgkmcnt(0) ; cure
  s_barrier ; expect: barrier-wait warning
  v_mov_b32 v2, v1 ; expect: missing-wait error

;; same-bytes-are-an-error gfx942
  s_mov_b32 m0, 256
  v_mov_b32 v4, 260
  global_load_lds_dword v[0:1], off
  s_waitcnt vmcnt(0) ; cure
  ds_read_b32 v2, v4 ; expect: lds-dma-wait error

;; double-buffering gfx950
  global_load_lds_dword v[0:1], off
  s_waitcnt vmcnt(0)
.Lloop:
  global_load_lds_dword v[0:1], off
  s_waitcnt vmcnt(1) ; cure
  s_barrier ; expect: lds-dma-wait warning
  s_cbranch_scc1 .Lloop

;; asynchronous-load gfx1250
  global_load_async_to_lds_b32 v1, v[2:3], off
  s_wait_loadcnt 0
  s_wait_asynccnt 0 ; cure
  s_barrier_signal -1 ; expect: lds-dma-wait warning => s_wait_asynccnt 0x0

;; tensor-load gfx1250
  tensor_load_to_lds s[0:3], s[4:11]
  s_wait_tensorcnt 0 ; cure
  ds_load_b32 v1, v0 ; expect: lds-dma-wait warning => s_wait_tensorcnt 0x0

;; a-byte-just-below-a-direct-load-does-not-overlap gfx942
  s_movk_i32 m0, 0x100
  v_mov_b32 v2, 0xfe
  global_load_lds_dword v0, s[0:1]
  s_waitcnt vmcnt(0) ; cure
  ds_read_u16 v1, v2 ; expect: lds-dma-wait warning

;; a-short-that-reaches-into-a-direct-load-overlaps gfx942
  s_movk_i32 s4, 0x80
  s_lshl_b32 m0, s4, 1
  v_mov_b32 v2, 0xff
  global_load_lds_dword v0, s[0:1]
  s_waitcnt vmcnt(0) ; cure
  ds_read_u16 v1, v2 ; expect: lds-dma-wait error

;; a-load-of-three-words-skips-the-fourth gfx950
  s_mov_b32 m0, 0
  v_mov_b32 v2, 28
  global_load_lds_dwordx3 v0, s[0:1]
  s_waitcnt vmcnt(0) ; cure
  ds_read_b32 v1, v2 ; expect: lds-dma-wait warning

;; an-asynchronous-byte-is-one-byte gfx1250
  v_mov_b32 v2, 16
  v_mov_b32 v3, 17
  global_load_async_to_lds_b8 v2, v0, s[0:1]
  s_wait_asynccnt 0 ; cure
  ds_load_u8 v1, v3 ; expect: lds-dma-wait warning

;; lanes-that-are-off-load-nothing gfx942
  s_mov_b64 exec, 1
  s_mov_b32 m0, 0
  v_mov_b32 v2, 64
  global_load_lds_dword v0, s[0:1]
  s_waitcnt vmcnt(0) ; cure
  ds_read_b32 v1, v2 ; expect: lds-dma-wait warning

;; store-overtaken-by-write-back gfx1250
  global_store_b32 v0, v1, s[0:1]
  s_wait_storecnt 0 ; cure
  global_wb scope:SCOPE_DEV ; expect: writeback-wait warning

;; a-coherent-load-need-not-wait-for-an-invalidate gfx1250
  global_inv scope:SCOPE_DEV
  global_load_b32 v1, v0, s[0:1] scope:SCOPE_DEV
  s_wait_loadcnt 1 ; cure
  global_load_b32 v2, v0, s[0:1] ; expect: invalidate-wait => s_wait_loadcnt 0x1

;; an-atomic-publishes-a-scoped-store gfx942
  global_store_dword v0, v1, s[0:1] sc1
  s_waitcnt vmcnt(0) ; cure
  s_barrier ; expect: release-wait => s_waitcnt vmcnt(0)
  s_cbranch_scc1 .Lflag
  s_endpgm
.Lflag:
  global_atomic_add v0, v1, s[2:3]

;; a-loop-of-scoped-stores-has-no-flag gfx942
.Lloop:
  global_store_dword v0, v1, s[0:1] sc1
  global_store_dword v0, v1, s[0:1] offset:256 sc1
  s_barrier
  s_cbranch_scc1 .Lloop
  global_store_dword v0, v1, s[2:3]

;; a-plain-store-is-not-published gfx942
  global_store_dword v0, v1, s[0:1]
  s_barrier
  global_store_dword v0, v1, s[2:3] sc1
