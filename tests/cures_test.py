"""The cures of races: where a barrier is proposed, and what `fix-waits --allow barriers` makes of it.

The emulator judges each cured kernel: under its worst schedule, that must store what the author meant.
"""
import re
import struct
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import kernel

ALLOW = ("--allow", "barriers")
WORDS = 1024
# s[4:5] is the buffer, s7 the wave's number, v1 the thread's own dword, and v2 that of the same lane in the next wave.
START = """s_load_dwordx2 s[4:5], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 0x100, v1
v_lshrrev_b32 v3, 6, v0
s_nop 1
v_readfirstlane_b32 s7, v3
v_mov_b32 v5, 0
s_waitcnt lgkmcnt(0)
"""
END = "\nglobal_store_dword v1, v5, s[4:5] offset:2048\n"
ADD_NEIGHBOUR = "ds_read_b32 v4, v2 / s_waitcnt lgkmcnt(0) / v_add_u32 v5, v5, v4"
# It lacks the barrier between a read and the next iteration's store.
LOOP = ("s_mov_b32 s9, 0 / {0}: / v_add_u32 v6, s9, v0 / ds_write_b32 v1, v6 / s_waitcnt lgkmcnt(0) / s_barrier / "
        + ADD_NEIGHBOUR + " / s_add_u32 s9, s9, 1 / s_cmp_lt_u32 s9, 4 / s_cbranch_scc1 {0}")

HIP = """#define K extern "C" __global__ __launch_bounds__(256) void
K reduce(int* o) {
  __shared__ int a[256]; int t = threadIdx.x; a[t] = o[t]; SYNC;
  for (int s = 128; s > 0; s >>= 1) { if (t < s) a[t] += a[t + s]; SYNC; }
  if (t == 0) o[512] = a[0];
}
K scan(int* o) {
  __shared__ int a[256]; int t = threadIdx.x; a[t] = o[t]; __syncthreads();
#pragma nounroll
  for (int s = 1; s < 256; s <<= 1) { int v = t >= s ? a[t - s] : 0; SYNC; a[t] += v; SYNC; }
  o[512 + t] = a[t];
}
__device__ __noinline__ int mirror(int* a, int v) { a[threadIdx.x] = v; SYNC; return a[255 - threadIdx.x]; }
K called(int* o) { __shared__ int a[256]; o[512 + threadIdx.x] = mirror(a, o[threadIdx.x]); }
"""


def source(body, start=START):
    text = kernel("gfx942", start + body.replace(" / ", "\n") + END, threads=128, fields=".amdhsa_group_segment_fixed_size 2048")
    return text.replace("{.name: n, .offset: 0, .size: 4, .value_kind: by_value}",
                        "{.name: o, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}")


def with_edits(text, edits):
    lines = text.splitlines(keepends=True)
    for edit in sorted(edits, key=lambda edit: (edit["line"], edit["column"]), reverse=True):
        begin, end = (len("".join(lines[:edit[line] - 1])) + edit[column] - 1
                      for line, column in (("line", "column"), ("end_line", "end_column")))
        text = text[:begin] + edit["text"] + text[end:]
    return text


