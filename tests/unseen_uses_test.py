"""No edit counts on what only one setting, one caller or one expansion has, nor on a cure that nobody writes."""
import unittest

from black_box import BlackBoxTest, target
from kernel_text import ANY_LDS, ANY_VALUES

IDLE = "s_waitcnt vmcnt(0)\n"
LOAD = "global_load_dword v2, v1, s[4:5]\n"
STORE = "global_store_dword v1, v2, s[6:7]\n"
WORK = "v_add_f32 v20, v20, v21\n" * 30
CALL = "s_call_b64 s[20:21], sub\n"
SUBROUTINE = f"sub:\n{IDLE}v_add_f32 v3, v2, v2\ns_setpc_b64 s[20:21]\n"
PUT = f".macro PUT\n{IDLE}{STORE}.endm\n"


def code(name, body, after=""):
    return f".text\n.globl {name}\n.p2align 8\n.type {name},@function\n{name}:\n{body}s_endpgm\n{after}"


def descriptor(name, fields=""):
    return (f".rodata\n.p2align 6\n.amdhsa_kernel {name}\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 40\n"
            f".amdhsa_next_free_sgpr 40\n{fields}.end_amdhsa_kernel\n")


def kernel(name, body, after="", fields=""):
    return code(name, body, after) + descriptor(name, fields)


def metadata(threads):
    return f""".amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 8192
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 40
    .vgpr_count: 40
    .max_flat_workgroup_size: {threads}
    .reqd_workgroup_size: [{threads}, 1, 1]
...
.end_amdgpu_metadata
"""


class AdviceTest(BlackBoxTest):
    def advised(self, text, *flags, gpu="gfx906", name="k.s"):
        """The lines that may be loosened or removed."""
        text = (target(gpu) if gpu else "") + text
        self.write(name, text)
        findings = self.findings((0, 3), "--perf", *flags, name)
        return [text.splitlines()[finding["line"] - 1] + "\n" for finding in findings
                if finding["rule"].startswith(("redundant", "excessive"))]


