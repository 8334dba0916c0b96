"""The rule address-overflow, on launches just under and just over the size at which an offset overflows."""
import json
import re
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import kernel

GPUS = ("gfx942", "gfx1100", "gfx1201", "gfx1250")
RULE = "address-overflow"

# The grid and the arguments by offset: for the largest launch that is right, and what to change for the least that is not.
LIMITS = {
    "signed_product": (1 << 20, {8: 1 << 21, 12: 1024}, {8: (1 << 21) + 1}),
    "unsigned_product": (1 << 20, {8: 1 << 22, 12: 1024}, {8: (1 << 22) + 1}),
    "late_cast": (5_000_000, {8: 1 << 22, 12: 1024}, {8: (1 << 22) + 1}),
    "signed_index": (9_000_000, {8: 1 << 31}, {8: (1 << 31) + 1}),
    "unsigned_start": (8, {8: 1000, 12: (1 << 32) - 1000}, {8: 1001}),
    "byte_shift": (2_000_000, {8: 1 << 28}, {8: (1 << 28) + 1}),
    "short_factor": (1 << 16, {8: 1 << 22, 12: 1024}, {8: (1 << 22) + 1}),
    "scalar_row": (1 << 21, {16: 1024}, {16: 1025}),
    "halved": (1 << 20, {8: 1 << 22, 12: 1024}, {8: (1 << 22) + 1}),
    "divided": (1 << 20, {8: 1000 << 11, 12: 1000, 16: 1 << 20}, {8: (1000 << 11) + 1}),
    "long_loop": (4, {16: 1 << 22, 20: 1024}, {16: (1 << 22) + 1}),
    "nested_loops": (1, {16: 1 << 16, 20: 1 << 16}, {16: (1 << 16) + 1}),
    "grid_stride": (304, {8: 1 << 30, 12: 4}, {8: (1 << 30) + 1}),
    "swizzled": (1 << 16, {8: 32768}, {8: 32769}),
    "behind_data": (1 << 20, {16: 1 << 21, 20: 1024}, {16: (1 << 21) + 1}),
}
# gfx1250 reads a lane's offset from a scalar base as signed, and clang 22 puts an unsigned index there. So these may fail sooner,
# and the index -1 of before_start does no harm.
UNSIGNED = {"unsigned_product", "unsigned_start", "byte_shift", "short_factor", "long_loop", "nested_loops", "grid_stride"}
RIGHT = {
    "wide": (1 << 20, {8: 1 << 27, 12: 4099, 16: 5_000_000_003}),
    "wide_loop": (304, {8: 6_000_100_000, 16: 1000, 24: 6_000_000_000}),
    "neighbours": (4096, {8: 1 << 20, 12: -70000}),
    "quotients": (16_000_000, {8: 4_000_000_000, 12: 1000}),
    "hashes": (1 << 20, {8: 1 << 28, 12: 100003}),
    "ring": (2, {16: 1 << 28, 20: 4096}),
    "gather": (4096, {16: 1 << 20, 20: 1 << 20}),
}

LOAD_ARGUMENTS = "s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_lshlrev_b32 v1, 2, v0\n"
RESOURCE = "s_mov_b32 s8, s4\ns_and_b32 s9, s5, 0xffff\ns_mov_b32 s11, 0x20000\n"


