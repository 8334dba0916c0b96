cmake_minimum_required(VERSION 3.25)
project(generator LANGUAGES CXX)

# An installed wavecnt, or with -DWAVECNT_GIT=URL one that is built along with this project.
if(WAVECNT_GIT)
  include(FetchContent)
  FetchContent_Declare(wavecnt GIT_REPOSITORY "${WAVECNT_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(wavecnt)
else()
  find_package(wavecnt REQUIRED)
endif()

add_executable(generator generator.cpp)
target_link_libraries(generator PRIVATE wavecnt::wavecnt)

add_custom_command(OUTPUT copy.s COMMAND generator copy.s DEPENDS generator)
add_custom_target(kernels ALL DEPENDS copy.s)

enable_testing()
wavecnt_add_test(NAME waits FILES "${CMAKE_CURRENT_BINARY_DIR}/copy.s" OPTIONS --fail-on warning)
