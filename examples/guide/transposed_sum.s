; Adds up 64 tiles of 16 by 64 floats, and stores the sum transposed. It has four faults, which docs/guide.md mends.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
.set PITCH, 256       ; The bytes from one row of a tile to the next, in LDS.
.set BUFFER, 8192     ; ... and from one of the two buffers to the other.

.globl transposed_sum
.p2align 8
.type transposed_sum,@function
transposed_sum:
  s_load_dwordx4 s[4:7], s[0:1], 0      ; in, out
  v_readfirstlane_b32 s8, v0
  v_lshlrev_b32 v1, 2, v0
  v_and_b32 v2, 15, v0                  ; A thread reads the row tid % 16, and the column tid / 16.
  v_mul_u32_u24 v2, PITCH, v2
  v_lshrrev_b32 v3, 4, v0
  v_lshl_add_u32 v2, v3, 2, v2
  s_lshr_b32 s8, s8, 6                  ; A wave loads one row.
  s_mul_i32 m0, s8, PITCH
  v_mov_b32 v3, 0
  s_mov_b32 s9, 64
  global_load_lds_dword v1, s[4:5]      ; The first tile.
.Ltile:
  s_xor_b32 m0, m0, BUFFER
  v_add_u32 v1, 4096, v1
  global_load_lds_dword v1, s[4:5]      ; The next tile, into the other buffer.
  s_waitcnt vmcnt(0)
  s_barrier
  ds_read_b32 v4, v2
  v_xor_b32 v2, BUFFER, v2
  s_waitcnt lgkmcnt(0)
  v_add_f32 v3, v3, v4
  s_sub_u32 s9, s9, 1
  s_cmp_lg_u32 s9, 0
  s_cbranch_scc1 .Ltile
  s_waitcnt vmcnt(0)                    ; The tile after the last, which is not used.
  v_lshlrev_b32 v1, 2, v0
  global_store_dword v1, v3, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel transposed_sum
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 16384
  .amdhsa_next_free_vgpr 5
  .amdhsa_next_free_sgpr 10
  .amdhsa_accum_offset 8
  .amdhsa_reserve_xnack_mask 0
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: transposed_sum
    .symbol: transposed_sum.kd
    .args:
      - {.name: in, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: out, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 16384
    .private_segment_fixed_size: 0
    .sgpr_count: 10
    .vgpr_count: 5
    .wavefront_size: 64
    .max_flat_workgroup_size: 1024
    .reqd_workgroup_size: [1024, 1, 1]
.end_amdgpu_metadata
