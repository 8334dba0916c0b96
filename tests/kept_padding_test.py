"""Waits and nops that neither `--perf` nor `fix-waits --optimize` may take away, beside like ones that can go."""
import re
import unittest

from black_box import ROOT, BlackBoxTest, target
from kernel_text import ANY_LDS, ANY_VALUES, kernel

MODES = ((), ("--assume-plain",))
WORK = "v_fma_f32 v20, v20, v20, v20\n" * 40
STORE = "global_store_dword v1, v3, s[4:5]"
READ = "ds_read_b32 v3, v1\ns_waitcnt lgkmcnt(0)\n"
DIRECT = "global_load_lds_dword v1, s[4:5]"
LOAD = "global_load_dword v1, v0, s[0:1]"
ADDRESS = "s_getpc_b64 s[10:11]\ns_add_u32 s10, s10, f@rel32@lo+4\ns_addc_u32 s11, s11, f@rel32@hi+12\n"
CALL = "s_swappc_b64 s[30:31], s[10:11]\n"


class KeptTest(BlackBoxTest):
    def is_kept(self, text, *flags):
        """Whether the line that is marked "must follow X" still comes right after X, once optimised."""
        self.write("k.s", text)
        lines = self.run_tool(0, "fix-waits", "--optimize", *ANY_VALUES, *flags, "k.s").stdout.split("\n")
        [(before, wanted)] = [(lines[at - 1], line.split("must follow ")[1]) for at, line in enumerate(lines) if "must follow" in line]
        return wanted in before

    def assert_kept(self, text, *always):
        marked = text[:text.index("must follow")].count("\n")
        for flags in (always + mode for mode in MODES):
            with self.subTest(flags):
                self.assertTrue(self.is_kept(text, *flags))
                self.assertNotIn(marked, [finding["line"] for finding in self.findings((0, 1), "--perf", *ANY_VALUES, *flags, "k.s")])

    def advice(self, text, *flags, status=0):
        self.write("k.s", text)
        return [(f["line"], f["message"]) for f in self.findings(status, "--perf", *ANY_VALUES, *flags, "k.s") if f["severity"] == "perf"]


def direct_load(then, before="", gpu="gfx942", load=DIRECT):
    """Each wave loads bytes of its own, and waits."""
    return kernel(gpu, f"""
        s_load_dwordx4 s[4:7], s[0:1], 0
        v_lshlrev_b32 v1, 2, v0
        v_mov_b32 v3, 0
        s_waitcnt lgkmcnt(0)
        v_readfirstlane_b32 s8, v1
        s_mov_b32 m0, s8
        {before}
        s_nop 0
        {load}
        s_waitcnt vmcnt(0)
        {then}""", threads=128)


def callee(body, entry="s_waitcnt 0", remark=""):
    return f".text\n.type f,@function\nf:\n{entry}\n{body}\ns_setpc_b64 s[30:31] {remark}\n"


