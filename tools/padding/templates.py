"""The instructions that are paired, written as assembly. Nothing here says which pairs are hazards.

%v, %a and %s stand for a VGPR, an AGPR and an SGPR that is read, and %m for a lane mask. A capital is written.
After the letter come a width, then +N for a register that is N modulo 4, then .name. Operands of one name are one register.
@l and @h pick a half. = marks a fixed register as a written operand. VCC and EXEC are as wide as the wave. ; separates instructions.
"""
import re
from collections.abc import Iterator
from dataclasses import dataclass

TARGETS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic", "gfx1010", "gfx1030",
           "gfx1100", "gfx1100:wave64", "gfx1150", "gfx1200", "gfx1250", "gfx1251"]

ALL = "gfx.*"
GFX6_7 = "gfx[67].."
GFX942 = "gfx942|gfx950|gfx9-4-generic"
GFX90A = f"gfx90a|{GFX942}"
MATRIX = f"gfx908|{GFX90A}"
GFX9 = "gfx9.*"
GFX10 = "gfx10.."
GFX11 = "gfx11.."
GFX120 = "gfx120."
GFX125 = "gfx125."
GFX12 = "gfx12.."
FROM_GFX11 = "gfx1[12].."
FROM_GFX10 = "gfx1..."
FROM_GFX9 = f"{GFX9}|{FROM_GFX10}"
FROM_GFX8 = f"gfx8..|{FROM_GFX9}"
FROM_GFX7 = f"gfx7..|{FROM_GFX8}"
TO_GFX9 = "gfx[6-9].*"
SDWA = f"gfx8..|{GFX9}|{GFX10}"
OLD_GRAPHICS = "gfx[678]..|gfx900"
DOT = f"{MATRIX}|gfx1030|{GFX11}|{GFX120}"


@dataclass(frozen=True)
class Template:
    kind: str
    text: str


def matrix(files: str, shapes: str) -> list[str]:
    """Each shape is a name and the widths of D, A and B. It comes with C in place, and with C apart from D."""
    made = []
    for shape in shapes.split(","):
        name, d, a, b = shape.split()
        for file in files:
            made += [f"v_{name} %{file.upper()}{d}.d, %v{a}.a, %v{b}.b, %{file}{d}.{c}" for c in "dc"]
    return made


def sparse(files: str, shapes: str) -> list[str]:
    return [f"v_{name} %{file.upper()}{d}.d, %v{a}.a, %v{b}.b, %v{index}.index"
            for name, d, a, b, index in map(str.split, shapes.split(",")) for file in files]


