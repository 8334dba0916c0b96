"""Judges `global-race` and `stale-poll` by the C++ memory model, on programs that clang compiles for each family.

A race-free program must get neither, from `run` or from `verify-waits`, and must compute the right values under --worst-case.
A racy one must be reported by both, unless a race-free program of its pattern has the same code, or that code with fewer waits and
cache operations.

By default a sample is judged, which $JUDGE_SEED chooses. JUDGE_TIMES=N judges N times as many, and prints the counts. $JUDGE_TARGETS and
$JUDGE_PATTERNS narrow either to the names that they list. $JUDGE_KEEP names a folder that keeps the files, and saves compiling again.
"""
import hashlib
import os
import random
import re
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from atomic_programs import DEVICE, GROUPS, PATTERNS, THREADS, WORDS, judged_programs, nearest_race_free, source_file
from black_box import WAVECNT
from hand_off_tools import about_hand_offs, compile_hip, in_parallel, reports, run_launches

TARGETS = ("gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1100-cumode", "gfx1200", "gfx1250")
TIMES = int(os.environ.get("JUDGE_TIMES", 1))
# How many programs of each pattern the sample has on each target, by their number of broken links.
SAMPLE = {0: 3, 1: 4, 2: 1}
KERNELS_IN_A_FILE = 27  # The time of each launch grows with its file.

# What clang 22 leaves out of race-free programs: the targets, and what a finding then says. fix-waits must cure each with waits alone.
KNOWN_GAPS = (
    ("gfx90a gfx942 gfx950", "compilers leave that wait out"),  # A release waits only for its own wave's stores.
    ("gfx1250", "it can overtake the invalidate|in flight at the write-back"),  # LLVM 175865 adds these waits.
    ("gfx942 gfx950 gfx1250", "its write-back may be in flight"),  # The wait is dropped where nothing else is pending.
)

VECTOR_MEMORY = re.compile(r"(global|flat|buffer|scratch)_|s_barrier|s_dcache|s_gl1_inv")
WAIT_OR_CACHE_OPERATION = re.compile(r"\w+cnt\(|(buffer|global)_(wb|inv|gl\d_inv)")
CACHE_BITS = re.compile(r"\b(?:glc|slc|dlc|sc0|sc1|nt|scope:\w+|th:\w+)\b")


def vector_waits(mnemonic, operands):
    """The counters of LDS and of scalar loads are left out, since neither carries the data or the flag."""
    if mnemonic == "s_waitcnt":
        return re.findall(r"vmcnt\(\d+\)", operands)
    counter = re.fullmatch(r"s_wait(?:cnt)?_(vscnt|loadcnt|storecnt)(_dscnt)?", mnemonic)
    if not counter:
        return []
    count = int(operands.split()[-1], 0)
    return [f"{counter[1]}({count >> 8 if counter[2] else count})"]


def memory_code(body):
    """A kernel's accesses to global memory with their cache bits, and its waits, barriers and cache operations."""
    steps = []
    for mnemonic, operands in re.findall(r"^\t(\w+) ?([^;\n]*)", body, re.M):
        if VECTOR_MEMORY.match(mnemonic):
            steps.append(" ".join([mnemonic, *CACHE_BITS.findall(operands)]))
        else:
            steps += vector_waits(mnemonic, operands)
    return tuple(steps)


def is_as_strong(code, other):
    """Whether it is the other code, with perhaps more waits and cache operations. Those cannot make a race."""
    matched = 0
    for step in code:
        if other[matched:matched + 1] == (step,):
            matched += 1
        elif not WAIT_OR_CACHE_OPERATION.match(step):
            return False
    return matched == len(other)


