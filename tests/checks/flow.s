;; join-takes-the-fewer-younger gfx1030
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[0:1]
  s_cbranch_scc1 .Ljoin
  global_load_dword v3, v0, s[0:1]
.Ljoin:
  s_waitcnt vmcnt(2)
  s_waitcnt vmcnt(1) ; cure
  v_mov_b32 v4, v1 ; expect: missing-wait => s_waitcnt vmcnt(1)

;; irreducible-loop gfx1030
  s_cbranch_scc1 .Lsecond
.Lfirst:
  s_waitcnt vmcnt(1) ; cure
  v_mov_b32 v4, v1 ; expect: missing-wait => s_waitcnt vmcnt(1)
.Lsecond:
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[0:1]
  s_cbranch_vccnz .Lfirst

;; callee-finds-anything-pending gfx1030
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0) ; cure
  v_add_f32 v0, v0, v1 ; expect: missing-wait => s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  s_setpc_b64 s[30:31]

;; annotation-makes-a-kernel gfx1030
  v_add_f32 v0, v0, v1 ; wavecnt: kernel
  s_setpc_b64 s[30:31]

;; return-leaves-stores-from-gfx10 gfx1200
  s_wait_idle
  global_store_b32 v[0:1], v2, off
  global_inv
  s_setpc_b64 s[30:31]

;; return-waits-for-stores-before-gfx10 gfx942
  s_waitcnt 0
  global_store_dword v[0:1], v2, off
  s_waitcnt vmcnt(0) ; cure
  s_setpc_b64 s[30:31] ; expect: missing-wait

;; call-needs-its-target-and-drains-the-rest gfx1030
  s_load_dwordx2 s[4:5], s[0:1], 0
  global_load_dword v0, v1, s[0:1]
  s_waitcnt lgkmcnt(0) ; cure
  s_swappc_b64 s[30:31], s[4:5] ; expect: missing-wait => s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, v0

;; called-function-is-callable gfx942
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, f@rel32@lo+4
  s_addc_u32 s5, s5, f@rel32@hi+12
  s_swappc_b64 s[30:31], s[4:5]
  s_endpgm
f:
  s_waitcnt vmcnt(0) lgkmcnt(0) ; cure
  v_mov_b32 v0, v1 ; expect: missing-wait
  s_endpgm

;; tail-call-may-leave-loads gfx942
  s_endpgm
.type f,@function
f:
  s_waitcnt 0
  global_load_dword v0, v[0:1], off
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, elsewhere@rel32@lo+4
  s_addc_u32 s5, s5, elsewhere@rel32@hi+12
  s_setpc_b64 s[4:5]

;; long-branch gfx942
  ds_read_b32 v1, v0
  s_getpc_b64 s[4:5]
.Lafter:
  s_add_u32 s4, s4, (.Lfar-.Lafter)&4294967295
  s_addc_u32 s5, s5, (.Lfar-.Lafter)>>32
  s_setpc_b64 s[4:5]
  s_endpgm
.Lfar:
  s_endpgm

;; long-branch-by-a-relative-literal gfx942
  ds_read_b32 v1, v0
  s_getpc_b64 s[4:5]
  s_add_i32 s6, far, 4
  s_add_u32 s4, s4, s6
  s_addc_u32 s5, s5, 0
  s_setpc_b64 s[4:5]
  s_endpgm
far:
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait

;; subroutine-is-checked-for-each-caller gfx942
  ds_read_b32 v1, v0
  s_call_b64 s[10:11], .Lroutine
  s_waitcnt lgkmcnt(1) ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait => s_waitcnt lgkmcnt(1)
  s_call_b64 s[10:11], .Lroutine
  v_mov_b32 v3, v1
  s_endpgm
.Lroutine:
  ds_write_b32 v0, v0
  s_setpc_b64 s[10:11]

;; unknown-jump gfx942
  s_setpc_b64 s[4:5] ; expect: unchecked

;; branch-into-an-instruction gfx942
  s_branch 1 ; expect: unchecked
  v_mov_b32 v0, 0x12345
  s_endpgm

;; words-are-decoded gfx942
  .long 0xd86c0000, 0x01000000
  s_waitcnt lgkmcnt(0) ; cure
  .long 0x7e040301 ; expect: missing-wait

;; data-after-the-end-is-not-code gfx942
  s_endpgm
  .long 0xffffffff

;; ignore-silences-one-place gfx942
  ds_read_b32 v1, v0
  v_mov_b32 v2, v1 ; wavecnt: ignore=missing-wait
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v3, v1 ; expect: missing-wait

