wavecnt_add_layer(cli USES wavecnt_driver PRIVATE CLI11::CLI11 wavecnt_spdlog)

add_executable(wavecnt main.cpp)
target_link_libraries(wavecnt PRIVATE wavecnt_cli wavecnt_self_contained)
# To relocate LLVM's tables would take a twenty-fifth of a small file's check.
if(NOT WAVECNT_SANITIZE)
  target_link_options(wavecnt PRIVATE -no-pie)
endif()
set_target_properties(wavecnt PROPERTIES EXPORT_NAME program RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_executable(wavecnt::program ALIAS wavecnt)
install(TARGETS wavecnt EXPORT wavecnt)
