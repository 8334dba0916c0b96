wavecnt_add_layer(sim USES wavecnt_lanes wavecnt_emulator)
target_compile_options(wavecnt_sim PRIVATE $<$<CONFIG:Release>:-O3>)
