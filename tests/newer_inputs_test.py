#!/usr/bin/env python3
"""What newer toolchains write and what people paste. Each is made here, from what LLVM's tools give."""
import io
import re
import struct
import unittest
import zipfile
from unittest import mock

from binaries_test import LOAD, USE, bundle, compressed, kernel
from black_box import BlackBoxTest, target

WAIT = "  s_waitcnt lgkmcnt(0)\n"
TRITON = "// -----// AMDGCN Dump //----- //\n"


def pack(value):
    """As MessagePack."""
    if isinstance(value, int):
        return b"\xcf" + struct.pack(">Q", value)
    if isinstance(value, str):
        return b"\xd9" + bytes([len(value)]) + value.encode()
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(pack, value))
    return bytes([0x80 + len(value)]) + b"".join(pack(key) + pack(item) for key, item in value.items())


def byte_line(data):
    return ".byte " + ", ".join(map(str, data)) + "\n"


def zstd_frame(data):
    """One raw block, in a frame that does not give its size."""
    return b"\x28\xb5\x2f\xfd\x00\x38" + struct.pack("<I", len(data) << 3 | 1)[:3] + data


def kpack(entries, scheme="zstd-per-kernel", **changes):
    body, toc, blobs = struct.pack("<I", len(entries)), {}, []
    for ordinal, (key, gpu, data) in enumerate(entries):
        stored = data if scheme == "none" else zstd_frame(data)
        blobs.append({"offset": 64 + len(body) + 4, "size": len(stored)})
        body += struct.pack("<I", len(stored)) + stored
        toc.setdefault(key, {})[gpu] = {"type": "hsaco", "ordinal": ordinal, "original_size": len(data)}
    layout = {"blobs": blobs} if scheme == "none" else {"zstd_offset": 64, "zstd_size": len(body)}
    table = {"format_version": 1, "toc": toc, "compression_scheme": scheme, **layout, **changes}
    return (b"KPAK" + struct.pack("<IQ", 1, 64 + len(body))).ljust(64, b"\0") + body + pack(table)


def offload_image(images, version=2):
    entries, body = b"", b""
    for image in images:
        entries += struct.pack("<HHIQQQQ", 1, 4, 0 if image else 1, 0, 0, 32 + 40 * len(images) + len(body), len(image))
        body += image
    return b"\x10\xff\x10\xad" + struct.pack("<IQQQ", version, 32 + len(entries + body), 32, len(images)) + entries + body


def wheel(members, method=zipfile.ZIP_DEFLATED, claimed_size=None):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=name.endswith(".so")) as member:
                member.write(content)
            archive.getinfo(name).file_size = claimed_size or len(content)
    return data.getvalue()


class NewerTest(BlackBoxTest):
    def errors(self, status, *arguments):
        return self.run_tool(status, "verify-waits", *arguments, timeout=60).stderr

    def rules(self, status, *arguments):
        return [finding["rule"] for finding in self.findings(status, *arguments)]

    def flagged(self, text, *arguments, name="k.txt"):
        """Checks that the findings are on the lines that are marked with BAD, and returns their functions."""
        self.write(name, text)
        expected = [(number, "missing-wait") for number, line in enumerate(text.splitlines(), 1) if "BAD" in line]
        found = sorted(self.findings(1 if expected else 0, name, *arguments), key=lambda finding: finding["line"])
        self.assertEqual([(finding["line"], finding["rule"]) for finding in found], expected)
        return [finding["function"] for finding in found]