def is_harmless(target, program):
    """Of a racy program whose code differs from every race-free one's: whether it only lacks what does nothing there."""
    release, is_acquired = program.release, program.acquire.holds(program.pattern.scope)
    if program.pattern.name.startswith("group_"):
        # __syncthreads has drained the data, and these GPUs have nothing to write back.
        return is_acquired and (target in ("gfx1030", "gfx1100") or (target == "gfx1200" and release.scope >= DEVICE))
    # The waves of a workgroup share one cache, which keeps their order before gfx1250. On gfx1200 clang drains for any fence.
    return program.pattern.name.startswith("wave_") and (
        target in ("gfx942", "gfx950", "gfx1100-cumode") or (target == "gfx1250" and release.holds(program.pattern.scope)) or
        (target == "gfx1200" and is_acquired and release.fence is not None))


def chosen(variable, name):
    return name in os.environ.get(variable, name).replace(",", " ").split()


def programs_for(target):
    programs = []
    for pattern in (pattern for pattern in PATTERNS if chosen("JUDGE_PATTERNS", pattern.name)):
        candidates = judged_programs(pattern)
        generator = random.Random(f"{os.environ.get('JUDGE_SEED', 1)} {target} {pattern.name}")
        for broken_links, count in SAMPLE.items():
            kind = [program for program in candidates if program.broken_links == broken_links]
            programs += generator.sample(kind, min(count * TIMES, len(kind)))
    return programs


def in_files(programs):
    return [programs[start:start + KERNELS_IN_A_FILE] for start in range(0, len(programs), KERNELS_IN_A_FILE)]


class Judge:
    """For one target."""

    def __init__(self, target, folder):
        self.target = target
        self.folder = folder
        self.code = {}  # By program.
        self.complaints = defaultdict(list)  # By program.
        self.unreported = {}  # The commands that pass a racy program.
        self.programs = programs_for(target)
        self.gapped = set()  # Race-free programs that lack a wait.
        self.twinned = set()  # Racy programs that were passed, and have the code of a race-free one.

    def compile(self, programs):
        text = source_file(programs)
        path = self.folder / f"{self.target}.{hashlib.sha1(text.encode()).hexdigest()[:12]}.s"
        if not path.exists():
            gpu, _, mode = self.target.partition("-")
            path.with_suffix(".hip").write_text(text)
            compile_hip(path.with_suffix(".hip"), gpu, path, *([f"-m{mode}"] if mode else []))
        bodies = dict(re.findall(r"^([a-z]\w+):.*?\n(.*?)^\.Lfunc_end", path.read_text(), re.M | re.S))
        self.code.update({program: memory_code(bodies[program.name]) for program in programs})
        return path

    def result_path(self, program):
        return self.folder / f"{self.target}.{program.name}.out"

    def launch(self, program):
        entry = {"kernel": program.name, "grid": GROUPS, "workgroup_size": THREADS,
                 "buffers": {offset: f"zeros:u32:{WORDS}" for offset in ("0", "8", "16")}}
        return {**entry, "worst_case": True, "save": {"16": self.result_path(program).name}} if program.race_free else entry

    def check_values(self, program, run):
        values = np.fromfile(self.result_path(program), np.uint32)
        self.result_path(program).unlink()
        if not run["finished"]:
            self.complaints[program].append("race-free, but the worst case does not finish")
        elif values.tolist() != [program.pattern.expected(index) for index in range(WORDS)]:
            self.complaints[program].append("race-free, but the worst case has wrong values")

    def is_known_gap(self, finding):
        return any(self.target in targets.split() and re.search(words, finding["message"]) for targets, words in KNOWN_GAPS)

    def check_race_free(self, program, path, found, run):
        findings = [(command, finding) for command in found for finding in found[command]]
        if findings and program not in self.gapped and all(self.is_known_gap(finding) for _, finding in findings):
            self.gapped.add(program)
            return
        self.check_values(program, run)
        for command, finding in findings[:1]:
            self.complaints[program].append(f"race-free, but {command} gives {finding['rule']} at line {finding['line']} of {path.name}")

    def check_repaired(self, path, programs):
        repaired = path.with_suffix(".fixed.s")
        subprocess.run([WAVECNT, "fix-waits", path, "-o", repaired], capture_output=True)
        runs = run_launches(repaired, [self.launch(program) for program in programs])
        for program in programs:
            report = runs[program.name]
            self.check_race_free(program, repaired, {"run": about_hand_offs(report["findings"])}, report["run"])

    def check_file(self, programs):
        path = self.compile(programs)
        runs = run_launches(path, [self.launch(program) for program in programs])
        [verified] = reports("verify-waits", path)
        for program in programs:
            found = {"run": about_hand_offs(runs[program.name]["findings"]),
                     "verify-waits": [finding for finding in about_hand_offs(verified["findings"]) if finding["function"] == program.name]}
            if program.race_free:
                self.check_race_free(program, path, found, runs[program.name]["run"])
            elif not all(found.values()):
                self.unreported[program] = f"{' and '.join(command for command in found if not found[command])} in {path.name}"
        if gapped := [program for program in programs if program in self.gapped]:
            self.check_repaired(path, gapped)

    def look_for_twins(self):
        """The likeliest twins are compiled first, so that the rest are needed only where a test is about to fail."""
        candidates = {program: nearest_race_free(program) for program in self.unreported}
        for limit in (0, 2, 6, 20, None):
            wanted = {other for program in candidates if program not in self.twinned for other in candidates[program][:limit]}
            for programs in in_files(sorted(wanted - self.code.keys(), key=lambda program: program.name)):
                self.compile(programs)
            race_free = defaultdict(set)
            for program, code in self.code.items():
                if program.race_free:
                    race_free[program.pattern].add(code)
            self.twinned = {program for program in candidates
                            if any(is_as_strong(self.code[program], code) for code in race_free[program.pattern])}

    def judge(self):
        for programs in in_files(self.programs):
            self.check_file(programs)
        self.look_for_twins()
        for program, commands in self.unreported.items():
            if program not in self.twinned:
                self.complaints[program].append(f"racy, but passed by {commands}")
        return self

    def verdict(self, program):
        if program in self.complaints:
            return "false" if program.race_free else "harmless" if is_harmless(self.target, program) else "missed"
        if program.race_free:
            return "known gap" if program in self.gapped else "clean"
        return "same code" if program in self.twinned else "reported"


