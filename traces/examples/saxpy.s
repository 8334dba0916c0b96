; y = a * x + y, over 64 rows of 256 floats. The comments tell `wavecnt simulate` what the text cannot.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
.text
.globl saxpy
.p2align 8
.type saxpy,@function
saxpy:
  s_load_b128 s[4:7], s[0:1], 0x0              ; x, y
  s_load_b64 s[8:9], s[0:1], 0x10              ; a, rows
  v_lshlrev_b32 v0, 4, v0
  s_wait_kmcnt 0x0
  s_cmp_eq_u32 s9, 0
  s_cbranch_scc1 .Ldone                        ; wavecnt: taken=0
.Lrow:                                         ; wavecnt: trip=64
  global_load_b128 v[4:7], v0, s[4:5]          ; wavecnt: hit=dram
  global_load_b128 v[8:11], v0, s[6:7]         ; wavecnt: hit=l2
  s_add_co_i32 s9, s9, -1
  s_wait_loadcnt 0x0
  v_fmac_f32 v8, s8, v4
  v_fmac_f32 v9, s8, v5
  v_fmac_f32 v10, s8, v6
  v_fmac_f32 v11, s8, v7
  global_store_b128 v0, v[8:11], s[6:7]        ; wavecnt: hit=l2
  v_add_nc_u32 v0, 0x400, v0
  s_cmp_lg_u32 s9, 0
  s_cbranch_scc1 .Lrow
.Ldone:
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel saxpy
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_wavefront_size32 1
  .amdhsa_next_free_vgpr 12
  .amdhsa_next_free_sgpr 10
.end_amdhsa_kernel
