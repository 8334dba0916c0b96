#!/usr/bin/env python3
"""Scores whole launches against the times that AMD measured for the GEMM kernels that it ships in ROCm/aiter.

usage: score_launches.py WAVECNT AITER [ROWS]     AITER is a checkout at e4048607; ROWS are drawn from each set (default 100)

The baseline is a roofline, a fixed cost plus the larger of arithmetic and traffic, fitted to the same rows.
"""
import csv
import itertools
import json
import math
import random
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

DEVICES = {"256": "mi355x", "304": "mi300x", "80": "mi308x"}  # By their compute units.


class Launch(NamedTuple):
    code: Path
    grid: tuple[int, int]
    arguments: dict[str, int]
    microseconds: float
    flops: float
    traffic: float
    device: str = "mi355x"


def fp4_launches(aiter: Path) -> Iterator[Launch]:
    with open(aiter / "aiter/configs/a4w4_blockscale_tuned_gemm.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        tile = re.search(r"_BpreShuffle_(\d+)x(\d+)E", row["kernelName"])
        if not tile or row["splitK"] != "0" or row["cu_num"] != "256":
            continue
        m, n, k = (int(row[name]) for name in "MNK")
        scales = math.ceil(k / 256) * 8
        arguments = {"Mdim": m, "Ndim": n, "Kdim": k, "strideC0": n, "strideA0": k, "strideB0": k, "beta": 0,
                     "strideScaleA0": scales, "strideScaleB0": scales, "log2_k_split": 0, "alpha": 0x3F800000}
        yield Launch(aiter / f"hsa/gfx950/f4gemm/f4gemm_bf16_per1x32Fp4_BpreShuffle_{tile[1]}x{tile[2]}.co",
                     (math.ceil(n / int(tile[2])), math.ceil(m / int(tile[1]))), arguments, float(row["us"]),
                     2 * m * n * k, (m + n) * k / 2 + 2 * m * n)


def other_launch(aiter: Path, row: dict[str, str]) -> Optional[tuple[str, Launch]]:
    """The BF16, FP8 and INT8 GEMMs, with their kind."""
    named = re.fullmatch(r"_ZN5aiter\d+((fp8|I8|bf16)gemm\w*?_(\d+)x(\d+))E", row.get("kernelName") or "")
    if not named or "gfx" not in row or row["cu_num"] not in DEVICES or float(row["us"]) <= 0:
        return None
    name, kind, rows, columns = named[1], named[2], int(named[3]), int(named[4])
    m, n, k = (int(row[size]) for size in "MNK")
    split = max(1, int(row["splitK"]))
    if kind == "fp8":
        folder, across = "fp8gemm_blockscale", n // columns * split
        arguments = {"M": m, "Ndim": n, "K": k, "PA": k, "PB": k, "PC": 2 * n, "KS": split,
                     "scale_m": m, "scale_n": math.ceil(n / 128), "scale_k": math.ceil(k / 128)}
    elif kind == "I8" and split == 1:
        folder, across = "i8gemm", n // columns
        arguments = {str(96 + 16 * place): value for place, value in enumerate((m, n, k, k, k, 2 * n, 1))}
    elif name == "bf16gemm_bf16_tn_256x256" and split == 1:
        folder, across = "bf16gemm", math.ceil(n / columns)
        arguments = {"Mdim": m, "Ndim": n, "Kdim": k, "strideD0": 2 * n, "strideC0": 2 * n, "strideA0": 2 * k, "strideB0": 2 * k,
                     "alpha": 0x3F800000, "beta": 0, "splitk": 1, "is_out_b16": 1, "add_bias": 0}
    else:
        return None
    launch = Launch(aiter / "hsa" / row["gfx"] / folder / f"{name}.co", (across, math.ceil(m / rows)), arguments, float(row["us"]),
                    2 * m * n * k, (m + n) * k * (2 if kind == "bf16" else 1) + 2 * m * n, DEVICES[row["cu_num"]])
    return (kind, launch) if across > 0 and launch.code.exists() else None


def launch_sets(aiter: Path) -> dict[str, list[Launch]]:
    sets = {"fp4 on mi355x": list(fp4_launches(aiter))}
    for table in sorted((aiter / "aiter/configs").rglob("*gemm*.csv")):
        with open(table, newline="") as file:
            for kind, launch in filter(None, (other_launch(aiter, row) for row in csv.DictReader(file))):
                sets.setdefault(f"{kind} on {launch.device}", []).append(launch)
    return sets


def simulate(tool: str, launch: Launch) -> float:
    command = [tool, "simulate", "--format=json", "--summary", "--no-advice", f"--device={launch.device}",
               "--grid={},{}".format(*launch.grid), *(f"--arg={name}={value}" for name, value in launch.arguments.items()),
               str(launch.code)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode not in (0, 1, 3):
        sys.exit(run.stderr.strip())
    return float(json.loads(run.stdout)["kernels"][0]["microseconds"])


def errors(launches: list[Launch], predicted: list[float]) -> list[float]:
    return sorted(abs(time / launch.microseconds - 1) for launch, time in zip(launches, predicted))


def roofline(launches: list[Launch]) -> list[float]:
    fits = (errors(launches, [fixed + max(one.flops / (peta * 1e8), one.traffic / (tera * 1e6)) for one in launches])
            for fixed, peta, tera in itertools.product(range(13), range(1, 50), range(1, 9)))
    return min(fits, key=statistics.median)


def score(tool: str, launches: list[Launch], rows: int) -> None:
    sample = random.Random(1).sample(launches, min(rows, len(launches)))
    for name, found in (("roofline", roofline(sample)), ("wavecnt", errors(sample, [simulate(tool, one) for one in sample]))):
        print(f"  {name}: median {statistics.median(found):.1%}, 90th percentile {found[len(found) * 9 // 10]:.1%}, "
              f"over {len(found)} launches", flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    for title, members in launch_sets(Path(sys.argv[2])).items():
        print(title)
        score(sys.argv[1], members, int(sys.argv[3]) if len(sys.argv) == 4 else 100)
