"""Wraps some instructions as a kernel with a descriptor and metadata."""
from black_box import target

# No race can be shown in it, and none ruled out, since it writes LDS at an address that it has loaded.
UNPROVEN = "global_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\nds_write_b32 v1, v0"

# For a kernel in which registers that nothing has set stand for any value.
ANY_VALUES = ("--disable", "unset-register")
# For one that reads LDS without filling it first.
ANY_LDS = ("--disable", "unset-lds")


def hidden(register):
    """Copies it to v20 so that a run has its value, and the search for races has none. Lines end with " / "."""
    return f"v_xor_b32 v20, v21, {register} / v_xor_b32 v20, v21, v20 / "


def kernel(gpu, body, threads=256, shape="reqd", dimensions=1, fields=""):
    """The arguments' address is in s[0:1]. `shape` is "reqd", "max" or "none": what the metadata says of the threads."""
    wave_size = 64 if gpu.startswith(("gfx8", "gfx9")) else 32
    extra = ".amdhsa_accum_offset 32" if gpu in ("gfx90a", "gfx942", "gfx950") else ".amdhsa_wavefront_size32 1" if wave_size == 32 else ""
    extra += "\n  " + fields if fields else ""
    text = f"""{target(gpu)}.text
k:
{body.strip()}
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_vgpr_workitem_id {dimensions - 1}
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 32
  {extra}
.end_amdhsa_kernel
"""
    return text if shape == "none" else text + f""".amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 64
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: {wave_size}
    .sgpr_count: 32
    .vgpr_count: 64
    .args: [{{.name: n, .offset: 0, .size: 4, .value_kind: by_value}}]
    .max_flat_workgroup_size: {threads}
    {f".reqd_workgroup_size: [{threads}, 1, 1]" if shape == "reqd" else ""}
...
.end_amdgpu_metadata
"""