class ConditionalTest(AdviceTest):
    def test_a_macro_that_a_skipped_kernel_uses(self):
        plain, loading = kernel("k", "PUT\n"), kernel("k2", LOAD + "PUT\n")
        self.assertEqual(self.advised(PUT + plain), [IDLE])
        self.assertEqual(self.advised(f"{PUT}.ifdef X\n{loading.replace('k2', 'k')}.else\n{plain}.endif\n"), [])
        self.assertEqual(self.advised(f"{PUT}{plain}.ifdef X\n{loading}.endif\n"), [])
        self.assertEqual(self.advised(f"{PUT}{plain}#ifdef X\n{loading}#endif\n", name="k.S"), [])
        self.write("more.inc", loading)
        self.assertEqual(self.advised(f'{PUT}{plain}.ifdef X\n.include "more.inc"\n.endif\n'), [])

    def test_a_skipped_kernel_leaves_the_plain_lines_of_another(self):
        self.assertEqual(self.advised(f"{kernel('k', IDLE + STORE)}.ifdef X\n{kernel('k2', LOAD)}.endif\n"), [IDLE])

    def test_skipped_code_that_runs_into_a_kernel(self):
        self.assertEqual(self.advised(f".text\n.ifdef X\nk2:\n{LOAD}.endif\n{kernel('k', IDLE + STORE)}"), [])

    def test_definitions_and_guards_cost_nothing(self):
        plain = kernel("k", "PUT\n")
        self.write("g.inc", ".ifndef G\nG = 1\n.macro UNUSED\ns_nop 0\n.endm\n.endif\n")
        for head in (".ifndef N\nN = 4\n.else\n.set M, 2\n.endif\n", '.if 0\n.error "no"\n.endif\n', '.include "g.inc"\n' * 2,
                     '.include "g.inc"\n.ifndef G\n.include "g.inc"\n.endif\n'):
            with self.subTest(head):
                self.assertEqual(self.advised(head + PUT + plain), [IDLE])
        guarded = f"#ifndef G\n#define G\n{target('gfx906')}{kernel('k', IDLE + STORE)}{metadata(64)}#endif\n"
        self.assertEqual(self.advised(guarded, gpu=None, name="k.S"), [IDLE])

    def test_a_mode_or_an_index_that_varies(self):
        def is_advised(head, use="v_mov_b32 v9, v0", gpu="gfx906"):
            body = f"{head}s_waitcnt 0\n{WORK}{LOAD}{IDLE}{use}\n{WORK}{STORE}"
            wait = "s_wait_loadcnt 0\n" if gpu == "gfx1250" else IDLE
            body = body.replace(IDLE, wait).replace("s_waitcnt 0", "s_wait_idle" if gpu == "gfx1250" else "s_waitcnt 0")
            return wait in self.advised(kernel("k", body), *ANY_VALUES, "--defsym", "N=0", gpu=gpu)

        on, other = "s_set_gpr_idx_on 2, gpr_idx(SRC0)\n", ".ifdef X\nv_mov_b32 v9, 0\n.endif\n"
        self.assertTrue(is_advised(other))
        self.assertFalse(is_advised(f".ifdef X\n{on}.endif\n"))
        self.assertFalse(is_advised(f"{on}.ifndef X\ns_set_gpr_idx_off\n.endif\n"))
        for index, is_plain in (("0", True), ("N", False)):
            self.assertEqual(is_advised(f"s_mov_b32 m0, {index}\n", "v_movrels_b32 v9, v0", "gfx1030"), is_plain)
        self.assertTrue(is_advised(other, gpu="gfx1250"))
        for head in (".ifdef X\ns_setreg_imm32_b32 hwreg(26, 0, 2), 2\n.endif\n", "s_setreg_imm32_b32 hwreg(26, 0, 2), N\n"):
            self.assertFalse(is_advised(head, gpu="gfx1250"))

    def test_a_target_that_varies(self):
        body = kernel("k", "v_mov_b32 v2, v1\ns_nop 0\nv_readfirstlane_b32 s8, v2\n", fields=".amdhsa_accum_offset 32\n")
        self.assertEqual(self.advised(body, gpu="gfx90a"), ["s_nop 0\n"])
        self.assertEqual(self.advised(f".ifdef X\n{target('gfx942')}.else\n{target('gfx90a')}.endif\n{body}", gpu=None), [])
        by_macro = '.macro GPU name\n.amdgcn_target "amdgcn-amd-amdhsa--\\name"\n.endm\n.ifdef X\nGPU gfx942\n.else\nGPU gfx90a\n.endif\n'
        self.assertEqual(self.advised(by_macro + body, gpu=None), [])
        by_define = '#ifndef GPU\n#define GPU "amdgcn-amd-amdhsa--gfx90a"\n#endif\n.amdgcn_target GPU\n'
        self.assertEqual(self.advised(by_define + body, gpu=None, name="k.S"), [])

    def test_a_descriptor_that_varies(self):
        def advised(tail):
            return self.advised(".ifndef N\nN = 1\n.endif\n" + code("k", "s_nop 0\nv_mov_b32 v1, v2\n") + tail, gpu="gfx1030")

        self.assertEqual(advised(descriptor("k", ".amdhsa_group_segment_fixed_size N\n")), ["s_nop 0\n"])
        self.assertEqual(advised(descriptor("k", ".amdhsa_memory_ordered N\n")), [])
        self.assertEqual(advised(descriptor("k", ".ifdef X\n.amdhsa_memory_ordered 0\n.endif\n")), [])
        unordered = descriptor("k", ".amdhsa_memory_ordered 0\n")
        self.assertEqual(advised(f".ifdef X\n{unordered}.else\n{descriptor('k')}.endif\n"), [])

    def test_a_shape_that_varies(self):
        body = kernel("k", "v_lshlrev_b32 v1, 2, v0\ns_mov_b32 m0, 0\nv_add_u32 v6, 256, v1\nglobal_load_lds_dword v1, s[4:5]\n"
                      f"{IDLE}s_barrier\nds_read_b32 v4, v6\ns_waitcnt lgkmcnt(0)\n{WORK}s_barrier\nglobal_store_dword v1, v4, s[6:7]\n",
                      fields=".amdhsa_accum_offset 32\n.amdhsa_group_segment_fixed_size 8192\n")
        self.assertIn(IDLE, self.advised(body + metadata(64), *ANY_LDS, gpu="gfx942"))
        for tail in (f".ifdef X\n{metadata(128)}.else\n{metadata(64)}.endif\n", f".ifndef X\n{metadata(64)}.endif\n"):
            self.assertNotIn(IDLE, self.advised(body + tail, *ANY_LDS, gpu="gfx942"))
        self.assertNotIn(IDLE, self.advised(body + metadata("N"), *ANY_LDS, "-D", "N=64", gpu="gfx942", name="k.S"))


