"""The step of the GitHub action that checks, with the build in its cache."""
import os
import subprocess
import unittest

from black_box import ROOT, WAVECNT, BlackBoxTest
from kernel_text import UNPROVEN, kernel

FAULT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1"


class ActionTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        (self.folder / "wavecnt/bin").mkdir(parents=True)
        (self.folder / "wavecnt/bin/wavecnt").symlink_to(WAVECNT)
        self.write("good.s", kernel("gfx942", "s_nop 0"))
        self.write("bad.s", kernel("gfx942", FAULT))

    def check(self, status, paths, **inputs):
        variables = {"RUNNER_TEMP": str(self.folder), "GITHUB_PATH": "path", "GITHUB_OUTPUT": "output", "WAVECNT_PATHS": paths,
                     "WAVECNT_OPTIONS": "", **{f"WAVECNT_{name.upper()}": value for name, value in inputs.items()}}
        run = subprocess.run([ROOT / "tools/action", "check"], cwd=self.folder, env={**os.environ, **variables},
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def test_a_finding_fails_it_and_is_in_the_log_and_the_report(self):
        self.check(0, "good.s")
        self.assertIn("[missing-wait]", self.check(1, "good.s\nbad.s\n").stdout)
        self.assertIn('"ruleId": "missing-wait"', (self.folder / "wavecnt.sarif").read_text())
        self.check(0, "bad.s", options="--disable missing-wait")

    def test_fail_on_unproven(self):
        self.write("k.s", kernel("gfx942", UNPROVEN))
        self.check(0, "k.s")
        self.assertIn("not complete", self.check(1, "k.s", fail_on="unproven").stderr)

    def test_neither_stream_holds_a_workflow_command(self):
        for name in ("::warning::a.s", " ::warning::b.s", "\xa0::warning::c.s", "##[warning]d.s"):
            for status, stream, text in ((1, "stdout", kernel("gfx942", FAULT)), (2, "stderr", kernel("gfx942", "v_bogus"))):
                with self.subTest(name=name, stream=stream):
                    self.write(name, text)
                    log = getattr(self.check(status, name), stream)
                    self.assertIn(name[-3:], log)
                    self.assertNotRegex(log, r"(?m)^\s*::|##\[")


if __name__ == "__main__":
    unittest.main()
