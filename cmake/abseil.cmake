# wavecnt_abseil: the parts of Abseil that the project uses.
#
# Its 29 shared libraries take longer to load than a kernel takes to check, so programs link its archives where there
# are any. Debian's archives cannot go into a shared library.
set(shared absl::flat_hash_map absl::inlined_vector absl::statusor absl::strings)
add_library(wavecnt_abseil INTERFACE)

get_target_property(location absl::statusor LOCATION)
get_filename_component(folder "${location}" DIRECTORY)
file(GLOB archives "${folder}/libabsl_*.a")
if(archives)
  list(JOIN archives "$<COMMA>" group)
  set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
  list(TRANSFORM shared REPLACE "(.+)" "$<$<NOT:${is_program}>:\\1>")
  list(APPEND shared "$<${is_program}:-Wl$<COMMA>--start-group$<COMMA>${group}$<COMMA>--end-group>")
endif()
target_link_libraries(wavecnt_abseil INTERFACE ${shared})
