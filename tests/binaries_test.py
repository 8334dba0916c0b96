#!/usr/bin/env python3
"""Objects, bundles, host binaries and listings, made by LLVM's own tools."""
import json
import re
import struct
import unittest
import zlib

from black_box import ROOT, BlackBoxTest, target

LOAD = "  s_load_dword s4, s[0:1], 0\n"
USE = "  v_mov_b32 v1, s4\n"
HIP = r"""
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
extern "C" int __hipPopCallConfiguration(dim3*, dim3*, unsigned long*, void**);
__attribute__((global)) void scale(float* out, const float* in) {
  float value;
  asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(in));
  *out = value;
}
"""


def function(name, body):
    return f".text\n.globl {name}\n.protected {name}\n.p2align 8\n.type {name},@function\n{name}:\n{body}.size {name}, .-{name}\n"


def kernel(name, body, *fields):
    """The arguments' address is in s[0:1]."""
    lines = "".join(f".amdhsa_{field}\n" for field in ("next_free_vgpr 8", "next_free_sgpr 40", "user_sgpr_kernarg_segment_ptr 1", *fields))
    return function(name, body + "  s_endpgm\n") + f".rodata\n.p2align 6\n.amdhsa_kernel {name}\n{lines}.end_amdhsa_kernel\n"


def bundle(objects):
    entries = [(b"host-x86_64-unknown-linux-gnu-", b"")] + [(b"hipv4-amdgcn-amd-amdhsa--" + gpu.encode(), data) for gpu, data in objects]
    header, body = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)), b""
    for name, data in entries:
        header += struct.pack("<QQQ", 4096 + len(body), len(data), len(name)) + name
        body += data
    return header.ljust(4096, b"\0") + body


def compressed(version, data, claimed=None):
    packed, size = zlib.compress(data), len(data) if claimed is None else claimed
    sizes = {1: struct.pack("<I", size % 2**32), 2: struct.pack("<II", 24 + len(packed), size % 2**32),
             3: struct.pack("<QQ", 32 + len(packed), size)}
    return b"CCOB" + struct.pack("<HH", version, 0) + sizes[version] + bytes(8) + packed


def essence(findings):
    return [(f["function"], f["offset"], f["rule"], f["hazard"], f["fix"]) for f in findings]


