"""Matrix instructions against NumPy, with one or more of each layout. The numbers are small, so every sum is exact.

A layout is written here as the manuals draw it: for a lane and an item, which element lies there.
"""
import re
import unittest

import numpy as np

from black_box import BlackBoxTest
from matrix_kernel import pack, run_instructions

RANDOM = np.random.default_rng(1)
# Bits, fraction bits and bias.
SMALL_FLOATS = {"fp8": (8, 3, 7), "bf8": (8, 2, 15), "fp8z": (8, 3, 8), "bf8z": (8, 2, 16), "fp6": (6, 3, 1), "bf6": (6, 2, 3),
                "fp4": (4, 1, 1), "f16": (16, 10, 15), "bf16": (16, 7, 127), "f32": (32, 23, 127), "f64": (64, 52, 1023)}


def encode(values, kind):
    """Packs whole numbers that the type holds exactly."""
    if kind not in SMALL_FLOATS:
        return pack(values.astype(np.int64), int(kind[1:]))
    bits, fraction_bits, bias = SMALL_FLOATS[kind]
    fraction, exponent = np.frexp(np.abs(values.astype(float)))
    codes = (exponent.astype(np.int64) + bias - 2 << fraction_bits) + np.ldexp(fraction, fraction_bits + 1).astype(np.int64)
    return pack(np.where(values == 0, 0, codes).astype(np.uint64) | (values < 0).astype(np.uint64) << np.uint64(bits - 1), bits)


