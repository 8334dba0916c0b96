"""When the search for races may say that it is complete, and what it says that it has assumed when it may not."""
import re
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import ANY_VALUES, hidden, kernel

PROOFS = ROOT / "tests/proofs"
# v1 is the thread's own dword, and v2 that of the same lane in the next wave64. s8 is an argument, and s[6:7] a pointer.
START = ("v_lshlrev_b32 v1, 2, v0 / v_xor_b32 v2, 0x100, v1 / s_load_dword s8, s[0:1], 0 / s_load_dwordx2 s[6:7], s[0:1], 8 / "
         "s_waitcnt lgkmcnt(0) / ")
WRITE = "ds_write_b32 v1, v0 / s_waitcnt lgkmcnt(0) / "
READ = "ds_read_b32 v3, v2 / s_waitcnt lgkmcnt(0) / v_add_f32 v9, v3, v3 / "
DATA = "global_load_dword v4, v1, s[6:7] / s_waitcnt vmcnt(0) / "
MASK = DATA + "v_cmp_lt_i32 vcc, 0, v4 / "
SCRATCH = ".amdhsa_private_segment_fixed_size 256"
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

    def assert_unproven(self, body, *flags, **options):
        rules, kinds = self.verdict(body, *flags, **options)
        self.assertTrue("lds-race" in rules or kinds, self.report)

    def assert_races(self, body, *flags, **options):
        self.assertIn("lds-race", self.verdict(body, *flags, **options)[0], self.report)


class SampleTest(BlackBoxTest):
    def test_no_race_is_proven_away(self):
        for path in sorted(PROOFS.glob("race-*.s")):
            with self.subTest(path.name):
                report = self.json((0, 1, 3), "verify-waits", path)["files"][0]
                self.assertTrue(report["lds"]["assumptions"] or "lds-race" in [finding["rule"] for finding in report["findings"]])

    def test_no_run_shows_a_race_that_a_complete_search_has_missed(self):
        for path in sorted(PROOFS.glob("race-*.s")):
            with self.subTest(path.name):
                text = self.run_tool((0, 1, 3), "verify-waits", "--only", "lds-race", path).stdout
                self.assertFalse("a run shows it" in text and "the search for races is complete" in text, text)

    def test_races_that_need_no_data_are_reported(self):
        for name in ("addtid-m0", "append-gfx12", "async-order", "first-wave-bit", "lds-direct-operand", "pointer-from-callee",
                     "async-store-width", "flat-negative-offset", "direct-negative-offset"):
            with self.subTest(name):
                self.assertIn("lds-race", [finding["rule"] for finding in self.findings(1, PROOFS / f"race-{name}.s")])

    def test_a_race_in_a_callee_stays_while_one_of_its_kernels_has_it(self):
        self.assertEqual([(finding["rule"], finding["function"]) for finding in self.findings(1, PROOFS / "race-shared-callee.s")],
                         [("lds-race", "big")])

    def test_the_surest_kernel_takes_a_shared_race_over(self):
        self.assertIn(("lds-race", "error"), [(f["rule"], f["severity"]) for f in self.findings(1, PROOFS / "race-surest-caller.s")])

    def test_an_ignored_race_hides_no_other(self):
        self.assertIn("lds-race", [finding["rule"] for finding in self.findings(1, PROOFS / "race-after-ignored.s")])

    def test_no_path_is_dropped_for_a_value_that_an_agpr_has_lost(self):
        self.assertIn("missing-wait", [finding["rule"] for finding in self.findings(1, PROOFS / "missing-wait-agpr-rewritten.s")])

    def test_a_flag_is_seen_at_any_target_of_a_jump(self):
        self.assertIn("release-wait", [finding["rule"] for finding in self.findings(0, PROOFS / "release-wait-second-target.s")])

    def test_safe_kernels_get_no_error(self):
        for path in sorted(PROOFS.glob("safe-*.s")):
            with self.subTest(path.name):
                self.run_tool(0, "verify-waits", *ANY_VALUES, path)

    def test_each_kernel_of_a_binary_is_searched_once(self):
        for text, accesses in ((kernel("gfx942", "ds_write_b32 v1, v0", 128), 1),
                               ((PROOFS / "race-two-kernels-one-entry.s").read_text(), 4)):
            report = self.json((0, 1), "verify-waits", self.assemble("k", "gfx942", text))["files"][0]
            self.assertEqual(report["lds"]["accesses"], accesses)

    def test_many_races_are_reported_without_trying_every_pair(self):
        self.write("k.s", (PROOFS / "many-races.s").read_text().replace(".rept 400", ".rept 4000"))
        report = self.json(1, "verify-waits", "--all", *ANY_VALUES, "k.s")["files"][0]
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


