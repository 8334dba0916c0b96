#!/usr/bin/env python3
"""Times `wavecnt run` against Oclgrind and PoCL on one tiled matrix product, each on one thread and without its start-up.

It needs Debian's oclgrind, pocl-opencl-icd, python3-pyopencl, python3-numpy and time.
"""
import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Sequence

from benchmark import REPEATS, run, seconds

SOURCE = Path(__file__).with_name("tiled_product.cl")
TILE = 16


def nanoseconds_for_each_term(small: Sequence[object], large: Sequence[object], size: int) -> float:
    """The run on one tile stands for the start-up, which includes reading or compiling the kernel."""
    start_up, whole = (min(seconds(command, (0,)) for _ in range(REPEATS)) for command in (small, large))
    return 1e9 * (whole - start_up) / (size ** 3 - TILE ** 3)


def emulation(tool: str, kernel: Path, size: int, *options: object) -> list[object]:
    buffers = (f"--buffer={offset}=random:f32:{size * size}" for offset in (0, 8, 16))
    return [tool, "run", kernel, f"--grid={size // TILE},{size // TILE}", *buffers, f"--arg=24={size}", *options]


def oclgrind(folder: Path, size: int) -> list[object]:
    launch = folder / f"{size}.sim"
    buffer = f"<size={4 * size * size} float fill=1.5>\n"
    launch.write_text(f"{SOURCE}\nproduct\n{size} {size} 1\n{TILE} {TILE} 1\n{buffer * 3}<size=4 int> {size}\n")
    return ["oclgrind-kernel", "--data-races", "--uninitialized", "--num-threads", 1, launch]


def pocl_nanoseconds(size: int) -> float:
    os.environ["POCL_MAX_PTHREAD_COUNT"] = "1"
    numpy, cl = (importlib.import_module(name) for name in ("numpy", "pyopencl"))
    context = cl.Context(next(platform for platform in cl.get_platforms() if "Portable" in platform.name).get_devices())
    queue = cl.CommandQueue(context)
    product = cl.Program(context, SOURCE.read_text()).build().product
    data = numpy.random.default_rng(0).random(size * size, numpy.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for _ in range(3)]
    times = []
    for _ in range(REPEATS + 1):  # The first also compiles it for this shape.
        start = time.process_time()
        product(queue, (size, size), (TILE, TILE), *buffers, numpy.int32(size)).wait()
        times.append(time.process_time() - start)
    return 1e9 * min(times) / size ** 3


def seconds_on_clock(command: Sequence[object]) -> float:
    start = time.perf_counter()
    seconds(command, (0,))
    return time.perf_counter() - start


def scaling(tool: str, kernel: Path, size: int, folder: Path) -> None:
    saved = [folder / f"{threads}.bin" for threads in (1, 2)]
    commands = [emulation(tool, kernel, size, f"-j{threads}", f"--save=16={path}") for threads, path in zip((1, 2), saved)]
    rounds = [[seconds_on_clock(command) for command in commands] for _ in range(REPEATS)]
    one, two = (min(times[threads] for times in rounds) for threads in range(2))
    if saved[0].read_bytes() != saved[1].read_bytes():
        sys.exit("Two threads have computed other bytes than one.")
    print(f"two threads: {one / two:.2f} times as fast as one, with the same bytes")
    tiny, half, whole = (run(emulation(tool, kernel, side, "-j1")) for side in (TILE, size // 2, size))
    print(f"eight times the work: {(whole.seconds - tiny.seconds) / (half.seconds - tiny.seconds):.1f} times the time")
    # One row of workgroups on large buffers shows their memory, without the time of the whole product.
    large = 2048
    for options in (["-j1"], ["-j2", "--worst-case"]):
        peak = run(emulation(tool, kernel, large, *options, "--grid=8")).kibibytes - tiny.kibibytes
        print(f"memory with {' '.join(options)}: {1024 * peak / (3 * 4 * large * large):.1f} times the buffers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wavecnt")
    parser.add_argument("--size", type=int, default=768, help="the side of the matrices, a multiple of 32 (default: %(default)s)")
    arguments = parser.parse_args()
    tool, size = arguments.wavecnt, arguments.size
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        checking_peer = nanoseconds_for_each_term(oclgrind(folder, TILE), oclgrind(folder, 64), 64)
        compiling_peer = pocl_nanoseconds(size)
        print(f"for each multiply-add: Oclgrind {checking_peer:.0f} ns, PoCL {compiling_peer:.2f} ns")
        for gpu in ("gfx1100", "gfx942"):
            kernel = folder / f"{gpu}.s"
            subprocess.run(["clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-O3", "-w", "-S", SOURCE,
                            "-o", kernel], check=True)
            checked, plain = (nanoseconds_for_each_term(emulation(tool, kernel, TILE, *options),
                                                        emulation(tool, kernel, size, *options), size)
                              for options in (["-j1"], ["-j1", "--no-checks"]))
            print(f"{gpu}, every check: {checking_peer / checked:.0f} times as fast as Oclgrind ({checked:.2f} ns)")
            print(f"{gpu}, no checks: {plain / compiling_peer:.1f} times as slow as PoCL ({plain:.2f} ns)", flush=True)
        scaling(tool, kernel, size, folder)


if __name__ == "__main__":
    main()
