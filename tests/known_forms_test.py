"""Rare instructions and modes: no proof and no edit may rest on a wrong reading of one. Each has a plain twin."""
import unittest

from kept_padding_test import WORK, KeptTest
from kernel_text import ANY_VALUES, kernel
from proofs_test import CALL, DATA, READ, SCRATCH, START, WRITE, ProofTest, callee

QUEUE = ".amdhsa_user_sgpr_queue_ptr 1"  # In s[0:1], and the arguments' pointer after it.
SHARED = "v_and_b32 v3, 255, v1 / "  # The same in each wave.
HIDDEN_BASE = ("by_value}, {.offset: 16, .size: 4, .value_kind: hidden_block_count_x}, "
               "{.offset: 40, .size: 4, .value_kind: hidden_shared_base}")


def lines(body):
    return body.replace(" / ", "\n")


class RareProofTest(ProofTest):
    def kinds(self, text, *flags):
        self.write("k.s", text)
        lds = self.json((0, 1), "verify-waits", "--only", "lds-race", *flags, "k.s")["files"][0]["lds"]
        return [entry["kind"] for entry in lds["assumptions"]]

    def test_a_flat_load_from_scratch_differs_by_lane_on_gfx8(self):
        body = ("s_load_dword s10, s[0:1], 0x44 / s_mov_b32 m0, -1 / s_waitcnt lgkmcnt(0) / v_mov_b32 v2, 0 / v_mov_b32 v3, s10 / "
                "flat_store_dword v[2:3], v0 / flat_load_dword v4, v[2:3] / s_waitcnt vmcnt(0) lgkmcnt(0) / v_readfirstlane_b32 s11, v4 / "
                "v_cmp_ne_u32 vcc, s11, v4 / s_and_b64 exec, exec, vcc / v_and_b32 v5, 63, v0 / v_lshlrev_b32 v5, 2, v5 / "
                "ds_write_b32 v5, v0")
        self.assertNotEqual(self.kinds(kernel("gfx803", lines(body), fields=QUEUE + "\n.amdhsa_private_segment_fixed_size 16")), [])

    def test_a_scalar_load_ignores_the_low_bits_of_its_address(self):
        body = "s_load_dword s10, s[0:1], {} / s_waitcnt lgkmcnt(0) / v_mov_b32 v3, s10 / flat_store_dword v[2:3], v0 / ds_write_b32 v0, v0"
        self.assertIn("flat", self.kinds(kernel("gfx803", lines(body.format(0x42)), fields=QUEUE)))
        self.assertNotIn("flat", self.kinds(kernel("gfx803", lines(body.format(0x3e)), fields=QUEUE)))

    def test_a_word_across_two_fields_of_the_packet_is_not_known(self):
        body = ("v_lshlrev_b32 v1, 2, v0 / v_xor_b32 v2, 256, v1 / ds_write_b32 v1, v0 / v_mov_b32 v8, 0 / "
                "global_load_dword v9, v8, s[0:1] offset:{} / s_waitcnt vmcnt(0) lgkmcnt(0) / v_readfirstlane_b32 s9, v9 / "
                "s_cmp_lg_u32 s9, 256 / s_cbranch_scc1 .Lread / s_barrier / .Lread: / ds_read_b32 v4, v2 / s_waitcnt lgkmcnt(0) / "
                "global_store_dword v1, v4, s[2:3]")
        for offset, status in ((12, 0), (14, 1)):
            self.write("k.s", kernel("gfx906", lines(body.format(offset)), fields=".amdhsa_user_sgpr_dispatch_ptr 1"))
            self.run_tool(status, "verify-waits", "--only", "lds-race", "--fail-on", "unproven", "--grid", "1", "k.s")

    def test_an_indexed_dpp_move_does_not_bring_back_an_older_value(self):
        body = ("s_load_dwordx4 s[4:7], s[0:1], 0 / v_lshlrev_b32 v1, 2, v0 / v_mov_b32 v5, v1 / ds_write_b32 v5, v0 / "
                "s_waitcnt lgkmcnt(0) / v_xor_b32 v5, 256, v1 / s_mov_b32 s10, 0 / s_mov_b32 exec_lo, s10 / s_mov_b32 m0, s5 / "
                "v_movrels_b32_dpp v5, v1 quad_perm:[0,1,2,3] / s_mov_b32 exec_lo, -1 / ds_read_b32 v4, v5 / s_waitcnt lgkmcnt(0) / "
                "global_store_dword v1, v4, s[6:7]")
        self.write("k.s", kernel("gfx1030", lines(body), threads=128))
        self.run_tool(1, "verify-waits", "--only", "lds-race", "--fail-on", "unproven", "k.s")

    def test_a_literal_has_the_value_that_the_machine_gets(self):
        race = " / s_cbranch_scc1 .Lend / v_and_b32 v1, 31, v0 / v_lshlrev_b32 v1, 2, v1 / ds_write_b32 v1, v0 / .Lend: / .set X, 4096"
        for gpu, body, status in (("gfx906", "s_mov_b32 s9, X / s_cmp_eq_u32 s9, 4096", 1),
                                  ("gfx906", "s_mov_b32 s9, X-0 / s_cmp_eq_u32 s9, 4096", 0),
                                  ("gfx1250", "v_ashrrev_i64 v[2:3], 4, 0xffff8000 / v_readfirstlane_b32 s8, v3 / s_cmp_eq_u32 s8, 0", 1),
                                  ("gfx1250", "v_lshrrev_b64 v[2:3], 32, -200 / v_readfirstlane_b32 s8, v2 / s_cmp_lg_u32 s8, 0", 1),
                                  ("gfx906", "s_mov_b32 s9, X@abs32@hi", 2),
                                  ("gfx906", ".reloc .+4, R_AMDGPU_ABS32, 1 / s_cmp_eq_u32 4096, 4096", 2)):
            with self.subTest(body):
                self.write("k.s", kernel(gpu, lines(body + race)))
                self.run_tool(status, "verify-waits", "--only", "lds-race", "--fail-on", "unproven", "k.s")

    def test_an_image_may_read_more_than_it_names_before_gfx10(self):
        self.assert_assumes("not-followed", WRITE + "image_store v0, v10, s[8:15] dmask:1 unorm", gpu="gfx906")
        self.assert_proven("image_store v0, v10, s[8:15] dmask:1 unorm", gpu="gfx906")
        self.assert_proven(WRITE + "image_store v0, v10, s[8:15] dmask:1 dim:SQ_RSRC_IMG_1D unorm", gpu="gfx1030")

    def test_vgprs_past_the_split_are_followed_if_no_agpr_is_named(self):
        self.assert_proven(WRITE + "v_mov_b32 v63, 0", gpu="gfx942")
        self.assert_assumes("not-followed", WRITE + "v_mov_b32 v64, 0", gpu="gfx942")
        self.assert_assumes("not-followed", WRITE + "v_mov_b32 v32, 0 / v_accvgpr_write_b32 a0, 0", gpu="gfx942")

    def test_an_agpr_in_a_callee_or_a_load_is_named_too(self):
        for use in ("ds_read_b32 a8, v1", CALL + callee("v_accvgpr_write_b32 a8, 0 / ")):
            self.assert_assumes("not-followed", WRITE + "v_mov_b32 v40, 0 / " + use)

    def test_shared_vgprs_are_not_followed(self):
        for register, kinds in (("v63", []), ("v64", ["not-followed"])):
            body = f"v_lshlrev_b32 {register}, 2, v0 / ds_write_b32 {register}, v0"
            text = kernel("gfx1030", lines(body), fields=".amdhsa_shared_vgpr_count 1")
            text = text.replace("size32 1", "size32 0").replace("wavefront_size: 32", "wavefront_size: 64")
            self.assertEqual(self.kinds(text), kinds)
            binary = self.assemble("k", "gfx1030", text.replace(".rodata", ".rodata\n.p2align 6"), "-mattr=+wavefrontsize64")
            self.assertEqual(self.json((0, 1), "verify-waits", binary)["files"][0]["lds"]["complete"], not kinds)

    def test_forms_that_do_more_than_their_operands_say(self):
        for gpu, form in (("gfx1200", "s_alloc_vgpr 16"), ("gfx942", "s_rfe_b64 s[6:7]"), ("gfx1030", "s_subvector_loop_begin s9, 0")):
            with self.subTest(form):
                self.assert_assumes("not-followed", WRITE + form, gpu=gpu)

    def test_only_a_descriptor_puts_samples_in_order_with_loads(self):
        body = lines(f"v_lshlrev_b32 v1, 2, v0 / {WRITE}{{}}image_sample v6, v10, s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D")
        for load, kinds in (("", []), ("global_load_dword v5, v1, s[6:7]\n", ["not-followed"])):
            text = kernel("gfx1030", body.format(load))
            self.assertEqual(self.kinds(text), [])
            self.assertEqual(self.kinds(text[:text.index(".rodata")], "--workgroup-size", "64"), kinds)

    def test_an_argument_is_known_only_where_the_load_is_sure_to_go(self):
        test = f"s_load_dword s10, s[0:1], 8 / {WRITE}s_cmp_eq_u32 s9, s10 / s_cbranch_scc0 1 / s_barrier / {READ}"
        self.assert_proven("s_mov_b32 s4, 6 / s_load_dword s9, s[0:1], s4 offset:4 / " + test)
        self.assert_unproven("s_mov_b32 s4, 6 / s_load_dword s9, s[0:1], s4 offset:2 / " + test)
        self.assert_unproven("s_mov_b32 s4, 8 / s_scratch_load_dword s9, s[0:1], s4 / " + test)

    def test_a_store_from_lds_is_no_spill(self):
        body = ("v_lshlrev_b32 v1, 2, v0 / s_mov_b32 m0, 0 / buffer_store_dword v1, off, s[0:3], 0 / s_mov_b64 s[10:11], 0 / "
                "v_add_u32 v1, s10, v1 / buffer_store_lds_dword s[0:3], 0 lds / s_waitcnt vmcnt(0) / s_barrier / "
                "buffer_load_dword v5, off, s[0:3], 0 / s_waitcnt vmcnt(0) / v_add_u32 v5, v5, v1 / ds_write_b32 v5, v0")
        fields = SCRATCH + "\n.amdhsa_user_sgpr_private_segment_buffer 1"
        self.assertEqual(self.kinds(kernel("gfx906", lines(body), 128, fields=fields)), ["address"])

    def test_a_kernel_that_runs_on_into_another_function(self):
        def rest(first):
            return f"{first} / .type rest,@function / rest: / {READ}"

        self.assert_proven(WRITE + rest("s_trap 2"), "--kernel", "k")
        self.assertIn("bytes", self.run_tool(1, "verify-waits", "--only", "lds-race", "--kernel", "k",
                                             self.write("k.s", kernel("gfx942", lines(START + WRITE + rest("s_trap 3")), 128))).stdout)
        chain = "".join(f".type f{index},@function\nf{index}:\ns_nop 0\n" for index in range(9))
        text = kernel("gfx942", lines(START + WRITE + rest("s_nop 0")), 128).replace("k:\n", chain + "k:\n", 1)
        self.assertIn("not-followed", self.kinds(text, "--kernel", "k"))

    def test_a_workgroup_that_is_not_whole_moves_the_rows_of_its_shape(self):
        text = kernel("gfx942", lines(START + "v_mov_b32 v5, 0 / ds_read_b32 v3, v5"), 256)
        text = text.replace("by_value}", "by_value}, {.offset: 16, .size: 2, .value_kind: hidden_remainder_x}")
        self.assertEqual(self.kinds(text), [])
        self.assertEqual(self.kinds(text.replace("[256, 1, 1]", "[64, 4, 1]")), ["shape"])

    def test_a_named_barrier_must_be_set_up_before_any_signal(self):
        def kinds(between):
            body = ("v_lshlrev_b32 v1, 2, v0 / v_xor_b32 v2, 128, v1 / v_readfirstlane_b32 s4, v0 / s_cmp_eq_u32 s4, 0 / "
                    f"s_cbranch_scc0 .Lset / s_mov_b32 m0, 0x20001 / s_barrier_init m0 / .Lset: / {between}s_barrier_join 1 / "
                    "ds_store_b32 v1, v0 / s_wait_dscnt 0 / s_barrier_signal 1 / s_barrier_wait 1 / ds_load_b32 v3, v2")
            return self.kinds(kernel("gfx1250", lines(body), 64))

        self.assertEqual(kinds("s_barrier_signal -1 / s_barrier_wait -1 / "), [])
        self.assertEqual(kinds(""), ["barrier"])

    def test_ttmp7_holds_ids_only_if_they_are_asked_for(self):
        body = (f"v_xor_b32 v2, 128, v1 / {WRITE}s_cmp_eq_u32 ttmp7, 0 / s_cbranch_scc0 .Lread / "
                f"s_barrier_signal -1 / s_barrier_wait -1 / .Lread: / {READ}")
        self.assert_proven(body, "--grid", "1", gpu="gfx1200", fields=".amdhsa_system_sgpr_workgroup_id_y 1")
        self.assert_assumes("waves-agree", body, "--grid", "1", gpu="gfx1200")

    def test_only_known_hardware_registers_may_be_written(self):
        for field, value in (("HW_REG_MODE, 23, 1", 1), ("HW_REG_MODE", 0xf0)):
            self.assert_proven(f"s_setreg_imm32_b32 hwreg({field}), {value} / " + WRITE)
        for field in ("HW_REG_MODE, 27, 1", "HW_REG_MODE, 28, 1", "HW_REG_MODE, 29, 3", "HW_REG_LDS_ALLOC", "HW_REG_STATUS", "40"):
            with self.subTest(field):
                self.assert_assumes("not-followed", f"s_setreg_imm32_b32 hwreg({field}), 1 / " + WRITE)
        self.assert_assumes("not-followed", "s_setvskip 1, 0 / s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0 / " + WRITE)

    def test_an_index_is_followed_only_as_its_own_instruction_sets_it(self):
        def body(change="s_nop 0", use="v_mov_b32 v14, v3"):
            return (SHARED + f"v_mov_b32 v4, v1 / s_set_gpr_idx_on 1, gpr_idx(SRC0) / {change} / {use} / s_set_gpr_idx_off / "
                    "ds_write_b32 v14, v0")

        self.assert_proven(body(), gpu="gfx906")
        for change in ("s_mov_b32 m0, 1", "s_or_b32 m0, m0, s8", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 27, 1), 0",
                       "s_cmp_eq_u32 s8, 0 / s_cbranch_scc0 .Lon / s_set_gpr_idx_off / .Lon: / s_mov_b32 m0, 1"):
            with self.subTest(change):
                self.assert_unproven(body(change), gpu="gfx906")
        self.assert_unproven("s_set_gpr_idx_on 2, gpr_idx(SRC1) / s_mov_b32 m0, 0x1002 / v_mov_b32 v14, v1 / s_set_gpr_idx_off / "
                             "ds_write_b32 v14, v0", gpu="gfx906")

    def test_an_index_reaches_agprs_and_vcc(self):
        self.assert_unproven(SHARED + "v_accvgpr_write_b32 a2, v1 / s_set_gpr_idx_on 2, gpr_idx(DST) / v_accvgpr_write_b32 a0, v3 / "
                             "s_set_gpr_idx_off / v_accvgpr_read_b32 v4, a2 / ds_write_b32 v4, v0")
        self.assert_unproven("s_mov_b32 vcc_lo, -1 / s_mov_b32 m0, 98 / s_movreld_b32 s8, 255 / v_and_b32 v1, vcc_lo, v1 / " + WRITE)
        self.assert_proven("s_mov_b32 m0, 2 / s_movreld_b32 s8, 255 / " + WRITE)

    def test_a_slot_survives_only_plain_spills(self):
        def kinds(between, gpu="gfx906", offset=8):
            body = (f"v_lshlrev_b32 v1, 2, v0 / s_mov_b32 m0, -1 / {SHARED}buffer_store_dword v1, off, s[0:3], 0 offset:{offset} / "
                    f"{between} / "
                    f"buffer_load_dword v2, off, s[0:3], 0 offset:{offset} / s_waitcnt vmcnt(0) / ds_write_b32 v2, v0")
            setup = "s_mov_b32 flat_scratch_lo, s9 / " if gpu == "gfx803" else ""
            return self.kinds(kernel(gpu, lines(setup + body), 128, fields=SCRATCH + "\n.amdhsa_user_sgpr_private_segment_buffer 1"))

        for gpu in ("gfx803", "gfx906"):
            self.assertEqual(kinds("buffer_store_dword v3, off, s[0:3], 0 offset:12", gpu), [])
        for between in ("buffer_atomic_and v3, off, s[0:3], 0 offset:8", "buffer_atomic_and v3, off, s[0:3], 0 offset:8 glc",
                        "tbuffer_store_format_x v1, off, s[0:3], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_UINT] offset:8",
                        "buffer_store_format_x v1, off, s[0:3], 0 offset:8", "s_buffer_store_dword s8, s[0:3], 8",
                        "global_store_dword v1, v3, s[0:1]", "scratch_store_dword off, v3, s9"):
            with self.subTest(between):
                self.assertIn("address", kinds(between))
        self.assertIn("address", kinds("scratch_store_dword off, v1, off offset:8", "gfx1030"))
        self.assertIn("address", kinds("flat_store_dword v[4:5], v3", "gfx803"))
        self.assertIn("address", kinds("s_nop 0", offset=256))

    def test_a_kernel_that_may_learn_the_aperture_may_reach_lds(self):
        store = " / flat_store_dword v[4:5], v0"
        for gpu in ("gfx803", "gfx942"):
            self.assertEqual(self.kinds(kernel(gpu, lines("s_load_dword s8, s[0:1], 0" + store), fields=QUEUE)), [])
            for read in ("s_load_dword s8, s[0:1], s9", "s_add_u32 s0, s0, 32 / s_load_dword s8, s[0:1], 8", "v_mov_b32 v2, s0"):
                with self.subTest(gpu=gpu, read=read):
                    self.assertEqual(self.kinds(kernel(gpu, lines(read + store), fields=QUEUE)), ["flat"])
                    self.assertEqual(self.kinds(kernel(gpu, lines(read + store)).replace("by_value}", HIDDEN_BASE)), ["flat"])
        reused = "s_load_dwordx2 s[0:1], s[0:1], 0 / s_waitcnt lgkmcnt(0) / v_mov_b32 v4, s0"
        self.assertEqual(self.kinds(kernel("gfx803", lines(reused + store)).replace("by_value}", HIDDEN_BASE)), [])

    def test_two_instructions_may_differ_on_a_denormal(self):
        race = "v_mov_b32 v7, 0 / ds_write_b32 v7, v0 / .Lend: / "
        self.assert_unproven("v_mov_b32 v2, s8 / s_denorm_mode 0 / v_cmp_eq_f32 vcc_lo, 0, v2 / s_cbranch_vccz .Lend / s_denorm_mode 15 / "
                             "v_cmp_eq_f32 vcc_lo, 0, v2 / s_cbranch_vccnz .Lend / " + race, gpu="gfx1030")
        self.assert_unproven("v_mov_b32 v2, s8 / v_mov_b32 v6, 0 / v_mad_f32 v3, v2, 2.0, v6 / v_mul_f32_e64 v4, v2, 2.0 / "
                             "v_add_f32 v4, v4, v6 / "
                             "v_cmp_eq_u32 vcc, v3, v4 / s_cbranch_vccnz .Lend / " + race, gpu="gfx906")

    def test_waves_agree_on_a_float_if_they_agree_on_the_mode(self):
        guarded = ("v_mov_b32 v2, s8 / v_cmp_eq_f32 vcc_lo, 0, v2 / s_cbranch_vccz .Lother / " + WRITE + "s_endpgm / .Lother: / "
                   "v_xor_b32 v1, 0x80, v1 / " + WRITE)
        self.assert_proven("s_denorm_mode 15 / s_denorm_mode 12 / " + guarded, gpu="gfx1030")
        self.assert_unproven("v_readfirstlane_b32 s9, v0 / s_cmp_eq_u32 s9, 0 / s_cbranch_scc0 .Lsame / s_denorm_mode 15 / .Lsame: / "
                             "" + guarded,
                             gpu="gfx1030")

    def test_stores_are_the_same_only_if_every_lane_that_may_be_active_agrees(self):
        def body(others, mask):
            return (f"v_and_b32 v5, 63, v0 / {mask} / v_cmp_eq_u32 vcc, 0, v5 / v_cndmask_b32_e64 v3, {others}, 0, vcc / "
                    "s_or_b64 exec, vcc, s[10:11] / v_mov_b32 v2, 0 / ds_write_b32 v2, v3")

        for mask in ("v_cmp_gt_u32 s[10:11], s8, v5", DATA + "v_cmp_gt_u32 s[10:11], v4, v5"):
            with self.subTest(mask):
                self.assert_assumes("same-data", body("v0", mask))
                self.assert_proven(body("0", mask))

    def test_a_mask_that_may_be_skipped_may_keep_its_inactive_lanes(self):
        def body(skips, write):
            return (f"s_mov_b64 vcc, -1 / v_mov_b32 v2, 0 / s_mov_b64 exec, 0 / s_setvskip {skips}, 0 / {write} / s_setvskip 0, 0 / "
                    "s_mov_b64 exec, vcc / ds_write_b32 v2, v0")

        for write in ("v_cmp_eq_u32 vcc, v0, v0", "v_add_co_u32 v3, vcc, v0, v0"):
            with self.subTest(write):
                self.assert_unproven(body("s8", write), gpu="gfx906")
                self.assert_unproven(body(1, write), gpu="gfx906")
                self.assert_proven(body(0, write), gpu="gfx906")

    def test_nor_does_such_a_mask_keep_a_use_from_the_lanes_of_a_load(self):
        def rules(status, before, after):
            self.write("k.s", kernel("gfx906", lines(
                "s_mov_b64 s[4:5], exec / s_andn2_b64 exec, exec, vcc / ds_read_b32 v3, v0 / s_andn2_b64 exec, s[4:5], exec / "
                f"{before} / v_cmp_lt_u32 vcc, v1, v2 / {after} / s_mov_b64 exec, vcc / v_mov_b32 v4, v3")))
            return [finding["rule"] for finding in self.findings(status, *ANY_VALUES, "k.s")]

        self.assertEqual(rules(1, "s_setvskip s8, 0", "s_setvskip 0, 0"), ["missing-wait"])
        self.assertEqual(rules(0, "s_nop 0", "s_nop 0"), [])

    def test_a_lane_offset_may_carry_a_flat_address_into_lds(self):
        def verdict(base, offset, scale=""):
            body = (f"v_lshlrev_b32 v1, 2, v0 / ds_store_b32 v1, v0 offset:1024 / s_mov_b64 s[8:9], src_shared_base / {base} / "
                    f"v_and_b32 v2, 28, v1 / v_add_nc_u32 v2, {offset}, v2 / flat_store_b32 v2, v0, s[8:9] {scale}")
            kinds = self.kinds(kernel("gfx1250", lines(body), 64))
            return "race" if self.findings((0, 1), "--only", "lds-race", "k.s") else kinds

        below = "s_add_nc_u64 s[8:9], s[8:9], -4"
        self.assertEqual(verdict(below, 4), "race")
        self.assertEqual(verdict(below, 1, "scale_offset"), "race")
        self.assertEqual(verdict("s_add_co_u32 s9, s9, 1", 4), [])
        self.assertIn("address", verdict("s_add_co_u32 s9, s9, 1", -64))

    def test_a_float_constant_is_no_known_short(self):
        self.assert_unproven("v_mad_u32_u16 v1, 1.0, v0, v1 / " + WRITE)

    def test_a_fact_names_only_an_argument_of_four_bytes(self):
        self.write("k.s", kernel("gfx942", "s_nop 0 ; wavecnt: assume=arg.n!=0").replace(".size: 4", ".size: 8"))
        self.assertRegex(self.run_tool(2, "verify-waits", "k.s").stderr, r"k.s:\d+.*no argument 'n' of four bytes")