class FactTest(ProofTest):
    RACE = WRITE + READ
    OWN = DATA + "v_readfirstlane_b32 s9, v4 / v_readfirstlane_b32 s4, v0 / "

    def test_one_on_an_instruction_that_sets_its_register_is_about_the_result(self):
        for setter in ("s_load_dword s5, s[0:1], 0", "s_mov_b32 s5, s8", "s_add_u32 s5, s5, s8"):
            with self.subTest(setter):
                start = f"s_mov_b32 s5, 0 / {setter} ; wavecnt: assume=s5>=1 / s_waitcnt lgkmcnt(0) / "
                self.assert_races(start + self.RACE)
                self.assert_proven(start + WRITE + "s_cmp_eq_u32 s5, 0 / s_cbranch_scc1 1 / s_barrier / " + READ)

    def test_so_it_is_for_the_counters(self):
        body = ("s_add_u32 s8, s8, 1 ; wavecnt: assume=s8>={} / s_cmp_eq_u32 s8, 1 / s_cbranch_scc0 .Lstore / "
                "global_load_dword v2, v1, s[6:7] / .Lstore: / global_store_dword v1, v2, s[6:7]")
        for least, rules in ((1, ["missing-wait"]), (2, [])):
            self.write("k.s", kernel("gfx942", (START + body.format(least)).replace(" / ", "\n")))
            self.assertEqual([finding["rule"] for finding in self.findings((0, 1), "--only", "missing-wait", "k.s")], rules)

    def test_one_about_a_waves_own_value_binds_no_other(self):
        self.assert_unproven(self.OWN + "s_cmp_eq_u32 s4, 0 / s_cbranch_scc0 .Lsecond / s_nop 0 ; wavecnt: assume=s9==0 / "
                             "s_branch .Lboth / .Lsecond: / s_nop 0 ; wavecnt: assume=s9==1 / .Lboth: / " + self.RACE)

    def test_it_still_decides_that_waves_branches(self):
        self.assert_proven(self.OWN + WRITE + "s_cmp_eq_u32 s9, 0 ; wavecnt: assume=s9>=1 / s_cbranch_scc1 1 / s_barrier / " + READ)

    def test_a_wave_that_may_have_left_states_none_for_the_others(self):
        leave = self.OWN + "s_cmp_eq_u32 s9, 0 / s_cbranch_scc1 .Lend / "
        self.assert_unproven(leave + "s_nop 0 ; wavecnt: assume=s4<128 / s_barrier / " + self.RACE + ".Lend:", threads=192)

    def test_nor_does_one_that_the_launch_may_lack(self):
        self.assert_unproven("v_readfirstlane_b32 s4, v0 / s_nop 0 ; wavecnt: assume=s4<128 / s_barrier / " + self.RACE,
                             threads=192, shape="max")

    def test_one_that_rules_out_every_path_proves_nothing(self):
        self.assert_assumes("not-followed", "s_mov_b32 s5, 0 / s_nop 0 ; wavecnt: assume=s5>=1 / " + self.RACE)


