wavecnt_add_layer(api USES wavecnt_verifier wavecnt_traces absl::statusor PRIVATE nlohmann_json::nlohmann_json)
