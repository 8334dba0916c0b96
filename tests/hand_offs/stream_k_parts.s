// A stream-K fix-up. Each even workgroup owns a tile, and adds the next one's part once its flag is up.
// The first fix wrote the part through to memory. The second read it past the caches, and moved the flag from the scalar unit.
//
// gpus: gfx942 gfx950
// mistake 1: the part is stored and loaded with no cache bits [global-race] https://github.com/ROCm/Tensile/pull/1885
// mistake 2: the part is written through, but its load has no bits [global-race] https://github.com/ROCm/rocm-libraries/pull/11691
.text
.globl stream_k_parts
.p2align 8
.type stream_k_parts,@function
stream_k_parts:
  s_load_dwordx8 s[4:11], s[0:1], 0     // in, work, flags, out
  s_or_b32 s12, s2, 1                   // The workgroup that has the part
  s_lshl_b32 s13, s12, 2
  v_lshlrev_b32 v0, 2, v0
  v_lshl_add_u32 v1, s2, 9, v0
  v_lshl_add_u32 v2, s12, 9, v0
  v_mov_b32 v3, s13
  s_waitcnt lgkmcnt(0)
  global_load_dword v4, v1, s[4:5]
  s_mov_b64 s[16:17], s[6:7]            // A buffer resource for the parts
  s_mov_b32 s18, -1
  s_mov_b32 s19, 0x20000
  s_waitcnt vmcnt(0)
  s_bitcmp0_b32 s2, 0
  s_cbranch_scc1 .Lpoll

.if MISTAKE == 1
  buffer_store_dword v4, v2, s[16:19], 0 offen
.else
  buffer_store_dword v4, v2, s[16:19], 0 offen sc0 sc1
.endif
  s_waitcnt vmcnt(0)
  s_barrier
.if MISTAKE
  s_mov_b32 s14, 1
  s_store_dword s14, s[8:9], s13 glc
  s_waitcnt lgkmcnt(0)
.else
  v_mov_b32 v5, 1
  v_cmpx_eq_u32 vcc, 0, v0
  global_store_dword v3, v5, s[8:9] sc0 sc1
.endif
  s_endpgm

.Lpoll:
.if MISTAKE
  s_load_dword s14, s[8:9], s13 glc
  s_waitcnt lgkmcnt(0)
.else
  global_load_dword v5, v3, s[8:9] sc0 sc1
  s_waitcnt vmcnt(0)
  v_readfirstlane_b32 s14, v5
.endif
  s_cmp_eq_u32 s14, 1
  s_cbranch_scc0 .Lpoll
.if MISTAKE
  buffer_load_dword v5, v2, s[16:19], 0 offen
.else
  buffer_load_dword v5, v2, s[16:19], 0 offen sc0 sc1
.endif
  s_waitcnt vmcnt(0)
  v_add_u32 v4, v4, v5
  global_store_dword v1, v4, s[10:11]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel stream_k_parts
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 32
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 24
  .amdhsa_accum_offset 8
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: stream_k_parts
    .symbol: stream_k_parts.kd
    .kernarg_segment_size: 32
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 24
    .vgpr_count: 8
    .max_flat_workgroup_size: 128
    .args:
      - {.name: in, .offset: 0, .size: 8, .value_kind: global_buffer}
      - {.name: work, .offset: 8, .size: 8, .value_kind: global_buffer}
      - {.name: flags, .offset: 16, .size: 8, .value_kind: global_buffer}
      - {.name: out, .offset: 24, .size: 8, .value_kind: global_buffer}
.end_amdgpu_metadata
