# The CMake package, the manual, and a .deb and a tarball from `cpack`.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/wavecnt")
install(EXPORT wavecnt NAMESPACE wavecnt:: FILE wavecntTargets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(wavecntConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/wavecntConfig.cmake cmake/wavecntAddTest.cmake "${PROJECT_BINARY_DIR}/wavecntConfigVersion.cmake"
  DESTINATION "${package_dir}")
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  string(TOLOWER "wavecnt-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The wavecnt project")
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS cpp)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It finds missing and needless waits on every path, writes the corrected\nassembly, and simulates a kernel's stalls, with no GPU.")
  include(CPack)
endif()
