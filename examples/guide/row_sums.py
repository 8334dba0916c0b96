"""Compiles a kernel that sums each row of a matrix, with no GPU. It has three faults, which docs/guide-triton.md mends."""
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit  # type: ignore[misc]
def row_sums(x: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    row = tl.program_id(0)
    total = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, n, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        total += tl.load(x + row * n + columns)
    tl.store(out + row, tl.sum(total))


signature = {"x": "*fp32", "out": "*fp32", "n": "i32", "BLOCK": "constexpr"}
triton.compile(triton.compiler.ASTSource(row_sums, signature, {"BLOCK": 64}), GPUTarget("hip", "gfx942", 64))
