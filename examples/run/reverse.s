// y = scale * x, with each block of 256 floats reversed by way of LDS. One wait is missing: README.md finds it.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl reverse
.p2align 8
.type reverse,@function
reverse:
  s_load_dwordx4 s[4:7], s[0:1], 0      // x, y
  s_load_dword s8, s[0:1], 16           // scale
  v_lshlrev_b32 v1, 2, v0
  v_lshl_add_u32 v2, s2, 10, v1
  v_sub_u32 v3, 1020, v1
  s_waitcnt lgkmcnt(0)
  global_load_dword v4, v2, s[4:5]
  s_waitcnt vmcnt(0)
  ds_write_b32 v1, v4
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v4, v3
  v_mul_f32 v5, s8, v4
  global_store_dword v2, v5, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel reverse
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 20
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 8
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: reverse
    .symbol: reverse.kd
    .kernarg_segment_size: 20
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 8
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - {.name: x, .offset: 0, .size: 8, .value_kind: global_buffer, .type_name: 'float*'}
      - {.name: y, .offset: 8, .size: 8, .value_kind: global_buffer, .type_name: 'float*'}
      - {.name: scale, .offset: 16, .size: 4, .value_kind: by_value, .type_name: float}
.end_amdgpu_metadata
