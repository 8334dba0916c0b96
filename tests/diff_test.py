"""`diff`, and the alignment that `simulate --compare` shares with it."""
import json
import re
import unittest

import jsonschema
from black_box import ROOT, BlackBoxTest, target
from kernel_text import ANY_VALUES

GEMM = (ROOT / "tests/triton/gemm.gfx942.s").read_text()
LOOP = """.Lloop:
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[0:1] offset:1024
  s_waitcnt vmcnt(1)
  v_add_f32 v3, v3, v1
  s_waitcnt vmcnt(0)
  v_add_f32 v3, v3, v2
  s_cbranch_scc1 .Lloop
"""
USE = "  ds_read_b32 v1, v0\n  s_waitcnt lgkmcnt(0)\n  v_mul_f32 v2, v1, v1\n"
FAULT = USE.replace("  s_waitcnt lgkmcnt(0)\n", "")


def functions(**bodies):
    return target("gfx942:xnack-") + "".join(f".globl {name}\n.type {name},@function\n{name}:\n{body}  s_endpgm\n"
                                             for name, body in bodies.items())


def renamed(text):
    """Gives each VGPR but the thread's id another number, and each label another name."""
    def shifted(registers):
        return re.sub(r"\d+", lambda number: str(int(number[0]) + 2), registers[0])
    return re.sub(r"\bv([1-9]\d*|\[\d+:\d+\])", shifted, text).replace(".L", ".Lother_")


