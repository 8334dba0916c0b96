"""Findings in HIP that has inline assembly lead to the calls that the author wrote, from text and from DWARF."""
import unittest

from black_box import BlackBoxTest, target
from kernel_text import ANY_LDS

HIP = """#define DEVICE __attribute__((device, always_inline)) inline
DEVICE float read(unsigned a) { float r; asm volatile("ds_read_b32 %0, %1" : "=v"(r) : "v"(a) : "memory"); return r; }
DEVICE float read_row(unsigned a, int row) { return read(a + 256 * row); }
template <int N> DEVICE void wait() { asm volatile("s_waitcnt lgkmcnt(%0)" :: "n"(N) : "memory"); }
DEVICE void add(float& sum, float x) { asm volatile("v_add_f32 %0, %0, %1" : "+v"(sum) : "v"(x)); }
extern "C" __attribute__((global)) void k(float* out, int n) {
  unsigned t = 4 * __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    float a = read_row(t, i);
    float b = read_row(t, i + 1);
    wait<1>();
    add(sum, a);
    wait<1>();
    asm volatile("v_mul_f32 %0, %0, %0" : "+v"(sum));
    add(sum, b);
  }
  asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
  out[t] = sum;
}
"""
MOVED = target("gfx942") + """.file 1 "k.hip"
.globl k
.type k,@function
k:
.loc 1 5 3
;;#ASMSTART
ds_read_b32 v1, v0
;;#ASMEND
.loc 1 USE 3
v_mul_f32 v2, v1, v1
.loc 1 6 3
;;#ASMSTART
s_waitcnt lgkmcnt(0)
;;#ASMEND
.loc 1 9 3
s_endpgm
"""


def chain(remark):
    return [place["line"] for place in (remark["source"], *remark["source"].get("inlined_at", ()))]


class InlineAssemblyTest(BlackBoxTest):
    def compile(self, *flags):
        self.write("k.hip", HIP)
        self.call("clang-22", "-x", "hip", "--offload-arch=gfx942", "--offload-device-only", "-nogpulib", "-nogpuinc", "-O2", "-S", *flags,
                  "k.hip", "-o", "k.s")
        for output, more in (("k.o", ["-c"]), ("k.co", [])):
            self.call("clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", *flags[1:], *more, "k.s", "-o", output)

    def test_the_use_the_load_and_the_loose_wait_have_their_calls(self):
        for flags in (["-gline-tables-only"], ["-g"], ["-g", "-gdwarf-4"]):
            self.compile(*flags)
            for name in ("k.s", "k.o", "k.co"):
                with self.subTest(flags=flags, name=name):
                    finding = self.findings(1, *ANY_LDS, name)[0]
                    loose, = finding["help"]
                    self.assertEqual([chain(remark) for remark in (finding, finding["producer"], loose)], [[5, 16], [2, 3, 11], [4, 14]])
                    self.assertEqual(loose["message"], "change this wait to s_waitcnt lgkmcnt(0)")
                    self.assertEqual({call["path"].rsplit("/")[-1] for call in finding["producer"]["source"]["inlined_at"]}, {"k.hip"})
        self.assertIn("k.hip:14:5: note: inlined here", self.run_tool(1, "verify-waits", "k.s").stdout)
        self.assertIn("the place to change is inlined here", self.run_tool(1, "verify-waits", "--format", "sarif", "k.co").stdout)

    def test_the_repair_is_the_same_wait_with_no_debug_information(self):
        self.compile()
        self.assertRegex(self.run_tool(0, "fix-waits", *ANY_LDS, "k.s").stderr, "0 inserted, [1-9]+ changed")

    def test_a_use_that_was_written_after_its_wait_is_told_how_to_stay_there(self):
        def advice(name):
            return self.findings(1, name)[0]["help"][0]["message"]

        self.assemble("moved", "gfx942", MOVED.replace("USE", "7"))
        self.assemble("early", "gfx942", MOVED.replace("USE", "5"))
        for suffix in (".s", ".co"):
            self.assertRegex(advice("moved" + suffix), r'^the compiler moved .*asm volatile\("s_waitcnt lgkmcnt\(0\)" : "\+v"\(value\)\)')
            self.assertRegex(advice("early" + suffix), "^insert")
        self.write("bare.s", "".join(line for line in MOVED.splitlines(True) if ".loc" not in line))
        self.assertIn("may have moved", advice("bare.s"))
        self.write("own.s", (self.folder / "bare.s").read_text().replace(";;#", ";"))
        self.assertRegex(advice("own.s"), "^insert")


if __name__ == "__main__":
    unittest.main()
