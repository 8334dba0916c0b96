#!/usr/bin/env python3
"""Scores the simulator against instruction traces from real GPUs. docs/accuracy.md defines the figures.

usage: score_traces.py WAVECNT [--model=FILE] CASE...     each CASE is a folder that trace_to_case.py has made
       score_traces.py --flat CASE...                     the baseline: one issue slot for each instruction, no stalls
"""
import csv
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterator, Optional

UNTRACED = ("s_delay_alu", "s_wait_alu", "s_barrier_wait")
WAITS = re.compile(r"s_waitcnt(?!_depctr)|s_wait_\w+cnt|s_barrier|s_endpgm|s_sendmsg")
FETCH_MISS = 100  # A longer gap on a line's first visit is taken as an instruction cache miss.

Issues = list[tuple[int, int]]  # A line and a cycle.
Waves = dict[int, Issues]


def rows(path: Path) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def by_wave(table: list[dict[str, str]]) -> Waves:
    waves = defaultdict(list)
    for row in table:
        waves[int(row["wave"])].append((int(row["line"]), int(row["issue_cycle"])))
    return waves


def full_path(traced: Issues, text: list[str]) -> tuple[list[int], list[int]]:
    """Adds the instructions that leave no record in a trace. Returns lines, and where the traced ones are."""
    lines: list[int] = []
    places = []
    for line, _ in traced:
        skipped, at = [], line - 1
        while at > 0 and (not lines or at != lines[-1]):
            if text[at].startswith(UNTRACED):
                skipped.append(at)
            elif text[at] and not text[at].endswith(":"):
                break
            if lines and text[lines[-1]].startswith(("s_branch", "s_cbranch")) \
                    and text[at] == text[lines[-1]].split()[-1] + ":":
                break
            at -= 1
        lines += reversed(skipped)
        places.append(len(lines))
        lines.append(line)
    return lines, places


def launches(case: Path, measured: Waves) -> Iterator[tuple[int, int, str, int]]:
    """(wave, traced wave whose path it takes, simd, start). Waves without a trace borrow a path."""
    first = min(measured)
    delay = min(w[0][1] for w in measured.values())
    end = max(w[-1][1] for w in measured.values())
    for spare, row in enumerate(rows(case / "occupancy.csv"), max(measured) + 1):
        if row["wave"]:
            wave = int(row["wave"])
            yield wave, wave, row["simd"], measured[wave][0][1]
        elif int(row["begin_cycle"]) + delay < end:
            yield spare, first, row["simd"], max(0, int(row["begin_cycle"])) + delay


def predict(tool: list[str], case: Path, meta: dict[str, Any], measured: Waves, text: list[str]) -> dict[int, list[int]]:
    paths = {wave: full_path(traced, text) for wave, traced in measured.items()}
    if tool[0] == "--flat":
        slot = 4 if meta["target"].startswith("gfx9") else meta["wave_size"] // 32
        return {wave: [slot * n for n in range(len(traced))] for wave, traced in measured.items()}
    with tempfile.TemporaryDirectory() as folder:
        replay, log = Path(folder, "replay.csv"), Path(folder, "log.csv")
        with open(replay, "w") as file:
            file.write("wave,simd,start_cycle,line\n")
            for wave, like, simd, start in launches(case, measured):
                file.writelines(f"{wave},{simd},{start},{line}\n" for line in paths[like][0])
        command = [tool[0], "simulate", *tool[1:], str(case / "kernel.s"), "--replay", str(replay), "--issue-log", str(log)]
        if meta["wave_size"] == 64 and not meta["target"].startswith("gfx9"):
            command.append("--mattr=+wavefrontsize64")
        if meta.get("max_workgroup_size"):
            command.append(f"--workgroup-size={meta['max_workgroup_size']}")
        status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
        if status not in (0, 1, 3):  # Some traced kernels have real faults; the run still completes.
            raise ValueError(f"simulate exits with {status}")
        issued = by_wave(rows(log))
    for wave, (lines, _) in paths.items():
        if [line for line, _ in issued[wave]] != lines:
            raise ValueError(f"wave {wave} did not follow its path")
    return {wave: [issued[wave][at][1] for at in places] for wave, (_, places) in paths.items()}


def errors(measured: Waves, predicted: dict[int, list[int]], text: list[str]) -> dict[str, Optional[float]]:
    real: dict[int, int] = defaultdict(int)
    model: dict[int, int] = defaultdict(int)
    real_loop, model_loop = [], []
    for wave, traced in measured.items():
        times, visits = predicted[wave], defaultdict(list)
        for at, (line, cycle) in enumerate(traced):
            visits[line].append(at)
            if at == 0 or WAITS.match(text[line]) or text[traced[at - 1][0]].startswith("s_barrier"):
                continue
            gap = cycle - traced[at - 1][1]
            if gap < FETCH_MISS or len(visits[line]) > 1:
                real[line] += gap
                model[line] += times[at] - times[at - 1]
        hottest = max(visits.values(), key=len)
        if len(hottest) >= 8:
            for before, after in zip(hottest[1:], hottest[2:]):
                real_loop.append(traced[after][1] - traced[before][1])
                model_loop.append(times[after] - times[before])
    total = sum(real.values())
    if len(real) < 8:
        return {}  # Nearly all waits and barriers: too few gaps to score.
    return {
        "busy": abs(sum(model.values()) - total) / total,
        "life": abs(sum(predicted[wave][-1] - predicted[wave][0] for wave in measured)
                    / sum(traced[-1][1] - traced[0][1] for traced in measured.values()) - 1),
        "profile": sum(abs(model[line] - real[line]) for line in real) / total,
        "loop": abs(statistics.median(model_loop) / statistics.median(real_loop) - 1) if real_loop else None,
    }


def main() -> None:
    tool = sys.argv[1:2] + [word for word in sys.argv[2:] if word.startswith("--")]
    cases = [Path(word) for word in sys.argv[2:] if not word.startswith("--")]
    if not cases:
        sys.exit(__doc__)
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        meta = json.loads((case / "meta.json").read_text())
        text = [""] + [re.split(r";|//", t)[0].strip() for t in (case / "kernel.s").read_text().split("\n")]
        measured = by_wave(rows(case / "waves.csv"))
        try:
            predicted = predict(tool, case, meta, measured, text)
        except (ValueError, OSError) as error:
            print(f"{case.name}: counted as 100% wrong: {error}")
            predicted = {wave: [0] * len(traced) for wave, traced in measured.items()}
        result = {name: value for name, value in errors(measured, predicted, text).items() if value is not None}
        print(f"{case.name:48}", *(f"{name} {value:6.1%}" for name, value in result.items()), sep="  ")
        for name, value in result.items():
            found[meta["target"][:-2]][name].append(value)
            found["overall"][name].append(value)
    for group, figures in sorted(found.items()):
        medians = (f"{name} {statistics.median(v):.1%} (n={len(v)})" for name, v in figures.items())
        print(f"median {group:8}", *medians, sep="  ")


if __name__ == "__main__":
    main()
