"""The pages of `simulate --compare` and of `diff`."""
import unittest

from gates_test import CALL, EXCHANGE, FAULT, LOOP, RACE, USE, callee, functions
from launched_kernel import ARGUMENTS, kernel
from page_browser import FAR_LOAD, SECOND, PageTest, in_firefox_too, numbers_in

BODY = """s_mov_b32 s5, STEP
global_load_dword v1, v0, s[0:1] offset:16
global_load_dword v2, v0, s[2:3]
s_waitcnt vmcnt(0)
.Lagain:
v_add_f32 v3, v1, v1
s_barrier
.Lnext:
v_fma_f32 v4, v3, v3, v2
s_cbranch_scc1 .Lagain
"""
OLD = ".set STEP, 4\n" + functions(k="v_mov_b32 v9, 0\n" * 20 + BODY)
# What is replaced and by what; and the lines that then differ, in the old version and in the new.
EDITS = {
    "a number": ("offset:16", "offset:32", ["global_load_dword v1, v0, s[0:1] offset:16"], ["global_load_dword v1, v0, s[0:1] offset:32"]),
    "a register": ("v3, v1, v1", "v3, v1, v2", ["v_add_f32 v3, v1, v1"], ["v_add_f32 v3, v1, v2"]),
    "a modifier": ("v4, v3, v3", "v4, -v3, v3", ["v_fma_f32 v4, v3, v3, v2"], ["v_fma_f32 v4, -v3, v3, v2"]),
    "an opcode": ("v_add_f32", "v_sub_f32", ["v_add_f32 v3, v1, v1"], ["v_sub_f32 v3, v1, v1"]),
    "no barrier": ("s_barrier\n", "", ["s_barrier"], []),
    "a new barrier": (".Lagain:\n", ".Lagain:\ns_barrier\n", [], ["s_barrier"]),
    "a symbol": ("STEP, 4", "STEP, 8", ["s_mov_b32 s5, STEP"], ["s_mov_b32 s5, STEP (a symbol in it has another value)"]),
    "a target": ("scc1 .Lagain", "scc1 .Lnext", ["s_cbranch_scc1 .Lagain"], ["s_cbranch_scc1 .Lnext"]),
    "only a label": (".Lagain", ".Lrenamed", [], []),
    "only spaces": ("v3, v1, v1", " v3,v1,  v1", [], []),
}


