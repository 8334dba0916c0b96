"""The lanes' arithmetic against the host's: clang compiles the same random expressions for both.

EXPRESSIONS sets how many are tried on each GPU, and SEED which.
"""
import os
import random
import sys
import unittest

from black_box import BlackBoxTest
from random_expressions import GPUS, PRELUDE, Expressions

COUNT = int(os.environ.get("EXPRESSIONS", "24"))
SEED = int(os.environ.get("SEED", "0"))
THREADS = 128


def body(choices):
    expressions = Expressions(choices)
    result = expressions.make(choices.randrange(2, 5))
    return " ".join(expressions.lines) + f" u32 r = (u32){result} ^ (u32)((u64){result} >> 32);"


class LaneSemanticsTest(BlackBoxTest):
    def on_host(self, bodies, arguments):
        functions = "".join(f"u32 k{n}(u32 t, u32 a, u32 b, u32 c, u64 w) {{ {text} return r; }}\n" for n, text in enumerate(bodies))
        given = ", ".join(f"{value}ul" for value in arguments)
        calls = "".join(f'for (u32 t = 0; t < {THREADS}; ++t) printf("%u ", k{n}(t, {given}));\n' for n in range(len(bodies)))
        self.write("host.c", f"int printf(const char*, ...);{PRELUDE}{functions}int main() {{ {calls} }}")
        self.call("clang-22", "-w", "host.c", "-o", "host")
        values = [int(word) for word in self.call("./host").split()]
        return [values[THREADS * n:THREADS * (n + 1)] for n in range(len(bodies))]

    def compile(self, bodies, gpu):
        self.write("k.cl", PRELUDE + "".join(
            f"kernel __attribute__((reqd_work_group_size({THREADS}, 1, 1))) void k{n}(global u32* out, u32 a, u32 b, u32 c, u64 w) "
            f"{{ u32 t = __builtin_amdgcn_workitem_id_x(); {text} out[t] = r; }}\n" for n, text in enumerate(bodies)))
        name, *flags = gpu.split()
        self.call("clang-22", "-w", "-O2", "-S", "-nogpulib", "--target=amdgcn-amd-amdhsa", f"-mcpu={name}", *flags, "k.cl", "-o", "k.s")

    def known(self, bodies, expected, settings, gpu):
        """Checks every bit that is known, and counts the lanes in which all are."""
        rows = dict(line.split(" ", 1) for line in self.call(os.environ["WAVECNT_MEASURE"], "stored-values", settings, "k.s").splitlines())
        count = 0
        for n, values in enumerate(expected):
            lanes = [(0, 0) if lane == "lost" else [int(part, 16) for part in lane.split(":")] for lane in rows[f"k{n}"].split()]
            for thread, ((known, value), truth) in enumerate(zip(lanes, values, strict=True)):
                self.assertEqual(value, truth & known, f"{gpu}, k{n}, thread {thread}, with '{settings}': {bodies[n]}")
                count += known == 0xffffffff
        return count

    def test_lanes_agree_with_the_host(self):
        known = 0
        for index, gpu in enumerate(GPUS):
            choices = random.Random(SEED * 100 + index)
            bodies = [body(choices) for _ in range(COUNT)]
            arguments = [choices.randrange(1, 200), choices.getrandbits(32), choices.getrandbits(16), choices.getrandbits(63)]
            expected = self.on_host(bodies, arguments)
            self.compile(bodies, gpu)
            settings = ",".join(f"{offset}={value}" for offset, value in zip((8, 12, 16, 24), arguments))
            known += self.known(bodies, expected, settings, gpu)
            self.known(bodies, expected, "", gpu)
        total = len(GPUS) * COUNT * THREADS
        print(f"{known} of {total} stored values are known", file=sys.stderr)
        self.assertGreaterEqual(known / total, 0.99)


if __name__ == "__main__":
    unittest.main()
