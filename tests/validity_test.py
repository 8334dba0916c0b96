"""The rules that need no launch: register-count, unset-register, out-of-bounds for the arguments, and lane-range."""
import re
import unittest

from black_box import BlackBoxTest, target

RULES = "register-count,unset-register,out-of-bounds,lane-range"
POINTERS = "s_load_dwordx4 s[8:11], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
STORE = "global_store_dword v0, v1, s[8:9]"
METADATA = """.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: k, .symbol: k.kd, .kernarg_segment_size: {size}, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: {wave}, .sgpr_count: 32, .vgpr_count: 32, .max_flat_workgroup_size: {threads}}}
...
.end_amdgpu_metadata
"""


def kernel(gpu, body, after="", size=16, threads=64, **fields):
    """`fields` are directives without their .amdhsa_. With a `size` of None there is no metadata."""
    is_rdna = not gpu.startswith(("gfx8", "gfx9"))
    fields = {"user_sgpr_kernarg_segment_ptr": 1, "next_free_vgpr": 32, "next_free_sgpr": 16,
              **({"accum_offset": 16} if gpu in ("gfx90a", "gfx942") else {}),
              **({"wavefront_size32": 1} if is_rdna else {}), **fields}
    wave = 32 if fields.get("wavefront_size32") else 64
    return (f"{target(gpu)}.text\n.globl k\n.p2align 8\n.type k,@function\nk:\n{body.strip()}\ns_endpgm\n{after}\n"
            ".rodata\n.p2align 6\n.amdhsa_kernel k\n" + "".join(f".amdhsa_{name} {value}\n" for name, value in fields.items()) +
            ".end_amdhsa_kernel\n" + ("" if size is None else METADATA.format(size=size, wave=wave, threads=threads)))


class ValidityTest(BlackBoxTest):
    rule = None
    severity = "error"

    def found(self, text, severity=None):
        """Checks that just the lines marked `; here` are reported, and gives their messages."""
        severity = severity or self.severity
        marked = [number for number, line in enumerate(text.split("\n"), 1) if line.endswith("; here")]
        findings = self.findings(int(bool(marked) and severity == "error"), "--only", RULES, self.write("k.s", text))
        self.assertEqual([(f["line"], f["rule"], f["severity"]) for f in findings],
                         [(line, self.rule, severity) for line in marked], text)
        return "\n".join(finding["message"] for finding in findings)

    def run_rules(self, status, text):
        report = self.json(status, "run", "--workgroup-size", "64", "--grid", "2", "--buffer", "0=zeros:4096", self.write("k.s", text))
        return [finding["rule"] for finding in report["files"][0]["findings"]]


