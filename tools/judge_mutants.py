#!/usr/bin/env python3
"""Has `wavecnt run` judge `verify-waits`: a mutant whose result changes under --worst-case must get a new finding.

CASES is JSON, and its paths count from its own folder. The outputs are named as --buffer names them:

  [{"name": "gemm", "file": "gemm.s", "arguments": ["--grid=2,2", "--buffer=16=zeros:65536", ...], "outputs": ["16"]}]

It prints a table, and each mutant that changes the result and is not reported. It exits with 1 if there is one.
"""
import argparse
import hashlib
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Iterator

KINDS = ("wait-removed", "wait-loosened", "barrier-wait-loosened", "barrier-removed")
COUNTER_WAIT = re.compile(r"s_waitcnt(_(vs|vm|lgkm)cnt)?\s|s_wait_(load|store|ds|km|async|tensor)cnt")
BARRIER = re.compile(r"s_barrier$|s_barrier_signal\s+-1$")
ARITHMETIC = re.compile(r"v_|s_(?!barrier|c?branch|endpgm|(buffer_)?load)|\.loc|$")
# It takes the place of what is removed, so that no address and no count of wait states changes.
NOP = "s_nop 0"
RUN_ONLY_OPTIONS = ("--buffer", "--max-instructions", "--seed")

Finding = tuple[str, int, int, str]  # Its rule, its line, its producer's line, and its cure.


@dataclass
class Mutant:
    case: str
    kind: str
    changes: dict[int, str]  # The new text of each line, by its number.
    is_changed: bool = False
    reported_rules: list[str] = field(default_factory=list)
    run_rules: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)


def code_of(line: str) -> str:
    return re.split(r";|//|/\*", line)[0].strip()


def loosenings(wait: str) -> Iterator[str]:
    """The wait with each of its counts raised by one. One that is then out of range does not assemble, and is left out later."""
    for count in re.finditer(r"(?:vm|lgkm)cnt\((\d+)\)", wait):
        yield wait[:count.start(1)] + str(int(count[1]) + 1) + wait[count.end(1):]
    if number := re.fullmatch(r"(s_wait(?:cnt)?_\w+\s+(?:null,\s*)?)(0x[0-9a-fA-F]+|\d+)", wait):
        for step in (1, 0x100) if "cnt_dscnt" in wait else (1,):
            yield f"{number[1]}{int(number[2], 0) + step:#x}"


def mutants_of(name: str, lines: list[str]) -> Iterator[Mutant]:
    codes = [code_of(line) for line in lines]
    for number, code in enumerate(codes, 1):
        later = range(number, len(codes))
        if COUNTER_WAIT.match(code):
            yield Mutant(name, "wait-removed", {number: NOP})
            following = next((codes[at] for at in later if not ARITHMETIC.match(codes[at])), "")
            kind = "barrier-wait-loosened" if BARRIER.match(following) else "wait-loosened"
            yield from (Mutant(name, kind, {number: looser}) for looser in loosenings(code))
        elif BARRIER.match(code):
            partners = (at + 1 for at in later if codes[at].startswith("s_barrier_wait"))
            removed = [number, *itertools.islice(partners, 1 if "signal" in code else 0)]
            yield Mutant(name, "barrier-removed", dict.fromkeys(removed, NOP))


def without_run_options(arguments: list[str]) -> list[str]:
    return [argument for before, argument in zip([""] + arguments, arguments)
            if before not in RUN_ONLY_OPTIONS and argument.split("=")[0] not in RUN_ONLY_OPTIONS]


class Refused(Exception):
    """wavecnt did not take its input."""


