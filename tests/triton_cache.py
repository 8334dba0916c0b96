"""Lays out one of tests/triton's kernels as Triton's cache does."""
import json

from black_box import ROOT

ARGUMENTS = ("a", "b", "c", "M", "N", "K")
CODE = (ROOT / "tests/triton/gemm.gfx942.s").read_text()
IR = "module {\n  tt.func public @gemm(" + ", ".join(
    f'%{name}_0: {"i32" if name.isupper() else "!tt.ptr<f16>"} {{tt.divisibility = 16 : i32}} loc("{name}"(#loc))'
    for name in ARGUMENTS) + ") {\n"


def metadata(shared):
    return {"name": "gemm", "num_warps": 4, "shared": shared, "target": {"backend": "hip", "arch": "gfx942", "warp_size": 64}}


def write_entry(folder, shared):
    folder.mkdir(parents=True)
    (folder / "gemm.amdgcn").write_text(CODE)
    (folder / "gemm.ttgir").write_text(IR)
    (folder / "gemm.json").write_text(json.dumps(metadata(shared)))