class ComparisonTest(PageTest):
    def compare(self, old, new, *options, status=0):
        self.write("new.s", new)
        self.load(old, "--compare", "new.s", *options, status=status, name="old.s")

    def diff(self, old, new, *options, status=0):
        self.write("old.s", old)
        self.write("new.s", new)
        self.load_file("old.s", "new.s", *options, command="diff", status=status)

    def statements(self, selector):
        """Without labels, and without the links of branches."""
        words = "[...e.childNodes].filter(n => n.nodeName !== 'B' && !n.querySelector?.('a')).map(n => n.textContent).join('')"
        return [" ".join(text.split()) for text in self.each(selector, words)]

    @in_firefox_too
    def test_the_selector_marks_each_kernel_and_the_page_opens_on_the_broken_one(self):
        old = functions(same=USE, slow=USE, renumbered=USE, broken=USE, gone=USE, mended=FAULT)
        new = functions(same=USE, slow=USE + "s_sleep 99\n", renumbered=USE.replace("v2", "v3"), broken=FAULT, mended=USE, fresh=FAULT)
        self.compare(old, new, status=1)
        marks = ["unchanged: same", r"\+[\d.]+% time: slow", "changed: renumbered", "⚠ 1 new error: broken", "removed: gone",
                 "⚠ 1 error cured; had 1 error: mended"]
        self.assertRegex(self.text("option"), "^" + r" .*\n".join(marks))
        self.assertEqual((self.kernel(), self.text(".chosen .text")), ("broken", "v_mul_f32 v2, v1, v1"))
        self.assertRegex(self.text("#change"), "^This kernel: 1 new error")
        self.assertRegex(self.text(".chosen + .remark"), r"^new error at new.s:\d+: missing-wait .*Margin -\d+ cycles.*Repair")
        self.assertRegex(self.text("#other-functions"), "fresh: 1 new error.*missing-wait")
        self.choose_kernel(0)
        self.assertEqual((self.text("#change"), self.texts("#new-findings, #changes")), ("This kernel: unchanged.", []))
        self.choose_kernel(5)
        self.assertIn("missing-wait", self.text("#cured"))

    def test_a_kernel_is_marked_and_listed_for_what_changed_in_its_callee(self):
        kernels = functions(plain=USE, caller=CALL)
        self.compare(kernels + callee(USE), kernels + callee(FAULT + "s_waitcnt lgkmcnt(0)\n"))
        self.assertEqual([text.startswith("⚠") for text in self.texts("option")], [False, True])
        self.assertEqual((self.kernel(), self.statements(".row.removed .text")), ("caller", ["s_waitcnt lgkmcnt(0)"]))
        self.assertIn("missing-wait", self.text("#new-findings"))

    @in_firefox_too
    def test_both_pages_list_both_versions_around_any_change(self):
        for name, (old_text, new_text, removed, added) in EDITS.items():
            with self.subTest(name):
                self.compare(OLD, OLD.replace(old_text, new_text))
                self.assertEqual((self.statements(".row.removed .text"), self.statements(".row.added .text")), (removed, added))
                self.diff(OLD, OLD.replace(old_text, new_text))
                differing = ":is(.changed, .registers, .removed, .added)"
                self.assertEqual([self.statements(f"td:nth-child({column}){differing}") for column in (2, 4)], [removed, added])
                self.assertEqual(8 >= len(self.texts("td.same:nth-child(2)")) >= 4, bool(removed or added))
        self.diff(OLD, OLD.replace("v3, v1, v1", "v3, v2, v1"))
        self.assertEqual(self.texts("mark"), ["v1", "v2"])

    def test_a_call_of_another_function_is_a_change(self):
        callees = callee("") + callee("", "g")
        self.compare(functions(k=CALL) + callees, functions(k=CALL.replace("f@", "g@")) + callees)
        self.assertEqual(self.statements(".row.added .text"), CALL.replace("f@", "g@").splitlines()[1:3])

    def test_an_added_line_stands_on_its_side_of_a_label(self):
        for text, lines in (("s_sleep 1\n.Lagain:\n", r"s_sleep 1\n\.Lagain:"), (".Lagain:\ns_sleep 1\n", r"\.Lagain:\ns_sleep 1")):
            self.compare(OLD, OLD.replace(".Lagain:\n", text))
            self.assertRegex(self.text("#rows .row:not(.remark) .text"), rf"vmcnt\(0\)\n{lines}\nv_add_f32")

    def test_a_text_and_its_own_binary_have_no_changed_line(self):
        self.assemble("k", "gfx942", kernel(BODY.replace("STEP", "0x100")))
        self.load_file("k.s", "--compare", "k.co")
        self.assertEqual(self.texts("#changes"), [])

    def test_of_too_many_changes_the_other_registers_are_left_out(self):
        old = functions(k="v_mov_b32 v1, 0\n" * 2100 + "s_barrier\n")
        self.diff(old, old.replace("v1", "v2").replace("s_barrier\n", ""))
        self.assertEqual(self.texts("td.removed"), ["s_barrier"])
        self.assertRegex(self.text("table + p"), "Not shown: 101 more changed lines, with only other registers")

    @in_firefox_too
    def test_results_that_differ_lead_both_pages(self):
        old = kernel(f"{ARGUMENTS}v_lshlrev_b32 v1, 2, v0\nv_mov_b32 v2, 5\nglobal_store_dword v1, v2, s[4:5]")
        new = old.replace("v2, 5", "v2, 7")
        sentence = r"^The results differ: buffer a differs in 256 of 256 stored values; at byte 0 it was 0x5 and is 0x7.*Made up "
        self.compare(old, new)
        self.assertRegex(self.text("#change"), sentence)
        self.assertEqual(self.texts(".chosen .text, .chosen + .added .text"), ["v_mov_b32 v2, 5", "v_mov_b32 v2, 7"])
        self.diff(old, new)
        self.assertRegex(self.text("summary + .results"), sentence)
        self.compare(old, old.replace("v2", "v3"))
        self.assertRegex(self.text("#results"), "The results are the same in 4 workgroups")
        self.assertEqual(self.text("#change"), "")

    def test_hostile_text_of_the_other_version_stays_text(self):
        name = '"<img src=x onerror=alert(1)>"'
        old = functions(k=f"s_cbranch_scc1 {name}\n{name}:\n{USE}")
        new = old.replace("v_mul_f32 v2, v1, v1", f"s_mov_b32 s0, 1<2\ns_cbranch_scc0 {name}")
        for load, listing in ((self.compare, "#rows"), (self.diff, "table")):
            load(old, new)
            self.assertIn(f"s_cbranch_scc0 {name}", self.text(listing))
            self.assertIn("1<2", self.text(listing))
            self.assertEqual(self.texts("img"), [])

    @in_firefox_too
    def test_a_loop_of_a_comparison_zooms_or_is_said_to_be_elsewhere(self):
        loop = LOOP.replace("s[0:1]", "s[0:1] ; wavecnt: latency=300")
        self.compare(functions(k=loop), functions(k=loop.replace("v_add", "s_sleep 9\nv_add") + ".Lmore:\ns_cbranch_scc0 .Lmore\n"))
        self.find("#comparison a[data-loop]").click()
        first, last = self.range()
        self.assertAlmostEqual(last - first, numbers_in(self.text("#loops .figure"))[0], delta=50)
        self.assertIn(".Lmore, only in new.s", self.text("#comparison"))

    def test_each_kernel_has_its_own_figures_and_comparison(self):
        self.write("other.s", FAR_LOAD + SECOND.replace("  s_endpgm", "  s_sleep 9\n  s_endpgm"))
        self.load(FAR_LOAD + SECOND, "--compare", "other.s")
        self.choose_kernel(0)
        self.assertIn("From this file to other.s", self.text("#comparison"))
        self.assertEqual(self.texts("#comparison .slower"), [])
        self.choose_kernel(1)
        self.search("lgkmcnt")
        self.assertEqual(self.text(".chosen .cause"), "lgkmcnt ← line 211")
        self.assertRegex(self.text("#comparison"), r"sleep0 → \d+ new")

    def test_a_comparison_gives_its_verdict_and_both_versions_of_a_line(self):
        self.write("other.s", FAR_LOAD.replace("  s_waitcnt vmcnt(0)", "  s_sleep 20\n  s_waitcnt vmcnt(0) lgkmcnt(0)"))
        self.load(FAR_LOAD, "--compare", "other.s")
        self.assertRegex(self.text("#verdict .slower"), r"other.s has no new error, and takes [\d.]+% more time")
        self.assertEqual((self.texts("#changes .removed")[0], self.texts("#changes .added")[0]),
                         ("s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(0) lgkmcnt(0)"))
        self.assertIn("line 205 → line 206 of other.s", self.text("#changes"))
        self.search("1")
        self.find("#changes a").click()
        self.assertEqual(self.chosen(), "205")

    def test_a_version_that_is_broken_is_no_speed_up(self):
        for wait, fault in (("", "has 1 new error"), (".Lspin: s_branch .Lspin", "k does not end")):
            self.write("other.s", FAR_LOAD.replace("s_waitcnt vmcnt(0)", wait))
            self.load(FAR_LOAD, "--compare", "other.s", "--max-instructions=5000")
            self.assertRegex(self.text("#verdict .error"), f"^other.s .*{fault}.*, so its time means nothing")
            self.assertEqual(self.texts(".faster"), [])

    def test_a_new_race_leads_the_page(self):
        self.write("other.s", kernel(RACE, lds=1024))
        self.load(kernel(EXCHANGE, lds=1024), "--compare", "other.s")
        self.assertIn("other.s has 1 new error", self.text("#verdict .error"))
        self.assertRegex(self.text("#panels > :first-child"), r"other.s:\d+lds-race")
        self.assertEqual(self.texts(".faster"), [])

    def test_a_version_with_other_loops_is_no_plain_speed_up(self):
        self.write("other.s", FAR_LOAD.replace("s_cbranch_scc1 .Lloop", ""))
        self.load(FAR_LOAD, "--compare", "other.s")
        self.assertIn("less time in the simulator (with other loops)", self.text("#verdict .warning"))
        self.assertIn("the two run different loops", self.text("#comparison .warning"))
        self.assertEqual(self.texts(".faster"), [])


if __name__ == "__main__":
    unittest.main()
