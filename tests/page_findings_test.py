"""The page's findings are those of verify-waits, with their margins, their repairs and a hand-off's missing links."""
import re
import unittest

from black_box import ROOT
from hand_off_tools import compile_hip
from launched_kernel import kernel
from page_browser import GUIDE, TARGET, PageTest, in_firefox_too


class FindingsTest(PageTest):
    def assert_findings_of_verify_waits(self, path):
        self.load_file(path, status=(0, 1))
        found = self.findings((0, 1), path, "--sort=risk")
        self.assertTrue(found)
        counts = [(sum(one["severity"] == severity for one in found), severity) for severity in ("error", "warning")]
        self.assertEqual(re.findall(r"(\d+) (error|warning)", self.text("#alerts")), [(str(n), severity) for n, severity in counts if n])
        margins = ["" if one["margin_cycles"] is None else f"margin {one['margin_cycles']:,}" for one in found]
        self.assertEqual(self.texts("#findings .entry:has(.error, .warning)"),
                         [f"line {one['line']}{one['rule']}{margin}" for one, margin in zip(found, margins)])
        return found

    @in_firefox_too
    def test_the_guides_kernel_has_two_errors_with_their_margins(self):
        wait, race = self.assert_findings_of_verify_waits(GUIDE)
        self.assertEqual(self.text(".chosen + .remark .margin"),
                         f"Margin {wait['margin_cycles']} cycles: the earlier operation must be that much later than usual.")
        self.assertEqual(self.texts("#selection .stale a"), ["line 21", "line 25"])
        self.search("line 25")
        self.assertIn(f"Margin {race['margin_cycles']} cycles: the earlier access must lag", self.text(".chosen + .remark .margin"))

    def test_the_least_margin_comes_first(self):
        late_use = "ds_read_b32 v1, v0\n" + "v_mov_b32 v9, 0\n" * 50 + "v_mov_b32 v2, v1\n"
        self.write("k.s", TARGET + f"k:\n{late_use}global_load_dword v3, v0, s[0:1]\nv_mov_b32 v4, v3\ns_endpgm\n")
        self.assertEqual([one["line"] for one in self.assert_findings_of_verify_waits("k.s")], [56, 54])
        self.assertEqual(self.chosen(), "56")

    def test_what_only_a_made_up_launch_finds_is_there_with_its_command(self):
        body = "s_load_dwordx2 s[4:5], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\n"
        self.write("k.s", kernel(body + "global_store_dword v1, v2, s[4:5]", lds=1024))
        [finding] = self.assert_findings_of_verify_waits("k.s")
        self.assertEqual(finding["rule"], "unset-lds")
        self.assertIn(f"to repeat it: {self.text('#selection .command')}\n", self.run_tool((0, 1), "verify-waits", "k.s").stdout)

    @in_firefox_too
    def test_a_hand_off_shows_each_missing_link_where_it_belongs(self):
        compile_hip(ROOT / "tests/hand_offs/two_stage_reduction.hip", "gfx942", self.folder / "k.s", "-DMISTAKE=1")
        source = (self.folder / "k.s").read_text()
        self.assert_findings_of_verify_waits("k.s")
        self.assertEqual(re.sub(r"\d+", "N", self.text(".step")), "wait\nwrite-back\nflag or barrier\ninvalidate missing after line N")
        self.write("k.s", re.sub(r".*buffer_wbl2.*\n", "", source))
        [finding] = self.assert_findings_of_verify_waits("k.s")
        flag, wait = re.findall(r"at line (\d+)", finding["message"])
        self.assertEqual(self.texts(".step.missing"), [f"write-back missing before line {flag}", f"invalidate missing after line {wait}"])
        self.find(".step.missing a").click()
        self.assertIn("global_atomic", self.text(".chosen .text"))
        self.assertIn(f"for the global-race at line {finding['line']}: insert buffer_wbl2 sc1", self.text(".chosen + .remark"))

    def test_findings_stand_under_their_lines(self):
        self.load(TARGET + "k:\nglobal_load_dword v1, v0, s[0:1]\nv_mov_b32 v2, v1\ns_endpgm\n", status=1)
        self.assertRegex(self.text("#rows .text"), r"v2, v1\nerror: missing-wait .*line 3.*\ns_endpgm")
        self.assertEqual(self.texts("#selection .repair"), ["line 4: insert s_waitcnt vmcnt(0) before this line"])
        self.load(TARGET + "k:\nv_mov_b32 v2, v1\ns_waitcnt vmcnt(0)\ns_endpgm\n")
        self.assertRegex(self.text("#rows .text"), r"vmcnt\(0\)\nperf: redundant-wait .*\ns_endpgm")

    def test_a_stale_read_that_no_finding_explains_is_shown_and_not_counted(self):
        self.load(TARGET + "k:\nglobal_load_dword v1, v0, s[0:1]\nv_mov_b32 v2, v1 ; wavecnt: ignore=missing-wait\ns_endpgm\n", status=1)
        self.assertEqual(self.text("#alerts"), "In this run, at line 4: v1 is stale: it is read while line 3 is in flight.")
        self.assertEqual(self.texts("#findings .entry"), [])
        self.assertIn("v1 is stale", self.text(".chosen + .remark.error"))

    def test_a_search_for_races_that_is_not_complete_says_so(self):
        body = "s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nglobal_load_dword v1, v0, s[4:5]\ns_waitcnt vmcnt(0)\n"
        self.load(kernel(body + "ds_write_b32 v1, v0\nds_read_b32 v2, v0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v2", lds=1024))
        self.assertRegex(self.text("#findings"), "Assumed in the search for LDS races.*address")

    def test_an_error_in_a_callee_is_named_in_the_header_and_the_selector(self):
        caller = ".type {0},@function\n{0}:\ns_cmp_eq_u32 0, 0\ns_cbranch_scc1 1\n{1}\ns_endpgm\n"
        callee = ".type helper,@function\nhelper:\ns_waitcnt 0\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_waitcnt 0\ns_setpc_b64 s[30:31]\n"
        source = TARGET + caller.format("clean", "s_nop 0") + caller.format("faulty", "s_call_b64 s[30:31], helper") + callee
        self.load(source.replace("s_cmp_eq_u32 0, 0", "s_cmp_eq_u32 s4, 0"), status=(0, 1))
        self.assertEqual([text.startswith("⚠") for text in self.texts("option")], [False, True])
        self.assertEqual((self.kernel(), self.chosen()), ("faulty", "18"))
        self.choose_kernel(0)
        self.assertEqual(self.text("#alerts"), "The input has 1 error in other functions.")
        self.find("#alerts a").click()
        self.assertEqual((self.kernel(), self.chosen()), ("faulty", "18"))
        self.load_file("k.s", "--kernel=faulty", status=(0, 1))
        self.assertRegex(self.text("#alerts"), r"error.* at line 18")
        self.assertIn("missing-wait", self.text("#findings"))

    def test_a_finding_in_a_macro_names_its_file_its_use_and_its_repair(self):
        self.write("use.inc", ".macro USE r\nv_mov_b32 v9, \\r\n.endm\n")
        self.load(TARGET + '.include "use.inc"\nk:\nds_read_b32 v1, v0\nUSE v1\ns_endpgm\n', status=1)
        self.assertIn("line 2 of use.inc", self.text("#selection h2"))
        self.assertIn("line 5: expanded from USE hereUSE v1", self.text("#selection"))
        self.assertRegex(self.text("#selection .repair"), r"^line .*: insert s_waitcnt lgkmcnt\(0\) before this line")

    def test_a_macros_lines_are_shown_with_their_arguments(self):
        macros = ".macro LOAD r\nds_read_b32 \\r, v0\n.endm\n.macro USE r\nv_mov_b32 v9, \\r\n.endm\n"
        self.load(TARGET + macros + "k:\nLOAD v3\nUSE v2\nLOAD v1\nUSE v1\ns_endpgm\n", status=1)
        self.assertEqual(self.texts("#selection .quoted"), ["v_mov_b32 v9, v1", "USE v1", "ds_read_b32 v1, v0"])
        self.assertIn("ds_read_b32 \\r, v0  ; first as ds_read_b32 v3, v0", self.text("#rows .text"))

    def test_a_race_is_shown_at_both_accesses(self):
        body = "k:\nv_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\nds_write_b32 v1, v0\nds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\n"
        self.load(TARGET + body + "global_store_dword v1, v3, s[0:1]\ns_endpgm\n", "--workgroup-size=128")
        self.assertRegex(self.text("#rows .text"), r"ds_write_b32 v1, v0\nlds-race races with line 6: wave \d's write is here\n")
        self.assertEqual(self.texts("#selection .quoted"), ["ds_read_b32 v3, v2", "ds_write_b32 v1, v0"])
        self.assertEqual(self.text(".awaited .number"), "5")


if __name__ == "__main__":
    unittest.main()