# Rows of a kind, the GPUs that have it, and its instructions. A sample takes every pair of kinds equally often.
VALU: list[tuple[str, str, list[str]]] = [
    ("plain", ALL, ["v_mov_b32 %V, %v", "v_add_f32 %V, %v, %v", "v_fma_f32 %V, %v, %v, %v", "v_add_f64 %V2, %v2, %v2", "v_nop"]),
    ("plain", "gfx[678]..|gfx90.", ["v_mac_f32 %V, %v, %v"]),
    ("plain", f"{MATRIX}|{FROM_GFX10}", ["v_fmac_f32 %V, %v, %v"]),
    ("plain", FROM_GFX9, ["v_swap_b32 %V, %V"]),
    ("reader of v1", FROM_GFX11, ["v_add_f32 %V, v1, %v"]),
    ("double", ALL, ["v_fma_f64 %V2, %v2, %v2, %v2"]),
    ("double", GFX90A, ["v_fmac_f64 %V2, %v2, %v2"]),
    ("scalar source", ALL, ["v_add_f32 %V, %s, %v", "v_add_f64 %V2, %s2, %v2", "v_mov_b32 %V, vcc_lo", "v_mov_b32 %V, vcc_hi",
                            "v_mov_b32 %V, exec_lo", "v_mov_b32 %V, m0"]),
    ("compare", ALL, ["v_cmp_lt_f32 VCC, %v, %v", "v_cmp_eq_u32_e64 %M, %v, %v", "v_cmp_eq_u32_e64 %M, %s, %v"]),
    ("cmpx", TO_GFX9, ["v_cmpx_lt_f32 vcc, %v, %v", "v_cmpx_eq_u32_e64 %M, %v, %v"]),
    ("cmpx", FROM_GFX10, ["v_cmpx_lt_f32 %v, %v", "v_cmpx_eq_u32_e64 %s, %v"]),
    ("cmpx", ALL, ["v_cmp_eq_u32_e64 =EXEC, %v, %v"]),
    ("carry", GFX6_7, ["v_add_i32 %V, vcc, %v, %v", "v_add_i32_e64 %V, %M, %v, %v"]),
    ("carry", "gfx8..", ["v_add_u32 %V, vcc, %v, %v", "v_add_u32_e64 %V, %M, %v, %v"]),
    ("carry", "gfx[678]..", ["v_addc_u32 %V, vcc, %v, %v, vcc", "v_addc_u32_e64 %V, %M, %v, %v, %m.carry"]),
    ("carry", GFX9, ["v_add_co_u32 %V, vcc, %v, %v", "v_addc_co_u32 %V, vcc, %v, %v, vcc", "v_addc_co_u32_e64 %V, %M, %v, %v, %m.carry"]),
    ("carry", FROM_GFX9, ["v_add_co_u32_e64 %V, %M, %v, %v"]),
    ("carry", FROM_GFX10, ["v_add_co_ci_u32 %V, VCC, %v, %v, VCC", "v_add_co_ci_u32_e64 %V, %M, %v, %v, %m.carry"]),
    ("carry", "gfx[789].*|gfx1[01]..", ["v_mad_u64_u32 %V2, %M, %v, %v, %v2"]),
    ("cndmask", ALL, ["v_cndmask_b32 %V, %v, %v, VCC", "v_cndmask_b32_e64 %V, %v, %v, %m"]),
    ("divide", ALL, ["v_div_fmas_f32 %V, %v, %v, %v", "v_div_fmas_f64 %V2, %v2, %v2, %v2", "v_div_scale_f32 %V, =VCC, %v.x, %v.x, %v"]),
    ("trans", ALL, ["v_exp_f32 %V, %v", "v_rcp_f64 %V2, %v2", "v_sqrt_f32 %V, %s"]),
    ("trans", SDWA, ["v_rcp_f16 %V, %v"]),
    ("trans", GFX12, ["v_s_exp_f32 %S, %s"]),
    ("trans", GFX125, ["v_tanh_f32 %V, %v"]),
    ("dpp", FROM_GFX8, ["v_mov_b32_dpp %V.old, %v.permuted row_shr:1", "v_add_f32_dpp %V.old, %v.permuted, %v.other quad_perm:[1,0,3,2]"]),
    ("dpp", GFX90A, ["v_ceil_f64_dpp %V2.old, %v2.permuted row_newbcast:1"]),
    ("sdwa", SDWA, [f"v_add_f32_sdwa %V, %v, %v dst_sel:{part} dst_unused:UNUSED_PAD"
                    for part in ("BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD")]
     + ["v_mov_b32_sdwa %V, %v dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE"]),
    ("half", f"{GFX9}|{GFX10}", ["v_fma_f16 %V, %v, %v, %v op_sel:[0,0,0,1]", "v_fma_f16 %V, %v, %v, %v op_sel:[1,0,0,0]",
                                 "v_add_f16 %V, %v, %v"]),
    ("half", GFX11, ["v_add_f16_e64 %V@l, %v@l, %v@h", "v_add_f16_e64 %V@h, %v@h, %v@l", "v_exp_f16_e64 %V@h, %v@l"]),
    ("half", "gfx900", ["v_mad_mixlo_f16 %V, %v, %v, %v", "v_mad_mixhi_f16 %V, %v, %v, %v"]),
    ("half", f"{MATRIX}|{FROM_GFX10}", ["v_fma_mixlo_f16 %V, %v, %v, %v", "v_fma_mixhi_f16 %V, %v, %v, %v",
                                        "v_fma_mixhi_f16 %V, %v, %v, %v op_sel_hi:[1,0,0]"]),
    ("convert", "gfx942|gfx950", ["v_cvt_pk_fp8_f32 %V, %v, %v", "v_cvt_pk_fp8_f32 %V, %v, %v op_sel:[0,0,1]",
                                  "v_cvt_sr_fp8_f32 %V, %v, %v", "v_cvt_sr_fp8_f32 %V, %v, %v op_sel:[0,0,1,0]"]),
    ("convert", "gfx950", ["v_cvt_scalef32_pk_fp4_f32 %V, %v, %v, %v", "v_cvt_scalef32_pk_fp4_f32 %V, %v, %v, %v op_sel:[0,0,1,0]",
                           "v_cvt_scalef32_pk_fp8_f32 %V, %v, %v, %v", "v_cvt_scalef32_pk_fp8_f32 %V, %v, %v, %v op_sel:[0,0,0,1]"]),
    ("packed", FROM_GFX9, ["v_pk_add_f16 %V, %v, %v", "v_pk_fma_f16 %V, %v, %v, %v op_sel_hi:[0,1,1]"]),
    ("packed", f"{GFX90A}|{GFX125}", ["v_pk_mul_f32 %V2, %v2, %v2"]),
    ("dot", DOT, ["v_dot2_f32_f16 %V, %v.a, %v.b, %v.c", "v_dot4_u32_u8 %V, %v.a, %v.b, %v.c"]),
    ("dot", MATRIX, ["v_dot2c_f32_f16 %V, %v.a, %v.b"]),
    ("lane", ALL, ["v_readlane_b32 %S, %v, %s.lane", "v_readfirstlane_b32 %S, %v", "v_writelane_b32 %V, %s, 1",
                   "v_writelane_b32 %V, 1, %s.lane", "v_readfirstlane_b32 =vcc_lo, %v", "v_readlane_b32 %S, %v, vcc_lo"]),
    ("permlane", FROM_GFX10, ["v_permlane16_b32 %V, %v, %s, %s", "v_permlanex16_b32 %V, %v, 0, 0"]),
    ("permlane", FROM_GFX11, ["v_permlane64_b32 %V, %v"]),
    ("permlane", GFX12, ["v_permlane16_var_b32 %V, %v, %v"]),
    ("permlane", f"gfx950|{GFX125}", ["v_permlane16_swap_b32 %V, %V"]),
    ("permlane", GFX125, ["v_permlane_bcast_b32 %V, %v, %s, 0"]),
    ("permlane", "gfx950", ["v_permlane32_swap_b32 %V, %V"]),
    ("vopd", f"({FROM_GFX11})(?!:)", ["v_dual_add_f32 %V+0, %v+0, %v+2 :: v_dual_mul_f32 %V+1, %v+1, %v+3",
                                      "v_dual_add_f32 %V+0, %v+0, %v+2 :: v_dual_mul_f32 %V+1, %v+2, %v+3",
                                      "v_dual_mov_b32 %V+0, %s :: v_dual_mov_b32 %V+1, %v+1"]),
    ("interpolate", f"{OLD_GRAPHICS}|{GFX10}", ["v_interp_p1_f32 %V, %v, attr0.x", "v_interp_mov_f32 %V, p0, attr0.x"]),
    ("interpolate", f"{GFX11}|{GFX120}", ["v_interp_p10_f32 %V, %v, %v, %v wait_exp:7"]),
]

