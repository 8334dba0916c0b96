wavecnt_add_layer(reports COLD USES wavecnt_verifier wavecnt_sim PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(wavecnt_reports PUBLIC WAVECNT_VERSION="${PROJECT_VERSION}")
include(page/embed.cmake)

# rule_text.cpp reads the manual's page of checks.
set(checks_path "${PROJECT_SOURCE_DIR}/docs/checks.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${checks_path}")
file(READ "${checks_path}" checks_page)
file(CONFIGURE OUTPUT checks_page.inc @ONLY CONTENT "constexpr std::string_view kChecksPage = R\"page(@checks_page@)page\";\n")