def numbers(kind, *shape):
    if kind in ("i8", "u8", "i4", "u4"):
        span = 1 << int(kind[1])
        return RANDOM.integers(span, size=shape) - (span // 2 if kind[0] == "i" else 0)
    return RANDOM.integers(-3, 4, size=shape)


class Product:
    """D = A * B + C for a statement, with A by [block, row, k] and B by [block, column, k]."""

    def __init__(self, statement, kinds, lanes=64, blocks=1):
        self.statement, self.lanes, self.blocks = statement, lanes, blocks
        self.a_kind, self.b_kind, self.c_kind = kinds.split()
        self.m, self.n, self.k = map(int, re.search(r"(\d+)x(\d+)x(\d+)", statement).groups())
        self.is_sparse = "mac_" in statement
        self.a = numbers(self.a_kind, blocks, self.m, self.k // 2 if self.is_sparse else self.k)
        self.b = numbers(self.b_kind, blocks, self.n, self.k)
        self.c = numbers(self.c_kind, blocks, self.m, self.n)
        self.dense_a = self.a
        if self.is_sparse:
            self.indices = np.sort(RANDOM.random((1, self.m, self.k // 4, 4)).argsort()[..., :2]).reshape(self.a.shape)
            self.dense_a = np.zeros((1, self.m, self.k), int)
            np.put_along_axis(self.dense_a, np.arange(self.k // 2) // 2 * 4 + self.indices, self.a, 2)
        self.operands = {}

    def spread(self, matrix, run=None, lanes=None):
        """The groups of lanes take turns at runs of k."""
        blocks, rows, depth = matrix.shape
        groups = (lanes or self.lanes) // (blocks * rows)
        run = run or depth // groups
        item, lane = np.ogrid[:depth // groups, :self.lanes]
        return matrix[lane // rows % blocks, lane % rows, (item // run * groups + lane // (rows * blocks) % groups) * run + item % run]

    def finish(self, where, a=None, b=None, d=None):
        """`where` gives the block and row for an item and a lane of D."""
        item, lane = np.ogrid[:self.c.size // self.lanes, :self.lanes]
        place = (*where(item, lane), lane % self.n)
        d = self.dense_a @ self.b.transpose(0, 2, 1) + self.c if d is None else d
        self.operands.update(a=encode(self.spread(self.a) if a is None else a, self.a_kind),
                             b=encode(self.spread(self.b) if b is None else b, self.b_kind), c=encode(self.c[place], self.c_kind))
        self.expected = encode(d[place], self.c_kind)
        return self


def mfma_32(item, lane):
    return item // 16, item % 16 // 4 * 8 + lane // 32 * 4 + item % 4


def mfma_16(item, lane):
    return item // 4, lane // 16 * 4 + item % 4


def mfma_4(item, lane):
    return lane // 4, item


def wmma_32(item, lane):
    return 0, item // 8 * 16 + lane // 16 * 8 + item % 8


def wmma_64(item, lane):
    return 0, lane // 16 % 2 * 8 + lane // 32 * 4 + item


def dense(name, kinds, lanes=64, blocks=1, options=""):
    return Product(f"v_{name} {{c}}, {{a}}, {{b}}, {{c}} {options}", kinds, lanes, blocks)


def sparse(name, kinds, lanes=64, options="", index_shift=0):
    product = Product(f"v_{name} {{c}}, {{a}}, {{b}}, {{x}} {options}", kinds, lanes)
    product.operands["x"] = pack(product.spread(product.indices), 2) << index_shift
    return product


def scaled_result(product, a_scales, b_scales):
    block = product.k // a_scales.shape[2]
    return (product.a * a_scales.repeat(block, 2)) @ (product.b * b_scales.repeat(block, 2)).transpose(0, 2, 1) + product.c


class MatrixTest(BlackBoxTest):
    def check(self, gpu, *products):
        results = run_instructions(self, gpu, products[0].lanes, [(product.statement, product.operands) for product in products])
        for product, result in zip(products, results):
            with self.subTest(product.statement):
                np.testing.assert_array_equal(result, product.expected)

    def test_mfma_shapes(self):
        self.check("gfx908", dense("mfma_f32_32x32x2bf16", "bf16 bf16 f32", blocks=2).finish(mfma_32),
                   dense("mfma_i32_4x4x4i8", "i8 i8 i32", blocks=16).finish(mfma_4))
        self.check("gfx90a", dense("mfma_f32_16x16x4bf16_1k", "bf16 bf16 f32", blocks=4).finish(mfma_16))
        self.check("gfx942", dense("mfma_f32_32x32x8_f16", "f16 f16 f32").finish(mfma_32),
                   dense("mfma_f32_16x16x4_f32", "f32 f32 f32").finish(mfma_16),
                   dense("mfma_f32_16x16x8_xf32", "f32 f32 f32").finish(mfma_16),
                   dense("mfma_f32_16x16x32_fp8_bf8", "fp8z bf8z f32").finish(mfma_16),
                   dense("mfma_f64_4x4x4_4b_f64", "f64 f64 f64", blocks=4).finish(lambda item, lane: (lane // 4 % 4, lane // 16)))
        self.check("gfx950", dense("mfma_f32_16x16x32_fp8_bf8", "fp8 bf8 f32").finish(mfma_16),
                   dense("mfma_i32_32x32x32_i8", "i8 i8 i32").finish(mfma_32))

    def test_mfma_modifiers(self):
        shared = dense("mfma_f32_16x16x1_4b_f32", "f32 f32 f32", blocks=4, options="cbsz:1 abid:1 blgp:3")
        shared.finish(mfma_16, d=shared.a[[1, 1, 3, 3]] @ shared.b[[1, 2, 3, 0]].transpose(0, 2, 1) + shared.c)
        negated = dense("mfma_f64_16x16x4_f64", "f64 f64 f64", options="neg:[1,0,1]")
        negated.c += 100  # So that no zero has a sign.
        negated.finish(lambda item, lane: (0, item * 4 + lane // 16), d=-negated.a @ negated.b.transpose(0, 2, 1) - negated.c)
        constant = Product("v_mfma_f32_16x16x16_f16 {c}, {a}, {b}, 2.0", "f16 f16 f32")
        constant.finish(mfma_16, d=constant.a @ constant.b.transpose(0, 2, 1) + 2)
        self.check("gfx942", shared, negated, constant)

    def test_denormal_factors_are_flushed_on_gfx90a_alone(self):
        operands = {"a": np.full((2, 64), 0x00010001), "b": np.full((2, 64), 0x3c003c00), "c": np.zeros((4, 64))}
        for gpu, expected in ("gfx90a", 0), ("gfx942", 2 ** -20):
            result, = run_instructions(self, gpu, 64, [("v_mfma_f32_16x16x16f16 {c}, {a}, {b}, {c}", operands)])
            np.testing.assert_array_equal(result.view(np.float32), expected)

    def test_smfmac(self):
        self.check("gfx942", sparse("smfmac_f32_16x16x32_f16", "f16 f16 f32", options="abid:2", index_shift=16).finish(mfma_16),
                   sparse("smfmac_i32_32x32x32_i8", "i8 i8 i32", options="cbsz:1 abid:1").finish(mfma_32))
        wide = sparse("smfmac_f32_32x32x32_bf16", "bf16 bf16 f32", options="abid:1", index_shift=16)
        narrow = sparse("smfmac_f32_16x16x128_fp8_fp8", "fp8 fp8 f32")
        self.check("gfx950", wide.finish(mfma_32, b=wide.spread(wide.b, 8)), narrow.finish(mfma_16, b=narrow.spread(narrow.b, 16)))

    def test_mfma_with_chosen_formats_and_scales(self):
        mixed = dense("mfma_f32_32x32x64_f8f6f4", "bf6 bf8 f32", options="cbsz:3 blgp:1")
        scaled = Product("v_mfma_scale_f32_16x16x128_f8f6f4 {c}, {a}, {b}, {c}, {x}, {y} op_sel:[1,0,0] op_sel_hi:[0,1,0] blgp:4",
                         "fp8 fp4 f32")
        a_powers, b_powers = RANDOM.integers(4, size=(2, 1, 16, 4))
        # Neither scale would leave its factor in a float's range.
        scaled.operands.update(x=scaled.spread(a_powers + 251) << 8, y=scaled.spread(b_powers + 3) << 16)
        self.check("gfx950", mixed.finish(mfma_32, b=mixed.spread(mixed.b, 16)),
                   scaled.finish(mfma_16, a=scaled.spread(scaled.a, 16), d=scaled_result(scaled, 2 ** a_powers, 2 ** b_powers)))

    def test_gfx11(self):
        def finish(product, **given):
            groups = product.lanes // 16
            return product.finish(lambda item, lane: (0, item * groups + lane // 16), a=product.spread(product.a, lanes=16),
                                  b=product.spread(product.b, lanes=16), **given)

        for lanes in 32, 64:
            constant = Product("v_wmma_f32_16x16x16_bf16 {c}, {a}, {b}, -4.0", "bf16 bf16 f32", lanes)
            upper = finish(dense("wmma_f16_16x16x16_f16", "f16 f16 f32", lanes, options="op_sel:[0,0,1]"))
            upper.operands["c"], upper.expected = (
                np.ascontiguousarray(words).view(np.float32).astype(np.float16).view(np.uint16).astype(np.uint32) << 16 | 0x1234
                for words in (upper.operands["c"], upper.expected))
            self.check("gfx1100", finish(constant, d=constant.a @ constant.b.transpose(0, 2, 1) - 4), upper,
                       finish(dense("wmma_i32_16x16x16_iu4", "i4 u4 i32", lanes, options="neg_lo:[1,0,0]")))

    def test_gfx12(self):
        for lanes, where in (32, wmma_32), (64, wmma_64):
            signs = dense("wmma_f32_16x16x16_f16", "f16 f16 f32", lanes, options="neg_lo:[1,0,1] neg_hi:[0,0,1]")
            signs.c -= 200
            signs.finish(where, d=signs.a * np.resize([-1, 1], 16) @ signs.b.transpose(0, 2, 1) - abs(signs.c))
            clamped = dense("wmma_i32_16x16x16_iu8", "u8 u8 i32", lanes, options="clamp")
            clamped.c += 2 ** 31 - 260000
            clamped.finish(where, d=np.minimum(clamped.a @ clamped.b.transpose(0, 2, 1) + clamped.c, 2 ** 31 - 1))
            nibbles = dense("wmma_i32_16x16x16_iu4", "u4 i4 i32", lanes, options="neg_lo:[0,1,0]")
            nibbles.finish(where, a=nibbles.spread(nibbles.a, lanes=32), b=nibbles.spread(nibbles.b, lanes=32))
            self.check("gfx1200", signs, clamped, nibbles, dense("wmma_bf16_16x16x16_bf16", "bf16 bf16 bf16", lanes).finish(where),
                       dense("wmma_f32_16x16x16_bf8_fp8", "bf8 fp8 f32", lanes).finish(where),
                       sparse("swmmac_f16_16x16x32_f16", "f16 f16 f16", lanes, "index_key:1", 512 // lanes).finish(where))

    def test_gfx1250(self):
        tall = dense("wmma_f32_32x16x128_f4", "fp4 fp4 f32", 32)
        tall.finish(wmma_32, a=np.vstack([tall.spread(half, 32) for half in np.split(tall.a, 2, 1)]), b=tall.spread(tall.b, 32))
        thin = sparse("swmmac_i32_16x16x128_iu8", "u8 u8 i32", 32)
        thin.finish(wmma_32, a=thin.spread(thin.a, 16), b=thin.spread(thin.b, 32))
        scaled = Product("v_wmma_scale16_f32_16x16x128_f8f6f4 {c}, {a}, {b}, {c}, {x}, {y} matrix_b_fmt:MATRIX_FMT_FP4"
                         " matrix_a_scale:MATRIX_SCALE_ROW1 matrix_b_scale_fmt:MATRIX_SCALE_FMT_E4M3", "fp8 fp4 f32", 32)
        a_powers, b_scales = RANDOM.integers(1, 4, size=(2, 1, 16, 8))
        scaled.operands.update(x=pack(np.pad(a_powers[0].T + 127, ((0, 0), (16, 0))), 8),
                               y=encode(np.pad(b_scales[0].T, ((0, 0), (0, 16))), "fp8"))
        scaled.finish(wmma_32, scaled.spread(scaled.a, 16), scaled.spread(scaled.b, 32), scaled_result(scaled, 2 ** a_powers, b_scales))
        mixed = dense("wmma_f32_16x16x128_f8f6f4", "fp6 fp8 f32", 32, options="matrix_a_fmt:MATRIX_FMT_FP6")
        mixed.finish(wmma_32, mixed.spread(mixed.a, 32), mixed.spread(mixed.b, 16))
        self.check("gfx1250", tall, thin, scaled, mixed, dense("wmma_f32_16x16x4_f32", "f32 f32 f32", 32).finish(wmma_32),
                   dense("wmma_f16_16x16x64_fp8_bf8", "fp8 bf8 f16", 32).finish(wmma_32))

    def test_undefined_setting_is_not_run(self):
        product = dense("mfma_f32_32x32x1_2b_f32", "f32 f32 f32", blocks=2, options="cbsz:2").finish(mfma_32)
        run_instructions(self, "gfx942", 64, [(product.statement, product.operands)], status=(1, 2, 3))
        self.assertIn("[unchecked]", self.last_run.stdout + self.last_run.stderr)


if __name__ == "__main__":
    unittest.main()