;; macro-body-is-the-place gfx942
.macro use reg
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v0, \reg ; expect: missing-wait
.endm
  use v2
  ds_read_b32 v1, v0
  use v1

;; a-routine-picked-early-and-called-twice gfx942
  s_getpc_b64 s[12:13]
.Lhere:
  s_cbranch_execz .Lother
  s_add_u32 s12, s12, .Lplain - .Lhere
  s_branch .Lcall
.Lother:
  s_add_u32 s12, s12, .Lclamp - .Lhere
.Lcall:
  s_addc_u32 s13, s13, 0
  s_swappc_b64 s[58:59], s[12:13]
  ds_read_b32 v4, v0
  s_swappc_b64 s[58:59], s[12:13]
  s_endpgm
.Lplain:
  s_setpc_b64 s[58:59]
.Lclamp:
  s_waitcnt lgkmcnt(0) ; cure
  v_max_f32 v4, v4, 0 ; expect: missing-wait
  s_setpc_b64 s[58:59]

;; a-routine-that-changes-the-address gfx942
  s_getpc_b64 s[12:13]
.Lhere:
  s_add_u32 s12, s12, .Lroutine - .Lhere
  s_addc_u32 s13, s13, 0
  s_swappc_b64 s[58:59], s[12:13]
  s_swappc_b64 s[58:59], s[12:13] ; expect: unchecked
  s_endpgm
.Lroutine:
  s_mov_b32 s12, s0
  s_setpc_b64 s[58:59]

;; an-address-that-one-path-does-not-set gfx942
  s_cbranch_execz .Ljump
  s_getpc_b64 s[12:13]
.Ljump:
  s_setpc_b64 s[12:13] ; expect: unchecked

;; a-long-branch-with-an-arm-for-each-direction gfx942
  ds_read_b32 v1, v0
  s_getpc_b64 s[8:9]
  s_add_i32 s10, .Lfar, 4
  s_cmp_ge_i32 s10, 0
  s_cbranch_scc1 .Lforwards
  s_abs_i32 s10, s10
  s_sub_u32 s8, s8, s10
  s_subb_u32 s9, s9, 0
  s_setpc_b64 s[8:9]
.Lforwards:
  s_add_u32 s8, s8, s10
  s_addc_u32 s9, s9, 0
  s_setpc_b64 s[8:9]
.Lfar:
  s_endpgm

;; a-callee-whose-address-is-made-in-another-block gfx942
  s_getpc_b64 s[12:13]
.Lhere:
  s_add_u32 s12, s12, .Lcallee - .Lhere
  s_addc_u32 s13, s13, 0
  s_branch .Lcall
.Lcall:
  s_swappc_b64 s[30:31], s[12:13]
  s_endpgm
.Lcallee:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  ds_read_b32 v1, v0
  s_waitcnt lgkmcnt(0) ; cure
  s_setpc_b64 s[30:31] ; expect: missing-wait

;; a-long-branch-back-into-the-code-that-decides-another gfx942
  s_mov_b32 s4, 0
.Lloop:
  s_cmp_lt_u32 s4, 4
  s_cbranch_scc1 .Lbody
  s_getpc_b64 s[8:9]
.Lleave:
  s_add_u32 s8, s8, .Lexit - .Lleave
  s_addc_u32 s9, s9, 0
  s_setpc_b64 s[8:9]
.Lbody:
  ds_read_b32 v1, v0
  s_add_u32 s4, s4, 1
  s_getpc_b64 s[8:9]
.Lback:
  s_add_u32 s8, s8, .Lloop - .Lback
  s_addc_u32 s9, s9, -1
  s_setpc_b64 s[8:9]
.Lexit:
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait

;; a-jump-through-the-return-registers gfx942
  s_getpc_b64 s[30:31]
.Lhere:
  s_add_u32 s30, s30, .Lfar - .Lhere
  s_addc_u32 s31, s31, 0
  s_branch .Ljump
.Ljump:
  s_setpc_b64 s[30:31]
.Lfar:
  ds_read_b32 v1, v0
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait

;; shared-code-that-resumes-where-it-was-left gfx942
  s_getpc_b64 s[12:13]
.Lfirst:
  s_add_u32 s12, s12, .Lresume - .Lfirst
  s_addc_u32 s13, s13, 0
  s_branch .Lshared
.Lresume:
  v_mov_b32 v2, v1
  ds_read_b32 v1, v0
  s_getpc_b64 s[12:13]
.Lsecond:
  s_add_u32 s12, s12, .Lend - .Lsecond
  s_addc_u32 s13, s13, 0
.Lshared:
  s_setpc_b64 s[12:13]