MATRICES: list[tuple[str, str, list[str]]] = [
    ("accvgpr read", MATRIX, ["v_accvgpr_read_b32 %V, %a"]),
    ("accvgpr write", MATRIX, ["v_accvgpr_write_b32 %A, %v"]),
    ("accvgpr write", GFX90A, ["v_accvgpr_mov_b32 %A, %a"]),
    ("mfma f32", "gfx908", matrix("a", "mfma_f32_4x4x1f32 4 1 1, mfma_f32_16x16x1f32 16 1 1, mfma_f32_32x32x2f32 16 1 1")),
    ("mfma f32", GFX90A, matrix("av", "mfma_f32_4x4x1f32 4 1 1, mfma_f32_16x16x4f32 4 1 1, mfma_f32_32x32x2f32 16 1 1")),
    ("mfma", "gfx908", matrix("a", "mfma_f32_4x4x4f16 4 2 2, mfma_f32_16x16x16f16 4 2 2, mfma_i32_32x32x4i8 32 1 1")),
    ("mfma", GFX90A, matrix("av", "mfma_f32_4x4x4f16 4 2 2, mfma_f32_16x16x16f16 4 2 2, mfma_f32_32x32x8f16 16 2 2")
     + matrix("v", "mfma_i32_32x32x4i8 32 1 1")),
    ("mfma", MATRIX, ["v_mfma_f32_16x16x16f16 %A4.d, %a2.a, %a2.b, %a4.d"]),
    ("mfma", "gfx942", matrix("v", "mfma_f32_16x16x8_xf32 4 2 2, mfma_f32_32x32x16_fp8_fp8 16 2 2")),
    ("mfma", "gfx950", matrix("v", "mfma_f32_16x16x32_f16 4 4 4, mfma_f32_32x32x16_bf16 16 4 4")),
    ("mfma f8", "gfx950", matrix("v", "mfma_f32_16x16x128_f8f6f4 4 8 8, mfma_f32_32x32x64_f8f6f4 16 8 8")
     + [text + " cbsz:4 blgp:4" for text in matrix("v", "mfma_f32_16x16x128_f8f6f4 4 4 4, mfma_f32_32x32x64_f8f6f4 16 4 4")]),
    ("mfma f64", GFX90A, matrix("av", "mfma_f64_4x4x4f64 2 2 2, mfma_f64_16x16x4f64 8 2 2")),
    ("smfmac", GFX942, sparse("av", "smfmac_f32_16x16x32_f16 4 2 4 1, smfmac_i32_32x32x32_i8 16 2 4 1")),
    ("smfmac", "gfx950", sparse("v", "smfmac_f32_16x16x64_f16 4 4 8 1, smfmac_f32_32x32x32_f16 16 4 8 1")),
    ("wmma", f"{GFX11}(?!:)", matrix("v", "wmma_f32_16x16x16_f16 8 8 8, wmma_i32_16x16x16_iu8 8 4 4")),
    ("wmma", f"{GFX11}:wave64", matrix("v", "wmma_f32_16x16x16_f16 4 8 8, wmma_i32_16x16x16_iu8 4 4 4")),
    ("wmma", GFX120, matrix("v", "wmma_f32_16x16x16_f16 8 4 4, wmma_i32_16x16x16_iu8 8 2 2")),
    ("swmmac", GFX120, sparse("v", "swmmac_f32_16x16x32_f16 8 4 8 1")),
    ("wmma", GFX125, matrix("v", "wmma_f32_16x16x32_f16 8 8 8, wmma_i32_16x16x64_iu8 8 8 8, wmma_f32_16x16x4_f32 8 2 2,"
                            "wmma_f32_16x16x64_fp8_fp8 8 8 8, wmma_f32_16x16x128_fp8_fp8 8 16 16, wmma_f32_16x16x128_f8f6f4 8 16 16,"
                            "wmma_f32_32x16x128_f4 16 16 8")
     + [text + " matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4" for text in matrix("v", "wmma_f32_16x16x128_f8f6f4 8 8 8")]),
    ("swmmac", GFX125, sparse("v", "swmmac_f32_16x16x64_f16 8 8 16 1, swmmac_i32_16x16x128_iu8 8 8 16 2,"
                              "swmmac_f32_16x16x128_fp8_fp8 8 8 16 2")),
]

