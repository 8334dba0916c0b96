;; valu-vgpr-to-mfma gfx908
  v_mov_b32 v0, 0
  s_nop 0
  s_nop 0 ; cure
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3] ; expect: missing-nop valu-vgpr-to-mfma

;; valu-exec-to-mfma gfx90a
  v_cmpx_eq_u32 vcc, v0, v1
  s_nop 2
  s_nop 0 ; cure
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3] ; expect: missing-nop valu-exec-to-mfma

;; mfma-to-accumulator-gfx942 gfx942
  v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[4:7]
  s_nop 3
  s_nop 0 ; cure
  v_mfma_f32_16x16x16_f16 v[16:19], v[0:1], v[2:3], v[10:13] ; expect: missing-nop mfma-to-accumulator

;; mfma-to-accumulator-gfx950 gfx950
  v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[4:7]
  s_nop 4
  s_nop 0 ; cure
  v_mfma_f32_16x16x16_f16 v[16:19], v[0:1], v[2:3], v[10:13] ; expect: missing-nop mfma-to-accumulator

;; mfma-to-accumulator-gfx90a gfx90a
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
  s_nop 6
  s_nop 0 ; cure
  v_mfma_f32_16x16x4f32 a[8:11], v0, v1, a[2:5] ; expect: missing-nop mfma-to-accumulator

;; mfma-to-accumulator-small-f64 gfx942
  v_mfma_f64_4x4x4_4b_f64 v[8:9], v[0:1], v[2:3], v[8:9]
  s_nop 2
  s_nop 0 ; cure
  v_mfma_f64_4x4x4_4b_f64 v[8:9], v[0:1], v[2:3], v[8:9] ; expect: missing-nop mfma-to-accumulator

;; mfma-to-factor gfx942
  v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[4:7]
  s_nop 5
  s_nop 0 ; cure
  v_mfma_f32_16x16x16_f16 v[16:19], v[8:9], v[2:3], 0 ; expect: missing-nop mfma-to-factor

;; mfma-to-factor-gfx908 gfx908
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
  s_nop 2
  s_nop 0 ; cure
  v_mfma_f32_16x16x4f32 a[4:7], a0, v1, a[4:7] ; expect: missing-nop mfma-to-factor

;; mfma-result-gfx908 gfx908
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
  s_nop 7
  s_nop 0
  s_nop 0 ; cure
  v_accvgpr_read_b32 v2, a0 ; expect: missing-nop mfma-result

;; mfma-result-gfx90a gfx90a
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
  s_nop 7
  s_nop 1
  s_nop 0 ; cure
  ds_write_b32 v0, a0 ; expect: missing-nop mfma-result

;; mfma-result-f32 gfx942
  v_mfma_f32_16x16x4_f32 v[8:11], v0, v1, v[8:11]
  s_nop 7
  s_nop 0
  s_nop 0 ; cure
  v_mov_b32 v8, 0 ; expect: missing-nop mfma-result

;; mfma-result-f64-to-memory gfx942
  v_mfma_f64_16x16x4_f64 v[8:15], v[0:1], v[2:3], v[8:15]
  s_nop 7
  s_nop 7
  s_nop 0
  s_nop 0 ; cure
  ds_write_b32 v0, v8 ; expect: missing-nop mfma-result

;; mfma-result-f64 gfx950
  v_mfma_f64_16x16x4_f64 v[8:15], v[0:1], v[2:3], v[8:15]
  s_nop 7
  s_nop 7
  s_nop 1
  s_nop 0 ; cure
  v_mov_b32 v20, v8 ; expect: missing-nop mfma-result

;; mfma-result-fp4 gfx950
  v_mfma_f32_16x16x128_f8f6f4 v[20:23], v[0:3], v[8:11], 0 cbsz:4 blgp:4
  s_nop 6
  s_nop 0 ; cure
  v_mov_b32 v30, v20 ; expect: missing-nop mfma-result

;; mfma-result-fp8 gfx950
  v_mfma_f32_16x16x128_f8f6f4 v[20:23], v[0:7], v[8:11], 0 blgp:4
  s_nop 7
  s_nop 2
  s_nop 0 ; cure
  v_mov_b32 v30, v20 ; expect: missing-nop mfma-result

;; mfma-accumulator-overwrite gfx942
  v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[4:7]
  s_nop 1
  s_nop 0 ; cure
  v_mov_b32 v5, 0 ; expect: missing-nop mfma-accumulator-overwrite

