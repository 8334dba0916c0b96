"""Waits and nops that neither `--perf` nor `fix-waits --optimize` may take away, beside like ones that can go."""
import re
import unittest

from black_box import ROOT, BlackBoxTest, target
from kernel_text import kernel

MODES = ((), ("--assume-plain",))
WORK = "v_fma_f32 v20, v20, v20, v20\n" * 40
STORE = "global_store_dword v1, v3, s[4:5]"
READ = "ds_read_b32 v3, v1\ns_waitcnt lgkmcnt(0)\n"
DIRECT = "global_load_lds_dword v1, s[4:5]"


class KeptTest(BlackBoxTest):
    def is_kept(self, text, *flags):
        """Whether the line that is marked "must follow X" still comes right after X, once optimised."""
        self.write("k.s", text)
        lines = self.run_tool(0, "fix-waits", "--optimize", *flags, "k.s").stdout.split("\n")
        [(before, wanted)] = [(lines[at - 1], line.split("must follow ")[1]) for at, line in enumerate(lines) if "must follow" in line]
        return wanted in before

    def assert_kept(self, text):
        marked = text[:text.index("must follow")].count("\n")
        for flags in MODES:
            with self.subTest(flags):
                self.assertTrue(self.is_kept(text, *flags))
                self.assertNotIn(marked, [finding["line"] for finding in self.findings((0, 1), "--perf", *flags, "k.s")])

    def advice(self, text, *flags, status=0):
        self.write("k.s", text)
        return [(f["line"], f["message"]) for f in self.findings(status, "--perf", *flags, "k.s") if f["severity"] == "perf"]


def direct_load(then, before=""):
    """Each wave loads bytes of its own, and waits."""
    return kernel("gfx942", f"""
        s_load_dwordx4 s[4:7], s[0:1], 0
        v_lshlrev_b32 v1, 2, v0
        v_mov_b32 v3, 0
        s_waitcnt lgkmcnt(0)
        v_readfirstlane_b32 s8, v1
        s_mov_b32 m0, s8
        {before}
        s_nop 0
        {DIRECT}
        s_waitcnt vmcnt(0)
        {then}""", threads=128)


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

    def test_not_if_a_callee_may_write_after_a_barrier_of_its_own(self):
        call = ("s_getpc_b64 s[10:11]\ns_add_u32 s10, s10, f@rel32@lo+4\n"
                "s_addc_u32 s11, s11, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[10:11]")
        callee = f".text\n.type f,@function\nf:\ns_waitcnt 0\ns_barrier\n{STORE}\ns_waitcnt 0\ns_barrier\ns_setpc_b64 s[30:31]\n"
        others = f"s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lfirst\n{call}\ns_endpgm\n.Lfirst:"
        self.assert_kept(direct_load(self.BARRIER + self.LATER, others) + callee)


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


if __name__ == "__main__":
    unittest.main()