class CureTest(BlackBoxTest):
    def races(self, text, *flags):
        self.write("k.s", text)
        return [finding for finding in self.findings((0, 1), *flags, "k.s") if finding["rule"] == "lds-race"]

    def stored(self, text, *flags):
        """What a clean run under the worst schedule leaves in the second half of a buffer that starts as 0, 1, 2..."""
        self.write("run.s", text)
        self.write("in.bin", struct.pack(f"<{WORDS}I", *range(WORDS)))
        self.run_tool(0, "run", "--worst-case", "--buffer", "0=in.bin", "--save", "0=out.bin", *flags, "run.s")
        return list(struct.unpack(f"<{WORDS}I", (self.folder / "out.bin").read_bytes()))[WORDS // 2:]

    def cured(self, text):
        self.write("k.s", text)
        return self.run_tool(0, "fix-waits", *ALLOW, "k.s").stdout

    def check_cure(self, text, barriers, value):
        """The edits of the one finding cure it, and so does fix-waits. `value` gives what a thread is meant to store."""
        [race] = self.races(text)
        for cured in (with_edits(text, race["edits"]), self.cured(text)):
            self.assertEqual(cured.count("s_barrier") - text.count("s_barrier"), barriers, cured)
            self.assertEqual(self.stored(cured)[:128], [value(thread) for thread in range(128)])
        return cured

    def check_no_cure(self, text, reason):
        races = self.races(text)
        self.assertIn(reason, races[0]["message"])
        self.assertEqual(races[0]["edits"], [])
        self.assertEqual(self.run_tool(1, "fix-waits", *ALLOW, "k.s").stdout.count("s_barrier"), text.count("s_barrier"))


class PlaceTest(CureTest):
    def test_a_barrier_comes_with_its_wait(self):
        self.check_cure(source("ds_write_b32 v1, v0 / " + ADD_NEIGHBOUR), 1, lambda thread: thread ^ 64)

    def test_it_stays_out_of_a_loop_that_follows(self):
        loop = f"s_mov_b32 s9, 0 / ds_write_b32 v1, v0 / .L: / {ADD_NEIGHBOUR} / s_add_u32 s9, s9, 1 / s_cmp_lt_u32 s9, 2 / "
        cured = self.check_cure(source(loop + "s_cbranch_scc1 .L"), 1, lambda thread: 2 * (thread ^ 64))
        self.assertIn("s_barrier\n.L:", cured)

    def test_it_stays_out_of_a_region_that_waves_skip(self):
        body = ("ds_write_b32 v1, v0 / v_cmp_gt_u32 vcc, 64, v0 / s_and_saveexec_b64 s[10:11], vcc / s_cbranch_execz .L / "
                f"{ADD_NEIGHBOUR} / .L: / s_or_b64 exec, exec, s[10:11]")
        cured = self.check_cure(source(body), 1, lambda thread: thread + 64 if thread < 64 else 0)
        self.assertIn("s_barrier\ns_and_saveexec", cured)

    def test_each_copy_of_a_loop_gets_a_partner(self):
        text = source("s_cmp_eq_u32 s7, 0 / s_cbranch_scc0 .Lb / " + LOOP.format(".La") + " / s_branch .Lend / .Lb: / "
                      + LOOP.format(".Lc") + " / .Lend:")
        for race in self.races(text):
            self.assertIn("with a partner", race["message"])
            self.assertEqual(self.stored(with_edits(text, race["edits"]))[:128], [4 * (thread ^ 64) + 6 for thread in range(128)])
        cured = self.cured(text)
        self.assertEqual(cured.count("s_barrier"), 4)
        self.assertEqual(self.stored(cured)[:128], [4 * (thread ^ 64) + 6 for thread in range(128)])

    def test_a_macro_is_edited_once(self):
        macro = ".macro SWAP / ds_write_b32 v1, v0 / " + ADD_NEIGHBOUR + " / s_barrier / .endm / SWAP / SWAP"
        cured = self.cured(source(macro))
        self.assertEqual(cured.count("s_barrier"), 2)
        self.assertEqual(self.stored(cured)[:128], [2 * (thread ^ 64) for thread in range(128)])

    def test_a_macro_that_only_some_waves_run_again_is_no_place(self):
        body = (f".macro GET / {ADD_NEIGHBOUR} / .endm / ds_write_b32 v1, v0 / GET / s_cmp_eq_u32 s7, 0 / s_cbranch_scc0 .L / GET / .L:")
        self.check_cure(source(body), 1, lambda thread: (thread ^ 64) * (2 if thread < 64 else 1))

    def test_none_is_proposed_where_waves_may_not_meet(self):
        body = ("v_cmp_gt_u32 vcc, 100, v0 / s_and_saveexec_b64 s[10:11], vcc / s_cbranch_execz .L / ds_write_b32 v1, v0 / "
                f"{ADD_NEIGHBOUR} / .L: / s_or_b64 exec, exec, s[10:11]")
        self.check_no_cure(source(body), "no place between them is passed by all waves")

    def test_none_is_proposed_where_the_order_is_not_known(self):
        self.check_no_cure((ROOT / "tests/proofs/later-advice-two-arms.s").read_text(), "nothing shows which is meant to go first")

    def test_a_barrier_that_is_skipped_is_named(self):
        body = f"ds_write_b32 v1, v0 / s_waitcnt lgkmcnt(0) / s_cmp_eq_u32 s7, 0 / s_cbranch_scc0 .L / s_barrier / .L: / {ADD_NEIGHBOUR}"
        self.check_no_cure(source(body), "some waves skip the barrier at line 16, by the branch at line 15")


class AllowTest(CureTest):
    RACY = source("ds_write_b32 v1, v0 / " + ADD_NEIGHBOUR)

    def test_without_the_option_only_padding_is_inserted(self):
        self.write("k.s", self.RACY)
        run = self.run_tool(1, "fix-waits", "k.s")
        self.assertNotIn("s_barrier", run.stdout)
        self.assertIn("--allow barriers", run.stderr)

    def test_other_words_are_refused(self):
        self.write("k.s", self.RACY)
        self.assertIn("not 'all'", self.run_tool(2, "fix-waits", "--allow", "all", "k.s").stderr)

    def test_a_result_that_cannot_be_compared_gets_none(self):
        self.write("k.s", self.RACY.replace(END, "\n"))
        run = self.run_tool(1, "fix-waits", *ALLOW, "k.s")
        self.assertNotIn("s_barrier", run.stdout)
        self.assertIn("neither version stored anything", run.stderr)

    def test_a_binary_is_cured_as_text(self):
        self.assemble("racy", "gfx942", self.RACY.replace("\nk:", "\n.globl k\n.p2align 8\n.type k,@function\nk:"))
        self.assertEqual(self.stored(self.run_tool(0, "fix-waits", *ALLOW, "racy.co").stdout)[:128], [t ^ 64 for t in range(128)])

    def test_compiled_kernels_with_several_barriers_missing(self):
        self.write("k.hip", HIP)
        expected = {"reduce": [sum(range(256))], "scan": [t * (t + 1) // 2 for t in range(256)], "called": list(range(256))[::-1]}
        for gpu in ("gfx942", "gfx1100", "gfx1201"):
            cured = self.cured(self.call("clang-22", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-O3", "-S", "-DSYNC=",
                                         "-include", ROOT / "tests/everyday/hip_shim.h", f"--offload-arch={gpu}", "k.hip", "-o", "-"))
            for name, values in expected.items():
                with self.subTest(gpu=gpu, kernel=name):
                    self.assertEqual(self.stored(cured, "--kernel", name, "--workgroup-size", "256")[:len(values)], values)


class CheapestTest(CureTest):
    # The last prefetch is in flight as the code after the loop reuses its buffer.
    TEXT = source("s_lshl_b32 s8, s7, 8 / s_add_u32 m0, s8, 1024 / s_mov_b32 s9, 0 / .L: / global_load_lds_dword v1, s[4:5] / "
                  "s_waitcnt vmcnt(4) / s_barrier / s_add_u32 s9, s9, 1 / s_cmp_lt_u32 s9, 32 / s_cbranch_scc1 .L / "
                  "ds_write_b32 v2, v0 offset:1024 / s_waitcnt lgkmcnt(0) / ds_read_b32 v5, v2 offset:1024 / s_waitcnt lgkmcnt(0)")

    def test_the_help_names_the_barrier_after_the_loop_first(self):
        race = self.races(self.TEXT)[0]
        self.assertEqual(race["fix"], "s_waitcnt vmcnt(0)\ns_barrier")
        self.assertIn("change this wait to s_waitcnt vmcnt(0)", self.run_tool(1, "verify-waits", "k.s").stdout)
        self.assertEqual(self.stored(with_edits(self.TEXT, race["edits"]))[:128], list(range(128)))

    def test_the_simulator_chooses(self):
        self.write("k.s", self.TEXT)
        run = self.run_tool(0, "fix-waits", *ALLOW, "k.s")
        by_barriers, by_waits = map(int, re.search(r"takes (\d+) simulated cycles with barriers.* and (\d+) with", run.stderr).groups())
        self.assertLess(by_barriers, by_waits)
        self.assertIn("vmcnt(4)", run.stdout)
        self.assertEqual(self.stored(run.stdout)[:128], list(range(128)))

    def test_without_the_option_the_wait_is_tightened(self):
        self.write("k.s", self.TEXT)
        run = self.run_tool(0, "fix-waits", "k.s")
        self.assertEqual((run.stdout.count("s_barrier"), run.stdout.count("vmcnt(4)")), (1, 0))
        self.assertIn("--allow barriers", run.stderr)


if __name__ == "__main__":
    unittest.main()
