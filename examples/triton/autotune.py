#!/usr/bin/env python3
"""Lets Triton's autotuner keep the best five of 100 configurations of a GEMM, and says how long compiling and ranking took.

usage: autotune.py [SIZE]     of the square matrices; a multiple of 256, by default 4096

It needs no GPU: stand-ins tell Triton the target and the tensors' types, and nothing is launched. On a GPU, only the
decorator is needed. Set TRITON_CACHE_DIR to an empty folder for the time of a first compile.
"""
import importlib.util
import itertools
import sys
import time
from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import wavecnt

TILES = [(32, 32), (32, 64), (64, 32), (64, 64), (64, 128), (128, 64), (128, 128), (128, 256), (256, 128), (256, 256)]
DEPTHS_AND_WARPS = [(32, 2), (32, 4), (64, 4), (64, 8), (128, 8)]
CONFIGS = [triton.Config({"BM": rows, "BN": columns, "BK": depth}, num_warps=warps, num_stages=stages)
           for (rows, columns), (depth, warps), stages in itertools.product(TILES, DEPTHS_AND_WARPS, (1, 2))]


class AbsentGpu:
    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int) -> int:
        return 0

    def get_current_target(self) -> Any:
        return GPUTarget("hip", "gfx942", 64)


@wavecnt.keep_best(5, device="mi300x", threads=1)
@triton.autotune(CONFIGS, key=["N", "K"])  # type: ignore[misc]
@triton.jit  # type: ignore[misc]
def gemm(a: tl.tensor, b: tl.tensor, c: tl.tensor, N: tl.tensor, K: tl.tensor,
         BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr) -> None:
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    depth = tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        left = tl.load(a + rows[:, None] * K + (k + depth)[None, :])
        right = tl.load(b + columns[None, :] * K + (k + depth)[:, None])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * N + columns[None, :], total.to(tl.float16))


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
    triton.runtime.driver.set_active(AbsentGpu())
    if importlib.util.find_spec("torch") is None:
        triton.knobs.amd.use_buffer_ops = False  # Triton asks PyTorch whether a tensor is small enough for them.
    arguments = (*[triton.MockTensor(tl.float16)] * 3, size, size)

    def grid(meta: dict[str, Any]) -> tuple[int, int]:
        return size // meta["BM"], size // meta["BN"]

    start = time.process_time()
    for config in CONFIGS:
        gemm.fn.warmup(*arguments, grid=grid, **config.all_kwargs())
    compiled = time.process_time()
    kept = gemm.warmup(*arguments, grid=grid)
    ranked = time.process_time()

    for entry in gemm.wavecnt_ranking[:len(kept)]:
        print(f"{entry.microseconds:8.1f} us  {entry.key.kwargs}, {entry.key.num_warps} warps, {entry.key.num_stages} stages")
    print(f"{sum(not entry.ok for entry in gemm.wavecnt_ranking)} have a fault, or do not fit")
    print(f"{len(CONFIGS)} configurations: {compiled - start:.1f} s of CPU to compile, {ranked - compiled:.1f} s to check and rank")


if __name__ == "__main__":
    main()
