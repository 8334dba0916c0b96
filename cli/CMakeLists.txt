wavecnt_add_layer(cli USES wavecnt_driver PRIVATE CLI11::CLI11 wavecnt_spdlog)
# CLI11 and spdlog take long to optimise, and no time is spent in them.
target_compile_options(wavecnt_cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(wavecnt main.cpp)
target_link_libraries(wavecnt PRIVATE wavecnt_cli wavecnt_self_contained)
set_target_properties(wavecnt PROPERTIES EXPORT_NAME program RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_executable(wavecnt::program ALIAS wavecnt)
install(TARGETS wavecnt EXPORT wavecnt)
