# Each table is written in the bare names of its own enumerations, which would clash in one unit.
wavecnt_add_layer(models FILE_BY_FILE USES wavecnt_support PRIVATE nlohmann_json::nlohmann_json)

# The timing files are compiled in, so that the program needs nothing beside it.
file(GLOB timing_files CONFIGURE_DEPENDS timing/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${timing_files})
set(entries "")
foreach(path IN LISTS timing_files)
  get_filename_component(name "${path}" NAME_WE)
  file(READ "${path}" text)
  string(APPEND entries "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT timing_files.inc @ONLY CONTENT
  "constexpr auto kTimingFiles = std::to_array<std::pair<std::string_view, std::string_view>>({\n@entries@});\n")
target_include_directories(wavecnt_models PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
