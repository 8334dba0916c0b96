"""Which finding to fix first: margins, the paths that no wave takes, and hazards that the matrix pipe covers."""
import json
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import kernel

PROOFS = ROOT / "tests/proofs"
LDS = "ds_read_b32 v6, v0 / "
LOAD = "global_load_dword v6, v0, s[0:1] / "
USE = "v_mov_b32 v7, v6 / "
STEP = "s_mov_b32 s9, 0 / "
MFMA = "v_mfma_f32_16x16x16_f16 v[12:15], v[2:3], v[4:5], v[12:15] / "  # 4 passes.
# On gfx942 an instruction takes 4 cycles, LDS 48, and a load 886, or 119 if it hits.
LDS_CYCLES, LOAD_CYCLES, HIT_CYCLES = 48, 886, 119


class KernelTest(BlackBoxTest):
    def check(self, body, *flags, gpu="gfx942", threads=128, **options):
        self.write("k.s", kernel(gpu, body.replace(" / ", "\n"), threads, **options))
        return self.json((0, 1), "verify-waits", *flags, "k.s")["files"][0]


class MarginTest(KernelTest):
    def margins(self, body, rule="missing-wait", **options):
        return [finding["margin_cycles"] for finding in self.check(body, "--only", rule, **options)["findings"]]

    def test_it_is_the_distance_less_the_usual_latency(self):
        self.assertEqual(self.margins(LDS + STEP * 10 + USE), [44 - LDS_CYCLES])
        self.assertEqual(self.margins(LOAD + "s_nop 15 / " + USE), [68 - LOAD_CYCLES])

    def test_mfmas_count_by_their_passes_and_others_issue_beside_them(self):
        self.assertEqual(self.margins(LDS + MFMA * 11 + USE), [168 - LDS_CYCLES])
        self.assertEqual(self.margins(LDS + MFMA + (STEP + MFMA) * 10 + USE), [168 - LDS_CYCLES])

    def test_a_wait_for_something_else_counts_by_its_least_latency(self):
        other = "global_load_dword v8, v0, s[0:1] / s_waitcnt vmcnt({}) / "
        self.assertEqual(self.margins(LDS + other.format(0) + USE), [8 + HIT_CYCLES - LDS_CYCLES])
        self.assertEqual(self.margins(LDS + other.format(1) + USE), [12 - LDS_CYCLES])

    def test_the_way_is_the_quickest_that_can_run_and_has_no_wait(self):
        slow = "s_cbranch_scc1 .La / " + STEP * 50 + "s_branch .Luse / "
        quick = ".La: / s_cbranch_vccz .Lb / .Lb: / s_cbranch_vccz .Luse / .Luse: / "
        self.assertEqual(self.margins(LDS + slow + quick + USE), [32 - LDS_CYCLES])
        self.assertEqual(self.margins(LDS + slow + ".La: / s_waitcnt lgkmcnt(0) / .Luse: / " + USE)[0], 228 - LDS_CYCLES)
        self.assertEqual(self.margins("s_cmp_eq_u32 0, 1 / " + LDS + slow + quick + USE), [228 - LDS_CYCLES])

    def test_round_a_loop(self):
        body = "s_cmp_eq_u32 s4, 0 / .L: / " + USE + STEP * 20 + LDS + "s_cbranch_scc1 .L / "
        self.assertEqual(self.margins(body), [24 - LDS_CYCLES])

    def test_a_load_that_overwrites_does_so_when_it_returns(self):
        self.assertEqual(self.margins(LDS + LOAD), [4 + HIT_CYCLES - LDS_CYCLES])

    RACE = ("v_lshlrev_b32 v1, 2, v0 / v_xor_b32 v2, 0x100, v1 / ds_write_b32 v1, v0 / {} ds_read_b32 v3, v2 / "
            "s_waitcnt lgkmcnt(0) / global_store_dword v1, v3, s[0:1] / ")

    def test_a_race_by_how_far_a_wave_must_lag(self):
        self.assertEqual(self.margins(self.RACE.format("s_waitcnt lgkmcnt(0) / " + STEP * 50), "lds-race"), [204])
        self.assertEqual(self.margins(self.RACE.format("s_barrier / "), "lds-race"), [8 - LDS_CYCLES])

    def test_a_direct_load_races_when_its_data_returns(self):
        body = ("v_and_b32 v1, 63, v0 / v_lshlrev_b32 v1, 2, v1 / s_mov_b32 m0, 0 / ds_read_b32 v3, v1 / s_waitcnt lgkmcnt(0) / "
                "global_load_lds_dword v1, s[0:1] / s_waitcnt vmcnt(0) / global_store_dword v1, v3, s[0:1] / ")
        self.assertIn(4 + HIT_CYCLES, self.margins(body, "lds-race"))

    def test_a_race_between_waves_that_run_different_code(self):
        body = ("v_and_b32 v1, 63, v0 / v_lshlrev_b32 v1, 2, v1 / v_readfirstlane_b32 s7, v0 / s_barrier / s_cmp_eq_u32 s7, 0 / "
                "s_cbranch_scc0 .Lother / ds_write_b32 v1, v0 / s_waitcnt lgkmcnt(0) / s_endpgm / .Lother: / " + STEP * 100 +
                "ds_read_b32 v3, v1 / s_waitcnt lgkmcnt(0) / global_store_dword v1, v3, s[0:1] / ")
        self.assertEqual(self.margins(body, "lds-race"), [400 - LDS_CYCLES])

    def test_the_guesses_about_lds_have_one_too(self):
        self.assertEqual(self.margins("ds_write_b32 v0, v1 / s_barrier / ", "barrier-wait"), [4 - LDS_CYCLES])
        self.assertEqual(self.margins("global_load_lds_dword v0, s[0:1] / s_barrier / ", "lds-dma-wait"), [4 - LOAD_CYCLES])

    def test_it_orders_the_text_and_demotes_nothing(self):
        self.check(LDS + STEP * 1000 + USE + LOAD + STEP * 100 + USE)
        text = self.run_tool(1, "verify-waits", "--only", "missing-wait", "k.s").stdout
        self.assertRegex(text, r"(?s)note: margin -482 cycles: .*usually still in flight.*note: margin 3956 cycles: .*2 errors")
        flags = ("--only", "missing-wait", "--format", "sarif", "--sort", "risk")
        results = json.loads(self.run_tool(1, "verify-waits", *flags, "k.s").stdout)
        self.assertEqual([result["properties"]["margin_cycles"] for result in results["runs"][0]["results"]], [-482, 3956])

    def test_a_run_gives_the_same(self):
        body = "v_lshlrev_b32 v1, 2, v0 / ds_write_b32 v1, v0 / ds_read_b32 v6, v1 / " + STEP * 10 + "ds_write_b32 v1, v6 / "
        self.check(body, fields=".amdhsa_group_segment_fixed_size 1024")
        findings = self.json(1, "run", "--grid", "1", "k.s")["files"][0]["findings"]
        self.assertEqual([(finding["rule"], finding["margin_cycles"]) for finding in findings], [("missing-wait", -4)])