class UnseenCallerTest(AdviceTest):
    CALLER = kernel("k", CALL, SUBROUTINE)

    def test_one_caller_alone_is_served(self):
        self.assertEqual(self.advised(self.CALLER + kernel("k2", f"{WORK}.ifdef X\n{LOAD}.endif\n")), [IDLE])

    def test_a_jump_that_is_not_followed(self):
        self.assertEqual(self.advised(self.CALLER + kernel("k2", f"s_setpc_b64 s[8:9]\n.Lcase:\n{LOAD}{CALL}")), [])
        self.assertEqual(self.advised(self.CALLER + kernel("k2", LOAD + "s_swappc_b64 s[20:21], s[8:9]\n")), [])

    def test_code_that_nothing_reaches(self):
        self.assertEqual(self.advised(self.CALLER + kernel("k2", f"s_endpgm\n.Lresume:\n{LOAD}{CALL}")), [])

    def test_data_or_a_global_symbol(self):
        tail = kernel("k", f"v_mov_b32 v1, v0\nresume:\n{IDLE}{STORE}")
        self.assertEqual(self.advised(tail + '.section .debug_info\n.quad resume\n.data\n.quad k\n'), [IDLE])
        for text in (tail + ".data\n.quad resume\n", tail + ".globl resume\n", self.CALLER + ".data\n.long sub - k\n",
                     self.CALLER + ".globl sub\n"):
            self.assertEqual(self.advised(text), [])

    def test_skipped_text(self):
        for head, use in (("", CALL), (f".macro GO\n{CALL}.endm\n", "GO\n"), (".set alias, sub\n", "s_call_b64 s[20:21], alias\n"),
                          (".macro GO end\ns_call_b64 s[20:21], s\\end\n.endm\n", "GO ub\n"), (f"#define GO {CALL}", "GO\n")):
            with self.subTest(use):
                skipped = f"#ifdef X\n{LOAD}{use}#endif\n" if head.startswith("#") else f".ifdef X\n{LOAD}{use}.endif\n"
                self.assertEqual(self.advised(head + self.CALLER + kernel("k2", skipped), name="k.S" if "#" in head else "k.s"), [])

    def test_another_body_of_a_macro_or_a_repeat_of_none(self):
        self.assertEqual(self.advised(f".ifdef X\n.macro GO\n{LOAD}{CALL}.endm\n.else\n.macro GO\n.endm\n.endif\n"
                                      + self.CALLER + kernel("k2", "GO\n")), [])
        self.assertEqual(self.advised(self.CALLER + kernel("k2", f".rept N\n{LOAD}{CALL}.endr\n"), "--defsym", "N=0"), [])

    def test_a_skipped_branch_into_another_kernel(self):
        tail = kernel("k", f"v_mov_b32 v1, v0\n.Ltail:\n{IDLE}{STORE}")
        self.assertEqual(self.advised(tail + kernel("k2", f".ifdef X\n{LOAD}s_branch .Ltail\n.endif\n")), [])


def function(name, body):
    return f".type {name},@function\n{name}:\ns_waitcnt 0\n{body}s_setpc_b64 s[30:31]\n"


def address(name, low=8):
    return (f"s_getpc_b64 s[{low}:{low + 1}]\ns_add_u32 s{low}, s{low}, {name}@rel32@lo+4\n"
            f"s_addc_u32 s{low + 1}, s{low + 1}, {name}@rel32@hi+12\n")


