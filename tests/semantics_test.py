"""Instructions whose results compilers never rely on, so that lane_semantics_test.py cannot judge them."""
import os
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import kernel

PROOFS = ROOT / "tests/proofs"
ALL_BITS = 0xffffffff


class ValueTest(BlackBoxTest):
    def lanes(self, gpu, body):
        """The known bits and the value of v1, in the first four lanes."""
        self.write("k.s", kernel(gpu, f"{body}\nglobal_store_dword v0, v1, s[0:1]", threads=64))
        row = self.call(os.environ["WAVECNT_MEASURE"], "stored-values", "", "k.s").split()[1:5]
        return [tuple(int(part, 16) for part in lane.split(":")) for lane in row]

    def assert_values(self, gpu, body, values):
        """None is for a lane whose value is not known."""
        with self.subTest(gpu=gpu, body=body):
            self.assertEqual([value if known == ALL_BITS else None for known, value in self.lanes(gpu, body)], values)

    def test_scc_of_a_maximum_is_unknown_only_on_a_tie(self):
        for opcode, first, scc in (("max_i32", 8, None), ("max_u32", 8, None), ("max_i32", 9, 1), ("max_u32", 7, 0), ("min_i32", 8, 0)):
            body = f"s_mov_b32 s4, {first}\ns_{opcode} s5, s4, 8\ns_cselect_b32 s6, 1, 0\nv_mov_b32 v1, s6"
            self.assert_values("gfx942", body, [scc] * 4)
        self.assert_values("gfx942", "s_mov_b32 s4, 8\ns_max_i32 s5, s4, 8\nv_mov_b32 v1, s5", [8] * 4)

    def test_counts_on_which_the_manuals_differ(self):
        shift = "v_mov_b32 v2, 1\nv_mov_b32 v3, 0\nv_add_u32 v6, 3, v0\nv_lshl_add_u64 v[4:5], v[2:3], v6, 0\nv_mov_b32 v1, v4"
        self.assert_values("gfx942", shift, [8, 16, None, None])
        self.assert_values("gfx900", "v_mov_b32 v2, 0x04030201\nv_add_u32 v3, 2, v0\nv_alignbyte_b32 v1, 0, v2, v3", [0x403, 4, None, None])

    def test_which_source_dpp_permutes_is_in_doubt_for_a_reversed_integer_opcode(self):
        def permuted(opcode):
            return f"v_or_b32 v3, 16, v0\n{opcode}_dpp v1, v0, v3 quad_perm:[1,1,1,1] row_mask:0xf bank_mask:0xf"
        for gpu, opcode in (("gfx942", "v_subrev_u32"), ("gfx1100", "v_subrev_nc_u32"), ("gfx1030", "v_lshlrev_b32")):
            self.assert_values(gpu, permuted(opcode), [None] * 4)
        self.assert_values("gfx1100", permuted("v_lshlrev_b32"), [32, 34, 36, 38])
        self.assert_values("gfx942", permuted("v_add_u32"), [17, 18, 19, 20])

    def test_floats_that_a_mode_may_flush(self):
        self.assert_values("gfx942", "v_mul_f32 v1, 2.0, v0", [0, None, None, None])
        self.assert_values("gfx942", "v_cmp_eq_f32 vcc, 0, v0\nv_cndmask_b32 v1, 0, 1, vcc", [1, None, None, None])
        self.assert_values("gfx942", "v_cvt_f32_u32 v1, v0\nv_mul_f32 v1, 2.0, v1\nv_cvt_u32_f32 v1, v1", [0, 2, 4, 6])
        self.assert_values("gfx942", "v_mov_b32 v2, 0x7f000000\nv_mov_b32 v3, -300\nv_ldexp_f32 v1, v2, v3", [None] * 4)

    def test_parts_of_registers(self):
        byte = "v_mov_b32 v2, 0x80\nv_mov_b32 v3, 4\nv_lshrrev_b16_sdwa v1, v3, {} dst_sel:DWORD src0_sel:DWORD src1_sel:BYTE_0"
        self.assert_values("gfx900", byte.format("v2"), [8] * 4)
        self.assert_values("gfx900", byte.format("sext(v2)"), [None] * 4)
        self.assert_values("gfx900", "v_mov_b32 v2, 255\nv_add_u32_sdwa v1, v2, v0 clamp dst_sel:BYTE_0 dst_unused:UNUSED_PAD", [None] * 4)
        wide = "v_mov_b32 v2, 0x30002\nv_mad_u32_u16 v1, v2, v0, v2 op_sel:[{}]"
        self.assert_values("gfx900", wide.format("1,0,0,0"), [0x30002, 0x30005, 0x30008, 0x3000b])
        self.assert_values("gfx900", wide.format("0,0,1,0"), [None] * 4)

    def test_no_register_keeps_a_value_that_was_overwritten(self):
        self.assert_values("gfx1250", "v_mov_b32 v1, 7\nv_dual_add_f64 v[0:1], v[8:9], v[4:5] :: v_dual_mov_b32 v7, v14", [None] * 4)
        self.assert_values("gfx1030", "v_mov_b32 v1, 7\nv_mov_b32 v5, 9\ns_mov_b32 m0, 1\nv_movrelsd_2_b32 v1, v4", [None] * 4)


class VerdictTest(BlackBoxTest):
    def test_a_race_behind_such_a_value_is_never_proven_absent(self):
        for name in ("race-max-tie.s", "race-reversed-dpp.s"):
            self.assertNotIn("search for races is complete", self.run_tool((0, 1), "verify-waits", PROOFS / name).stdout)
        self.assertIn("erratum", [finding["rule"] for finding in self.findings(1, PROOFS / "race-reversed-dpp.s")])

    def test_safe_kernels_get_no_error(self):
        for name in ("safe-long-shift.s", "safe-async-arrive.s"):
            self.run_tool(0, "verify-waits", PROOFS / name)
        loose = (PROOFS / "safe-async-arrive.s").read_text().replace("asynccnt 1", "asynccnt 2")
        self.assertIn("lds-race", [finding["rule"] for finding in self.findings(1, self.write("k.s", loose))])

    def test_the_nop_before_a_reversed_dpp_stays(self):
        self.assertRegex(self.run_tool(1, "fix-waits", "--optimize", PROOFS / "keep-reversed-dpp.s").stdout, r"s_nop 1\s+v_subrev_u32_dpp")

    def test_which_gpus_take_the_vgpr_msbs_from_any_write_of_mode(self):
        text = (PROOFS / "missing-wait-setreg-gfx1251.s").read_text()
        for gpu, rules in (("gfx1251", ["missing-wait"]), ("gfx1250", []), ("gfx1250-strict", []), ("gfx12-5-generic", [])):
            found = self.findings(len(rules), self.write("k.s", text.replace("--gfx1251", "--" + gpu)))
            self.assertEqual([finding["rule"] for finding in found], rules, gpu)
        # The field of the first source is bits 14 and 15.
        for value, status in ((0, 0), (1, 1)):
            self.run_tool(status, "verify-waits", self.write("k.s", text.replace("0, 4), 3", f"14, 2), {value}")))


if __name__ == "__main__":
    unittest.main()