class ObjectTest(BlackBoxTest):
    def test_a_finding_names_its_symbol_offset_and_instruction(self):
        self.assemble("k", "gfx900", target("gfx900") + kernel("_Z4copyPf", LOAD + USE))
        finding, = self.findings(1, "k.co")
        self.assertEqual([finding[key] for key in ("function", "offset", "instruction", "line")],
                         ["copy(float*)", 8, "v_mov_b32_e32 v1, s4", None])
        self.assertRegex(self.call("llvm-objdump-22", "-d", "k.co"), rf"v_mov_b32_e32 v1, s4 +// 0*{finding['address']:X}:")
        self.assertEqual(finding["producer"]["address"], finding["address"] - 8)
        self.assertEqual(self.run_tool(1, "verify-waits", "k.o").stdout.splitlines()[:4], [
            "k.o: in copy(float*) (gfx900):",
            "k.o:0x8: error: s4 is read while its load may be in flight [missing-wait]",
            " +0x8 | v_mov_b32_e32 v1, s4",
            "      |                   ^~"])

    def test_text_object_and_listing_agree_on_real_kernels_without_their_waits(self):
        for path in sorted((ROOT / "tests" / "triton").glob("*.s")):
            gpu = path.suffixes[0][1:]
            with self.subTest(path.name):
                self.assemble("k", gpu, re.sub(r"(?m)^\s*(s_wait\w+|s_nop|s_delay_alu) .*$", "", path.read_text()))
                self.write("k.txt", self.call("llvm-objdump-22", "-d", "k.co"))
                # A listing has no descriptors, so its waves cannot be run.
                for name, flags in (("k.o", []), ("k.co", []), ("k.txt", ["--disable", "lds-race,global-race"])):
                    flags += ["--mcpu", gpu, "--enable", "missing-delay-alu"]
                    expected = essence(self.findings(1, "k.s", *flags))
                    self.assertGreater(len(expected), 3)
                    self.assertEqual(essence(self.findings(1, name, *flags)), expected, name)

    def test_every_gpu_is_recognised(self):
        gpus = [line.split()[0] for line in self.run_tool(0, "targets").stdout.splitlines() if not line.startswith(("gfx6", "gfx7"))]
        for gpu in gpus:
            self.assemble(gpu, gpu, "s_endpgm\n", "--amdhsa-code-object-version=6")
        self.assertEqual([file["target"] for file in self.json(0, "verify-waits", *(gpu + ".o" for gpu in gpus))["files"]], gpus)

    def test_gfx940_is_read_as_gfx942_and_gfx7_is_refused(self):
        data = bytearray(self.assemble("k", "gfx942", "s_endpgm\n").read_bytes())
        data[48] = 0x40
        self.write("old.co", bytes(data))
        self.assertIn("gfx940 is read as gfx942", self.run_tool(0, "verify-waits", "old.co").stderr)
        self.assemble("k", "gfx700", "s_endpgm\n")
        self.assertRegex(self.run_tool(2, "verify-waits", "k.co").stderr, "^k.co: error: .* cannot disassemble gfx6 or gfx7")

    def test_relocations_are_followed_and_an_undefined_target_is_not_guessed(self):
        jump = "  s_getpc_b64 s[8:9]\n  s_add_u32 s8, s8, {0}@rel32@lo+4\n  s_addc_u32 s9, s9, {0}@rel32@hi+12\n  s_setpc_b64 s[8:9]\n"
        for way, status, rule in ((jump.format("far"), 1, "missing-wait"), (jump.format("absent"), 3, "unchecked")):
            self.write("k.s", target("gfx900") + kernel("k", LOAD + way + "  s_endpgm\n.globl far\nfar:\n" + USE))
            self.call("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", "k.s", "-o", "k.o")
            self.assertEqual([finding["rule"] for finding in self.findings(status, "k.o")], [rule])

    def test_a_linked_call_backwards_is_followed(self):
        call = "  s_getpc_b64 s[8:9]\n  s_add_u32 s8, s8, f@rel32@lo+4\n  s_addc_u32 s9, s9, f@rel32@hi+12\n  s_setpc_b64 s[8:9]\n"
        self.assemble("k", "gfx900", kernel("k", "  s_branch go\n.globl f\n.protected f\nf:\n" + USE + "  s_endpgm\ngo:\n" + LOAD + call))
        self.assertEqual([finding["rule"] for finding in self.findings(1, "k.co")], ["missing-wait"])

    def test_nothing_is_decoded_after_an_unknown_word_until_a_known_boundary(self):
        body = "  s_cbranch_execz .Lknown\n  .long 0xffffffff\n" + LOAD + USE + "  s_endpgm\n.Lknown:\n" + LOAD + USE
        self.assemble("k", "gfx1030", target("gfx1030") + kernel("k", body))
        self.write("k.txt", self.call("llvm-objdump-22", "-d", "k.co"))
        for name in ("k.co", "k.txt"):
            self.assertEqual([(f["rule"], f["offset"]) for f in self.findings(1, name, "--mcpu=gfx1030")],
                             [("unchecked", 4), ("missing-wait", 32)])

    def test_a_literal_that_is_cut_short_is_unchecked(self):
        for gpu in ("gfx900", "gfx1100"):
            self.assemble("k", gpu, "k:\n  s_nop 0\n  .long 0x7e0002ff\n")
            for name in ("k.s", "k.o"):
                self.assertEqual([finding["offset"] for finding in self.findings(3, name, "--mcpu", gpu)], [4])

    def test_a_literal_where_the_gpu_takes_none_is_unchecked(self):
        for gpu in ("gfx803", "gfx942"):
            self.assemble("k", gpu, "k:\n  s_nop 0\n  .long 0xd1010000, 0x000200ff\n  s_endpgm\n")  # v_add_f32_e64
            self.assertEqual([finding["offset"] for finding in self.findings(3, "k.o", "--mcpu", gpu)], [4])

    def test_older_compilers_give_v_cmpx_another_destination(self):
        self.assemble("k", "gfx1030", kernel("k", "  .long 0xd4910000, 0x00020100\n"))
        self.run_tool(0, "verify-waits", "k.co")

    def test_a_stripped_function_is_still_checked(self):
        hidden = function("helper", LOAD + "  s_setpc_b64 s[30:31]\n").replace(".globl helper\n", "")
        self.assemble("k", "gfx900", kernel("k", "") + hidden)
        self.call("llvm-strip-22", "k.co")
        self.write("k.txt", self.call("llvm-objdump-22", "-d", "k.co"))
        for name in ("k.co", "k.txt"):
            self.assertEqual({finding["function"][:3] for finding in self.findings(1, name, "--mcpu=gfx900")}, {"<0x"})

    def test_a_function_with_no_size_keeps_its_nops(self):
        body = "  v_mov_b32 v0, 0\n  s_branch .Lb\n.Lb:\n  s_nop 0\n  v_mov_b32_dpp v1, v0 row_shl:1\n  s_endpgm\n"
        self.assemble("k", "gfx900", kernel("k", "") + function("second", body).replace(".size", ";"))
        self.run_tool(0, "verify-waits", "k.o")

    def test_a_kernel_that_preloads_is_entered_past_its_header(self):
        fields = ("accum_offset 8", "user_sgpr_kernarg_preload_length 1")
        self.assemble("k", "gfx942", target("gfx942") + kernel("k", "  s_endpgm\n  .fill 63, 4, 0xbf800000\n" + LOAD + USE, *fields))
        for name in ("k.s", "k.o"):
            self.assertEqual([(f["function"], f["address"]) for f in self.findings(1, name)], [("k", 264)])
            self.assertEqual([len(run["stale"]) for run in self.json(1, "simulate", name)["kernels"]], [1])

    def test_each_kernel_has_its_own_wave_size(self):
        body = "  v_cndmask_b32_e32 v0, v1, v2\n  s_mov_b32 vcc_lo, 0\n  s_mov_b32 s0, vcc_lo\n"
        self.assemble("narrow", "gfx1100", kernel("narrow", body, "wavefront_size32 1"))
        self.assemble("wide", "gfx1100", kernel("wide", body, "wavefront_size32 0"), "-mattr=+wavefrontsize64")
        self.call("ld.lld-22", "-shared", "narrow.o", "wide.o", "-o", "both.co")
        file, = self.json(1, "verify-waits", "both.co")["files"]
        self.assertEqual((file["functions"], [(f["function"], f["hazard"]) for f in file["findings"]]), (2, [("wide", "mask-write")]))

    def test_the_descriptor_of_code_object_v2_is_not_code(self):
        self.assemble("k", "gfx803", function("k", "  .fill 256, 1, 0xff\n" + LOAD + USE + "  s_endpgm\n"))
        data = (self.folder / "k.o").read_bytes()
        self.assertEqual(data.count(b"\x12\x03\x02\x00"), 1)
        self.write("old.o", data.replace(b"\x12\x03\x02\x00", b"\x1a\x03\x02\x00"))  # The symbol's type.
        self.assertEqual([(f["rule"], f["address"]) for f in self.findings(1, "old.o")], [("missing-wait", 264)])

    def test_source_lines(self):
        text = '.file 1 "src" "caf\\303\\251.hip"\n' + kernel("k", ".loc 1 7 3\n" + LOAD + ".loc 1 9 5\n" + USE)
        self.assemble("k", "gfx900", target("gfx900") + text)
        self.call("llvm-objcopy-22", "--compress-debug-sections=zstd", "k.co", "packed.co")
        self.assemble("five", "gfx900", target("gfx900") + '.file 0 "/project" "k.hip"\n' + text, "--dwarf-version=5")
        for name in ("k.s", "k.o", "k.co", "packed.co", "five.o", "five.co"):
            finding, = self.findings(1, name)
            self.assertEqual(finding["source"], {"path": "src/caf\xe9.hip", "line": 9, "column": 5})
            self.assertEqual(finding["producer"]["source"]["line"], 7)
            self.assertEqual(finding["line"], 12 if name == "k.s" else 9)
        self.assertIn("src/caf\xe9.hip:9:5: note: compiled from this line", self.run_tool(1, "verify-waits", "k.s").stdout)

    def test_fix_waits_takes_no_listing(self):
        self.assemble("k", "gfx900", kernel("k", LOAD + USE))
        self.write("k.txt", self.call("llvm-objdump-22", "-d", "k.co"))
        self.assertIn("fix-waits repairs", self.run_tool(2, "fix-waits", "--mcpu=gfx900", "k.txt").stderr)


class ContainerTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        self.objects = [(gpu, self.assemble(gpu, gpu, kernel("k", body)).read_bytes())
                        for gpu, body in (("gfx900", LOAD + USE), ("gfx1030", USE))]

    def targets(self, status, *arguments):
        return [(file["target"], len(file["findings"])) for file in self.json(status, "verify-waits", *arguments)["files"]]

    def test_bundles_as_clang_writes_them(self):
        ids = "host-x86_64-unknown-linux-gnu," + ",".join("hipv4-amdgcn-amd-amdhsa--" + gpu for gpu, _ in self.objects)
        for options in ((), ("--compress",)):
            self.call("clang-offload-bundler-22", "--type=o", f"--targets={ids}", "--input=/dev/null", "--input=gfx900.co",
                      "--input=gfx1030.co", "--output=k.hsaco", *options)
            self.assertEqual(self.targets(1, "k.hsaco"), [("gfx900", 1), ("gfx1030", 0)])

    def test_every_version_of_compression_and_bundles_in_a_row(self):
        for version in (1, 2, 3):
            self.write("k.bin", compressed(version, bundle(self.objects)).ljust(4096, b"\0") * 2)
            self.assertEqual(self.targets(1, "k.bin"), [("gfx900", 1), ("gfx1030", 0)] * 2)

    def test_mcpu_selects(self):
        self.write("k.bin", bundle(self.objects))
        self.assertEqual(self.targets(0, "k.bin", "--mcpu=gfx1030"), [("gfx1030", 0)])
        self.assertEqual(len(self.targets(1, "k.bin", "--mcpu=gfx1030,gfx900")), 2)
        self.assertIn("unknown target", self.run_tool(2, "verify-waits", "k.bin", "--mcpu=gfx1030,gfx9000").stderr)
        self.assertIn("no code for gfx942, only for gfx1030, gfx900", self.run_tool(2, "verify-waits", "k.bin", "--mcpu=gfx942").stderr)
        self.assertEqual(self.run_tool(0, "kernels", "k.bin").stdout.split(), "gfx900 kernel 3 k gfx1030 kernel 2 k".split())

    def test_one_bad_object_does_not_hide_the_others(self):
        self.write("k.bin", bundle([("gfx700", self.assemble("old", "gfx700", "s_endpgm\n").read_bytes()), *self.objects]))
        report = self.json(2, "verify-waits", "k.bin")
        self.assertEqual(len(report["files"]), 2)
        self.assertRegex(report["errors"][0], r"^k.bin: error: .*\(code object 1, gfx700")

    def test_hip_objects_libraries_archives_and_directories(self):
        self.write("scale.hip", HIP)
        hip = ("clang-22", "-nogpulib", "-nogpuinc", "--offload-arch=gfx90a:xnack-", "--offload-arch=gfx1030", "-O2", "-g", "-fPIC", "-c")
        (self.folder / "lib").mkdir()
        self.call(*hip, "scale.hip", "-o", "scale.o")
        self.call(*hip, "--offload-compress", "scale.hip", "-o", "packed.o")
        self.call("ld.lld-22", "-shared", "--allow-multiple-definition", "scale.o", "packed.o", "-o", "lib/libscale.so.1")
        self.call("llvm-ar-22", "rc", "libscale.a", "scale.o")
        for name, count in (("scale.o", 2), ("packed.o", 2), ("libscale.a", 2), ("lib/libscale.so.1", 4)):
            self.assertEqual([(f["function"], f["path"], f["line"]) for f in self.findings(1, name)],
                             [("scale(float*, float const*)", "scale.hip", 8)] * count)

        (self.folder / "lib/libscale.so").symlink_to("libscale.so.1")
        self.write("host.c", "int answer(void) { return 42; }\n")
        self.call("clang-22", "-c", "host.c", "-o", "lib/host.o")
        self.write("lib/notes.txt", "Nothing to see.\n")
        one, three = (self.run_tool(1, "verify-waits", "--format=json", "-j", jobs, "lib").stdout for jobs in "13")
        self.assertEqual(one, three)
        self.assertEqual([file["path"] for file in json.loads(one)["files"]], ["lib/libscale.so.1"] * 4)
        self.assertIn("holds no AMD GPU code", self.run_tool(2, "verify-waits", "lib/host.o").stderr)
        self.assertIn("lib: error: holds no", self.run_tool(2, "verify-waits", "--mcpu=gfx803", "lib").stderr)
        self.call(*hip, "-fgpu-rdc", "scale.hip", "-o", "unlinked.o")
        self.assertIn("bitcode", self.run_tool(2, "verify-waits", "unlinked.o").stderr)
        self.call("llvm-ar-22", "rc", "lib/mixed.a", "scale.o", "unlinked.o")
        self.call("llvm-ar-22", "rcT", "lib/thin.a", "scale.o")
        self.assertRegex(self.run_tool(1, "verify-waits", "lib").stderr, "(?s)mixed.a: note: .*bitcode.*thin.a: note: not checked")