class ComputedCallTest(AdviceTest):
    GO = "s_swappc_b64 s[30:31], s[8:9]\n"
    FROM_LANE = "s_nop 4\nv_readfirstlane_b32 s8, v4\n"
    SPARE = f"{WORK}s_nop 1\n{WORK}"
    LACKS_WAIT = "ds_read_b32 v4, v1\nv_mov_b32 v3, v4\n"

    def is_repaired(self, text):
        self.write("k.s", target("gfx906") + text)
        return self.run_tool((0, 1), "fix-waits", *ANY_VALUES, *ANY_LDS, "k.s").returncode == 0

    def test_an_offset_may_be_added_anywhere_on_the_way(self):
        pass_on = address("g", 10) + "s_swappc_b64 s[30:31], s[10:11]\n"
        for way, helper, is_plain in (("v_mov_b32 v4, s8\n" + self.FROM_LANE + self.GO, "", True),
                                      ("v_mov_b32 v4, s8\nv_add_u32 v5, s0, v4\n" + self.FROM_LANE + self.GO, "", True),
                                      ("v_writelane_b32 v4, s8, 0\nv_readlane_b32 s8, v4, 1\ns_add_u32 s8, s8, s0\n" + self.GO, "", True),
                                      (pass_on, self.GO, True),
                                      (pass_on + "s_add_u32 s8, s8, s0\n" + self.GO, "s_mov_b32 s8, 0\n", True),
                                      ("v_add_u32 v4, s8, v0\n" + self.FROM_LANE + self.GO, "", False),
                                      ("v_mov_b32 v4, s8\nv_add_u32 v4, s0, v4\n" + self.FROM_LANE + self.GO, "", False),
                                      ("v_writelane_b32 v4, s8, 0\nv_readlane_b32 s8, v4, 0\ns_add_u32 s8, s8, s0\n" + self.GO, "", False),
                                      ("v_writelane_b32 v4, s8, 0\nv_readlane_b32 s8, v4, 0\ns_bitset1_b32 s8, 4\n" + self.GO, "", False),
                                      ("v_mov_b32 v4, s8\nv_add_u32 v4, s0, v4\n" + self.FROM_LANE + "s_setpc_b64 s[8:9]\n", "", False),
                                      ("s_mov_b32 s8, f0@abs32@lo\n" + self.GO, "", True),
                                      ("s_add_u32 s8, s0, f0@abs32@lo\n" + self.GO, "", False),
                                      (self.GO + "s_add_u32 s8, s8, 8\n" + self.GO, "", False),
                                      (pass_on, "s_add_u32 s8, s8, s0\n" + self.GO, False),
                                      (pass_on + self.GO, "s_add_u32 s8, s8, s0\n", False)):
            with self.subTest(way + helper):
                def text(body):
                    return kernel("k", address("f0") + way, function("f0", "") + function("f1", body) + function("g", helper))

                self.assertEqual(self.is_repaired(text(self.LACKS_WAIT)), is_plain)
                self.assertEqual("s_nop 1\n" in self.advised(text(self.SPARE)), is_plain)

    def test_a_pointer_may_lead_into_a_function(self):
        for name, is_advised in (("f", True), ("inner", False)):
            call = address(name) + "v_mov_b32 v4, s8\n" + self.FROM_LANE + self.GO
            self.assertEqual(IDLE in self.advised(kernel("k", call, function("f", f"{WORK}inner:\n{IDLE}{WORK}"))), is_advised)

    def test_a_kernel_that_another_jumps_to(self):
        second = kernel("k2", "v_mov_b32 v3, 0\n" + IDLE + STORE)
        self.assertEqual(self.advised(kernel("k", "") + second), [IDLE])
        self.assertEqual(self.advised(kernel("k", LOAD + address("k2") + "s_setpc_b64 s[8:9]\n") + second), [])

    def test_a_return_address_that_is_changed_or_loaded_from(self):
        def subroutine(use):
            return CALL, f"sub:\n{use.format(20, 21)}s_setpc_b64 s[20:21]\n"

        def callee(use):
            return address("f") + self.GO, function("f", use.format(30, 31))

        for use, is_plain in (("s_add_u32 s12, s{0}, 4\n", True), ("s_add_u32 s{0}, s{0}, 4\n", False),
                              ("v_writelane_b32 v9, s{0}, 0\nv_readlane_b32 s{0}, v9, 0\n", True),
                              ("s_load_dword s12, s[{0}:{1}], 8\ns_waitcnt lgkmcnt(0)\n", False)):
            for call, after in (subroutine(use), callee(use)):
                with self.subTest(after):
                    self.assertEqual(self.is_repaired(kernel("k", call + self.LACKS_WAIT, after)), is_plain)
                    self.assertEqual("s_nop 1\n" in self.advised(kernel("k", call + self.SPARE, after)), is_plain)

    def test_a_return_by_another_address_than_its_own(self):
        rest = f"{WORK}.Lrest:\n{WORK}{IDLE}{STORE}"
        outer = ("sub:\ns_call_b64 s[22:23], inner\ns_waitcnt 0\nv_mov_b32 v9, v2\ns_setpc_b64 s[20:21]\n"
                 f"inner:\n{LOAD}{{}}s_setpc_b64 s[22:23]\n")
        keeps = "s_mov_b64 s[10:11], s[30:31]\n" + address("g") + self.GO + "s_mov_b64 s[30:31], s[10:11]\n"
        for body, after, change in ((address(".Lrest") + f"s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .Lgo\n{rest}",
                                     f".Lgo:\n{LOAD}{{}}s_setpc_b64 s[30:31]\n", "s_mov_b64 s[30:31], s[8:9]\n"),
                                    (CALL + rest, outer, "s_mov_b64 s[22:23], s[20:21]\n"),
                                    (f"{address('f')}{self.GO}s_waitcnt 0\n{rest}", function("f", keeps) + function("g", "{}"),
                                     "s_mov_b64 s[30:31], s[10:11]\n")):
            with self.subTest(change):
                self.assertIn(IDLE, self.advised(kernel("k", body, after.format("")), *ANY_VALUES))
                self.assertNotIn(IDLE, self.advised(kernel("k", body, after.format(change)), *ANY_VALUES))

    def test_a_mode_that_another_function_has_set(self):
        call, early = address("f") + self.GO, f"{WORK}{LOAD}{IDLE}v_mov_b32 v9, v0\n{WORK}{STORE}"
        on = "s_set_gpr_idx_on 2, gpr_idx(SRC0)\n"
        for mode, is_plain in ((on + "s_set_gpr_idx_off\n", True), (on, False)):
            for text in (kernel("k", mode + call, function("f", early + "s_waitcnt 0\n")),
                         kernel("k", f"{call}s_waitcnt 0\n{early}", function("f", mode))):
                self.assertEqual(IDLE in self.advised(text), is_plain)

    def test_expert_mode_in_a_callee(self):
        wait = "s_wait_dscnt 0\n"
        body = f"s_wait_idle\n{WORK}ds_load_b32 v2, v1\n{wait}v_mov_b32 v1, 0\n{WORK}v_mov_b32 v3, v2\n"
        for mode, is_plain in ((0, True), (2, False)):
            text = kernel("k", f"s_setreg_imm32_b32 hwreg(26, 0, 2), {mode}\n" + address("f") + self.GO, function("f", body))
            self.assertEqual(wait in self.advised(text.replace("s_waitcnt 0\n", ""), gpu="gfx1250"), is_plain)

    def test_a_callee_cannot_count_on_the_order_of_samples(self):
        sample = "image_sample v6, v10, s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D\n"
        body = f"{WORK}{LOAD}{IDLE}{sample}v_mov_b32 v9, v2\n{WORK}s_waitcnt 0\n"
        self.assertIn(IDLE, self.advised(kernel("k", body), "--assume-plain", gpu="gfx1030"))
        self.assertNotIn(IDLE, self.advised(kernel("k", address("f") + self.GO, function("f", body), ".amdhsa_memory_ordered 0\n"),
                                            "--assume-plain", gpu="gfx1030"))