class DroppedReadTest(ProofTest):
    RACING = WRITE + "ds_read_b32 v3, v2 / s_waitcnt lgkmcnt(0) / "
    USE = "global_store_dword v1, v3, s[6:7] / "

    def test_each_waves_read_is_judged(self):
        for dropper in (0, 64):
            self.assert_races(self.RACING + f"v_readfirstlane_b32 s4, v0 / s_cmp_eq_u32 s4, {dropper} / s_cbranch_scc1 .Lend / "
                              "ds_write_b32 v1, v3 offset:1024 / .Lend:")

    def test_exec_may_change_in_an_arm_that_touches_no_lds(self):
        def body(arm):
            return (self.RACING + "v_cmp_gt_u32 vcc, 8, v0 / s_mov_b64 s[10:11], exec / s_and_b64 s[10:11], s[10:11], vcc / "
                    f"s_cmp_eq_u32 s8, 0 / s_cbranch_scc1 .Ljoin / {arm} / .Ljoin: / v_mov_b32 v3, 0 / s_mov_b64 exec, -1 / " + self.USE)

        self.assert_unproven(body("s_mov_b64 exec, s[10:11]"))
        self.assert_proven(body("s_nop 0"))

    def test_a_write_may_be_skipped_only_while_vskip_may_be_on(self):
        drop = "v_mov_b32 v3, 0 / "
        on, off = "s_setvskip 1, 0 / ", "s_setvskip 0, 0 / "
        self.assert_proven(self.RACING + on + off + drop + self.USE)
        self.assert_unproven(self.RACING + on + drop + off + self.USE)
        self.assert_unproven(self.RACING + "s_cmp_eq_u32 s8, 0 / s_cbranch_scc1 1 / " + on + drop + off + self.USE)

    def test_only_a_whole_write_drops_it(self):
        racing = "v_xor_b32 v2, 128, v1 / " + self.RACING.replace("v3", "v8")
        for gpu, write, is_whole in (("gfx1200", "s_mov_b32 m0, 2 / global_load_block v[8:39], v1, s[6:7]", False),
                                     ("gfx1200", "global_load_b128 v[8:11], v1, s[6:7]", True),
                                     ("gfx1100", "v_wmma_f16_16x16x16_f16 v[8:15], v[16:23], v[16:23], v[24:31]", False)):
            with self.subTest(write):
                check = self.assert_proven if is_whole else self.assert_unproven
                check(racing + write + " / s_waitcnt vmcnt(0) / " + self.USE.replace("v3", "v8"), gpu=gpu, threads=64)