class RegisterCountTest(ValidityTest):
    rule = "register-count"

    def test_each_file_ends_where_its_block_does_in_text_and_in_an_object(self):
        unreserved = {"reserve_flat_scratch": 0, "next_free_sgpr": 12}
        for gpu, last, beyond, fields, cure in (
                ("gfx906", "v_mov_b32 v11, 0", "v_mov_b32 v12, 0", {"next_free_vgpr": 9}, "next_free_vgpr 13"),
                ("gfx1100", "v_mov_b32 v15, 0", "v_mov_b32 v16, 0", {"next_free_vgpr": 9}, "next_free_vgpr 17"),
                ("gfx908", "v_accvgpr_write_b32 a31, 0", "v_accvgpr_write_b32 a32, 0", {}, "next_free_vgpr 33"),
                ("gfx942", "v_accvgpr_write_b32 a15, 0", "v_accvgpr_write_b32 a16, 0", {}, "next_free_vgpr 33"),
                ("gfx942", "v_accvgpr_read_b32 v15, a0", "v_mov_b32 v16, 0", {}, "accum_offset 20"),
                ("gfx906", "s_mov_b32 s31, 0", "s_mov_b32 s32, 0", {}, "next_free_sgpr 33"),
                ("gfx906", "s_mov_b64 vcc, s[28:29]", "s_mov_b32 s30, 0", {}, "next_free_sgpr 31"),
                ("gfx906", "s_mov_b32 s15, 0", "s_mov_b32 s16, 0", unreserved, "next_free_sgpr 17"),
                ("gfx1250", "v_mov_b32 v31, 0", "s_set_vgpr_msb 0x40\nv_mov_b32 v1, 0", {}, "next_free_vgpr 258")):
            with self.subTest(gpu=gpu, beyond=beyond):
                text = kernel(gpu, f"{last}\n{beyond} ; here\n{beyond}", **fields)
                message = self.found(text)
                self.assertIn("set .amdhsa_" + cure, message)
                self.assertEqual([f["message"] for f in self.findings(1, "--only", RULES, self.assemble("k", gpu, text))], [message])
                name, value = cure.split()
                self.found(kernel(gpu, f"{last}\n{beyond}", **{**fields, name: value}))

    def test_registers_that_the_count_does_not_cover(self):
        self.found(kernel("gfx1030", "s_mov_b32 s100, 0"))
        self.found(kernel("gfx1030", "v_mov_b32 v39, 0\nv_mov_b32 v40, 0 ; here", wavefront_size32=0, shared_vgpr_count=1))
        self.found(kernel("gfx1200", "s_alloc_vgpr 64\nv_mov_b32 v63, 0\nv_mov_b32 v64, 0 ; here"))
        self.found(kernel("gfx1200", "s_alloc_vgpr s0\nv_mov_b32 v200, 0"))

    def test_vgprs_in_the_place_of_unused_agprs_are_disputed(self):
        text = kernel("gfx942", "v_mov_b32 v31, 0")
        self.found(text)
        self.assertIn("1 disputed finding", self.run_tool(0, "verify-waits", "k.s").stdout)
        self.assertEqual([f["rule"] for f in self.findings(1, "--strict", "k.s")], [self.rule])
        self.assertEqual(self.run_rules(0, text), [])

    def test_a_callee_has_its_callers_registers(self):
        callee = (".type f,@function\nf:\ns_waitcnt 0\nv_mov_b32 v40, 0 ; here\nglobal_load_dword v1, v0, s[0:1]\n"
                  "global_load_dword v2, v0, s[0:1]\ns_waitcnt vmcnt(0)\nv_mov_b32 v3, v1\nv_mov_b32 v3, v2\ns_setpc_b64 s[30:31]")
        text = kernel("gfx906", "s_call_b64 s[30:31], f", callee, next_free_sgpr=32)
        self.assertIn("its caller k", self.found(text))
        for source, advice in ((text, []), (text.replace("v40", "v4"), ["excessive-wait"])):
            findings = self.findings(0, "--only", "excessive-wait", "--perf", self.write("k.s", source))
            self.assertEqual([finding["rule"] for finding in findings], advice)

    def test_no_proof_rests_on_such_a_register(self):
        body = "v_lshlrev_b32 v1, 2, v0\nv_mov_b32 v{}, 0\nds_write_b32 v1, v0"
        for number, is_complete in ((31, True), (32, False)):
            path = self.write("k.s", kernel("gfx906", body.format(number), group_segment_fixed_size=1024))
            self.assertEqual(self.json(int(not is_complete), "verify-waits", path)["files"][0]["lds"]["complete"], is_complete)

    def test_a_run_reports_it_and_a_repair_leaves_it(self):
        text = kernel("gfx906", "v_mov_b32 v40, 0")
        self.assertEqual(self.run_rules(1, text), [self.rule])
        self.run_tool(1, "fix-waits", "k.s", "-o", "fixed.s")
        self.assertEqual((self.folder / "fixed.s").read_text(), text)


