"""`global-race` and `stale-poll`: what they say, what they leave alone, and their cures."""
import re
import unittest

import numpy as np

from black_box import BlackBoxTest, target
from hand_off_tools import about_hand_offs, compile_hip

GROUPS, THREADS = 4, 128
PRELUDE = """#include "hip_shim.h"
#define T threadIdx.x
#define B blockIdx.x
#define G (B * 128 + T)
#define DRAIN asm volatile("s_waitcnt vmcnt(0)" ::: "memory")
extern "C" __global__ __launch_bounds__(128) void k(unsigned* data, unsigned* flags, unsigned* out, unsigned n) {
"""

LAST_BLOCK = """
  __shared__ bool last;
  if (T == 0) {
    data[B] = 10 + B;
    RELEASE;
    last = atomicAdd(flags, 1u) == gridDim.x - 1;
  }
  __syncthreads();
  if (!last) return;
  ACQUIRE;
  if (T < gridDim.x) atomicAdd(out, data[T]);
"""


def last_block(release="__threadfence()", acquire="__threadfence()"):
    return LAST_BLOCK.replace("RELEASE", release).replace("ACQUIRE", acquire)


RACY = {
    "no barrier": "data[G] = T; asm volatile(\"\" ::: \"memory\"); out[G] = data[G ^ 64];",
    "a barrier between workgroups": "data[G] = T; __syncthreads(); out[G] = data[G ^ 128];",
    "a stencil in place": "unsigned sum = data[G] + data[G + 1]; __syncthreads(); data[G] = sum + 1;",
    "a sum with no atomic": "unsigned own = data[G]; if (T == 0) out[0] += own + 1;",
    "one place for every workgroup": "if (T == 0) out[0] = B + 1;",
    "a sum that the first workgroup clears": "if (G == 0) out[0] = 0; __syncthreads(); atomicAdd(out, data[G] + 1);",
    "a last block with no fence": last_block("", ""),
    "a last block with no acquire": last_block(acquire=""),
}

HARMLESS = {
    "shared reads": "out[G] = data[T] + data[0];",
    "an update in place": "for (unsigned i = G; i < n; i += 128 * gridDim.x) data[i] = 2 * data[i] + 1;",
    "atomic sums": "atomicAdd(out + T % 4, data[G] + 1);",
    "bytes of one word": "((unsigned char*)out)[T * 4 + B] = 1 + B;",
    "stores of one value": "out[0] = 7; data[G] = T;",
    "a barrier in a workgroup": "data[G] = T; __syncthreads(); out[G] = data[G ^ 64];",
    "slots from a counter": "if (T % 3 == 0) out[atomicAdd(flags, 1u)] = G;",
    "a loop of swaps": "unsigned old = out[0], seen; do { seen = old; old = atomicCAS(out, seen, seen * 3 + 1); } while (old != seen);",
    "a look before a maximum": "if (G > out[0]) atomicMax(out, G);",
    "a read that is dropped": "unsigned next = ((volatile unsigned*)data)[G ^ 128]; data[G] = T + 1; out[G] = n > 9999 ? next : T;",
    "tiles from a queue": "__shared__ unsigned tile; for (;;) { if (T == 0) tile = atomicAdd(flags, 1u); __syncthreads(); "
                          "unsigned own = tile; __syncthreads(); if (own >= 4) return; data[own * 128 + T] += 1; }",
    "a flag in LDS": "__shared__ unsigned ready; if (T == 0) ready = 0; __syncthreads(); if (T == 64) { data[B] = 5; "
                     "__scoped_atomic_store_n(&ready, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP); } else if (T == 0) { "
                     "while (!__scoped_atomic_load_n(&ready, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP)) {} out[B] = data[B]; }",
    "a last block": last_block(),
}

