"""What makes a long report worth reading: evidence, names, order, groups, the table, and the limits of each format."""
import json
import os
import re
import subprocess
import unittest

import kernel_text
from black_box import WAVECNT, BlackBoxTest, target

MASK = "  v_cmp_lt_u32 vcc, v1, v2\n  v_cndmask_b32 v3, v1, v2, vcc\n"
CLAUSE = "  s_load_dword s6, s[4:5], 0x8\n  s_load_dwordx2 s[4:5], s[4:5], 0x0\n  s_waitcnt lgkmcnt(0)\n"
DPP = "  v_mov_b32 v4, 0\n  v_mov_b32_dpp v5, v4 row_shr:1\n"
BARRIER = "  ds_write_b32 v0, v1\n  s_barrier\n"


def kernel(body, gpu="gfx942"):
    return target(gpu) + "k:\n" + body + "  s_endpgm\n"


def stale(apart, use="v_mov_b32 v7, v6"):
    return "  ds_read_b32 v6, v0\n" + "  s_mov_b32 s9, 0\n" * apart + f"  {use}\n"


class EvidenceTest(BlackBoxTest):
    def graded(self, status, *arguments):
        (file,) = self.json(status, "verify-waits", *arguments, "k.s")["files"]
        return [(f["hazard"], f["evidence"], f["severity"]) for f in file["findings"]], file["disputed"]

    def test_each_grade_by_default_and_with_strict(self):
        self.write("k.s", kernel(CLAUSE + MASK))
        self.assertEqual(self.graded(0), ([("soft-clause", "conditional", "warning")], 1))
        self.assertEqual(self.graded(1, "--strict"),
                         ([("soft-clause", "conditional", "error"), ("valu-sgpr-to-select-mask", "disputed", "error")], 0))
        self.assertEqual(self.graded(1, "--mattr=+xnack"), ([("soft-clause", "established", "error")], 1))
        self.assertEqual(self.graded(0, "--mattr=-xnack"), ([], 1))
        self.assertIn("1 disputed finding, which --strict shows", self.run_tool(0, "verify-waits", "k.s").stdout)

    def test_a_disputed_finding_hides_no_sure_one(self):
        self.write("k.s", kernel("  v_cmp_lt_u32 vcc, v1, v2\n  v_cndmask_b32 v3, v1, v2, vcc\n  v_add_u32 v4, vcc_lo, v1\n"))
        sure = ("valu-sgpr-to-valu", "established", "error")
        self.assertEqual(self.graded(1), ([sure], 1))
        self.assertIn(sure, self.graded(1, "--strict")[0])
        self.assertEqual(re.findall(r"s_nop.*", self.run_tool(0, "fix-waits", "k.s").stdout), ["s_nop 1"])

    def test_hazards_are_switched_by_name(self):
        self.write("k.s", kernel(MASK + DPP + stale(0)))
        mask, dpp, wait = "valu-sgpr-to-select-mask", "valu-vgpr-to-dpp", None
        for flags, expected, disputed in (
                (["--disable", dpp], [wait], 1),
                (["--disable", mask], [dpp, wait], 0),
                (["--disable", "valu-sgpr-to-valu"], [dpp, wait], 0),
                (["--enable", mask], [mask, dpp, wait], 0),
                (["--disable", "missing-nop,missing-wait", "--enable", dpp], [dpp], 0),
                (["--only", mask], [mask], 0),
                (["--only", "missing-wait"], [wait], 0)):
            findings, count = self.graded(1, *flags)
            self.assertEqual(([finding[0] for finding in findings], count), (expected, disputed), flags)
        self.assertIn("no rule or hazard is named 'mask'", self.run_tool(2, "verify-waits", "--disable", "mask", "k.s").stderr)

    def test_ignore_takes_a_hazard_and_spares_the_others(self):
        self.write("k.s", kernel(DPP[:-1] + " ; wavecnt: ignore=valu-vgpr-to-dpp\n" + DPP[:-1] + " ; wavecnt: ignore=mfma-result\n"))
        self.assertEqual([finding["line"] for finding in self.findings(1, "k.s")], [6])

    def test_a_repair_pads_every_grade_unless_it_is_disabled_and_an_optimisation_keeps_it(self):
        self.write("k.s", kernel(CLAUSE + MASK))
        self.run_tool(0, "fix-waits", "k.s", "-o", "fixed.s")
        self.assertEqual(self.findings(0, "--strict", "--enable", "redundant-nop", "fixed.s"), [])
        self.assertEqual(self.run_tool(0, "fix-waits", "--optimize", "fixed.s").stdout.count("s_nop"), 2)
        self.assertEqual(self.run_tool(0, "fix-waits", "--disable", "valu-sgpr-to-select-mask", "k.s").stdout.count("s_nop"), 1)

    def test_a_repair_says_which_edits_are_only_for_disputed_hazards(self):
        self.write("k.s", kernel(CLAUSE + MASK * 3))
        self.assertIn("k.s: 4 inserted, 0 changed, 0 removed\nk.s: 3 of these edits are only for disputed hazards, which --disable "
                      "valu-sgpr-to-select-mask leaves out\n", self.run_tool(0, "fix-waits", "k.s").stderr)
        self.assertEqual(self.run_tool(0, "fix-waits", "--disable", "valu-sgpr-to-select-mask", "k.s").stderr,
                         "k.s: 1 inserted, 0 changed, 0 removed\n")

    def test_a_guess_gives_way_only_to_the_race_that_takes_its_place(self):
        def rules(body):
            self.write("k.s", kernel_text.kernel("gfx942", f"v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\n{body}\nds_read_b32 v4, v20"))
            return [finding["rule"] for finding in self.findings(1, *kernel_text.ANY_VALUES, "k.s")]

        self.assertEqual(rules("ds_write_b32 v1, v0\ns_barrier\nds_read_b32 v3, v2"), ["lds-race"])
        self.assertEqual(rules("ds_write_b32 v1, v0\nds_read_b32 v3, v2\ns_barrier"), ["lds-race", "barrier-wait"])

    def test_explain_cites_the_source_of_a_grade(self):
        self.assertRegex(self.run_tool(0, "explain", "m0-to-buffer-load").stdout, r"(?s)Evidence: disputed.*Source: LLVM.*Table 11")

    def test_an_erratum_is_reported_and_left_while_the_rest_is_repaired(self):
        self.write("k.s", kernel("  v_lshlrev_b64 v[0:1], v7, v[2:3]\n" + stale(0, "v_mov_b32 v5, v6"), "gfx90a"))
        run = self.run_tool(1, "fix-waits", "k.s")
        self.assertIn("s_waitcnt lgkmcnt(0)", run.stdout)
        self.assertRegex(run.stderr, r"k.s:3:3: error: .*no wait cures this.*\[erratum\]")


