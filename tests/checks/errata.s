;; shift-by-last-vgpr gfx90a
  v_lshlrev_b64 v[0:1], v7, v[2:3]
  v_lshlrev_b64 v[0:1], v15, v[8:9] ; expect: erratum shift-by-last-vgpr
  v_lshlrev_b64 v[0:1], v14, v[8:9] ; cure

;; packed-float-op-sel gfx950
  v_pk_add_f32 v[0:1], v[2:3], v[4:5] op_sel:[0,1] ; expect: erratum packed-float-op-sel
  v_pk_add_f32 v[0:1], v[4:5], v[2:3] op_sel:[1,0] ; cure

;; reversed-dpp gfx942
  v_subrev_u32_dpp v3, v1, v2 row_shr:1 ; expect: erratum reversed-dpp
  v_subbrev_co_u32_dpp v4, vcc, v1, v2, vcc row_shr:1 ; expect: erratum reversed-dpp
  v_lshrrev_b16_dpp v5, v1, v2 row_shr:1 ; expect: erratum reversed-dpp
  v_subrev_u32 v3, v1, v2 ; cure
  v_subrev_f32_dpp v6, v1, v2 row_shr:1
  v_subrev_u32_dpp v7, v1, v2 quad_perm:[0,1,2,3] row_mask:0x5

;; reversed-dpp-spares-shifts-from-gfx11 gfx1100
  v_subrev_nc_u32_dpp v3, v1, v2 dpp8:[1,0,2,3,4,5,6,7] ; expect: erratum reversed-dpp
  v_subrev_nc_u32_dpp v3, v1, v2 dpp8:[0,1,2,3,4,5,6,7] ; cure
  v_lshlrev_b32_dpp v4, v1, v2 row_shr:1

;; branch-offset-3f gfx1010
  s_cbranch_scc1 63 ; expect: erratum branch-offset-3f
  s_cbranch_scc1 .Lend ; cure
  .rept 63
  v_nop
  .endr
.Lend:
  s_endpgm

;; instruction-prefetch gfx1010
  s_inst_prefetch 1 ; expect: erratum instruction-prefetch
  s_endpgm

;; dual-double-last-vgpr gfx1250
  v_dual_add_f64 v[0:1], v[8:9], v[4:5] :: v_dual_mov_b32 v7, v15 ; expect: erratum dual-double-last-vgpr
  v_dual_add_f64 v[0:1], v[8:9], v[4:5] :: v_dual_mov_b32 v7, v14 ; cure
