"""verify-waits on launches that it makes up: what it blames, what it does not, and what it says of them."""
import shlex
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import kernel

SOURCE = """
#include "hip_shim.h"
#define KERNEL extern "C" __global__ void
#define BOUNDED extern "C" __global__ __launch_bounds__(256) void
KERNEL blur(const float* in, float* out, int n) {
  __shared__ float tile[256 + 2];
  int t = threadIdx.x, g = blockIdx.x * 256 + t;
  tile[t + 1] = in[g];
  if (t == 0) tile[0] = in[g - 1];
  __syncthreads();
  out[g] = tile[t] + tile[t + 1] + tile[t + 2];
}
BOUNDED histogram(const int* in, int* out) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  atomicAdd(&bins[in[threadIdx.x]], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
BOUNDED past_float(float* o, float limit) {
  __shared__ float s[256];
  s[threadIdx.x] = o[threadIdx.x];
  if (limit < 100.0f) __syncthreads();
  o[threadIdx.x] = s[255 - threadIdx.x];
}
BOUNDED too_small(float* o) {
  __shared__ float s[128];
  s[threadIdx.x] = o[threadIdx.x];
  __syncthreads();
  o[threadIdx.x] = s[255 - threadIdx.x];
}
BOUNDED skipped(float* o) {
  int t = threadIdx.x;
  if (t < 128) { o[t] = 1; __syncthreads(); o[t + 256] = o[127 - t]; }
  o[t + 512] = 2;
}
BOUNDED one_word(float* o) {
  __shared__ float s[8];
  s[threadIdx.x / 32] = o[threadIdx.x];
  __syncthreads();
  o[threadIdx.x] = s[threadIdx.x & 7];
}
template <int SIZE> __device__ __forceinline__ void moments(const float* in, float* o) {
  __shared__ float a[SIZE], b[SIZE];
  int t = threadIdx.x;
  float x = in[blockIdx.x * SIZE + t];
  a[t] = x, b[t] = x * x;
  __syncthreads();
  for (int s = SIZE / 2; s; s >>= 1) {
    if (t < s) a[t] += a[t + s], b[t] += b[t + s];
    __syncthreads();
  }
  if (!t) o[2 * blockIdx.x] = a[0], o[2 * blockIdx.x + 1] = b[0];
}
KERNEL right_for_64(const float* in, float* o) { moments<64>(in, o); }
BOUNDED right_below_its_limit(int* o) {
  __shared__ int both[128];
  int t = threadIdx.x;
  both[t] = t, both[64 + t] = 3 * t;
  __syncthreads();
  o[t] = both[63 - t] + both[127 - t];
}
KERNEL right_for_1024(const float* in, float* o) { moments<1024>(in, o); }
KERNEL right_with_both_kinds(float* o) {
  __shared__ float first[256];
  extern __shared__ float second[];
  first[threadIdx.x] = o[threadIdx.x], second[threadIdx.x] = o[threadIdx.x + 256];
  __syncthreads();
  o[threadIdx.x] = first[255 - threadIdx.x] + second[255 - threadIdx.x];
}
KERNEL right_for_few_bins(const int* in, int* out, int count) {
  __shared__ int bins[48];
  for (int b = threadIdx.x; b < count; b += blockDim.x) bins[b] = 0;
  __syncthreads();
  atomicAdd(&bins[in[threadIdx.x]], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < count; b += blockDim.x) out[b] = bins[b];
}
"""
FAULTS = {"blur": "unset-lds", "histogram": "lds-race", "past_float": "lds-race", "too_small": "lds-bounds",
          "skipped": "barrier-divergence", "one_word": "lds-race"}

# The last thread reads what nothing has written.
READS_ONE_TOO_MANY = """
  s_load_dword s4, s[0:1], 0
  s_load_dwordx2 s[6:7], s[0:1], 8
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  {note}
  ds_read_b32 v2, v1 offset:4
  s_waitcnt lgkmcnt(0)
  global_store_dword v1, v2, s[6:7]
"""