class SourceTest(KeptTest):
    BARRIER = f"s_barrier ; must follow vmcnt(0)\n{WORK}"
    LATER = "s_waitcnt vmcnt(0)\ns_barrier\n" + READ

    def test_the_reduced_faults(self):
        for name in ("before-flag", "scalar-atomic", "source-overwritten", "sample-then-store"):
            with self.subTest(name):
                self.assert_kept((ROOT / f"tests/proofs/keep-{name}.s").read_text())

    def test_a_direct_load_finishes_before_all_that_may_hand_its_source_back(self):
        for signal in (STORE, "global_atomic_add v1, v3, s[4:5]", "s_store_dword s6, s[4:5], 0", "s_sendmsg sendmsg(MSG_INTERRUPT)",
                       "buffer_wbl2 sc1", "s_dcache_wb", "ds_add_u32 v1, v3 offset:2048", "flat_store_dword v[4:5], v3"):
            with self.subTest(signal):
                self.assert_kept(direct_load(f"{signal} ; must follow vmcnt(0)\n{WORK}s_waitcnt vmcnt(0) lgkmcnt(0)\n{READ}"))

    def test_it_passes_a_barrier_if_another_stands_before_any_write(self):
        for flags in MODES:
            self.assertFalse(self.is_kept(direct_load(self.BARRIER + self.LATER + STORE), *flags))

    def test_not_if_a_wave_may_write_before_the_next_barrier(self):
        for write in (STORE, "s_atomic_add s6, s[4:5], 0\ns_waitcnt lgkmcnt(0)", f"s_cmp_eq_u32 s6, 0\ns_cbranch_scc1 .L\n{STORE}\n.L:"):
            with self.subTest(write):
                self.assert_kept(direct_load(f"{self.BARRIER}s_waitcnt vmcnt(0)\n{write}\n{self.LATER}"))

    def test_not_if_its_wave_reads_it_and_another_may_write_before_the_end(self):
        self.assert_kept(direct_load(f"{self.BARRIER}s_waitcnt vmcnt(0)\n{READ}{STORE}"))

    def test_not_if_some_waves_leave_to_write(self):
        def text(tested):
            return direct_load(f"{self.BARRIER}s_cmp_eq_u32 {tested}, 0\ns_cbranch_scc1 .Lstay\ns_waitcnt vmcnt(0)\n{STORE}\ns_endpgm\n"
                               f".Lstay:\n{self.LATER}")

        self.assert_kept(text("s8"))
        self.assertFalse(self.is_kept(text("s6")))

    def test_not_if_they_leave_by_a_value_that_may_change_between_their_loads(self):
        def text(base):
            return direct_load(f"{self.BARRIER}s_cmp_eq_u32 s9, 0\ns_cbranch_scc1 .Lstay\ns_waitcnt vmcnt(0)\n{STORE}\ns_endpgm\n"
                               f".Lstay:\n{self.LATER}", f"{base}\ns_load_dword s9, s[10:11], 0\ns_waitcnt lgkmcnt(0)")

        self.assert_kept(text("s_mov_b64 s[10:11], s[6:7]"))
        self.assertFalse(self.is_kept(text("s_add_u32 s10, s0, 16\ns_addc_u32 s11, s1, 0")))

    def test_a_fact_about_a_result_hides_no_read_of_its_bytes(self):
        self.assert_kept(direct_load(f"{self.BARRIER}v_xor_b32 v1, 256, v1\n{READ}s_barrier\n{WORK}",
                                     "s_mov_b32 s9, 0\ns_mov_b32 s9, s6 ; wavecnt: assume=s9>=1"))

    def test_not_if_a_callee_may_write_after_a_barrier_of_its_own(self):
        others = f"s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lfirst\n{ADDRESS}{CALL}s_endpgm\n.Lfirst:"
        self.assert_kept(direct_load(self.BARRIER + self.LATER, others) + callee(f"s_barrier\n{STORE}\ns_waitcnt 0\ns_barrier"))

    def test_not_where_a_wave_at_a_barrier_cannot_take_a_memory_exception(self):
        def text(gpu):
            return direct_load(self.BARRIER + self.LATER, gpu=gpu, load="buffer_load_dword v1, s[4:7], 0 offen lds")

        for gpu in ("gfx900", "gfx908"):
            self.assert_kept(text(gpu))
        self.assertFalse(self.is_kept(text("gfx90a")))


