# Gives wavecnt::wavecnt (the library), wavecnt::program and wavecnt_add_test().
include("${CMAKE_CURRENT_LIST_DIR}/wavecntTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/wavecntAddTest.cmake")
