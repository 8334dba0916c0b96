wavecnt_add_layer(api USES wavecnt_verifier wavecnt_traces PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(wavecnt_api PUBLIC WAVECNT_VERSION="${PROJECT_VERSION}")
include(page/embed.cmake)