class Case:
    def __init__(self, wavecnt: Path, folder: Path, entry: dict[str, Any]):
        self.wavecnt, self.folder = wavecnt, folder
        self.name: str = entry["name"]
        self.arguments: list[str] = entry["arguments"]
        self.outputs: list[str] = entry["outputs"]
        self.path: Path = folder / entry["file"]
        content = self.path.read_bytes()
        self.lines = (self.call("disassemble", str(self.path)) if b"\0" in content else content.decode()).splitlines()
        plain, _ = self.run({})
        worst, self.run_findings = self.run({}, "--worst-case")
        self.results = {plain, worst}  # They differ if the kernel has a fault of its own.
        self.findings, _ = self.verify({})

    def call(self, *arguments: str) -> str:
        done = subprocess.run([str(self.wavecnt), *arguments], cwd=self.folder, capture_output=True, text=True)
        if done.returncode == 2:
            raise Refused(done.stderr)
        if done.returncode not in (0, 1):
            raise RuntimeError(f"{self.name}: wavecnt {arguments[0]} ended with {done.returncode}\n{done.stderr}")
        return done.stdout

    def report(self, changes: dict[int, str], *arguments: str) -> tuple[set[Finding], dict[str, Any]]:
        with tempfile.NamedTemporaryFile("w", suffix=".s") as text:
            text.writelines(changes.get(number, line) + "\n" for number, line in enumerate(self.lines, 1))
            text.flush()
            file = json.loads(self.call(*arguments, "--format=json", "-j1", "-I", str(self.path.parent), text.name))["files"][0]
        return {(finding["rule"], finding["line"], (finding["producer"] or {}).get("line", 0), finding["fix"] or "")
                for finding in file["findings"]}, file

    def run(self, changes: dict[int, str], *schedule: str) -> tuple[bytes, set[Finding]]:
        """Returns a digest of the outputs too."""
        with tempfile.TemporaryDirectory() as folder:
            saved = [Path(folder, f"{index}.bin") for index in range(len(self.outputs))]
            saves = [f"--save={name}={path}" for name, path in zip(self.outputs, saved)]
            findings, _ = self.report(changes, "run", *self.arguments, *saves, *schedule)
            return hashlib.sha256(b"".join(path.read_bytes() for path in saved)).digest(), findings

    def verify(self, changes: dict[int, str]) -> tuple[set[Finding], list[str]]:
        findings, file = self.report(changes, "verify-waits", *without_run_options(self.arguments))
        return findings, sorted({assumption["kind"] for assumption in (file.get("lds") or {}).get("assumptions", [])})

    def judge(self, mutant: Mutant) -> bool:
        """Returns whether it assembles."""
        try:
            findings, mutant.assumptions = self.verify(mutant.changes)
        except Refused:
            return False
        result, run_findings = self.run(mutant.changes, "--worst-case")
        mutant.is_changed = result not in self.results
        mutant.reported_rules = sorted({finding[0] for finding in findings - self.findings})
        mutant.run_rules = sorted({finding[0] for finding in run_findings - self.run_findings})
        return True


def in_turns(cases: list[Case], kinds: list[str], seed: int) -> Iterator[Mutant]:
    """One of each kind from each case, and so on, so that long kernels count no more than short ones."""
    generator = random.Random(seed)
    groups = []
    for case in cases:
        mutants = list(mutants_of(case.name, case.lines))
        generator.shuffle(mutants)
        groups += [[mutant for mutant in mutants if mutant.kind == kind] for kind in kinds]
    generator.shuffle(groups)
    return (mutant for turn in itertools.zip_longest(*groups) for mutant in turn if mutant is not None)


def print_table(mutants: list[Mutant], kinds: list[str]) -> None:
    print("| Kind | Mutants | Change the result | Of those, reported | Same result | Of those, reported |\n|---|--:|--:|--:|--:|--:|")
    for kind in [*kinds, "all"]:
        own = [mutant for mutant in mutants if kind in (mutant.kind, "all")]
        counts = [len(own)]
        for is_changed in (True, False):
            part = [mutant for mutant in own if mutant.is_changed == is_changed]
            counts += [len(part), sum(1 for mutant in part if mutant.reported_rules)]
        print(f"| {kind} | " + " | ".join(map(str, counts)) + " |")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wavecnt", type=lambda path: Path(path).resolve())
    parser.add_argument("cases", type=lambda path: Path(path).resolve(), nargs="+")
    parser.add_argument("--count", type=int, default=500, help="the most mutants")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--match", default="", help="only the cases whose names this regular expression finds")
    parser.add_argument("--details", type=Path, help="write the verdict on each mutant here, as JSON")
    parser.add_argument("-j", type=int, default=1, help="processes")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    entries = [(path.parent, entry) for path in options.cases for entry in json.loads(path.read_text())
               if re.search(options.match, entry["name"])]
    judged: list[Mutant] = []
    with ThreadPoolExecutor(options.j) as pool:
        cases = {case.name: case for case in pool.map(lambda pair: Case(options.wavecnt, *pair), entries)}
        waiting = in_turns(list(cases.values()), options.kinds, options.seed)
        while batch := list(itertools.islice(waiting, options.count - len(judged))):
            judged += itertools.compress(batch, pool.map(lambda mutant: cases[mutant.case].judge(mutant), batch))
    if options.details:
        options.details.write_text(json.dumps([asdict(mutant) for mutant in judged], indent=1))
    print_table(judged, options.kinds)
    for case in cases.values():
        if len(case.results) > 1:
            print(f"{case.name}: --worst-case changes the result of the kernel as it is")
    missed = [mutant for mutant in judged if mutant.is_changed and not mutant.reported_rules]
    for mutant in missed:
        print(f"not reported: {mutant.case}: {mutant.kind}: {mutant.changes}; the run finds {mutant.run_rules}, "
              f"and the search assumes {mutant.assumptions}")
    return 1 if missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Refused as error:
        sys.exit(str(error))
