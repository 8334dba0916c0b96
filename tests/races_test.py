"""lds-race and barrier-mismatch on small kernels. A line that must be reported ends in `; RULE`."""
import json
import re
import unittest

from black_box import BlackBoxTest, target
from kernel_text import hidden, kernel

RULES = ("--only", "lds-race,barrier-mismatch,lds-dma-wait,barrier-wait")
# v1 is the thread's own dword, and v2 that of the same lane in the next wave64.
ADDRESSES = "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\n"
USE = "\ns_waitcnt lgkmcnt(0)\nv_add_f32 v9, v3, v3\n"
ARGUMENT = "s_load_dword s8, s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"


class RaceTest(BlackBoxTest):
    def check(self, body, gpu="gfx942", flags=(), is_complete=True, **shape):
        text = kernel(gpu, ADDRESSES + body.replace(" / ", "\n"), **shape)
        self.write("k.s", text)
        expected = [(number, match[1]) for number, line in enumerate(text.split("\n"), 1) if (match := re.search(r"; ([a-z-]+)$", line))]
        run = self.run_tool(1 if expected else 0, "verify-waits", "--fail-on", "warning", "--format", "json", *RULES, *flags, "k.s")
        report = json.loads(run.stdout)["files"][0]
        self.assertEqual([(finding["line"], finding["rule"]) for finding in report["findings"]], expected, text)
        self.assertEqual(report["lds"]["complete"], is_complete, report["lds"])
        return report

    def check_both(self, body, racy, safe, *arguments, **options):
        """`body` has {} for what differs, and @ where the race is reported."""
        with self.subTest(racy):
            self.check(body.replace("{}", racy).replace("@", "; lds-race"), *arguments, **options)
        with self.subTest(safe):
            self.check(body.replace("{}", safe).replace("@", ""), *arguments, **options)


