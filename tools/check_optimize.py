#!/usr/bin/env python3
"""Checks `fix-waits --optimize` against plain `fix-waits`, from outside, and prints what it gains.

usage: check_optimize.py WAVECNT [--assume-plain] [--zero] FILE...

The result must assemble, verify clean, be stable, be no slower in the simulator, and keep every ordering. For the last,
both texts are walked along the same random paths with a counting model of this script's own. An operation that had
finished at a memory instruction may now be in flight there only if `may_overlap` allows it.

--zero first sets every threshold to 0, and also prints how much of what that costs is won back, with one wave on each SIMD.
"""
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from assemble import assembler_command, gpu_of

PADDING = ("s_wait", "s_nop", "v_nop", "s_delay_alu", "s_clause")
ORDERED = re.compile(r"buffer_|tbuffer_|global_|flat_|scratch_|image_|ds_|exp|tensor_|s_(buffer_)?load|s_barrier|s_sendmsg|s_mem"
                     r"|s_dcache|s_swap_?pc|s_set_?pc|s_endpgm")
NOT_PLAIN = re.compile(r"(?!(t?buffer|global|flat|scratch|image|s|s_buffer)_(load|store|sample|gather|get)"
                       r"|ds_(read|load|write|store|b?permute|swizzle))"
                       r"|s_store|.*\b(glc|sc0|sc1|gds|scope:SCOPE_(SE|DEV|SYS))\b")
OTHER_PATH = re.compile(r"s_|image_(sample|gather)|(?!ds_).*[ _]lds(\b|_)")  # Than a store's.
WALKS = 4
LONGEST_WALK = 3000

InFlight = set[tuple[str, int, str]]  # Each with its counter, its step and its text.


def thresholds(line: str, split: bool) -> dict[str, int]:
    mnemonic, operand = line.split()[0], line.split()[-1]
    names = {"loadcnt": "vm", "vmcnt": "vm", "storecnt": "vs", "vscnt": "vs", "dscnt": "ds", "lgkmcnt": "ds"}
    if mnemonic == "s_waitcnt":
        fields = {names.get(name, name): int(value) for name, value in re.findall(r"(\w+)\((\d+)\)", line)}
        return dict.fromkeys(("vm", "vs", "ds", "kmcnt", "samplecnt"), 0) if split else fields
    counters = [names.get(name, name) for name in mnemonic.split("_")[2:] if name.endswith("cnt")]
    if len(counters) == 2:
        return {counters[0]: int(operand, 0) >> 8, counters[1]: int(operand, 0) & 63}
    return {counter: int(operand, 0) for counter in counters}


def counted_on(line: str, level: int) -> list[str]:
    if re.match(r"s_(buffer_)?load|s_sendmsg|s_mem", line):
        return ["kmcnt" if level >= 0x1200 else "ds"]
    if line.startswith("ds_") and "_param_" not in line:
        return ["ds"]
    if not re.match(r"t?buffer_|global_|flat_|scratch_|image_", line) or "_async_" in line:
        return []
    returns = re.search(r"\b(glc|sc0|th:TH_ATOMIC_RETURN)\b", line)
    stores = "_store" in line or line.startswith("global_wb") or ("_atomic" in line and not returns)
    main = "vs" if stores and level >= 0x1000 else "samplecnt" if "_sample" in line and level >= 0x1200 else "vm"
    return [main, "ds"] if line.startswith("flat_") else [main]


def walk(lines: list[str], start: int, labels: dict[str, int], level: int, seed: int) -> Iterator[tuple[str, InFlight]]:
    """Each instruction that ordering is about, with the operations that may be in flight at it."""
    choices = random.Random(seed)
    queues: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    at, steps = start, 0
    while at < len(lines) and steps < LONGEST_WALK and not lines[at].startswith(".Lfunc_end"):
        line, at = lines[at], at + 1
        if line.startswith("s_wait"):
            for name, limit in thresholds(line, level >= 0x1200).items():
                del queues[name][:max(0, len(queues[name]) - limit)]
        steps += not line.startswith(PADDING)
        if ORDERED.match(line):
            yield line, {(name, *operation) for name, queue in queues.items() for operation in queue}
            for name in counted_on(line, level):
                queues[name].append((steps, line))
        if re.match(r"s_endpgm|s_set_?pc|s_add_pc", line):
            return
        if line.startswith("s_branch") or (line.startswith("s_cbranch") and choices.random() < 0.5):
            at = labels[line.split()[-1]]


def traces(text: str, level: int) -> Iterator[tuple[str, InFlight]]:
    lines = [code for line in text.split("\n") if (code := re.split(r";|//", line)[0].strip())]
    labels = {line[:-1]: at for at, line in enumerate(lines) if line.endswith(":")}
    for name in re.findall(r"\.type\s+(\S+),@function", text):
        for seed in range(WALKS):
            yield from walk(lines, labels[name], labels, level, seed)