class RareEditTest(KeptTest):
    @staticmethod
    def waiting(before, use, gpu="gfx906", loaded="v11"):
        """The wait starts too far from the use to be kept as its padding, so it sinks as far as the registers allow."""
        between = "s_add_u32 s20, s20, 1 / " * 24
        return kernel(gpu, lines(f"global_load_dword {loaded}, v0, s[0:1] / {before} / s_waitcnt vmcnt(0) / {between}"
                                 f"{use} ; must follow vmcnt(0) / s_set_gpr_idx_off / {WORK}"
                                 f"global_store_dword v0, {loaded}, s[0:1]"))

    def test_the_wait_moves_in_a_plain_function(self):
        self.assertFalse(self.is_kept(self.waiting("s_set_gpr_idx_on 1, gpr_idx(SRC0)", "v_mov_b32 v4, v9")))

    def test_for_an_image_whose_address_is_written_short(self):
        self.assertEqual(self.advice(self.waiting("s_nop 0", "image_load v4, v10, s[8:15] dmask:1 unorm")), [])

    def test_for_a_register_that_an_index_may_pick(self):
        for before, use in (("s_set_gpr_idx_on 1, gpr_idx(SRC0) / s_mov_b32 m0, 2", "v_mov_b32 v4, v11"),
                            ("s_set_gpr_idx_on 2, gpr_idx(DST) / s_mov_b32 m0, 0x1002", "v_mov_b32 v14, v9"),
                            ("s_set_gpr_idx_on 2, gpr_idx(SRC2)", "v_madmk_f32 v14, v20, 0x1234, v9")):
            with self.subTest(before):
                self.assert_kept(self.waiting(before, use))
        self.assert_kept(self.waiting("s_set_gpr_idx_on 2, gpr_idx(SRC0)", "v_accvgpr_read_b32 v14, a0", "gfx942", "a2"))
        by_mode = "s_mov_b32 m0, 0x1002 / s_setreg_imm32_b32 hwreg(HW_REG_MODE, 27, 1), 1 / s_nop 3"
        self.assertEqual(self.advice(self.waiting(by_mode, "v_mov_b32 v14, v9")), [])

    def test_padding_for_a_hazard_on_a_register_that_an_index_may_pick(self):
        def indexed(index, mode, body):
            return f"s_set_gpr_idx_on {index}, gpr_idx({mode}) / {body} / s_set_gpr_idx_off"

        dpp = "v_mov_b32_dpp v9, v11 row_shr:1 ; must follow "
        for gpu, body in (
                ("gfx906", indexed("s0", "DST", "v_mov_b32 v10, v0") + f" / s_nop 0 / {dpp}s_nop 0"),
                ("gfx906", indexed("s0", "DST", "v_mov_b32 v10, v0") + f" / s_waitcnt lgkmcnt(0) / {dpp}lgkmcnt(0)"),
                ("gfx906", indexed(1, "DST", "v_add_u32 v10, 1, v0") + f" / s_nop 0 / {dpp}s_nop 0"),
                ("gfx803", f"s_mov_b32 m0, s0 / {WORK}v_movreld_b32 v10, v0 / s_nop 1 / {dpp}s_nop 1"),
                ("gfx942", indexed("s0", "DST", "global_store_dwordx4 v1, v[12:15], s[0:1] / s_nop 1 / "
                                   "v_mov_b32 v11, v1 ; must follow s_nop 1"))):
            with self.subTest(body):
                self.assert_kept(kernel(gpu, lines(body)))
        far = indexed("s0", "DST", "v_mov_b32 v10, v0") + f" / {WORK}s_nop 0 / {dpp}s_nop 0"
        self.assertFalse(self.is_kept(kernel("gfx906", lines(far))))

    def test_for_a_flat_load_that_may_be_from_lds_on_gfx8(self):
        def text(offset):
            return kernel("gfx803", lines(f"s_load_dword s8, s[0:1], {offset} / s_waitcnt lgkmcnt(0) / v_mov_b32 v3, s8 / "
                          "flat_load_dword v4, v[2:3] / "
                                          "s_waitcnt vmcnt(0) lgkmcnt(0) / v_mov_b32 v5, v4 ; must follow lgkmcnt(0) / "
                                          "flat_load_dword v8, v[6:7] / s_waitcnt vmcnt(0) / "
                                          f"{WORK}flat_store_dword v[6:7], v8"), fields=QUEUE)

        self.assert_kept(text(0x40))
        self.assertFalse(self.is_kept(text(0)))


if __name__ == "__main__":
    unittest.main()