class ListingTest(BlackBoxTest):
    WAIT = "  s_waitcnt lgkmcnt(0)\n"

    def listing(self, *options):
        self.assemble("k", "gfx900", kernel("k", LOAD + "  s_cbranch_execz skip\n" + self.WAIT + USE + "skip:\n" + self.WAIT + USE))
        return self.call("llvm-objdump-22", "-d", *options, "k.co")

    def lines(self, status, text):
        self.write("listing.s", text)
        return [text.splitlines()[f["line"] - 1].split()[0] for f in self.findings(status, "listing.s", "--mcpu=gfx900")]

    def test_each_style_is_read(self):
        for options in ((), ("--symbolize-operands",), ("--no-leading-addr",), ("-C", "-l")):
            self.assertEqual(self.lines(0, self.listing(*options)), [])
        self.assertIn("--mcpu", self.run_tool(2, "verify-waits", "listing.s").stderr)

    def test_branches_keep_their_targets_when_lines_are_deleted_and_added(self):
        lines = self.listing().splitlines(True)
        first, second = (index for index, line in enumerate(lines) if "s_waitcnt" in line)
        self.assertEqual(self.lines(1, "".join(lines[:first] + lines[first + 1:])), ["v_mov_b32_e32"])
        self.assertEqual(self.lines(0, "".join(lines[:first] + [self.WAIT] * 3 + lines[first + 1:])), [])
        self.assertEqual(self.lines(0, "".join(lines[:second] + [self.WAIT] + lines[second + 1:])), [])

    def test_the_text_counts_and_the_words_stand_in_where_it_does_not_assemble(self):
        self.assertEqual(len(self.lines(1, self.listing().replace("lgkmcnt(0)", "lgkmcnt(1)"))), 2)
        self.assertEqual(self.lines(0, self.listing().replace("s_waitcnt", "s_spelt_otherwise")), [])


if __name__ == "__main__":
    unittest.main()
