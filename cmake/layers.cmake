# wavecnt_compile_by_folder(TARGET)
#
# Compiles the sources of each folder as one unit, so that the headers and templates that they share are compiled once.
# The names that files keep to themselves must then differ within a folder.
function(wavecnt_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# wavecnt_add_layer(NAME [FILE_BY_FILE] [COLD] [USES target...] [PRIVATE target...])
#
# Makes the library wavecnt_NAME from the sources of the present folder. Its headers are reached through a
# directory that holds a link to this folder alone, so including from a layer that is not in USES fails the build.
# Little of a run's time is spent in a COLD layer, so a release optimises it less, and builds sooner.
function(wavecnt_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "FILE_BY_FILE;COLD" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(include_root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${include_root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/${name}" SYMBOLIC)
  add_library(wavecnt_${name} STATIC ${sources})
  target_include_directories(wavecnt_${name} PUBLIC "${include_root}")
  target_link_libraries(wavecnt_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
  if(layer_COLD)
    target_compile_options(wavecnt_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(NOT layer_FILE_BY_FILE)
    wavecnt_compile_by_folder(wavecnt_${name})
  endif()
endfunction()
