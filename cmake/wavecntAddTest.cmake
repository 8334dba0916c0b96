# wavecnt_add_test(NAME name [TARGET target] [FILES file...] [BASELINE file] [OPTIONS option...])
#
# Adds a CTest test that runs `wavecnt verify-waits` on what a target builds, on some files, or on both.
# Relative paths are from the present source folder.
function(wavecnt_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;TARGET;BASELINE" "FILES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_NAME OR NOT (arg_TARGET OR arg_FILES))
    message(FATAL_ERROR "wavecnt_add_test needs a NAME, and a TARGET or FILES")
  endif()
  if(arg_TARGET)
    get_target_property(type ${arg_TARGET} TYPE)
    if(type STREQUAL "OBJECT_LIBRARY")
      list(APPEND arg_FILES "$<TARGET_OBJECTS:${arg_TARGET}>")
    else()
      list(APPEND arg_FILES "$<TARGET_FILE:${arg_TARGET}>")
    endif()
  endif()
  if(arg_BASELINE)
    list(APPEND arg_OPTIONS --baseline "${arg_BASELINE}")
  endif()
  add_test(NAME ${arg_NAME} COMMAND wavecnt::program verify-waits ${arg_OPTIONS} ${arg_FILES}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS)
endfunction()
