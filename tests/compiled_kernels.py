"""Small launches of the kernels in tests/triton and tests/everyday, each with the result that NumPy gives."""
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from black_box import ROOT

TRITON_GPUS = ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201")


@dataclass
class Launch:
    path: Path
    options: list
    buffers: dict  # Arrays, by the offset of their argument.
    expected: dict
    tolerance: float = 0  # As a share of the largest value expected.

    def arguments(self, folder):
        """For `wavecnt run`. It writes the buffers into the folder."""
        for offset, array in self.buffers.items():
            np.save(folder / f"{offset}.npy", array)
        return self.options + [f"--buffer={offset}={folder / f'{offset}.npy'}" for offset in self.buffers]


def whole_numbers(seed, shape, kind):
    """So small that every sum of their products is exact, in any order."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(kind)


def triton_launch(name, gpu, lds, *options):
    threads = 256 if gpu.startswith("gfx9") else 128
    return ROOT / f"tests/triton/{name}.{gpu}.s", [f"--workgroup-size={threads}", f"--lds={lds}", *options]


def triton_gemm(gpu, m=128, n=128, k=320):
    a, b = whole_numbers(1, (m, k), np.float16), whole_numbers(2, (k, n), np.float16)
    product = (a.astype(np.float32) @ b.astype(np.float32)).astype(np.float16)
    lds = 51200 if gpu == "gfx950" else 24576
    launch = triton_launch("gemm", gpu, lds, f"--grid={m // 128},{n // 64}", f"--arg=24={n}", f"--arg=28={k}")
    return Launch(*launch, {0: a, 8: b, 16: np.zeros_like(product)}, {16: product})


def triton_rownorm(gpu, rows=3, n=1504):
    x, weights = (np.random.default_rng(3).standard_normal(shape).astype(np.float16) for shape in ((rows, n), n))
    scale = 1 / np.sqrt(np.mean(x.astype(np.float64) ** 2, axis=1, keepdims=True) + 1e-6)
    launch = triton_launch("rownorm", gpu, 16, f"--grid={rows}", f"--arg=24={n}")
    return Launch(*launch, {0: x, 8: weights, 16: np.zeros_like(x)}, {16: x * weights * scale}, 1e-3)


def triton_locked_sum(gpu, rows=5, n=512):
    x, lock = whole_numbers(4, (rows, n), np.float16), np.zeros(1, np.int32)
    launch = triton_launch("locked_sum", gpu, 4, f"--grid={rows}", f"--arg=24={n}")
    return Launch(*launch, {0: x, 8: lock, 16: np.zeros(n, np.float16)}, {8: lock, 16: x.sum(axis=0)})


def everyday_gemm(m=128, n=256, k=128, spare=32):
    """Its last step fetches 32 elements past the end of each row, and so of each matrix, and never uses them."""
    a, b = whole_numbers(5, (m, k), np.float16), whole_numbers(6, (n, k), np.float16)
    product = a.astype(np.float32) @ b.astype(np.float32).T
    options = ["--workgroup-size=256", f"--grid={m // 128},{n // 128}", f"--arg=24={n}", f"--arg=28={k}"]
    buffers = {0: np.pad(a.ravel(), (0, spare)), 8: np.pad(b.ravel(), (0, spare)), 16: np.zeros_like(product)}
    return Launch(ROOT / "tests/everyday/gemm.s", options, buffers, {16: product})
