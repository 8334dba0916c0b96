#!/usr/bin/env python3
"""Checks `fix-waits --optimize` against plain `fix-waits`, from outside, and prints what it gains.

usage: check_optimize.py WAVECNT FILE...

The result must assemble, verify clean, be stable, be no slower in the simulator, and keep every ordering. For the last,
both texts are walked along the same random paths with a counting model of this script's own: at each instruction that
is not an ALU one, no counter may be able to hold more than it could before.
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
WALKS = 4
LONGEST_WALK = 3000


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


def walk(lines: list[str], start: int, labels: dict[str, int], level: int, seed: int) -> Iterator[tuple[str, Counter[str]]]:
    """Each instruction that ordering is about, with the most that the counters can hold at it."""
    choices = random.Random(seed)
    most: Counter[str] = Counter()
    at, steps = start, 0
    while at < len(lines) and steps < LONGEST_WALK and not lines[at].startswith(".Lfunc_end"):
        line, at = lines[at], at + 1
        if line.startswith("s_wait"):
            most.update({name: min(0, limit - most[name]) for name, limit in thresholds(line, level >= 0x1200).items()})
        steps += not line.startswith(PADDING)
        if ORDERED.match(line):
            yield line, most.copy()
            most.update(counted_on(line, level))
        if re.match(r"s_endpgm|s_set_?pc|s_add_pc", line):
            return
        if line.startswith("s_branch") or (line.startswith("s_cbranch") and choices.random() < 0.5):
            at = labels[line.split()[-1]]


def traces(text: str, level: int) -> Iterator[tuple[str, Counter[str]]]:
    lines = [code for line in text.split("\n") if (code := re.split(r";|//", line)[0].strip())]
    labels = {line[:-1]: at for at, line in enumerate(lines) if line.endswith(":")}
    for name in re.findall(r"\.type\s+(\S+),@function", text):
        for seed in range(WALKS):
            yield from walk(lines, labels[name], labels, level, seed)


def lost_ordering(before: str, after: str, level: int) -> str:
    for (line, old), (same, new) in zip(traces(before, level), traces(after, level), strict=True):
        if line != same or new - old:
            return f"at `{line}` the counters may hold {dict(new)}, not {dict(old)}"
    return ""


def check(tool: str, path: Path) -> tuple[str, Counter[str], list[str]]:
    def run(*arguments: object) -> str:
        done = subprocess.run([tool, *map(str, arguments)], capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise RuntimeError(done.stderr)
        return done.stdout

    def cycles(file: Path) -> list[int]:
        return [kernel["cycles"] for kernel in json.loads(run("simulate", "--format", "json", file))["kernels"]]

    def waits(text: str) -> int:
        return len(re.findall(r"^\s*s_wait(?!_alu|cnt_depctr)", text, re.MULTILINE))

    gpu = gpu_of(path)
    with tempfile.TemporaryDirectory() as folder:
        plain, optimised = Path(folder, "plain.s"), Path(folder, "optimised." + path.name)
        run("fix-waits", path, "-o", plain)
        run("fix-waits", "--optimize", path, "-o", optimised)
        text = optimised.read_text()
        fast, slow = cycles(optimised), cycles(plain)
        waits_once_repaired = waits(plain.read_text())
        problems = {
            "does not assemble": subprocess.run(assembler_command(optimised, os.devnull), check=False).returncode,
            "has findings": re.search(r": (error|warning):", run("verify-waits", "--disable", "erratum", optimised)),
            "is not stable": run("fix-waits", "--optimize", optimised) != text,
            "is slower": any(new > old for new, old in zip(fast, slow)),
            "loses an ordering": lost_ordering(plain.read_text(), text, int(gpu[3:], 16))}
    figures = Counter(kernels=len(fast), cycles_before=sum(slow), cycles_after=sum(fast),
                      waits_before=waits_once_repaired, waits_after=waits(text))
    return gpu, figures, [f"{path}: {problem} {detail}" for problem, detail in problems.items() if detail]


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    failures = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for gpu, figures, problems in pool.map(lambda name: check(sys.argv[1], Path(name)), sys.argv[2:]):
            totals[gpu].update(figures)
            totals["all"].update(figures)
            failures += problems
    for gpu, total in sorted(totals.items()):
        print(f"{gpu:8} {total['kernels']:5} kernels, cycles {total['cycles_after'] / total['cycles_before'] - 1:+.2%}, "
              f"waits {total['waits_before']} to {total['waits_after']}")
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