class PathTest(KeptTest):
    def test_a_sample_and_a_store_keep_their_order(self):
        sample = "image_sample_lz v[4:7], v[0:1], s[8:15], s[16:19] dmask:0xf dim:SQ_RSRC_IMG_2D"
        load = "image_load v[4:7], v[0:1], s[8:15] dmask:0xf dim:SQ_RSRC_IMG_2D"
        store = "image_store v[8:11], v[2:3], s[8:15] dmask:0xf dim:SQ_RSRC_IMG_2D"
        for read, is_kept in ((sample, True), (load, False)):
            for first, wait, second in ((read, "s_waitcnt vmcnt(0)", store), (store, "s_waitcnt_vscnt null, 0", read)):
                text = kernel("gfx1030", f"{first}\n{wait}\n{second} ; must follow s_waitcnt\n{WORK}s_waitcnt vmcnt(0)\nv_mov_b32 v12, v4")
                self.assertEqual(self.is_kept(text, "--assume-plain"), is_kept, text)

    def test_a_wait_stays_for_a_load_that_it_retires_on_one_path_only(self):
        test = "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1"
        text = kernel("gfx942", f"global_load_dword v1, v0, s[0:1]\n{test} .La\nglobal_load_dword v2, v0, s[0:1] offset:1024\n"
                                f".La:\ns_waitcnt vmcnt(1)\n{test} .Lb\nv_mov_b32 v3, v1\n.Lb:")
        use = text[:text.index("v_mov_b32")].count("\n") + 1
        self.assertEqual([message for _, message in self.advice(text, "--assume-plain")],
                         [f"it is enough to wait on vmcnt for 1 before line {use}"])

    def test_a_skipped_load_is_no_younger_operation(self):
        self.assert_kept(kernel("gfx900", "global_load_dword v1, v0, s[0:1]\ns_setvskip s4, 0\nglobal_load_dword v2, v0, s[0:1]\n"
                                          f"s_waitcnt vmcnt(0)\nv_mov_b32 v3, v1 ; must follow vmcnt(0)\n{WORK}"))

    def test_a_full_counter_does_not_stand_in_for_a_wait(self):
        reads = "".join(f"ds_read_b32 v{4 + index}, v0\n" for index in range(16))
        text = kernel("gfx942", f"ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\n{reads}v_mov_b32 v3, v1 ; must follow lgkmcnt(14)")
        self.assertTrue(self.is_kept(text, "--assume-plain"))

    def test_registers_are_not_given_back_under_a_load(self):
        self.assert_kept(kernel("gfx1200", "global_load_b32 v1, v0, s[0:1]\ns_wait_loadcnt 0\n"
                                           f"s_alloc_vgpr 0 ; must follow loadcnt\n{WORK}"))


class LoopTest(KeptTest):
    def flushes(self, text):
        self.write("k.s", text)
        return [f for f in self.findings((0, 1), "--perf", "--assume-plain", "k.s") if f["rule"] == "loop-wait"]

    def test_no_flush_for_a_loop_that_later_code_jumps_back_into(self):
        def text(use, later):
            return kernel("gfx942", f"{LOAD}\ns_mov_b32 s8, 0\n.Lhead:\ns_add_u32 s8, s8, 1\n.Lside:\ns_waitcnt vmcnt(0)\n"
                                    f"{use} ; must follow vmcnt(0)\n{WORK}s_cmp_lt_u32 s8, 64\ns_cbranch_scc1 .Lhead\n"
                                    f"s_cmp_lt_u32 s8, 65\ns_cbranch_scc0 .Lend\n{later}\n.Lend:")

        for use, access in (("s_barrier", "global_store_dword v0, v2, s[0:1] sc0"), ("v_add_u32 v3, v1, v3", LOAD)):
            with self.subTest(use):
                self.assert_kept(text(use, f"{access}\ns_add_u32 s8, s8, 1\ns_branch .Lside"))
                self.assertEqual(len(self.flushes(text(use, access))), 1)

    def test_an_inner_loop_counts_where_it_goes_on_after_the_outer_latch(self):
        self.assert_kept(kernel("gfx942", f"""
            {LOAD}
            s_mov_b32 s8, 0
            .Louter:
            s_mov_b32 s9, 0
            .Linner:
            s_waitcnt vmcnt(0)
            s_barrier ; must follow vmcnt(0)
            {WORK}
            s_cmp_ge_u32 s9, 2
            s_cbranch_scc0 .Lbody
            s_add_u32 s8, s8, 1
            s_cmp_lt_u32 s8, 64
            s_cbranch_scc1 .Louter
            s_endpgm
            .Lbody:
            global_store_dword v0, v2, s[0:1] sc0
            s_add_u32 s9, s9, 1
            s_branch .Linner"""))

    def test_no_flush_goes_before_a_call(self):
        for gpu, wait, barrier, left in (
                ("gfx1030", "s_waitcnt_vscnt null, 0", "s_barrier", callee("global_store_dword v0, v1, s[0:1]")),
                ("gfx1201", "s_wait_loadcnt 0", "s_barrier_signal -1\ns_barrier_wait -1",
                 callee("global_inv scope:SCOPE_DEV", "s_wait_idle"))):
            def text(between):
                return kernel(gpu, f"s_mov_b32 s20, 0\n{ADDRESS}{CALL}{between}.Lloop:\n{WORK}{wait}\n{barrier}\n{WORK}"
                                   "s_add_u32 s20, s20, 1\ns_cmp_lt_u32 s20, 8\ns_cbranch_scc1 .Lloop") + left

            with self.subTest(gpu):
                self.assertEqual([len(self.flushes(text(between))) for between in ("", WORK * 10)], [0, 1])


