wavecnt_add_layer(models USES absl::inlined_vector fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
