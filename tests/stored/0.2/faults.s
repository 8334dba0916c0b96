.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.macro use register
  v_mov_b32 v9, \register
.endm
.type first,@function
first:
  global_load_dword v1, v0, s[0:1]
  ds_read_b32 v2, v0
  use v1
  s_barrier
  v_rcp_f32 v3, v4 /* one */
  v_add_f32 v5, /* two */ v3, v3
  s_waitcnt lgkmcnt(0)
  s_waitcnt lgkmcnt(0)
  s_endpgm
.type _Z6secondPf,@function
_Z6secondPf:
  s_load_dword s4, s[0:1], 0
  V_MOV_B32   v1 , s4
  .long 0xffffffff
  s_endpgm
