"""The optimiser keeps what another setting, or other firmware, needs."""
import unittest

from black_box import BlackBoxTest
from kernel_text import kernel

WORK = ".rept 40\nv_fma_f32 v20, v20, v20, v20\n.endr\n"
LOAD = "global_load_dword v5, v0, s[0:1]\n"


class OtherSettingsTest(BlackBoxTest):
    def assert_still_clean_with(self, setting, text, *flags):
        self.write("k.s", text)
        self.run_tool(0, "verify-waits", "--defsym", setting, "k.s")
        self.write("fast.s", self.run_tool(0, "fix-waits", "--optimize", *flags, "k.s").stdout)
        self.run_tool(0, "verify-waits", "--defsym", setting, "fast.s")

    def test_a_macro_that_skipped_text_uses(self):
        body = f"s_nop 0\nWAIT\n{WORK}.ifdef X\n{LOAD}WAIT\nv_mov_b32 v6, v5\n.endif"
        self.assert_still_clean_with("X=1", ".macro WAIT\ns_waitcnt vmcnt(0)\n.endm\n" + kernel("gfx942", body))

    def test_a_symbol_that_a_count_or_an_exit_decides(self):
        body = kernel("gfx942", LOAD + "s_waitcnt vmcnt(0)\nv_mov_b32 v10, v[i]\n" + WORK + "v_mov_b32 v11, v5")
        for count in (0, 1):
            self.assert_still_clean_with("N=2", f".ifndef N\nN = {count}\n.endif\ni = 3\n.rept N\ni = i + 1\n.endr\n" + body)
        for test in (".ifdef X", ".ifndef X"):
            first, second = (5, 4) if test == ".ifdef X" else (4, 5)
            self.assert_still_clean_with("X=1", f".macro SET\ni = {first}\n{test}\n.exitm\n.endif\ni = {second}\n.endm\nSET\n" + body)

    def test_a_hazard_that_skipped_text_ends_far_away(self):
        body = ("v_mov_b32 v1, 0\nds_read_b32 v3, v1\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v4, v3\ns_waitcnt_vscnt null, 0\n" + WORK
                + "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .Lend\n.ifdef X\nglobal_load_dword v1, v0, s[0:1]\n.endif\n.Lend:")
        self.assert_still_clean_with("X=1", kernel("gfx1010", body), "--assume-plain")

    def test_a_volatile_store_is_not_plain(self):
        body = "global_store_b32 v0, v0, s[0:1] dlc\ns_waitcnt_vscnt null, 0\nglobal_store_b32 v0, v0, s[0:1] offset:1024\n" + WORK
        self.write("k.s", kernel("gfx1100", body))
        self.assertIn("dlc\ns_waitcnt_vscnt null, 0\n", self.run_tool(0, "fix-waits", "--optimize", "--assume-plain", "k.s").stdout)

    def test_a_preload_header_keeps_its_length(self):
        def preloading(header):
            text = kernel("gfx942", header + "v_mov_b32 v1, s2")
            return text.replace(".end_amdhsa", ".amdhsa_user_sgpr_kernarg_preload_length 1\n.end_amdhsa")

        self.write("k.s", preloading("s_nop 0\n" * 64))
        self.assertEqual(self.run_tool(0, "fix-waits", "--optimize", "k.s").stdout.count("s_nop 0"), 64)
        self.write("k.s", preloading("s_load_dword s2, s[0:1], 0\ns_mov_b32 s3, s2\n" + "s_nop 0\n" * 61))
        self.assertIn("skips 256 bytes", self.run_tool((1, 2), "fix-waits", "k.s").stderr)


if __name__ == "__main__":
    unittest.main()
