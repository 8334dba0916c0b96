#!/usr/bin/env python3
"""Turns a rocprofv3 thread trace (a ui_output_agent_* folder) into a case that score_traces.py reads.

A case is one compute unit: kernel.s, waves.csv, occupancy.csv and meta.json.
"""
import argparse
import csv
import json
import re
from pathlib import Path
from typing import Any, Iterable, NamedTuple

KINDS = "NONE SMEM SALU VMEM FLAT LDS VALU JUMP NEXT IMMED CONTEXT MSG BVH".split()
BRANCH = re.compile(r"(s_c?branch\w*) (\d+)")


class Record(NamedTuple):
    time: int
    kind: int
    stall: int
    duration: int
    row: int  # An index into code.json.


class Stay(NamedTuple):
    """A wave's time in a slot."""
    begin: int
    end: int
    simd: int
    slot: int


def load(path: Path) -> Any:
    return json.loads(path.read_text())


def read_record(fields: list[int], slot: int) -> Record:
    """The stall of a wait or nop includes its own issue slot, so take that off."""
    record = Record(*fields[:5])
    return record._replace(stall=max(0, record.stall - slot)) if KINDS[record.kind] == "IMMED" else record


def read_waves(folder: Path, engine: int, slot: int) -> tuple[int, dict[Stay, list[Record]]]:
    """The traced compute unit, and those of its waves whose every record has an instruction."""
    unit, waves = 0, {}
    for path in folder.glob(f"se{engine}_sm*_sl*_wv*.json"):
        file = load(path)
        wave = file["wave"]
        unit = wave["cu"]
        if file["num_insts"] == file["num_stitched"] > 0:
            stay = Stay(wave["begin"], wave["end"], wave["simd"], wave["slot"])
            waves[stay] = [read_record(fields, slot) for fields in wave["instructions"]]
    return unit, waves


def read_stays(folder: Path, engine: int, unit: int) -> list[Stay]:
    """Every wave that ran on the unit, traced or not."""
    begun, stays = {}, []
    for event in load(folder / "occupancy.json")[str(engine)]:
        if isinstance(event, int):  # Early builds pack an event into one number, in units of 8 cycles.
            event = [event >> 23 << 3, event >> 19 & 15, event >> 12 & 3, event >> 14 & 15, event >> 18 & 1]
        time, cu, simd, slot, starts = event[:5]
        if cu == unit and starts:
            begun[simd, slot] = time
        elif cu == unit and (simd, slot) in begun:
            stays.append(Stay(begun.pop((simd, slot)), time, simd, slot))
    return sorted(stays)


def listing(code: list[list[Any]], rows: set[int], target: str) -> tuple[list[str], dict[int, int]]:
    """Assembly for the code objects that `rows` are in, and each row's line in it.

    The trace may list only what ran. A branch into a hole goes to an s_endpgm at the end.
    """
    objects = {code[row][4] for row in rows}
    place = {row: (c[4], c[5]) for row, c in enumerate(code) if c[4] in objects and not c[0].startswith(";")}
    entry = place[min(rows)]
    place = {row: at for row, at in place.items() if at >= entry}
    known, labels, text = set(place.values()), set(), {}
    for row, (owner, address) in place.items():
        text[row] = code[row][0].strip()
        if branch := BRANCH.fullmatch(text[row]):
            to = address + 4 + 4 * ((int(branch[2]) ^ 0x8000) - 0x8000)
            labels.add((owner, to))
            text[row] = f"{branch[1]} " + (f".L{to:x}" if (owner, to) in known else ".Lunlisted")
    lines = [f'.amdgcn_target "amdgcn-amd-amdhsa--{target}"', ".text", ".globl kernel", ".p2align 8",
             ".type kernel,@function", "kernel:"]
    line_of = {}
    for row in sorted(place, key=place.__getitem__):
        if place[row] in labels:
            lines.append(f".L{place[row][1]:x}:")
        lines.append("  " + text[row])
        line_of[row] = len(lines)
    if labels - known:
        lines += [".Lunlisted:", "  s_endpgm"]
    return lines, line_of


def write_csv(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    with open(path, "w", newline="") as file:
        file.write(header + "\n")
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("case", type=Path)
    parser.add_argument("--target", required=True, help="such as gfx942; the trace gives only the generation")
    parser.add_argument("--wave-size", type=int, default=64)
    parser.add_argument("--workgroup-size", type=int)
    parser.add_argument("--engine", type=int, help="shader engine (default: the first with waves)")
    parser.add_argument("--waves", type=int, help="keep only the first WAVES to start")
    parser.add_argument("--cycles", type=int, help="keep only the first CYCLES of the trace")
    parser.add_argument("--meta", type=json.loads, default={}, help="a JSON object to add to meta.json")
    args = parser.parse_args()

    engine = args.engine
    if engine is None:
        engine = min(map(int, load(args.folder / "filenames.json")["wave_filenames"]))
    unit, traced = read_waves(args.folder, engine, 4 if args.target.startswith("gfx9") else 1)
    if not traced:
        raise SystemExit("no complete wave")
    everyone = read_stays(args.folder, engine, unit)
    zero = min(traced).begin
    limit = zero + args.cycles if args.cycles else float("inf")
    waves = {stay: [record for record in traced[stay] if record.time < limit]
             for stay in sorted(traced)[:args.waves]}
    waves = {stay: records for stay, records in waves.items() if records}
    number = {stay: n for n, stay in enumerate(waves)}
    end = min(limit, max(stay.end for stay in waves))
    taken = {(s.begin // 8, s.simd, s.slot) for s in waves}
    others = [s for s in everyone if s.end > zero and s.begin < end and (s.begin // 8, s.simd, s.slot) not in taken]

    code = load(args.folder / "code.json")["code"]
    rows = {record.row for records in waves.values() for record in records}
    lines, line_of = listing(code, rows, args.target)
    names = [c[0][2:] for c in code[:min(rows)] if c[0].startswith(";")]

    args.case.mkdir(parents=True, exist_ok=True)
    (args.case / "kernel.s").write_text("\n".join(lines) + "\n")
    write_csv(args.case / "waves.csv", "wave,simd,seq,line,issue_cycle,duration,stall,exec_cycle,token", (
        (number[stay], stay.simd, seq, line_of[r.row], r.time + r.stall - zero, r.duration - r.stall, r.stall,
         "", KINDS[r.kind])
        for stay, records in waves.items() for seq, r in enumerate(records)))
    write_csv(args.case / "occupancy.csv", "simd,slot,begin_cycle,end_cycle,wave", (
        (s.simd, s.slot, s.begin - zero, s.end - zero, number.get(s, "")) for s in sorted([*waves, *others])))
    kept, total = sum(map(len, waves.values())), sum(map(len, traced.values()))
    meta = {
        "case": args.case.name, "target": args.target, "wave_size": args.wave_size,
        "kernel": names[-1] if names else None, "max_workgroup_size": args.workgroup_size,
        "shader_engine": engine, "compute_unit": unit, "trace_cycle_of_zero": zero,
        "decoded": "By AMD's rocprofv3; reshaped by att-to-case.",
        "static_instructions": len(line_of), "waves_in_csv": len(waves), "rows": kept,
        "total_waves_on_cu_or_wgp": len(everyone),
        "trimmed": kept < total and f"The first {len(waves)} of {len(traced)} waves, up to cycle {end - zero}: "
                                    f"{kept} of {total} rows.",
    }
    (args.case / "meta.json").write_text(json.dumps(meta | args.meta, indent=1) + "\n")


if __name__ == "__main__":
    main()
