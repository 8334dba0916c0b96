#!/usr/bin/env python3
"""What a CI job reads: SARIF, baselines and JSON. Also what only a terminal gets."""
import json
import os
import pty
import subprocess
import time
import unittest
from urllib.parse import unquote

import jsonschema

from binaries_test import LOAD, USE, bundle, kernel
from black_box import ROOT, WAVECNT, BlackBoxTest, target

FAULT = LOAD + USE
FAULTY = target("gfx900") + "k:\n" + FAULT + "  s_endpgm\n"
IN_MACRO = target("gfx900") + ".macro use\n" + USE + ".endm\n" + LOAD + "  use\n"


class SchemaTest(BlackBoxTest):
    def test_real_reports_are_valid_and_a_broken_one_is_not(self):
        schema = json.loads((ROOT / "docs/schemas/verify.schema.json").read_text())
        jsonschema.Draft202012Validator.check_schema(schema)
        code = self.assemble("k", "gfx900", kernel("k", FAULT), "-g").read_bytes()
        self.write("fat.bin", bundle([("gfx900", code), ("gfx900", self.assemble("plain", "gfx900", FAULTY).read_bytes())]))
        self.write("macro.s", IN_MACRO)
        report = self.json(2, "verify-waits", "--perf", "fat.bin", "macro.s", "absent.s", ROOT / "tests/cases")
        jsonschema.validate(report, schema)
        findings = [finding for file in report["files"] for finding in file["findings"]]
        self.assertEqual({finding["severity"] for finding in findings}, {"error", "warning", "perf", "note"})
        self.assertEqual(set().union(*findings), set(schema["$defs"]["finding"]["properties"]) | set(schema["$defs"]["place"]["required"]))
        next(finding for finding in findings if finding["producer"])["producer"]["line"] = "6"
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, report, schema)


