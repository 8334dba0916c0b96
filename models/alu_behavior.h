// Where families differ in what one ALU instruction computes.
#pragma once

#include "models/target.h"

namespace wavecnt::inline models {

struct AluBehavior {
  explicit AluBehavior(const Target& target)
      : has_float_mode_bits(target.family() < Family::kGfx12),
        selections_flush(target.family() >= Family::kGfx9),
        dots_flush(target.family() == Family::kGfx90a),
        half_mac_keeps_upper_half(target.family() >= Family::kGfx9),
        cmpx_writes_vcc(target.family() < Family::kGfx101),
        dpp_crosses_rows(target.family() < Family::kGfx101),
        dpp_shares_in_rows(target.family() >= Family::kGfx90a),
        fp8_is_fnuz(target.family() == Family::kGfx942),
        packed_fmac_repeats_constants(target.family() >= Family::kGfx11),
        packed_floats_repeat_scalars(target.family() >= Family::kGfx125) {}

  // MODE has IEEE and DX10_CLAMP, and omod works only with IEEE off and denormal results flushed. Without the bits,
  // a NaN always clamps to 0 and omod always works.
  bool has_float_mode_bits;
  bool selections_flush;  // v_min, v_max and v_med3 obey the denormal mode.
  bool dots_flush;        // v_dot2 on floats takes every denormal for 0.
  // v_mac_f16, v_madak_f16 and v_madmk_f16. The manuals say that they clear it; LLVM and ACO agree that they do not.
  bool half_mac_keeps_upper_half;
  bool cmpx_writes_vcc;     // As well as EXEC, unless it names another pair.
  bool dpp_crosses_rows;    // It has wave_shl, row_bcast and their kin.
  bool dpp_shares_in_rows;  // It has row_newbcast or row_share. Where it does not cross rows, it has row_xmask too.
  bool fp8_is_fnuz;
  bool packed_fmac_repeats_constants;  // v_pk_fmac_f16 has an inline constant in both halves.
  bool packed_floats_repeat_scalars;   // v_pk_*_f32 reads one SGPR or constant for both halves.
};

}  // namespace wavecnt::inline models
