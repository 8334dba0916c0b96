"""Real kernels give NumPy's results under `wavecnt run`, with no finding."""
import dataclasses
import unittest

import numpy as np

from black_box import BlackBoxTest
from compiled_kernels import TRITON_GPUS, Launch, everyday_gemm, triton_gemm, triton_locked_sum, triton_rownorm
from kernel_text import kernel

# It reaches `pointers` through the GOT, and a number in .rodata and one in .bss through those.
OWN_DATA = kernel("gfx900", """
  s_load_dwordx2 s[0:1], s[0:1], 0
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, pointers@gotpcrel32@lo+4
  s_addc_u32 s5, s5, pointers@gotpcrel32@hi+12
  s_load_dwordx2 s[6:7], s[4:5], 0
  s_waitcnt lgkmcnt(0)
  s_load_dwordx4 s[8:11], s[6:7], 0
  s_waitcnt lgkmcnt(0)
  s_load_dword s2, s[8:9], 0
  s_load_dword s3, s[10:11], 0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v2, s2
  v_mov_b32 v3, s3
  global_store_dwordx2 v0, v[2:3], s[0:1]
""", shape="none").replace(".rodata", ".rodata\nnumbers: .long 5, 77\n.p2align 6") + """
.data
.p2align 3
.globl pointers
pointers: .quad numbers + 4, zeros + 60
.bss
.p2align 2
zeros: .zero 64
"""


class CompiledKernelsTest(BlackBoxTest):
    def check(self, launch, *options, rules=(), warnings=()):
        saves = [f"--save={offset}=out{offset}.npy" for offset in launch.expected]
        file, = self.json(1 if rules else 0, "run", *launch.arguments(self.folder), *saves, *options, launch.path)["files"]
        self.assertEqual({finding["rule"] for finding in file["findings"]}, {*rules, *warnings})
        for offset, expected in launch.expected.items():
            np.testing.assert_allclose(np.load(self.folder / f"out{offset}.npy"), expected, rtol=0,
                                       atol=launch.tolerance * np.abs(expected).max())

    def test_tritons_kernels(self):
        for make in (triton_gemm, triton_rownorm, triton_locked_sum):
            for gpu in TRITON_GPUS:
                for schedule in ((), ("--worst-case",)):
                    with self.subTest(kernel=make.__name__, gpu=gpu, schedule=schedule):
                        # Triton drains no store before the barrier that precedes its unlock.
                        lacks_drain = make is triton_locked_sum and gpu.startswith("gfx9")
                        self.check(make(gpu), *schedule, warnings=["global-race"] * lacks_drain)

    def test_a_gemm_written_by_hand(self):
        for schedule in ((), ("--worst-case",), ("--seed=7",)):
            with self.subTest(schedule=schedule):
                self.check(everyday_gemm(), *schedule)

    def test_objects_linked_or_not(self):
        for gpu, launch in (("gfx942", everyday_gemm()), ("gfx950", triton_gemm("gfx950")), ("gfx1201", triton_rownorm("gfx1201"))):
            linked = self.assemble("k", gpu, launch.path.read_text())
            for path in (linked, linked.with_suffix(".o")):
                with self.subTest(gpu=gpu, path=path.name):
                    self.check(dataclasses.replace(launch, path=path))

    def test_a_kernel_finds_its_own_data(self):
        linked = self.assemble("k", "gfx900", OWN_DATA)
        for path in (linked, linked.with_suffix(".o"), linked.with_suffix(".s")):
            with self.subTest(path=path.name):
                self.check(Launch(path, ["--grid=1", "--workgroup-size=1"], {0: np.ones(2, np.int32)}, {0: np.array([77, 0])}))

    def test_a_dual_product_of_doubles(self):
        path = self.write("k.s", kernel("gfx1250", """
            s_load_b64 s[0:1], s[0:1], 0
            s_wait_kmcnt 0
            global_load_b64 v[6:7], v0, s[0:1]
            s_wait_loadcnt 0
            v_dual_mul_f64 v[20:21], v[6:7], v[6:7] :: v_dual_mov_b32 v3, v0
            global_store_b64 v3, v[20:21], s[0:1]""", shape="none").replace(".amdhsa_wavefront_size32 1", ""))
        self.check(Launch(path, ["--grid=1", "--workgroup-size=1"], {0: np.array([1.1])}, {0: np.array([1.1 * 1.1])}))


if __name__ == "__main__":
    unittest.main()
