#!/usr/bin/env python3
"""The commands and their options."""
import os
import re
import subprocess
import unittest
from pathlib import Path

from black_box import ROOT, BlackBoxTest

EXAMPLES = ROOT / "traces" / "examples"
TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"\n'
FAULTY = TARGET + """k:
  global_load_b32 v4, v0, s[0:1] ; caf\xe9
.Lloop:
  s_wait_loadcnt 0x2
  v_fmac_f32 v10, v4, v5
  global_load_b32 v4, v0, s[0:1]
  global_store_b32 v0, v10, s[0:1]
  s_cbranch_scc1 .Lloop
  s_endpgm
"""
REPAIRED = FAULTY.replace("0x2", "0x0")


class CommandLineTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        self.write("bad.s", FAULTY)
        self.write("good.s", REPAIRED)

    def test_a_finding_reads_like_a_compilers(self):
        self.write("loop.s", FAULTY.replace("  global_load_b32 v4, v0, s[0:1] ;", ";").replace(
            "global_store_b32 v0, v10", "global_load_b32 v6, v0").replace("s_cbranch", "s_wait_loadcnt 0x5\n  s_cbranch"))
        self.assertEqual(self.run_tool(1, "verify-waits", "loop.s").stdout.splitlines()[:6], [
            "loop.s:6:3: error: v4 is read while its load may be in flight [missing-wait]",
            "    6 |   v_fmac_f32 v10, v4, v5",
            "      |                   ^~",
            "loop.s:7:3: note: loaded here, on the path back through .Lloop; 1 younger operation follows it on loadcnt",
            "loop.s:6:3: note: margin -837 cycles: the earlier operation is usually still in flight here",
            "loop.s:5:3: help: change this wait to s_wait_loadcnt 0x1"])

    def test_words_are_shown_decoded(self):
        self.write("words.s", ".long 0xd86c0000, 0x01000000\n.long 0x7e040301\n")
        lines = self.run_tool(1, "verify-waits", "--mcpu=gfx942", "words.s").stdout.splitlines()
        self.assertEqual(lines[3], "words.s:2:1: note: this is v_mov_b32_e32 v2, v1")
        self.assertRegex(lines[4], r"^words.s:1:1: note: loaded here.*\(ds_read_b32 v1, v0\)$")

    def test_json_has_the_keys_that_scripts_use(self):
        report = self.json(1, "verify-waits", "bad.s")
        file = report["files"][0]
        self.assertEqual((report["schema_version"], file["path"], file["target"], file["functions"], file["instructions"]),
                         (1, "bad.s", "gfx1200", 1, 7))
        finding = file["findings"][0]
        self.assertEqual([finding[key] for key in ("rule", "severity", "function", "line", "address", "fix")],
                         ["missing-wait", "error", "k", 6, 16, "s_wait_loadcnt 0x0"])
        self.assertIn(finding["producer"]["line"], (3, 7))

    def test_exit_codes(self):
        self.write("unknown.s", TARGET + ".long 0xffffffff\n")
        self.write("warned.s", TARGET + "ds_store_b32 v0, v1\ns_barrier_signal -1\n")
        self.write("slow.s", TARGET + "v_mov_b32 v1, v0\nv_mov_b32 v2, v1\n")
        for status, arguments in ((0, "good.s"), (3, "good.s unknown.s"), (1, "unknown.s bad.s"), (0, "warned.s"),
                                  (1, "warned.s --fail-on warning"), (0, "slow.s --perf"), (1, "slow.s --fail-on perf"),
                                  (0, "bad.s --disable missing-wait,missing-nop"), (2, "bad.s --disable nonsense"),
                                  (2, "bad.s --kernel other"), (1, "bad.s --kernel ?"), (2, "--nonsense good.s"), (2, "")):
            with self.subTest(arguments):
                self.run_tool(status, "verify-waits", *arguments.split())

    def test_a_bad_input_does_not_stop_the_others(self):
        self.write("empty.s", "")
        run = self.run_tool(2, "verify-waits", "absent.s", "empty.s", "bad.s")
        self.assertEqual([line.split(":")[0] for line in run.stderr.splitlines()], ["absent.s", "empty.s"])
        self.assertIn("[missing-wait]", run.stdout)

    def test_directories_give_the_same_output_on_any_number_of_threads(self):
        one, four = (self.run_tool(1, "verify-waits", "-j", jobs, ".").stdout for jobs in "14")
        self.assertEqual(one, four)
        self.assertIn("in 2 files", one)

    def test_options_as_llvm_mc_takes_them(self):
        self.write("inc/body.inc", "ds_read_b32 v[n], v0\nv_cndmask_b32 v2, v0, v1, vcc\n")
        self.write("main.s", '.include "body.inc"\n')
        options = ["-mcpu=gfx1030", "-mattr=+wavefrontsize64", "-I", "inc"]
        self.run_tool(0, "verify-waits", *options, "--defsym", "n=3", "main.s")
        self.assertIn("main.s:1:1: note: included from here", self.run_tool(1, "verify-waits", *options, "-defsym=n=1", "main.s").stdout)
        self.assertIn("inc/body.inc:2: it is in an included file", self.run_tool(1, "fix-waits", *options, "-defsym=n=1", "main.s").stderr)

    def test_a_repair_keeps_the_encoding_and_the_line_ends(self):
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "latin-1"):
            for end in ("\n", "\r\n"):
                with self.subTest(encoding=encoding, end=end):
                    path = self.write("odd name.s", FAULTY.replace("\n", end).rstrip(), encoding)
                    self.run_tool(0, "fix-waits", "--in-place", path)
                    self.assertEqual(path.read_bytes(), REPAIRED.replace("\n", end).rstrip().encode(encoding))

    def test_files_as_people_save_them_give_the_same_findings(self):
        def findings(path):
            return [(f["rule"], f["line"], f["column"], f["producer"]["line"], f["fix"]) for f in self.findings(1, "--", path)]
        upper = re.sub(r"(?m)^  \w+", lambda mnemonic: mnemonic[0].upper(), FAULTY)
        for name, text, encoding in (("crlf.s", FAULTY.replace("\n", "\r\n"), "utf-8"), ("mark.s", FAULTY, "utf-8-sig"),
                                     ("wide.s", FAULTY, "utf-16"), ("big.s", "\ufeff" + FAULTY, "utf-16-be"),
                                     ("latin.s", FAULTY, "latin-1"), ("upper.s", upper, "utf-8"), ("cut.s", FAULTY.rstrip(), "utf-8"),
                                     ("-\u65e5\u672c 'a'\n[*].co", FAULTY, "utf-8"), (os.fsdecode(b"caf\xe9"), FAULTY, "utf-8")):
            with self.subTest(ascii(name)):
                self.write(name, text, encoding)
                self.assertEqual(findings(name), findings("bad.s"))

    def test_standard_input(self):
        self.assertEqual(self.run_tool(0, "fix-waits", "-", input=FAULTY).stdout, REPAIRED)

    def test_in_place_keeps_the_mode_and_the_link(self):
        (self.folder / "bad.s").chmod(0o640)
        (self.folder / "link.s").symlink_to("bad.s")
        self.run_tool(0, "fix-waits", "--in-place", "link.s")
        self.assertTrue((self.folder / "link.s").is_symlink())
        self.assertEqual((self.folder / "bad.s").read_text(), REPAIRED)
        self.assertEqual((self.folder / "bad.s").stat().st_mode & 0o777, 0o640)

    def test_git_applies_the_diff(self):
        path = self.write("sub dir/a b.s", FAULTY.replace("  s_wait_loadcnt 0x2\n", "") + "x:\nds_load_b32 v1, v0\nv_mov_b32 v2, v1")
        repaired = self.run_tool(0, "fix-waits", path).stdout
        subprocess.run(["git", "apply"], input=self.run_tool(0, "fix-waits", "--diff", path).stdout, cwd=self.folder, text=True, check=True)
        self.assertEqual(path.read_text(), repaired)

    def test_control_characters_do_not_reach_the_terminal(self):
        self.write("escape.s", FAULTY.replace("v4, v5", "v4, v5 ; \x1b[2J"))
        self.assertNotIn("\x1b", self.run_tool(1, "verify-waits", "escape.s").stdout)

    def test_simulate_reports_and_limits(self):
        kernel = self.json(0, "simulate", "--trip", ".Lloop=5", "good.s")["kernels"][0]
        self.assertEqual((kernel["name"], kernel["target"], kernel["instructions"]), ("k", "gfx1200", 27))
        self.assertEqual(sum(line["stall_cycles"] for line in kernel["lines"]), sum(kernel["stalls"].values()))
        self.run_tool(0, "simulate", "--trip", ".Lloop=5", "--max-cycles", str(kernel["cycles"]), "good.s")
        self.run_tool(1, "simulate", "--trip", ".Lloop=5", "--max-cycles", str(kernel["cycles"] - 1), "good.s")
        self.assertIn("bad.s:6: error: v4 is stale", self.run_tool(1, "simulate", "bad.s").stdout)
        self.run_tool(2, "simulate", "--trip", "k=5", "good.s")

    def test_a_model_file_overrides_timing(self):
        def cycles(*arguments):
            return self.json(0, "simulate", "good.s", *arguments)["kernels"][0]["cycles"]
        self.write("same.json", self.run_tool(0, "model", "gfx1200").stdout)
        self.write("slow.json", '{"parameters": {"vmem_default_latency": 5000}}')
        self.assertEqual(cycles("--model", "same.json"), cycles())
        self.assertGreater(cycles("--model", "slow.json"), 2 * cycles())
        for text in ("{", "[]", '{"parameters": {"speed": 1}}', '{"parameters": {"simds": 0}}', "[" * 100000):
            self.write("bad.json", text)
            self.assertIn("bad.json: error", self.run_tool(2, "simulate", "good.s", "--model", "bad.json").stderr)

    def test_replay_and_issue_log(self):
        self.write("paths.csv", "wave,simd,start_cycle,line\r\n7,0,100,7\r\n7,0,100,5\r\n2,1,0,10\r\n")
        self.run_tool(0, "simulate", "good.s", "--replay", "paths.csv", "--issue-log", "log.csv")
        rows = [row.split(",") for row in (self.folder / "log.csv").read_text().split()]
        self.assertEqual([row[:2] for row in rows], [["wave", "line"], ["7", "7"], ["7", "5"], ["2", "10"]])
        self.assertEqual(rows[1][2], "100")
        self.assertGreater(int(rows[2][2]), 200)
        self.write("paths.csv", "wave,simd,start_cycle,line\n0,0,0,4\n")
        self.assertIn("paths.csv:2: error: line 4", self.run_tool(2, "simulate", "good.s", "--replay", "paths.csv").stderr)

    def test_compare(self):
        self.write("far.s", REPAIRED.replace("v4, v0, s[0:1]\n", "v4, v0, s[0:1] ; wavecnt: hit=dram\n"))
        change = self.json(0, "simulate", "far.s", "--compare", "good.s")["comparisons"][0]
        self.assertLess(change["cycles"]["after"], change["cycles"]["before"])
        self.assertEqual(change["stalls"][0]["name"], "loadcnt")

    def test_a_loop_wait_is_priced_ranked_and_optimised_away(self):
        case = Path(__file__).parent / "cases" / "ds-preheader-flush.bad.s"
        self.write("loop.s", case.read_text().replace("s_mov_b32 s4, 64", "s_mov_b32 s4, 64\n\ts_nop 3"))
        findings = self.json(0, "verify-waits", "--perf", "--sort", "cost", "loop.s")["files"][0]["findings"]
        self.assertEqual([(finding["rule"], finding["per_iteration"]) for finding in findings[:2]],
                         [("loop-wait", True), ("redundant-nop", False)])
        self.assertGreater(findings[0]["cycles"], 0)
        self.assertIn("simulated cycles", self.run_tool(0, "fix-waits", "--optimize", "loop.s", "-o", "fast.s").stderr)
        cycles = self.json(0, "simulate", "loop.s", "--compare", "fast.s")["comparisons"][0]["cycles"]
        self.assertLess(cycles["after"], cycles["before"] - 64)

    def test_an_annotation_for_the_simulator_does_not_stop_a_check(self):
        self.write("k.s", FAULTY.replace("k:", "k: ; wavecnt: arg.K=4\n  s_nop 0"))
        run = self.run_tool(1, "verify-waits", "--perf", "k.s")
        self.assertIn("[missing-wait]", run.stdout)
        self.assertIn("no cost", run.stderr)
        self.run_tool(0, "fix-waits", "--optimize", "k.s")

    def test_explain(self):
        self.assertIn("\n  mfma-result ", self.run_tool(0, "explain", "missing-nop").stdout)
        self.run_tool(2, "explain", "nonsense")

    def test_the_examples_are_clean_and_run(self):
        self.run_tool(0, "verify-waits", "--fail-on", "warning", EXAMPLES)
        for path in EXAMPLES.glob("*.s"):
            self.assertIn("cycles per iteration", self.run_tool(0, "simulate", path).stdout)


if __name__ == "__main__":
    unittest.main()
