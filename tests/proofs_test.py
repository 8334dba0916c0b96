"""When the search for races may say that it is complete, and what it says that it has assumed when it may not."""
import re
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import kernel

PROOFS = ROOT / "tests/proofs"
# v1 is the thread's own dword, and v2 that of the same lane in the next wave64. s8 is an argument, and s[6:7] a pointer.
START = ("v_lshlrev_b32 v1, 2, v0 / v_xor_b32 v2, 0x100, v1 / s_load_dword s8, s[0:1], 0 / s_load_dwordx2 s[6:7], s[0:1], 8 / "
         "s_waitcnt lgkmcnt(0) / ")
WRITE = "ds_write_b32 v1, v0 / s_waitcnt lgkmcnt(0) / "
READ = "ds_read_b32 v3, v2 / s_waitcnt lgkmcnt(0) / v_add_f32 v9, v3, v3 / "
DATA = "global_load_dword v4, v1, s[6:7] / s_waitcnt vmcnt(0) / "
MASK = DATA + "v_cmp_lt_i32 vcc, 0, v4 / "
CALL = "s_getpc_b64 s[16:17] / s_add_u32 s16, s16, f@rel32@lo+4 / s_addc_u32 s17, s17, f@rel32@hi+12 / s_swappc_b64 s[30:31], s[16:17] / "


def under_mask(body, label=".Lskip"):
    return f"s_and_saveexec_b64 s[10:11], vcc / s_cbranch_execz {label} / {body}{label}: / s_or_b64 exec, exec, s[10:11] / "


def callee(body):
    return f"s_endpgm / .type f,@function / f: / {body}s_setpc_b64 s[30:31] / "


class ProofTest(BlackBoxTest):
    def verdict(self, body, *flags, gpu="gfx942", threads=128, **options):
        """The rules that are reported, and the kinds of assumption."""
        self.write("k.s", kernel(gpu, (START + body).replace(" / ", "\n"), threads, **options))
        self.report = self.json((0, 1), "verify-waits", "--only", "lds-race,lds-dma-wait,barrier-wait", *flags, "k.s")["files"][0]
        lds = self.report["lds"]
        self.assertEqual((lds["complete"], not lds["gaps"]), (not lds["assumptions"],) * 2)
        return sorted({finding["rule"] for finding in self.report["findings"]}), [entry["kind"] for entry in lds["assumptions"]]

    def assert_proven(self, body, *flags, **options):
        self.assertEqual(self.verdict(body, *flags, **options), ([], []), self.report)

    def assert_assumes(self, kind, body, *flags, **options):
        self.assertIn(kind, self.verdict(body, *flags, **options)[1], self.report)

    def assert_races(self, body, *flags, **options):
        self.assertIn("lds-race", self.verdict(body, *flags, **options)[0], self.report)


class SampleTest(BlackBoxTest):
    def test_no_race_is_proven_away(self):
        for path in sorted(PROOFS.glob("race-*.s")):
            with self.subTest(path.name):
                report = self.json((0, 1, 3), "verify-waits", path)["files"][0]
                self.assertTrue(report["lds"]["assumptions"] or "lds-race" in [finding["rule"] for finding in report["findings"]])

    def test_races_that_need_no_data_are_reported(self):
        for name in ("addtid-m0", "append-gfx12", "async-order", "first-wave-bit", "lds-direct-operand", "pointer-from-callee",
                     "async-store-width", "flat-negative-offset", "direct-negative-offset"):
            with self.subTest(name):
                self.assertIn("lds-race", [finding["rule"] for finding in self.findings(1, PROOFS / f"race-{name}.s")])

    def test_safe_kernels_get_no_error(self):
        for path in sorted(PROOFS.glob("safe-*.s")):
            with self.subTest(path.name):
                self.run_tool(0, "verify-waits", path)

    def test_each_kernel_of_a_binary_is_searched_once(self):
        for text, accesses in ((kernel("gfx942", "ds_write_b32 v1, v0", 128), 1),
                               ((PROOFS / "race-two-kernels-one-entry.s").read_text(), 4)):
            report = self.json((0, 1), "verify-waits", self.assemble("k", "gfx942", text))["files"][0]
            self.assertEqual(report["lds"]["accesses"], accesses)

    def test_many_races_are_reported_without_trying_every_pair(self):
        self.write("k.s", (PROOFS / "many-races.s").read_text().replace(".rept 400", ".rept 4000"))
        report = self.json(1, "verify-waits", "--all", "k.s")["files"][0]
        self.assertEqual({finding["rule"] for finding in report["findings"]}, {"lds-race"})
        self.assertIn("limit", [entry["kind"] for entry in report["lds"]["assumptions"]])

    def test_a_scaled_offset_takes_the_time_of_a_shifted_one(self):
        scaled, shifted = (self.json(0, "simulate", PROOFS / name)["kernels"][0]["cycles"]
                           for name in ("scale-offset.s", "scale-offset-shifted.s"))
        self.assertAlmostEqual(scaled / shifted, 1, delta=0.01)