class OverflowTest(BlackBoxTest):
    def overflows(self, *arguments):
        return self.findings((0, 1), "--only", RULE, *arguments)

    def compile(self, gpu):
        self.call("clang-22", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-O3", "-S", f"--offload-arch={gpu}",
                  "-include", ROOT / "tests/everyday/hip_shim.h", ROOT / "tests/overflow/offsets.hip", "-o", gpu + ".s")
        return gpu + ".s"

    def severities(self, path, launches):
        entries = [{"kernel": name, "grid": grid, "workgroup_size": 256, "args": {str(at): value for at, value in args.items()}}
                   for name, (grid, args) in launches.items()]
        self.write("launches.json", json.dumps({"version": 1, "launches": entries}))
        return {finding["function"]: finding["severity"] for finding in self.overflows("--launches", "launches.json", path)}

    def test_compiled_kernels_at_their_limits(self):
        under = {name: (grid, args) for name, (grid, args, _) in LIMITS.items()}
        over = {name: (grid, args | change) for name, (grid, args, change) in LIMITS.items()}
        for gpu in GPUS:
            with self.subTest(gpu):
                path = self.compile(gpu)
                right = {name: launch for name, launch in (under | RIGHT).items() if gpu != "gfx1250" or name not in UNSIGNED}
                self.assertEqual(self.severities(path, right), {})
                wrong = over if gpu == "gfx1250" else over | {"before_start": (1, {})}
                self.assertEqual(self.severities(path, wrong), dict.fromkeys(wrong, "error"))

    def test_three_dimensions_in_opencl(self):
        for gpu in GPUS:
            self.call("clang-22", "--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-cl-kernel-arg-info", "-O3", "-S",
                      ROOT / "tests/overflow/offsets.cl", "-o", "k.s")
            launch = ("--workgroup-size", "16,16", "--arg", "rows=4096", "--arg", "columns=4096", "k.s")
            self.assertEqual(self.overflows("--grid", "256,256,128", *launch), [])
            self.assertRegex(self.overflows("--grid", "256,256,129", *launch)[0]["message"], r"taken as signed.* in workgroup \d+,\d+,128$")

    def hand_written(self, body, grid, *numbers):
        """The pointer is in s[4:5], and the numbers in s6 and s7."""
        self.write("k.s", kernel("gfx942", LOAD_ARGUMENTS + body, shape="none"))
        settings = [word for at, number in zip((8, 12), numbers) for word in ("--arg", f"{at}={number}")]
        return self.overflows("--grid", str(grid), "--workgroup-size", "64", *settings, "k.s")

    def assert_one(self, findings, mnemonic, message, severity="error"):
        self.assertEqual([finding["severity"] for finding in findings], [severity])
        self.assertRegex(findings[0]["message"], message)
        self.assertEqual((self.folder / "k.s").read_text().splitlines()[findings[0]["line"] - 1].split()[0], mnemonic)

    def test_names_the_instruction_the_access_and_the_values(self):
        body = "s_mul_i32 s8, s2, s6\ns_add_u32 s4, s4, s8\ns_addc_u32 s5, s5, 0\nglobal_store_dword v1, v0, s[4:5]"
        self.assertEqual(self.hand_written(body, 4096, 1 << 20), [])
        findings = self.hand_written(body, 4098, 1 << 20)
        self.assert_one(findings, "s_mul_i32", "^an offset of 4296015872 wraps round to 1048576, in workgroup 4097$")
        self.assertEqual(findings[0]["producer"]["line"], findings[0]["line"] + 3)
        self.assertIn("lane 0 of wave 0 writes 4294967296 bytes too low", findings[0]["producer"]["message"])
        with_high_half = body.replace("s_add_u32", "s_mul_hi_u32 s9, s2, s6\ns_add_u32").replace("s5, 0", "s5, s9")
        self.assertEqual(self.hand_written(with_high_half, 4098, 1 << 20), [])

    def test_factor_of_24_bits(self):
        body = "v_lshl_add_u32 v1, s2, 6, v0\nv_mul_u32_u24 v1, 4, v1\nglobal_store_dword v1, v0, s[4:5]"
        self.assertEqual(self.hand_written(body, 1 << 18), [])
        self.assert_one(self.hand_written(body, (1 << 18) + 1), "v_mul_u32_u24", "67108864 becomes 0, since a factor has more than 24 bits")

    def test_pointer_with_no_carry(self):
        body = ("loop:\nglobal_store_dword v1, v0, s[4:5]\ns_add_u32 s4, s4, s7\n{}\n"
                "s_sub_u32 s6, s6, 1\ns_cmp_lg_u32 s6, 0\ns_cbranch_scc1 loop")
        self.assertEqual(self.hand_written(body.format("s_addc_u32 s5, s5, 0"), 1, 1 << 26, 256), [])
        self.assert_one(self.hand_written(body.format(""), 1, (1 << 24) + 1, 256), "s_add_u32", "4294967296 wraps round to 0")
        self.assert_one(self.hand_written(body.format(""), 1, 1 << 24, 256), "s_add_u32", "wraps round", "warning")
        self.assertEqual(self.hand_written(body.format(""), 1, 100, 256), [])

    def test_size_of_a_resource(self):
        body = RESOURCE + "s_mul_i32 s10, s6, s7\ns_lshl_b32 s12, s2, 8\nbuffer_load_dword v2, v1, s[8:11], s12 offen"
        self.assertEqual(self.hand_written(body, 1 << 20, 65535, 65536), [])
        self.assertEqual(self.hand_written(body, 1 << 20, 100, 100), [])
        self.assert_one(self.hand_written(body, 1 << 20, 65537, 65536), "s_mul_i32", "a buffer's size of 4295032832 wraps round to 65536")

    def test_size_of_a_long_resource(self):
        body = ("s_load_b128 s[4:7], s[0:1], 0\ns_wait_kmcnt 0\ns_mul_i32 s12, s6, s7\ns_mov_b32 s8, s4\ns_lshl_b32 s9, s12, 25\n"
                "s_or_b32 s9, s9, s5\ns_lshr_b32 s10, s12, 7\ns_mov_b32 s11, 0\nv_lshl_add_u32 v1, ttmp9, 8, 0\n"
                "buffer_load_b32 v2, v1, s[8:11], null offen")
        self.write("k.s", kernel("gfx1250", body, shape="none").replace(".amdhsa_wavefront_size32 1", ""))
        launch = ("--grid", "1000000", "--workgroup-size", "32", "--arg", "8=65536", "k.s")
        self.assertEqual(self.overflows("--arg", "12=1000", *launch), [])
        self.assert_one(self.overflows("--arg", "12=65537", *launch), "s_mul_i32", "a buffer's size of 4295032832 wraps round to 65536")

    def test_offsets_past_the_reach_of_a_resource(self):
        body = RESOURCE + "s_mov_b32 s10, {}\ns_mul_i32 s12, s2, s6\nv_add_u32 v1, s7, v1\nbuffer_store_dword v0, v1, s[8:11], s12 offen"
        self.assertEqual(self.hand_written(body.format(-1), 2047, 1 << 20, 1 << 31), [])
        self.assert_one(self.hand_written(body.format(-1), 2049, 1 << 20, 1 << 31), "buffer_store_dword",
                        "4294967296 is past the 4294967295 bytes")
        self.assertEqual(self.hand_written(body.format("0x80000000"), 2048, 1 << 20, 0), [])
        self.assert_one(self.hand_written(body.format("0x80000000"), 2049, 1 << 20, 0), "s_mul_i32", "is past the 2147483648 bytes")

    def test_lanes_that_are_dropped_on_purpose(self):
        for marker in ("-1", "0x80000000", "0x7fffffff", "-4096"):
            body = RESOURCE + (f"s_mov_b32 s10, 0x7ffffffe\nv_mov_b32 v2, {marker}\nv_cmp_gt_u32 vcc, 7, v0\ns_nop 1\n"
                               "v_cndmask_b32 v1, v2, v1, vcc\nv_add_u32 v1, s6, v1\nbuffer_store_dword v0, v1, s[8:11], s7 offen")
            self.assertEqual(self.hand_written(body, 8, 1024, 1 << 20), [], marker)

    def test_an_argument_that_is_not_given_is_not_blamed(self):
        body = "s_mul_i32 s8, s2, s6\nv_add_u32 v1, s8, v1\ns_cmp_eq_u32 s7, 0\ns_cbranch_scc1 end\nglobal_store_dword v1, v0, s[4:5]\nend:"
        self.assertEqual(self.hand_written(body, 60_000_000), [])
        findings = self.hand_written(body, 60_000_000, 256)
        self.assert_one(findings, "s_mul_i32", "wraps round", "warning")
        self.assertIn("12=256", findings[0]["launch"])
        self.assert_one(self.hand_written(body, 60_000_000, 256, 1), "s_mul_i32", "wraps round")

    def test_ignore(self):
        body = "s_mul_i32 s8, s2, s6 ; wavecnt: ignore=address-overflow\nv_add_u32 v1, s8, v1\nglobal_store_dword v1, v0, s[4:5]"
        self.assertEqual(self.hand_written(body, 1 << 20, 1 << 20), [])
        self.assertEqual(len(self.hand_written(re.sub(";.*", "", body), 1 << 20, 1 << 20)), 1)

    def test_run_reports_what_happens(self):
        self.write("k.s", kernel("gfx942", LOAD_ARGUMENTS + "s_mul_i32 s8, s2, s6\ns_lshl_b32 s8, s8, 2\nv_add_u32 v1, s8, v1\n"
                                 "s_cmp_eq_u32 s8, 0\ns_cbranch_scc0 end\nglobal_store_dword v1, v0, s[4:5]\nend:", shape="none"))
        launch = ("--workgroup-size", "64", "--buffer", "0=zeros:256", "--arg", f"8={1 << 28}", "k.s")
        self.run_tool(0, "run", "--grid", "4", *launch)
        report = self.json(1, "run", "--grid", "5", *launch)
        self.assert_one(report["files"][0]["findings"], "s_lshl_b32", "^an offset of 4294967296 wraps round to 0, in workgroup 4$")


if __name__ == "__main__":
    unittest.main()
