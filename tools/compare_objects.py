#!/usr/bin/env python3
"""Checks that assembly files, their objects, their code objects and their listings give the same findings.

usage: compare_objects.py WAVECNT FILE.s...

Each file is tried as it is, and with its waits and padding taken out so that there is much to find.
"""
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from assemble import assembler_command, gpu_of

PADDING = re.compile(r"(?m)^\s*(s_wait\w+|s_nop|v_nop|s_delay_alu)\b.*$")
# A listing has no descriptors, so nothing says how its waves start, and they cannot be run.
NEED_DESCRIPTOR = ("lds-race,global-race,stale-poll,barrier-mismatch,barrier-divergence,lds-bounds,unset-lds,unset-register,"
                   "register-count,out-of-bounds")


def findings(tool: str, path: Path, gpu: str, *flags: str) -> Counter[tuple[object, ...]]:
    run = subprocess.run([tool, "verify-waits", "--format=json", f"--mcpu={gpu}", *flags, path],
                         capture_output=True, text=True, check=False)
    if run.returncode == 2:
        sys.exit(run.stderr)
    # A function with no symbol is named after its place. On gfx10.1 the assembler adds a nop to some branches.
    return Counter((f["instruction"].startswith("image_"), f["function"].partition("<")[0],
                    None if gpu.startswith("gfx101") else f["offset"], f["rule"], f["hazard"], f["fix"])
                   for file in json.loads(run.stdout)["files"] for f in file["findings"])


def compare(tool: str, source: Path, tally: Counter[str]) -> None:
    gpu = gpu_of(source)
    relocatable, linked, listing = (source.with_suffix(suffix) for suffix in (".o", ".co", ".txt"))
    subprocess.run(assembler_command(source, relocatable), check=True)
    forms = [relocatable]
    # A file that calls a function of another file does not link by itself.
    if subprocess.run(["ld.lld-22", "-shared", relocatable, "-o", linked], capture_output=True, check=False).returncode == 0:
        listing.write_bytes(subprocess.run(["llvm-objdump-22", "-d", linked], capture_output=True, check=True).stdout)
        forms += [linked, listing]
    expected = findings(tool, source, gpu)
    tally["findings in text"] += expected.total()
    for form in forms:
        flags = [f"--disable={NEED_DESCRIPTOR}"] if form == listing else []
        expected = findings(tool, source, gpu, *flags) if flags else expected
        found = findings(tool, form, gpu, *flags)
        if found == expected:
            tally[f"{form.suffix} the same"] += 1
        elif gpu.startswith(("gfx8", "gfx9")) and any(is_image for is_image, *_ in expected - found):
            tally[f"{form.suffix} lacks a fault in an image address, whose length is not encoded"] += 1
        else:
            tally[f"{form.suffix} DIFFERENT"] += 1
            print(f"{form.name}: lacks {list(expected - found)[:2]}, adds {list(found - expected)[:2]}", file=sys.stderr)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    tally: Counter[str] = Counter()
    for path in map(Path, sys.argv[2:]):
        if re.fullmatch("gfx[67]..", gpu_of(path)):
            continue
        for prefix, text in (("", path.read_text()), ("stripped.", PADDING.sub("", path.read_text()))):
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder, prefix + path.name)
                source.write_text(text)
                compare(sys.argv[1], source, tally)
    for name, count in sorted(tally.items()):
        print(f"{count:8} {name}")
    sys.exit(any("DIFFERENT" in name for name in tally))


if __name__ == "__main__":
    main()