SCALAR: list[tuple[str, str, list[str]]] = [
    ("salu", ALL, ["s_mov_b32 %S, %s", "s_and_b64 %S2, %s2, %s2", "s_mov_b32 =vcc_lo, %s", "s_mov_b32 %S, vcc_lo"]),
    ("write m0", ALL, ["s_mov_b32 =m0, %s"]),
    ("exec", ALL, ["s_mov_b64 =exec, %s2", "s_mov_b32 %S, exec_lo", "s_and_saveexec_b64 %S2, %s2"]),
    ("setreg", ALL, ["s_setreg_b32 hwreg(1, 0, 4), %s", "s_setreg_imm32_b32 hwreg(1, 0, 1), 1"]),
    ("setreg", TO_GFX9, ["s_setreg_b32 hwreg(3), %s", "s_setreg_b32 hwreg(1, 28, 1), %s"]),
    ("getreg", ALL, [f"s_getreg_b32 %S, hwreg({number})" for number in (1, 2)]),
    ("getreg", TO_GFX9, ["s_getreg_b32 %S, hwreg(3)"]),
    ("getreg", GFX12, [f"s_getreg_b32 %S, hwreg({number})" for number in (4, 17, 18)]),
    ("return from trap", TO_GFX9, ["s_rfe_b64 %s2"]),
    ("denorm mode", FROM_GFX10, ["s_denorm_mode 3"]),
    ("message", ALL, ["s_sendmsg 1", "s_ttracedata"]),
    ("movrel", ALL, ["s_movrels_b32 %S, %s"]),
    ("smem", ALL, ["s_load_dword %S, %s2, 0x0", "s_load_dwordx2 %S2, %s2, %s", "s_buffer_load_dword %S, %s4.descriptor, 0x0"]),
    ("smem", ALL, ["s_load_dwordx2 %S2.x, %s2.x, 0x0"]),
    ("scratch base", GFX125, ["s_mov_b32 =s102, 0", "v_readfirstlane_b32 =s103, %v", "s_mov_b32 %S, src_flat_scratch_base_lo",
                              "v_mov_b32 %V, src_flat_scratch_base_hi"]),
]