class TextTest(BlackBoxTest):
    def heads(self, *arguments):
        text = self.run_tool(1, "verify-waits", *arguments).stdout
        return re.findall(r"(?m)^(\w+.s:\d+):\d+: (?:error|warning)", text), text

    def test_the_nearest_counter_fault_of_any_file_is_first(self):
        self.write("a.s", kernel(BARRIER + DPP + stale(9)))
        self.write("b.s", kernel(stale(2)))
        self.assertEqual(self.heads("a.s", "b.s")[0], ["b.s:6", "a.s:17", "a.s:6", "a.s:4"])
        self.assertEqual(self.heads("--sort", "line", "a.s", "b.s")[0], ["a.s:4", "a.s:6", "a.s:17", "b.s:6"])
        self.assertEqual([finding["cycles_apart"] for finding in self.findings(1, "a.s")], [4, None, 40])

    def test_like_findings_are_printed_once_by_their_nearest(self):
        self.write("k.s", kernel(stale(2) + stale(0) + stale(1) + stale(1, "v_add_f32 v7, v6, v6")))
        heads, text = self.heads("k.s")
        self.assertEqual(heads, ["k.s:8", "k.s:14"])
        self.assertIn("k.s: note: 2 more like this, at lines 6, 11; none has a smaller margin\n", text)
        self.assertIn("4 errors", text)
        self.assertEqual(len(self.heads("--all", "k.s")[0]), 4)
        groups = [finding["group"] for finding in self.findings(1, "k.s")]
        self.assertEqual([groups.index(group) for group in groups], [0, 0, 0, 3])

    def test_a_long_run_ends_with_true_totals_and_its_advice_works(self):
        self.write("a.s", kernel(stale(0) * 30 + DPP * 7 + MASK * 5))
        self.write("b.s", kernel(DPP * 2))
        text = self.heads("a.s", "b.s")[1]
        self.assertEqual([line.split() for line in re.findall(r"(?m)^ +\d+ +\d+  .*", text)],
                         [["30", "1", "error", "missing-wait"], ["9", "2", "error", "missing-nop", "valu-vgpr-to-dpp"],
                          ["5", "1", "disputed", "missing-nop", "valu-sgpr-to-select-mask"]])
        self.assertEqual(len(self.heads("--only", "valu-vgpr-to-dpp", "--all", "a.s", "b.s")[0]), 9)
        self.run_tool(0, "verify-waits", "--only", "valu-vgpr-to-dpp", "--write-baseline", "b.json", "a.s", "b.s")
        self.assertEqual({finding["rule"] for finding in self.findings(1, "--baseline", "b.json", "a.s", "b.s")}, {"missing-wait"})
        self.assertNotIn("--disable", self.heads("b.s")[1])

    def test_a_note_that_many_files_share_is_said_once(self):
        for name in "abc":
            self.write(f"in/{name}.s", kernel("", "gfx941"))
        self.assertRegex(self.run_tool(0, "verify-waits", "in").stderr, r"\Ain/a.s: note: gfx941 .*2 more\)\n\Z")


class SizeTest(BlackBoxTest):
    def test_sarif_keeps_the_most_serious_and_says_what_it_left_out(self):
        self.write("a.s", kernel(BARRIER * 100 + DPP * 6000))
        self.write("z.s", kernel(stale(0)))
        run = self.run_tool(1, "verify-waits", "--format", "sarif", "a.s", "z.s")
        (log,) = json.loads(run.stdout)["runs"]
        self.assertLess(len(run.stdout), 10_000_000)
        self.assertEqual([result["ruleId"] for result in log["results"]], ["missing-nop"] * 4999 + ["missing-wait"])
        for text in (run.stderr, log["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]):
            self.assertIn("5000 most serious of 6101 findings. It leaves out 1001 missing-nop, 100 barrier-wait", text)

    @unittest.skipIf(os.environ.get("WAVECNT_SANITIZE"), "a sanitizer keeps what has been freed")
    def test_json_does_not_keep_the_findings_of_files_that_are_done(self):
        self.write("k.s", kernel(DPP * 2000))

        def peak(files):
            command = [WAVECNT, "verify-waits", "-j", "2", "--format", "json", "-o", "out.json", *["k.s"] * files]
            process = subprocess.Popen(command, cwd=self.folder)
            usage = os.wait4(process.pid, 0)[2]
            process.returncode = 0
            return usage.ru_maxrss
        few, many = peak(2), peak(40)
        self.assertLess(many, 2 * few)
        self.assertEqual([len(file["findings"]) for file in json.loads((self.folder / "out.json").read_text())["files"]], [2000] * 40)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["k.s", "out.json"])


if __name__ == "__main__":
    unittest.main()