class OrderTest(RaceTest):
    def test_each_dependence_needs_a_wait_and_a_barrier(self):
        for first, second in (("ds_write_b32 v1, v0", "ds_read_b32 v3, v2"), ("ds_read_b32 v3, v1", "ds_write_b32 v2, v0"),
                              ("ds_write_b32 v1, v0", "ds_write_b32 v2, v0"), ("ds_add_u32 v1, v0", "ds_read_b32 v3, v2")):
            for racy in ("s_waitcnt lgkmcnt(0)", "s_barrier"):
                self.check_both(f"{first} / {{}} / {second} @" + USE, racy, "s_waitcnt lgkmcnt(0) / s_barrier")

    def test_a_finding_names_both_sides_and_what_is_lacking(self):
        report = self.check("s_mov_b32 s9, 0 / .Lloop: / ds_write_b32 v1, v0 ; lds-race / s_waitcnt lgkmcnt(0) / s_barrier / "
                            "ds_read_b32 v3, v2"
                            + USE + "s_add_u32 s9, s9, 1 / s_cmp_lt_u32 s9, 4 / s_cbranch_scc1 .Lloop", threads=128)
        finding = report["findings"][0]
        self.assertRegex(finding["message"], "wave . writes LDS bytes 0x.* to 0x.*ff, in iteration 2, which wave . reads with no barrier "
                                             "between; one belongs after line 11 and before line 8")
        self.assertRegex(finding["producer"]["message"], "wave .'s read is here, in iteration 1")
        self.assertEqual((report["lds"]["accesses"], report["lds"]["resolved"]), (2, 2))
        run = self.run_tool(1, "fix-waits", "k.s")
        self.assertEqual(run.stdout.count("s_barrier"), 1)
        self.assertIn("one belongs after line 11", run.stderr)

    def test_what_does_not_race(self):
        self.check("ds_add_u32 v1, v0 / ds_max_u32 v2, v0")
        self.check("ds_write_b32 v1, v0 / ds_read_b32 v3, v1" + USE)
        self.check("v_mov_b32 v4, 7 / ds_write_b32 v1, v4 / ds_write_b32 v2, v4")
        self.check("ds_read_b32 v3, v1" + USE + "ds_cmpst_rtn_b32 v3, v2, v3, v9", is_complete=False)

    def test_one_store_races_with_itself_only_where_its_data_is_known_to_differ(self):
        self.check_both("v_and_b32 v1, 0xfc, v1 / {} / ds_write_b32 v1, v4 @", "v_mov_b32 v4, v0", "v_and_b32 v4, 63, v0")
        self.check("v_and_b32 v1, 0xfc, v1 / ds_write_b32 v1, v20 / ds_read_b32 v3, v1" + USE, is_complete=False)

    def test_direct_loads_of_one_source_to_one_place_do_not_race(self):
        body = ("s_load_dwordx2 s[6:7], s[0:1], 8 / v_readfirstlane_b32 s4, v1 / s_waitcnt lgkmcnt(0) / s_mov_b32 m0, s4 / s_nop 0 / "
                "global_load_lds_dword v1, s[6:7] / s_xor_b32 m0, s4, 0x100 / s_nop 0 / global_load_lds_dword {}, s[6:7] @")
        self.check(body.replace("{}", "v1").replace("@", "; lds-race"))
        self.check(body.replace("{}", "v2").replace("@", ""), is_complete=False)
        self.check(hidden("v2") + body.replace("{}", "v20").replace("@", ""), is_complete=False)

    def test_stores_of_loaded_data_are_alike_if_their_sources_are(self):
        body = ("s_load_dwordx2 s[6:7], s[0:1], 8 / s_waitcnt lgkmcnt(0) / global_load_dword v4, v1, s[6:7] / "
                "global_load_dword v5, {}, s[6:7] / s_waitcnt vmcnt(0) / ds_write_b32 v1, v4 / ds_write_b32 v2, v5 @")
        self.check(body.replace("{}", "v1").replace("@", "; lds-race"))
        self.check(body.replace("{}", "v2").replace("@", ""), is_complete=False)

    def test_a_lane_that_a_select_may_drop_is_not_shown_to_race(self):
        self.check("ds_write_b32 v1, v0 / ds_read_b32 v3, v2 / s_waitcnt lgkmcnt(0) / v_cndmask_b32 v3, 0, v3, vcc", is_complete=False)

    def test_harmless_iterations_excuse_no_later_one(self):
        body = (ARGUMENT + "s_mov_b32 s9, 0 / .Lloop: / ds_write_b32 v1, v0 / s_waitcnt lgkmcnt(0) / ds_read_b32 v3, v2 @ / "
                "s_waitcnt lgkmcnt(0) / s_barrier / s_cmp_lt_u32 s9, 30 / s_cbranch_scc1 .Lnext / "
                "ds_write_b32 v1, v3 offset:4096 / .Lnext: / s_add_u32 s9, s9, 1 / s_cmp_lt_u32 s9, s8 / s_cbranch_scc1 .Lloop")
        [shown] = self.check(body.replace("@", "; lds-race"), is_complete=False)["findings"]
        self.assertIn("n = 32", shown["made_up"])
        self.check(body.replace("@", "; lds-race"), flags=("--arg", "n=40"))

    def test_a_read_that_nothing_uses_does_not_race(self):
        self.check_both("ds_read_b32 v3, v1 / s_waitcnt lgkmcnt(0) / {} / ds_write_b32 v2, v0 @ / v_add_f32 v9, v3, v3", "s_nop 0",
                        "v_mov_b32 v3, 0")
        self.check("ds_write_b32 v1, v0 / ds_read_b32 v3, v2 ; lds-race")

    def test_a_direct_load_races_in_its_own_wave(self):
        load = "v_readfirstlane_b32 s4, v1 / s_mov_b32 m0, s4 / s_nop 0 / global_load_lds_dword v1, s[0:1]"
        self.check_both(load + " / {} / ds_read_b32 v3, v1 @" + USE, "s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(0)")
        self.check_both("ds_read_b32 v3, v1 / {} / " + load + " @" + USE, "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)")

    def test_a_pending_access_to_other_bytes_needs_no_wait(self):
        body = "ds_write_b32 v1, v0 / s_barrier {} / ds_read_b32 v3, v2 offset:4096" + USE
        self.check(body.replace("{}", ""))
        self.check(body.replace("{}", "; barrier-wait") + hidden("v1") + "ds_write_b32 v20, v0 offset:8192", is_complete=False)

    def test_halves_that_take_different_barriers(self):
        skew = "v_readfirstlane_b32 s4, v0 / s_cmp_lt_u32 s4, 64 / s_cbranch_scc{} 1 / s_barrier"
        body = skew.format(1) + " / ds_write_b32 v1, v0 / s_waitcnt lgkmcnt(0) / s_barrier / {} / "
        "ds_read_b32 v3, v2 @" + USE + skew.format(0)
        self.check_both(body, "s_nop 0", "s_barrier", threads=128)

    def test_a_reduction_whose_last_steps_need_64_lanes_races_on_32(self):
        self.write("k.cl", """kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(global float* data) {
            local float sums[64];
            unsigned t = __builtin_amdgcn_workitem_id_x();
            sums[t] = data[t];
            __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
            if (t < 32) data[t] = sums[t] + sums[t + 32];
        }""")
        for gpu, rules in (("gfx90a", []), ("gfx1030", ["lds-race"])):
            self.call("clang-22", "-O2", "-S", "-nogpulib", "--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "k.cl", "-o", "k.s")
            self.assertEqual([finding["rule"] for finding in self.findings(len(rules), "k.s")], rules)

    def test_a_wave_that_has_ended_owes_no_barrier(self):
        self.check("ds_write_b32 v1, v0 / v_readfirstlane_b32 s4, v0 / s_cmp_lt_u32 s4, 64 / s_cbranch_scc1 1 / s_endpgm / "
                   "s_waitcnt lgkmcnt(0) / s_barrier / ds_read_b32 v3, v2" + USE)

    def test_a_split_barrier_orders_what_is_before_its_signal(self):
        self.check_both("{} / s_barrier_wait -1 / ds_load_b32 v3, v2 @ / s_wait_dscnt 0 / v_add_f32 v9, v3, v3",
                        "s_barrier_signal -1 / ds_store_b32 v1, v0 / s_wait_dscnt 0", "ds_store_b32 v1, v0 / s_wait_dscnt 0 / "
                        "s_barrier_signal -1",
                        "gfx1200")

    def test_a_named_barrier_orders_its_members(self):
        body = ("s_mov_b32 m0, 0x20001 / s_barrier_init m0 / s_mov_b32 m0, 0x20002 / s_barrier_init m0 / s_barrier_signal -1 / "
                "s_barrier_wait -1 / "
                "v_readfirstlane_b32 s4, v0 / s_lshr_b32 s4, s4, 6 / s_add_u32 m0, s4, 1 / s_barrier_join m0 / ds_store_b32 v1, v0 / "
                "s_wait_dscnt 0 / s_barrier_signal m0 / s_barrier_wait 1 / v_xor_b32 v2, {}, v1 / ds_load_b32 v3, v2 @ / s_wait_dscnt 0 / "
                "v_add_f32 v9, v3, v3")
        self.check_both(body, "0x100", "0x80", "gfx1250", threads=128)


class BytesTest(RaceTest):
    def probe(self, access, last, gpu="gfx950"):
        """The first wave makes the access, whose last byte is at `last`, and the second stores to one byte."""
        store = "ds_store_b8" if gpu == "gfx1250" else "ds_write_b8"
        body = ("v_readfirstlane_b32 s4, v0 / s_cmp_eq_u32 s4, 0 / s_cbranch_scc0 .Lother / s_mov_b32 m0, 0x400 / v_mov_b32 v12, 1 / "
                f"v_lshlrev_b32 v1, 5, v0 / {access} / v_add_f32 v9, v4, v4 / s_endpgm / .Lother: / v_mov_b32 v1, {{}} / {store} v1, v0")
        for address, count in ((last, 1), (last + 1, 0)):
            with self.subTest(access=access, address=address):
                self.write("k.s", kernel(gpu, body.replace("{}", str(address)).replace(" / ", "\n"), 64 if gpu == "gfx1250" else 128,
                                         fields=".amdhsa_private_segment_fixed_size 16"))
                report = self.json(count, "verify-waits", "--only", "lds-race", "k.s")["files"][0]
                self.assertEqual((len(report["findings"]), report["lds"]["complete"]), (count, True))

    def test_widths_and_offsets(self):
        lane = 63 * 32
        for access, last in (("ds_read_u8 v4, v1", lane), ("ds_read_u16 v4, v1 offset:6", lane + 7), ("ds_read_b96 v[4:6], v1", lane + 11),
                             ("ds_write_b128 v1, v[4:7]", lane + 15), ("ds_read2_b32 v[4:5], v1 offset0:1 offset1:3", lane + 15),
                             ("ds_write2_b64 v1, v[4:5], v[6:7] offset1:2", lane + 23), ("ds_add_u64 v1, v[4:5]", lane + 7),
                             ("ds_read2st64_b32 v[4:5], v1 offset1:9", lane + 9 * 256 + 3), ("ds_read_b64_tr_b16 v[4:5], v1", lane + 7),
                             ("ds_cmpst_b32 v1, v4, v5", lane + 3), ("ds_write_addtid_b32 v4 offset:8", 0x400 + 8 + 255),
                             ("buffer_load_dword v1, s[0:3], 0 offen offset:16 lds", 0x400 + 16 + 255),
                             ("global_load_lds_dwordx4 v1, s[0:1]", 0x400 + 1023), ("global_load_lds_dwordx3 v1, s[0:1]", 0x400 + 1019),
                             ("s_mov_b64 s[6:7], src_shared_base / v_mov_b32 v10, v1 / v_mov_b32 v11, s7 / "
                              "flat_load_dwordx2 v[4:5], v[10:11]",
                              lane + 7),
                             ("s_mov_b64 exec, 3 / ds_read_b32 v4, v1", 35)):
            self.probe(access, last)

    def test_async_and_tensor_operations(self):
        self.probe("global_load_async_to_lds_b64 v1, v0, s[0:1] offset:8", 31 * 32 + 15, "gfx1250")
        self.probe("global_store_async_from_lds_b32 v0, v1, s[0:1]", 31 * 32 + 3, "gfx1250")
        # 64 by 4 elements of 2 bytes, from 0x200; and then with 16 bytes of padding after each 128.
        tensor = ("s_mov_b32 s8, 1 / s_mov_b32 s9, 0x200 / s_mov_b32 s12, {:#x} / s_mov_b32 s15, 64 << 16 / s_mov_b32 s16, 4 / "
                  "tensor_load_to_lds s[8:11], s[12:19]")
        self.probe(tensor.format(1 << 16), 0x200 + 511, "gfx1250")
        self.probe(tensor.format(1 << 16 | 1 << 20 | 4 << 22 | 3 << 25), 0x200 + 511 + 3 * 16, "gfx1250")

    def test_addresses_pass_through_other_lanes_and_places(self):
        for steps, last in (("v_mov_b32_dpp v1, v1 row_shr:1 bound_ctrl:0", 62 * 32), ("v_mov_b32_dpp v1, v1 quad_perm:[0,0,1,1]", 61 * 32),
                            ("ds_swizzle_b32 v1, v1 offset:swizzle(BROADCAST,8,2)", 58 * 32),
                            ("v_and_b32 v2, 28, v0 / ds_bpermute_b32 v1, v2, v1", 7 * 32),
                            ("v_mov_b32 v2, 0 / v_permlane32_swap_b32 v1, v2", 31 * 32),
                            ("v_mbcnt_lo_u32_b32 v1, -1, 0 / v_mbcnt_hi_u32_b32 v1, 15, v1", 36),
                            ("v_readlane_b32 s5, v1, 9 / v_writelane_b32 v20, s5, 3 / s_mov_b32 s5, 0 / v_readlane_b32 s5, v20, 3 / "
                             "v_mov_b32 v1, s5",
                             9 * 32),
                            ("v_accvgpr_write_b32 a0, v1 / v_mov_b32 v1, 0 / v_accvgpr_read_b32 v1, a0", 63 * 32),
                            ("scratch_store_dword off, v1, off offset:8 / v_mov_b32 v1, 0 / "
                             "scratch_load_dword v1, off, off offset:8", 63 * 32),
                            ("v_cmp_lt_u32 vcc, 9, v0 / s_and_saveexec_b64 s[6:7], vcc / v_mov_b32 v1, 0 / "
                             "s_or_b64 exec, exec, s[6:7]", 9 * 32),
                            ("s_load_dword s5, s[0:1], 0 / v_add_u32 v1, s5, v1 / v_subrev_u32 v1, s5, v1", 63 * 32)):
            self.probe(steps + " / ds_read_u8 v4, v1", last)


class CertaintyTest(RaceTest):
    RACE = "ds_write_b32 v1, v0 / s_waitcnt lgkmcnt(0) / {} / ds_read_b32 v3, v2 @" + USE

    def test_a_race_needs_a_path_that_can_run(self):
        body = ARGUMENT + self.RACE.replace("{}", "s_cmp_gt_u32 s8, 7 / s_cbranch_scc0 1 / s_barrier / s_lshr_b32 s8, s8, 3 / "
                                            "s_cmp_eq_u32 s8, {} / "
                                            "s_cbranch_scc0 .Lend") + ".Lend:"
        report = self.check(body.replace("{}", "0").replace("@", "; lds-race"))
        self.assertRegex(report["findings"][0]["producer"]["message"], "this path runs when n is [1-7]$")
        self.check(body.replace("{}", "1").replace("@", ""), is_complete=False)
        self.check(body.replace("{}", "0").replace("@", ""), flags=("--arg", "n=8"))
        self.assertIn("no kernel here has an argument 'm'", self.json(1, "verify-waits", "--arg", "m=8", "k.s")["files"][0]["notes"][0])
        self.check(body.replace("{}", "0").replace("@", "").replace("s_cmp_gt_u32 s8, 7", "s_cmp_gt_u32 s8, 7 ; wavecnt: assume=arg.n>=8"))

    def test_a_race_needs_lanes_that_are_known_to_be_active(self):
        report = self.check(ARGUMENT + self.RACE.replace("{}", "v_cmpx_gt_u32 s8, v0").replace("@", ""), is_complete=False)
        self.assertIn("lanes that are not known to be active", report["lds"]["gaps"][0]["reason"])

    def test_a_count_that_rests_on_a_skipped_load_needs_the_skip_to_be_shown(self):
        body = (ARGUMENT + "v_readfirstlane_b32 s4, v1 / s_mov_b32 m0, s4 / s_cmp_eq_u32 s8, 3 / s_cselect_b32 s9, -1, 0 / {} / "
                "global_load_lds_dword v1, s[0:1] / v_cmp_ne_u32 vcc, 0, v5 / s_and_saveexec_b64 s[4:5], vcc / s_cbranch_execz .Lskip / "
                "global_load_dword v6, v1, s[0:1] / .Lskip: / s_or_b64 exec, exec, s[4:5] / s_waitcnt vmcnt(1) / "
                "ds_read_b32 v3, v1 @" + USE)
        self.check(body.replace("{}", "v_lshrrev_b32 v5, v0, s9 / v_and_b32 v5, 1, v5").replace("@", "; lds-race"))
        self.check(body.replace("{}", "s_nop 0").replace("@", "; lds-dma-wait"), is_complete=False)

    def test_exec_is_whole_again_after_an_if_and_its_else(self):
        self.check(ARGUMENT + self.RACE.replace("@", "; lds-race").replace(
            "{}", "v_cmp_gt_u32 vcc, s8, v0 / s_and_saveexec_b64 s[4:5], vcc / s_xor_b64 s[4:5], exec, s[4:5] / "
                  "s_or_saveexec_b64 s[4:5], s[4:5] / s_xor_b64 exec, exec, s[4:5] / s_or_b64 exec, exec, s[4:5]"))

    def test_a_loop_that_polls_a_flag_may_order_what_follows(self):
        poll = ("v_mov_b32 v5, 0x2000 / .Lpoll: / ds_read_b32 v4, v5 / s_waitcnt lgkmcnt(0) / v_readfirstlane_b32 s4, v4 / "
                "s_cmp_eq_u32 s4, 0 / "
                "s_cbranch_scc1 .Lpoll")
        self.check(self.RACE.replace("{}", poll).replace("@", ""), is_complete=False)

    def test_a_race_that_rests_on_a_guessed_shape_is_no_error(self):
        far = self.RACE.replace("{}", "v_xor_b32 v2, 0x200, v1").replace("@", "; lds-race")
        for options, severity in (({"shape": "max"}, "warning"), ({"shape": "none", "is_complete": False}, "warning"),
                                  ({"shape": "none", "flags": ("--workgroup-size", "256")}, "error"), ({}, "error")):
            self.assertEqual(self.check(far, **options)["findings"][0]["severity"], severity)
        self.check(far, shape="max")
        self.assertNotIn("error", self.run_tool(1, "fix-waits", "k.s").stderr)
        self.check(far.replace("; lds-race", ""), shape="max", flags=("--workgroup-size", "128"))

    def test_several_dimensions_need_their_sizes(self):
        body = "v_bfe_u32 v4, v0, 10, 10 / v_lshlrev_b32 v1, 2, v4 / v_xor_b32 v2, 16, v1 / " + self.RACE.replace("{}", "")
        report = self.check(body.replace("@", ""), shape="max", dimensions=2, is_complete=False)
        self.assertEqual(report["lds"]["resolved"], 0)
        self.check(body.replace("@", "; lds-race"), shape="max", dimensions=2, flags=("--workgroup-size", "16,8"))
        self.check(body.replace("@", ""), shape="max", dimensions=2, flags=("--workgroup-size", "8,8"))

    def test_a_shape_stands_in_for_a_descriptor(self):
        self.write("k.s", target("gfx942") + ADDRESSES + self.RACE.replace("{} / ", "").replace(" / ", "\n").replace("@",
                                                                                                                     "") + "s_endpgm\n")
        self.assertIn("0 of 2 LDS accesses resolved, and the search for races is not complete", self.run_tool(0, "verify-waits",
                                                                                                              "k.s").stdout)
        self.assertIn("2 of 2 LDS accesses resolved, and the search for races is complete",
                      self.run_tool(1, "verify-waits", "--workgroup-size", "128", "k.s").stdout)
        for shape in ("0", "32,33", "1,1,1,1", "x"):
            self.assertIn("is not a shape", self.run_tool(2, "verify-waits", "--workgroup-size", shape, "k.s").stderr)

    def test_a_binary_gives_the_same_at_any_number_of_threads(self):
        path = self.assemble("k", "gfx942", kernel("gfx942", ADDRESSES + self.RACE.replace("{} / ", "").replace(" / ",
                                                                                                                "\n").replace("@", ""))
                             .replace("\nk:", "\n.globl k\n.type k,@function\n.p2align 8\nk:").replace(".rodata", ".rodata\n.p2align 6"))
        reports = [self.findings(1, jobs, path, "k.s") for jobs in ("-j1", "-j4")]
        self.assertEqual(reports[0], reports[1])
        self.assertEqual([finding["rule"] for finding in reports[0]], ["lds-race"] * 2)

    def test_what_excused_a_guess_excuses_the_race_in_its_place(self):
        body = "ds_write_b32 v1, v0 / s_barrier {} / ds_read_b32 v3, v2 @" + USE
        self.check(body.replace("{}", "; wavecnt: ignore=barrier-wait").replace("@", ""))
        self.check(body.replace("{}", "").replace("@", "; wavecnt: ignore=lds-race"))
        self.check(body.replace("{}", "").replace("@", "; lds-race"))
        self.run_tool(0, "verify-waits", "--disable", "lds-race", "--write-baseline", "old.json", "k.s")
        self.assertEqual(self.findings(0, "--baseline", "old.json", "k.s"), [])

    def test_an_endless_loop_of_new_addresses_is_given_up(self):
        report = self.check(".Lloop: / ds_write_b32 v1, v0 / v_add_u32 v1, 0x400, v1 / s_branch .Lloop", is_complete=False)
        self.assertEqual(report["lds"]["resolved"], 0)

    def test_a_search_past_its_limit_of_work_says_so(self):
        body = "n = 0 / .rept {} / ds_read_b32 v3, v1 offset:n / ds_read_b32 v4, v2 offset:n / n = n + 4 / .endr"
        self.check(body.format(30))
        report = self.check(body.format(3000), is_complete=False)
        self.assertIn("came to its limit of work", report["lds"]["gaps"][0]["reason"])


class BarrierPairTest(RaceTest):
    def severities(self, body, gpu="gfx1200", **options):
        return [finding["severity"] for finding in self.check(body.replace("@", "; barrier-mismatch"), gpu, **options)["findings"]]

    def test_each_fault_is_an_error_where_a_run_shows_it(self):
        for body in ("s_barrier_signal -1 @", "s_barrier_wait -1 @", "s_barrier_signal -1 / s_barrier_signal -1 @ / s_barrier_wait -1",
                     ARGUMENT + "s_cmp_eq_u32 s8, 5 / s_cbranch_scc1 1 / s_barrier_signal -1 / s_barrier_wait -1 @"):
            self.assertEqual(self.severities(body), ["error"])
        self.assertEqual(self.severities("s_barrier_wait -3 @", "gfx1250"), ["error"])

    def test_a_named_barrier_that_too_few_signal(self):
        body = "s_mov_b32 m0, {} << 16 | 1 / s_barrier_init m0 / s_barrier_join 1 / s_barrier_signal 1 / s_barrier_wait 1"
        self.assertEqual(self.severities(body.format(3) + " @", "gfx1250", threads=64), ["error"])
        self.assertEqual(self.severities(body.format(2), "gfx1250", threads=64), [])

    def test_it_is_a_warning_where_nothing_can_be_run(self):
        self.write("k.s", target("gfx1200") + "k:\ns_barrier_signal -1\ns_cbranch_vccz 1\ns_barrier_wait -1\ns_endpgm\n")
        self.assertEqual([(finding["rule"], finding["severity"]) for finding in self.findings(0, "k.s")], [("barrier-mismatch", "warning")])

    def test_branches_that_agree_keep_a_pair_whole(self):
        skip = "s_cmp_eq_u32 s8, 5 / s_cbranch_scc1 1 / "
        self.assertEqual(self.severities(f"{ARGUMENT}{skip}s_barrier_signal -1 / {skip}s_barrier_wait -1"), [])

    def test_one_wave_signals_for_a_cluster_and_all_wait(self):
        self.assertEqual(self.severities("v_readfirstlane_b32 s4, v0 / s_cmp_lg_u32 s4, 0 / s_cbranch_scc1 1 / s_barrier_signal -3 / "
                                         "s_barrier_wait -3", "gfx1250"), [])


if __name__ == "__main__":
    unittest.main()