MEMORY: list[tuple[str, str, list[str]]] = [
    ("buffer", ALL, ["buffer_load_dword %V, %v, %s4, %s offen", "buffer_store_dword %v, off, %s4, %s offset:2",
                     "buffer_atomic_add %v, off, %s4, %s"]),
    ("wide store", ALL, ["buffer_store_dwordx4 %v4.data, %v, %s4, %s.offset offen", "buffer_store_dwordx2 %v2.data, off, %s4, %s.offset"]),
    ("wide store", f"{TO_GFX9}|gfx1[01]..", ["buffer_store_dwordx4 %v4.data, off, %s4, 0",
                                             "buffer_atomic_cmpswap_x2 %v4.data, off, %s4, 0",
                                             "tbuffer_store_format_xyz %v3.data, off, %s4, 0"]),
    ("wide store", FROM_GFX7, ["flat_store_dwordx3 %v2, %v3.data", "flat_atomic_cmpswap_x2 %v2, %v4.data"]),
    ("wide store", FROM_GFX9, ["global_store_dwordx4 %v, %v4.data, %s2"]),
    ("flat", FROM_GFX7, ["flat_load_dword %V, %v2", "flat_store_dword %v2, %v"]),
    ("global", FROM_GFX9, ["global_load_dwordx2 %V2, %v, %s2", "global_store_dword %v2, %v, off", "scratch_load_dword %V, off, %s",
                           "global_atomic_add %v, %v, %s2"]),
    ("global", FROM_GFX9, ["global_load_dword %V.x, %v.x, %s2"]),
    ("global", "gfx90a|gfx1[01]..", ["global_atomic_swap %V, %v, %v, %s2 glc"]),
    ("float atomic", GFX10, ["global_atomic_fmax %v, %v, %s2", "buffer_atomic_fmin %v, off, %s4, 0"]),
    ("agpr memory", GFX90A, ["global_load_dword %A, %v2, off", "global_store_dwordx4 %v2, %a4.data, off", "ds_write_b32 %v, %a",
                             "ds_read_b64 %A2, %v"]),
    ("to lds", f"{TO_GFX9}|{GFX10}", ["buffer_load_dword %v, %s4, %s offen lds"]),
    ("to lds", f"gfx90.|{GFX10}", ["global_load_dword %v, %s2 lds"]),
    ("from lds", "gfx8..|gfx90.", ["buffer_store_lds_dword %s4, %s lds"]),
    ("to lds", GFX942, ["global_load_lds_dword %v, %s2"]),
    ("to lds", GFX125, ["global_load_async_to_lds_b32 %v, %v, %s2", "tensor_load_to_lds %s4, %s8"]),
    ("ds", ALL, ["ds_read_b32 %V, %v", "ds_write_b64 %v, %v2"]),
    ("ds", FROM_GFX8, ["ds_write_b128 %v, %v4", "ds_bpermute_b32 %V, %v, %v"]),
    ("ds m0", FROM_GFX9, ["ds_read_addtid_b32 %V", "ds_write_addtid_b32 %v", "ds_append %V"]),
    ("ds m0", f"{OLD_GRAPHICS}|gfx908|gfx1[01]..", ["ds_write_b32 %v, %v gds"]),
    ("ds m0", f"{OLD_GRAPHICS}|{GFX10}", ["v_mov_b32 %V, lds_direct"]),
    ("arrive", GFX125, ["ds_atomic_async_barrier_arrive_b64 %v"]),
    ("export", f"{OLD_GRAPHICS}|gfx1[01]..|{GFX120}", ["exp mrt0 %v, %v, off, off", "exp pos0 %v.x, %v.x, %v.x, %v.x done"]),
    ("image", OLD_GRAPHICS, ["image_load %V4, %v, %s8 dmask:0xf unorm", "image_store %v4.data, %v, %s8 dmask:0xf unorm",
                             "image_sample %V, %v, %s8, %s4 dmask:0x1"]),
    ("image", f"gfx1[01]..|{GFX120}", ["image_store %v4.data, %v, %s8 dmask:0xf dim:SQ_RSRC_IMG_1D",
                                       "image_sample %V, [%v+0, %v+2], %s8, %s4 dmask:0x1 dim:SQ_RSRC_IMG_2D"]),
    ("long image", GFX10, ["image_sample_d %V, [%v.x, %v.x, %v.x, %v.x, %v.x, %v], %s8, %s4 dmask:0x1 dim:SQ_RSRC_IMG_2D"]),
    ("param load", GFX11, ["lds_param_load %V, attr0.x wait_vdst:15", "lds_direct_load %V wait_vdst:15"]),
    ("param load", GFX120, ["ds_param_load %V, attr0.x wait_va_vdst:15 wait_vm_vsrc:1",
                            "ds_direct_load %V wait_va_vdst:15 wait_vm_vsrc:1"]),
]