class AgreementTest(ProofTest):
    def test_each_wave_takes_its_own_way_between_barriers(self):
        self.assert_proven(MASK + under_mask(WRITE) + "s_barrier / " + under_mask(READ, ".Lnext"))
        self.assert_assumes("waves-agree", MASK + "ds_write_b32 v1, v0 / " + under_mask("s_waitcnt lgkmcnt(0) / ") + "s_barrier / "
                            + under_mask(READ, ".Lnext"))

    def test_an_address_that_is_set_under_a_mask_is_known_under_it_again(self):
        self.assert_proven(MASK + under_mask("v_lshlrev_b32 v5, 2, v0 / ") + under_mask("ds_write_b32 v5, v0 / ", ".Lnext"))

    def test_a_barrier_that_lanes_decide_on(self):
        self.assert_assumes("waves-agree", MASK + WRITE + under_mask("s_barrier / ") + READ)

    def test_a_wave_may_end_early(self):
        leave = MASK + "s_and_saveexec_b64 s[10:11], vcc / s_cbranch_execz .Lend / "
        self.assert_proven(leave + WRITE + "s_barrier / " + READ + ".Lend:")
        self.assert_assumes("lanes", leave + WRITE + READ + ".Lend:")

    def test_two_loads_of_one_address_may_differ(self):
        for load in ("s_load_dword s9, s[6:7], 0", "s_load_dword s9, s[6:7], 0 glc",
                     "v_mov_b32 v5, 0 / global_load_dword v5, v5, s[6:7] / s_waitcnt vmcnt(0) / v_readfirstlane_b32 s9, v5",
                     "v_mov_b32 v5, 0x1000 / ds_read_b32 v5, v5 / s_waitcnt lgkmcnt(0) / v_readfirstlane_b32 s9, v5"):
            with self.subTest(load):
                test = load + " / s_waitcnt lgkmcnt(0) / s_cmp_eq_u32 s9, 0 / s_cbranch_scc1 .Lother / "
                self.assert_assumes("path", test + WRITE + "s_endpgm / .Lother: / " + READ)
                self.assert_assumes("uniform-load", test + "s_barrier / .Lother: / " + WRITE + "s_barrier / " + READ)
                self.assert_proven(test + WRITE + ".Lother: / s_barrier / " + READ)

    def test_an_argument_is_one_value(self):
        self.assert_proven("s_cmp_eq_u32 s8, 0 / s_cbranch_scc1 .Lother / " + WRITE + "s_endpgm / .Lother: / " + READ)

    def test_a_register_that_nothing_has_set_may_differ(self):
        self.assert_assumes("waves-agree", "s_cmp_eq_u32 s20, 0 / s_cbranch_scc1 .Lother / " + WRITE + "s_endpgm / .Lother: / " + READ)

    def test_a_test_by_way_of_exec_needs_a_lane(self):
        skip = "s_and_b64 exec, exec, vcc / s_and_b64 vcc, exec, -1 / s_cbranch_vccz 1 / s_barrier / s_mov_b64 exec, -1 / "
        self.assert_assumes("waves-agree", MASK + WRITE + skip + READ)

    def test_a_wave_with_no_lanes_reads_its_first(self):
        self.assert_assumes("address", MASK + "s_and_saveexec_b64 s[10:11], vcc / v_mov_b32 v4, 0 / v_readfirstlane_b32 s9, v4 / "
                            "s_mov_b64 exec, s[10:11] / v_add_u32 v1, s9, v1 / " + WRITE)


