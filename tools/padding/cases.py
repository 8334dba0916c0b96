"""Pairs templates, gives them registers, and puts fillers between them."""
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from .templates import Template, instructions, preludes

PLACEHOLDER = re.compile(r"%([vasm])(\d*)(?:\+(\d))?(?:\.(\w+))?", re.IGNORECASE)
# Where each register file keeps the two operands that meet, the first template's others, and the second's.
MEETING = {"v": 40, "a": 40, "s": 16}
APART = ({"v": 108, "a": 108, "s": 40}, {"v": 180, "a": 180, "s": 68})
FILLERS = {"nop": "s_nop 0", "salu": "s_mov_b32 =s0, 0", "valu": "v_mov_b32 =v0, 0"}


@dataclass(frozen=True)
class Operand:
    name: str
    file: str
    width: int
    residue: int | None
    written: bool

    def fits(self, number: int) -> bool:
        if self.residue is not None:
            return number % 4 == self.residue
        return number % (1 if self.width == 1 else 4 if self.file == "s" and self.width > 2 else 2) == 0


@dataclass(frozen=True)
class Link:
    """The two operands that meet. The second starts `shift` registers after the first."""
    first: Operand
    second: Operand
    shift: int

    def __str__(self) -> str:
        overlap = ("beside" if self.shift >= self.first.width else
                   "exact" if self.shift == 0 and self.first.width == self.second.width else "partial")
        dependence = "WAR" if not self.first.written else "WAW" if self.second.written else "RAW"
        return f"{dependence} {overlap} {self.first.file} {self.first.name}>{self.second.name}"


@dataclass(frozen=True)
class Case:
    target: str
    first: Template
    second: Template
    link: Link | None
    fillers: tuple[str, ...] = ()

    def lines(self) -> tuple[str, ...]:
        """The instructions, with = before each written operand."""
        one, other, shift = (self.link.first, self.link.second, self.link.shift) if self.link else (None, None, 0)
        start = MEETING[one.file] + (one.residue or 0) if one else 0
        wide = is_wave64(self.target)
        return render(self.first.text, wide, 0, one, start) + self.fillers + render(self.second.text, wide, 1, other, start + shift)


@cache
def is_wave64(target: str) -> bool:
    return target.endswith(":wave64") or not target.startswith("gfx1")


def name_of(match: re.Match[str]) -> str:
    return match[4] or str(match.string.count("%", 0, match.start()))


@cache
def operands(text: str, wave64: bool) -> dict[str, Operand]:
    found: dict[str, Operand] = {}
    for match in PLACEHOLDER.finditer(text):
        name, letter = name_of(match), match[1].lower()
        width = 1 + wave64 if letter == "m" else int(match[2] or 1)
        operand = Operand(name, letter.replace("m", "s"), width, int(match[3]) if match[3] else None, match[1].isupper())
        found[name] = replace(found[name], written=found[name].written or operand.written) if name in found else operand
    return found


@cache
def render(text: str, wave64: bool, side: int, meeting: Operand | None, start: int) -> tuple[str, ...]:
    free = dict(APART[side])
    numbers = {}
    for operand in operands(text, wave64).values():
        if operand == meeting:
            numbers[operand.name] = start
        else:
            numbers[operand.name] = free[operand.file] + (operand.residue or 0)
            free[operand.file] += (operand.width + 3) // 4 * 4

    def register(match: re.Match[str]) -> str:
        file, number = match[1].lower().replace("m", "s"), numbers[name_of(match)]
        width = 1 + wave64 if match[1] in "mM" else int(match[2] or 1)
        return "=" * match[1].isupper() + (f"{file}{number}" if width == 1 else f"{file}[{number}:{number + width - 1}]")

    half = "" if wave64 else "_lo"
    return tuple(PLACEHOLDER.sub(register, text).replace("VCC", "vcc" + half).replace("EXEC", "exec" + half).replace("@", ".").split("; "))


@cache
def links(first: Operand, second: Operand) -> list[Link]:
    """The same start, the least overlap at each end, and for two SGPRs the halves of one pair."""
    if first.file != second.file or not (first.written or second.written):
        return []
    start = MEETING[first.file] + (first.residue or 0)
    shifts = [shift for shift in range(1 - second.width, first.width) if second.fits(start + shift)]
    chosen = {*shifts[:1], *shifts[-1:]} | {0} & {*shifts}
    if first.file == "s" and first.width == second.width == 1:
        chosen.add(1)
    return [Link(first, second, shift) for shift in sorted(chosen)]


def pairs_of(target: str, first: Template, second: Template) -> Iterator[Case]:
    yield Case(target, first, second, None)
    for one, other in product(*(operands(template.text, is_wave64(target)).values() for template in (first, second))):
        yield from (Case(target, first, second, link) for link in links(one, other))


def adjacent_pairs(target: str, chance: random.Random, sample: int | None) -> list[Case]:
    """All pairs, or a sample that is spread evenly over the pairs of kinds."""
    seconds = instructions(target)
    strata: defaultdict[tuple[str, str], list[tuple[Template, Template]]] = defaultdict(list)
    for first, second in product(seconds + preludes(target), seconds):
        strata[first.kind, second.kind].append((first, second))
    if sample is None:
        return [case for stratum in strata.values() for pair in stratum for case in pairs_of(target, *pair)]
    order = chance.sample(list(strata.values()), len(strata))
    return list(dict.fromkeys(chance.choice(list(pairs_of(target, *chance.choice(order[turn % len(order)])))) for turn in range(sample)))


def spaced(case: Case, states: int | None, chance: random.Random) -> Iterator[Case]:
    """A pair that LLVM pads, on each side of LLVM's distance, or at several distances if its cure is not counted."""
    distances = sorted({states - 1, states} - {0}) if states else [1, chance.randint(2, 4), chance.randint(5, 7), chance.randint(8, 16)]
    for distance in distances:
        kind = chance.choice([*FILLERS, "long nop", "branch"])
        if kind == "long nop":
            fillers = tuple(f"s_nop {min(distance - done, 8) - 1}" for done in range(0, distance, 8))
        elif kind == "branch":
            fillers = ("s_branch", *chance.choices(list(FILLERS.values()), k=distance - 1))
        else:
            fillers = (FILLERS[kind],) * distance
        yield replace(case, fillers=fillers)
        if kind != "valu":
            yield replace(case, fillers=(FILLERS["valu"],) * distance)
