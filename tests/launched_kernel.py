"""Small kernels with a descriptor and metadata, for the tests of simulate."""
from black_box import target


def kernel(body, gpu="gfx942", threads=256, lds=0, vgprs=32, sgprs=32, fields=""):
    """Its arguments are the pointers a and b, and then n. s[0:1] points at them, and s2 and s3 are the workgroup's ids."""
    accumulators = ".amdhsa_accum_offset 32" if gpu in ("gfx90a", "gfx942", "gfx950") else ""
    return f"""{target(gpu)}.text
.globl k
.p2align 8
.type k,@function
k:
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_next_free_vgpr {vgprs}
  .amdhsa_next_free_sgpr {sgprs}
  .amdhsa_group_segment_fixed_size {lds}
  {accumulators}
  {fields}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {lds}
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: {sgprs}
    .vgpr_count: {vgprs}
    .max_flat_workgroup_size: {threads}
    .reqd_workgroup_size: [{threads}, 1, 1]
    .args:
      - {{.name: a, .offset: 0, .size: 8, .value_kind: global_buffer}}
      - {{.name: b, .offset: 8, .size: 8, .value_kind: global_buffer}}
      - {{.name: n, .offset: 16, .size: 4, .value_kind: by_value}}
.end_amdgpu_metadata
"""


ARGUMENTS = "s_load_dwordx4 s[4:7], s[0:1], 0\ns_load_dword s8, s[0:1], 16\ns_waitcnt lgkmcnt(0)\n"


def repeated(body):
    """Runs n times."""
    return f".Lloop:\n{body}\ns_sub_i32 s8, s8, 1\ns_cmp_gt_i32 s8, 0\ns_cbranch_scc1 .Lloop\n"


def line_with(report, text):
    return next(line for line in report["lines"] if text in line["text"])


def column_reads(lds):
    """Each lane reads its own row of a 64 by 64 array of floats."""
    reads = repeated("ds_read_b32 v2, v1\nds_read_b32 v3, v1 offset:4\ns_waitcnt lgkmcnt(0)")
    return kernel(f"{ARGUMENTS}v_and_b32 v1, 63, v0\nv_lshlrev_b32 v1, 8, v1\n{reads}", lds=lds)
