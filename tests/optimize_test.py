"""What `fix-waits --optimize` makes of waits that are all for 0."""
import re
import subprocess
import sys
import unittest

from black_box import ROOT, WAVECNT, BlackBoxTest, target
from kernel_text import kernel

WORK = "v_mul_f32 v20, v20, v20\n" * 24
DRAIN = "s_waitcnt vmcnt(0) lgkmcnt(0)\n"


def load(register, offset=0):
    return f"global_load_dword v{register}, v0, s[0:1] offset:{offset}\n"


class OptimizeTest(BlackBoxTest):
    def optimised(self, text, *flags):
        """Its lines, without the work that only fills time."""
        self.write("k.s", text if ".amdgcn_target" in text else target("gfx942:xnack-") + "k: ; wavecnt: kernel\ns_mov_b32 s9, 0\n" + text)
        self.stderr = self.run_tool(0, "fix-waits", "--optimize", *flags, "k.s", "-o", "out.s").stderr
        self.assertEqual(self.findings(0, "out.s"), [])
        return (self.folder / "out.s").read_text().replace(WORK, "")

    def test_a_load_for_the_next_iteration_stays_in_flight_round_the_loop(self):
        text = (load(1) + DRAIN + ".Lloop: ; wavecnt: trip=20\n" + WORK + "v_add_f32 v3, v3, v1\n" + load(1) + DRAIN +
                "s_cbranch_scc1 .Lloop\ns_endpgm\n")
        self.assertIn("s_waitcnt vmcnt(0)\ns_cbranch_scc1", self.optimised(text))
        self.assertRegex(self.stderr, r"note: .*--assume-plain would save about \d+%")
        result = self.optimised(text, "--assume-plain")
        self.assertIn("s_waitcnt vmcnt(0)\nv_add_f32 v3, v3, v1\n" + load(1) + "s_cbranch_scc1", result)
        self.assertEqual(result.count("s_waitcnt"), 1)
        self.assertNotIn("would save", self.stderr)

    def test_what_a_loop_needs_only_once_is_waited_for_before_it(self):
        text = (load(1) + DRAIN + WORK + ".Lloop: ; wavecnt: trip=20\n" + "v_add_f32 v3, v3, v1\n" + "global_store_dword v0, v3, s[2:3]\n" +
                DRAIN + "s_cbranch_scc1 .Lloop\ns_endpgm\n")
        before, loop = self.optimised(text, "--assume-plain").split(".Lloop:")
        self.assertIn("s_waitcnt vmcnt(0)", before)
        self.assertNotIn("s_waitcnt", loop)

    def with_fault(self, fault):
        """The messages of a run on a kernel that has it, and a wait that is too strict; and whether that was tuned."""
        body = ("v_lshlrev_b32 v0, 2, v0\nv_mov_b32 v20, 0\n" + fault + load(1) + "s_waitcnt vmcnt(0)\n" + WORK +
                "v_add_f32 v3, v20, v1\nglobal_store_dword v0, v3, s[4:5]")
        self.write("k.s", kernel("gfx942", "s_load_dwordx2 s[4:5], s[0:1], 8\ns_waitcnt lgkmcnt(0)\n" + body.replace("s[0:1]", "s[4:5]"),
                                 fields=".amdhsa_group_segment_fixed_size 1024"))
        run = self.run_tool(1, "fix-waits", "--optimize", "--assume-plain", "k.s")
        return run.stderr, WORK + "s_waitcnt vmcnt(0)" in run.stdout

    def test_a_fault_that_no_padding_bears_on_does_not_stop_it(self):
        for rule, fault in (("unset-register", "v_or_b32 v0, v9, v0\n"), ("unset-lds", "ds_read_b32 v20, v0\ns_waitcnt lgkmcnt(0)\n")):
            with self.subTest(rule):
                said, is_tuned = self.with_fault(fault)
                self.assertIn(f"[{rule}]", said)
                self.assertTrue(is_tuned)
                advice = self.findings((0, 1), "--perf", "--assume-plain", "k.s")
                self.assertLessEqual({rule, "excessive-wait"}, {finding["rule"] for finding in advice})

    def test_any_other_stops_it_and_a_note_says_so(self):
        race = "ds_write_b32 v0, v0\nv_xor_b32 v2, 256, v0\nds_read_b32 v20, v2\ns_waitcnt lgkmcnt(0)\n"
        for rule, fault in (("lds-race", race), ("register-count", "v_mov_b32 v99, 0\n")):
            with self.subTest(rule):
                said, is_tuned = self.with_fault(fault)
                self.assertIn(f"note: nothing is optimised while a finding of {rule} remains", said)
                self.assertFalse(is_tuned)

    def test_a_macro_gets_the_count_that_its_strictest_expansion_needs(self):
        macro = ".macro USE r\n  s_waitcnt vmcnt(0)\n  v_add_f32 v9, v9, \\r\n" + WORK + ".endm\n"
        loads = "".join(load(1 + index, 1024 * index) for index in range(4))
        for second, count in (("v2", 2), ("v3", 1), ("v4", 0)):
            text = macro + "".join(f"{loads}USE {used}\n{DRAIN}v_add_f32 v8, v3, v4\n" for used in ("v1", second))
            self.assertIn(f".macro USE r\n  s_waitcnt vmcnt({count})\n", self.optimised(text + "s_endpgm\n"))

    def test_a_wait_stops_before_an_included_macro_that_needs_it(self):
        self.write("steps.inc", ".macro USE r\n  v_mul_f32 v9, v9, v9\n  v_add_f32 v9, v9, \\r\n.endm\n")
        text = '.include "steps.inc"\n' + load(1) + load(2, 1024) + DRAIN + "USE v1\n" + WORK + "v_mov_b32 v3, v2\ns_endpgm\n"
        self.assertIn("s_waitcnt vmcnt(1)\nUSE v1\ns_waitcnt vmcnt(0)\nv_mov_b32", self.optimised(text))

    def test_a_wait_for_a_direct_load_passes_only_reads_of_other_bytes(self):
        def text(offset):
            return kernel("gfx942", f"""
                v_lshlrev_b32 v1, 2, v0
                s_mov_b32 m0, 0
                s_nop 0
                global_load_lds_dword v1, s[0:1]
                s_waitcnt vmcnt(0)
                ds_read_b32 v2, v1 offset:{offset}
                s_waitcnt lgkmcnt(0)
                v_mov_b32 v20, v2
                {WORK}ds_read_b32 v3, v1
                s_waitcnt lgkmcnt(0)
                global_store_dword v1, v3, s[0:1]""", threads=64)

        for offset, following in ((1024, "ds_read_b32 v3"), (128, "ds_read_b32 v2")):
            self.assertRegex(self.optimised(text(offset), "--assume-plain"), rf"s_waitcnt vmcnt\(0\)\s+{following}")

    def test_triton_wins_back_what_zeros_cost(self):
        files = [ROOT / f"tests/triton/gemm.{gpu}.s" for gpu in ("gfx1100", "gfx90a", "gfx950")]
        run = subprocess.run([sys.executable, "-B", ROOT / "tools/check_optimize.py", WAVECNT, "--assume-plain", "--zero", *files],
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertGreater(float(re.search(r"^all .* ([\d.]+)% of", run.stdout, re.M)[1]), 90)


if __name__ == "__main__":
    unittest.main()