class SarifTest(BlackBoxTest):
    def run_of(self, status, *arguments):
        log = json.loads(self.run_tool(status, "verify-waits", "--format", "sarif", *arguments).stdout)
        self.assertEqual(log["version"], "2.1.0")
        return log["runs"][0]

    def apply(self, fix):
        change, = fix["artifactChanges"]
        path = self.folder / unquote(change["artifactLocation"]["uri"])
        text = path.read_bytes().decode()
        lines = text.splitlines(True)
        for replacement in reversed(change["replacements"]):
            region = replacement["deletedRegion"]
            begin, end = (sum(map(len, lines[:region[side + "Line"] - 1])) + region[side + "Column"] - 1 for side in ("start", "end"))
            text = text[:begin] + replacement["insertedContent"]["text"] + text[end:]
        path.write_bytes(text.encode())

    def test_a_result_has_what_code_scanning_needs(self):
        path = self.write("my kernels/a#1.s", IN_MACRO)
        run = self.run_of(1, path)
        result, = run["results"]
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        self.assertEqual((rule["id"], result["ruleId"], result["level"]), ("missing-wait", "missing-wait", "error"))
        self.assertTrue(all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help")))
        self.assertEqual(result["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "my%20kernels/a%231.s"}, "region": {"startLine": 3, "startColumn": 17, "endColumn": 19}})
        self.assertEqual([place["physicalLocation"]["region"]["startLine"] for place in result["relatedLocations"]], [5, 6])
        self.write(path, "\n\n" + IN_MACRO)
        self.assertEqual(self.run_of(1, path)["results"][0]["partialFingerprints"], result["partialFingerprints"])

    def test_a_fix_does_what_fix_waits_does(self):
        loose = FAULTY.replace(USE, "/* \u65e5\u672c */ s_waitcnt vmcnt(0) ; why\n" + USE)
        for text in (FAULTY, FAULTY.replace("\n", "\r\n"), IN_MACRO, loose, FAULTY.replace(USE, "here:" + USE)):
            path = self.write("k.s", text)
            self.run_tool(0, "fix-waits", "k.s", "-o", "expected.s")
            self.apply(self.run_of(1, "k.s")["results"][0]["fixes"][0])
            self.assertEqual(path.read_bytes(), (self.folder / "expected.s").read_bytes())

    def test_a_needless_wait_has_a_fix_too(self):
        path = self.write("k.s", FAULTY.replace(USE, "  s_waitcnt lgkmcnt(0)\n" * 2 + USE))
        self.apply(self.run_of(0, "--perf", "k.s")["results"][0]["fixes"][0])
        self.assertEqual(path.read_text().count("s_waitcnt"), 1)

    def test_no_fix_is_offered_that_would_break_a_counted_branch(self):
        self.write("k.s", FAULTY.replace(USE, "  s_cbranch_execz 1\n" + USE))
        self.assertNotIn("fixes", self.run_of(1, "k.s")["results"][0])

    def test_binaries_and_unreadable_files(self):
        self.assemble("k", "gfx900", FAULTY)
        run = self.run_of(2, "k.o", "absent.s")
        self.assertEqual(run["results"][0]["locations"][0]["physicalLocation"]["address"], {"absoluteAddress": 8})
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.assertIn("absent.s", run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"])


class BaselineTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        self.write("src/k.s", FAULTY)
        self.run_tool(0, "verify-waits", "src", "--write-baseline", "base.json")

    def new_lines(self, status, text):
        self.write("src/k.s", text)
        return [finding["line"] for finding in self.findings(status, "src", "--baseline", "base.json")]

    def test_it_survives_moved_lines_and_new_spacing(self):
        self.assertEqual(self.new_lines(0, "; new\n\n" + FAULTY.replace("k:\n", "k:\n  s_nop 0\n").replace("v1, s4", "\tv1,s4 ; x")), [])
        self.assertIn("1 finding in the baseline", self.run_tool(0, "verify-waits", "src", "--baseline", "base.json").stdout)

    def test_a_new_finding_fails_even_if_it_looks_like_an_old_one(self):
        self.assertEqual(self.new_lines(1, FAULTY.replace("k:\n", "k:\n" + FAULT)), [4])
        self.assertEqual(self.new_lines(1, FAULTY.replace("v1, s4", "v2, s4")), [4])
        self.write("src/other.s", FAULTY)
        self.assertEqual(self.new_lines(1, FAULTY), [4])

    def test_it_holds_from_any_folder(self):
        self.run_tool(0, "verify-waits", self.folder / "src/k.s", "--baseline", "../base.json", cwd=self.folder / "src")

    def test_a_stored_baseline_of_version_1_still_opens(self):
        self.write("src/k.s", FAULTY.replace("k:\n", "k:\n" + FAULT))
        self.assertEqual([f["line"] for f in self.findings(1, "src", "--baseline", ROOT / "tests/stored/baseline-1.json")], [4])

    def test_a_failed_run_leaves_it_alone(self):
        before = (self.folder / "base.json").read_text()
        self.run_tool(2, "verify-waits", "absent.s", "--write-baseline", "base.json")
        self.assertEqual((self.folder / "base.json").read_text(), before)

    def test_it_replaces_nothing_else(self):
        self.run_tool(2, "verify-waits", "src", "--write-baseline", "src/k.s")
        self.assertEqual((self.folder / "src/k.s").read_text(), FAULTY)

    def test_a_bad_one_is_an_error(self):
        for text, reason in (("{\n<<<<<<< HEAD", "base.json:2: "), ("[]", "not a baseline"), ("[" * 100000, "nests"),
                             ('{"baseline_version": 2}', "version 2"), ('{"baseline_version": 1, "findings": [{}]}', "not found")):
            self.write("base.json", text)
            self.assertIn(reason, self.run_tool(2, "verify-waits", "src", "--baseline", "base.json").stderr)


class TerminalTest(BlackBoxTest):
    def on_terminal(self, *arguments, slow_input=None, **variables):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        with subprocess.Popen([WAVECNT, *arguments], cwd=self.folder, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs,
                              env=environment) as run:
            if slow_input:
                # More than a pipe holds, so that the pause starts once the program is reading.
                run.stdin.write(slow_input.encode() + b"\n" * (1 << 20))
                time.sleep(1)
        os.close(theirs)
        shown = os.read(ours, 1 << 16).decode()
        os.close(ours)
        return shown

    def test_colour(self):
        self.write("k.s", FAULTY)
        for command in ("verify-waits", "simulate"):
            self.assertIn("\x1b[1;31m", self.on_terminal(command, "k.s"))
            self.assertNotIn("\x1b", self.on_terminal(command, "k.s", NO_COLOR="1"))
            self.assertNotIn("\x1b", self.on_terminal(command, "k.s", "--color", "never"))
            self.assertNotIn("\x1b", self.run_tool(1, command, "k.s").stdout)
            self.assertIn("\x1b", self.run_tool(1, command, "k.s", "--color", "always").stdout)

    def test_a_long_run_shows_progress(self):
        self.write("k.s", FAULTY)
        self.assertIn("\rchecking:", self.on_terminal("verify-waits", "-j1", "k.s", "-", slow_input=FAULTY))


if __name__ == "__main__":
    unittest.main()