def chain(*tests, wait="s_waitcnt lgkmcnt(0)"):
    """Each wave for which one of the tests holds waits."""
    return LDS + "".join(f"{test} / s_cbranch_scc0 .L{n} / {wait} / .L{n}: / " for n, test in enumerate(tests)) + USE


def equals(*numbers):
    return chain(*(f"s_cmp_eq_u32 s7, {number}" for number in numbers))


class PathTest(KernelTest):
    NUMBER = "v_lshrrev_b32 v1, 6, v0 / v_readfirstlane_b32 s7, v1 / "
    FIRST = "v_readfirstlane_b32 s7, v0 / "

    def faults(self, body, *flags, **options):
        return len(self.check(body, "--only", "missing-wait", *flags, **options)["findings"])

    def test_every_wave_waits(self):
        self.assertEqual([f for f in self.findings(0, str(PROOFS / "later-every-wave-waits.s")) if f["rule"] == "missing-wait"], [])

    def test_only_a_stated_size_bounds_the_number(self):
        body = self.NUMBER + equals(0, 1, 2)
        self.assertEqual([self.faults(body, threads=threads) for threads in (129, 192, 193)], [0, 0, 1])
        self.assertEqual([self.faults(body, threads=threads, shape="max") for threads in (192, 256)], [0, 1])
        self.assertEqual(self.faults(self.NUMBER + equals(0, 1, 2, 3), shape="none"), 1)
        self.assertEqual(self.faults(body, "--workgroup-size", "192", shape="none"), 0)

    def test_other_ways_to_the_number(self):
        self.assertEqual(self.faults(self.FIRST + "s_lshr_b32 s7, s7, 6 / " + equals(0, 1)), 0)
        self.assertEqual(self.faults(self.FIRST + equals(0, 64)), 0)
        mixed = chain("s_bitcmp1_b32 s7, 0", "s_cmp_lt_i32 s7, 1", "s_cmpk_eq_u32 s7, 2")
        self.assertEqual(self.faults(self.NUMBER + mixed, threads=256), 0)
        self.assertEqual(self.faults("v_and_b32 v0, 0x3ff, v0 / " + self.NUMBER + equals(0, 1), shape="max", dimensions=3), 0)
        on_gfx12 = ("s_bfe_u32 s7, ttmp8, 0x50019 / " + equals(0, 1)).replace("s_waitcnt lgkmcnt(0)", "s_wait_dscnt 0")
        self.assertEqual([self.faults(on_gfx12, gpu="gfx1200", threads=threads, shape="max") for threads in (64, 96)], [0, 1])

    def test_what_may_be_another_number_keeps_its_path(self):
        self.assertEqual(self.faults(self.FIRST + equals(0, 64), shape="max"), 1)  # The rows may be 48 long.
        self.assertEqual(self.faults(self.NUMBER + equals(0, 1), shape="max", dimensions=2), 1)  # y is in the upper bits.
        self.assertEqual(self.faults("s_mov_b64 exec, s[4:5] / " + self.FIRST + equals(0, 64)), 1)
        self.assertEqual(self.faults("v_add_u32 v0, s4, v0 / " + self.NUMBER + equals(0, 1)), 1)
        self.assertEqual(self.faults(self.NUMBER + ".Lagain: / s_add_u32 s7, s7, 1 / s_cbranch_vccz .Lagain / " + equals(1, 2)), 1)

    def test_exec_that_cannot_be_empty(self):
        skip = LDS + "s_cbranch_execz .L / s_waitcnt lgkmcnt(0) / .L: / " + USE
        narrow = "v_cmp_gt_u32 vcc, {}, v0 / s_and_saveexec_b64 s[10:11], vcc / "
        self.assertEqual(self.faults(skip), 0)
        self.assertEqual(self.faults(narrow.format("s4") + "s_or_b64 exec, exec, s[10:11] / " + skip), 0)
        before = LDS + narrow + "s_cbranch_execz .L / s_waitcnt lgkmcnt(0) / .L: / s_mov_b64 exec, s[10:11] / " + USE
        self.assertEqual([self.faults(before.format(limit)) for limit in (65, 64, "s4")], [0, 1, 1])

    def test_the_optimiser_keeps_a_wait_that_only_another_size_needs(self):
        self.check(self.NUMBER + equals(0, 1).replace(USE, "s_waitcnt lgkmcnt(0) / " + USE), shape="none")
        self.write("o.s", self.run_tool(0, "fix-waits", "--optimize", "--workgroup-size", "128", "k.s").stdout)
        self.assertEqual(self.findings(0, "--only", "missing-wait", "--workgroup-size", "256", "o.s"), [])