# These come first in a pair, and never second. Most set up a hazard that takes more than two instructions.
PRELUDES: list[tuple[str, str, list[str]]] = [
    ("read, then write", FROM_GFX11, [
        f"{read}; {write}" for read, writes in (
            ("v_cndmask_b32_e64 %V, 0, 1, %m.x", ("s_mov_b32 %S.x, 0", "v_cmp_eq_u32_e64 %M.x, 0, %v", "v_readfirstlane_b32 %S.x, %v")),
            ("v_mov_b32 %V, %s.x", ("s_mov_b32 %S.x, 0", "v_readfirstlane_b32 %S.x, %v")),
            ("v_cndmask_b32 %V, 0, %v, VCC", ("s_mov_b32 =vcc_lo, 0", "v_cmp_eq_u32 VCC, 0, %v"))) for write in writes]),
    ("write, then write", ALL, ["v_readfirstlane_b32 %S.x, %v; s_mov_b32 %S.x, 0"]),
    ("move between", "gfx908", ["v_mov_b32 %V, 0; v_accvgpr_read_b32 %V, %a", "v_mov_b32 %V, 0; v_accvgpr_write_b32 %A, 0"]),
    ("f64 between", GFX90A, ["v_mov_b32 %V, 0; v_mfma_f64_4x4x4f64 %A2.d, %a2.a, %a2.b, 0"]),
    ("table lookup", GFX125, ["v_perm_pk16_b4_u4 %V2, %v, %v, %v2"]),
    ("trans between", FROM_GFX11, ["v_exp_f32 %V, 0" + "; v_exp_f32 =v0, 0" * count for count in (1, 2)]),
    ("v_nop between", FROM_GFX10, ["v_cmpx_lt_f32 %v, %v; v_nop"]),
    ("exec between", FROM_GFX11, ["v_mov_b32 =v1, 0; s_mov_b64 =exec, -1; v_mov_b32 %V, 0"]),
    ("branch", GFX10, ["ds_read_b32 %V, %v; s_branch", "buffer_load_dword %V, off, %s4, 0; s_branch"]),
]


def select(target: str, rows: list[tuple[str, str, list[str]]]) -> Iterator[Template]:
    for kind, gpus, texts in rows:
        if re.fullmatch(f"({gpus})(:wave64)?", target):
            yield from (Template(kind, text) for text in texts)


def instructions(target: str) -> list[Template]:
    return list(select(target, [*VALU, *MATRICES, *SCALAR, *MEMORY]))


def preludes(target: str) -> list[Template]:
    return list(select(target, PRELUDES))