class TargetTest(NewerTest):
    def test_triples_and_other_names(self):
        for written, gpu, note in (("amdgpu9.0a-amd-amdhsa-unknown-gfx90a:sramecc-:xnack+", "gfx90a", ""),
                                   ("amdgpu9.42-amd-amdhsa-unknown-", "gfx942", ""),
                                   ("amdgpu10.3-amd-amdpal-unknown-", "gfx10-3-generic", ""),
                                   ("amdgpu11.54-amd-amdhsa-unknown-gfx1154", "gfx1153", "gfx1154 is read as gfx1153"),
                                   ("amdgcn-amd-amdhsa--gfx1250-strict", "gfx1250", "gfx1250-strict is read as gfx1250"),
                                   ("amdgpu12.5-amd-amdhsa-unknown-gfx12-5-generic", "gfx1251", "is read as gfx1251")):
            self.write("k.s", f'.amdgcn_target "{written}"\ns_endpgm\n')
            self.assertEqual(self.json(0, "verify-waits", "k.s")["files"][0]["target"], gpu)
            self.assertIn(note, self.errors(0, "k.s"))

    def test_directives_that_llvm_22_does_not_have(self):
        self.flagged(target("gfx1100") + ".prefalign 7, .Lend, nop\n.set most, min(40, max(32, 7))\n.if most == 32\n"
                     + kernel("k", LOAD + USE[:-1] + " ; BAD\n.Lend:\n", "inst_pref_size ((instprefsize(.Lend-k)<<4)&1008)>>4")
                     + ".endif\n.amdgpu_info k\n.amdgpu_flags 0\n.end_amdgpu_info\n")

    def test_a_scaled_wmma_as_triton_encodes_it(self):
        words = "ds_load_b32 v60, v0\n.long 0xcc350000, 0x0002773c, 0xcc336022, 0x02020512\ns_endpgm\n"
        finding, = self.findings(1, "--only=missing-wait,unchecked", self.write("k.s", target("gfx1250") + "k:\n" + words))
        self.assertRegex(finding["instruction"], r"v_wmma_scale_f32_16x16x128_f8f6f4 v\[34:41\].* v60, v59")

    def test_fp4_wmmas_and_tensor_operations_as_aiter_encodes_them(self):
        product = "0xcc880064, 0x1a021108"
        for words, instruction in ((product, "v_wmma_f32_32x16x128_f4 v[100:115], v[8:23], v[8:15], 0"),
                                   ("0xcc350000, 0x0402a95c, " + product, "v_wmma_scale_f32_32x16x128_f4 v[100:115]"),
                                   ("0xcc3a0000, 0x0002a95c, " + product, "v_wmma_scale16_f32_32x16x128_f4 v[100:115]"),
                                   ("0xd0310000, 0, 0x7c7c1410", "tensor_load_to_lds s[16:19], s[20:27]"),
                                   ("0xd0710001, 0, 0x7c7c1410", "tensor_load_to_lds s[16:19], s[20:27]"),
                                   ("0xd0314000, 0, 0x201c1410", "tensor_store_from_lds s[16:19], s[20:27], s[28:31], s[32:35]")):
            text = target("gfx1250") + f"k:\nds_load_b32 v8, v0\ns_load_b32 s16, s[0:1]\n.long {words}\ns_endpgm\n"
            finding, = self.findings(1, "--only=missing-wait,unchecked", self.write("k.s", text))
            self.assertIn(instruction, finding["instruction"])

    def test_a_gpu_that_is_too_new_is_an_error_and_in_a_directory_unchecked(self):
        data = bytearray(self.assemble("k", "gfx1100", "s_endpgm\n").read_bytes())
        for machine, message in ((0x5d, "gfx1170, which is newer than LLVM 22"), (0xee, "machine 0xee, a GPU that LLVM 22")):
            data[48] = machine
            self.write("new/k.co", bytes(data))
            self.assertIn(message, self.errors(2, "new/k.co"))
            self.assertEqual(self.rules(3, "new"), ["unchecked"])
        self.write("new/k.s", target("gfx1310") + "s_endpgm\n")
        self.assertEqual(self.rules(3, "new"), ["unchecked"] * 2)
        self.assertIn("gfx1170 is newer than LLVM 22", self.errors(2, "k.s", "--mcpu=gfx1170"))

    def test_the_metadata_names_a_gpu_whose_number_is_not_known(self):
        note = pack({"amdhsa.target": "amdgpu12.50-amd-amdhsa-unknown-gfx1250-strict"})
        text = f's_endpgm\n.section .note,"a",@note\n.long 7, {len(note)}, 32\n.ascii "AMDGPU\\0\\0"\n{byte_line(note)}.p2align 2\n'
        data = bytearray(self.assemble("k", "gfx1250", text).read_bytes())
        data[48] = 0xee
        self.write("k.co", bytes(data))
        self.assertIn("gfx1250-strict is read as gfx1250", self.errors(0, "k.co"))


