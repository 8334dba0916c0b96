;; soft-clause gfx900
  global_load_dword v2, v[0:1], off
  s_nop 0 ; cure
  global_load_dword v0, v[4:5], off ; expect: missing-nop soft-clause

;; soft-clause-scalar gfx1010
  s_load_dword s4, s[0:1], 0
  s_nop 0 ; cure
  s_load_dword s0, s[2:3], 0 ; expect: missing-nop soft-clause

;; valu-sgpr-to-smem gfx600
  v_readfirstlane_b32 s0, v0
  s_nop 2
  s_nop 0 ; cure
  s_load_dword s4, s[0:1], 0 ; expect: missing-nop valu-sgpr-to-smem

;; salu-descriptor-to-smem gfx600
  s_mov_b32 s3, 0
  s_nop 2
  s_nop 0 ; cure
  s_buffer_load_dword s4, s[0:3], 0 ; expect: missing-nop salu-descriptor-to-smem

;; valu-sgpr-to-vmem gfx900
  v_readfirstlane_b32 s0, v0
  s_nop 3
  s_nop 0 ; cure
  global_load_dword v1, v0, s[0:1] ; expect: missing-nop valu-sgpr-to-vmem

;; valu-sgpr-to-vmem-shortest-path gfx900
  v_readfirstlane_b32 s0, v0
  s_cbranch_scc1 .Ljoin
  s_nop 7
.Ljoin:
  s_nop 2
  s_nop 0 ; cure
  global_load_dword v1, v0, s[0:1] ; expect: missing-nop valu-sgpr-to-vmem

;; valu-sgpr-to-lane-select gfx900
  v_readfirstlane_b32 s0, v0
  s_nop 2
  s_nop 0 ; cure
  v_readlane_b32 s1, v1, s0 ; expect: missing-nop valu-sgpr-to-lane-select

;; valu-vcc-to-div-fmas gfx803
  v_cmp_eq_u32 vcc, v0, v1
  s_nop 2
  s_nop 0 ; cure
  v_div_fmas_f32 v0, v1, v2, v3 ; expect: missing-nop valu-vcc-to-div-fmas

;; valu-to-zero-flag gfx900
  v_cmp_eq_u32 vcc, v0, v1
  s_nop 3
  s_nop 0 ; cure
  v_mov_b32 v2, src_vccz ; expect: missing-nop valu-to-zero-flag

;; valu-vgpr-to-dpp gfx900
  v_mov_b32 v1, 0
  s_nop 0
  s_nop 0 ; cure
  v_mov_b32_dpp v2, v1 row_shr:1 ; expect: missing-nop valu-vgpr-to-dpp

;; reversed-dpp-permutes-its-second-source gfx900
  v_mov_b32 v1, 0
  s_nop 1 ; cure
  v_subrev_u32_dpp v2, v0, v1 quad_perm:[0,1,2,3] ; expect: missing-nop valu-vgpr-to-dpp

;; valu-exec-to-dpp gfx900
  v_cmpx_eq_u32 vcc, v0, v1
  s_nop 3
  s_nop 0 ; cure
  v_mov_b32_dpp v2, v1 row_shr:1 ; expect: missing-nop valu-exec-to-dpp

;; setreg-to-hwreg gfx900
  s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0
  s_nop 0
  s_nop 0 ; cure
  s_getreg_b32 s1, hwreg(HW_REG_MODE) ; expect: missing-nop setreg-to-hwreg

;; setvskip-to-getreg gfx900
  s_setvskip s0, 0
  s_nop 0
  s_nop 0 ; cure
  s_getreg_b32 s1, hwreg(HW_REG_MODE) ; expect: missing-nop setvskip-to-getreg

;; setreg-vskip-to-vector gfx900
  s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0
  s_nop 0
  s_nop 0 ; cure
  v_mov_b32 v0, 0 ; expect: missing-nop setreg-vskip-to-vector

;; setreg-to-rfe gfx900
  s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0
  s_nop 0 ; cure
  s_rfe_b64 s[2:3] ; expect: missing-nop setreg-to-rfe

;; m0-to-message gfx803
  s_mov_b32 m0, 0
  s_nop 0 ; cure
  s_sendmsg sendmsg(MSG_INTERRUPT) ; expect: missing-nop m0-to-message

