; The async store reads 16 bytes per lane from LDS; the other wave writes bytes 8..11 of them with no barrier.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"
.text
k:
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 128, v1
s_load_b64 s[6:7], s[0:1], 8
s_wait_kmcnt 0
v_lshlrev_b32 v4, 4, v0
v_xor_b32 v5, 512, v4
ds_store_b32 v5, v0 offset:8
s_wait_dscnt 0
global_store_async_from_lds_b128 v4, v4, s[6:7]
s_wait_asynccnt 0
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id 0
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 32
  
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 64
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 32
    .vgpr_count: 32
    .args: [{.name: n, .offset: 0, .size: 4, .value_kind: by_value}]
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
...
.end_amdgpu_metadata