class DiffTest(BlackBoxTest):
    def diff(self, status, old, new, *options):
        self.write("old.s", old)
        self.write("new.s", new)
        self.report = self.json(status, "diff", *options, "old.s", "new.s")
        jsonschema.validate(self.report, json.loads((ROOT / "docs/schemas/diff.schema.json").read_text()))
        return self.report["functions"]

    def test_renaming_changes_nothing(self):
        function, = self.diff(0, functions(k=LOOP), renamed(functions(k=LOOP)))
        self.assertEqual((function["status"], function["waits"], function["loops"], function["lines"]), ("same", [], [], []))
        function, = self.diff(0, GEMM, renamed(GEMM), *ANY_VALUES)  # v[0:1] is renamed, though v0 is not.
        self.assertEqual((function["waits"], function["new_findings"]), ([], []))

    def test_each_deleted_wait_of_a_gemm_is_named(self):
        lines = GEMM.split("\n")
        failed = 0
        for number in [number for number, line in enumerate(lines, 1) if "s_waitcnt" in line][::4]:
            new = renamed(GEMM).split("\n")
            self.write("new.s", "\n".join(new[:number - 1] + new[number:]))
            status = self.run_tool((0, 1), "verify-waits", "new.s").returncode
            function, = self.diff(status, GEMM, (self.folder / "new.s").read_text())
            self.assertEqual([(wait["before"], wait["before_line"], wait["after"]) for wait in function["waits"]],
                             [(lines[number - 1].strip(), number, None)])
            failed += status
        self.assertGreater(failed, 4)

    def test_a_changed_a_moved_and_an_added_wait(self):
        new = LOOP.replace("vmcnt(1)", "vmcnt(0)").replace("  s_cbranch", "  s_nop 3\n  s_cbranch")
        function, = self.diff(0, functions(k=LOOP), renamed(functions(k="  v_mov_b32 v9, 0\n" + new)))
        self.assertEqual([(wait["kind"], wait["before"], wait["after"], wait["before_line"], wait["after_line"])
                          for wait in function["waits"]],
                         [("wait", "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)", 8, 9), ("nop", None, "s_nop 3", None, 13)])
        loop, = function["loops"]
        self.assertLess(loop["before"], loop["after"])
        self.assertRegex(self.report["verdict"], r"^new.s has no new error, and takes [\d.]+% more time .*; 1 wait and 1 nop changed\.$")
        wait = "  s_waitcnt lgkmcnt(0)\n"
        function, = self.diff(0, functions(k=f"  ds_read_b32 v7, v0\n.Lloop:\n{wait}  v_mov_b32 v2, v7\n  s_cbranch_scc1 .Lloop\n"),
                              functions(k=f"  ds_read_b32 v7, v0\n{wait}.Lloop:\n  v_mov_b32 v2, v7\n  s_cbranch_scc1 .Lloop\n"))
        self.assertEqual([wait["moved"] for wait in function["waits"]], [True])

    def test_only_an_error_that_is_new_fails(self):
        drain = "  s_waitcnt lgkmcnt(0)\n"
        function, = self.diff(0, functions(k=FAULT), renamed(functions(k="  v_mov_b32 v9, 0\n" + FAULT)))
        self.assertEqual((function["new_findings"], function["cured_findings"]), ([], []))
        function, = self.diff(1, functions(k=FAULT + drain + USE), functions(k=USE + drain + FAULT))
        self.assertEqual([[finding["line"] for finding in function[key]] for key in ("cured_findings", "new_findings")], [[6], [10]])
        self.diff(3, functions(k=USE), functions(k=USE + "  .long 0xffffffff\n"))

    def test_an_old_fault_hides_no_new_one(self):
        loads = "  ds_read_b32 v1, v0\n  ds_read_b32 v2, v0\n  v_mov_b32 v3, v2\n"
        function, = self.diff(1, functions(k=loads + "  s_waitcnt lgkmcnt(1)\n  v_mul_f32 v4, v1, v1\n"),
                              functions(k=loads + "  v_mul_f32 v4, v1, v1\n"))
        self.assertEqual([finding["line"] for finding in function["new_findings"]], [8])

    def test_a_trip_count_follows_its_loop(self):
        function, = self.diff(0, functions(k=LOOP), renamed(functions(k=LOOP)), "--trip", ".Lloop=3")
        self.assertEqual((function["instructions"]["before"], function["instructions"]["after"]), (22, 22))
        self.assertIn("no loop has the label", self.run_tool(2, "diff", "--trip", ".Lnone=3", "old.s", "new.s").stderr)

    def test_libraries_are_paired_by_kernel_name(self):
        same = {f"same{index}": USE for index in range(70)}
        self.assemble("a", "gfx942", functions(first=USE, gone=USE, **same), "-mattr=-xnack")
        self.assemble("b", "gfx942", functions(second=LOOP), "-mattr=-xnack")
        self.assemble("c", "gfx942", functions(second=LOOP, added=USE, first=FAULT, **same), "-mattr=-xnack")
        self.call("ar", "rcS", "old.a", "a.o", "b.o")
        found = {function["name"]: function for function in self.json(1, "diff", "old.a", "c.co")["functions"]}
        self.assertEqual({name: function["status"] for name, function in found.items() if function["status"] != "same"},
                         {"first": "changed", "gone": "removed", "added": "added"})
        self.assertEqual([wait["before_address"] for wait in found["first"]["waits"]], [8])

    def test_text_against_its_binary(self):
        self.assemble("gemm", "gfx942", GEMM)
        function, = self.json(0, "diff", "gemm.s", "gemm.co")["functions"]
        self.assertEqual(function["waits"], [])

    def test_every_format_gives_the_verdict_and_keeps_names_as_text(self):
        self.write("<b>\x1b.s", functions(k=FAULT))
        self.write("old.s", functions(k=USE))
        text = self.run_tool(1, "diff", "old.s", "<b>\x1b.s").stdout
        self.assertRegex(text, r"line 6 -> - +removed  s_waitcnt lgkmcnt\(0\), before v_mul_f32")
        self.assertIn("<b>?.s has 1 new error", text.splitlines()[-1])
        page = self.run_tool(1, "diff", "--format", "html", "old.s", "<b>\x1b.s").stdout
        self.assertIn('<h1 class="fault">&lt;b&gt;?.s has 1 new error', page)
        self.assertIn('<td class="removed">s_waitcnt lgkmcnt(0)</td>', page)
        self.assertNotIn("\x1b", text + page)

    def test_limits_and_bad_usage(self):
        self.diff(1, functions(k=LOOP), functions(k=LOOP + "  s_sleep 100\n"), "--max-slowdown", "1")
        self.diff(0, functions(k=LOOP + "  s_sleep 100\n"), functions(k=LOOP), "--max-slowdown", "1")
        for arguments in (["old.s"], ["old.s", "none.s"], ["-", "-"], ["old.s", "new.s", "-o", "new.s"]):
            self.run_tool(2, "diff", *arguments, input="")

    def test_compare_keeps_equal_lines_apart_and_follows_a_renamed_loop(self):
        self.write("old.s", functions(k=USE + USE + LOOP))
        self.write("new.s", renamed(functions(k=USE + USE.replace("  s_wait", "  s_nop 7\n  s_wait") + LOOP + "  s_nop 0\n")))
        comparison, = self.json(0, "simulate", "old.s", "--compare", "new.s")["comparisons"]
        self.assertEqual([(line["before_line"], line["after_line"]) for line in comparison["lines"] if "lgkmcnt" in line["name"]],
                         [(9, 10)])
        self.assertTrue(all(loop["after"] > 0.9 * loop["before"] > 0 for loop in comparison["loops"]))


if __name__ == "__main__":
    unittest.main()
