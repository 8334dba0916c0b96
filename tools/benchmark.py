#!/usr/bin/env python3
"""Times wavecnt against LLVM's tools in the same run, each at its best and without its start-up. It needs Debian's `time`."""
import argparse
import functools
import mmap
import os
import random
import struct
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Sequence

from assemble import assembler_command, gpu_of

BODY = """\
  global_load_dword v1, v0, s[0:1]
  ds_read_b32 v2, v0
  v_add_f32 v3, v4, v5
  v_mul_f32 v6, v3, v3
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_fma_f32 v7, v1, v2, v6
  v_add_u32 v0, 4, v0
  s_add_i32 s4, s4, -1
  s_cmp_lg_u32 s4, 0
"""
HEADER = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\nk:\n'
LOOP_LENGTH = BODY.count("\n") + 1
REPEATS = 3
PIPELINE = Path(__file__).resolve().parent.parent / "tests/cases/dma-pipeline-drained.bad.s"
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
DROPPED_BY_LLVM = ("gfx940", "gfx941")
NO_RACES = "--disable=lds-race,global-race,stale-poll,barrier-mismatch,lds-bounds,unset-lds,unset-register,barrier-divergence,lane-range"


def seconds(command: Sequence[object], allowed: Sequence[int] = (0, 1, 3)) -> float:
    """The processor time of one run, which other work on the machine disturbs less than the time on the clock."""
    words = [str(word) for word in command]
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ, file_actions=quiet), 0)
    if os.waitstatus_to_exitcode(status) not in allowed:
        sys.exit(f"exit code {os.waitstatus_to_exitcode(status)} from {' '.join(words)[:300]}")
    return float(usage.ru_utime + usage.ru_stime)


@functools.lru_cache(maxsize=None)
def start_up(program: object) -> float:
    """llvm-mc starts once for each file, so the setting up of its target is left out too."""
    idle = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", os.devnull, os.devnull]
    return min(seconds([program, *(idle if program == "llvm-mc-22" else ["--version"])]) for _ in range(2 * REPEATS))


def working_seconds(*jobs: Sequence[Sequence[object]]) -> list[float]:
    """The best of a few runs of each job, less the start-up of each of its commands.

    The jobs take turns, so that a change in the machine's speed falls on them alike. A peer must read every file.
    """
    def work(command: Sequence[object]) -> float:
        return seconds(command, (0,) if str(command[0]).startswith("llvm-") else (0, 1, 3)) - start_up(command[0])

    rounds = [[sum(map(work, job)) for job in jobs] for _ in range(REPEATS)]
    best = [min(times) for times in zip(*rounds)]
    if min(best) <= 0:
        sys.exit("The inputs are too small to time.")
    return best


class Cost(NamedTuple):
    seconds: float
    kibibytes: int  # The peak resident memory.