class CallTest(KeptTest):
    def test_an_idle_wait_is_a_wait_state_across_a_call(self):
        self.assert_kept(kernel("gfx942", f"{ADDRESS}v_readfirstlane_b32 s4, v0\ns_nop 1\ns_waitcnt lgkmcnt(0)\n"
                                          f"{CALL.strip()} ; must follow lgkmcnt(0)")
                         + callee("global_load_dword v1, v0, s[4:5]\ns_waitcnt 0"))

    def test_and_across_a_return(self):
        self.assert_kept(kernel("gfx942", f"{ADDRESS}{CALL}global_load_dword v1, v0, s[4:5]")
                         + callee(f"{WORK}v_readfirstlane_b32 s4, v2\ns_nop 2\ns_waitcnt lgkmcnt(0)", remark="; must follow lgkmcnt(0)"))

    def test_so_is_a_delay(self):
        for after, count in (("", 1), (CALL, 0)):
            self.write("k.s", kernel("gfx1100", f"s_delay_alu instid0(VALU_DEP_1)\nv_mov_b32 v1, 0\n{after}"))
            self.assertEqual([f["rule"] for f in self.findings((0, 3), "--perf", *ANY_VALUES, "k.s")].count("redundant-delay-alu"), count)

    def test_a_wait_may_cure_a_hazard_far_into_a_callee(self):
        self.assert_kept(kernel("gfx1010", f"{READ}v_mov_b32 v4, v3\ns_waitcnt_vscnt null, 0\nv_mov_b32 v2, 0 ; must follow vscnt\n"
                                           f"{WORK}{ADDRESS}{CALL}") + callee(f"{LOAD}\ns_waitcnt 0"))

    def test_a_callee_may_break_the_convention(self):
        self.assert_kept(kernel("gfx942", f"{ADDRESS}{CALL}{WORK}s_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1 ; must follow lgkmcnt(0)\n{WORK}")
                         + callee("ds_read_b32 v1, v0", remark="; wavecnt: ignore=missing-wait"))


class FalseAlarmTest(KeptTest):
    SKIP = "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1"

    def test_no_wait_sinks_past_a_use_that_seems_to_lack_one(self):
        flip = "s_xor_b64 exec, exec, s[4:5]"
        head = f"v_cmp_gt_u32 vcc, 32, v0\ns_and_saveexec_b64 s[4:5], vcc\n{LOAD}\n{flip}\n{LOAD} offset:1024\n{flip}\ns_waitcnt vmcnt(1)\n"
        self.assert_kept(kernel("gfx942", f"{head}v_mov_b32 v2, v1 ; wavecnt: ignore=missing-wait ; must follow vmcnt(1)\n{WORK}"))
        self.assertEqual(self.advice(kernel("gfx942", f"{head}v_mov_b32 v2, v1\n{WORK}"), "--assume-plain", status=1), [])

    def test_a_wait_stays_for_a_source_that_it_frees_on_one_path_only(self):
        for gpu, mode in (("gfx1250", "hwreg(HW_REG_WAVE_MODE, 25, 1), 1"), ("gfx1201", "hwreg(26, 0, 2), 2")):
            text = kernel(gpu, f"s_setreg_imm32_b32 {mode}\ns_load_b32 s4, s[0:1], 0\ns_wait_kmcnt 0\nglobal_store_b32 v0, v3, s[0:1]\n"
                               f"{self.SKIP} .La\nglobal_load_b32 v2, v0, s[0:1]\n.La:\ns_wait_loadcnt 0\n"
                               f"{self.SKIP} .Lb\nv_mov_b32 v3, 0\n.Lb:")
            write = text[:text.index("v_mov_b32")].count("\n") + 1
            self.assertEqual([message for _, message in self.advice(text, "--assume-plain") if "loadcnt" in message],
                             [f"it is enough to wait on loadcnt for 0 before line {write}"])

    def test_a_hazard_on_a_path_that_cannot_run_hides_no_other(self):
        self.assert_kept(kernel("gfx1010", f"s_load_dword s4, s[0:1], 0\nds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0) ; wavecnt: keep\n"
                                           f"{self.SKIP} .La\ns_waitcnt_vscnt null, 0\n.La: ; must follow vscnt\n{WORK}{self.SKIP} .Lb\n"
                                           "global_load_dword v2, v0, s[0:1]\n.Lb:"))


