wavecnt_add_layer(cli COLD USES wavecnt_driver PRIVATE CLI11::CLI11 wavecnt_spdlog)

add_executable(wavecnt main.cpp)
target_link_libraries(wavecnt PRIVATE wavecnt_cli wavecnt_self_contained)
set_target_properties(wavecnt PROPERTIES EXPORT_NAME program RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_executable(wavecnt::program ALIAS wavecnt)
install(TARGETS wavecnt EXPORT wavecnt)
