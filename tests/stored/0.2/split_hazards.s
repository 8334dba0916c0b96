.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
k:
  s_load_dword s6, s[4:5], 0x8
  s_load_dwordx2 s[4:5], s[4:5], 0x0
  s_waitcnt lgkmcnt(0)
  v_cmp_lt_u32 vcc, v1, v2
  v_cndmask_b32 v3, v1, v2, vcc
  v_mov_b32_sdwa v1, v0 dst_sel:WORD_0
  v_add_f32 v2, v1, v1
  s_mov_b32 m0, 0
  buffer_load_dword v1, s[8:11], 0 offen lds
  s_waitcnt vmcnt(0)
  s_mov_b32 vcc_hi, 0
  s_cbranch_vccz .Lend
  v_mfma_f32_16x16x4_f32 v[8:11], v4, v5, v[8:11]
  v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[6:7], v[8:11]
.Lend:
  s_endpgm