class AdviceTest(KeptTest):
    def test_no_wait_is_put_where_it_opens_a_hazard(self):
        for before, count in (("v_perm_pk16_b4_u4 v[4:5], v6, v7, v[8:9]", 0), ("v_mov_b32 v4, 0", 1)):
            text = kernel("gfx1250", f"global_load_b32 v1, v0, s[0:1]\ns_wait_loadcnt 0\n{WORK}{before}\nv_mov_b32 v2, v1\n"
                                     f"s_wait_dscnt 0\n{WORK}")
            advised = [message for _, message in self.advice(text)]
            self.assertEqual([sum(counter in message for message in advised) for counter in ("loadcnt", "dscnt")], [count, 1])

    def test_the_help_names_a_number_that_counts_the_nop(self):
        for body in ("s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 2\ns_nop 0\nv_mov_b32 v1, 0\nv_mov_b32 v2, 0",
                     "s_getpc_b64 s[4:5]\ns_nop 0\ns_add_u32 s4, s4, k@rel32@lo+8\ns_addc_u32 s5, s5, k@rel32@hi+16"):
            self.write("k.s", kernel("gfx942", body))
            report = self.run_tool(0, "verify-waits", "--perf", "k.s").stdout
            self.assertRegex(report, "remove this nop\n.*its number may have to change too")


class NopTest(KeptTest):
    def test_a_nop_stays_near_a_hazard_that_is_ignored(self):
        self.assert_kept(kernel("gfx942", "v_add_u32 v2, 1, v5\ns_nop 0\n"
                                          "v_mov_b32_dpp v3, v2 row_shr:1 ; wavecnt: ignore=missing-nop ; must follow s_nop"))

    def test_a_nop_stays_near_a_call_by_any_path(self):
        def text(far):
            return kernel("gfx942", f"s_cbranch_scc1 .Lwork\nv_mov_b32 v2, 0\ns_nop 3\ns_branch .Lfar\n.Lwork:\n{WORK}.Lfar:\n{far}")

        self.assertEqual(len(self.advice(text(""))), 1)
        self.assertEqual(self.advice(text("s_swappc_b64 s[30:31], s[4:5]"), status=(0, 3)), [])

    def test_padding_stays_that_keeps_two_accesses_from_one_replay(self):
        for padding in ("s_wait_dscnt 0", "s_delay_alu instid0(VALU_DEP_1)"):
            for second, count in (("global_atomic_add_u32", 0), ("global_store_b32", 1)):
                text = kernel("gfx1250", f"global_store_b32 v0, v1, s[0:1]\n{padding}\n{second} v0, v2, s[2:3]")
                self.assertEqual(len(self.advice(text)), count, text)

    def test_a_nop_stays_in_a_clause(self):
        loads = "global_load_dword v1, v0, s[0:1]\ns_nop 0\nglobal_load_dword v2, v0, s[0:1]"
        self.assertEqual([len(self.advice(kernel("gfx1030", clause + loads))) for clause in ("", "s_clause 2\n")], [1, 0])

    def test_the_nops_after_an_invalidate_of_instructions_stay(self):
        self.assertEqual(self.advice(kernel("gfx942", "s_icache_inv\n" + "s_nop 0\n" * 16 + "v_mov_b32 v2, 0")), [])

    def test_nothing_goes_where_a_label_may_be_entered_from_outside(self):
        text = target("gfx942") + "k:\nv_mov_b32 v1, 0\n.Luse:\ns_waitcnt vmcnt(0)\nv_mov_b32 v2, v1\ns_endpgm\n"
        self.assertEqual(len(self.advice(text)), 1)
        self.assertEqual(self.advice(text + ".Lresume:\nglobal_load_dword v1, v0, s[0:1]\ns_branch .Luse\n", status=3), [])


