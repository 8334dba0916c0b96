#!/usr/bin/env python3
"""A seeded part of tools/compare_padding.py: wavecnt must find the hazards that llc-22 pads, and no others."""
import subprocess
import sys
import unittest
from dataclasses import replace

from black_box import ROOT, WAVECNT, BlackBoxTest

sys.path.append(str(ROOT / "tools"))
from padding.comparison import compare  # noqa: E402
from padding.known import explain  # noqa: E402
from padding.llvm import Refused, pad  # noqa: E402
from padding.templates import TARGETS  # noqa: E402

SEED = 1
SAMPLE = 2000
# These have few hazards that a pair can show.
FEW_HAZARDS = {"gfx600", "gfx700", "gfx1030"}


class PaddingOracleTest(BlackBoxTest):
    @classmethod
    def setUpClass(cls):
        cls.results = {target: compare([WAVECNT, "verify-waits"], target, SEED, SAMPLE) for target in TARGETS}

    def agreed_and_padded(self, target):
        return [result for result in self.results[target] if result.padding and not result.difference]

    def run_script(self, status, *arguments):
        run = subprocess.run([sys.executable, "-B", ROOT / "tools/compare_padding.py", WAVECNT, *arguments], capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stderr + run.stdout)
        return run.stdout

    def test_every_difference_is_explained(self):
        for target, results in self.results.items():
            with self.subTest(target):
                unexplained = [str(result) for result in results if result.difference and not explain(result)]
                self.assertEqual(unexplained[:5], [])

    def test_a_good_share_of_the_cases_is_padded(self):
        for target, results in self.results.items():
            with self.subTest(target):
                self.assertGreater(len(self.agreed_and_padded(target)), 0 if target in FEW_HAZARDS else len(results) / 50)
        padded = sum(len(self.agreed_and_padded(target)) for target in TARGETS)
        self.assertGreater(padded, sum(map(len, self.results.values())) / 10)

    def test_no_known_difference_would_hide_a_lost_finding(self):
        hidden = [str(result) for target in TARGETS for result in self.agreed_and_padded(target) if explain(replace(result, findings=()))]
        self.assertEqual(hidden[:5], [])

    def test_one_wait_state_too_few_or_too_many_is_a_difference(self):
        result = next(result for result in self.agreed_and_padded("gfx900") if result.padding == ("s_nop 4",))
        for fix in ("s_nop 3", "s_nop 5"):
            self.assertTrue(replace(result, findings=(replace(result.findings[0], fix=fix),)).difference)

    def test_the_script_fails_when_a_hazard_is_turned_off(self):
        self.assertIn("Unexplained: 0.", self.run_script(0, "--sample=2000", "gfx900"))
        report = self.run_script(1, "--sample=2000", "--disable=valu-vcc-to-div-fmas", "gfx900")
        self.assertRegex(report, "v_div_fmas.*LLVM pads and wavecnt reports nothing")

    def test_an_instruction_that_a_gpu_lacks_is_an_error(self):
        with self.assertRaises(Refused):
            pad("gfx900", [["v_accvgpr_read_b32 =v0, a0"]])


if __name__ == "__main__":
    unittest.main()
