# wavecnt_add_layer(NAME [USES target...] [PRIVATE target...])
#
# Makes the library wavecnt_NAME from the sources of the present folder. Its headers are reached through a
# directory that holds a link to this folder alone, so including from a layer that is not in USES fails the build.
function(wavecnt_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(include_root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${include_root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/${name}" SYMBOLIC)
  add_library(wavecnt_${name} STATIC ${sources})
  target_include_directories(wavecnt_${name} PUBLIC "${include_root}")
  target_link_libraries(wavecnt_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
endfunction()