class ArchiveTest(NewerTest):
    def setUp(self):
        super().setUp()
        self.bad = self.assemble("bad", "gfx900", kernel("k", LOAD + USE)).read_bytes()
        self.good = self.assemble("good", "gfx1030", kernel("k", USE)).read_bytes()
        self.entries = [("lib/libx.so#0", "gfx900", self.bad), ("lib/libx.so#0", "gfx1030", self.good),
                        ("lib/liby.so#0", "gfx900", self.bad)]

    def host(self, marker=pack({"kernel_name": "lib/libx.so", "kpack_search_paths": ["../.kpack/x_@GFXARCH@.kpack"]})):
        self.write("host.s", f'.section .hip_fatbin,"a",@nobits\n.zero 64\n.section .rocm_kpack_ref,"a"\n{byte_line(marker)}')
        self.call("llvm-mc-22", "-triple=x86_64-linux", "-filetype=obj", "host.s", "-o", "host.o")
        return (self.folder / "host.o").read_bytes()

    def objects(self, status, *arguments):
        return [(file["object"], len(file["findings"])) for file in self.json(status, "verify-waits", *arguments)["files"]]

    def test_bundles_with_the_new_triple_and_images_with_several_entries(self):
        self.write("a.bin", bundle([("gfx900", self.bad)]).replace(b"hipv4-amdgcn-amd-amdhsa--", b"hip-amdgpu9-amd-amdhsa---"))
        self.assertEqual(self.rules(1, "a.bin"), ["missing-wait"])
        self.write("b.bin", offload_image([self.good, b"", self.bad]) * 2)
        self.assertEqual([count for _, count in self.objects(1, "b.bin")], [0, 1, 0, 1])
        self.write("c.bin", offload_image([self.good], version=3))
        self.assertIn("version 3", self.errors(2, "c.bin"))

    def test_kpack_archives(self):
        for scheme in ("none", "zstd-per-kernel"):
            self.write("x.kpack", kpack(self.entries, scheme))
            self.assertEqual(self.objects(1, "x.kpack"), [("code object 1 in lib/libx.so#0, gfx900", 1),
                                                          ("code object 2 in lib/libx.so#0, gfx1030", 0),
                                                          ("code object 3 in lib/liby.so#0, gfx900", 1)])
            self.assertEqual(len(self.objects(0, "x.kpack", "--mcpu=gfx1030")), 1)

    def test_a_host_binary_leads_to_its_own_entries(self):
        self.write("lib/libx.so", self.host())
        self.assertRegex(self.errors(2, "lib/libx.so"), r"^lib/libx.so: error: .*kpack.* at \.\./\.kpack/x_@GFXARCH@\.kpack")
        self.assertEqual(self.rules(3, "lib"), ["unchecked"])
        self.write(".kpack/x_gfx900.kpack", kpack(self.entries[2:]))
        self.assertEqual(self.rules(3, "lib"), ["unchecked"])
        self.write(".kpack/x_gfx900.kpack", kpack(self.entries[::2]))
        self.write(".kpack/x_gfx1030.kpack", kpack(self.entries[1:2]))
        self.assertEqual([count for _, count in self.objects(1, "lib")], [0, 1])
        for name in ("host.s", "host.o", "bad.s", "good.s"):
            (self.folder / name).unlink()
        self.assertNotIn("./lib/libx.so", [file["path"] for file in self.json(1, "verify-waits", ".")["files"]])
        self.write("lib/libx.so", self.host(b"x"))
        self.assertIn("does not say which", self.errors(2, "lib/libx.so"))

    def test_wheels(self):
        members = {"p/": b"", "p/__init__.py": b"pass\n", "p/x86.s": b"ret\n", "p/k.s": (target("gfx900") + LOAD + USE).encode(),
                   "p/liba.so": compressed(3, bundle([("gfx900", self.bad), ("gfx1030", self.good)])), "p/k.co": self.good}
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            self.write("dist/p.whl", wheel(members, method))
            self.assertEqual(self.objects(1, "dist"), [(None, 1), ("code object 3.1.1 in p/liba.so, gfx900", 1),
                                                       ("code object 3.1.2 in p/liba.so, gfx1030", 0),
                                                       ("code object 4 in p/k.co, gfx1030", 0)])
        self.assertEqual(self.findings(1, "dist/p.whl")[0]["path"], "dist/p.whl/p/k.s")
        self.write("p.whl", wheel({"lib/libx.so": self.host(), ".kpack/x_gfx900.kpack": kpack(self.entries[:1])}))
        self.assertEqual(self.rules(1, "p.whl"), ["missing-wait"])
        for name, content in (("lib/libx.so", self.host()), ("k.hsaco", b"lost"), ("k.aks2", b"AKS2")):
            self.write("p.whl", wheel({name: content, "k.co": self.good}))
            self.assertEqual(self.rules(3, "p.whl"), ["unchecked"])
            self.run_tool(0, "kernels", "p.whl")
        self.write("p.whl", wheel({"p/__init__.py": b""}))
        self.assertIn("holds no AMD GPU code", self.errors(2, "p.whl"))

    def test_damage_is_an_error(self):
        entry = self.entries[:1]
        stored = wheel({"k.co": self.good}, zipfile.ZIP_STORED)
        size = stored.index(b"PK\1\2") + 24
        nested = wheel({"k.co": self.good})
        for _ in range(6):
            nested = wheel({"inner.whl": nested})
        for data, message in ((kpack(entry)[:-9], "damaged"),
                              (kpack(entry, compression_scheme="lz4"), "compressed as 'lz4'"),
                              (kpack(entry, zstd_offset=2**64 - 2), "past its end"),
                              (kpack(entry, toc={"x": {"gfx900": {"ordinal": 1}}}), "does not hold"),
                              (kpack(entry, toc={}), "lists nothing"),
                              (kpack(entry, "none", blobs=[{"offset": 0, "size": 1000}] * 9), "overlap"),
                              (kpack([("x", "gfx900", b"text")]), "no code object"),
                              (kpack(entry).replace(b"\x28\xb5", b"\0\0"), "no zstd frame"),
                              (b"KPAK" + struct.pack("<IQ", 1, 16) + b"\x91" * 100000, "nests too deeply"),
                              (offload_image([self.good])[:-1], "past its end"),
                              (stored[:-30], "no list of its members"),
                              (stored.replace(b".text", b".next"), "checksum (k.co)"),
                              (wheel({"k.co": self.good}, zipfile.ZIP_BZIP2), "another method"),
                              (stored[:size] + b"\xf0\xff\xff\xff" + stored[size + 4:], "damaged"),
                              (nested, "nest too deeply")):
            self.write("k.bin", data)
            self.assertRegex(self.errors(2, "k.bin"), "^k.bin: error: .*" + re.escape(message))

    def test_a_wheel_that_is_too_large_for_32_bits_is_read(self):
        members = {"good.so": self.good, "bad.so": self.bad}
        self.write("k.whl", wheel(members))
        expected = self.run_tool(1, "verify-waits", "k.whl").stdout
        # Past this, sizes and offsets move to Zip64's fields.
        with mock.patch("zipfile.ZIP64_LIMIT", 0):
            self.write("k.whl", wheel(members))
        self.assertEqual(self.run_tool(1, "verify-waits", "k.whl").stdout, expected)

    def test_a_size_past_a_limit_is_refused_before_it_is_decompressed(self):
        # Four bytes of the data make room for a header that gives a size.
        too_large = b"\x28\xb5\x2f\xfd\x80\x38" + struct.pack("<I", 2**31 + 1) + zstd_frame(self.bad[4:])[6:]
        # A member's own header leaves so large a size to the list of members.
        large_member = wheel({"k.so": self.good}, claimed_size=2**32 + 1)
        for data, message in ((large_member[:22] + b"\xff" * 4 + large_member[26:], "limit of 4 GiB"),
                              (kpack(self.entries[:1]).replace(zstd_frame(self.bad), too_large), "limit of 2 GiB"),
                              (compressed(3, bundle([("gfx900", self.good)]), 2**31) * 4, "1000 times its size")):
            self.write("k.bin", data)
            self.assertRegex(self.errors(2, "k.bin"), f"k.bin: error: .*{message}")