;; accvgpr-write gfx908
  v_accvgpr_write_b32 a0, 0
  s_nop 1
  s_nop 0 ; cure
  v_accvgpr_read_b32 v2, a0 ; expect: missing-nop accvgpr-write

;; accvgpr-read-to-memory gfx908
  v_accvgpr_read_b32 v2, a0
  s_nop 0
  s_nop 0 ; cure
  ds_write_b32 v0, v2 ; expect: missing-nop accvgpr-read-to-memory

;; accvgpr-move-between gfx908
  v_mov_b32 v2, 0
  v_accvgpr_write_b32 a0, 0
  s_nop 0 ; cure
  ds_write_b32 v0, v2 ; expect: missing-nop accvgpr-move-between

;; dgemm-between gfx90a
  v_mov_b32 v20, 0
  v_mfma_f64_16x16x4f64 v[8:15], v[0:1], v[2:3], v[8:15]
  s_nop 0 ; cure
  ds_write_b32 v0, v20 ; expect: missing-nop dgemm-between

;; dgemm-to-fma gfx942
  v_mfma_f64_16x16x4_f64 v[8:15], v[0:1], v[2:3], v[8:15]
  s_nop 0
  s_nop 0 ; cure
  v_fma_f64 v[20:21], v[0:1], v[0:1], v[0:1] ; expect: missing-nop dgemm-to-fma

;; dot-result gfx90a
  v_dot4_i32_i8 v2, v0, v1, v2
  v_dot4_i32_i8 v2, v0, v1, v2
  s_nop 1
  s_nop 0 ; cure
  v_mov_b32 v3, v2 ; expect: missing-nop dot-result

;; wmma-to-factor gfx1100
  v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]
  s_nop 7
  v_nop ; cure
  v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31] ; expect: missing-nop wmma-to-factor

;; wmma-overlap-factor gfx1250
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]
  v_nop
  v_nop
  v_nop
  v_nop
  v_nop ; cure
  v_wmma_f32_16x16x32_f16 v[24:31], v[16:23], v[8:15], v[24:31] ; expect: missing-nop wmma-overlap-factor

;; wmma-overlap-result gfx1250
  v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]
  v_nop
  v_nop
  v_nop
  v_nop ; cure
  v_mov_b32 v30, v16 ; expect: missing-nop wmma-overlap-result

;; wmma-overlap-result-sparse gfx1250
  v_swmmac_f32_16x16x64_f16 v[24:31], v[0:7], v[8:23], v32
  v_nop
  v_nop ; cure
  v_mov_b32 v40, v24 ; expect: missing-nop wmma-overlap-result

;; wmma-overlap-source gfx1250
  v_wmma_f32_16x16x64_fp8_fp8 v[16:23], v[0:7], v[8:15], v[16:23]
  v_nop ; cure
  v_mov_b32 v8, 0 ; expect: missing-nop wmma-overlap-source

;; mfma-mixed-chain gfx942
  v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]
  v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]
  s_nop 3
  s_nop 0 ; cure
  v_mfma_f32_16x16x16_bf16 v[0:3], v[4:5], v[6:7], v[0:3] ; expect: missing-nop mfma-mixed-chain

;; mfma-mixed-chain-margin gfx950
  v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]
  s_nop 4
  s_nop 0 ; cure
  v_mfma_f32_16x16x16_bf16 v[0:3], v[4:5], v[6:7], v[0:3] ; expect: missing-nop mfma-mixed-chain-margin

;; sgemm-to-xdl-accumulator gfx942
  v_mfma_f32_16x16x4_f32 v[0:3], v4, v5, v[0:3]
  s_nop 6
  s_nop 0 ; cure
  v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3] ; expect: missing-nop sgemm-to-xdl-accumulator

;; wmma-overlap-accumulator gfx1250
  v_wmma_bf16f32_16x16x32_bf16 v[28:31], v[4:11], v[12:19], v[20:27]
  v_nop
  v_nop
  v_nop
  v_nop ; cure
  v_mov_b32 v21, 0 ; expect: missing-nop wmma-overlap-accumulator

;; slow-wmma gfx1251
  v_wmma_f32_16x16x32_f16 v[20:27], v[4:11], v[12:19], v[20:27]
  .rept 7
  v_nop
  .endr
  v_nop ; cure
  v_mov_b32 v0, v20 ; expect: missing-nop wmma-overlap-result

;; gfx90a-forwards-between-lengths gfx90a
  v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]