class PipeTest(KernelTest):
    FIRST = "v_mfma_f32_16x16x16_f16 v[8:11], v[2:3], v[4:5], 0 / "
    READ = "v_add_f32 v20, v8, v8 / "

    def graded(self, body, gpu="gfx942"):
        report = self.check(body, "--disable", "unset-register,register-count,lds-dma-wait", gpu=gpu, shape="none")
        return [finding["hazard"] for finding in report["findings"] if finding["hazard"]], report["disputed"]

    def test_the_pipe_between(self):
        path = str(PROOFS / "later-pipe-between.s")
        flags = ("--disable", "unset-register")
        self.assertEqual(self.findings(0, *flags, path), [])
        self.assertEqual([(f["hazard"], f["evidence"]) for f in self.findings(1, "--strict", *flags, path)], [("mfma-result", "disputed")])

    def test_an_mfma_waits_for_the_one_before_and_no_longer(self):
        self.assertEqual(self.graded(self.FIRST + MFMA * 2 + self.READ), ([], 1))
        self.assertEqual(self.graded(self.FIRST + MFMA + "s_nop 2 / " + self.READ), ([], 1))
        self.assertEqual(self.graded(self.FIRST + MFMA + "s_nop 1 / " + self.READ), (["mfma-result"], 0))
        self.assertEqual(self.graded(self.FIRST + "s_nop 2 / " + MFMA + self.READ), (["mfma-result"], 0))

    def test_one_path_without_them_makes_it_sure(self):
        self.assertEqual(self.graded(self.FIRST + "s_cbranch_scc1 .La / " + MFMA * 2 + "s_branch .L / .La: / s_nop 3 / .L: / " + self.READ),
                         (["mfma-result"], 0))

    def test_it_hides_no_sure_hazard(self):
        body = self.FIRST + MFMA * 2 + self.READ + "v_add_f32 v21, v12, v12 / "
        self.assertEqual(self.graded(body), (["mfma-result"], 1))

    def test_it_is_padded_and_the_padding_stays(self):
        self.check(self.FIRST + MFMA * 2 + self.READ)
        self.write("fixed.s", self.run_tool(0, "fix-waits", "k.s").stdout)
        self.assertIn("s_nop 4", self.run_tool(0, "fix-waits", "--optimize", "fixed.s").stdout)

    def test_a_repair_counts_its_padding_apart(self):
        covered = self.FIRST + MFMA * 2 + self.READ
        self.check(covered + "s_nop 15 / " + self.FIRST + self.READ)
        said = self.run_tool((0, 1), "fix-waits", "k.s").stderr
        self.assertIn("2 inserted, 0 changed, 0 removed\nk.s: 1 of these edits is only for disputed hazards that the matrix pipe", said)
        self.assertNotIn("--disable", said)  # That would leave out the sure one too.
        self.check(self.FIRST + self.READ)
        self.assertNotIn("disputed", self.run_tool((0, 1), "fix-waits", "k.s").stderr)

    def test_wmmas(self):
        deep = "v_wmma_f32_16x16x128_fp8_fp8 v[8:15], v[16:31], v[16:31], 0 / "
        other = "v_wmma_f32_16x16x32_f16 v[0:7], v[16:23], v[16:23], 0 / "
        self.assertEqual(self.graded(deep + "v_nop / " * 2 + self.READ.replace("v20", "v8"), "gfx1250"), (["wmma-overlap-result"], 0))
        self.assertEqual(self.graded(deep + "v_nop / " * 3 + self.READ.replace("v20", "v8"), "gfx1250"), ([], 1))
        self.assertEqual(self.graded(deep + other + self.READ.replace("v20", "v8"), "gfx1250"), ([], 1))
        scaled = "v_wmma_scale_f32_16x16x128_f8f6f4 v[8:15], v[16:31], v[16:31], 0, v1, v2 / "
        self.assertEqual(self.graded(scaled + "v_mov_b32 v1, 0 / ", "gfx1250"), ([], 0))
        self.assertEqual(self.graded(scaled + "v_mov_b32 v16, 0 / ", "gfx1250"), (["wmma-overlap-source"], 0))

    def test_a_tensor_wait_that_would_do_nothing(self):
        tensor = "tensor_load_to_lds s[0:3], s[4:11] / "
        for body, severities in ((tensor * 12, ["warning"] * 10 + ["error"]), (".L: / " + tensor + "s_cbranch_scc1 .L / ", ["error"])):
            findings = self.check(body, "--only", "missing-nop", gpu="gfx1250")["findings"]
            self.assertEqual([finding["severity"] for finding in findings], severities)


if __name__ == "__main__":
    unittest.main()