def run(command: Sequence[object]) -> Cost:
    # A child's own peak would include this interpreter's, which it starts as a copy of.
    with tempfile.NamedTemporaryFile("r") as peak:
        best = min(seconds(["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *command]) for _ in range(REPEATS))
        return Cost(best, int(peak.read()))


def simulation(tool: str, folder: Path) -> None:
    trips = 1_000_000 // LOOP_LENGTH
    loop = folder / "loop.s"
    loop.write_text(HEADER + ".Lloop:\n" + BODY + "  s_cbranch_scc1 .Lloop\n")
    ours, peer = working_seconds([[tool, "simulate", loop, "--trip", f".Lloop={trips}"]],
                                 [["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", f"-iterations={trips}",
                                   "-instruction-info=false", "-resource-pressure=false", loop]])
    print(f"simulate, a million instructions: {peer / ours:.1f} times as fast as llvm-mca-22 ({ours:.3f} s against {peer:.3f} s)")
    short, long = (run([tool, "simulate", loop, "--trip", f".Lloop={count}"]) for count in (trips, 10 * trips))
    print(f"simulate, ten times longer: {long.kibibytes / short.kibibytes:.2f} times the memory ({long.kibibytes} KiB)", flush=True)


def scaling(tool: str, folder: Path) -> None:
    def straight(count: int) -> str:
        return BODY * count

    def blocks(count: int) -> str:
        return "".join(f"  s_cbranch_scc1 .L{n}\n{BODY}.L{n}:\n" for n in range(count))

    def nested(count: int) -> str:
        return "".join(f".L{n}:\n{BODY}" for n in range(count)) + "".join(f"  s_cbranch_scc1 .L{n}\n" for n in reversed(range(count)))

    def correlated(count: int) -> str:
        step = "  s_cmp_eq_u32 s{0}, 0\n  s_cbranch_scc1 2\n  ds_read_b32 v1, v0\n  s_cmp_eq_u32 s{0}, 0\n  s_cbranch_scc1 1\n"
        return "".join(step.format(n % 50) + "  s_waitcnt lgkmcnt(0)\n  v_mov_b32 v2, v1\n" for n in range(count))

    for shape in (straight, blocks, nested, correlated):
        costs = []
        for count in (5_000, 50_000):
            (folder / "large.s").write_text(HEADER + shape(count) + "  s_endpgm\n")
            costs.append(run([tool, "verify-waits", "-j1", folder / "large.s"]))
        print(f"verify-waits, a {shape.__name__} function ten times larger: {costs[1].seconds / costs[0].seconds:.1f} times the time, "
              f"{costs[1].kibibytes / costs[0].kibibytes:.1f} times the memory")


def compare_sizes(tool: str, folder: Path, shape: Callable[[int], str], count: int) -> None:
    for size in (count, 10 * count):
        text = shape(size)
        (folder / f"{size}.s").write_text(text if "s_endpgm" in text else text + "  s_endpgm\n")
    for command in ("fix-waits", "verify-waits --perf -j1", "fix-waits --optimize", "simulate --format html --max-instructions 1000000"):
        small, large = (run([tool, *command.split(), folder / f"{size}.s"]).seconds for size in (count, 10 * count))
        print(f"{command}, {shape.__name__}, from {count} to {10 * count}: {large / small:.1f} times the time ({large:.2f} s)", flush=True)


def scaling_of_edits(tool: str, folder: Path) -> None:
    load, use = "  global_load_dword v1, v0, s[0:1]\n", "  v_add_f32 v2, v1, v1\n"
    wait = "  s_waitcnt vmcnt(0)\n"

    def repeated(count: int) -> str:
        return f"{HEADER}.rept {count}\n{load}{use}.endr\n"

    def needless(count: int) -> str:
        return HEADER + f"{load}{wait}{use}{wait}" * (count // 4)

    def undelayed(count: int) -> str:
        return HEADER.replace("gfx942", "gfx1100") + "  v_add_f32 v1, v1, v1\n" * count

    def nested(count: int) -> str:
        opened = "".join(f"{load}.L{n}:\n{wait}{use}" for n in range(count))
        return HEADER + opened + "".join(f"  s_cbranch_scc1 .L{n}\n" for n in reversed(range(count)))

    def looping(count: int) -> str:
        second = "  global_load_dword v3, v0, s[0:1]\n"
        return HEADER + "".join(f"{load}{second}.L{n}:\n{use}  v_mov_b32 v4, v3\n{second}{load}  s_cbranch_scc1 .L{n}\n"
                                for n in range(count))

    for shape, count in ((repeated, 4000), (needless, 1000), (undelayed, 300), (nested, 200), (looping, 200)):
        compare_sizes(tool, folder, shape, count)


def scaling_of_pipelines(tool: str, folder: Path) -> None:
    """Of direct loads, whose waits the search for races must vouch for."""
    text = PIPELINE.read_text()
    loop = text[text.index(".Lloop:"):text.index(".Lloop\n") + len(".Lloop\n")]
    stage = loop[len(".Lloop:"):loop.index("\ts_sub_u32")]

    def stages(count: int) -> str:
        return text.replace(stage, stage * count)

    def loops(count: int) -> str:
        return text.replace(loop, "".join("s_mov_b32 s13, 8\n" + loop.replace(".Lloop", f".L{n}") for n in range(count)))

    for shape in (stages, loops):
        compare_sizes(tool, folder, shape, 20)


def sample(paths: Sequence[Path], megabytes: float) -> list[Path]:
    """Some at random, and the same each time, until they are that large together."""
    chosen: list[Path] = []
    size = 0
    for path in random.Random(0).sample(paths, len(paths)):
        if size >= megabytes * 1e6:
            break
        chosen.append(path)
        size += path.stat().st_size
    return chosen


def against(tool: str, what: str, paths: Sequence[Path], peer: Sequence[Sequence[object]]) -> None:
    check = [tool, "verify-waits", "-j1"]
    whole, without_races, peers = working_seconds([[*check, *paths]], [[*check, NO_RACES, *paths]], peer)
    print(f"verify-waits, {len(paths)} {what}: {peers / whole:.1f} times as fast as {peer[0][0]} ({whole:.2f} s against {peers:.2f} s), "
          f"or {peers / without_races:.1f} with no search for races", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        first, second = (seconds([*check, "--cache", cache, *paths]) for _ in range(2))
    print(f"  a second run with --cache: {first / second:.0f} times as fast as the first, start-up included ({second:.3f} s)", flush=True)


def code_objects(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        start = data.find(BUNDLE_MAGIC)
        while start >= 0:
            at = start + len(BUNDLE_MAGIC) + 8
            for _ in range(struct.unpack_from("<Q", data, at - 8)[0]):
                offset, size, name_length = struct.unpack_from("<QQQ", data, at)
                at += 24 + name_length
                if size > 0:
                    yield data[start + offset:start + offset + size]
            start = data.find(BUNDLE_MAGIC, at)


def files_of(path: Path, *patterns: str) -> list[Path]:
    return sorted(file for pattern in patterns for file in path.rglob(pattern)) if path.is_dir() else [path]


def objects_of(path: Path, folder: Path) -> list[Path]:
    """Those of a folder, or those that a host library bundles, which llvm-objdump -d would not look into."""
    if path.is_dir():
        return files_of(path, "*.co", "*.hsaco")
    paths = []
    for index, code in enumerate(code_objects(path)):
        paths.append(folder / f"{index}.co")
        paths[-1].write_bytes(code)
    return paths or [path]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wavecnt")
    parser.add_argument("--objects", nargs="+", type=Path, default=[], metavar="PATH",
                        help="each is timed apart: a folder of code objects, or a host library with uncompressed bundles")
    parser.add_argument("--texts", nargs="+", type=Path, default=[], metavar="PATH", help="each is timed apart: a folder of assembly")
    parser.add_argument("--megabytes", type=float, default=4, help="how much of each to sample (default: %(default)s)")
    parser.add_argument("--scaling", action="store_true", help="also time inputs of ten times the size")
    arguments = parser.parse_args()
    tool = arguments.wavecnt
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        simulation(tool, folder)
        for path in arguments.objects:
            objects = sample(objects_of(path, folder), arguments.megabytes)
            against(tool, f"code objects of {path}", objects, [["llvm-objdump-22", "-d", *objects]])
        for path in arguments.texts:
            # llvm-mc takes one file at a time.
            texts = sample([text for text in files_of(path, "*.s") if gpu_of(text) not in DROPPED_BY_LLVM], arguments.megabytes)
            against(tool, f"texts of {path}", texts, [assembler_command(text, os.devnull) for text in texts])
        if arguments.scaling:
            scaling(tool, folder)
            scaling_of_edits(tool, folder)
            scaling_of_pipelines(tool, folder)


if __name__ == "__main__":
    main()
