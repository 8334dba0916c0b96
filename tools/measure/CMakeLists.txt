wavecnt_add_layer(measure COLD USES wavecnt_driver)

add_executable(wavecnt-measure main.cpp)
target_link_libraries(wavecnt-measure PRIVATE wavecnt_measure)
set_target_properties(wavecnt-measure PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
