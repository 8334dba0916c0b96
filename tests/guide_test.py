#!/usr/bin/env python3
"""Runs the commands in the console blocks of each page, and compares what they print. $WAVECNT is the program's path.

stored_triton.py stands in for Triton. checks_page_test.py has docs/checks.md.
"""
import shlex
import unittest

from black_box import ROOT, BlackBoxTest
from manual_text import blocks, is_shown_by, outputs_of, steps

PAGES = [path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if path.name != "checks.md"]
GUIDES = {"guide.md": ("asm", "transposed_sum.s"), "guide-hip.md": ("cpp", "product.hip"), "guide-triton.md": ("python", "row_sums.py")}


def without_triton(command):
    return command.replace("python3 row_sums.py", f"python3 {shlex.quote(str(ROOT / 'tests/stored_triton.py'))} row_sums.py")


class GuideTest(BlackBoxTest):
    def test_commands_print_what_their_page_shows(self):
        for page in PAGES:
            with self.subTest(page.name):
                shown = steps(page.read_text())
                self.assertTrue(shown or page.name not in GUIDES)
                checkout = self.folder / page.stem
                (checkout / "build").mkdir(parents=True)
                (checkout / "examples").symlink_to(ROOT / "examples")
                outputs = outputs_of([without_triton(command) for command, _ in shown], checkout)
                for (command, expected), output in zip(shown, outputs, strict=True):
                    self.assertTrue(is_shown_by(expected, output), f"$ {command}\n{output}")

    def test_each_guide_opens_with_a_part_of_its_kernel(self):
        for page, (language, kernel) in GUIDES.items():
            excerpt = blocks((ROOT / "docs" / page).read_text(), language)[0]
            self.assertIn(excerpt, (ROOT / "examples/guide" / kernel).read_text())


if __name__ == "__main__":
    unittest.main()
