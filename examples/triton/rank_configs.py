#!/usr/bin/env python3
"""Compiles a Triton GEMM in several configurations, checks each, and ranks them by simulated time. It needs no GPU.

usage: rank_configs.py [SIZE]     of the square matrices; a multiple of 256, by default 4096
"""
import sys
from typing import Any, NamedTuple

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import wavecnt

DEVICE, TARGET = "mi300x", GPUTarget("hip", "gfx942", 64)


class Config(NamedTuple):
    block_m: int
    block_n: int
    block_k: int
    warps: int


CONFIGS = [Config(32, 32, 32, 1), Config(64, 64, 64, 4), Config(128, 128, 32, 4), Config(128, 128, 64, 4), Config(256, 128, 64, 8),
           Config(256, 256, 64, 8), Config(256, 256, 128, 8)]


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


def compiled(config: Config) -> Any:
    sizes = {"BM": config.block_m, "BN": config.block_n, "BK": config.block_k}
    signature = {"a": "*fp16", "b": "*fp16", "c": "*fp16", "N": "i32", "K": "i32", **dict.fromkeys(sizes, "constexpr")}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(5)}
    return triton.compile(triton.compiler.ASTSource(gemm, signature, sizes, aligned), TARGET, {"num_warps": config.warps})


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
    ranking = wavecnt.rank({config: compiled(config) for config in CONFIGS}, device=DEVICE, args={"N": size, "K": size},
                           grid=lambda meta: (size // meta["BM"], size // meta["BN"]), advice=True)
    for ranked in ranking:
        config = ranked.key
        name = f"{config.block_m}x{config.block_n}x{config.block_k}, {config.warps} warps"
        if ranked.kernel is None or not ranked.ok:
            print(f"{name} is left out: {ranked.faults[0]}")
        else:
            print(f"{ranked.microseconds:8.1f} us  {name}: {ranked.kernel.bottleneck}")


if __name__ == "__main__":
    main()