;; m0-to-address gfx942
  s_mov_b32 m0, 0
  s_nop 0 ; cure
  global_load_lds_dword v[0:1], off ; expect: missing-nop m0-to-address

;; wide-store-data gfx900
  global_store_dwordx4 v0, v[4:7], s[0:1]
  s_nop 0 ; cure
  v_mov_b32 v7, 0 ; expect: missing-nop wide-store-data

;; wide-store-data-sgpr-offset gfx942
  buffer_store_dwordx4 v[4:7], v0, s[0:3], s4 offen
  s_nop 0 ; cure
  v_mov_b32 v7, 0 ; expect: missing-nop wide-store-data

;; stale-vccz gfx900
  s_mov_b32 vcc_lo, 0
  s_mov_b64 vcc, vcc ; cure
  s_cbranch_vccz k ; expect: missing-nop stale-vccz

;; smem-corrupts-vccz gfx700
  s_load_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_mov_b64 vcc, vcc ; cure
  s_cbranch_vccz k ; expect: missing-nop smem-corrupts-vccz

;; trans-forwarding gfx942
  v_rcp_f32 v1, v0
  s_nop 0 ; cure
  v_add_f32 v2, v1, v1 ; expect: missing-nop trans-forwarding

;; partial-write-forwarding gfx942
  v_mov_b32_sdwa v1, v0 dst_sel:WORD_1
  s_nop 0 ; cure
  v_add_f32 v2, v1, v1 ; expect: missing-nop partial-write-forwarding

;; valu-sgpr-to-valu gfx942
  v_add_co_u32 v2, vcc, v0, v1
  v_addc_co_u32 v3, vcc, v0, v1, vcc
  s_nop 0
  s_nop 0 ; cure
  v_add_u32 v4, vcc_lo, v1 ; expect: missing-nop valu-sgpr-to-valu

;; valu-sgpr-to-select-mask gfx942
  v_cmp_eq_u32 vcc, v0, v1
  s_nop 0
  s_nop 0 ; cure
  v_cndmask_b32 v4, v0, v1, vcc ; expect: missing-nop valu-sgpr-to-select-mask

;; valu-exec-to-lane-access gfx942
  v_cmpx_eq_u32 vcc, v0, v1
  s_nop 2
  s_nop 0 ; cure
  v_readfirstlane_b32 s0, v0 ; expect: missing-nop valu-exec-to-lane-access

;; valu-vgpr-to-readlane gfx942
  v_mov_b32 v0, 0
  s_nop 0 ; cure
  v_readfirstlane_b32 s0, v0 ; expect: missing-nop valu-vgpr-to-readlane

;; valu-exec-to-permlane gfx950
  v_cmpx_eq_u32 vcc, v0, v1
  s_nop 2
  s_nop 0 ; cure
  v_permlane16_swap_b32 v2, v3 ; expect: missing-nop valu-exec-to-permlane

;; valu-vgpr-to-permlane gfx950
  v_mov_b32 v3, 0
  s_nop 0
  s_nop 0 ; cure
  v_permlane32_swap_b32 v2, v3 ; expect: missing-nop valu-vgpr-to-permlane

;; dpp-permutes-only-its-first-source gfx900
  v_add_f32 v3, v0, v0
  v_mac_f32_dpp v3, v0, v3 quad_perm:[0,2,1,3]

;; exec-is-interlocked-as-a-mask gfx900
  v_cmpx_eq_u32 vcc, 1, v0
  buffer_store_dword v1, v0, s[0:3], 0 offen

;; fp4-into-the-lowest-byte-is-no-partial-write gfx950
  v_cvt_scalef32_pk_fp4_f32 v0, v1, v2, v3
  v_cvt_scalef32_pk_fp4_f32 v0, v4, v5, v3 op_sel:[0,0,1,0]
  s_nop 0 ; cure
  v_add_u32 v6, v0, v0 ; expect: missing-nop partial-write-forwarding
  v_cvt_scalef32_pk_fp4_f16 v8, v1, v3
  v_cvt_scalef32_pk_fp4_f16 v8, v2, v3 op_sel:[0,0,1,0]
  s_nop 0 ; cure
  v_cvt_scalef32_pk_fp4_f16 v8, v4, v3 op_sel:[0,0,0,1] ; expect: missing-nop partial-write-forwarding
  s_nop 0 ; cure
  v_add_u32 v6, v8, v8 ; expect: missing-nop partial-write-forwarding
  v_cvt_scalef32_sr_pk_fp4_f16 v7, v1, v2, v3
  s_nop 0 ; cure
  v_add_u32 v6, v7, v7 ; expect: missing-nop partial-write-forwarding

