#!/usr/bin/env python3
"""Times wavecnt against LLVM's tools in the same run. It needs Debian's `time`."""
import argparse
import mmap
import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Sequence

from assemble import assembler_command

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
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
SAMPLE_STEP = 13  # Not a multiple of a library's number of targets, so that each is sampled.


def seconds(command: Sequence[object]) -> float:
    """The best of a few runs."""
    words = [str(word) for word in command]
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=quiet), 0)
        times.append(time.perf_counter() - start)
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
            sys.exit(f"{words[0]} exits with {os.waitstatus_to_exitcode(status)}")
    return min(times)


class Cost(NamedTuple):
    seconds: float
    kibibytes: int  # The peak resident memory.


def run(command: Sequence[object]) -> Cost:
    # A child's own peak would include this interpreter's, which it starts as a copy of.
    with tempfile.NamedTemporaryFile("r") as peak:
        return Cost(seconds(["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *command]), int(peak.read()))


def simulation(tool: str, folder: Path) -> None:
    trips = 1_000_000 // LOOP_LENGTH
    loop = folder / "loop.s"
    loop.write_text(HEADER + ".Lloop:\n" + BODY + "  s_cbranch_scc1 .Lloop\n")
    ours, longer = (run([tool, "simulate", loop, "--trip", f".Lloop={count}"]) for count in (trips, 10 * trips))
    peer = run(["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", f"-iterations={trips}", loop])
    print(f"simulate, a million instructions: {ours.seconds:.3f} s, llvm-mca {peer.seconds:.3f} s: "
          f"{peer.seconds / ours.seconds:.1f} times as fast")
    print(f"simulate, ten times longer: {longer.kibibytes / ours.kibibytes:.2f} times the memory ({longer.kibibytes} KiB)")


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

    commands = ("fix-waits", "verify-waits --perf -j1", "fix-waits --optimize", "simulate --format html --max-instructions 1000000")
    for shape, count in ((repeated, 4000), (needless, 1000), (undelayed, 300), (nested, 200), (looping, 200)):
        for size in (count, 10 * count):
            (folder / f"{size}.s").write_text(shape(size) + "  s_endpgm\n")
        for command in commands:
            small, large = (run([tool, *command.split(), folder / f"{size}.s"]).seconds for size in (count, 10 * count))
            print(f"{command}, {shape.__name__}, from {count} to {10 * count}: "
                  f"{large / small:.1f} times the time ({large:.2f} s)", flush=True)


def against(tool: str, what: str, paths: Sequence[Path], peer: Callable[[Path], Sequence[object]]) -> None:
    """The three take turns on each file, so that a change in the machine's speed falls on them alike."""
    check = [tool, "verify-waits", "-j1"]
    times = [(seconds([*check, path]), seconds([*check, "--disable=lds-race,barrier-mismatch", path]), seconds(peer(path)))
             for path in paths]
    whole, without_races, peers = map(sum, zip(*times))
    print(f"verify-waits, {len(paths)} {what}, one process each: {peers / whole:.1f} times as fast as {peer(paths[0])[0]} "
          f"({peers:.2f} s), or {peers / without_races:.1f} with no search for races", flush=True)


def against_disassembler(tool: str, what: str, paths: Sequence[Path]) -> None:
    against(tool, what, paths, lambda path: ["llvm-objdump-22", "-d", path])


def assembly(tool: str, paths: list[Path], folder: Path) -> None:
    against(tool, "texts", paths, lambda path: assembler_command(path, os.devnull))
    objects = {path: folder / f"{path.name}.o" for path in paths if ".gfx6" not in path.name and ".gfx7" not in path.name}
    for path, made in objects.items():
        subprocess.run(assembler_command(path, made), check=True)
    against_disassembler(tool, "objects of those texts", list(objects.values()))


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


def library(tool: str, path: Path, folder: Path) -> None:
    sample = []
    for index, code in enumerate(code_objects(path)):
        if index % SAMPLE_STEP == 0:
            sample.append(folder / f"{index}.co")
            sample[-1].write_bytes(code)
    against_disassembler(tool, "code objects of the library", sample)
    one, two = (run([tool, "verify-waits", jobs, path]) for jobs in ("-j1", "-j2"))
    print(f"verify-waits, the whole library: {one.seconds:.1f} s on one thread, {two.seconds:.1f} s on two: "
          f"{one.seconds / two.seconds:.2f} times as fast, in {two.kibibytes // 1024} MiB with the mapped file")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wavecnt")
    parser.add_argument("texts", nargs="*", type=Path, help="assembly files, to time against the assembler and the disassembler")
    parser.add_argument("--library", type=Path, help="a host library with uncompressed bundles")
    parser.add_argument("--objects", nargs="*", type=Path, default=[], help="hand-written code objects")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        simulation(arguments.wavecnt, Path(folder))
        scaling(arguments.wavecnt, Path(folder))
        scaling_of_edits(arguments.wavecnt, Path(folder))
        if arguments.texts:
            assembly(arguments.wavecnt, arguments.texts, Path(folder))
        if arguments.objects:
            against_disassembler(arguments.wavecnt, "hand-written objects", arguments.objects)
        if arguments.library:
            library(arguments.wavecnt, arguments.library, Path(folder))


if __name__ == "__main__":
    main()
