"""Puts the same cases to LLVM and to wavecnt, and says how their answers differ."""
import json
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

from .cases import Case, adjacent_pairs, spaced
from .llvm import Refused, pad, run, target_options


class Difference(Enum):
    LLVM_ONLY = "LLVM pads and wavecnt reports nothing"
    LLVM_MORE = "LLVM pads more than wavecnt asks for"
    WAVECNT_ONLY = "wavecnt reports what LLVM does not pad"
    WAVECNT_MORE = "wavecnt reports LLVM's padded code"
    OVERSTATED = "wavecnt asks for more than LLVM pads, yet accepts the padded code"


@dataclass(frozen=True)
class Finding:
    hazard: str
    fix: str


@dataclass(frozen=True)
class Result:
    case: Case
    unpadded: tuple[str, ...]
    padding: tuple[str, ...]
    findings: tuple[Finding, ...]
    findings_once_padded: tuple[Finding, ...]

    def __str__(self) -> str:
        verdict = self.difference.value if self.difference else "they agree"
        found = ", ".join(f"{finding.hazard} ({' / '.join(finding.fix.splitlines())})" for finding in self.findings)
        return (f"{self.case.target} `{' / '.join(self.unpadded)}`: {verdict}. "
                f"LLVM adds {' / '.join(self.padding) or 'nothing'}; wavecnt finds {found or 'nothing'}.")

    @property
    def asked(self) -> int | None:
        return states(cures(self.findings))

    @property
    def difference(self) -> Difference | None:
        if not self.padding:
            return Difference.WAVECNT_ONLY if self.findings else None
        if self.findings_once_padded:
            return Difference.WAVECNT_MORE
        if not self.findings:
            return Difference.LLVM_ONLY
        given, asked = states(self.padding), self.asked
        if given is None or asked is None or given == asked:
            return None
        return Difference.LLVM_MORE if given > asked else Difference.OVERSTATED


def cures(findings: Iterable[Finding]) -> list[str]:
    return [line for finding in findings for line in finding.fix.splitlines()]


def states(lines: Iterable[str]) -> int | None:
    """The wait states of a cure that is made of nops alone."""
    nops = [re.fullmatch(r"s_nop (\d+)|v_nop", line) for line in lines]
    return sum(int(nop[1] or 0) + 1 for nop in nops if nop) if all(nops) else None


def inserted(before: Sequence[str], after: Sequence[str]) -> tuple[str, ...]:
    rest, added = list(before), []
    for line in after:
        if rest and line == rest[0]:
            del rest[0]
        # LLVM cures the hazards of a parameter load by tightening the waits that it carries.
        elif rest and " wait_v" in line and line.split(" wait_v")[0] == rest[0].split(" wait_v")[0]:
            del rest[0]
            added.append(line)
        else:
            added.append(line)
    if rest:
        raise Refused(f"llc turns {before} into {after}")
    return tuple(added)


def verify(wavecnt: Sequence[str], target: str, cases: Sequence[Sequence[str]]) -> list[tuple[Finding, ...]]:
    text = []
    for number, lines in enumerate(cases):
        text += [f".type f{number},@function", f"f{number}:"]
        text += [f"s_branch .L{number}_{place}\n.L{number}_{place}:" if line == "s_branch" else line for place, line in enumerate(lines)]
        text.append("s_endpgm\n")
    report = run([*wavecnt, "--strict", "--format=json", "--only=missing-nop,missing-wait-alu,unchecked", "-j1",
                  *target_options(target), "-"], "\n".join(text), (0, 1))
    file, = json.loads(report)["files"]
    if file["functions"] != len(cases):
        raise Refused(f"wavecnt finds {file['functions']} functions in {len(cases)} cases for {target}")
    found: list[tuple[Finding, ...]] = [()] * len(cases)
    for finding in file["findings"]:
        found[int(finding["function"][1:])] += (Finding(finding["hazard"] or finding["rule"], finding["fix"] or ""),)
    return found


def judge(wavecnt: Sequence[str], target: str, cases: Sequence[Case]) -> list[Result]:
    if not cases:
        return []
    printed = pad(target, [case.lines() for case in cases])
    distinct = list(dict.fromkeys(lines for both in printed for lines in both))
    found = dict(zip(distinct, verify(wavecnt, target, distinct)))
    return [Result(case, before, inserted(before, after), found[before], found[after]) for case, (before, after) in zip(cases, printed)]


def compare(wavecnt: Sequence[str], target: str, seed: int, sample: int | None) -> list[Result]:
    """Adjacent pairs first. Those that LLVM pads are tried again with fillers between. `wavecnt` is the command that verifies."""
    chance = random.Random(f"{seed} {target}")
    adjacent = judge(wavecnt, target, adjacent_pairs(target, chance, sample))
    apart = [case for result in adjacent if result.padding for case in spaced(result.case, states(result.padding), chance)]
    return adjacent + judge(wavecnt, target, list(dict.fromkeys(apart)))