class WaitStateTest(AdviceTest):
    def test_padding_that_carries_a_fact_stays(self):
        for padding in ("s_nop 0", IDLE.strip()):
            for remark, count in (("", 1), (" ; wavecnt: assume=s8>=1", 0)):
                self.assertEqual(len(self.advised(kernel("k", f"{padding}{remark}\ns_sub_u32 s8, s8, 1\n{WORK}"), *ANY_VALUES)), count)

    def test_a_clause_keeps_its_length(self):
        wait = "s_waitcnt lgkmcnt(0)\n"
        for clause, is_advised in (("", True), ("s_clause 2\n", False)):
            text = kernel("k", f"{clause}{LOAD}{wait}{LOAD.replace('v2', 'v3')}global_store_dword v1, v0, s[6:7]\n")
            self.assertEqual(wait in self.advised(text, *ANY_VALUES, gpu="gfx1030"), is_advised)

    def test_a_wait_may_read_a_loaded_count(self):
        wait = "s_waitcnt lgkmcnt(0)\n"
        for count, is_advised in (("s8", True), ("s9", False)):
            text = kernel("k", f"s_load_dword s9, s[0:1], 0\n{wait}s_waitcnt_vscnt {count}, 0\n{WORK}")
            self.assertEqual(wait in self.advised(text, *ANY_VALUES, gpu="gfx1030"), is_advised)

    def test_an_ignored_hazard_has_no_cure(self):
        ignored = LOAD.strip() + " ; wavecnt: ignore=missing-nop\n"
        for second in (LOAD, ignored):
            text = target("gfx906") + kernel("k", f"v_readfirstlane_b32 s4, v5\n{ignored}s_nop 3\n{second.replace('v2', 'v3')}")
            self.assertEqual(self.advised(text, gpu=None), [])
            self.assertIn("s_nop 3", self.run_tool(0, "fix-waits", "--optimize", *ANY_VALUES, "k.s").stdout)

    def test_a_wait_and_a_delay_do_not_count_on_each_other(self):
        for first, last in (("s_setreg_imm32_b32 hwreg(1, 0, 4), 0", "s_set_vgpr_msb 0"), ("s_setprio 1", "s_getreg_b32 s4, hwreg(2)")):
            text = kernel("k", f"{first}\ns_wait_kmcnt 0\ns_delay_alu instid0(VALU_DEP_1)\n{last}\n")
            advised = self.advised(text, gpu="gfx1250")
            self.assertEqual(len(advised), 1)
            self.write("k.s", target("gfx1250") + text.replace(advised[0], ""))
            self.run_tool(0, "verify-waits", "--strict", "k.s")

    def test_a_kept_delay_stays(self):
        body = "v_mov_b32 v1, v0\ns_delay_alu instid0(VALU_DEP_1) ; wavecnt: keep\ns_nop 0\nglobal_store_b32 v1, v1, s[0:1]\n"
        self.write("k.s", target("gfx1100") + kernel("k", body))
        self.assertIn("s_delay_alu", self.run_tool(0, "fix-waits", "--optimize", "k.s").stdout)


