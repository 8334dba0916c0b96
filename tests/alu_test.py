"""What compilers seldom ask of the ALU, through `wavecnt run`. The expected values are NumPy's, or worked out here."""
import unittest

import numpy as np

from black_box import BlackBoxTest
from launched_kernel import kernel

NEAREST, UP, DOWN, TOWARD_ZERO = range(4)
OLD = 0xaaaabbbb


def words(values):
    """Floats give their bits."""
    values = np.asarray(values)
    return values.view(f"u{values.itemsize}").astype(np.uint32) if values.dtype.kind == "f" else values.astype(np.uint32)


def rounded(exact, kind, mode):
    with np.errstate(over="ignore"):
        nearest = exact.astype(kind)
        below = np.where(nearest > exact, np.nextafter(nearest, kind(-np.inf)), nearest)
        above = np.where(nearest < exact, np.nextafter(nearest, kind(np.inf)), nearest)
    return [nearest, above, below, np.where(exact > 0, below, above)][mode]


def small_floats(exponent_bits, fraction_bits, bias):
    """The value of each code, if none were a NaN or an infinity."""
    codes = np.arange(2 << exponent_bits + fraction_bits)
    exponent, fraction = codes >> fraction_bits & (1 << exponent_bits) - 1, codes & (1 << fraction_bits) - 1
    magnitude = (fraction / 2**fraction_bits + (exponent > 0)) * 2.0**(np.maximum(exponent, 1) - bias)
    return np.where(codes < len(codes) // 2, magnitude, -magnitude).astype(np.float32)


class AluTest(BlackBoxTest):
    def check(self, gpu, inputs, cases, fields=""):
        """`inputs` go into v1 and on, repeated to fill the wave. Each case is some code, and what it leaves in v8, which was OLD."""
        lanes = 64 if gpu.startswith("gfx9") else 32
        waits = "s_waitcnt 0" if gpu < "gfx12" or lanes == 64 else "s_wait_idle"
        body = f"s_load_dwordx4 s[4:7], s[0:1], 0\nv_lshlrev_b32 v20, 2, v0\n{waits}\n"
        body += "".join(f"global_load_dword v{n + 1}, v20, s[4:5] offset:{4 * lanes * n}\n" for n in range(len(inputs)))
        for code, _ in cases:
            body += f"{waits}\nv_mov_b32 v8, {OLD}\ns_nop 4\n{code}\ns_nop 4\nglobal_store_dword v20, v8, s[6:7]\n{waits}\n"
            body += f"s_add_u32 s6, s6, {4 * lanes}\ns_addc_u32 s7, s7, 0\n"
        self.write("k.s", kernel(body, gpu, lanes, fields=fields).replace(".wavefront_size: 64", f".wavefront_size: {lanes}"))
        self.write("a.bin", b"".join(np.resize(words(values), lanes).tobytes() for values in inputs))
        report = self.json((0, 1), "run", "k.s", "--grid", "1", "--buffer", "a=a.bin", "--buffer", f"b=zeros:{4 * lanes * len(cases)}",
                           "--save", "b=b.bin")
        self.assertEqual([finding for file in report["files"] for finding in file["findings"]], [])
        for (code, expected), stored in zip(cases, np.fromfile(self.folder / "b.bin", np.uint32).reshape(-1, lanes), strict=True):
            with self.subTest(gpu=gpu, code=code):
                self.assertEqual([hex(word) for word in stored], [hex(word) for word in np.resize(words(expected), lanes)])

    def test_rounding_modes(self):
        random = np.random.default_rng(1)
        a, b = (random.uniform(-300, 300, 64).astype(np.float32) for _ in range(2))
        whole = random.integers(0, 2**32, 64) * (np.arange(64) > 0)
        halves = a.astype(np.float16), b.astype(np.float16)
        exact = a.astype(float) * b
        cases = []
        for mode in range(4):
            single, half = (f"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), {mode << shift}\ns_nop 4\n" for shift in (0, 2))
            cases += [(single + "v_mul_f32 v8, v1, v2", rounded(exact, np.float32, mode)),
                      (half + "v_mul_f32 v8, v1, v2", a * b),
                      (single + "v_fma_f32 v8, v1, v2, 1.0", rounded(exact + 1, np.float32, mode)),
                      (single + "v_cvt_f32_u32 v8, v3", rounded(whole.astype(float), np.float32, mode)),
                      (single + "v_cvt_f32_ubyte1 v8, v3", (whole >> 8 & 255).astype(np.float32)),
                      (half + "v_cvt_f16_u16 v8, v3", rounded((whole & 0xffff).astype(float), np.float16, mode)),
                      (single + "v_rndne_f32 v8, v1", np.rint(a)),
                      (half + "v_cvt_f16_f32 v8, v1", rounded(a.astype(float), np.float16, mode)),
                      (half + "v_mul_f16 v8, v4, v5", rounded(halves[0].astype(float) * halves[1], np.float16, mode)),
                      (half + "v_cvt_pkrtz_f16_f32 v8, v1, 0", rounded(a.astype(float), np.float16, TOWARD_ZERO))]
        self.check("gfx942", [a, b, whole, *halves], cases)

    def test_denormal_modes(self):
        for mode in range(4):
            reads, writes = mode & 1, mode >> 1
            self.check("gfx90a", [[0x80400000], [0x00800000], [0x0200], [0x8400]], [
                ("v_mul_f32 v8, 2.0, v1", [0x80800000 if reads else 0x80000000]),
                ("v_mul_f32 v8, 0.5, v2", [0x00400000 if writes else 0]),
                ("v_fma_f32 v8, v1, 2.0, 0", [0x80800000 if reads else 0]),
                ("v_mad_f32 v8, v1, 2.0, 0", [0]),
                ("v_cmp_lt_f32 vcc, v1, 0\ns_nop 4\nv_cndmask_b32 v8, 0, 1, vcc", [reads]),
                ("v_cmp_class_f32 vcc, v1, 16\ns_nop 4\nv_cndmask_b32 v8, 0, 1, vcc", [1]),
                ("v_mul_f16 v8, 2.0, v3", [0 if reads else 0x0400]),
                ("v_mul_f16 v8, 0.5, v4", [0x8000 if writes else 0x8200]),
            ], f".amdhsa_float_denorm_mode_32 {mode}\n.amdhsa_float_denorm_mode_16_64 {3 - mode}")

    def test_clamp_and_output_modifier(self):
        inputs = [np.float32([0.125, 3, -1, np.nan]), [0x7fc00000, 0x7f800001], np.float32([65520, -1e9, np.inf, 1])]
        self.check("gfx942", inputs, [
            ("v_add_f32 v8, v1, v1 clamp", np.float32([0.25, 1, 0, 0])),
            ("v_add_f32 v8, 1.0, 1.0 mul:4", np.float32([2])),
            ("v_max_f32 v8, 1.0, v2", [0x3f800000, 0x7fc00001]),
            ("v_cvt_f16_f32 v8, v3", [0x7c00, 0xfc00, 0x7c00, 0x3c00]),
            ("v_sub_u32 v8, 3, v0 clamp", [3, 2, 1] + [0] * 61)])
        self.check("gfx942", inputs, [
            ("v_add_f32 v8, v1, v1 clamp", np.float32([0.25, 1, 0, np.nan])),
            ("v_add_f32 v8, 1.0, 1.0 mul:4", np.float32([8])),
            ("v_max_f32 v8, 1.0, v2", [0x3f800000]),
            ("v_cvt_f16_f32 v8, v3", [0x7bff, 0xfbff, 0x7c00, 0x3c00]),
        ], ".amdhsa_ieee_mode 0\n.amdhsa_dx10_clamp 0\n.amdhsa_fp16_overflow 1")
        self.check("gfx1200", inputs, [("v_add_f32 v8, -|v1|, 1.0 clamp div:2", np.float32([0.4375, 0, 0, 0]))])

    def test_the_other_half(self):
        self.check("gfx900", [[0x00050003]], [
            ("v_add_u16 v8, v1, v1", [6]),
            ("v_mad_legacy_u16 v8, v1, v1, v1", [12]),
            ("v_mad_u16 v8, v1, v1, v1 op_sel:[1,0,0,0]", [0xaaaa0012]),
            ("v_mad_u16 v8, v1, v1, v1 op_sel:[0,0,1,1]", [0x000ebbbb]),
            ("v_pk_sub_i16 v8, v1, v1 op_sel:[0,1] op_sel_hi:[1,0]", [0x0002fffe])])
        self.check("gfx1030", [[0x3c004000]], [("v_add_f16 v8, v1, v1", [0xaaaa4400])])
        self.check("gfx1100", [[0x3c004000]], [("v_add_f16 v8.h, v1.l, v1.h", [0x4200bbbb]), ("v_swap_b16 v8.l, v8.h", [0xbbbbaaaa])])

    def test_constants(self):
        self.check("gfx942", [[1], np.float32([3]), [0x40004200]], [
            ("v_add_u16 v8, 1.0, v1", [1]),
            ("v_add_u16 v8, 0x3c00, v1", [0x3c01]),
            ("v_mad_u32_u16 v8, 1.0, v1, 0 op_sel:[1,0,0,0]", [0x3f80]),
            ("v_cmp_class_f16 vcc, -1.0, v0\ns_nop 4\nv_cndmask_b32 v8, 0, 1, vcc", np.arange(64) >> 3 & 1),
            ("v_pk_add_f16 v8, v3, 1.0", [0x40004400]),
            ("v_fma_mix_f32 v8, v3, 2.0, v2 op_sel_hi:[1,0,0]", np.float32([9])),
            ("v_fma_mix_f32 v8, v3, 2.0, v2 op_sel:[1,0,0] op_sel_hi:[1,1,0]", np.float32([7]))])
        self.check("gfx1100", [[1]], [("v_add_nc_u16 v8.l, 1.0, v1.l", [0xaaaa0001]), ("v_add_nc_u16 v8.l, 0x3c00, v1.l", [0xaaaa3c01])])

    def test_a_small_constant_is_not_the_code_of_a_source(self):
        for constant in (0x80, 0xa8, 0xf2, 0xff):  # 0xa8 is 1e-5 as a half.
            codes = [f"v_fmaak_f32 v8, 0, v1, {constant}", f"v_fmamk_f32 v8, 1.0, {constant}, v1",
                     f"v_fmaak_f32 v8, {constant}, v1, {constant}", f"v_mov_b32 v8, 0\nv_fmaak_f16 v8, 0, v1, {constant}",
                     f"v_dual_fmaak_f32 v8, 0, v1, {constant} :: v_dual_mov_b32 v9, v2"]
            self.check("gfx1100", [[0]], [(code, [constant]) for code in codes], fields=".amdhsa_float_denorm_mode_32 3\n")

    def test_sdwa(self):
        self.check("gfx900", [[0x12f45678], [0xbc004000]], [
            ("v_mov_b32_sdwa v8, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3", [0xaaaa12bb]),
            ("v_mov_b32_sdwa v8, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2", [0xfffff400]),
            ("v_mov_b32_sdwa v8, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_2", [0x00f40000]),
            ("v_add_u32_sdwa v8, sext(v1), v1 dst_sel:DWORD src0_sel:BYTE_2 src1_sel:WORD_0", [0x566c]),
            ("v_mul_f16_sdwa v8, |v2|, -v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_0", [0xc000bbbb])])

    def test_dpp(self):
        lane = np.arange(64)
        place, even = lane % 16, "s_mov_b32 exec_lo, 0x55555555\ns_nop 4\n{}\ns_mov_b32 exec_lo, -1"
        moves = [("quad_perm:[1,2,3,0]", lane & ~3 | lane + 1 & 3), ("row_shl:3", np.where(place < 13, lane + 3, OLD)),
                 ("row_shr:2 bound_ctrl:1", np.where(place >= 2, lane - 2, 0)), ("row_ror:5", lane - place + (place - 5) % 16),
                 ("wave_shr:1", np.where(lane > 0, lane - 1, OLD)), ("wave_rol:1", (lane + 1) % 64),
                 ("row_mirror bank_mask:0x2", np.where(place // 4 == 1, lane - place + 15 - place, OLD)),
                 ("row_half_mirror", lane - lane % 8 + 7 - lane % 8), ("row_newbcast:4", lane - place + 4),
                 ("row_bcast:15 row_mask:0xa", np.where(lane & 16, lane - place - 1, OLD)),
                 ("row_bcast:31 row_mask:0xc", np.where(lane >= 32, 31, OLD))]
        self.check("gfx942", [lane], [(f"v_mov_b32_dpp v8, v1 {control}", expected) for control, expected in moves])
        lane = lane[:32]
        self.check("gfx1100", [lane], [
            ("v_sub_nc_u32_dpp v8, v1, v0 row_xmask:5", (lane ^ 5) - lane),
            ("v_mov_b32_dpp v8, v1 dpp8:[7,6,5,4,3,2,1,0]", lane ^ 7),
            (even.format("v_mov_b32_dpp v8, v1 row_xmask:1"), [OLD]),
            (even.format("v_mov_b32_dpp v8, v1 row_xmask:1 bound_ctrl:1"), [0, OLD]),
            (even.format("v_mov_b32_dpp v8, v1 row_xmask:1 fi:1"), np.where(lane % 2, OLD, lane + 1)),
            (even.format("v_mov_b32_dpp v8, v1 dpp8:[1,1,1,1,1,1,1,1]"), [0, OLD]),
            (even.format("v_mov_b32_dpp v8, v1 dpp8:[1,1,1,1,1,1,1,1] fi:1"), np.where(lane % 2, OLD, lane & ~7 | 1))])

    def test_moves_between_lanes(self):
        lane = np.arange(64)
        self.check("gfx950", [lane], [
            ("v_mov_b32 v9, v1\ns_nop 4\nv_permlane16_swap_b32 v8, v9", np.where(lane & 16, lane - 16, OLD)),
            ("v_mov_b32 v9, v1\ns_nop 4\nv_permlane32_swap_b32 v9, v8", np.where(lane < 32, lane + 32, OLD)),
            ("v_readlane_b32 s10, v1, 41\ns_nop 4\nv_writelane_b32 v8, s10, 3", np.where(lane == 3, 41, OLD))])
        lane = lane[:32]
        self.check("gfx1250", [lane], [
            ("s_mov_b32 s10, 0x89abcdef\nv_permlanex16_b32 v8, v1, s10, 0x01234567", lane ^ 31),
            ("v_permlane_up_b32 v8, v1, 3, 8", np.where(lane % 8 >= 3, lane - 3, lane)),
            ("v_permlane_xor_b32 v8, v1, 5, 8", lane ^ 5)])

    def test_both_halves_read_before_either_writes(self):
        self.check("gfx1100", [[5]], [("v_mov_b32 v9, v1\nv_dual_mov_b32 v9, v8 :: v_dual_mov_b32 v8, v9", [5])])
        self.check("gfx942", [np.float32([3])], [
            ("v_mov_b32 v10, v1\nv_mov_b32 v11, 2.0\nv_pk_mul_f32 v[10:11], v[10:11], v[10:11] op_sel:[1,1] op_sel_hi:[0,0] neg_hi:[1,0]\n"
             "s_nop 4\nv_add_f32 v8, v10, v11", np.float32([-5]))])

    def test_eight_bit_floats(self):
        for gpu, name, values in [("gfx942", "fp8", small_floats(4, 3, 8)), ("gfx942", "bf8", small_floats(5, 2, 16)),
                                  ("gfx950", "fp8", small_floats(4, 3, 7)), ("gfx1200", "bf8", small_floats(5, 2, 15))]:
            codes = np.resize(np.arange(1, 120, 7) + np.arange(17) % 2 * 128, 32)
            halfway = (values[codes] + values[codes + 1]) / 2
            third_byte = "byte_sel:2" if gpu == "gfx1200" else "src0_sel:BYTE_2"
            to_second_byte = "byte_sel:1" if gpu == "gfx1200" else "op_sel:[0,0,1,0]"
            self.check(gpu, [codes << 16, values[codes], halfway], [
                (f"v_cvt_f32_{name} v8, v1 {third_byte}", values[codes]),
                (f"v_cvt_pk_{name}_f32 v8, v2, v3 op_sel:[0,0,1]", (codes + 1 & ~1) << 24 | codes << 16 | 0xbbbb),
                (f"v_cvt_sr_{name}_f32 v8, v3, 0 {to_second_byte}", 0xaaaa00bb | codes << 8),
                (f"v_cvt_sr_{name}_f32 v8, v3, -1", 0xaaaabb00 | codes + 1)])
        self.check("gfx942", [np.float32([1000, -0.0])], [("v_cvt_pk_fp8_f32 v8, v1, 0", [0xaaaa0080, 0xaaaa0000])])
        self.check("gfx942", [np.float32([-1000])], [("v_cvt_pk_fp8_f32 v8, v1, 0", [0xaaaa00ff])], ".amdhsa_fp16_overflow 1")

    def test_scaled_conversions(self):
        fp4, fp6, codes = small_floats(2, 1, 1), small_floats(2, 3, 1), np.arange(64)
        self.check("gfx950", [codes % 16 << 20, fp4[codes % 16] * 4, codes << 30, codes >> 2], [
            ("v_cvt_scalef32_pk_f32_fp4 v[10:11], v1, 0.5 op_sel:[0,1,0]\ns_nop 4\nv_mov_b32 v8, v11", fp4[codes % 16] / 2),
            ("v_cvt_scalef32_pk_fp4_f32 v8, v2, -4.0, 4.0 op_sel:[0,0,1,1]", 0xa0aabbbb | codes % 16 << 24),
            ("v_mov_b32 v22, v3\nv_mov_b32 v23, v4\nv_mov_b64 v[24:25], 0\nv_mov_b64 v[26:27], 0\n"
             "v_cvt_scalef32_pk32_f16_fp6 v[4:19], v[22:27], 2.0\ns_nop 4\nv_lshrrev_b32 v8, 16, v6", (fp6 * 2).astype(np.float16))])
        lane = codes[:32]
        self.check("gfx1250", [lane % 16 << 8, 0x7f000000 | 100 + lane << 16], [
            ("v_cvt_scale_pk8_f32_fp4 v[10:17], v1, v2 scale_sel:3\nv_mov_b32 v8, v12",
             (fp4[lane % 16] * np.where(lane < 16, 2.0**(lane + 116 - 127), 1)).astype(np.float32))])

    def test_negative_offsets(self):
        for gpu in ("gfx900", "gfx1030", "gfx1100", "gfx1200"):
            waits = "s_wait_idle" if gpu == "gfx1200" else "s_waitcnt 0"
            self.check(gpu, [np.arange(64)], [
                (f"v_or_b32 v9, 2048, v20\nglobal_load_dword v8, v9, s[4:5] offset:-2048\n{waits}", np.arange(64))])

    def test_a_form_that_is_not_known_is_unchecked(self):
        text = kernel("v_cvt_f32_fp8 v1, v0 clamp", "gfx1250", 32).replace(".wavefront_size: 64", ".wavefront_size: 32")
        self.write("k.s", text)
        report = self.json(3, "run", "k.s", "--grid", "1")
        self.assertEqual([finding["rule"] for finding in report["files"][0]["findings"]], ["unchecked"])


if __name__ == "__main__":
    unittest.main()
