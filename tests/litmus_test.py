"""`run` and `verify-waits` must agree with what an MI355X was measured to do. $LITMUS_KEEP names a folder that keeps the kernels."""
import os
import unittest
from pathlib import Path

import numpy as np

import litmus_kernels
from black_box import BlackBoxTest
from hand_off_tools import about_hand_offs, reports, run_launches
from litmus_kernels import FRESH, FRESH_BY_NT, FRESH_UNDRAINED, HANGS, LANES, LINE, STALE

# The severities that a fresh cell may get.
ALLOWED = {FRESH: set(), FRESH_BY_NT: {"warning"}, FRESH_UNDRAINED: {"warning", "error"}}
RULE = {STALE: "global-race", HANGS: "stale-poll"}


def fault_in_findings(cell, findings, severities):
    """A stale cell must get one of these severities."""
    found = {(finding["rule"], finding["severity"]) for finding in about_hand_offs(findings)}
    if cell.result in RULE:
        right = any((RULE[cell.result], severity) in found for severity in severities)
    else:
        right = all(severity in ALLOWED[cell.result] for _, severity in found)
    return None if right else f"gives {sorted(found) or 'nothing'}"


def fault_in_values(cell, values, worst_case):
    fresh = values[:len(cell.fresh_values)] == cell.fresh_values
    if cell.result == HANGS or (cell.result == FRESH_UNDRAINED and worst_case):
        return None
    if cell.result == STALE and worst_case:
        # Each of the lines was stale. A sum may keep some of its parts.
        return "gives a new value" if fresh.any() else None
    return None if fresh.all() else "does not give the new values"


class LitmusTest(BlackBoxTest):
    def faults_of_run(self, path, cells, worst_case):
        buffers = {name: f"zeros:{LANES * LINE}" for name in ("data", "flags", "out")}
        runs = run_launches(path, [{"kernel": cell.name, "grid": cell.groups, "buffers": buffers, "worst_case": worst_case,
                                    "save": {"out": str(self.folder / cell.name)}} for cell in cells])
        return [(cell, "run --worst-case" if worst_case else "run", fault) for cell in cells
                for fault in (fault_in_findings(cell, runs[cell.name]["findings"], ["error"]),
                              fault_in_values(cell, np.fromfile(self.folder / cell.name, np.uint32), worst_case))]

    def faults_of_verify_waits(self, path, cells):
        [file] = reports("verify-waits", path)
        findings = {cell.name: [finding for finding in file["findings"] if finding["function"] == cell.name] for cell in cells}
        return [(cell, "verify-waits", fault_in_findings(cell, findings[cell.name], ["warning", "error"])) for cell in cells]

    def check(self, table):
        cells = table()
        path = Path(os.environ.get("LITMUS_KEEP", self.folder)) / f"{table.__name__}.s"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(litmus_kernels.source_file(cells))
        faults = self.faults_of_run(path, cells, False) + self.faults_of_run(path, cells, True) + self.faults_of_verify_waits(path, cells)
        lines = [f"{cell.name} ({cell.result}): {command} {fault}" for cell, command, fault in faults if fault]
        if lines:
            self.fail("\n" + "\n".join(lines))

    def test_cache_bits(self):
        self.check(litmus_kernels.cache_bits)

    def test_fences(self):
        self.check(litmus_kernels.fences)

    def test_a_cache_operation_acts_on_its_own_die(self):
        self.check(litmus_kernels.third_party)

    def test_ordering(self):
        self.check(litmus_kernels.ordering)

    def test_flag_scopes(self):
        self.check(litmus_kernels.flag_scopes)

    def test_last_arrivers(self):
        self.check(litmus_kernels.last_arrivers)


if __name__ == "__main__":
    unittest.main()