;; valu-sgpr-to-vmem-before-gfx8 gfx700
  v_readfirstlane_b32 s0, v0
  s_nop 4 ; cure
  buffer_load_dword v1, off, s[0:3], 0 ; expect: missing-nop valu-sgpr-to-vmem

;; a-salu-rewrites-the-register gfx942
  v_readfirstlane_b32 s0, v0
  s_add_u32 s0, s0, 4
  global_load_dword v1, v0, s[0:1]
  v_cmpx_eq_u32 vcc, v0, v0
  s_mov_b64 exec, -1
  v_readfirstlane_b32 s2, v0

;; a-salu-rewrites-only-half gfx942
  v_cmp_eq_u32 s[0:1], v0, v0
  s_mov_b32 s0, 0
  s_nop 3 ; cure
  global_load_dword v1, v0, s[0:1] ; expect: missing-nop valu-sgpr-to-vmem
  v_cmpx_eq_u32 vcc, v0, v0
  s_mov_b32 exec_lo, -1
  s_nop 2 ; cure
  v_readfirstlane_b32 s2, v0 ; expect: missing-nop valu-exec-to-lane-access

;; a-salu-rewrites-on-one-path-only gfx942
  v_readfirstlane_b32 s0, v0
  s_cbranch_scc1 .Ljoin
  s_mov_b32 s0, 0
.Ljoin:
  s_nop 0 ; cure
  v_add_u32 v1, s0, v0 ; expect: missing-nop valu-sgpr-to-valu

;; interpolation-to-readlane gfx600
  v_interp_p1_f32 v1, v0, attr0.x
  s_nop 0 ; cure
  v_readfirstlane_b32 s0, v1 ; expect: missing-nop interpolation-to-readlane

;; m0-to-buffer-load gfx942
  s_mov_b32 m0, 0
  s_nop 0 ; cure
  buffer_load_dword v1, s[4:7], 0 offen lds ; expect: missing-nop m0-to-buffer-load

;; low-write-forwarding gfx942
  v_mov_b32_sdwa v1, v0 dst_sel:WORD_0
  s_nop 0 ; cure
  v_add_f32 v2, v1, v1 ; expect: missing-nop low-write-forwarding
  v_fma_mixlo_f16 v3, v0, v0, v0
  s_nop 0 ; cure
  v_add_f32 v2, v3, v3 ; expect: missing-nop low-write-forwarding

;; wide-store-data-to-load gfx942 -xnack
  global_store_dwordx4 v0, v[4:7], s[0:1]
  s_nop 0 ; cure
  ds_read_b32 v7, v0 ; expect: missing-nop wide-store-data-to-load

;; stale-vccz-after-salu gfx900
  s_mov_b32 vcc_lo, s0
  s_mov_b32 vcc_hi, 0
  s_mov_b64 vcc, vcc ; cure
  s_cbranch_vccz k ; expect: missing-nop stale-vccz-after-salu

;; gds-to-wave-sync gfx900
  ds_write_b32 v1, v2 gds
  s_waitcnt lgkmcnt(0) ; cure
  ds_gws_barrier v0 gds ; expect: missing-nop gds-to-wave-sync
  s_waitcnt lgkmcnt(0)

;; after-wave-sync gfx1030
  ds_gws_barrier v0 gds
  s_waitcnt lgkmcnt(0) ; cure
  s_mov_b32 s0, 0 ; expect: missing-nop after-wave-sync

;; wave-sync-to-end gfx900
  ds_gws_barrier v0 gds
  s_waitcnt lgkmcnt(0)
  s_nop 0 ; cure
  s_endpgm ; expect: missing-nop wave-sync-to-end

;; scalar-store-to-end gfx900
  s_store_dword s4, s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_dcache_wb ; cure
  s_endpgm ; expect: missing-nop scalar-store-to-end
