#!/usr/bin/env python3
"""Input past the limits, damaged binaries, and writes that fail."""
import os
import random
import resource
import signal
import struct
import subprocess
import unittest

from binaries_test import LOAD, USE, bundle, compressed, kernel
from black_box import WAVECNT, BlackBoxTest, target

FAULTY = target("gfx900") + LOAD + USE


def limit(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


# A sanitizer reserves terabytes of address space before the program starts.
WITHIN_4_GIB = None if os.environ.get("WAVECNT_SANITIZE") else limit(resource.RLIMIT_AS, 4 << 30)


class LimitsTest(BlackBoxTest):
    def refuse(self, name, content, reason):
        """The run names the file and the reason, and goes on to the next file."""
        self.write(name, content)
        self.write("next.s", FAULTY)
        run = self.run_tool(2, "verify-waits", name, "next.s", preexec_fn=WITHIN_4_GIB)
        self.assertRegex(run.stderr, f"^{name}(:[0-9]+)?: error: .*{reason}")
        self.assertIn("next.s:3:3: error", run.stdout)

    def test_text_that_never_ends(self):
        doubling = "".join(f".macro m{n + 1}\nm{n}\nm{n}\n.endm\n" for n in range(40))
        for body, reason in ((".rept 2000000000\ns_nop 0\n.endr\n", "limit"), (".macro m\nm\n.endm\nm\n", "nested"),
                             ('.include "k.s"\n', "nested"), (".macro m a\nm \\a\\a\n.endm\nm x\n", "1 MiB"),
                             (".fill 2000000000, 4, 0\n", "64 MiB"), ("s_nop " + "(" * 100000 + "\n", "operators"),
                             ("v_nop a:0x\n", "v_nop"), ("v_nop a:'\n", "never closed"), ('v_nop a:"\n', "never closed"),
                             (".macro m0\n;\n.endm\n" + doubling + "m40\n", "limit")):
            with self.subTest(body[:30]):
                self.refuse("k.s", target("gfx900") + body, reason)

    def test_a_device_that_never_ends(self):
        self.assertIn("limit of 1 GiB", self.run_tool(2, "verify-waits", "/dev/zero", preexec_fn=WITHIN_4_GIB).stderr)

    def test_binaries_that_lie(self):
        code = self.assemble("k", "gfx900", kernel("k", LOAD + USE)).read_bytes()
        whole = bundle([("gfx900", code)])
        entry = struct.pack("<QQQ", 1 << 16, len(code), 8) + b"-amdgcn-"
        repeated = (whole[:24] + struct.pack("<Q", 2000) + entry * 2000).ljust(1 << 16, b"\0") + code
        for content, reason in ((code[:20], "damaged"), (code[:-100], "damaged"), (whole[:-1], "cut short"),
                                (code[:40] + struct.pack("<Q", 2**63) + code[48:], "damaged"),
                                (whole[:24] + struct.pack("<Q", 2**60) + whole[32:], "cut short|damaged"), (repeated, "overlap"),
                                (bundle([("gfx900", b"junk")]), "no code object"), (compressed(3, whole, 2**40), "2 GiB"),
                                (compressed(2, whole, 2**31 - 1), "header says"), (compressed(2, whole, 100), "damaged"),
                                (compressed(2, whole)[:-9], "cut short"), (compressed(3, compressed(3, whole)), "header says"),
                                (b"CCOB\x09\0\0\0" + bytes(40), "version 9"), (b"!<arch>\njunk", "damaged"), (b"\0\1\2", "binary data")):
            with self.subTest(reason, size=len(content)):
                self.refuse("k.bin", content, f"({reason})")

    def test_words_that_crash_llvm_are_no_instructions(self):
        for gpu, words in [("gfx900", "0x7e0002f9, 0x00060700"),  # SDWA with a reserved dst_sel,
                           ("gfx900", "0x7e0002f9, 0x00070600"),  # ... src0_sel,
                           ("gfx900", "0x020000f9, 0x07060600"),  # ... src1_sel,
                           ("gfx900", "0x7e0002f9, 0x00061e00"),  # ... and dst_unused.
                           ("gfx950", "0xd3ae0401, 0x000008d0"),  # F8F6F4 with factors that are no vector registers.
                           ("gfx950", "0xd3ac0000, 0x00020100, 0xd3ad0404, 0xe2019601"),
                           ("gfx1250", "0xcc33007c, 0x10000a00"),
                           ("gfx1201", "0xbe994fff, 0xbf800000"),  # A barrier named by a literal.
                           ("gfx1250", "0xbe8057ff, 0xbf800000")]:
            with self.subTest(gpu=gpu, words=words):
                code = self.assemble("k", gpu, f".globl k\n.type k,@function\nk:\n.long {words}\ns_endpgm\n")
                self.assertIn("unchecked", [finding["rule"] for finding in self.findings((1, 3), code)])
                self.assertIn(".long", self.run_tool(0, "disassemble", code).stdout)

    def test_random_damage_never_ends_the_run(self):
        self.assemble("k", "gfx900", kernel("k", LOAD + USE), "-g")
        chance = random.Random(1)
        originals = [(self.folder / name).read_bytes() for name in ("k.o", "k.co")]
        for index in range(400):
            data = bytearray(originals[index % 2])
            for _ in range(4):
                data[chance.randrange(4, len(data))] = chance.choice((0, 1, 127, 255, chance.randrange(256)))
            self.write(f"damaged/{index}", bytes(data))
        report = self.json(2, "verify-waits", "damaged")
        self.assertGreater(len(report["errors"]), 20)
        self.assertGreater(len(report["files"]), 200)


class FailedWriteTest(BlackBoxTest):
    def test_a_full_disk_leaves_the_file_as_it_was(self):
        path = self.write("k.s", FAULTY)
        self.assertIn("k.s: error: cannot be written",
                      self.run_tool(2, "fix-waits", "--in-place", "k.s", preexec_fn=limit(resource.RLIMIT_FSIZE, 50)).stderr)
        self.assertEqual((path.read_text(), os.listdir(self.folder)), (FAULTY, ["k.s"]))
        self.assertIn("No space left", self.run_tool(2, "fix-waits", "k.s", "-o", "/dev/full").stderr)

    def test_a_closed_pipe_is_an_error_and_no_signal(self):
        path = self.write("k.s", FAULTY)
        reader, writer = os.pipe()
        os.close(reader)
        for command in ("verify-waits", "fix-waits", "simulate"):
            self.assertEqual(subprocess.run([WAVECNT, command, path], stdout=writer, stderr=subprocess.DEVNULL).returncode, 2)
        os.close(writer)

    def test_a_kill_leaves_the_old_file_or_the_new(self):
        text = FAULTY + ("; " + "x" * 1000 + "\n") * 20000
        path = self.write("k.s", text)
        repaired = self.run_tool(0, "fix-waits", "k.s").stdout
        with subprocess.Popen([WAVECNT, "fix-waits", "--in-place", path], stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and len(os.listdir(self.folder)) == 1 and path.stat().st_size == len(text):
                pass
            run.send_signal(signal.SIGKILL)
        self.assertTrue(path.read_text() in (text, repaired))


if __name__ == "__main__":
    unittest.main()
