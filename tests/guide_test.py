#!/usr/bin/env python3
"""Runs the commands of docs/guide.md in order, and compares what they print. $WAVECNT is the program's path."""
import os
import re
import subprocess
import unittest
from pathlib import Path

from black_box import ROOT, WAVECNT, BlackBoxTest

GUIDE = (ROOT / "docs/guide.md").read_text()


def pattern_of(output):
    return "".join(r"(?:.*\n)+?" if line == "..." else re.escape(line + "\n") for line in output.splitlines())


class GuideTest(BlackBoxTest):
    def test_its_commands_print_what_it_shows(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        environment = {**os.environ, "PATH": f"{Path(WAVECNT).parent}:{os.environ['PATH']}"}
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(re.findall(r"```console\n(.*?)```", GUIDE, re.S)), re.M)
        self.assertEqual(len(steps), GUIDE.count("\n$ "))
        status = 0
        for command, output in steps:
            run = subprocess.run(["bash", "-c", f"(exit {status}); {command}"], cwd=self.folder, env=environment, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            self.assertTrue(re.fullmatch(pattern_of(output), run.stdout), f"$ {command}\n{run.stdout}")
            status = run.returncode

    def test_its_excerpt_is_the_kernels(self):
        excerpt = re.search(r"```\n(\.Ltile:.*?)```", GUIDE, re.S)[1]
        self.assertIn(excerpt, (ROOT / "examples/guide/transposed_sum.s").read_text())


if __name__ == "__main__":
    unittest.main()
