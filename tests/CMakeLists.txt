find_package(GTest REQUIRED)
# Debian's modules are for Debian's own Python, which need not be the first on the PATH.
find_program(WAVECNT_PYTHON python3 HINTS /usr/bin REQUIRED)
include(GoogleTest)

add_library(wavecnt_fuzz_targets STATIC fuzz/opcode_samples.cpp fuzz/random_launch.cpp fuzz/readers.cpp fuzz/runs.cpp)
wavecnt_compile_by_folder(wavecnt_fuzz_targets)
target_compile_options(wavecnt_fuzz_targets PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(wavecnt_fuzz_targets PUBLIC wavecnt_driver PRIVATE wavecnt::wavecnt wavecnt_llvm)
if(WAVECNT_SANITIZE MATCHES "fuzzer")
  add_executable(wavecnt-fuzz fuzz/main.cpp)
  target_link_libraries(wavecnt-fuzz PRIVATE wavecnt_fuzz_targets)
  target_link_options(wavecnt-fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(wavecnt-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavecnt-tests ${test_sources})
wavecnt_compile_by_folder(wavecnt-tests)
target_compile_options(wavecnt-tests PRIVATE $<$<CONFIG:Release>:-O1>)
# This program has an LLVM of its own beside the library's, as the library's users may.
target_link_libraries(wavecnt-tests PRIVATE
  wavecnt_measure wavecnt_fuzz_targets wavecnt_emulator wavecnt::wavecnt wavecnt_llvm GTest::gmock GTest::gtest_main)
target_compile_definitions(wavecnt-tests PRIVATE WAVECNT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(wavecnt-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  add_test(NAME ${name} COMMAND "${WAVECNT_PYTHON}" -B "${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "WAVECNT=$<TARGET_FILE:wavecnt>;WAVECNT_MEASURE=$<TARGET_FILE:wavecnt-measure>;WAVECNT_SANITIZE=${WAVECNT_SANITIZE}")
endforeach()
set_tests_properties(firefox_test PROPERTIES SKIP_REGULAR_EXPRESSION "Ran 0 tests.*OK \\(skipped=")

add_test(NAME cases COMMAND "${WAVECNT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/check_cases.py" $<TARGET_FILE:wavecnt>)
if(NOT WAVECNT_SANITIZE)
  # Unoptimised, it would take most of an hour.
  add_test(NAME generated_corpus
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/generated_corpus.sh" "${PROJECT_BINARY_DIR}" gfx942 gfx1100 gfx1250)
  set_tests_properties(generated_corpus PROPERTIES DISABLED $<CONFIG:Debug>)
  add_test(NAME package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh" "${PROJECT_BINARY_DIR}")
endif()

# A program that was written for release 0.2, compiled with today's header and no more than C++17.
add_executable(wavecnt-stored-program stored/0.2/program.cpp)
set_target_properties(wavecnt-stored-program PROPERTIES CXX_STANDARD 17)
target_include_directories(wavecnt-stored-program PRIVATE "${PROJECT_SOURCE_DIR}/library/include/wavecnt")
target_link_libraries(wavecnt-stored-program PRIVATE wavecnt::wavecnt)
add_test(NAME stored_program COMMAND wavecnt-stored-program)