class UnsetRegisterTest(ValidityTest):
    rule = "unset-register"
    severity = "warning"

    def assert_only_a_run_shows(self, text):
        finding, = self.findings(0, "--only", RULES, self.write("k.s", text))
        self.assertEqual((finding["rule"], finding["severity"], bool(finding["launch"])), (self.rule, "warning", True))

    def test_inputs_that_the_descriptor_does_not_ask_for(self):
        for body, field, value in (("v_lshl_or_b32 v0, s3, 8, v0 ; here\nv_mov_b32 v1, 0", "system_sgpr_workgroup_id_y", 1),
                                   ("v_add_u32 v0, v0, v1 ; here", "system_vgpr_workitem_id", 1)):
            self.assertIn(f".amdhsa_{field} {value}", self.found(kernel("gfx906", f"{POINTERS}{body}\n{STORE}")))
            self.found(kernel("gfx906", f"{POINTERS}{body.replace('; here', '')}\n{STORE}", **{field: value}))
        text = kernel("gfx906", "s_load_dword s4, s[0:1], 0 ; here", user_sgpr_kernarg_segment_ptr=0)
        self.assertIn("kernarg_segment_ptr 1", self.found(text))

    def test_uses(self):
        for gpu, body, cure in (
                ("gfx906", "s_addc_u32 s9, s9, 0 ; here\nglobal_store_dword v0, v0, s[8:9]", "s_add_u32 s8, s8, 4"),
                ("gfx906", "ds_write_addtid_b32 v0 ; here", "s_mov_b32 m0, 0"),
                ("gfx803", "ds_write_b32 v0, v0 ; here", "s_mov_b32 m0, -1"),
                ("gfx906", "s_cmp_eq_u32 s12, 1 ; here\ns_cbranch_scc1 .L\n.L:", "s_mov_b32 s12, s10"),
                ("gfx906", "v_cmp_lt_u32 vcc, v0, v2 ; here\ns_and_saveexec_b64 s[4:5], vcc", "v_mov_b32 v2, 3"),
                ("gfx906", f"v_cndmask_b32 v1, 0, v0, vcc ; here\n{STORE}", "v_cmp_eq_u32 vcc, 0, v0"),
                ("gfx906", f"ds_read_b32 v1, v2 ; here\ns_waitcnt 0\n{STORE}", "v_mov_b32 v2, 0"),
                ("gfx906", f".L:\nv_fmac_f32 v1, v0, v0 ; here\ns_sub_u32 s10, s10, 1\ns_cbranch_scc0 .L\n{STORE}", "v_mov_b32 v1, 0"),
                ("gfx906", "v_mov_b32 v2, 0\nv_add_f32 v3, v3, v0 ; here\nglobal_store_dwordx2 v0, v[2:3], s[8:9]", "v_mov_b32 v3, 0")):
            with self.subTest(body=body):
                self.found(kernel(gpu, POINTERS + body))
                self.found(kernel(gpu, f"{POINTERS}{cure}\n{body.replace('; here', '')}"))

    def test_accumulators_are_one_finding(self):
        product = "v_mfma_f32_16x16x4_f32 a[{0}], v0, v0, a[{0}]{1}\nglobal_store_dwordx4 v0, a[{0}], s[8:9]\n"
        text = kernel("gfx942", POINTERS + product.format("0:3", " ; here") + product.format("4:7", ""))
        self.assertIn("the rest of a[0:7]", self.found(text))
        self.run_tool(1, "fix-waits", "k.s", "-o", "fixed.s")

    def test_a_subroutine_is_reached_by_each_of_its_calls(self):
        call = "s_call_b64 s[4:5], .Lstore\n"
        store = f".Lstore:\n{STORE}{{}}\ns_setpc_b64 s[4:5]"
        self.found(kernel("gfx906", POINTERS + call + call, store.format(" ; here")))
        self.assert_only_a_run_shows(kernel("gfx906", f"{POINTERS}{call}v_mov_b32 v1, 0\n{call}", store.format("")))
        self.found(kernel("gfx906", f"{POINTERS}v_mov_b32 v1, 0\n{call}{call}", store.format("")))

    def test_only_a_run_reports_what_a_choice_or_a_packed_half_lets_through(self):
        for body in ("v_cmp_eq_u32 vcc, 0, v0\nv_cndmask_b32 v1, v2, v0, vcc", "v_pack_b32_f16 v1, v0, v2"):
            with self.subTest(body=body):
                self.assert_only_a_run_shows(kernel("gfx942", f"{POINTERS}{body}\n{STORE}"))

    def test_the_users_launch_makes_it_an_error(self):
        self.found(kernel("gfx942", f"{POINTERS}{STORE} ; here"))
        finding, = self.findings(1, "--only", RULES, "--grid", "2", "--workgroup-size", "64", "k.s")
        self.assertEqual((finding["rule"], finding["severity"]), (self.rule, "error"))

    def test_what_compilers_do_with_undefined_values(self):
        for body in (f"v_lshl_or_b32 v1, v2, 16, v0\nv_and_b32 v1, 0xffff, v1\n{STORE}",
                     "v_lshl_or_b32 v1, v2, 16, v0\nglobal_store_short v0, v1, s[8:9]",
                     f"v_cmp_eq_u32 vcc, v0, v0\nv_cndmask_b32 v1, v2, v0, vcc\n{STORE}",
                     f"s_mov_b32 s4, 0x01000100\nv_perm_b32 v1, v2, v0, s4\n{STORE}",
                     "v_pack_b32_f16 v1, v0, v2\nglobal_store_short v0, v1, s[8:9]",
                     f"v_xor_b32 v1, v1, v1\n{STORE}",
                     f"v_mad_u64_u32 v[2:3], vcc, v0, v0, v[0:1]\nv_mov_b32 v1, v2\n{STORE}",
                     f"v_pk_add_f32 v[2:3], v[0:1], v[0:1] op_sel_hi:[0,0]\nv_mov_b32 v1, v3\n{STORE}",
                     f"v_writelane_b32 v2, s10, 0\nv_writelane_b32 v2, s12, 1\nv_readlane_b32 s4, v2, 0\nv_mov_b32 v1, s4\n{STORE}",
                     "v_mov_b32 v2, 0\nv_mov_b32 v3, v7\nglobal_store_dwordx4 v0, v[2:5], s[8:9]",
                     "scratch_store_dword off, v1, off\nds_write_b32 v0, v1",
                     "v_cmp_eq_u32 vcc, 0, v0\ns_andn2_b64 s[4:5], s[4:5], exec\ns_or_b64 s[4:5], s[4:5], vcc\n"
                     "s_and_b64 exec, exec, s[4:5]",
                     f"v_mov_b32 v1, 0\nv_cmpx_eq_u32 vcc, 0, v0\nv_mov_b32 v1, v2\ns_not_b64 exec, exec\n{STORE}",
                     f"s_cmp_eq_u32 s10, 0\ns_cbranch_scc1 .L\nv_mov_b32 v1, 0\n.L:\ns_cbranch_scc1 .Lend\n{STORE}\n.Lend:"):
            with self.subTest(body=body):
                self.found(kernel("gfx942", POINTERS + body))


