"""`wavecnt run` against the host: clang compiles the same random programs for both.

PROGRAMS sets how many are tried on each GPU, and SEED which. GPUS, with commas between them, tries only those.
Read the assembly before blaming the emulator: LLVM 22 miscompiles about one program in a hundred, such as gfx1010's with SEED=0.
"""
import os
import random
import struct
import unittest

import numpy as np

import random_expressions
from black_box import BlackBoxTest
from random_programs import INPUT_BYTES, OUTPUT_WORDS, OWN_WORDS, RandomProgram, gpu_source, host_source

COUNT = int(os.environ.get("PROGRAMS", "1"))
SEED = int(os.environ.get("SEED", "1"))
EVERY_GPU = random_expressions.GPUS + ["gfx1010 -mwavefrontsize64", "gfx1200 -mwavefrontsize64"]
GPUS = os.environ["GPUS"].split(",") if "GPUS" in os.environ else EVERY_GPU
EXACT = ["-w", "-ffp-contract=off", "-fno-strict-aliasing"]


class CompiledProgramsTest(BlackBoxTest):
    def on_host(self, programs, data, arguments):
        self.write("host.c", host_source(programs, data, arguments))
        self.call("clang-22", *EXACT, "host.c", "-o", "host", "-lm")
        return [[int(word) for word in line.split()] for line in self.call("./host").splitlines()]

    def compile(self, source, gpu, level):
        self.write("k.cl", source)
        name, *flags = gpu.split()
        if name == "gfx803":
            flags.append("-mcode-object-version=4")  # With a later one, LLVM 22's functions load the apertures from address 0xc0.
        self.call("clang-22", *EXACT, level, "-S", "-nogpulib", "--target=amdgcn-amd-amdhsa", f"-mcpu={name}", *flags, "-cl-std=CL2.0",
                  "-cl-no-stdinc", "-cl-fp32-correctly-rounded-divide-sqrt", "-Xclang", "-fdenormal-fp-math-f32=ieee", "k.cl", "-o", "k.s")

    def on_emulator(self, arguments):
        settings = [word for offset, value in zip((16, 20, 24, 32), arguments) for word in ("--arg", f"{offset}={value}")]
        report = self.json((0, 1), "run", "k.s", "--grid", "1", "--buffer", f"0=zeros:{4 * OUTPUT_WORDS}", "--buffer", "8=in.bin",
                           *settings, "--save", "0=out.bin")
        self.assertEqual([finding for file in report["files"] for finding in file["findings"]], [])
        return struct.unpack(f"<{OUTPUT_WORDS}I", (self.folder / "out.bin").read_bytes())

    def test_programs_agree_with_the_host(self):
        for gpu in GPUS:
            choices = random.Random(f"{SEED} {gpu}")
            data = choices.randbytes(INPUT_BYTES)
            arguments = [choices.randrange(1, 200), choices.getrandbits(32), choices.getrandbits(16), choices.getrandbits(63)]
            programs = [RandomProgram(choices, f"k{n}") for n in range(COUNT)]
            self.write("in.bin", data)
            for program, expected in zip(programs, self.on_host(programs, data, arguments), strict=True):
                level = random.Random(program.functions).choice(["-O0", "-O1", "-O2", "-O2", "-O3", "-O3"])
                with self.subTest(gpu=gpu, program=program.name, level=level):
                    self.compile(gpu_source(program), gpu, level)
                    wrong = [f"thread {at // OWN_WORDS}, word {at % OWN_WORDS}: {value:#x}, not {truth:#x}"
                             for at, (value, truth) in enumerate(zip(self.on_emulator(arguments), expected, strict=True)) if value != truth]
                    self.assertFalse(wrong[:4], f"{len(wrong)} words differ")

    def test_quotients_are_correctly_rounded(self):
        """At every exponent, where v_div_scale, v_div_fmas and v_div_fixup have most to do."""
        choices, count = np.random.default_rng(SEED), 65536
        for kind, name in ((np.float32, "float"), (np.float64, "double")):
            size = np.dtype(kind).itemsize
            pairs = np.frombuffer(choices.bytes(2 * count * size), kind).reshape(2, count).copy()
            limits = np.finfo(kind)
            edges = [0, -0.0, np.inf, 1, 3, limits.max, limits.tiny, limits.tiny / 8, 3 * limits.smallest_subnormal]
            pairs[:, :4096] = np.where(choices.random((2, 4096)) < 0.6, choices.choice(np.array(edges, kind), (2, 4096)), pairs[:, :4096])
            self.write("in.bin", pairs.tobytes())
            with np.errstate(all="ignore"):
                expected = pairs[0] / pairs[1]
            for gpu in ("gfx942", "gfx1200"):
                self.compile(f"kernel __attribute__((reqd_work_group_size(256, 1, 1))) void k(global {name}* x) {{"
                             "unsigned n = 256 * __builtin_amdgcn_workgroup_id_x() + __builtin_amdgcn_workitem_id_x();"
                             f"x[n] /= x[n + {count}]; }}", gpu, "-O2")
                self.run_tool(0, "run", "k.s", "--grid", str(count // 256), "--buffer", "0=in.bin", "--save", "0=out.bin")
                stored = np.fromfile(self.folder / "out.bin", kind)[:count]
                np.testing.assert_array_equal(stored, expected)
                np.testing.assert_array_equal(np.signbit(stored[expected == 0]), np.signbit(expected[expected == 0]))


if __name__ == "__main__":
    unittest.main()