NIR = """shader: MESA_SHADER_COMPUTE
impl main {
\t/* preds: */
}
After RA:
BB0
\t s1: %5:s[4] = s_load_dword %1:s[0-1], 0
\ts_endpgm

/* constant data */
[000000]  3f800000
"""


class PasteTest(NewerTest):
    def rows(self, gpu, body, *options):
        """The address, text and words of each instruction."""
        self.assemble("k", gpu, body, *options)
        listing = self.call("llvm-objdump-22", "-d", *("-" + option for option in options), "k.o")
        found = re.findall(r"\t(.*?) *// (\w+): ([0-9A-F ]*\w)", listing)
        return [(int(address, 16), text, words) for text, address, words in found]

    def radv(self, gpu, body, *options):
        """The body's own lines, with their words."""
        words = iter(row[2].lower() for row in self.rows(gpu, body, *options))
        lines = []
        for line in body.splitlines():
            code, _, mark = line.partition(";")
            lines.append(line if line.endswith(":") else f"\t{code.strip():59} ; {next(words)}{mark}")
        return NIR + "Compute Shader\ndisasm:\nBB0:\n" + "\n".join(lines) + "\n\n/* constant data */\n[000000] 3f800000\n\n"

    BRANCHING = LOAD + "s_cbranch_execz BB2\n" + WAIT + USE + "BB2:\n" + USE[:-1] + " ; BAD\ns_endpgm\n"

    def test_radv(self):
        shader = self.radv("gfx900", self.BRANCHING)
        for text in (shader * 2, "wine: /* started\n" + (shader * 2).replace("\n", "\r\n")):
            self.assertEqual(self.flagged(text, "--mcpu=vega10"), ["Compute Shader", "Compute Shader #2"])
        self.flagged(shader[shader.index("BB0:"):], "--mcpu=gfx900")
        self.flagged(shader.replace("BB2:\n", "BB2:\n" + WAIT).replace("BAD", ""), "--mcpu=gfx900")
        self.flagged(shader.replace("BB2:\n", "s_nop 0\ns_nop 0\nBB2:\n").replace("v_mov_b32 v1", "v_spelt_otherwise v1"), "--mcpu=gfx900")
        self.assertIn("--mcpu", self.errors(2, "k.txt"))
        self.assertIn("fix-waits repairs", self.run_tool(2, "fix-waits", "--mcpu=gfx900", "k.txt").stderr)
        self.write("logs/run.log", "started\n.config loaded\n" * 500 + shader)
        self.write("logs/notes.md", "An example:\n" + shader)
        self.write("logs/host.txt", "a.o: file format elf64-x86-64\nDisassembly of section .text:\n<f>:\n 0: c3 retq\n")
        self.write("logs/report.txt", self.run_tool(1, "verify-waits", "--mcpu=gfx900", "k.txt").stdout)
        self.assertEqual(self.rules(1, "logs", "--mcpu=gfx900"), ["missing-wait"])

    def test_radv_repeats_and_damage(self):
        shader = self.radv("gfx900", "v_mov_b32 v0, 0\ns_nop 0\nv_mov_b32_dpp v1, v0 row_shl:1\ns_endpgm\n")
        self.write("k.txt", shader)
        self.assertEqual(self.rules(1, "k.txt", "--mcpu=gfx900"), ["missing-nop"])
        for line, status, message in (("\t(then repeated 1 times)", 0, ""),
                                      ("\t(then repeated 99999999999 times)", 2, "k.txt:17: error: "),
                                      ("(invalid instruction) ; ffffffff", 3, ""),
                                      ("s_nop 0\nfixme: d3d", 0, "line 18 stands among the code"),
                                      ("s_nap 0", 2, "k.txt:17: error: "), ("s_branch BB9", 2, "no one label BB9")):
            self.write("k.txt", shader.replace("bf800000\n", f"bf800000\n{line}\n"))
            self.assertIn(message, self.errors(status, "k.txt", "--mcpu=gfx900"))
        self.write("k.txt", shader + NIR + "disasm:\nShader disassembly is not supported in the current configuration.\n")
        self.assertIn("could not disassemble", self.errors(2, "k.txt", "--mcpu=gfx900"))
        self.write("k.txt", self.radv("gfx1030", self.BRANCHING))
        self.assertIn("is --mcpu right?", self.errors(2, "k.txt", "--mcpu=gfx1100"))

    def test_each_shader_has_its_own_wave_size(self):
        body = "v_cndmask_b32_e32 v0, v1, v2, {}\ns_mov_b32 vcc_lo, 0\ns_mov_b32 s0, vcc_lo\ns_endpgm\n"
        narrow, wide = self.radv("gfx1100", body.format("vcc_lo")), self.radv("gfx1100", body.format("vcc"), "-mattr=+wavefrontsize64")
        self.write("k.txt", narrow + wide + narrow)
        finding, = self.findings(1, "k.txt", "--mcpu=navi31")
        self.assertEqual((finding["hazard"], finding["line"] // wide.count("\n")), ("mask-write", 1))

    def test_rga(self):
        rows = self.rows("gfx1030", self.BRANCHING.replace("BB2", ".L2"))
        texts = ["s_load_dword  s4, s[0:1], lit(0)", "s_cbranch_execz  label_0014", *(row[1] for row in rows[2:])]
        lines = [f"  {text:50} // {address:012X}: {words}\n" for text, (address, _, words) in zip(texts, rows)]
        code = "".join(lines[:4]) + "label_0014:\n" + lines[4].replace("\n", " BAD\n") + lines[5]
        shader = "; -------- Disassembly ----\nshader main\n  asic(GFX10_3)\n  type(CS)\n  wave_size(64)\n\n" + code + "end\n"
        self.assertEqual(self.flagged(shader * 2), ["main", "main #2"])
        self.assertIn("asic(GFX10_3) is read as gfx1030", self.errors(1, "k.txt"))
        self.assertEqual(self.flagged("_amdgpu_cs_main:\n" + code, name="gfx1031_k_comp.isa"), ["_amdgpu_cs_main"])

    def test_rocgdb(self):
        rows = self.rows("gfx90a", self.BRANCHING.replace("BB2", ".L2"))
        for place, raw in (("<+{}>", False), ("<k<int>::f(int*)+{}>", False), ("<+{}>", True)):
            lines = [f"   0x{0x7ffdfc575600 + address:016x} {place.format(address)}:\t"
                     + (struct.pack(f"<{len(words.split())}I", *(int(word, 16) for word in words.split())).hex(" ") + "\t") * raw
                     + text + ("  # BAD\n" if index == 4 else "\n") for index, (address, text, words) in enumerate(rows)]
            text = "(gdb) disassemble /s\nDump of assembler code for function k(int*):\nk.hip:\n7\t  /* a\n"
            text += lines[0] + "=>" + "".join(lines[1:])
            self.assertEqual(self.flagged(text + "End of assembler dump.\n", "--mcpu=gfx90a"), ["k(int*)"])
            self.flagged("".join(lines), "--mcpu=gfx90a")
        self.write("k.txt", "".join(lines[:1] + lines[3:] + lines[1:3]))
        self.assertIn("not /m", self.errors(2, "k.txt", "--mcpu=gfx90a"))

    def test_objdump_with_its_tables(self):
        self.assemble("k", "gfx900", kernel("k", LOAD + USE))
        for options in ("-t", "-h", "-x", "-s", "-TRr"):
            text = re.sub("(v_mov.*)", r"\1 BAD", self.call("llvm-objdump-22", "-d", options, "k.co"))
            self.assertEqual(self.flagged("$ llvm-objdump a.o k.co\na.o: file format elf64-x86-64\n<f>:\n 0: c3 retq\n" + text,
                                          "--mcpu=gfx900"), ["k"])
        self.flagged(text.replace("amdgpu\n", 'amdgpu\n\t.amdgcn_target "amdgpu-amd-amdhsa-unknown-gfx900"\n') * 2)

    def test_compiler_explorer(self):
        call = "  s_getpc_b64 s[4:5]\n  s_add_u32 s4, s4, {0}@rel32@lo+4\n"
        call += "  s_addc_u32 s5, s5, {0}@rel32@hi+12\n  s_swappc_b64 s[30:31], s[4:5]\n"
        name, helper = "void ns::k<float, 2>(float*, int)", "(anonymous namespace)::f(int, char const*)"
        body = call.format(helper) + call.format("g(int)") + LOAD + USE[:-1] + " ; BAD\n"
        filtered = f"{helper}: ; @{helper}\n  s_waitcnt 0\n  s_setpc_b64 s[30:31]\n{name}:\n{body}  s_endpgm\n"
        filtered += "\n---\namdhsa.kernels:\n  - .args:\n...\n"
        whole = kernel(name, body) + f".set {name} (.num_vgpr), 2\n.set {name}.num_agpr, {name} [clone .num_vgpr]\n"
        for text in (filtered, whole):
            self.assertEqual(self.flagged(text, "--mcpu=gfx900"), [name])
            fixed = self.run_tool(0, "fix-waits", "--mcpu=gfx900", "k.txt").stdout
            self.assertEqual(fixed, text.replace(LOAD, LOAD + WAIT))

    def test_logs_of_several_kernels(self):
        def module(gpu):
            code = kernel("k", LOAD + USE[:-1] + " ; BAD\n.Lfunc_end0:\n")
            return target(gpu) + code + ".amdgpu_metadata\n---\n...\n.end_amdgpu_metadata\n"
        log = f"#loc = loc(unknown)\n{TRITON}{module('gfx900')}\nglobal_step 1\ntest.py .{TRITON}{module('gfx1030')}passed\n"
        start, end = "# __CLANG_OFFLOAD_BUNDLE____START__ ", "# __CLANG_OFFLOAD_BUNDLE____END__ "
        bundled = "".join(f"\n{start}{name}\n{text}\n{end}{name}\n" for name, text in (
            ("hip-amdgcn-amd-amdhsa--gfx900", module("gfx900")), ("host-x86_64-unknown-linux-gnu-", "retq\n")))
        for text in (log, bundled, module("gfx900") * 2):
            self.flagged(text)
            self.assertIn("fix-waits repairs", self.run_tool(2, "fix-waits", "k.txt").stderr)
        self.write("logs/run.log", log)
        self.assertEqual([file["target"] for file in self.json(1, "verify-waits", "logs", "--mcpu=gfx1030")["files"]], ["gfx1030"])
        self.write("k.txt", TRITON + module("gfx900"))
        self.run_tool(0, "fix-waits", "k.txt")


if __name__ == "__main__":
    unittest.main()
