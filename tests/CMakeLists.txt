find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavecnt-tests ${test_sources})
target_link_libraries(wavecnt-tests PRIVATE wavecnt_measure wavecnt_llvm GTest::gmock GTest::gtest_main)
target_compile_definitions(wavecnt-tests PRIVATE WAVECNT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(wavecnt-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

add_test(NAME cases COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_cases.py" $<TARGET_FILE:wavecnt>)
add_test(NAME command_line COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/command_line_test.py")
add_test(NAME ordering_check COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/ordering_check_test.py")
add_test(NAME generated_corpus
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/generated_corpus.sh" "${PROJECT_BINARY_DIR}" gfx942 gfx1100 gfx1250)
set_tests_properties(command_line PROPERTIES ENVIRONMENT "WAVECNT=$<TARGET_FILE:wavecnt>")
