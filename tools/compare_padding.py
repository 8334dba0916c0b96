#!/usr/bin/env python3
"""Checks the hazards that wavecnt finds against those that llc-22 pads, on generated pairs of instructions.

A case agrees if wavecnt reports it just when LLVM pads it, asks for as many wait states, and accepts the padded code.
Exits with 1 on a difference that padding/known.py does not explain, and with 2 if a tool refuses a case.
"""
import argparse
import sys
from collections import Counter, defaultdict

from padding.comparison import Result, compare
from padding.known import KNOWN, explain
from padding.llvm import Refused
from padding.templates import TARGETS

EXAMPLES = 40


def print_unexplained(results: list[Result]) -> None:
    alike: defaultdict[tuple[object, ...], list[Result]] = defaultdict(list)
    for result in results:
        alike[result.case.target, result.difference, result.case.first.kind, result.case.second.kind].append(result)
    print(f"\nUnexplained: {len(results)}" + (", of which the shortest of each sort:\n" if results else "."))
    for group in list(alike.values())[:EXAMPLES]:
        print(f"- {len(group)} like {min(group, key=lambda result: len(result.unpadded))}")
    if len(alike) > EXAMPLES:
        print(f"- and {len(alike) - EXAMPLES} more sorts")


def print_row(name: str, tally: Counter[str]) -> None:
    print(f"| {name} | {tally['cases']:,} | {tally['padded']:,} | {tally['agree'] / tally['cases']:.2%} | {tally['padded agree']:,} "
          f"| {tally['explained']:,} | {tally['unexplained']:,} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wavecnt")
    parser.add_argument("targets", nargs="*", metavar="GPU", help=f"of {', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sample", type=int, default=20000, help="adjacent pairs to draw for each GPU; 0 takes them all")
    parser.add_argument("--disable", metavar="HAZARD", help="turn this off in wavecnt, to see the comparison fail")
    options = parser.parse_intermixed_args()
    if options.sample < 0 or set(options.targets) - set(TARGETS):
        parser.error(f"the sample cannot be negative, and the GPUs are {', '.join(TARGETS)}")
    command = [options.wavecnt, "verify-waits", *([f"--disable={options.disable}"] if options.disable else [])]

    print("| GPU | Cases | LLVM pads | Agreement | Padded and agreed | Explained | Unexplained |\n|---|--:|--:|--:|--:|--:|--:|")
    total: Counter[str] = Counter()
    classes: Counter[str] = Counter()
    confirmed: set[str] = set()
    unexplained = []
    for target in options.targets or TARGETS:
        tally: Counter[str] = Counter()
        for result in compare(command, target, options.seed, options.sample or None):
            if not result.difference:
                verdict = "agree"
                confirmed.update(finding.hazard for finding in result.findings)
            elif known := explain(result):
                verdict = "explained"
                classes[known.name] += 1
            else:
                verdict = "unexplained"
                unexplained.append(result)
            tally.update(("cases", verdict, "padded", f"padded {verdict}") if result.padding else ("cases", verdict))
        print_row(target, tally)
        total += tally
    print_row("All", total)
    print(f"\nThey agree on cases of {len(confirmed)} hazards: {', '.join(sorted(confirmed))}.")
    print("\n| Difference | Stricter | Cases | Reason |\n|---|---|--:|---|")
    for known in KNOWN:
        if classes[known.name]:
            print(f"| `{known.name}` | {known.stricter} | {classes[known.name]:,} | {known.reason} |")
    print_unexplained(unexplained)
    return 1 if unexplained else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Refused, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
