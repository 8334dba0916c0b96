wavecnt_add_layer(reports COLD USES wavecnt_verifier wavecnt_sim PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(wavecnt_reports PUBLIC WAVECNT_VERSION="${PROJECT_VERSION}")
include(page/embed.cmake)
