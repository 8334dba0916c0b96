"""On odd but legal source, text and object agree, and a repair does no damage. llvm-mc and llvm-objdump are the judge.

ODD_SOURCES sets how many files are tried.
"""
import os
import re
import subprocess
import unittest
from collections import Counter

from black_box import WAVECNT, BlackBoxTest
from odd_source import Writer

SEEDS = range(int(os.environ.get("ODD_SOURCES", 80)))
PADDING = ("s_wait", "s_nop", "v_nop", "s_delay_alu")


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def meaning(disassembly, symbols):
    """Each section without its padding, and with each address replaced by what it refers to."""
    sections = []
    for listing in disassembly.split("Disassembly of section ")[1:]:
        code = [(int(address, 16), text.strip()) for text, address in re.findall(r"^\t(.*?)// ([0-9A-F]{12}):", listing, re.M)]
        work = [(address, text) for address, text in code if not text.startswith(PADDING)]
        end = code[-1][0] + 4

        def referent(target):
            if target >= end:
                return "past the end", target - end
            index = sum(address < target for address, _ in work)
            start = max(address for address, _ in code if address <= target) if target >= code[0][0] else 0
            return index, target - start

        lines, registers = [], {}
        for address, text in work:
            mnemonic, *operands = re.split(r",? ", text)
            pair = operands and re.fullmatch(r"s\[(\d+):\d+\]", operands[-1 if mnemonic == "s_setpc_b64" else min(1, len(operands) - 1)])
            base = pair and registers.get(f"s{pair[1]}")
            if "branch" in mnemonic:
                text = mnemonic, referent(address + 4 + 4 * signed(int(operands[0], 0), 16))
            elif mnemonic == "s_getpc_b64":
                registers[f"s{pair[1]}"] = address + 4
            elif mnemonic == "s_add_u32" and operands[0] in registers:
                registers[operands[0]] += signed(int(operands[2].removeprefix("lit(").removesuffix(")"), 0), 32)
                text = mnemonic
            elif base and mnemonic.startswith(("s_load", "s_setpc")):
                text = mnemonic, referent(base + (int(operands[2].replace("null", "0"), 0) if len(operands) > 2 else 0))
            lines.append(text)
        sections.append((lines, sorted((name, referent(address)) for name, address in symbols if code[0][0] <= address < end)))
    return sections


class OddSourceTest(BlackBoxTest):
    def layout(self, name, gpu, text):
        self.write(name + ".s", text)
        self.call("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", name + ".s", "-o", name + ".o")
        self.call("ld.lld-22", "-shared", "--unique", name + ".o", "-o", name + ".co")
        symbols = [(symbol, int(address, 16)) for address, symbol in re.findall(r"(\w+) T (\w+)", self.call("llvm-nm-22", name + ".co"))]
        return meaning(self.call("llvm-objdump-22", "-d", "-z", name + ".co"), symbols)

    def found(self, name):
        run = subprocess.run([WAVECNT, "verify-waits", "--format", "json", name], cwd=self.folder, capture_output=True, text=True)
        self.assertIn(run.returncode, (0, 1), run.stderr + run.stdout)
        return sorted((f["function"], f["address"], f["rule"], f["hazard"] or "", f["fix"]) for f in self.findings(run.returncode, name))

    def test_text_and_object_agree_and_repairs_do_no_damage(self):
        outcomes = Counter()
        for seed in SEEDS:
            writer = Writer(seed)
            text = writer.file()
            with self.subTest(seed=seed):
                before = self.layout("k", writer.gpu, text)
                # A count across a conditional is distrusted in text only.
                self.assertEqual([f[:4] for f in self.found("k.s")], [f[:4] for f in self.found("k.o")], text)
                run = subprocess.run([WAVECNT, "fix-waits", *["--optimize"] * (seed % 2), "k.s"],
                                     cwd=self.folder, capture_output=True, text=True)
                self.assertIn(run.returncode, (0, 1), run.stderr)
                self.assertEqual(self.layout("fixed", writer.gpu, run.stdout), before, text)
                self.assertEqual(bool(self.found("fixed.o")), run.returncode == 1, text)
                if run.returncode == 1:
                    self.assertRegex(run.stderr, r"k.s:\d+: .* by hand", text)
                outcomes["refused" if run.returncode else "repaired" if run.stdout != text else "clean"] += 1
        print(dict(outcomes))
        self.assertGreater(outcomes["repaired"], len(SEEDS) / 2)
        self.assertGreater(outcomes["refused"], len(SEEDS) / 20)

    def test_the_judge_sees_damage(self):
        for use in ("s_getpc_b64 s[20:21]\ns_load_dword s22, s[20:21], 16", "s_cbranch_execz 2", "j = . + 8"):
            text = ".globl j\n.type j,@function\n" * use.startswith("j") + use + "\nv_mov_b32 v1, 0\n{}v_mov_b32 v2, 0\ns_endpgm\n"
            self.assertNotEqual(self.layout("a", "gfx90a", text.format("")), self.layout("b", "gfx90a", text.format("s_nop 0\n")), use)


if __name__ == "__main__":
    unittest.main()