class LaunchTest(ProofTest):
    def test_a_limit_is_proven_for_every_size_up_to_it(self):
        self.assert_proven(WRITE + "s_barrier / " + READ, shape="max")
        counted = WRITE + "s_bcnt1_i32_b64 s9, exec / s_cmp_eq_u32 s9, 64 / s_cbranch_scc0 1 / s_barrier / " + READ
        self.assert_assumes("shape", counted, shape="max")
        self.assert_proven(counted, "--workgroup-size", "128", shape="max")

    def test_opencl_2_may_end_a_grid_in_a_smaller_workgroup(self):
        self.write("k.cl", """kernel __attribute__((reqd_work_group_size(128, 1, 1))) void k(global int* out) {
            local volatile int shared[128];
            unsigned t = __builtin_amdgcn_workitem_id_x();
            unsigned at = t / 64 * __builtin_popcountl(__builtin_amdgcn_read_exec()) + t % 64;
            shared[at] = t;
            out[t] = shared[at];
        }""")
        for version, is_complete in (("CL1.2", True), ("CL2.0", False)):
            self.call("clang-22", "-O2", "-S", "-nogpulib", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", f"-cl-std={version}", "k.cl")
            self.assertEqual(self.json(0, "verify-waits", "k.s")["files"][0]["lds"]["complete"], is_complete)

    def test_any_workgroup_id_is_allowed_for(self):
        self.assertNotEqual(self.verdict(WRITE + "s_lshr_b32 s9, s2, 20 / s_cbranch_scc1 1 / s_barrier / " + READ), ([], []))

    def test_the_pointer_to_the_arguments_may_be_trimmed_and_moved(self):
        again = "s_and_b32 s1, s1, 0xffff / s_add_u32 s0, s0, 16 / s_addc_u32 s1, s1, 0 / s_load_dword s8, s[0:1], 0 / "
        self.assert_proven(again + WRITE + "s_cmp_eq_u32 s8, 0 / s_cbranch_scc1 1 / s_barrier / s_barrier / " + READ)

    def test_kernels_of_two_wave_sizes_are_not_read_as_one(self):
        first = kernel("gfx1030", "s_nop 0", shape="none")
        second = first.split("\n", 1)[1].replace("k:", "j:").replace("kernel k", "kernel j").replace("size32 1", "size32 0")
        self.write("k.s", first + second)
        self.assertRegex(self.run_tool(2, "verify-waits", "k.s").stderr, r"k.s:\d+: error: j has another wave size than k")

    def test_a_flat_access_may_reach_lds(self):
        body = WRITE + "flat_store_dword v[4:5], v0 / "
        self.assert_assumes("flat", body)
        self.assert_proven(body, "--flat-is-global")

    def test_a_search_that_is_off_proves_nothing(self):
        self.assert_assumes("off", WRITE, "--disable", "lds-race")


class CalleeTest(ProofTest):
    def test_its_accesses_are_the_kernels(self):
        for flags in ((), ("--kernel", "k")):
            self.assert_races(CALL + callee(WRITE + READ), *flags)
            self.assert_proven(CALL + callee(WRITE + "s_barrier / " + READ), *flags)
            self.assertEqual(self.report["lds"]["accesses"], 2)
        self.assert_assumes("called", CALL + callee(WRITE + READ), "--kernel", "f")

    def test_a_wait_is_repaired_in_it(self):
        self.assert_races(CALL + callee("s_waitcnt 0 / ds_write_b32 v1, v0 / s_barrier / " + READ))
        self.assertRegex(self.run_tool(0, "fix-waits", "k.s").stdout, r"ds_write_b32 v1, v0\s+s_waitcnt lgkmcnt\(0\)\s+s_barrier")

    def test_it_is_not_taken_to_keep_the_convention(self):
        self.assert_races("ds_write_b32 v1, v0 / " + CALL + "s_barrier / " + READ + callee(""))
        self.assert_races("v_mov_b32 v40, v1 / " + WRITE + CALL + READ.replace("v2", "v40") + callee("v_mov_b32 v40, v2 / "))

    def test_code_that_is_not_seen_may_use_lds(self):
        for call in ("s_swappc_b64 s[30:31], s[6:7]", "s_swappc_b64 s[20:21], s[6:7]", "s_setpc_b64 s[6:7]"):
            with self.subTest(call):
                self.write("k.s", kernel("gfx942", call))
                lds = self.json((0, 3), "verify-waits", "k.s")["files"][0]["lds"]
                self.assertEqual([entry["kind"] for entry in lds["assumptions"]], ["not-followed"])


class ExemptionTest(ProofTest):
    SHARED = "v_and_b32 v5, 0xfc, v1 / "
    LOAD = "v_readfirstlane_b32 s4, v{} / s_mov_b32 m0, s4 / s_nop 0 / global_load_lds_dword v{}, s[6:7] / "
    LOOP = ".Lloop: / {}s_sub_u32 s8, s8, 1 / s_cmp_eq_u32 s8, 0 / s_cbranch_scc0 .Lloop / "
    CASES = {
        "same-data": LOOP.format("v_mov_b32 v4, 7 / ds_write_b32 v1, v4 / ds_write_b32 v2, v4 / "),
        "same-source": DATA + "global_load_dword v5, v2, s[6:7] / s_waitcnt vmcnt(0) / ds_write_b32 v1, v4 / ds_write_b32 v2, v5 / ",
        "copies": SHARED + "ds_write_b32 v5, v20 / ",
        "overlapping-loads": LOAD.format(1, 20) + LOAD.format(2, 21),
        "own-copy": SHARED + "ds_write_b32 v5, v20 / " + READ.replace("v2", "v5"),
        "swap-loop": READ + "ds_cmpst_rtn_b32 v3, v1, v3, v9 / ",
        "dropped-read": (MASK + WRITE + "ds_read_b32 v3, v2 / s_waitcnt lgkmcnt(0) / s_and_saveexec_b64 s[10:11], vcc / "
                         "s_or_b64 exec, exec, s[10:11] / v_mov_b32 v3, 0 / v_add_f32 v9, v3, v3 / "),
        "selected-read": WRITE + "ds_read_b32 v3, v2 / s_waitcnt lgkmcnt(0) / v_cndmask_b32 v3, 0, v3, vcc / ",
    }

    def test_each_is_an_assumption_and_no_finding(self):
        table = (ROOT / "verifier/races/exemptions.cpp").read_text()
        self.assertEqual(re.findall(r'\{\{"([a-z-]+)"', table), list(self.CASES))
        for kind, body in self.CASES.items():
            with self.subTest(kind):
                rules, kinds = self.verdict(body)
                self.assertEqual(rules, [])
                self.assertIn(kind, kinds)

    def test_one_that_is_a_fact_on_every_path_is_no_assumption(self):
        self.assert_proven("v_mov_b32 v4, 7 / ds_write_b32 v1, v4 / ds_write_b32 v2, v4 / ")
        self.assert_proven(WRITE + "ds_read_b32 v3, v2 / s_waitcnt lgkmcnt(0) / v_mov_b32 v3, 0 / v_add_f32 v9, v3, v3 / ")

    def test_nothing_is_silenced_on_one(self):
        pending = "ds_write_b32 v1, v0 offset:4096 / s_barrier / ds_read_b32 v6, v1 offset:8192 / "
        self.assert_proven(pending)
        self.assertEqual(self.verdict(pending + self.CASES["copies"]), (["barrier-wait"], ["copies"]))

    def test_every_kind_is_in_the_manual(self):
        sources = "".join((ROOT / "verifier/races" / name).read_text() for name in ("assumptions.h", "exemptions.cpp"))
        manual = (ROOT / "docs/races.md").read_text()
        kinds = re.findall(r'\{"([a-z-]+)"', sources)
        self.assertGreater(len(kinds), 20)
        self.assertEqual([kind for kind in kinds if f"`{kind}`" not in manual], [])


class HardwareTest(ProofTest):
    def test_a_disputed_value_neither_proves_nor_accuses(self):
        for branch in ("scc0", "scc1"):
            rules, kinds = self.verdict(WRITE + f"s_mov_b32 s4, 8 / s_max_i32 s5, s4, 8 / s_cbranch_{branch} 1 / s_barrier / " + READ)
            self.assertEqual((rules, bool(kinds)), ([], True))

    def test_a_direct_load_takes_the_low_half_of_m0(self):
        body = ("v_readfirstlane_b32 s4, v1 / s_or_b32 m0, s4, 0x10000 / s_nop 0 / buffer_load_dword v1, s[12:15], 0 offen lds / "
                "s_waitcnt vmcnt(0) / " + READ)
        for gpu in ("gfx90a", "gfx1030"):
            self.assert_races(body, gpu=gpu)
        self.assert_assumes("address", body)
        self.assert_races(body.replace("0x10000", "0x40000"), gpu="gfx950")

    def test_m0_bounds_lds_up_to_gfx8(self):
        self.assert_races("s_mov_b32 m0, -1 / " + WRITE + READ, gpu="gfx803")
        self.assert_proven("s_mov_b32 m0, 0 / " + WRITE + READ, gpu="gfx803")
        self.assert_assumes("lanes", "s_mov_b32 m0, s8 / " + WRITE + READ, gpu="gfx803")

    def test_a_skipped_instruction_leaves_its_register(self):
        self.assert_races(WRITE + "v_mov_b32 v5, v2 / s_setvskip 1, 0 / v_mov_b32 v5, v1 / s_setvskip 0, 0 / " + READ.replace("v2", "v5"),
                          gpu="gfx900")


class ReportTest(ProofTest):
    def test_an_access_is_resolved_only_if_it_is_each_time(self):
        self.verdict(ExemptionTest.LOOP.format("ds_read_b32 v3, v1 / ds_read_b32 v4, v2 / v_add_u32 v1, 4, v1 / "))
        self.assertEqual((self.report["lds"]["accesses"], self.report["lds"]["resolved"] < 2), (2, True))

    def test_the_text_says_why_and_what_would_help(self):
        self.verdict("v_add_u32 v1, s8, v1 / " + WRITE)
        text = self.run_tool(0, "verify-waits", "k.s").stdout
        self.assertRegex(text, r"k.s: note: no proof for k: the address at line \d+ is not known; --arg .* \[address\]\n")
        self.assertIn("not complete in 1 function", text)
        self.run_tool(1, "verify-waits", "--fail-on", "unproven", "k.s")
        self.run_tool(0, "verify-waits", "--fail-on", "unproven", "--arg", "n=0", "k.s")


if __name__ == "__main__":
    unittest.main()
