add_library(wavecnt_library SHARED answer.cpp call.cpp request.cpp)
add_library(wavecnt::wavecnt ALIAS wavecnt_library)
wavecnt_compile_by_folder(wavecnt_library)
target_include_directories(wavecnt_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(wavecnt_library INTERFACE cxx_std_17)
target_link_libraries(wavecnt_library PRIVATE wavecnt_driver wavecnt_self_contained nlohmann_json::nlohmann_json)
# nlohmann_json takes long to optimise, and little of a call is spent in this layer.
target_compile_options(wavecnt_library PRIVATE $<$<CONFIG:Release>:-O1>)
# A caller may carry another LLVM, or another C++ library, so ours must stay out of sight.
target_link_options(wavecnt_library PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(wavecnt_library PROPERTIES OUTPUT_NAME wavecnt EXPORT_NAME wavecnt SOVERSION 1)

install(TARGETS wavecnt_library EXPORT wavecnt)
install(DIRECTORY include/ TYPE INCLUDE)