class ValueTest(ProofTest):
    """What the lanes may take as known."""

    def test_floats_only_while_they_round_to_the_nearest(self):
        address = "v_cvt_f32_u32 v5, v1 / v_add_f32 v5, 0x4b000000, v5 / v_and_b32 v5, 0xfff, v5 / ds_write_b32 v5, v0 / "
        self.assert_proven(address + "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3 / " + WRITE)
        self.assert_proven("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 12 / " + address)
        for gpu, change in (("gfx942", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 1, 1), 1"), ("gfx942", "s_setreg_b32 hwreg(HW_REG_MODE), s8"),
                            ("gfx1030", "s_round_mode 3")):
            with self.subTest(change):
                self.assert_assumes("address", f"{change} / " + address, gpu=gpu)
                self.assert_assumes("address", f".Lloop: / {address}{change} / s_sub_u32 s8, s8, 1 / s_cbranch_scc0 .Lloop", gpu=gpu)
        self.assert_assumes("address", address, fields=".amdhsa_float_round_mode_32 3")

    def test_vskip_may_be_on_from_the_iteration_before(self):
        def loop(end):
            return (f".Lloop: / v_mov_b32 v5, v1 / s_setvskip 0, 0 / ds_write_b32 v5, v0 / v_mov_b32 v5, v20 / s_setvskip 1, 0 / {end}"
                    "s_sub_u32 s8, s8, 1 / s_cbranch_scc0 .Lloop")

        self.assert_assumes("address", loop(""))
        self.assert_proven(loop("s_setvskip 0, 0 / "))

    def test_dpp_may_leave_a_lane_whose_source_may_be_idle(self):
        def body(control):
            return (MASK + "v_and_b32 v5, 0xfc, v1 / v_mov_b32 v6, 0 / v_mov_b32 v7, 1 / s_and_b64 exec, exec, vcc / "
                    f"v_and_b32_dpp v7, v4, v6 {control} / v_cmp_eq_u32 vcc, 1, v7 / s_and_b64 exec, exec, vcc / ds_write_b32 v5, v0")

        self.assert_unproven(body("quad_perm:[1,0,3,2]"))
        self.assert_proven(body("quad_perm:[1,0,3,2] bound_ctrl:1"))

    def test_a_block_store_may_leave_a_slot(self):
        body = ("scratch_store_b32 off, v20, off offset:4 / v_mov_b32 v33, v1 / s_mov_b32 m0, 1 / {} / "
                "scratch_load_b32 v3, off, off offset:4 / s_wait_loadcnt 0 / ds_store_b32 v3, v0")
        self.assert_assumes("address", body.format("scratch_store_block off, v[32:63], off"), gpu="gfx1200", fields=SCRATCH)
        self.assert_proven(body.format("scratch_store_b64 off, v[32:33], off"), gpu="gfx1200", fields=SCRATCH)

    def test_a_slot_is_lost_when_scratch_moves(self):
        spill = "scratch_store_dword off, v1, off offset:4 / "
        reload = "scratch_load_dword v3, off, off offset:4 / s_waitcnt vmcnt(0) / ds_write_b32 v3, v0 / "
        move = "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s8 / "
        self.assert_proven(move + spill + reload, gpu="gfx1030", fields=SCRATCH)
        self.assert_assumes("address", spill + move + reload, gpu="gfx1030", fields=SCRATCH)
        self.assert_assumes("address", spill + "s_add_u32 flat_scratch_lo, flat_scratch_lo, 256 / " + reload, fields=SCRATCH)

    def test_a_relocated_literal_is_not_its_placeholder(self):
        for literal in ("s_mov_b32 s5, ext@abs32@lo / v_add_u32 v1, s5, v1", "v_add_u32 v1, ext@abs32@lo, v1"):
            self.write("k.s", kernel("gfx942", (START + literal + " / " + WRITE).replace(" / ", "\n")))
            self.call("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "k.s", "-o", "k.o")
            lds = self.json(0, "verify-waits", "k.o")["files"][0]["lds"]
            self.assertEqual([entry["kind"] for entry in lds["assumptions"]], ["address"])

    def test_no_bit_of_a_pointer_is_known(self):
        for derive in ("s_add_u32 s4, s0, 0x10000", "s_add_u32 s4, s1, 0x10000", "s_lshl_b32 s4, s8, 16 / s_add_u32 s4, s4, s0",
                       "v_mov_b32 v5, s0 / v_and_b32_dpp v5, v5, v5 row_mirror / v_readfirstlane_b32 s4, v5"):
            with self.subTest(derive):
                self.assert_unproven(derive + " / s_bitcmp1_b32 s4, 8 / s_cbranch_scc0 .Lend / " + WRITE + READ + ".Lend:")

    def test_a_lane_that_the_launch_leaves_out_has_no_id(self):
        self.assert_assumes("address", "s_mov_b64 exec, -1 / v_lshlrev_b32 v1, 2, v0 / v_xor_b32 v1, 0x1000, v1 / " + WRITE, threads=96)
        self.assert_proven(WRITE, threads=96)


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

    def test_its_return_address_is_followed_through_lanes(self):
        def body(before="", between="", lanes=(0, 1)):
            park = "v_writelane_b32 v20, s30, 0 / v_writelane_b32 v20, s31, 1 / s_mov_b64 s[30:31], 0 / "
            fetch = "v_readlane_b32 s30, v20, {} / v_readlane_b32 s31, v20, {} / ".format(*lanes)
            return WRITE + CALL + "s_barrier / " + READ + callee(before + park + between + fetch)

        self.assert_proven(body(between="v_writelane_b32 v20, s8, 2 / "))
        for change in ({"before": "s_add_u32 s30, s30, 4 / "}, {"between": "v_add_u32 v20, 4, v20 / "}, {"lanes": (1, 0)},
                       {"lanes": (2, 1)}, {"between": "v_writelane_b32 v20, s8, m0 / "}):
            with self.subTest(change):
                self.assert_assumes("not-followed", body(**change))

    def test_code_that_is_not_seen_may_use_lds(self):
        for call in ("s_swappc_b64 s[30:31], s[6:7]", "s_swappc_b64 s[20:21], s[6:7]", "s_setpc_b64 s[6:7]"):
            with self.subTest(call):
                self.write("k.s", kernel("gfx942", call))
                lds = self.json((0, 3), "verify-waits", *ANY_VALUES, "k.s")["files"][0]["lds"]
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
        "poll": ("v_mov_b32 v4, 9 / ds_write_b32 v1, v4 / s_waitcnt lgkmcnt(0) / s_barrier / " + WRITE +
                 "v_mov_b32 v5, 0 / .Lpoll: / ds_read_b32 v3, v5 / s_waitcnt lgkmcnt(0) / v_cmp_eq_u32 vcc, 9, v3 / "
                 "s_cbranch_vccnz .Lpoll / "),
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
        kinds = re.findall(r'\{"([a-z-]+)"', sources)
        self.assertGreater(len(kinds), 20)
        for page in ("docs/races.md", "docs/architecture.md"):
            manual = (ROOT / page).read_text()
            self.assertEqual([kind for kind in kinds if f"`{kind}`" not in manual], [], page)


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

    def test_an_interpolation_reads_lds(self):
        interpolate = "s_mov_b32 m0, 0 / v_interp_mov_f32 v3, p0, attr0.x / "
        self.assert_assumes("address", WRITE + interpolate, gpu="gfx906")
        self.assert_proven(interpolate, gpu="gfx906")

    def test_a_skipped_instruction_leaves_its_register(self):
        self.assert_races(WRITE + "v_mov_b32 v5, v2 / s_setvskip 1, 0 / v_mov_b32 v5, v1 / s_setvskip 0, 0 / " + READ.replace("v2", "v5"),
                          gpu="gfx900")


class ReportTest(ProofTest):
    def test_an_access_is_resolved_only_if_it_is_each_time(self):
        self.verdict(ExemptionTest.LOOP.format("ds_read_b32 v3, v1 / ds_read_b32 v4, v2 / v_add_u32 v1, 4, v1 / "))
        self.assertEqual((self.report["lds"]["accesses"], self.report["lds"]["resolved"] < 2), (2, True))

    def test_a_kernel_with_two_entries_lists_each_kind_once(self):
        preload = "s_load_dword s2, s[0:1], 0 / s_waitcnt lgkmcnt(0) / s_branch .Lboth / .p2align 8 / s_nop 0 / .Lboth: / "
        body = preload + "v_lshlrev_b32 v1, 2, v0 / " + hidden("v1") + "ds_write_b32 v20, v0"
        self.write("k.s", kernel("gfx942", body.replace(" / ", "\n"), fields=".amdhsa_user_sgpr_kernarg_preload_length 1"))
        report = self.json(0, "verify-waits", *ANY_VALUES, "k.s")["files"][0]
        self.assertEqual((report["functions"], [entry["kind"] for entry in report["lds"]["assumptions"]]), (2, ["address"]))

    def test_the_text_says_why_and_what_would_help(self):
        self.verdict("v_add_u32 v1, s8, v1 / " + WRITE)
        text = self.run_tool(0, "verify-waits", "k.s").stdout
        self.assertRegex(text, r"k.s: note: no proof for k: the address at line \d+ is not known; --arg .* \[address\]\n")
        self.assertIn("not complete in 1 function", text)
        self.run_tool(1, "verify-waits", "--fail-on", "unproven", "k.s")
        self.run_tool(0, "verify-waits", "--fail-on", "unproven", "--arg", "n=0", "k.s")


class WorkgroupTest(ProofTest):
    """What the launch says of the workgroup's id, which is in s2."""

    @staticmethod
    def barrier_unless(comparison):
        return f"{WRITE}{comparison} / s_cbranch_scc1 .Lread / s_barrier / .Lread: / {READ}"

    def test_an_id_is_below_the_grids_side(self):
        for side in (1, 3, 4):
            with self.subTest(side):
                body = self.barrier_unless(f"s_cmp_eq_u32 s2, {side}")
                self.assert_races(body)
                self.assert_races(body, "--grid", str(side + 1))
                self.assert_proven(body, "--grid", str(side))

    def test_each_side_bounds_its_own_id(self):
        for gpu, fields, fetch in (("gfx942", "", "s_mov_b32 s9, s3"), ("gfx1100", "", "s_mov_b32 s9, s3"),
                                   ("gfx1200", "", "s_and_b32 s9, ttmp7, 0xffff"), ("gfx1200", "z", "s_lshr_b32 s9, ttmp7, 16")):
            with self.subTest(gpu=gpu, fetch=fetch):
                body = self.barrier_unless(fetch + " / s_cmp_eq_u32 s9, 3")
                if gpu == "gfx1200":
                    body = body.replace("s_barrier", "s_barrier_signal -1 / s_barrier_wait -1")
                options = {"gpu": gpu, "fields": f".amdhsa_system_sgpr_workgroup_id_{fields or 'y'} 1"}
                self.assert_proven(body, "--grid", "8,8,3" if fields else "8,3,8", **options)
                self.assert_races(body, "--grid", "1,1,4" if fields else "1,4", **options)

    def test_a_launch_gives_the_hidden_arguments_and_the_packet(self):
        for kind, option in (("hidden_block_count_x", "--grid"), ("hidden_dynamic_lds_size", "--lds")):
            text = kernel("gfx942", (START + self.barrier_unless("s_cmp_eq_u32 s8, 1200")).replace(" / ", "\n"))
            self.write("k.s", text.replace("by_value", kind))
            self.run_tool(1, "verify-waits", option, "1200", "k.s")
            self.run_tool(0, "verify-waits", "--fail-on", "unproven", option, "1600", "k.s")
            self.run_tool(0, "fix-waits", option, "1600", "k.s")
            self.write("l.json", f'{{"version": 1, "launches": [{{"kernel": "k", "{option[2:]}": 1600}}]}}')
            self.run_tool(0, "verify-waits", "--launches", "l.json", "k.s")
            self.run_tool(1, "verify-waits", "--launches", "l.json", option, "1200", "k.s")
        body = "s_load_dword s9, s[0:1], 12 / s_waitcnt lgkmcnt(0) / " + self.barrier_unless("s_cmp_eq_u32 s9, 384")
        packet = {"fields": ".amdhsa_user_sgpr_dispatch_ptr 1"}
        self.assert_races(body, "--grid", "3", "--workgroup-size", "128", **packet)
        self.assert_proven(body, "--grid", "2", "--workgroup-size", "128", **packet)

    def test_workgroup_0_shows_what_depends_on_the_id(self):
        inside = "v_lshl_add_u32 v5, s2, 7, v0 / v_cmp_gt_u32 vcc, s8, v5 / "
        for name, read in (("mask", inside + under_mask(READ)), ("branch", inside + f"s_cbranch_vccz .Lend / {READ}.Lend:"),
                           ("address", "v_lshl_add_u32 v2, s2, 2, v2 / " + READ)):
            for shape in ("reqd", "max"):
                with self.subTest(name, shape=shape):
                    self.assert_races(WRITE + read, "--arg", "n=200", threads=256, shape=shape)
                    finding = self.report["findings"][0]
                    self.assertEqual(finding["severity"], "error")
                    self.assertIn("when the workgroup's id is 0", finding["producer"]["message"])
                    self.assertEqual(self.verdict(WRITE + "s_barrier / " + read, "--arg", "n=200", shape=shape)[0], [])

    def test_workgroup_0_stands_for_no_other(self):
        body = WRITE + "v_lshl_add_u32 v5, s2, 7, v0 / v_cmp_le_u32 vcc, 128, v5 / " + under_mask(READ)
        self.assertEqual(self.verdict(body), ([], ["lanes"]))
        self.assert_proven(body, "--grid", "1")


if __name__ == "__main__":
    unittest.main()