BY_HAND = """.text
k:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dwordx2 s[8:9], s[0:1], 16
  v_lshlrev_b32 v1, 2, v0
  v_add_u32 v2, 1, v0
  s_waitcnt lgkmcnt(0)
BODY
  s_waitcnt vmcnt(0) lgkmcnt(0)
  global_store_dword v1, v3, s[8:9]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 8
  .amdhsa_tg_split SPLIT
.end_amdhsa_kernel
"""
EXCHANGE = "  global_store_dword v1, v2, s[4:5]\n  s_barrier\n  v_xor_b32 v3, 256, v1\n  global_load_dword v3, v3, s[4:5]"
SCALAR_READ = "  global_store_dword v1, v2, s[4:5]\n  s_waitcnt vmcnt(0)\n  s_barrier\n  s_load_dword s10, s[4:5], 0\n" \
    "  s_waitcnt lgkmcnt(0)\n  v_mov_b32 v3, s10"


class HandOffsTest(BlackBoxTest):
    def build(self, body, gpu="gfx942", *options):
        compile_hip(self.write("k.hip", PRELUDE + body + "\n}\n"), gpu, self.folder / "k.s", *options)
        return self.folder / "k.s"

    def by_hand(self, body, split=0):
        return self.write("k.s", target("gfx942") + BY_HAND.replace("BODY", body).replace("SPLIT", str(split)))

    def run_kernel(self, path, *options, grid=GROUPS):
        buffers = [f"--buffer={offset}=zeros:u32:{GROUPS * THREADS + 1}" for offset in (0, 8, 16)]
        count = ["--arg=24=512"] if ".amdgpu_metadata" in path.read_text() else []
        [file] = self.json((0, 1), "run", path, f"--grid={grid}", f"--workgroup-size={THREADS}", *buffers, *count,
                           "--save=16=out.npy", *options)["files"]
        return file["findings"]

    def output(self):
        return np.load(self.folder / "out.npy")

    def verify(self, path, *options):
        return about_hand_offs(self.findings((0, 1), path, *options))

    def line_of(self, path, pattern):
        return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if re.search(pattern, line))

    def test_races_in_ordinary_kernels(self):
        for gpu in ("gfx90a", "gfx942", "gfx1100"):
            for name, body in RACY.items():
                with self.subTest(name, gpu=gpu):
                    path = self.build(body, gpu)
                    self.assertEqual({(f["rule"], f["severity"]) for f in self.run_kernel(path)}, {("global-race", "error")})
                    self.assertEqual({f["rule"] for f in self.verify(path)}, {"global-race"})

    def test_kernels_that_share_safely_get_nothing(self):
        for gpu in ("gfx90a", "gfx942", "gfx1100", "gfx1201"):
            for name, body in HARMLESS.items():
                with self.subTest(name, gpu=gpu):
                    path = self.build(body, gpu)
                    self.assertEqual([f["message"] for f in self.run_kernel(path) + self.verify(path)], [])

    def test_a_finding_names_each_missing_link_and_its_place(self):
        path = self.build(last_block("", ""))
        [finding] = self.run_kernel(path)
        self.assertEqual(finding["line"], self.line_of(path, "global_load_dword"))
        self.assertEqual(finding["producer"]["line"], self.line_of(path, "global_store_dword"))
        self.assertRegex(finding["message"], f"no buffer_wbl2 sc1 before the atomic at line {self.line_of(path, 'global_atomic_add')}, and "
                                             "it can hit a stale line in the L1 cache, with no buffer_inv sc1 after the wait for the flag")

    def test_the_worst_case_gives_the_wrong_sum(self):
        path = self.build(last_block("", ""))
        self.run_kernel(path)
        self.assertEqual(self.output()[0], 10 + 11 + 12 + 13)
        self.run_kernel(path, "--worst-case")
        self.assertEqual(self.output()[0], 13)

    def test_a_made_up_launch_can_be_repeated(self):
        path = self.build(last_block("", ""))
        [finding] = self.verify(path)
        self.assertEqual((finding["severity"], finding["evidence"]), ("warning", "conditional"))
        self.assertIn("a grid of 2", finding["made_up"])
        [file] = self.json(1, "run", path, *finding["launch"])["files"]
        self.assertEqual([f["line"] for f in file["findings"]], [finding["line"]])

    def test_the_result_is_the_same_on_any_number_of_threads(self):
        for name in ("no barrier", "a barrier between workgroups", "a stencil in place"):
            path = self.build(RACY[name])
            self.assertEqual(self.run_kernel(path, "-j1"), self.run_kernel(path, "-j4"), name)

    def test_a_bare_barrier_is_enough_only_within_one_unit(self):
        body = "data[G] = T; asm volatile(\"s_barrier\" ::: \"memory\"); out[G] = data[G ^ 64];"
        self.assertEqual(self.run_kernel(self.build(body, "gfx1100", "-mcumode")), [])
        [finding] = self.run_kernel(self.build(body, "gfx1100"))
        self.assertRegex(finding["message"], "in flight at the barrier .* L0 cache, with no buffer_gl0_inv after the barrier")
        self.assertEqual(self.run_kernel(self.by_hand(EXCHANGE), grid=1), [])
        [finding] = self.run_kernel(self.by_hand(EXCHANGE, split=1), grid=1)
        self.assertRegex(finding["message"], "in flight at the barrier .* L1 cache")

    def test_the_scalar_cache_is_stale_even_within_a_workgroup(self):
        [finding] = self.run_kernel(self.by_hand(SCALAR_READ), grid=1)
        self.assertIn("scalar cache, with no s_dcache_inv", finding["message"])
        for cure in (SCALAR_READ.replace("s[4:5], 0", "s[4:5], 0 glc"), SCALAR_READ.replace("s_barrier", "s_barrier\n  s_dcache_inv")):
            self.assertEqual(self.run_kernel(self.by_hand(cure), grid=1), [])

    def test_annotations_say_which_caches_do_not_matter(self):
        drained = "DRAIN"
        acquire = '__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent")'
        for body, said, is_clean in ((last_block(drained, acquire), "same-die", True), (last_block(drained, ""), "same-die", False),
                                     (last_block(drained, ""), "uncached", True), (last_block("", ""), "uncached", False)):
            with self.subTest(said, is_clean=is_clean):
                self.assertTrue(self.run_kernel(self.build(body)))
                path = self.build(f'asm volatile("; wavecnt: {said}");' + body)
                self.assertEqual((not self.run_kernel(path), not self.verify(path)), (is_clean, is_clean))

    def test_a_drain_that_compilers_leave_out_is_a_warning_that_fix_waits_cures(self):
        body = """data[G] = T; __syncthreads();
          if (T == 0) { __scoped_atomic_fetch_add(flags, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
                        while (__scoped_atomic_load_n(flags, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) != gridDim.x) {} }
          __syncthreads(); out[G] = data[G ^ 128];"""
        path = self.build(body)
        [finding] = self.run_kernel(path)
        self.assertEqual(finding["severity"], "warning")
        self.assertIn(f"in flight at the barrier at line {self.line_of(path, 's_barrier')}", finding["message"])
        self.assertIn("with no error and 1 warning", self.run_tool(0, "run", path, *self.verify(path)[0]["launch"]).stdout)
        self.run_tool(0, "fix-waits", path, "-o", "fixed.s")
        self.assertEqual(self.run_kernel(self.folder / "fixed.s"), [])

    def test_fences_are_added_only_when_they_are_allowed(self):
        for gpu in ("gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"):
            with self.subTest(gpu):
                path = self.build(last_block("", ""), gpu)
                self.assertIn("--allow fences", self.run_tool(1, "fix-waits", path, "-o", "waits.s").stderr)
                self.assertNotRegex((self.folder / "waits.s").read_text(), "_wb|_inv scope:SCOPE_DEV|gl1_inv|buffer_inv")
                self.assertIn("new fence", self.run_tool(0, "fix-waits", path, "--allow=fences", "-o", "fixed.s").stderr)
                self.assertEqual(self.run_kernel(self.folder / "fixed.s", "--worst-case"), [])
                self.assertEqual(self.output()[0], 10 + 11 + 12 + 13)

    def test_a_poll_and_its_flag_get_the_scope_that_they_lack(self):
        body = """if (T != 0) return;
          if (B == 3) __scoped_atomic_store_n(flags, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
          if (B == 1) __scoped_atomic_store_n(flags, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
          if (B == 0) while (!__scoped_atomic_load_n(flags, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP)) {}"""
        for gpu in ("gfx942", "gfx1030", "gfx1250"):
            with self.subTest(gpu):
                path = self.build(body, gpu)
                [finding] = self.run_kernel(path)
                self.assertEqual((finding["rule"], finding["line"]), ("stale-poll", self.line_of(path, "global_load")))
                self.run_tool(0, "fix-waits", path, "--allow=fences", "-o", "fixed.s")
                self.assertEqual(self.run_kernel(self.folder / "fixed.s", grid=2), [])

    def test_a_poll_that_the_kernel_never_serves_is_an_error_with_no_launch(self):
        path = self.build("while (!__scoped_atomic_load_n(flags, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP)) {} out[G] = 1;")
        self.assertEqual([(f["rule"], f["severity"]) for f in self.verify(path)], [("stale-poll", "error")])
        self.assertEqual({f["rule"] for f in self.run_kernel(path, "--max-instructions=9999")}, {"stale-poll", "instruction-limit"})

    def test_a_loop_that_no_wave_can_go_round_is_no_poll(self):
        body = """.Lagain:
          s_cbranch_execnz .Ldone
          global_load_dword v3, v1, s[4:5]
          s_waitcnt vmcnt(0)
          v_cmp_eq_u32 vcc, 0, v3
          s_cbranch_vccnz .Lagain
        .Ldone:"""
        self.assertEqual(self.verify(self.by_hand(body)), [])
        self.assertEqual([f["rule"] for f in self.verify(self.by_hand(body.replace("execnz", "execz")))], ["stale-poll"])

    def test_a_race_that_needs_workgroups_side_by_side(self):
        ring = """if (T != 0) return;
          for (unsigned item = 0; item < 3; ++item) {
            if (B == 0) {
              while (WAITS && __scoped_atomic_load_n(flags + 1, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) < item) {}
              data[0] = item + 1;
              __scoped_atomic_store_n(flags, item + 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
            } else {
              while (__scoped_atomic_load_n(flags, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) <= item) {}
              out[item] = data[0];
              __scoped_atomic_store_n(flags + 1, item + 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
            }
          }"""
        for waits, rules in (("true", set()), ("false", {"global-race"})):
            self.assertEqual({f["rule"] for f in self.run_kernel(self.build(ring.replace("WAITS", waits), "gfx1100"), grid=2)}, rules)

    def test_half_of_a_hand_off_is_checked_by_its_shape(self):
        sender = "data[G] = T; __syncthreads(); if (T == 0) __scoped_atomic_store_n(flags + B, 1, ORDER, __MEMORY_SCOPE_DEVICE);"
        receiver = "while (!__scoped_atomic_load_n(flags + B, ORDER, __MEMORY_SCOPE_DEVICE)) {} out[G] = data[G];"
        for body, order, lack in ((sender, "RELEASE", "no global_wb"), (receiver, "ACQUIRE", "no global_inv")):
            with self.subTest(order):
                [finding] = self.verify(self.build(body.replace("ORDER", "__ATOMIC_RELAXED"), "gfx1250"))
                self.assertEqual(finding["severity"], "warning")
                self.assertIn(lack, finding["message"])
                self.assertEqual(self.verify(self.build(body.replace("ORDER", f"__ATOMIC_{order}"), "gfx1250")), [])

    def test_a_guess_gives_way_to_a_run_that_shows_the_hand_off_sound(self):
        # The store to `out` can overtake the write-back, and nothing depends on it.
        path = self.build(last_block('asm volatile("buffer_wbl2 sc1" ::: "memory"); out[G + 1] = 1; DRAIN'))
        self.assertEqual([f["rule"] for f in self.findings(0, path, "--disable=global-race")], ["writeback-wait"])
        self.assertEqual(self.findings(0, path), [])

    def test_the_optimiser_keeps_a_hand_off_whole(self):
        for gpu in ("gfx942", "gfx1100", "gfx1201"):
            with self.subTest(gpu):
                self.run_tool(0, "fix-waits", self.build(last_block(), gpu), "--optimize", "--assume-plain", "-o", "fast.s")
                self.assertEqual(self.run_kernel(self.folder / "fast.s"), [])


if __name__ == "__main__":
    unittest.main()
