#!/usr/bin/env python3
"""Compiles generated programs with clang 22, for the features that real-world OpenCL leaves out.

usage: build_features.py DIR [GPU...]     writes DIR/<program>.<gpu>.s
"""
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple

import programs

GPUS = ("gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1151 gfx1200 gfx1250").split()
OPENCL = ["-x", "cl", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa"]
SHADER = ["-x", "ir", "-target", "amdgcn-amd-amdpal"]


class Job(NamedTuple):
    name: str
    gpu: str
    source: str
    flags: list[str]


def jobs(gpu: str) -> Iterator[Job]:
    level = programs.level(gpu)
    yield Job("memory_model", gpu, programs.memory_model(), OPENCL)
    yield Job("mixed", gpu, programs.mixed(gpu, seed=11), OPENCL)
    yield Job("long_branches", gpu, programs.mixed(gpu, seed=2, kernels=3), OPENCL + ["-mllvm", "-amdgpu-s-branch-bits=6"])
    yield Job("unoptimised", gpu, programs.mixed(gpu, seed=3, kernels=1), OPENCL + ["-O0"])
    if programs.matrix_steps(gpu):
        yield Job("matrix", gpu, programs.matrix(gpu), OPENCL)
    if programs.lds_load(gpu):
        yield Job("lds_dma", gpu, programs.lds_dma(gpu), OPENCL)
    if programs.has_graphics(gpu):
        yield Job("shaders", gpu, programs.shaders(gpu), SHADER)
    if 0x1000 <= level < 0x1250:
        yield Job("mixed_wave64", gpu, programs.mixed(gpu, seed=4), OPENCL + ["-mwavefrontsize64"])
        yield Job("shaders_wave64", gpu, programs.shaders(gpu), SHADER + ["-mwavefrontsize64"])
    if level >= 0x1200:
        yield Job("expert", gpu, programs.mixed(gpu, seed=5), OPENCL + ["-mllvm", "-amdgpu-expert-scheduling-mode"])
    if level >= 0x1250:
        yield Job("many_vgprs", gpu, programs.many_vgprs(), OPENCL)


def compile_one(job: Job, folder: Path) -> bool:
    path = folder / f"{job.name}.{job.gpu}.s"
    command = ["clang-22", "-O3", "-w", "-S", "-nogpulib", f"-mcpu={job.gpu}", *job.flags, "-o", str(path), "-"]
    run = subprocess.run(command, input=job.source, text=True, capture_output=True, check=False)
    if run.returncode != 0:
        print(f"{path.name} does not compile: {run.stderr[:400]}", file=sys.stderr)
    return run.returncode == 0


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    work = [job for gpu in sys.argv[2:] or GPUS for job in jobs(gpu)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        compiled = list(pool.map(lambda job: compile_one(job, folder), work))
    sys.exit(0 if all(compiled) else 1)


if __name__ == "__main__":
    main()
