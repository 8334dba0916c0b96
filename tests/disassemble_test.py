"""`disassemble`, and `fix-waits` on a binary. LLVM's assembler and linker are the judges."""
import random
import re
import runpy
import struct
import unittest

from black_box import ROOT, BlackBoxTest, target
from kernel_text import kernel

CHECK = runpy.run_path(str(ROOT / "tools/check_disassembly.py"))
FAULT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n"
SOURCE = """
constant int table[] = {3, 1, 4, 1, 5, 9, 2, 6};
global int counter = 7, zeroed[9];
global int* global pointer = &zeroed[2];
__attribute__((visibility("default"))) global int exported = 1;
static __attribute__((noinline)) int helper(int i) { return table[i & 7] * counter; }
kernel void first(global int* a, int n) { for (int i = 0; i < n; ++i) a[i] += helper(a[i + 1]); }
kernel void second(global int* a) { *pointer = a[0] + exported; }
"""


class DisassembleTest(BlackBoxTest):
    def rebuilt(self, *arguments):
        self.write("again/again.s", self.run_tool(0, *arguments).stdout)
        return CHECK["build"](self.folder / "again/again.s")

    def compile(self, gpu, *flags):
        self.write("source.cl", SOURCE)
        self.call("clang-22", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-O2", "-c",
                  *flags, "source.cl")
        self.call("ld.lld-22", "-shared", "source.o", "-o", "source.co")

    def pointees(self, path):
        """The symbol and the offset that each s_getpc's sum leads to."""
        symbols = sorted((int(line[:16], 16), line[19:]) for line in self.call("llvm-nm-22", "--defined-only", path).splitlines())
        pattern = r"s_getpc_b64.*// (\w+):.*\n(?:.*\n)??\s*s_add(?:_co)?_u32.*: \w+ (\w+)"
        sums = [int(pc, 16) + 4 + struct.unpack(">i", bytes.fromhex(literal))[0]
                for pc, literal in re.findall(pattern, self.call("llvm-objdump-22", "-d", path))]
        return [(symbol[1], address - symbol[0]) for address in sums for symbol in [max(s for s in symbols if s[0] <= address)]]

    def test_a_got_entry_in_a_literal_of_32_bits(self):
        self.assemble("k", "gfx942", target("gfx942") + ".globl k\nk:\ns_getpc_b64 s[0:1]\ns_add_u32 s0, s0, x@gotpcrel+4\ns_endpgm\n")
        self.assertRegex(self.run_tool(0, "disassemble", "k.o").stdout, r"s_add_u32 s0, s0, x@gotpcrel ?\+ ?4")

    def test_a_distance_that_is_stored_in_data_is_refused(self):
        table, relative = ((ROOT / f"tests/proofs/data-{name}.s").read_text() for name in ("jump-table", "self-relative"))
        sums = "s_add_u32 s10, s10, s12\ns_addc_u32 s11, s11, s13\n"
        forms = {
            "table": table,
            "relative": relative,
            "within the code": table.replace(".La-.Ltab, .Lc-.Ltab", "0, (.Lc-.La)/4").replace(
                "s_add_u32 s14", "s_lshl_b32 s12, s12, 2\ns_getpc_b64 s[10:11]\n"
                "s_add_u32 s10, s10, .La@rel32@lo+4\ns_addc_u32 s11, s11, .La@rel32@hi+12\ns_add_u32 s14"),
            "as an offset": relative.replace(sums + "s_load_dword s12, s[10:11], 0", "s_load_dword s12, s[10:11], s12"),
            "through a VGPR, after a branch": relative.replace(
                sums, "v_mov_b32 v9, s12\ns_mov_b32 s12, 0\ns_cbranch_scc1 .Lon\n.Lon:\nv_readfirstlane_b32 s12, v9\n" + sums),
        }
        for name, text in forms.items():
            self.assemble("k", "gfx942", text, "-mattr=-xnack")
            self.call("ld.lld-22", "-shared", "--build-id", "k.o", "-o", "id.co")
            for command, path in (("disassemble", "k.co"), ("disassemble", "id.co"), ("fix-waits", "id.co")):
                with self.subTest(name=name, command=command, path=path):
                    self.assertIn("a distance that is stored in data", self.run_tool(2, command, path).stderr)

    def test_tables_of_indices_and_offsets_are_no_distances(self):
        numbers = ", ".join(str(number * 52 % 12000) for number in range(3000))
        self.write("source.cl", f"""
            constant uint offsets[] = {{{numbers}}};
            constant char text[12000] = {{1}};
            kernel void k(global uint* a) {{
              uint at = offsets[a[0]];
              a[1] = text[at] + offsets[at / 4] + offsets[offsets[a[2]] & 1023];
            }}""")
        for gpu in ("gfx942", "gfx1100"):
            self.call("clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-O2", "source.cl", "-o", "source.co")
            self.assertEqual(CHECK["contents"](self.rebuilt("disassemble", "source.co"))[".text"],
                             CHECK["contents"](self.folder / "source.co")[".text"])

    def test_compiled_code_with_calls_and_data_comes_back_the_same(self):
        for gpu, *flags in (["gfx803"], ["gfx90a:xnack+:sramecc-"], ["gfx942", "-mllvm", "-amdgpu-kernarg-preload-count=4"], ["gfx1030"],
                            ["gfx1100", "-mwavefrontsize64"], ["gfx1200", "-mcode-object-version=5"], ["gfx1250"], ["gfx11-generic"]):
            self.compile(gpu, *flags)
            for name in ("source.o", "source.co"):
                with self.subTest(gpu=gpu, name=name):
                    again = self.rebuilt("disassemble", name)
                    self.assertEqual(CHECK["contents"](again), CHECK["contents"](self.folder / name))
                    self.assertEqual((self.folder / "again/again.s").read_text().count("\n.amdhsa_kernel "), 2)
            for section in (".data", ".rodata"):
                self.assertEqual(*(self.call("llvm-readelf-22", "-x", section, name) for name in (again, "source.co")))
            self.assertEqual(*(re.sub(r"  \w{16} ", " ", self.call("llvm-readelf-22", "-r", name)) for name in (again, "source.co")))

    def test_a_repair_keeps_every_address(self):
        self.compile("gfx942")
        text = self.run_tool(0, "disassemble", "source.co").stdout
        self.assemble("broken", "gfx942", re.sub(r"(?m)^ *s_waitcnt.*\n", "", text))
        self.run_tool(1, "verify-waits", "broken.co")
        repaired = self.rebuilt("fix-waits", "broken.co")
        self.run_tool(0, "verify-waits", repaired)
        self.assertEqual(self.pointees(repaired), self.pointees("source.co"))
        self.assertIn(("helper", 0), self.pointees(repaired))
        self.assertIn("counter", dict(self.pointees(repaired)))
        entries = [struct.unpack_from("<q", data, 16)[0] for name, data in CHECK["contents"](repaired).items() if name.endswith(".kd")]
        self.assertEqual([entry % 256 for entry in entries], [0, 0])

    def test_long_jumps_become_labels(self):
        for jump in ("s_getpc_b64 s[4:5]\n.Lfrom:\ns_add_u32 s4, s4, (.Lto-.Lfrom)&4294967295\ns_addc_u32 s5, s5, (.Lto-.Lfrom)>>32\n",
                     "s_getpc_b64 s[4:5]\ns_add_i32 s6, .Lto, 4\ns_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\n"):
            body = f"s_cmp_eq_u32 s2, 0\ns_cbranch_scc1 .Lnear\n{jump}s_setpc_b64 s[4:5]\n.Lnear:\n{FAULT}.Lto:\ns_nop 3"
            self.assemble("k", "gfx942", kernel("gfx942", body))
            self.assertEqual(CHECK["contents"](self.rebuilt("disassemble", "k.co")), CHECK["contents"](self.folder / "k.co"))
            listing = self.call("llvm-objdump-22", "-d", self.rebuilt("fix-waits", "k.co"))
            after_pc, nop = (int(re.search(rf"{name}.*// (\w+):", listing)[1], 16) for name in ("s_add_[ui]32", "s_nop 3"))
            distance = int(re.search(r"s_add_[ui]32.*: \w+ (\w+)", listing)[1], 16) + 4 * ("s_add_i32" in jump)
            self.assertEqual((after_pc + distance, listing.count("s_waitcnt")), (nop, 1))

    def test_what_cannot_be_moved_is_refused(self):
        body = f"s_getpc_b64 s[4:5]\ns_load_dword s6, s[4:5], 32\n{FAULT}s_waitcnt lgkmcnt(0)\ns_endpgm\n.long 0, 5"
        self.assemble("k", "gfx942", kernel("gfx942", body))
        self.assertIn("fixed distance from s_getpc", self.run_tool(1, "fix-waits", "k.co").stderr)
        self.assemble("k", "gfx942",
                      kernel("gfx942", "s_getpc_b64 s[4:5]\ns_sub_u32 s4, s4, 0x1000\ns_subb_u32 s5, s5, 0\ns_load_dword s6, s[4:5], 0"))
        self.assertIn("s_getpc makes an address outside the code", self.run_tool(2, "disassemble", "k.co").stderr)
        self.assertIn("give -o", self.run_tool(2, "fix-waits", "--in-place", "k.co").stderr)
        self.assertIn("is no binary", self.run_tool(2, "disassemble", "k.s").stderr)

    def test_bits_that_no_directive_or_mnemonic_gives_are_kept(self):
        # s_waitcnt with unused bits set, a v_mov_b32 of 1 as a literal, and then a reserved bit of the descriptor.
        data = bytearray(self.assemble("k", "gfx942", kernel("gfx942", ".long 0xbf8c3080, 0x7e0002ff, 1")).read_bytes())
        descriptor = CHECK["contents"](self.folder / "k.co")["k.kd"]
        data[data.index(descriptor[44:]) + 17] = 1
        self.write("k.co", bytes(data))
        self.assertEqual(CHECK["contents"](self.rebuilt("disassemble", "k.co")), CHECK["contents"](self.folder / "k.co"))

    def test_one_object_of_several_is_chosen(self):
        for gpu in ("gfx942", "gfx1030"):
            self.assemble(gpu, gpu, kernel(gpu, "s_nop 1"))
        self.call("ar", "rcS", "both.a", "gfx942.o", "gfx1030.o")
        self.assertIn("holds 2 code objects", self.run_tool(2, "disassemble", "both.a").stderr)
        self.assertIn(target("gfx1030"), self.run_tool(0, "disassemble", "--mcpu=gfx1030", "both.a").stdout)

    def test_a_name_stays_a_name(self):
        self.assemble("k", "gfx942", kernel("gfx942", '"a; b":\ns_nop 0\nv0:\n"NEWLINE":\ns_cbranch_scc1 -2'))
        self.assertIn('"a; b":', self.run_tool(0, "disassemble", "k.co").stdout)
        self.assertEqual(CHECK["contents"](self.rebuilt("disassemble", "k.co")), CHECK["contents"](self.folder / "k.co"))
        self.write("k.co", (self.folder / "k.co").read_bytes().replace(b"NEWLINE", b"a\n.org "))
        self.assertIn("a name that assembly cannot spell", self.run_tool(2, "disassemble", "k.co").stderr)

    def test_damage_gives_an_error_or_assembly(self):
        self.compile("gfx942", "-g")
        choices = random.Random(1)
        for name in ("source.o", "source.co") * 40:
            data = bytearray((self.folder / name).read_bytes())
            for _ in range(12):
                data[choices.randrange(len(data))] = choices.randrange(256)
            self.write("damaged", bytes(data))
            self.run_tool((0, 2), "disassemble", "damaged", timeout=60)


if __name__ == "__main__":
    unittest.main()
