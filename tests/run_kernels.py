"""Kernels for the tests of the command `run`, of wavecnt.run and of the results in `diff`."""
import re

import numpy
from black_box import ROOT

# y = scale * x, with each block of 256 reversed. FAULTY lacks a wait.
FAULTY = (ROOT / "examples/run/reverse.s").read_text()
REVERSE = FAULTY.replace("  v_mul_f32", "  s_waitcnt lgkmcnt(0)\n  v_mul_f32")
UNTYPED = re.sub(r", \.type_name: [^}]*", "", REVERSE)
BARE = REVERSE[:REVERSE.index(".amdgpu_metadata")]
X = numpy.arange(1, 513, dtype=numpy.float32).reshape(2, 256)

# Stores the 32 bytes that follow its pointer in the arguments.
ECHO = BARE[:BARE.index("  s_load_dwordx4")] + """  s_load_dwordx2 s[2:3], s[0:1], 0
  s_load_dwordx8 s[4:11], s[0:1], 8
  v_mov_b32 v0, 0
  s_waitcnt lgkmcnt(0)
""" + "".join(f"  v_mov_b32 v1, s{4 + word}\n  global_store_dword v0, v1, s[2:3] offset:{4 * word}\n" for word in range(8)) + \
    BARE[BARE.index("  s_endpgm"):].replace("kernarg_size 20", "kernarg_size 40")


def echo(*arguments):
    """With metadata. Each argument is a name, an offset, a size and a type."""
    metadata = REVERSE[REVERSE.index(".amdgpu_metadata"):REVERSE.index("      - {.name: x")].replace("segment_size: 20", "segment_size: 40")
    rows = "".join(f"      - {{.name: {name}, .offset: {offset}, .size: {size}, .value_kind: by_value{kind and ', .type_name: ' + kind}}}\n"
                   for name, offset, size, kind in arguments)
    return ECHO + metadata + "      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer}\n" + rows + ".end_amdgpu_metadata\n"


def joined(**kernels):
    """Some versions of REVERSE in one file, each under the name of its keyword."""
    texts = [text.replace("reverse", name).partition(".amdgpu_metadata\n") for name, text in kernels.items()]
    entries = "".join(metadata[metadata.index("  - .name"):metadata.index(".end_amdgpu")] for _, _, metadata in texts)
    return "".join(code for code, _, _ in texts) + \
        f".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n{entries}.end_amdgpu_metadata\n"


# c = a * b^T in f16, in tiles of 128 x 128, as Triton compiled it.
TRITON_GEMM = (ROOT / "examples/triton/gemm.gfx942.s").read_text()
TRITON_METADATA = {"name": "gemm", "num_warps": 4, "shared": 16384, "target": {"backend": "hip", "arch": "gfx942", "warp_size": 64}}


def triton_ir(*names):
    types = ["!tt.ptr<f16>"] * 3 + ["i32"] * 2
    return "module {\n  tt.func public @gemm(" + ", ".join(
        f"%{name}: {kind} {{tt.divisibility = 16 : i32}} loc(#loc)" for name, kind in zip(names, types)) + ") {\n"


def gemm_operands():
    a, b = numpy.random.default_rng(1).integers(-2, 3, (2, 128, 128)).astype(numpy.float16)
    return a, b, (a.astype(numpy.float32) @ b.T.astype(numpy.float32)).astype(numpy.float16)
