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

;; append-lower-half gfx1100
  s_mov_b32 m0, 0
  ds_append v1 ; expect: erratum append-lower-half
  ds_append v2 ; cure
  s_waitcnt lgkmcnt(0)
  v_readfirstlane_b32 s0, v1
  v_readlane_b32 s1, v2, 63
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_wavefront_size32 0
.end_amdhsa_kernel

;; append-in-each-lane gfx1100
  s_mov_b32 m0, 0
  ds_consume v1 ; expect: erratum append-in-each-lane
  ds_consume v2 ; cure
  s_waitcnt lgkmcnt(0)
  v_add_nc_u32 v0, v0, v1
  v_readlane_b32 s1, v2, 63
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_wavefront_size32 0
.end_amdhsa_kernel

;; append-in-wave32 gfx1100
  s_mov_b32 m0, 0
  ds_append v1
  s_waitcnt lgkmcnt(0)
  v_readfirstlane_b32 s0, v1
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
