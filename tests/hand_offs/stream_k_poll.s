// A stream-K fix-up. Each even workgroup owns a tile, and adds the next one's part once its flag is up.
//
// gpus: gfx1250
// mistake 1: the poll is a plain load, with one invalidate after the loop [stale-poll] https://github.com/ROCm/rocm-libraries/pull/8726
// mistake 2: the poll is a scalar load, with no acquire [stale-poll global-race] https://github.com/ROCm/rocm-libraries/pull/9639

.macro acquire
  global_inv scope:SCOPE_DEV
  s_wait_loadcnt 0
.endm

.macro release
  s_wait_storecnt 0
  global_wb scope:SCOPE_DEV
  s_wait_storecnt 0
.endm

.text
.globl stream_k_poll
.p2align 8
.type stream_k_poll,@function
stream_k_poll:
  s_load_b256 s[4:11], s[0:1], 0        // in, work, flags, out
  s_or_b32 s12, ttmp9, 1                // The workgroup that has the part
  s_lshl_b32 s13, s12, 2
  v_lshlrev_b32 v0, 2, v0
  v_lshl_add_u32 v1, ttmp9, 9, v0
  v_lshl_add_u32 v2, s12, 9, v0
  v_mov_b32 v3, s13
  s_wait_kmcnt 0
  global_load_b32 v4, v1, s[4:5]
  s_wait_loadcnt 0
  s_bitcmp0_b32 ttmp9, 0
  s_cbranch_scc1 .Lpoll

  global_store_b32 v2, v4, s[6:7]
  release
  s_barrier_signal -1
  s_barrier_wait -1
  v_mov_b32 v5, 1
  v_cmpx_eq_u32 0, v0
  s_cbranch_execz .Lend
  global_store_b32 v3, v5, s[8:9] scope:SCOPE_DEV
.if MISTAKE != 1
  release
.endif
  s_endpgm

.Lpoll:
.if MISTAKE == 2
  s_load_b32 s14, s[8:9], s13 scope:SCOPE_DEV
  s_wait_kmcnt 0
.else
  .if MISTAKE != 1
  acquire
  .endif
  global_load_b32 v5, v3, s[8:9]
  s_wait_loadcnt 0
  v_readfirstlane_b32 s14, v5
.endif
  s_cmp_eq_u32 s14, 1
  s_cbranch_scc0 .Lpoll
.if MISTAKE != 2
  acquire
.endif
  global_load_b32 v5, v2, s[6:7]
  s_wait_loadcnt 0
  v_add_nc_u32 v4, v4, v5
  global_store_b32 v1, v4, s[10:11]
.Lend:
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel stream_k_poll
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 32
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 24
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: stream_k_poll
    .symbol: stream_k_poll.kd
    .kernarg_segment_size: 32
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 24
    .vgpr_count: 8
    .max_flat_workgroup_size: 128
    .args:
      - {.name: in, .offset: 0, .size: 8, .value_kind: global_buffer}
      - {.name: work, .offset: 8, .size: 8, .value_kind: global_buffer}
      - {.name: flags, .offset: 16, .size: 8, .value_kind: global_buffer}
      - {.name: out, .offset: 24, .size: 8, .value_kind: global_buffer}
.end_amdgpu_metadata
