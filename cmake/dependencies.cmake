# The libraries that the product uses, as targets that are linked in: what is installed needs only the C library,
# libgcc_s and zlib.
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# LLVM's targets ask for the shared zstd.
if(TARGET zstd::libzstd_static)
  get_target_property(libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM libraries REPLACE "libzstd_shared" "libzstd_static")
  set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
endif()

# Distributions ship fmt and spdlog as shared libraries, and as headers. Every file formats, and to compile all of fmt into
# each would take minutes, so the version that is tested has a file of its own.
if(fmt_VERSION_MAJOR EQUAL 9)
  add_library(wavecnt_fmt STATIC cmake/fmt.cpp)
  target_include_directories(wavecnt_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(wavecnt_fmt INTERFACE)
  target_link_libraries(wavecnt_fmt INTERFACE fmt::fmt-header-only)
endif()
add_library(wavecnt_spdlog INTERFACE)
target_include_directories(wavecnt_spdlog SYSTEM INTERFACE $<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(wavecnt_spdlog INTERFACE SPDLOG_FMT_EXTERNAL)

# Debian 12's package of minizip misreads Zip64, which a wheel of over 2 GiB needs. The copy in zlib's source does not.
set(WAVECNT_ZLIB_SOURCE /usr/local/src/zlib CACHE PATH "zlib's source; tools/setup puts Debian's here")
set(minizip "${WAVECNT_ZLIB_SOURCE}/contrib/minizip")
if(EXISTS "${minizip}/unzip.c")
  add_library(wavecnt_minizip STATIC "${minizip}/unzip.c" "${minizip}/ioapi.c")
  target_include_directories(wavecnt_minizip SYSTEM INTERFACE "${WAVECNT_ZLIB_SOURCE}/contrib")
  target_compile_options(wavecnt_minizip PRIVATE -w)
else()
  find_library(WAVECNT_MINIZIP NAMES libminizip.a minizip REQUIRED)
  add_library(wavecnt_minizip INTERFACE)
  target_link_libraries(wavecnt_minizip INTERFACE ${WAVECNT_MINIZIP})
endif()
target_link_libraries(wavecnt_minizip INTERFACE ZLIB::ZLIB)

# No distribution's build of Abseil can go into a shared library, so it is built here.
set(WAVECNT_ABSEIL_SOURCE /usr/local/src/abseil CACHE PATH "Abseil's source; tools/setup puts Debian's here")
if(EXISTS "${WAVECNT_ABSEIL_SOURCE}/CMakeLists.txt")
  block()
    set(ABSL_PROPAGATE_CXX_STD ON)
    set(BUILD_SHARED_LIBS OFF)
    set(BUILD_TESTING OFF)
    set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
    set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    string(APPEND CMAKE_CXX_FLAGS " -w")
    add_subdirectory("${WAVECNT_ABSEIL_SOURCE}" abseil EXCLUDE_FROM_ALL SYSTEM)
  endblock()
else()
  message(WARNING "There is no Abseil source in ${WAVECNT_ABSEIL_SOURCE}, so the build will need the system's Abseil to run")
  find_package(absl REQUIRED)
endif()
add_library(wavecnt_abseil INTERFACE)
target_link_libraries(wavecnt_abseil INTERFACE absl::flat_hash_map absl::inlined_vector absl::statusor absl::strings)

# For the program and the library. A sanitizer's runtime needs the shared C++ library. libgcc stays shared, since
# its static unwinder would need glibc 2.35, which RHEL 9 lacks.
add_library(wavecnt_self_contained INTERFACE)
target_link_options(wavecnt_self_contained INTERFACE LINKER:--gc-sections LINKER:--as-needed LINKER:--build-id)
if(NOT WAVECNT_SANITIZE)
  target_link_options(wavecnt_self_contained INTERFACE -static-libstdc++)
endif()