class ArgumentBoundsTest(ValidityTest):
    rule = "out-of-bounds"
    use = f"s_waitcnt lgkmcnt(0)\nv_mov_b32 v1, s5\n{STORE}"

    def test_a_used_word_past_the_end(self):
        for load in ("s_load_dwordx2 s[4:5], s[0:1], 12 ; here",
                     "s_add_u32 s6, s0, 8\ns_addc_u32 s7, s1, 0\ns_load_dword s5, s[6:7], 8 ; here",
                     "s_mov_b32 s6, 16\ns_load_dword s5, s[0:1], s6 ; here"):
            with self.subTest(load=load):
                body = f"{POINTERS}{load}\n{self.use}"
                self.assertRegex(self.found(kernel("gfx906", body)), "s5 .* offset 16 .* at least 20")
                self.found(kernel("gfx906", body.replace("; here", ""), size=20))

    def test_a_widened_load_or_another_pointer(self):
        self.found(kernel("gfx906", f"{POINTERS}s_load_dwordx4 s[4:7], s[0:1], 8\n{self.use}"))
        self.found(kernel("gfx906", f"{POINTERS}s_mov_b64 s[0:1], s[10:11]\ns_load_dword s5, s[0:1], 64\n{self.use}"))

    def test_only_the_metadata_makes_it_an_error(self):
        body = f"{POINTERS}s_load_dword s5, s[0:1], 16 ; here\n{self.use}"
        self.found(kernel("gfx906", body, size=None, kernarg_size=16), "warning")
        self.found(kernel("gfx906", body, kernarg_size=20), "warning")
        self.found(kernel("gfx906", body.replace("; here", ""), size=None))


