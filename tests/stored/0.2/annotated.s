.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
main:                                ; wavecnt: kernel arg.16=3 s6=0 s[8:9]=0x100000000
  s_load_dword s4, s[0:1], 16        ; wavecnt: assume=arg.16>=1 hit=l0
  s_waitcnt lgkmcnt(0)
.Lcounted:
  s_add_u32 s6, s6, 1
  s_cmp_lt_u32 s6, s4
  s_cbranch_scc1 .Lcounted
.Lgiven:                             ; wavecnt: trip=10
  global_load_dword v1, v0, s[0:1]   ; wavecnt: hit=l1
  global_load_dword v2, v0, s[0:1]   ; wavecnt: hit=l2
  global_load_dword v3, v0, s[0:1]   ; wavecnt: hit=mall
  global_load_dword v4, v0, s[0:1]   ; wavecnt: hit=dram
  global_load_dword v5, v0, s[0:1]   ; wavecnt: latency=5000
  ds_read_b32 v6, v0                 // wavecnt: conflicts=32
  s_barrier                          ; wavecnt: ignore=barrier-wait,lds-dma-wait (on purpose)
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_waitcnt vmcnt(0)                 /* wavecnt: keep */
  s_cbranch_execz .Lskip             ; wavecnt: taken=0.3
  v_mov_b32 v7, v6
.Lskip:
  s_cbranch_vccnz .Lgiven
  ds_read_b32 v1, v0
  s_cmp_eq_u32 s10, 0                ; wavecnt: assume=s10!=0
  s_cbranch_scc1 .Luse
  s_waitcnt lgkmcnt(0)
.Luse:
  v_mov_b32 v2, v1
  s_cmp_eq_u32 s9, 1
  s_cbranch_scc1 .Lend
  v_mov_b32 v8, 0
.Lend:
  s_endpgm
helper:                              ; wavecnt: callable
  s_waitcnt 0
  s_endpgm