class ExpansionTest(KeptTest):
    HEAD = target("gfx942:xnack-")
    USE = ".macro USE r\ns_waitcnt vmcnt(0)\nv_add_f32 v9, v9, \\r\n.endm\n"
    LOADS = "".join(f"global_load_dword v{1 + index}, v0, s[0:1] offset:{1024 * index}\n" for index in range(4))

    def test_a_line_that_one_expansion_needs_gets_no_advice(self):
        self.write("use.inc", self.USE)
        self.write("step.inc", "s_waitcnt vmcnt(0)\nv_add_f32 v9, v9, v1\n")
        load = "global_load_dword v1, v0, s[0:1]\n"
        for head, twice in ((self.USE, "USE v1\n" * 2), ('.include "use.inc"\n', "USE v1\n" * 2), ("", '.include "step.inc"\n' * 2),
                            ("", ".rept 2\ns_waitcnt vmcnt(0)\nv_add_f32 v9, v9, v1\n.endr\n")):
            with self.subTest(twice):
                text = f"{self.HEAD}{head}k:\ns_mov_b32 s4, 0\n{{}}{twice}s_endpgm\n"
                self.assertEqual(self.advice(text.format(load)), [])
                self.assertEqual([message for _, message in self.advice(text.format(""))], ["nothing needs this wait on vmcnt"])

    def test_an_expansion_in_another_kernel_counts(self):
        text = self.HEAD + self.USE + "".join(f"{name}: ; wavecnt: kernel\n{first}USE v4\ns_endpgm\n"
                                              for name, first in (("a", "s_mov_b32 s4, 0\n"), ("b", self.LOADS)))
        self.assertEqual(self.advice(text, "--kernel", "a"), [])

    def test_a_nop_that_one_expansion_needs_gets_no_advice(self):
        macro = ".macro SHIFT r\nv_add_u32 v2, 1, v5\ns_nop 1\nv_mov_b32_dpp v3, \\r row_shr:1\n.endm\nk:\n"
        for second, count in (("v2", 0), ("v7", 1)):
            self.assertEqual(len(self.advice(f"{self.HEAD}{macro}SHIFT v6\n{WORK}SHIFT {second}\ns_endpgm\n")), count)

    def test_the_advice_is_what_the_strictest_expansion_needs(self):
        uses = "".join(f"{self.LOADS}USE {used}\n{WORK}s_waitcnt vmcnt(0) ; wavecnt: keep\n" for used in ("v1", "v3"))
        self.assertEqual(self.advice(f"{self.HEAD}{self.USE}k:\n{uses}s_endpgm\n"), [(3, "it is enough to wait on vmcnt for 1 here")])


class SlowerTest(KeptTest):
    def test_no_change_is_proposed_that_takes_longer(self):
        text = (ROOT / "tests/cases/masked-copies-serialised.good.s").read_text()
        for flags in MODES:
            self.assertEqual([message for _, message in self.advice(text, *flags) if re.search(r"\bwait\b", message)], [])


class AsyncStoreTest(KeptTest):
    START = "s_load_b128 s[4:7], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\ns_wait_kmcnt 0\nv_add_nc_u32 v2, s4, v1\n"
    FROM_LDS = "global_store_async_from_lds_b32 v1, v2, s[6:7]\n"

    def test_it_reads_lds(self):
        write = "ds_store_b32 v2, v0\n"
        for first, wait, second in ((write, "s_wait_dscnt 0", self.FROM_LDS), (self.FROM_LDS, "s_wait_asynccnt 0", write)):
            body = f"{self.START}{first}{wait}\n{second.strip()} ; must follow {wait[:-2]}\ns_wait_asynccnt 0"
            self.assert_kept(kernel("gfx1250", body, threads=32), *ANY_LDS)

    def test_it_uses_what_a_direct_load_has_brought(self):
        self.assert_kept(kernel("gfx1250", self.START + """v_xor_b32 v3, 128, v1
            global_load_async_to_lds_b32 v1, v1, s[6:7]
            s_wait_asynccnt 0
            s_barrier_signal -1 ; must follow s_wait_asynccnt
            s_barrier_wait -1
            global_store_b32 v3, v0, s[6:7]
            s_wait_asynccnt 0
            global_store_async_from_lds_b32 v1, v1, s[6:7]
            s_wait_asynccnt 0""", threads=64))


if __name__ == "__main__":
    unittest.main()
