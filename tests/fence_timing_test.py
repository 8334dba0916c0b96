"""What simulate makes of cache invalidates and write-backs."""
import subprocess
import sys
import unittest

from black_box import ROOT, WAVECNT, BlackBoxTest
from launched_kernel import ARGUMENTS, kernel, line_with

WRITE_BACK = "buffer_wbl2 sc1"
INVALIDATE = "buffer_inv sc1"


def stores(count, bits="", step=1024):
    return f"v_lshlrev_b32 v1, 4, v0\n.rept {count}\nglobal_store_dwordx4 v1, v[4:7], s[4:5] {bits}\nv_add_u32 v1, {step}, v1\n.endr\n"


class FenceTimingTest(BlackBoxTest):
    def report(self, before, fence, grid, *options, gpu="gfx950"):
        text = kernel(f"{ARGUMENTS}{before}\ns_waitcnt vmcnt(0)\n{fence}\ns_waitcnt vmcnt(0) expcnt(0)", gpu, threads=64)
        return self.json(0, "simulate", self.write("k.s", text), f"--grid={grid}", *options)["kernels"][0]

    def waited(self, *arguments, **options):
        return line_with(self.report(*arguments, **options), "expcnt")["stall_cycles"]

    def test_the_times_that_were_measured_on_an_mi355x(self):
        run = subprocess.run([sys.executable, ROOT / "tools/score_fences.py", WAVECNT, "operations", "arrivals", "lone-fences"],
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_only_the_units_of_one_die_queue_together(self):
        one, each_die, half, full = (self.waited("", INVALIDATE, grid) for grid in (1, 8, 128, 256))
        self.assertEqual(one, each_die)
        self.assertAlmostEqual((full - one) / (half - one), 31 / 15, delta=0.01)

    def test_the_report_says_how_many_units_it_took_to_fence(self):
        self.assertRegex(" ".join(self.report("", INVALIDATE, 128)["assumptions"]), "16 units of a die")
        self.assertNotRegex(" ".join(self.report("", INVALIDATE, 8)["assumptions"]), "units of a die")

    def test_a_write_back_takes_what_every_unit_has_stored(self):
        def for_dirty_lines(grid):
            return self.waited(stores(96), WRITE_BACK, grid) - self.waited(stores(32), WRITE_BACK, grid)
        self.assertAlmostEqual(for_dirty_lines(256) / for_dirty_lines(8), 32, delta=1)

    def test_no_more_is_dirty_than_l2_holds(self):
        self.assertEqual(self.waited(stores(128), WRITE_BACK, 256), self.waited(stores(256), WRITE_BACK, 256))

    def test_a_line_counts_once_until_it_is_written_back(self):
        once = self.waited(stores(1), WRITE_BACK, 256)
        self.assertEqual(self.waited(stores(16, step=0), WRITE_BACK, 256), once)
        self.assertEqual(self.waited(f"{stores(1)}{WRITE_BACK}\n{stores(1)}", WRITE_BACK, 256), once)

    def test_a_write_back_or_a_write_through_leaves_nothing_dirty(self):
        clean = self.waited("", WRITE_BACK, 256)
        for before in (stores(32, "sc1"), stores(32, "sc0 sc1"), stores(32) + WRITE_BACK):
            self.assertEqual(self.waited(before, WRITE_BACK, 256), clean, before)
        self.assertGreater(self.waited(stores(32, "sc0"), WRITE_BACK, 256), clean)

    def test_a_write_back_starts_when_the_stores_ahead_of_it_are_done(self):
        waited, unwaited = (self.report("", f"{stores(64)}{wait}\n{WRITE_BACK}", 256)["cycles"] for wait in ("s_waitcnt vmcnt(0)", ""))
        self.assertAlmostEqual(waited, unwaited, delta=20)

    def test_l2_takes_no_store_while_it_writes_back(self):
        before, after = (self.report("", body, 256)["cycles"] for body in (f"{WRITE_BACK}\n{stores(64)}", stores(64) + WRITE_BACK))
        alone = self.report("", stores(64), 256)["cycles"]
        self.assertTrue(alone + 2000 < before < after, (alone, before, after))

    def test_a_load_waits_for_the_invalidate_of_another_wave(self):
        def cycles(fence):
            body = f"v_readfirstlane_b32 s9, v0\ns_cmp_eq_u32 s9, 0\ns_cbranch_scc0 .Lothers\n{fence}\n.Lothers:\ns_barrier\n" \
                   "s_cbranch_scc1 .Lend\nglobal_load_dword v2, v0, s[4:5]\ns_waitcnt vmcnt(0)\n.Lend:"
            report = self.json(0, "simulate", self.write("k.s", kernel(ARGUMENTS + body, "gfx950", threads=128)), "--grid=256")
            return line_with(report["kernels"][0], "vmcnt")["stall_cycles"]
        self.assertGreater(cycles(INVALIDATE), 2 * cycles("s_nop 0"))

    def test_what_another_workgroup_has_written_out_comes_from_the_mall(self):
        def waited(bits, fence, partner):
            body = f"v_lshlrev_b32 v1, 2, v0\nv_lshl_add_u32 v2, s2, 8, v1\nglobal_store_dword v2, v0, s[4:5] {bits}\n{fence}\n" \
                   f"s_waitcnt vmcnt(0)\nv_xor_b32 v2, {256 * partner}, v2"
            return self.waited(body, "global_load_dword v3, v2, s[4:5]", 8)
        unwritten = waited("sc1", "", 8)
        self.assertEqual(waited("", "", 1), unwritten)
        self.assertLess(waited("sc1", "", 1), unwritten / 2)
        self.assertLess(waited("", WRITE_BACK, 1), unwritten / 2)

    def test_a_stored_model_still_gives_the_time_of_a_lone_fence(self):
        model = ("--model", ROOT / "tests/stored/0.2/model.gfx942.json")
        self.assertAlmostEqual(self.waited("", INVALIDATE, 1, *model, gpu="gfx942"), 300, delta=10)
        self.assertAlmostEqual(self.waited(stores(1), WRITE_BACK, 1, *model, gpu="gfx942"), 1500, delta=10)


if __name__ == "__main__":
    unittest.main()