class MadeUpLaunchTest(BlackBoxTest):
    def compile(self, gpu="gfx942"):
        self.write("k.hip", SOURCE)
        self.call("clang-22", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-O3", "-w", "-S", f"--offload-arch={gpu}",
                  "-I", str(ROOT / "tests/everyday"), "k.hip", "-o", "k.s")

    def rules(self, *options):
        return {(finding["function"], finding["rule"]) for finding in self.findings((0, 1), *options)}

    def test_faults_are_named_and_no_right_kernel_is_blamed(self):
        for gpu in ("gfx942", "gfx1201"):
            self.compile(gpu)
            self.assertEqual(self.rules("k.s"), set(FAULTS.items()), gpu)

    def test_an_object_gives_the_same_on_any_threads(self):
        self.compile()
        linked = self.assemble("k", "gfx942", (self.folder / "k.s").read_text())
        self.assertEqual(self.rules(linked), set(FAULTS.items()))
        self.assertEqual(self.findings((0, 1), "-j1", linked), self.findings((0, 1), "-j4", linked))

    def test_a_clean_kernel_does_not_clear_one_that_only_has_its_code(self):
        fills = READS_ONE_TOO_MANY.format(note="").replace("offset:4", "offset:0")
        for name, lds, threads in (("roomy", 1024, 256), ("small", 512, 256), ("wide", 1024, 512)):
            self.assemble(name, "gfx942", kernel("gfx942", fills, threads, fields=f".amdhsa_group_segment_fixed_size {lds}"))
        files = self.json((0, 1), "verify-waits", "-j1", "roomy.co", "small.co", "wide.co", "roomy.co", "small.co")["files"]
        self.assertEqual({(file["path"], finding["rule"]) for file in files for finding in file["findings"]},
                         {("small.co", "lds-bounds"), ("wide.co", "lds-bounds")})

    def test_nor_does_one_that_could_not_be_loaded(self):
        text = kernel("gfx942", READS_ONE_TOO_MANY.format(note=""), fields=".amdhsa_group_segment_fixed_size 2048")
        self.assemble("huge", "gfx942", text + ".section .bss\n.zero 1 << 31\n")
        self.assemble("k", "gfx942", text)
        files = self.json((0, 1), "verify-waits", "-j1", "huge.co", "k.co")["files"]
        self.assertEqual([[finding["rule"] for finding in file["findings"]] for file in files], [[], ["unset-lds"]])

    def test_a_wait_that_gives_up_is_run_to_its_end(self):
        tries = """
            s_load_dwordx2 s[8:9], s[0:1], 16
            s_mov_b32 s10, 50
            v_mov_b32 v3, 0
            s_waitcnt lgkmcnt(0)
            .Lagain:
            global_load_dword v4, v3, s[8:9] sc1
            s_waitcnt vmcnt(0)
            v_cmp_eq_u32 vcc, 77, v4
            s_cbranch_vccnz .Lgo
            s_sub_u32 s10, s10, 1
            s_cmp_lg_u32 s10, 0
            s_cbranch_scc1 .Lagain
            .Lgo:"""
        self.write("k.s", kernel("gfx942", tries + READS_ONE_TOO_MANY.format(note=""), fields=".amdhsa_group_segment_fixed_size 2048"))
        self.assertIn(("k", "unset-lds"), self.rules("k.s"))

    def test_each_finding_is_repeated_by_its_options(self):
        self.compile()
        shown = [finding for finding in self.findings((0, 1), "k.s") if finding["launch"]]
        self.assertGreaterEqual(len(shown), 5)
        for finding in shown:
            self.assertEqual(finding["severity"], "warning")
            self.assertIn("a workgroup of 256 threads", finding["made_up"])
            [file] = self.json(1, "run", *finding["launch"], "k.s")["files"]
            self.assertIn((finding["rule"], finding["line"]), [(again["rule"], again["line"]) for again in file["findings"]])

    def test_the_command_in_the_text_runs_as_it_is_typed(self):
        self.compile()
        (self.folder / "k.s").rename(self.folder / "my kernel's $HOME.s")
        text = self.run_tool(0, "verify-waits", "--kernel=blur", "my kernel's $HOME.s").stdout
        [command] = [line.split("to repeat it: ")[1] for line in text.splitlines() if "to repeat it" in line]
        self.assertIn("[unset-lds]", self.run_tool(1, *shlex.split(command)[1:]).stdout)

    def test_what_is_stated_is_not_made_up(self):
        self.compile()
        [finding] = self.findings(1, "--kernel=blur", "--workgroup-size=256", "k.s")
        self.assertEqual((finding["rule"], finding["severity"], finding["made_up"]), ("unset-lds", "error", "the data"))
        self.assertEqual(self.rules("--kernel=past_float", "--arg=8=1.5", "k.s"), set())
        self.assertEqual(self.rules("--kernel=right_for_64", "--workgroup-size=128", "--grid=1", "k.s") - {("right_for_64", "lds-race")},
                         {("right_for_64", "lds-bounds")})

    def test_a_dropped_race_leaves_no_proof(self):
        self.compile()
        [file] = self.json(0, "verify-waits", "--kernel=right_below_its_limit", "k.s")["files"]
        self.assertIn("shape", [assumption["kind"] for assumption in file["lds"]["assumptions"]])

    def test_annotations_and_options_are_heeded(self):
        def rules(note, *options):
            return self.rules(self.write("k.s", kernel("gfx942", READS_ONE_TOO_MANY.format(note=note), threads=128)), *options)

        self.assertEqual(rules(""), {("k", "unset-lds")})
        self.assertEqual(rules("; wavecnt: ignore=unset-lds"), set())
        self.assertEqual(rules("", "--disable=unset-lds"), set())
        self.assertEqual(rules("; wavecnt: assume=s4<0"), set())

    def test_diff_sees_a_new_fault(self):
        old = kernel("gfx942", READS_ONE_TOO_MANY.format(note="").replace(" offset:4", ""), threads=128)
        new = kernel("gfx942", READS_ONE_TOO_MANY.format(note=""), threads=128)
        self.assertIn("[unset-lds]", self.run_tool(1, "diff", self.write("old.s", old), self.write("new.s", new)).stdout)

    def test_made_up_memory_is_only_for_a_run(self):
        self.compile()
        launch = ("--kernel=blur", "--workgroup-size=256", "--buffer=8=made-up:floats")
        self.assertIn("no kind of made-up data", self.run_tool(2, "run", *launch, "--buffer=0=made-up:words", "k.s").stderr)
        self.assertIn("no memory of a known size", self.run_tool(2, "run", *launch, "--save=8=out.npy", "k.s").stderr)

    def test_races_that_only_a_run_shows(self):
        for name in ("copies-differ", "negative-base", "partly-overwritten", "read-into-cndmask", "reloaded-value", "smaller-launch",
                     "waves-disagree"):
            with self.subTest(name):
                self.assertIn(("k", "lds-race"), self.rules(ROOT / f"tests/proofs/race-{name}.s"))


if __name__ == "__main__":
    unittest.main()
