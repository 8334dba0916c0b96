wavecnt_add_layer(emulator USES wavecnt_analysis PRIVATE wavecnt_llvm)
# Its loops over lanes must be vectorised, and a product and a sum must round apart unless an opcode fuses them.
target_compile_options(wavecnt_emulator PRIVATE -ftree-vectorize -ffp-contract=off -fno-math-errno
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
