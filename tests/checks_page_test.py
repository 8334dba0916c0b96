#!/usr/bin/env python3
"""Runs the example of each rule in docs/checks.md, before and after its cure. $WAVECNT is the program's path."""
import json
import re
import shlex
import unittest

from black_box import ROOT, BlackBoxTest
from manual_text import blocks, is_shown_by, steps

SECTIONS = dict(re.findall(r"^### (.*)\n((?:(?!##).*\n)*)", (ROOT / "docs/checks.md").read_text(), re.M))


def side_of(diff, sign):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in (" ", sign))


class ChecksPageTest(BlackBoxTest):
    def rules_found(self, arguments):
        report = self.json((0, 1, 3), *arguments)
        return {finding["rule"] for file in report["files"] for finding in file["findings"]}

    def test_every_rule_has_a_section(self):
        self.assertCountEqual(SECTIONS, self.run_tool(0, "explain").stdout.split())

    def test_each_kernel_gets_its_report_and_is_clean_once_cured(self):
        for rule, section in SECTIONS.items():
            with self.subTest(rule):
                [kernel], [(command, shown)], [cure] = blocks(section, "asm"), steps(section), blocks(section, "diff")
                arguments = shlex.split(command)[1:]
                self.write("k.s", kernel)
                output = self.run_tool((0, 1, 3), *arguments).stdout
                self.assertTrue(is_shown_by(shown, output), output)
                self.assertIn(f"[{rule}]", shown)
                self.assertEqual(self.rules_found(arguments), {rule})

                self.assertEqual(kernel.count(side_of(cure, "-")), 1, "the cure must fit one place")
                self.write("k.s", kernel.replace(side_of(cure, "-"), side_of(cure, "+")))
                self.assertEqual(self.rules_found(arguments), set())
                self.run_tool(0, *arguments)

    def test_explain_prints_the_section(self):
        for rule, section in SECTIONS.items():
            with self.subTest(rule):
                plain = re.sub(r"^```.*|`|\*\*", "", re.sub(r"\[([^][]*)\]\(.*?\)", r"\1", section), flags=re.M)
                printed, _, _ = self.run_tool(0, "explain", rule).stdout.partition("\nIts hazards")
                self.assertEqual(printed.split(), [rule, *plain.split()])

    def test_sarif_describes_each_rule_in_the_same_words(self):
        self.write("k.s", "s_endpgm\n")
        report = json.loads(self.run_tool(0, "verify-waits", "--mcpu=gfx942", "--format=sarif", "k.s").stdout)
        rules = {rule["id"]: rule for rule in report["runs"][0]["tool"]["driver"]["rules"]}
        for name, rule in rules.items():
            with self.subTest(name):
                said = " ".join(self.run_tool(0, "explain", name).stdout.split())
                title, cause, cure = (rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
                self.assertTrue(all(text.endswith(".") for text in (title, cause, cure)))
                self.assertTrue(said.startswith(f"{name} {title} "))
                self.assertIn(f" Cause: {cause} Cure: {cure}", said)
                self.assertIn(rule["defaultConfiguration"]["level"], ("error", "warning", "note"))
        levels = [rules[name]["defaultConfiguration"]["level"] for name in ("missing-wait", "barrier-wait", "loop-wait")]
        self.assertEqual(levels, ["error", "warning", "note"])


if __name__ == "__main__":
    unittest.main()
