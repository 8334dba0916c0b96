;; ranges-of-one-counter gfx942
  global_load_dword v1, v0, s[0:1]
  s_cmp_eq_u32 s4, 1
  s_cbranch_scc1 .Lone
  global_load_dword v2, v0, s[0:1] offset:4
.Lone:
  s_cmp_le_u32 s4, 2
  s_cbranch_scc1 .Llast
  s_waitcnt vmcnt(1)
  v_mov_b32 v3, v1
.Llast:
  s_endpgm
;; a-range-that-lets-the-value-through gfx942
  global_load_dword v1, v0, s[0:1]
  s_cmp_eq_u32 s4, 3
  s_cbranch_scc1 .Lone
  global_load_dword v2, v0, s[0:1] offset:4
.Lone:
  s_cmp_le_u32 s4, 2
  s_cbranch_scc1 .Llast
  s_waitcnt vmcnt(1)
  v_mov_b32 v3, v1 ; expect: missing-wait
.Llast:
  s_endpgm
;; computed-twice-into-other-registers gfx942
  s_and_b32 s8, s4, 0x3fff
  s_cmp_eq_u32 s8, 1
  s_cbranch_scc1 .Lskip
  ds_read_b32 v1, v0
.Lskip:
  s_and_b32 s9, s4, 0x3fff
  s_cmp_lg_u32 s9, 1
  s_cbranch_scc0 .Luse
  s_waitcnt lgkmcnt(0)
.Luse:
  v_mov_b32 v2, v1
;; changed-between-the-tests gfx942
  s_cmp_eq_u32 s4, 1
  s_cbranch_scc1 .Lskip
  ds_read_b32 v1, v0
.Lskip:
  s_sub_u32 s4, s4, 1
  s_cmp_eq_u32 s4, 1
  s_cbranch_scc1 .Luse
  s_waitcnt lgkmcnt(0)
.Luse:
  v_mov_b32 v2, v1 ; expect: missing-wait
;; changed-by-the-next-iteration gfx942
.Lloop:
  s_cmp_eq_u32 s4, 1
  s_cbranch_scc1 .Lskip
  v_mov_b32 v2, v1 ; expect: missing-wait
.Lskip:
  s_cmp_eq_u32 s4, 1
  s_cbranch_scc0 .Lnext
  ds_read_b32 v1, v0
.Lnext:
  s_add_u32 s4, s4, 1
  s_cbranch_execnz .Lloop
;; a-flag-set-in-one-arm gfx942
  s_mov_b32 s8, 0
  s_cbranch_execz .Lskip
  ds_read_b32 v1, v0
  s_mov_b32 s8, 1
.Lskip:
  s_cmp_eq_u32 s8, 0
  s_cbranch_scc1 .Luse
  s_waitcnt lgkmcnt(0)
.Luse:
  v_mov_b32 v2, v1
;; an-annotated-fact gfx942
  ; wavecnt: assume=s4>=2 ; cure
  ds_read_b32 v1, v0
  s_cmp_eq_u32 s4, 0
  s_cbranch_scc1 .Luse
  s_waitcnt lgkmcnt(0)
.Luse:
  v_mov_b32 v2, v1 ; expect: missing-wait
;; a-value-for-the-simulator-is-no-fact gfx942
  ds_read_b32 v1, v0 ; wavecnt: s4=2
  s_cmp_eq_u32 s4, 0
  s_cbranch_scc1 .Luse
  s_waitcnt lgkmcnt(0)
.Luse:
  v_mov_b32 v2, v1 ; expect: missing-wait
;; tested-again-after-a-subtraction gfx942
  s_cmp_eq_u32 s4, 1
  s_cbranch_scc1 .Lend
  ds_read_b32 v1, v0
  s_sub_i32 s5, s4, 1
  s_cmp_eq_i32 s5, 0
  s_cbranch_scc1 .Luse
  s_waitcnt lgkmcnt(0)
.Luse:
  v_mov_b32 v2, v1
.Lend:
  s_endpgm
;; memory-that-is-read-again-may-have-changed gfx942
  s_load_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_cmp_eq_u32 s4, 0
  s_cbranch_scc0 .Lend
  global_load_dword v1, v0, s[2:3]
.Lspin:
  s_load_dword s4, s[0:1], 0 glc
  s_waitcnt lgkmcnt(0)
  s_cmp_eq_u32 s4, 0
  s_cbranch_scc1 .Lspin
  v_mov_b32 v2, v1 ; expect: missing-wait
.Lend:
  s_endpgm