def print_counts(judges):
    verdicts = ("clean", "known gap", "false", "reported", "same code", "harmless", "missed")
    rows = defaultdict(Counter)
    for judge in judges:
        for program in judge.programs:
            for row in ((judge.target, program.pattern.name), (judge.target, "all"), ("all", program.pattern.name), ("all", "all")):
                rows[row][judge.verdict(program)] += 1
    print(f"{'':35}" + "".join(f"{verdict:>10}" for verdict in verdicts))
    for target, pattern in sorted(rows, key=lambda row: (row[0] == "all", row[0], row[1] == "all")):
        print(f"{target:16}{pattern:19}" + "".join(f"{rows[target, pattern][verdict]:10}" for verdict in verdicts))


class AtomicsJudgeTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        folder = Path(os.environ.get("JUDGE_KEEP", temporary.name))
        folder.mkdir(parents=True, exist_ok=True)
        cls.judges = in_parallel(Judge.judge, [Judge(target, folder) for target in TARGETS if chosen("JUDGE_TARGETS", target)])
        assert any(judge.programs for judge in cls.judges), "no such target or pattern"
        if TIMES > 1:
            print_counts(cls.judges)

    def assert_none_is(self, verdict):
        lines = [f"{judge.target} {program.name}: {complaint}" for judge in self.judges for program in judge.programs
                 if judge.verdict(program) == verdict for complaint in judge.complaints[program]]
        if lines:
            self.fail(f"{len(lines)} complaints:\n" + "\n".join(lines))

    def test_race_free_programs_get_nothing_and_compute_the_right_values(self):
        self.assert_none_is("false")

    def test_racy_programs_are_reported_wherever_their_code_differs(self):
        self.assert_none_is("missed")


if __name__ == "__main__":
    unittest.main()
