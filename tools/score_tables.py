#!/usr/bin/env python3
"""Scores whole launches that are not GEMMs against tables of published times, with the unseen cases apart.

usage: score_tables.py WAVECNT KERNELS TABLE... [--with=OPTION] [--every N] [--list]

A TABLE has a launch on each line, in tab-separated columns: group, case, file, kernel, device, grid, workgroup, options
and measured_us. `file` is in the folder KERNELS. docs/accuracy.md says where the times and the kernels are published.
A launch that is refused counts as an infinite error. Its options may name files in KERNELS. Where a column `ranked` has 1,
the group's launches are versions of one kernel, and it says how much slower than the best those are that come out first.
"""
import argparse
import csv
import json
import math
import os
import re
import statistics
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Row = dict[str, str]

# By table, the launches that were looked at while the model was made, as patterns for "group case". The rest, and all
# of any other table, are unseen.
STUDIED = {
    "streams": r" (init|read|scale) ",
    "small-kernels": r"^(vectoradd|matrixtranspose|simpleconvolution|kmeans|stencil2d) ",
    "moe": r"_pf2$",
    "convolutions": r" \d+_(1|4|16)(_\d+){8}$",
}


def is_studied(table: Path, row: Row) -> bool:
    return table.stem in STUDIED and re.search(STUDIED[table.stem], f"{row['group']} {row['case']}") is not None


def spills(code: Path) -> bool:
    return code.suffix == ".s" and re.search(r"\.amdhsa_private_segment_fixed_size [1-9]", code.read_text()) is not None


def simulated(row: Row, options: argparse.Namespace) -> float:
    command = [options.wavecnt.absolute(), "simulate", "--format=json", "--summary", "--no-advice", f"--device={row['device']}",
               f"--grid={row['grid']}", f"--workgroup-size={row['workgroup']}", *row["options"].split(), *options.more, row["file"]]
    if row["kernel"]:
        command.append(f"--kernel={row['kernel']}")
    run = subprocess.run(command, capture_output=True, text=True, cwd=options.kernels)
    if run.returncode not in (0, 1, 3):
        return math.inf
    return float(json.loads(run.stdout)["kernels"][0]["microseconds"] or math.inf)


def print_errors(name: str, ratios: list[float]) -> None:
    errors = sorted(abs(ratio - 1) for ratio in ratios)
    print(f"  {name:<48} {len(errors):4} launches: median error {statistics.median(errors):4.0%}, "
          f"90th percentile {errors[len(errors) * 9 // 10]:4.0%}, simulated/measured {statistics.median(ratios):.2f}")


def print_choices(group: str, times: list[tuple[float, float]]) -> None:
    """Each is a simulated time and a measured one."""
    measured = [time for _, time in sorted(times, key=lambda pair: (pair[0], -pair[1]))]
    best = min(measured)
    print(f"  {group:<48} {len(times):4} versions: first choice {measured[0] / best - 1:+4.0%}, "
          f"best of five {min(measured[:5]) / best - 1:+4.0%}, the median one {statistics.median(measured) / best - 1:+.0%}")


def score(table: Path, options: argparse.Namespace) -> None:
    with open(table, newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[::options.every]
    print(table.stem, flush=True)
    groups, totals = defaultdict(list), defaultdict(list)
    versions = defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        times = list(pool.map(lambda row: simulated(row, options), rows))
    for row, time in zip(rows, times):
        code = options.kernels / row["file"]
        ratio = time / float(row["measured_us"])
        if row.get("ranked") == "1":
            versions[row["group"]].append((time, float(row["measured_us"])))
        seen = "studied" if is_studied(table, row) else "unseen"
        kind = ", spilling" if spills(code) else ""
        groups[row["group"] + kind].append(ratio)
        totals[f"all {seen}{kind}"].append(ratio)
        totals[f"all{kind}"].append(ratio)
        if options.list:
            print(f"    {row['group']}\t{row['case']}\t{seen}{kind}\t{row['measured_us']}\t{ratio:.3f}", flush=True)
    for name, ratios in [*groups.items(), *sorted(totals.items())]:
        print_errors(name, ratios)
    for group, pairs in versions.items():
        print_choices(group, pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wavecnt", type=Path)
    parser.add_argument("kernels", type=Path)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--with", dest="more", action="append", default=[], help="another option for simulate")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth launch")
    parser.add_argument("--list", action="store_true", help="print each launch's simulated/measured")
    options = parser.parse_args()
    for table in options.tables:
        score(table, options)


if __name__ == "__main__":
    main()