class LayoutTest(BlackBoxTest):
    LACKS_WAIT = "s_load_dword s4, s[0:1], 0\nv_mov_b32 v1, s4\n"

    def assert_refused(self, reason, gpu, text):
        self.write("k.s", target(gpu) + text)
        self.assertIn(reason, self.run_tool(1, "fix-waits", "k.s").stderr)

    def test_no_wait_is_merged_above_a_label_that_one_expansion_enters(self):
        def part(offset):
            return f"global_store_dword v1, v0, s[6:7] offset:{offset}\n{IDLE}{WORK}"

        body = (f"{part(0)}s_branch .Lfirst\n.Lsecond:\n{part(1024)}s_cmp_lg_u32 s4, 1\ns_cbranch_scc1 .La\nds_write_b32 v1, v0\n"
                "SYNC .La\ns_endpgm\n.Lfirst:\nds_write_b32 v1, v0\nSYNC .Lb\ns_branch .Lsecond\n")
        self.write("k.s", target("gfx906") + ".macro SYNC name\ns_waitcnt lgkmcnt(0)\n\\name:\ns_barrier\n.endm\n"
                   + kernel("k", "v_lshlrev_b32 v1, 2, v0\n" + body, fields=".amdhsa_group_segment_fixed_size 8192\n"))
        fast = self.run_tool(0, "fix-waits", "--optimize", "--assume-plain", *ANY_VALUES, "--workgroup-size", "128", "k.s").stdout
        self.assertRegex(fast, r"\\name:\n\s*s_waitcnt vmcnt\(0\)\ns_barrier")

    def test_functions_that_an_index_picks_keep_their_size(self):
        sound = "v_mov_b32 v3, 0x1000\nv_mov_b32 v4, 0\n"
        row = function("f0", sound) + function("f1", "ds_read_b32 v4, v1\nv_mov_b32 v3, v4\n") + function("f2", sound)
        for base in ("f0", "f2"):
            call = (f"s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, {base}@rel32@lo+4\ns_addc_u32 s9, s9, {base}@rel32@hi+12\n"
                    "s_add_u32 s8, s8, s0\ns_addc_u32 s9, s9, 0\ns_swappc_b64 s[30:31], s[8:9]\n")
            self.assert_refused("where it leads is not known", "gfx906", kernel("k", call, row))

    def test_a_kernel_stays_aligned(self):
        second = kernel("k2", "").replace(".p2align 8\n", "")
        self.assert_refused("multiple of 256", "gfx906", kernel("k", self.LACKS_WAIT, ".fill 60, 4, 0xbf800000\n") + second)

    def test_no_branch_gets_a_faulty_offset(self):
        body = "s_cbranch_scc1 62\n" + self.LACKS_WAIT + "v_add_f32 v20, v20, v21\n" * 59
        self.assert_refused("offset that the GPU gets wrong", "gfx1010", kernel("k", body))


if __name__ == "__main__":
    unittest.main()