class LaneRangeTest(ValidityTest):
    rule = "lane-range"

    @staticmethod
    def shuffle(index, use="", is_wrong=False, **fields):
        """`index` makes v3 from the lane's number in v2."""
        return kernel("gfx1030", f"{POINTERS}v_mbcnt_lo_u32_b32 v2, -1, 0\n{index}\nv_lshlrev_b32 v3, 2, v3\n"
                      f"ds_bpermute_b32 v1, v3, v0{' ; here' * is_wrong}\ns_waitcnt lgkmcnt(0)\n{use}\n"
                      f"v_lshlrev_b32 v0, 2, v0\n{STORE}", **fields)

    def test_constant_lanes(self):
        for body in ("v_readlane_b32 s4, v0, 63 ; here\nv_mov_b32 v1, s4", "v_writelane_b32 v1, s10, 32 ; here",
                     "s_movk_i32 s5, 40\nv_readlane_b32 s4, v0, s5 ; here\nv_mov_b32 v1, s4"):
            self.found(kernel("gfx1030", f"{POINTERS}{body}\n{STORE}"))
            self.found(kernel("gfx1030", f"{POINTERS}{body.replace('; here', '')}\n{STORE}", wavefront_size32=0))
        self.assertEqual(self.run_rules(1, kernel("gfx1030", "v_writelane_b32 v1, s0, 32")), [self.rule])

    def test_shuffles_for_a_wave_of_64(self):
        clamped = "v_add_nc_u32 v3, 32, v2\nv_cmp_gt_u32 vcc_lo, 64, v3\nv_cndmask_b32 v3, v2, v3, vcc_lo"
        for index in ("v_xor_b32 v3, 32, v2", "v_xor_b32 v3, 32, v0", "v_mov_b32 v3, 63", clamped,
                      "v_and_b32 v3, s10, 31\nv_or_b32 v3, 32, v3", "v_mov_b32 v3, 32\ns_cmp_eq_u32 s10, 0\ns_cbranch_scc1 .L\nv_nop\n.L:"):
            with self.subTest(index=index):
                text = self.shuffle(index, is_wrong=True)
                self.found(text)
                self.assertEqual(self.run_rules(1, text), [self.rule])
                self.run_tool(1, "fix-waits", "k.s", "-o", "fixed.s")
        self.found(self.shuffle(re.sub("vcc_lo", "vcc", clamped), wavefront_size32=0))

    def test_idioms(self):
        clamped = "v_add_nc_u32 v3, 32, v2\nv_cmp_gt_u32 vcc_lo, 32, v3\nv_cndmask_b32 v3, v2, v3, vcc_lo"
        dropped = "v_cmp_lt_u32 vcc_lo, 31, v2\nv_cndmask_b32 v1, v0, v1, vcc_lo"
        for index, use in (("v_add_nc_u32 v3, 1, v2", ""), ("v_add_nc_u32 v3, -1, v2", ""), ("v_xor_b32 v3, 1, v0", ""),
                           (clamped, ""), ("v_xor_b32 v3, 32, v2", dropped)):
            with self.subTest(index=index, use=use):
                self.found(self.shuffle(index, use))
                self.assertEqual(self.run_rules(0, self.shuffle(index, use)), [])


if __name__ == "__main__":
    unittest.main()