def may_overlap(earlier: str, later: str, assumes_plain: bool) -> bool:
    if NOT_PLAIN.match(earlier):
        return False
    if later.startswith("s_endpgm"):
        return assumes_plain
    if NOT_PLAIN.match(later):
        return False
    if assumes_plain:
        pair = (earlier, later)
        writes_memory = any("_store" in line and not line.startswith("ds_") for line in pair)
        return not (writes_memory and any(OTHER_PATH.match(line) for line in pair))
    if earlier.startswith("ds_"):
        return later.startswith("ds_") and not re.match("ds_(write|store)", earlier)
    return not any(line.startswith(("s_", "ds_")) or "_store" in line or "lds" in line for line in (earlier, later))


def lost_ordering(before: str, after: str, level: int, assumes_plain: bool = False) -> str:
    for (line, old), (same, new) in zip(traces(before, level), traces(after, level), strict=True):
        if line != same:
            return f"`{line}` has become `{same}`"
        for _, _, earlier in new - old:
            if not may_overlap(earlier, line, assumes_plain):
                return f"at `{line}`, `{earlier}` may now be in flight"
    return ""


def zeroed(text: str) -> str:
    text = re.sub(r"\b(vmcnt|lgkmcnt|expcnt)\(\d+\)", r"\1(0)", text)
    return re.sub(r"(s_wait_(?:load|store|sample|bvh|ds|km)cnt\w*) +\w+", r"\1 0x0", text)


def check(tool: str, path: Path, flags: list[str]) -> tuple[str, Counter[str], list[str]]:
    def run(*arguments: object) -> str:
        done = subprocess.run([tool, *map(str, arguments)], capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise RuntimeError(done.stderr)
        return done.stdout

    def cycles(file: Path, *options: str) -> list[int]:
        return [kernel["cycles"] for kernel in json.loads(run("simulate", "--format", "json", *options, file))["kernels"]]

    def faults(file: Path) -> int:
        # No wait makes or cures these two, or a race in global memory between accesses that nothing orders.
        report = run("verify-waits", "--all", "--disable", "erratum,unset-lds", file)
        return len(re.findall(r": (error|warning):(?!.* orders the two)", report))

    def waits(text: str) -> int:
        return len(re.findall(r"^\s*s_wait(?!_alu|cnt_depctr)", text, re.MULTILINE))

    gpu = gpu_of(path)
    optimize = ["fix-waits", "--optimize", *set(flags) - {"--zero"}]
    with tempfile.TemporaryDirectory() as folder:
        given, repaired, plain, optimised = (Path(folder, f"{name}.{path.name}") for name in ("given", "repaired", "plain", "optimised"))
        given.write_text(zeroed(path.read_text()) if "--zero" in flags else path.read_text())
        run("fix-waits", given, "-o", plain)
        run(*optimize, given, "-o", optimised)
        text = optimised.read_text()
        fast, slow = cycles(optimised), cycles(plain)
        problems = {
            "does not assemble": subprocess.run(assembler_command(optimised, os.devnull), check=False).returncode,
            "has findings": faults(optimised),
            "is not stable": run(*optimize, optimised) != text,
            "is slower": any(new > old for new, old in zip(fast, slow)),
            "loses an ordering": lost_ordering(plain.read_text(), text, int(gpu[3:], 16), "--assume-plain" in flags)}
        figures = Counter(kernels=len(fast), cycles_before=sum(slow), cycles_after=sum(fast),
                          waits_before=waits(plain.read_text()), waits_after=waits(text))
        if "--zero" in flags:
            run("fix-waits", path, "-o", repaired)
            # A kernel that comes out faster than it was compiled does not make up for another.
            for compiled, drained, tuned in zip(*(cycles(file, "--waves", "1") for file in (repaired, plain, optimised))):
                figures.update(lost=max(0, drained - compiled), regained=max(0, min(drained - tuned, drained - compiled)))
    return gpu, figures, [f"{path}: {problem} {detail}" for problem, detail in problems.items() if detail]


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    failures = []
    flags = [flag for flag in sys.argv[2:] if flag in ("--assume-plain", "--zero")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        paths = [Path(name) for name in sys.argv[2:] if name not in flags]
        for gpu, figures, problems in pool.map(lambda path: check(sys.argv[1], path, flags), paths):
            totals[gpu].update(figures)
            totals["all"].update(figures)
            failures += problems
    for gpu, total in sorted(totals.items()):
        print(f"{gpu:8} {total['kernels']:5} kernels, cycles {total['cycles_after'] / total['cycles_before'] - 1:+.2%}, "
              f"waits {total['waits_before']} to {total['waits_after']}" +
              (f", {total['regained'] / total['lost']:.1%} of {total['lost']} cycles regained" if total["lost"] else ""))
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