.Lend:
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait
  s_endpgm

;; a-jump-to-one-of-two-addresses-that-a-select-picks gfx942
  ds_read_b32 v4, v0
  s_getpc_b64 s[12:13]
.Lhere:
  s_cmp_eq_u32 s4, 0
  s_mov_b32 s5, .Lplain - .Lhere
  s_cselect_b32 s5, s5, .Lclamp - .Lhere
  s_add_u32 s12, s12, s5
  s_addc_u32 s13, s13, 0
  s_setpc_b64 s[12:13]
.Lplain:
  s_endpgm
.Lclamp:
  s_waitcnt lgkmcnt(0) ; cure
  v_max_f32 v4, v4, 0 ; expect: missing-wait
  s_endpgm

;; a-base-and-a-distance-that-are-set-together gfx942
  s_cbranch_scc1 .Lother
  s_getpc_b64 s[12:13]
.Lfirst:
  s_mov_b32 s5, .Lplain - .Lfirst
  ds_read_b32 v3, v0
  s_branch .Lshared
.Lother:
  s_getpc_b64 s[12:13]
.Lsecond:
  s_mov_b32 s5, .Lclamp - .Lsecond
  ds_read_b32 v4, v0
.Lshared:
  s_add_u32 s12, s12, s5
  s_addc_u32 s13, s13, 0
  s_setpc_b64 s[12:13]
.Lplain:
  v_mov_b32 v5, v4
  s_endpgm
.Lclamp:
  v_mov_b32 v5, v3
  s_waitcnt lgkmcnt(0) ; cure
  v_max_f32 v4, v4, 0 ; expect: missing-wait
  s_endpgm

;; a-call-to-one-of-two-addresses-that-a-select-picks gfx942
  ds_read_b32 v4, v0
  s_getpc_b64 s[12:13]
.Lhere:
  s_cmp_eq_u32 s4, 0
  s_mov_b32 s5, .Lplain - .Lhere
  s_cselect_b32 s5, s5, .Lclamp - .Lhere
  s_add_u32 s12, s12, s5
  s_addc_u32 s13, s13, 0
  s_swappc_b64 s[58:59], s[12:13]
  s_endpgm
.Lplain:
  s_setpc_b64 s[58:59]
.Lclamp:
  s_waitcnt lgkmcnt(0) ; cure
  v_max_f32 v4, v4, 0 ; expect: missing-wait
  s_setpc_b64 s[58:59]

;; a-long-branch-backwards-with-an-arm-for-each-direction gfx942
.Ltop:
  s_waitcnt lgkmcnt(0) ; cure
  v_mov_b32 v2, v1 ; expect: missing-wait
  ds_read_b32 v1, v0
  s_getpc_b64 s[8:9]
  s_add_i32 s10, .Ltop, 4
  s_cmp_ge_i32 s10, 0
  s_cbranch_scc1 .Lforwards
  s_abs_i32 s10, s10
  s_sub_u32 s8, s8, s10
  s_subb_u32 s9, s9, 0
  s_setpc_b64 s[8:9]
.Lforwards:
  s_add_u32 s8, s8, s10
  s_addc_u32 s9, s9, 0
  s_setpc_b64 s[8:9]

;; gcc-has-nothing-pending-on-entry gfx906
  v_writelane_b32 v6, s18, 0
  v_writelane_b32 v6, s19, 1
  global_load_dword v2, v[4:5], off
  s_waitcnt vmcnt(0) ; cure
  s_swappc_b64 s[18:19], s[2:3] ; expect: missing-wait
  v_readlane_b32 s18, v6, 0
  v_readlane_b32 s19, v6, 1
  global_store_dword v[4:5], v2, off
  s_setpc_b64 s[18:19]

;; gcc-returns-with-no-load-pending gfx906
  global_load_dword v2, v[4:5], off
  s_waitcnt vmcnt(0) ; cure
  s_setpc_b64 s[18:19] ; expect: missing-wait

;; a-loaded-address-is-not-gccs-return gfx906
  s_load_dwordx2 s[18:19], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_setpc_b64 s[18:19] ; expect: unchecked

;; a-kernels-unknown-call-is-not-gccs gfx906
  s_swappc_b64 s[18:19], s[2:3] ; expect: unchecked
  s_endpgm

;; a-long-jump-that-carries-scc gfx1030
  s_getpc_b64 s[6:7]
.Lbase:
  s_addc_u32 s6, s6, .Lfar - .Lbase
  s_bitcmp1_b32 s6, 0
  s_bitset0_b32 s6, 0
  s_setpc_b64 s[6:7]
.Lfar:
  s_endpgm
